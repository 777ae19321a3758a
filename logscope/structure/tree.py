"""The scopes that are open at one point of a log, for each process that writes to it."""

from logscope.structure.scopes import Scope
from logscope.structure.types import ScopeType

_DEEPEST = 24
_MOST_STREAMS = 1024


class OpenScopes:
    def __init__(self) -> None:
        self.root = Scope()
        self.labels: set[str] = set()  # streams that stand for a scope, and not for a process
        self._innermost: dict[str, Scope] = {}  # by stream

    def current(self, stream: str) -> Scope:
        """The stream's own scope, or else that of the stream that it is a part of."""
        while True:
            if scope := self._innermost.get(stream):
                for outer in scope.chain():
                    scope = outer.parent or self.root if outer.closed else scope
                if scope.type and (not stream or scope.stream == stream):
                    return scope
                del self._innermost[stream]
            if not stream:
                return self.root
            stream = stream.rpartition(" ")[0]

    def all(self) -> set[Scope]:
        return {scope for stream in list(self._innermost) for scope in self.current(stream).chain()}

    def find(self, type_id: str, stream: str, past_runs: bool = True) -> Scope | None:
        for scope in self.current(stream).chain():
            if scope.type and scope.type.id == type_id:
                return scope
            if scope.kind == "run" and not past_runs:
                break
        return None

    def own(self, type: ScopeType, stream: str) -> Scope | None:
        """The open scope of this type.

        A test's output cannot end a command or test outside its run.
        """
        return self.find(type.id, stream, type.kind in ("job", "step", "run"))

    def enter(self, scope: Scope, stream: str, label: str = "") -> None:
        """Make the scope the stream's innermost.

        Siblings with different labels stay open side by side.
        """
        assert scope.type
        parent = self.current(stream)
        replaced = self.own(scope.type, stream) if scope.type.reopened == "replaces" else None
        for sibling in (replaced, self.find(scope.type.beside, stream, scope.kind == "step")):
            if sibling and sibling.parent and parent.is_within(sibling):
                parent, sibling.closed = sibling.parent, not label
        if sum(1 for _ in parent.chain()) > _DEEPEST:
            parent = parent.parent or parent
        if not parent.is_within(scope):
            scope.parent = parent
        scope.closed, scope.stream = False, stream
        if len(self._innermost) >= _MOST_STREAMS:
            del self._innermost[next(filter(None, self._innermost))]
        self._innermost[stream] = scope
        if label:
            scope.stream = f"{stream} {label}".strip()
            self._innermost[scope.stream] = scope
            self.labels.add(scope.stream)

    def leave_inner(self, scope: Scope, stream: str) -> None:
        for inner in self.current(stream).chain():
            if inner.parent is scope:
                inner.closed = True

    def begin_again(self) -> None:
        """After a job's verdict, what follows is another job's."""
        self.root = Scope()
        self._innermost.clear()
