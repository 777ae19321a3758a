"""Follow one log from top to bottom: open its scopes, and give each its verdict."""

from collections import Counter
from typing import Protocol

from logscope.parse import Event
from logscope.parse.prefixes import message_starts, read_prefix
from logscope.structure.marks import Marks, group, stream_before
from logscope.structure.scopes import Scope
from logscope.structure.tree import OpenScopes
from logscope.structure.triggers import MOST_FREQUENT_LINES, triggers_for
from logscope.structure.types import VERDICTS, Found, ScopeType
from logscope.structure.verdicts import clear, fail, pass_previous

_IDLE_WORK_COST = 64  # counts extra while no error is pending, so its type pauses sooner
_REPEAT_COST, _ENDING_LENGTH = 8, 24  # a line whose last characters were seen before counts extra
_MOST_AWAITED, _MOST_OUTLINED = 500, 5000


class Listener(Protocol):
    def cover(self, scope: Scope, line: Event, program: str) -> None:
        """Move the errors just above the line, or those of one program, into the scope."""

    def work(self, scope: Scope, line: Event, count: str, any_process: bool) -> tuple[bool, bool]:
        """Whether the work has advanced, and whether an error still waits to be outlived."""

    def move_on(self) -> None:
        """Something else has run since the last error, though maybe not in the same process."""

    def recover(self, scope: Scope, line: Event) -> None:
        """The line's process says that it deals with the error just above."""

    def finish(self, stream: str, finished: bool, own_word: bool = False) -> None:
        """The stream's process has finished its work, or has started more.

        `own_word` means that the process said so itself; otherwise a runner said it of a test or
        step.
        """

    def exit(self, stream: str) -> None:
        """The stream's process is exiting, whether or not it has done its work."""


class Tracker:
    def __init__(self, types: tuple[ScopeType, ...], listener: Listener) -> None:
        self.marked = 0  # the last line that a scope type matched
        self.awaited: dict[Scope, None] = {}  # scopes that need a verdict and have none yet
        self.outline: list[Scope] = []  # scopes, in the order in which they began
        self._types = types
        self._listener = listener
        self._open = OpenScopes()
        self._open_ids: frozenset[str] = frozenset()
        self._frequent: Counter[str] = Counter()
        self._endings: set[str] = set()  # of the frequent lines that were counted
        self._paused: frozenset[str] = frozenset()
        self._repeating: set[str] = set()
        self._last_attempts: dict[ScopeType, Scope] = {}
        self._restartable: dict[ScopeType, Scope] = {}
        self._failed: Scope | None = None  # the scope that the current line failed
        self.triggers = triggers_for(types, self._open_ids, self._paused)

    def scope_of(self, event: Event) -> Scope:
        return (event.verdict and self._failed) or self._open.current(event.stream)

    def is_label(self, stream: str) -> bool:
        return stream in self._open.labels

    def resume(self) -> None:
        """Follow the paused types again, since an error or another scope's mark was seen."""
        if self._frequent:
            self._frequent.clear()
            self._endings.clear()
            self._update(frozenset())

    def mark(self, action: str, line: Event, program: str) -> Scope:
        """Apply a line whose rule has the role start, success or failure, and return its scope."""
        type, self._failed = next(t for t in self._types if not t.actions), None
        if action == "opens":
            self._begin(type, line, line.stream, "", "")
        elif not self._judge(type, action, line, line.stream, {"program": program}):
            self._listener.finish(line.stream, action == "passed")
        return self._failed or self._open.current(line.stream)

    def screen(self, line: Event) -> Event | None:
        """The line, or what is left of it; None if it is only a mark or a quotation."""
        numbers = self.triggers.numbers_in(line.text)
        if not (numbers or self._open_ids):
            return line
        prefix = read_prefix(line.text)
        innermost = self._open.current(prefix.stream).type
        quoting = innermost if innermost and "quotes" in innermost.actions else None
        if prefix.from_pytest or not (numbers or quoting):
            return line
        starts = message_starts(line.text)
        if quoting and not quoting.match("closes", line.text, starts):  # noqa: SIM102
            if quoting.match("quotes", line.text, starts):
                self.marked = line.line
                for type in map(self._types.__getitem__, numbers):
                    self._locate(type, type.match("locates", line.text, starts), prefix.stream)
                return None
        self._failed = None
        marks = Marks(line, starts)
        number = -1
        # What one type opens can make the line a mark of a later one.
        while (
            not marks.rest and (number := min((n for n in numbers if n > number), default=-1)) >= 0
        ):
            before = self.triggers
            self._read_as(self._types[number], marks)
            if self.triggers is not before:
                numbers |= self.triggers.numbers_in(line.text)
        if marks.verdict:
            return marks.verdict
        if marks.rest:
            return self.screen(line._replace(text=marks.rest, message=marks.rest))
        return None if marks.consumed else line

    def _read_as(self, type: ScopeType, marks: Marks) -> None:
        line, scopes = marks.line, self._open
        matches = {
            action: found
            for action in type.actions
            if action != "quotes" and (found := type.match(action, line.text, marks.starts))
        }
        first = next(iter(matches.values()), None)
        stream = "" if type.any_process or not first else stream_before(first)
        if first and type.inside and not scopes.find(type.inside, stream):
            return
        if type.passes_inside and not scopes.find(type.passes_inside, stream):
            matches.pop("passed", None)
            matches.pop("starts", None)
        if self._pauses(type, line, bool(matches)) or not matches:
            return
        self.marked = line.line
        if found := matches.get("continues"):
            name, scope = group(found, "name"), scopes.own(type, stream)
            if not scope or scope.name != name:
                self._begin(type, line, stream, name, "")
        if "repeats" in matches:
            self._repeating.add(type.id)
        verdict = ""
        for verdict in (action for action in VERDICTS if action in matches and not marks.judged):
            judged = self._judge(type, verdict, line, stream, matches[verdict].groupdict(""))
            marks.note(verdict, judged, matches[verdict])
        if "closes" in matches:
            self._restartable.pop(type, None)
            if attempt := self._last_attempts.pop(type, None):
                attempt.outcome = "failed"  # whatever work followed it was another program's
            if scope := scopes.own(type, stream):
                scope.closed, scope.closed_at = True, line.line
            elif type.kind == "job":
                scopes.begin_again()
        if (found := matches.get("opens")) and verdict in ("", "completed"):
            scope = self._begin(type, line, stream, group(found, "name"), group(found, "label"))
            scope.key = group(found, "key")
            marks.note("opens", False, found)
        if "starts" in matches and (scope := scopes.own(type, stream)):
            pass_previous(scope)
        self._locate(type, matches.get("locates"), stream)
        if (found := matches.get("works")) and read_prefix(line.text).level in ("none", "info"):
            self._work(type, line, stream, group(found, "count"))
        if "moves_on" in matches:
            self._listener.move_on()
        if "recovers" in matches:
            stream = read_prefix(line.text).stream
            self._listener.recover(scopes.current(stream), line._replace(stream=stream))
        if "finished" in matches:
            self._restarted()
            self._listener.finish(stream, True, own_word=True)
        if "exiting" in matches:
            self._listener.exit(stream)
        self._update(self._paused)

    def _begin(self, type: ScopeType, line: Event, stream: str, name: str, label: str) -> Scope:
        if type.kind != "test":  # its run has said so
            self._listener.finish(stream, False)
        if type.reopened == "overlaps" and (scope := self._open.own(type, stream)):
            scope.unanswered += 1
            return scope
        scope = Scope(type)
        scope.opener, scope.name = line, name
        self._open.enter(scope, stream, label)
        parent = scope.parent
        assert parent
        if name:
            for earlier in parent.find_named(type, name) if type.id in self._repeating else ():
                earlier.outcome = "retried"
                self._repeating.discard(type.id)
            scope.register()
        if len(self.outline) < _MOST_OUTLINED:
            self.outline.append(scope)
        if "starts" in type.actions:
            scope.previous, parent.last = parent.last, scope
            if previous := scope.previous:
                previous.followed = True
                if type.kind != "attempt":  # or the chain would hold every step of the log
                    previous.previous = None
        if type.needs_verdict and len(self.awaited) < _MOST_AWAITED:
            self.awaited[scope] = None
        return scope

    def _judge(
        self, type: ScopeType, verdict: str, line: Event, stream: str, groups: dict[str, str]
    ) -> bool:
        """Whether the verdict found a scope to speak for."""
        if not (scope := self._subject(type, verdict, line, stream, groups)):
            return False
        if len(name := groups.get("name", "")) > len(scope.name):
            scope.name = name
        scope.judged_by.add(type.id)
        scope.judged_at = scope.judged_at or line.line
        scope.unanswered -= 1
        overlapped = type.reopened == "overlaps" and scope.unanswered > 0
        if not overlapped:
            self.awaited.pop(scope, None)
        if verdict == "failed":
            self._failed = fail(scope)
            running = self._open.current(stream).nearest("test")
            if (
                groups.get("reason")
                and running
                and not running.outcome
                and running.is_within(scope)
            ):
                self._failed = fail(running)  # what ended the run ended this test
            if type.restarts:
                self._restarted()
                self._restartable[type] = self._last_attempts[type] = scope
        elif not overlapped:
            clear(scope, verdict)
            ended = (
                scope.kind == "run"
                or (type.needs_verdict and not scope.covering)
                or type.covers_all
            )
            if ended and scope.outcome in ("passed", "completed"):
                self._listener.finish(stream, True)
        if verdict == "failed" and type.output_follows:
            if scope.type and not (scope.covering or self._open.current(stream).is_within(scope)):
                scope.type, scope.reported_at = type, line.line
                self._open.enter(scope, stream)
            self._open.leave_inner(scope, stream)
        elif scope is self._open.root:
            self._open.begin_again()
        elif not overlapped:
            scope.closed = True
        return True

    def _subject(
        self, type: ScopeType, verdict: str, line: Event, stream: str, groups: dict[str, str]
    ) -> Scope | None:
        """A verdict speaks for the scope that it names, or else for the open one of its type."""
        if label := groups.get("label"):
            stream = f"{stream} {label}".strip()
            if not self.is_label(stream):
                return None
        here, own, name = (
            self._open.current(stream),
            self._open.own(type, stream),
            groups.get("name"),
        )
        if own and own.key not in ("", groups.get("key", own.key)):
            return None
        if own and (not name or name == own.name) and not (name and type.id in own.judged_by):
            return own
        if name:
            # Two tests of one short name have a report each.
            fresh = verdict == "failed" and type.output_follows
            for scope in here.find_named(type, name):
                if not (fresh and type.id in scope.judged_by):
                    return scope
        elif type.kind == "job":
            return self._open.root
        elif verdict == "retried" and type.restarts:
            return self._restartable.pop(type, None)
        elif verdict == "failed" and here.last and here.last.type is type:
            return here.last
        program = groups.get("program", "")
        # With no start, a pass could be anyone's.
        strong = verdict == "passed" and not (program or type.covers_all)
        if (type.covers_previous or program) and not strong:
            while type.covers_all and here.parent and here.kind in ("command", "part"):
                here.closed, here = True, here.parent
            scope = Scope(type, here, stream)
            scope.closed, scope.covering, scope.outcome = True, True, verdict
            self._listener.cover(scope, line, program)
            return scope
        if name and verdict == "failed":
            return self._begin(type, line, stream, name, "")
        return None

    def _locate(self, type: ScopeType, found: Found | None, stream: str) -> None:
        if found and (scope := self._open.own(type, stream)):
            if name := group(found, "name"):
                scope.name = scope.name or type.name.replace("{name}", name)
            elif not scope.place:  # the outermost frame is the test's own
                scope.place = f"{group(found, 'file')}:{group(found, 'line')}"

    def _work(self, type: ScopeType, line: Event, stream: str, count: str) -> None:
        line = line._replace(stream=read_prefix(line.text).stream)
        scope = self._open.current(line.stream)
        advanced, awaited = self._listener.work(scope, line, count, type.any_process)
        if advanced:
            self._restarted()
            self._listener.finish(stream, False)
        if not awaited:
            self._frequent[type.id] += _IDLE_WORK_COST

    def _restarted(self) -> None:
        while self._restartable:
            self._restartable.popitem()[1].outcome = "retried"

    def _pauses(self, type: ScopeType, line: Event, marked: bool) -> bool:
        """Count a frequent line. Past the limit, pause its type and return True."""
        if marked and not type.frequent:
            self.resume()
        elif type.frequent and type.id not in self._paused:
            repeated = line.text[-_ENDING_LENGTH:] in self._endings
            self._endings.add(line.text[-_ENDING_LENGTH:])
            self._frequent[type.id] += _REPEAT_COST if repeated else 1
            self.marked = line.line
            if self._frequent[type.id] > MOST_FREQUENT_LINES:
                for scope in self._open.all():  # its end would be missed
                    scope.closed |= scope.type is type
                self._update(self._paused | {type.id})
                return True
        return False

    def _update(self, paused: frozenset[str]) -> None:
        self._open_ids = frozenset(scope.type.id for scope in self._open.all() if scope.type)
        self._paused = paused
        self.triggers = triggers_for(self._types, self._open_ids, paused)
