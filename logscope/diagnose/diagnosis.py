"""Read sources one by one, then conclude."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from logscope.diagnose.drafts import Draft
from logscope.diagnose.ranking import rank
from logscope.diagnose.reader import read_lines
from logscope.diagnose.runs import Lifetime, Run, lifetime, split_runs
from logscope.diagnose.wording import to_finding
from logscope.findings import Finding
from logscope.knowledge import Library
from logscope.knowledge.catalogue import catalogue
from logscope.language import Language, say
from logscope.opmatch.oplog import OpLog
from logscope.parse import RECORD_TRIGGERS, TRIGGERS, Parser
from logscope.scan import Lines, Scanner, Watch
from logscope.sources import Source

if TYPE_CHECKING:
    from logscope.opmatch.replay import Replay
    from logscope.opmatch.results import Failure


class Diagnosis:
    def __init__(self, library: Library, language: Language, every_call: bool = False) -> None:
        self.notices: list[str] = []
        self.left_out: set[str] = set()
        self._library = library
        self._language: Language = language
        self.op_log = OpLog(every_call)
        self._watch = Watch(self.op_log)
        self._scanner = Scanner(
            (*TRIGGERS, *library.scan_triggers, *catalogue().triggers),
            (*RECORD_TRIGGERS, *library.record_triggers),
            self._watch.triggers,
        )
        self._drafts: dict[str, list[Draft]] = {}
        self._lifetimes: list[Lifetime] = []
        self._overflow = 0

    def read(self, source: Source) -> None:
        parser = Parser(source.name)
        lines = Lines(self._scanner, self._watch, source.name, source.chunks, parser.only_records)
        timeline = read_lines(lines, parser, self._library)
        self._drafts.setdefault(source.name, []).extend(timeline.tally.drafts)
        self._overflow += timeline.tally.overflow
        if not source.named and (life := lifetime(source.name, lines.size, *lines.edges())):
            self._lifetimes.append(life)

    def conclude(self, newest_under: str | None = None) -> list[Finding]:
        """The newest run's findings first; only those, when reading the log root."""
        runs = split_runs(self._lifetimes, list(self._drafts))
        earlier = [(run, self._rank(run.files)) for run in runs[1:]]
        old_files = {file for run in runs[1:] for file in run.files}
        drafts = self._rank(file for file in self._drafts if file not in old_files)
        failed_runs = sum(_failed(ranked) for _, ranked in earlier)
        if newest_under and runs:
            self._notice("newest-run", root=newest_under, time=_clock(runs[0]))
            self.left_out = old_files
            if earlier:
                self._notice("runs-left-out", n=len(earlier), failed=failed_runs, root=newest_under)
        else:
            if failed_runs and not _failed(drafts):
                self._notice("newest-run-clean", time=_clock(runs[0]))
            drafts = _with_earlier_runs(drafts, earlier)
        for rule in self._library.too_slow:
            self._notice("rules.too-slow", rule=rule)
        if self._overflow:
            self._notice("too-many", n=self._overflow)
        findings = [to_finding(draft, self._language) for draft in drafts]
        return self._with_replay(findings) if self.op_log.used else findings

    def _with_replay(self, findings: list[Finding]) -> list[Finding]:
        from logscope.diagnose.opmodels import with_replay

        return with_replay(findings, self.replay[1], self._language)

    @cached_property
    def replay(self) -> "tuple[Replay, list[Failure]]":
        """The op models and the refused calls of the runs that `conclude` chose."""
        from logscope.opmatch.replay import Replay
        from logscope.opmatch.verdicts import find_failures

        gathered = self.op_log.gathered
        gathered.forget(self.left_out)
        for what, n in (+gathered.lost).items():
            self._notice(f"diff.lost-{what}", n=n)
        replay = Replay(gathered)
        return replay, find_failures(replay, self._language)

    def _rank(self, files: Iterable[str]) -> list[Draft]:
        ranked, overflow = rank([draft for file in sorted(files) for draft in self._drafts[file]])
        self._overflow += overflow
        return ranked

    def _notice(self, phrase: str, **values: object) -> None:
        self.notices.append(say(phrase, self._language, **values))


def _failed(drafts: list[Draft]) -> bool:
    return any(draft.severity == "error" for draft in drafts)


def _clock(run: Run) -> str:
    return f"{run.last[:10]} {run.last[11:19]}"


def _with_earlier_runs(drafts: list[Draft], earlier: list[tuple[Run, list[Draft]]]) -> list[Draft]:
    merged = {draft.signature: draft for draft in drafts}
    for run, ranked in earlier:
        for draft in ranked:
            draft.notes["earlier-run"] = {"time": _clock(run)}
            if (known := merged.setdefault(draft.signature, draft)) is not draft:
                known.merge(draft)
    return sorted(merged.values(), key=lambda draft: draft.severity != "error")
