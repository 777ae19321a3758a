"""Read sources one by one, then conclude."""

from collections.abc import Iterable

from logscope.diagnose.drafts import Draft
from logscope.diagnose.ranking import rank
from logscope.diagnose.reader import read_lines
from logscope.diagnose.runs import Lifetime, Run, lifetime, split_runs
from logscope.diagnose.wording import to_finding
from logscope.findings import Finding
from logscope.knowledge import Library
from logscope.language import Language, say
from logscope.parse import RECORD_TRIGGERS, TRIGGERS, Parser
from logscope.scan import Lines, Scanner
from logscope.sources import Source


class Diagnosis:
    def __init__(self, library: Library, language: Language) -> None:
        self.notices: list[str] = []
        self.left_out: set[str] = set()
        self._library = library
        self._language: Language = language
        self._scanner = Scanner(
            (*TRIGGERS, *library.scan_triggers), (*RECORD_TRIGGERS, *library.record_triggers)
        )
        self._drafts: dict[str, list[Draft]] = {}
        self._lifetimes: list[Lifetime] = []
        self._overflow = 0

    def read(self, source: Source) -> None:
        parser = Parser(source.name)
        lines = Lines(self._scanner, source.chunks, parser.only_records)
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
        if self._overflow:
            self._notice("too-many", n=self._overflow)
        return [to_finding(draft, self._language) for draft in drafts]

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
