"""Walk one source: its lines become events, each in its scope, and those become candidates."""

from logscope.candidates import Candidate
from logscope.judge.baseline import Baseline
from logscope.judge.cascades import Cascades
from logscope.judge.pairs import Pairs
from logscope.judge.ranking import apply_verdicts
from logscope.judge.stalls import Stalls
from logscope.judge.survival import Counting
from logscope.knowledge import Library, Match, recognise
from logscope.parse import NEIGHBOURS, Event, Parser, parse_alone
from logscope.parse.framing import unframe
from logscope.parse.records import HEADER_MARK, message_of
from logscope.parse.unwrap import LONGEST_LINE, unwrap
from logscope.scan import Kept, Line, Lines, StoredLines
from logscope.sources.chunks import Chunks
from logscope.structure import Scope, Tracker

_MOST_FAILING_PIECES = 32  # of one endless line
_FURTHEST_SUBJECT = 24  # lines
_LONGEST_COUNTED = 1000
_MARKS = {"start": "opens", "success": "passed", "failure": "failed"}


class Walk:
    def __init__(self, file: str, library: Library, baseline: Baseline | None = None) -> None:
        self.errors = self.changes = 0  # counts of failing lines, and of lines that mattered
        self._baseline = baseline
        self._stalls = Stalls()
        self._library = library
        self._cascades = Cascades()
        self._counting = Counting()
        self._pairs = Pairs()
        self._subject: Match | None = None  # names the device that the lines below are about
        self._tracker = Tracker(library.scope_types, self._cascades)
        self.parser = Parser(file, self._tracker.screen)

    @property
    def overflow(self) -> int:
        return self._cascades.repeats.overflow

    def read(self, lines: Lines | StoredLines, chunks: Chunks, kept: Kept | None) -> None:
        tracker = self._tracker
        triggers, stalled = tracker.triggers, self._stalls.triggers
        lines.more = triggers.more + stalled
        for line in lines.of(chunks):
            if stalled and self._stalls.see(line.text):
                self._keep(line, kept)
                stalled = self._stalls.triggers
                lines.more = triggers.more + stalled
            if self.parser.skim(line):
                lines.horizon = line.number + NEIGHBOURS
                self._keep(line, kept)
                continue
            if line.number <= lines.horizon and not self.parser.only_records:
                self._count(line, kept)
            if not (line.hit or self._may_matter(line)) or self._overflows(line):
                continue
            stands_alone = line.number > lines.horizon
            if self._read_line(line, lines) or tracker.marked == line.number or not stands_alone:
                self._keep(line, kept)
            elif not stalled:
                lines.dull.add(line.text)
            lines.full = self._cascades.full_header
            if tracker.triggers is not triggers or self._stalls.triggers is not stalled:
                triggers, stalled = tracker.triggers, self._stalls.triggers
                lines.more = triggers.more + stalled
                lines.dull.clear()

    def end(self) -> list[Candidate]:
        self._cascades.end()
        self._cascades.repeats.add(self._stalls.candidates())
        self._cascades.repeats.add(self._pairs.candidates())
        self._warn_of_missing_verdicts()
        return apply_verdicts(self._cascades.repeats.candidates)

    @property
    def outline(self) -> list[Scope]:
        return self._tracker.outline

    def _keep(self, line: Line, kept: Kept | None) -> None:
        self.changes += 1
        if kept is not None:
            kept[line.number] = line.text, line.repeats

    def _count(self, line: Line, kept: Kept | None) -> None:
        self._keep(line, kept)
        if HEADER_MARK not in line.text and len(line.text) <= _LONGEST_COUNTED:
            for pieces in unwrap(unframe(line.text)[0]):
                if any(map(self._counting.see, pieces)):
                    self._cascades.move_on()

    def _may_matter(self, line: Line) -> bool:
        """A neighbour matters inside a report or a traceback, or if it holds a trigger."""
        return bool(
            self.parser.awaits(line.number)
            or self._tracker.triggers.numbers_in(line.text)
            or self._library.triggered_by(line.text)
        )

    def _overflows(self, line: Line) -> bool:
        """A record that goes on with a full cascade is only counted, unless a rule knows it."""
        header = self._cascades.full_header
        if not (header and line.text.startswith(header)):
            return False
        if rules := self._library.triggered_by(line.text):
            message = message_of(line.text)
            if any(rule.role != "wrapper" and rule.search(message) for rule in rules):
                return False
        self._cascades.repeats.overflow += line.repeats
        return True

    def _read_line(self, line: Line, lines: Lines | StoredLines) -> bool:
        """Whether the line meant anything."""
        meant, pieces = False, 0
        for event in self.parser.parse(line):
            match = recognise(event, self._library)
            if match or event.continues or event.detail:
                self._take(event, match)
            if event.continues or (match and match.role not in ("harmless", "detail")):
                lines.horizon = line.number + NEIGHBOURS
            silenced = match and match.role == "harmless" and not match.has_text
            meant |= event.continues or bool(match and not silenced)
            pieces += bool(match and len(event.text) == LONGEST_LINE and match.proves_failure)
            if pieces >= _MOST_FAILING_PIECES:
                self._cascades.repeats.overflow += 1
                break
        if self._stalls.triggers and "\r" in line.text[:-1]:
            self._stalls.see_bar(line.number, line.text)
        return meant

    def _take(self, event: Event, match: Match | None) -> None:
        tracker, cascades = self._tracker, self._cascades
        scope, role = tracker.scope_of(event), match.role if match else ""
        if event.stream and tracker.is_label(event.stream):  # mark it, or it would pass for a rank
            event = event._replace(stream=f"#{event.stream}")
        if not match or (role == "detail" and event.continues):
            cascades.extend(event, scope)
        if not match:
            return
        match.event = event
        if match.rule and match.rule.node and role == "detail":
            self._subject = match
            return
        subject = self._subject
        near = subject and event.line - subject.event.line <= _FURTHEST_SUBJECT
        if subject and near and match.rule and match.rule.node and not event.time:
            match.facts = subject.facts | match.facts
        if role in _MARKS and not event.verdict:
            scope = tracker.mark(_MARKS[role], event, match.facts.get("program", ""))
        if match.rule and match.rule.pairs:
            cascades.repeats.overflow += not self._pairs.add(match, scope)
        elif match.rule and match.rule.lasts:
            self._stalls.add(match, scope)
        elif self._baseline and role not in _MARKS and self._baseline.sets_aside(match):
            cascades.set_aside(match, scope)
        elif role in ("recovery", "harmless"):
            cascades.warn(match, scope)
        elif role not in ("start", "success"):
            cascades.add(match, scope)
            if match.proves_failure:
                self.errors += 1
                tracker.resume()

    def _warn_of_missing_verdicts(self) -> None:
        """Warn of each scope with no verdict and no error, using the rule for its opening line."""
        failed = {c.scope for c in self._cascades.repeats.candidates if c.severity == "error"}
        for scope in self._tracker.awaited:
            if scope not in failed and (match := self._opening(scope)):
                self._cascades.warn(match, scope)

    def _opening(self, scope: Scope) -> Match | None:
        line = scope.opener
        events = parse_alone(line.file, line.line, line.text) if line else ()
        return next(filter(None, (recognise(event, self._library) for event in events)), None)
