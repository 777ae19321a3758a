"""One job, step, run, test, command or attempt in a log."""

from collections.abc import Iterator

from logscope.parse import Event
from logscope.structure.types import ScopeType

CLEARING = ("quoted", "passed", "skipped", "tolerated", "retried")
_MOST_NAMED = 10_000


class Scope:
    def __init__(
        self, type: ScopeType | None = None, parent: "Scope | None" = None, stream: str = ""
    ) -> None:
        """With no type, it is a whole file, or the part of one after a job's verdict."""
        self.type = type
        self.parent = parent
        self.stream = stream
        self.name = ""
        self.key = ""  # what its verdict must repeat of its opening line
        self.outcome = type.outcome if type else ""
        self.closed = False
        self.opener: Event | None = None
        self.judged_at = 0  # the line of its first verdict
        # The lines where its report begins and where it closes.
        self.reported_at = self.closed_at = 0
        self.place = ""  # file:line in the user's source
        self.unanswered = 1  # starts without a verdict, where they may overlap
        self.last: Scope | None = None  # its latest child of a type that runs in sequence
        self.previous: Scope | None = None  # the sibling that ran before it
        self.followed = False  # a sibling ran after it
        self.has_failed_child = False
        self.failed_tests: list[Scope] = []  # of a run
        self.covering = False  # it has no opening line: a verdict made it, around earlier errors
        self.judged_by: set[str] = set()
        self._named: dict[tuple[str, str], list[Scope]] = {}

    @property
    def kind(self) -> str:
        return self.type.kind if self.type else ""

    def chain(self) -> Iterator["Scope"]:
        """This scope, and then each enclosing one."""
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def is_within(self, other: "Scope") -> bool:
        return other in self.chain()

    def nearest(self, kind: str) -> "Scope | None":
        return next((scope for scope in self.chain() if scope.kind == kind), None)

    def cleared_by(self, fatal: bool) -> "Scope | None":
        """The scope whose verdict excuses an error here. Merely completing excuses no failure."""
        clearing = []
        for scope in self.chain():
            fatal |= scope.outcome == "failed"
            if scope.outcome in CLEARING or (scope.outcome == "completed" and not fatal):
                clearing.append(scope)
        return min(clearing, key=lambda scope: scope.outcome != "quoted", default=None)

    def register(self) -> None:
        """Record the scope under its name, so that a later verdict can find it."""
        assert self.parent
        assert self.type
        named = self.parent._owner()._named
        if len(named) >= _MOST_NAMED:
            del named[next(iter(named))]
        same = named.setdefault(_key(self.type, self.name), [])
        same[:] = [*(scope for scope in same[-16:] if scope.outcome not in CLEARING), self]

    def find_named(self, type: ScopeType, name: str) -> list["Scope"]:
        """The uncleared scopes of this run that `name` can mean, failed ones first."""
        named = self._owner()._named.get(_key(type, name), ())
        return [
            scope
            for scope in sorted(named, key=lambda scope: scope.outcome != "failed")
            if scope.outcome not in CLEARING
            and (scope.name == name or "::" not in name or "::" not in scope.name)
        ]

    def _owner(self) -> "Scope":
        return next(scope for scope in self.chain() if scope.kind == "run" or not scope.parent)


def short_name(name: str) -> str:
    """pytest calls `a.py::Suite::test` just `Suite.test` in its reports."""
    return name.partition("::")[2].replace("::", ".") or name


def _key(type: ScopeType, name: str) -> tuple[str, str]:
    """A test's live output, its report and its summary line are of different types."""
    return ("", short_name(name)) if type.kind == "test" else (type.id, name)
