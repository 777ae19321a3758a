"""Join the stages: targets are opened, read, and concluded from."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from logscope.diagnosis import Diagnosis
from logscope.errors import UsageError
from logscope.findings import Input, Report
from logscope.messages import Language, say
from logscope.parse.times import clock, read_time
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.sources import Opener, Progress, Source, Target, present_log_roots

Targets = Sequence[Target | list[Target]]


def flatten(targets: Targets) -> list[Target]:
    return [one for target in targets for one in (target if isinstance(target, list) else [target])]


def time_option(typed: str | datetime | None, language: Language, end: bool = False) -> str:
    try:
        return read_time(typed, end) if typed else ""
    except (ValueError, OverflowError) as error:
        raise UsageError(say("ranks.bad-time", language, text=typed)) from error


class Pipeline:
    """One pass over the targets; with none, over the CANN log root."""

    def __init__(
        self, targets: Targets, language: Language, encoding: str, progress: Progress | None
    ) -> None:
        roots = [] if targets else [str(root) for root in present_log_roots()]
        self._root = ", ".join(roots)
        self._targets = flatten(targets or roots)
        self._language: Language = language
        self._opener = Opener(language, encoding, progress)
        self.tap: Callable[[Source], Source] = lambda source: source  # to see what is read

    @property
    def inputs(self) -> list[Input]:
        return self._opener.inputs

    def sources(self) -> Iterator[Source]:
        return map(self.tap, self._opener.sources(self._targets))

    def read(self, reading: Reading) -> Reading:
        for source in self.sources():
            reading.read(source)
        return self.noting_undecoded(reading)

    def noting_undecoded(self, reading: Reading) -> Reading:
        for entry in self.inputs if reading.undecoded else ():
            if (place := reading.undecoded.get(entry.file)) and not entry.skipped:
                entry.skipped = say("undecoded", self._language, line=place[0], name=place[1])
                entry.unread = True
        return reading

    def placed(self, report: Report) -> Report:
        """With each line's file and number as they now are. Only a followed log's can change."""
        return report

    def notices(self) -> list[str]:
        """What to say if there was nothing to read."""
        if any(entry.bytes for entry in self.inputs):
            return []
        if self._root:
            return [say("no-log-root", self._language, root=self._root)]
        unread = any(entry.unread for entry in self.inputs)
        return [] if unread else [say("no-text", self._language)]

    def diagnose(self, reading: Reading, choice: Choice) -> tuple[Report, Diagnosis]:
        return self.conclude(self.read(reading), choice)

    def conclude(self, reading: Reading, choice: Choice) -> tuple[Report, Diagnosis]:
        choice = choice._replace(latest=bool(self._root))
        diagnosis = Diagnosis(reading, self._language, choice)
        findings, notices = diagnosis.findings(), diagnosis.notices
        if self._root and diagnosis.chosen and choice.is_default:
            time = clock(diagnosis.chosen[0].last)
            notices.insert(0, say("newest-run", self._language, root=self._root, time=time))
        notices += self.notices()
        quoted = (line.text for finding in findings for line in finding.evidence)
        garbled = reading.garbled or any(text.count("\ufffd") > 1 for text in quoted)
        if garbled and not reading.undecoded:
            notices.append(say("not-utf8", self._language))
        inputs = [entry for entry in self.inputs if entry.file not in diagnosis.left_out]
        _, root_ranks, ranks = diagnosis.verdict
        return Report(findings, inputs, notices, root_ranks, ranks), diagnosis
