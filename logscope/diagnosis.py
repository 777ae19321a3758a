"""Conclude from what was read: choose the runs, and rank and word each one's findings."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from logscope.candidates import Candidate
from logscope.errors import UsageError
from logscope.findings import Finding, Why
from logscope.judge.ranking import fold, rank
from logscope.messages import Language, say
from logscope.parse.times import clock, seconds
from logscope.ranks.identities import is_unique
from logscope.ranks.processes import Process, Seat, as_process, find_processes
from logscope.ranks.runs import Choice, Run, split_runs
from logscope.ranks.timeouts import DEFAULT_TIMEOUTS, TIMED_WAITS
from logscope.ranks.verdict import Verdict, with_launchers_root
from logscope.reading import Reading
from logscope.wording.findings import to_finding

if TYPE_CHECKING:
    from logscope.opmatch.replay import Replay
    from logscope.opmatch.results import Failure
    from logscope.ranks.members import Origin

_RUNS_NAMED, _PIDS_NAMED = 5, 3
_OVERRUN_SECONDS = 60  # seconds that a timeout may overrun, or its errors last


def _waited(process: Process, candidates: list[Candidate]) -> int:
    """Seconds that a process must have run before its first record, if that record is a timeout."""
    opening = (
        d
        for d in candidates
        if seconds(d.root.event.time) < seconds(process.first) + _OVERRUN_SECONDS
    )
    setting = next(filter(None, (d.rule and TIMED_WAITS.get(d.rule.waits) for d in opening)), None)
    return DEFAULT_TIMEOUTS[setting] + _OVERRUN_SECONDS if setting and not process.has_start else 0


class Diagnosis:
    def __init__(self, reading: Reading, language: Language, choice: Choice) -> None:
        self.notices = list(reading.library.notices)
        self._reading = reading
        self._ranked: list[Candidate] = []
        self._language: Language = language
        self._overflow = reading.overflow
        self._processes = find_processes(list(reading.spans.values()))
        self.runs = [] if choice.as_one else self._split()
        self.chosen = choice.among(self.runs)
        if self.runs and not self.chosen:
            newest = self._describe(self.runs[0])
            raise UsageError(say("ranks.none-chosen", language, n=len(self.runs), newest=newest))
        others = [run for run in self.runs if run not in self.chosen]
        self.left_out = {file for run in others for file in run.files}
        self.verdict = self._judge_chosen()
        if others:
            self._tell_of(others)
        for rule in reading.library.too_slow:
            self._notice("rules.too-slow", rule=rule)
        if self._overflow:
            self._notice("too-many", n=self._overflow)

    def findings(self) -> list[Finding]:
        findings = [to_finding(candidate, self._language) for candidate in self.verdict.candidates]
        if not self._reading.op_log.used:
            return findings
        from logscope.wording.opmodels import with_replay

        return with_replay(findings, self._reading.library, self.replay[1], self._language)

    def why(self) -> Why | None:
        from logscope.wording.why import explain_choice

        candidates = self.verdict.candidates
        return (
            explain_choice(candidates[0], self._ranked, self._language)
            if self.verdict.failed
            else None
        )

    @cached_property
    def replay(self) -> "tuple[Replay, list[Failure]]":
        """The op models and the refused calls of the chosen runs."""
        from logscope.opmatch.replay import Replay
        from logscope.opmatch.verdicts import find_failures

        gathered = self._reading.op_log.gathered
        gathered.forget(self.left_out)
        for what, n in (+gathered.lost).items():
            self._notice(f"diff.lost-{what}", n=n)
        replay = Replay(gathered)
        return replay, find_failures(replay, self._language)

    def _split(self) -> list[Run]:
        """Files named on the command line belong to no run, so they are never left out."""
        reading = self._reading
        seats: defaultdict[str, set[Seat]] = defaultdict(set)
        for (file, _, _), identity in reading.rank_identities.identities.items():
            seats[file] |= {(name, *place) for name, place in identity.places.items()}
        processes = self._processes or [
            as_process(span)
            for span in reading.spans.values()
            if any(is_unique(name) for name, _, _ in seats.get(span.file, ()))
        ]
        for process in processes:
            process.seats = tuple(seat for file in process.files for seat in seats.get(file, ()))
            process.waited = _waited(process, reading.candidates_in(process.files))
        placed = {file for process in processes for file in process.files} | reading.named
        found = [process for process in processes if reading.named.isdisjoint(process.files)]
        loose = [span for span in reading.spans.values() if span.file not in placed]
        return split_runs(found, loose)

    def _judge_chosen(self) -> Verdict:
        """Judge each chosen run.

        The newest also gets the files of no run, and its findings come first.
        """
        earlier = self.chosen[1:]
        apart = self.left_out.union(*(run.files for run in earlier))
        newest = self._judge(self._reading.spans.keys() - apart)
        verdicts = [self._judge(run.files) for run in earlier]
        failing = next((one for one in (newest, *verdicts) if one.failed), newest)
        if failing is not newest:
            self._notice("newest-run-clean", time=clock(self.chosen[0].last))
        merged = {candidate.signature: candidate for candidate in newest.candidates}
        for run, verdict in zip(earlier, verdicts, strict=True):
            for candidate in verdict.candidates:
                candidate.notes["earlier-run"] = {"time": clock(run.last)}
                if (known := merged.setdefault(candidate.signature, candidate)) is not candidate:
                    known.merge(candidate)
        return failing._replace(
            candidates=sorted(merged.values(), key=lambda d: d.severity != "error")
        )

    def _judge(self, files: set[str]) -> Verdict:
        reading = self._reading
        candidates = reading.candidates_in(sorted(files))
        if any(one.rule and one.rule.node for one in candidates):
            verdict = self._judge_with_nodes(files, candidates)
        else:
            verdict = self._judge_job(files)
        if not verdict.failed:
            verdict.candidates[:0] = self._stopped_ranks(files)
        ranked, overflow = fold(verdict.candidates)
        self._overflow += overflow
        for candidate in ranked:
            if candidate.category == "kernel-fault":
                reading.kernels.complete(candidate, files)
        return verdict._replace(candidates=ranked)

    def origins(self, files: set[str] | None = None) -> "dict[str, Origin]":
        """The rank, host and clock of each file, where the logs show them."""
        from logscope.ranks.group import RankGroup
        from logscope.ranks.origins import origins_of

        reading = self._reading
        # Rank numbers recur from run to run. The newest takes the files that belong to none.
        apart = [run.files for run in reversed(self.runs) if run not in self.chosen[:1]]
        runs = []
        for run in [files] if files else [*apart, set(reading.spans).difference(*apart)]:
            candidates = reading.candidates_in(sorted(run))
            runs.append((RankGroup(candidates, reading.rank_identities, self._processes, run), run))
        return origins_of(runs)

    def _stopped_ranks(self, files: set[str]) -> list[Candidate]:
        last = self._reading.last_lines
        consoles = [ranks for ranks in last.consoles(files) if len(ranks) > 1]
        in_plogs = len(files) > 1 and len(self._reading.rank_identities.identities) > 1
        if not (consoles or in_plogs):
            return []
        from logscope.ranks.silence import stopped_ranks

        return list(stopped_ranks(consoles, last, self.origins(files) if in_plogs else {}))

    def _judge_with_nodes(self, files: set[str], candidates: list[Candidate]) -> Verdict:
        from logscope.ranks.nodes import JobPlace, compare_snapshots, node_files

        reading = self._reading
        compare_snapshots(candidates, files)
        of_nodes = node_files(candidates, self._processes)
        processes = [one for one in self._processes if not files.isdisjoint(one.files)]
        of_job = {file for process in processes for file in process.files}
        of_job |= {c.writer[0] for c in candidates if c.severity == "error" and not c.from_device}
        if not (of_nodes and (of_job := of_job - of_nodes)):
            return self._judge_job(files)
        self._ranked += (faults := rank(reading.candidates_in(sorted(of_nodes))))
        spans = [reading.spans[file] for file in of_job]
        return JobPlace(self._judge_job(files - of_nodes), processes, spans).with_node_faults(
            faults
        )

    def _judge_job(self, files: set[str]) -> Verdict:
        reading = self._reading
        self._ranked += (candidates := rank(reading.candidates_in(sorted(files))))
        verdict = Verdict(candidates, [], [])
        if verdict.failed and (
            reading.rank_identities.identities or any(d.may_be_a_rank for d in candidates)
        ):
            from logscope.ranks.group import RankGroup
            from logscope.ranks.jobs import Job

            group = RankGroup(candidates, reading.rank_identities, self._processes, files)
            verdict = Job(
                group, not files.isdisjoint(reading.rank_identities.stopped_workers)
            ).verdict()
        return with_launchers_root(verdict, reading.rank_identities)

    def _tell_of(self, others: list[Run]) -> None:
        failed = [
            run
            for run in others
            if any(
                candidate.severity == "error"
                for candidate in self._reading.candidates_in(run.files)
            )
        ]
        names = [self._describe(run) for run in failed[:_RUNS_NAMED]]
        listed = "; ".join(names + ["..."] * (len(failed) > _RUNS_NAMED))
        which = listed and say("ranks.colon", self._language) + listed
        self._notice("ranks.left-out", n=len(others), failed=len(failed), which=which)

    def _describe(self, run: Run) -> str:
        pids = [*map(str, run.pids[:_PIDS_NAMED]), *["..."] * (len(run.pids) > _PIDS_NAMED)]
        return say(
            "ranks.one-run", self._language, time=clock(run.last), pids=",".join(pids) or "?"
        )

    def _notice(self, phrase: str, **values: object) -> None:
        self.notices.append(say(phrase, self._language, **values))
