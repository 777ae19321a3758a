"""Group a log's errors into cascades: one process's unbroken errors within one scope."""

from collections import deque
from collections.abc import Hashable
from itertools import islice

from logscope.candidates import Candidate, likeness
from logscope.judge.repeats import Repeats
from logscope.judge.roots import candidates_of
from logscope.judge.survival import Progress, is_teardown
from logscope.knowledge import Match, Rule
from logscope.parse import Event
from logscope.parse.times import SAME_BURST_SECONDS, seconds
from logscope.structure import Scope

_LONGEST_GAP_LINES = 40
MOST_LINES, _MOST_WITH_CAUSES = 300, 2000
_WHOLE_SECONDS = len("2026-01-05-10:00:00")
# What follows a cascade can still excuse it, so the latest ones are kept whole.
_MOST_UNSETTLED, _MOST_UNSETTLED_LINES = 4096, 20_000
_LONGEST_SKIPPED = 4  # a skip excuses the few lines that led to it, never a long cascade


class Cascade:
    def __init__(self, first: Event, scope: Scope, after_finish: bool) -> None:
        self.scope = scope
        self.stream, self.pid = first.stream, first.pid
        self.first_line, self.last = first.line, first
        self.after_finish = after_finish  # the process had finished its work before these errors
        self.in_shutdown = False  # and the process itself had said so
        self.lines: dict[Hashable, Match] = {}
        self.fatal = self.concluded = self.closed = self.is_grave = self.moved_on = False
        self.handled = False  # its process said that it would try again, or another way
        self.excuse = ""  # the phrase that says why it is only a warning
        self.work_after = 0
        self.finishes = 0  # the value of `Cascades._finishes` at its last line

    @property
    def followed(self) -> bool:
        return bool(self.work_after or self.moved_on)

    def belongs_to(self, program: str) -> bool:
        """Whether the program wrote it, going by the name in its records or its stream's label."""
        return program.lower() in (self.last.program.partition(".")[0].lower(), self.stream.lower())

    def admits(self, event: Event) -> bool:
        if self.closed or (event.opens and self.concluded) or (event.verdict and self.after_finish):
            return False
        if event.time and self.last.time:
            return abs(seconds(event.time) - seconds(self.last.time)) <= SAME_BURST_SECONDS
        return event.line - self.last.line <= _LONGEST_GAP_LINES

    def add(self, match: Match) -> bool:
        """Add a line; False if there is no room.

        Causes have a higher limit, so no flood crowds one out.
        """
        self.last = event = match.event
        self.pid = self.pid or event.pid
        self.concluded |= event.kind == "exception" or bool(event.verdict)
        self.fatal |= match.ends_process and event.stream == self.stream
        self.is_grave |= match.role == "cause" or event.kind == "exception"
        if known := self.lines.get(key := (likeness(match), event.level)):
            known.count += match.count
        elif len(self.lines) < (_MOST_WITH_CAUSES if match.role == "cause" else MOST_LINES):
            self.lines[key] = match
        return key in self.lines


class Cascades:
    def __init__(self) -> None:
        self.repeats = Repeats(by_writer=True)
        self.full_header = ""  # how the records of a cascade with no room left begin
        self._unsettled: deque[Cascade] = deque()
        self._lines = 0
        # By scope, stream and pid. With no pid, or no stream, it is whichever wrote last.
        self._open: dict[tuple[Scope, str, int | None], Cascade] = {}
        self._progress = Progress()
        self._finished: set[str] = set()
        self._finishes = 0
        self._shutting_down = False

    def add(self, match: Match, scope: Scope) -> None:
        event = match.event
        if not (cascade := self._find(event, scope)):
            if match.role == "detail":
                return
            after_finish = not self._finished.isdisjoint(("", event.stream))
            self._unsettled.append(cascade := Cascade(event, scope, after_finish))
            cascade.in_shutdown = after_finish and self._shutting_down
            self._progress.expect(cascade)
        heading = next(reversed(cascade.lines.values()), None) if event.detail else None
        if (
            heading
            and heading.event.kind == "heading"
            and match.role == "cause"
            and not heading.rule
        ):
            heading.rule, heading.facts = match.rule, match.facts
            heading.details.append(event)
            return
        size, cascade.finishes = len(cascade.lines), self._finishes
        self.full_header = ""
        if not cascade.add(match):
            self.repeats.overflow += 1
            if event.kind == "record" and (at := event.text.find(event.time)) > 0:
                self.full_header = event.text[: at + _WHOLE_SECONDS]
        self._lines += len(cascade.lines) - size
        for key in _keys(cascade):
            self._open[key] = cascade
        while len(self._unsettled) > _MOST_UNSETTLED or self._lines > _MOST_UNSETTLED_LINES:
            self._settle(self._unsettled.popleft())

    def extend(self, event: Event, scope: Scope) -> None:
        """A line that is no error itself: a traceback's frame, or the rest of a message."""
        if cascade := self._find(event, scope):
            if event.continues:
                cascade.last = event
                latest = next(reversed(cascade.lines.values()), None)
                if (
                    latest
                    and event.kind == "record"
                    and not (latest.event.message or latest.details)
                ):
                    latest.details.append(event)  # its message begins on the next line
            elif cascade.lines:
                next(reversed(cascade.lines.values())).details.append(event)

    def warn(self, match: Match, scope: Scope) -> None:
        """A line that a rule knows to be harmless, or to say that an error was skipped."""
        skipped = self._find(match.event, scope) if match.role == "recovery" else None
        if skipped and match.rule and _may_skip(match.rule, skipped):
            skipped.closed, skipped.excuse = True, "survived"
        else:
            skipped = None
        if match.has_text:
            warning = Candidate(match, scope)
            warning.severity = "warning"
            if skipped:
                warning.support = list(skipped.lines.values())
                self._lines -= len(skipped.lines)
                skipped.lines = {}
            self.repeats.add([warning])

    def set_aside(self, match: Match, scope: Scope) -> None:
        """A line that a good run printed too."""
        if match.proves_failure and not (match.passes_on or match.event.opens):
            for candidate in candidates_of([match], scope):
                candidate.demote("baseline.also-in-good-run")
                self.repeats.add([candidate])

    def cover(self, scope: Scope, line: Event, program: str) -> None:
        assert scope.parent
        below = line.line
        of_many = scope.type and scope.type.any_process  # the other processes run on for a while
        failed_command = (scope.kind, scope.outcome) == ("command", "failed")
        for cascade in reversed(self._unsettled):
            inner = [one for one in cascade.scope.chain() if one.parent is scope.parent]
            left_behind = cascade.excuse or (cascade.moved_on and not (cascade.fatal and of_many))
            if scope.type and scope.type.covers_all:
                if inner and inner[0].type is scope.type:
                    break
                # No script's word outweighs a failed test.
                if cascade.scope.nearest("test") or cascade.scope.nearest("run"):
                    continue
            elif below - cascade.last.line > _LONGEST_GAP_LINES or left_behind:
                break
            elif (
                inner
                and line.line - cascade.last.line > 1
                and (inner[0].covering or (failed_command and inner[0].outcome == "failed"))
            ):
                break  # an earlier verdict has spoken for it
            own = cascade.stream.startswith(scope.stream)
            if not own or (program and not cascade.belongs_to(program)):
                continue
            if cascade.scope is scope.parent:
                cascade.scope, cascade.closed = scope, True
            elif inner and inner[0] is not scope:
                inner[0].parent = scope
            below = cascade.first_line

    def work(self, scope: Scope, line: Event, count: str, any_process: bool) -> tuple[bool, bool]:
        return self._progress.see(scope, line, count, any_process)

    def finish(self, stream: str, finished: bool, own_word: bool = False) -> None:
        if finished:
            self._shutting_down = own_word or (self._shutting_down and stream in self._finished)
            self._finished.add(stream)
            self._progress.finish()
            self._finishes += 1
        else:
            self._finished -= {"", stream}

    def move_on(self) -> None:
        if latest := self._latest():
            latest.closed = latest.moved_on = True

    def recover(self, scope: Scope, line: Event) -> None:
        """Mark the last error as handled.

        It stays an error until later work or a verdict clears it.
        """
        cascade = self._find(line, scope)
        if cascade and line.line - cascade.last.line <= _LONGEST_SKIPPED:
            cascade.closed = cascade.moved_on = cascade.handled = True
            cascade.fatal = cascade.is_grave = False

    def exit(self, stream: str) -> None:
        """Treat the process's later errors as teardown, if any error or work came before."""
        if latest := self._latest():
            latest.closed = True
        if self._unsettled or self._progress.has_advanced:
            self._finished.add(stream)

    def end(self) -> None:
        while self._unsettled:
            self._settle(self._unsettled.popleft())

    def _latest(self) -> Cascade | None:
        recent = islice(reversed(self._unsettled), _LONGEST_GAP_LINES)
        return next((cascade for cascade in recent if not cascade.scope.closed), None)

    def _find(self, event: Event, scope: Scope) -> Cascade | None:
        cascade = self._open.get((scope, event.stream, event.pid))
        if not cascade and event.pid:
            cascade = self._open.get((scope, event.stream, None))
            cascade = None if cascade and cascade.pid else cascade
        latest = self._unsettled[-1] if self._unsettled else None
        # atc prints its report below its verdict, which has closed the scope.
        reporting = latest and latest.scope.outcome == "failed" and latest.scope.kind == "command"
        if latest and reporting and (event.kind == "report" or event.continues) and latest.fatal:
            same = latest.stream == event.stream and latest.scope.parent is scope
            cascade = latest if same and latest.admits(event) else cascade
        return cascade if cascade and cascade.admits(event) else None

    def _settle(self, cascade: Cascade) -> None:
        cascade.closed = True
        self._lines -= len(cascade.lines)
        if len(self._open) > 4 * _MOST_UNSETTLED:
            self._open = {key: one for key, one in self._open.items() if not one.closed}
        candidates = candidates_of(list(cascade.lines.values()), cascade.scope)
        teardown = cascade.after_finish and is_teardown(candidates, cascade)
        cascade.lines = {}
        for candidate in candidates:
            candidate.writer = cascade.last.file, cascade.stream, cascade.pid
            candidate.fatal = cascade.fatal
            candidate.success_follows = self._finishes > cascade.finishes or cascade.followed
            candidate.first_line, candidate.last_line = cascade.first_line, cascade.last.line
            candidate.context += ("work-followed",) * cascade.followed
            if cascade.excuse:
                candidate.demote(cascade.excuse)
            elif teardown:
                candidate.demote("teardown")
        self.repeats.add(candidates)


def _keys(cascade: Cascade) -> set[tuple[Scope, str, int | None]]:
    scope = cascade.scope
    return {(scope, cascade.stream, cascade.pid), (scope, cascade.stream, None), (scope, "", None)}


def _may_skip(recovery: Rule, cascade: Cascade) -> bool:
    """Whether the recovery line excuses the cascade.

    A rule with `clears` excuses the errors that it names. Any other excuses only a short cascade,
    and a fatal one only if it is a user's rule.
    """
    if recovery.clears:
        rules = (match.rule for match in cascade.lines.values() if match.rule)
        return any(rule.is_among(recovery.clears) for rule in rules)
    return len(cascade.lines) <= _LONGEST_SKIPPED and (recovery.own or not cascade.fatal)
