"""Sort one run's candidates by the rank that wrote them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from logscope.candidates import Candidate
from logscope.knowledge import Match
from logscope.parse.filenames import rank_in_path
from logscope.parse.prefixes import labelled_rank
from logscope.parse.times import SAME_BURST_SECONDS, seconds
from logscope.ranks.clocks import estimate_skews
from logscope.ranks.identities import RankIdentities, Writer, is_unique
from logscope.ranks.members import Member, settle_rank
from logscope.ranks.processes import Process

_VAGUE_CATEGORIES = ("unknown", "collective", "timeout")
_LAUNCHER_NAMES = re.compile(r"local_rank: (\d{1,9})")


def is_own_failure(candidate: Candidate) -> bool:
    """Whether the rank itself failed, and did not just wait for another or get stopped."""
    rule, event = candidate.rule, candidate.root.event
    if candidate.waits or candidate.follows_anything or candidate.is_echo:
        return False
    if candidate.category == "timeout" or (rule and rule.role == "after-effect"):
        return False
    of_a_rank = event.stream or rank_in_path(event.file) is not None
    if event.verdict and not (rule or of_a_rank):
        return False  # the launcher's word on the whole job
    if candidate.is_known_cause or candidate.category not in _VAGUE_CATEGORIES:
        return True
    return (
        event.kind == "exception"
        and candidate.root.gives_reason
        and candidate.category == "unknown"
    )


def _is_known(candidate: Candidate) -> bool:
    return bool(
        candidate.rule or candidate.code_names_cause or candidate.root.event.kind == "exception"
    )


class RankGroup:
    def __init__(
        self,
        candidates: list[Candidate],
        rank_identities: RankIdentities,
        processes: list[Process],
        files: set[str],
    ) -> None:
        """`candidates` come likeliest first, and not yet merged across processes."""
        self.order = {candidate: number for number, candidate in enumerate(candidates)}
        self.errors: defaultdict[Member, list[Candidate]] = defaultdict(list)
        self._rank_identities = rank_identities
        self._processes = {file: process for process in processes for file in process.files}
        self._members: dict[Hashable, Member] = {}
        self._files: dict[Member, str] = {}
        self.members = self._gather(files)

    def own_candidate(self, member: Member) -> Candidate:
        return next(candidate for candidate in self.errors[member] if candidate.root is member.own)

    def writers(self) -> Iterator[tuple[str, Member]]:
        """Each file, with each member that wrote to it. The members' clock skews are set first."""
        estimate_skews(self.members)
        for key, member in self._members.items():
            for file in key.files if isinstance(key, Process) else [self._files[member]]:
                yield file, member

    def _member(self, writer: Writer) -> Member:
        file, _, pid = writer
        process = self._processes.get(file)
        if (member := self._members.get(key := process or writer)) is None:
            machine = process.root if process else file.rpartition("/")[0]
            member = self._members[key] = Member(machine, process.pid if process else pid)
            member.first, member.last = (process.first, process.last) if process else ("", "")
            self._files[member] = file
        return member

    def _gather(self, files: set[str]) -> list[Member]:
        for writer, identity in self._rank_identities.identities.items():
            if writer[0] in files:
                self._member(writer).identity.take(identity)
        for candidate in self.order:
            member = self._member(candidate.writer)
            if candidate.severity == "error" and "" < candidate.last_time < member.identity.resumed:
                candidate.demote("ranks.resumed")
            if candidate.severity == "error" and not candidate.from_device:
                self.errors[member].append(candidate)
        self._set_aside_noise()
        for member, file in self._files.items():
            self._read_errors(member)
            settle_rank(member, file)
        self._rank_by_collectives()
        self._infer_missing_ranks()
        members = self._one_job(self._merge_by_rank())
        self._count_timeouts_as_waits(members)
        return members

    def _set_aside_noise(self) -> None:
        """An unknown error that one rank outlived, to wait for others, stopped no rank."""
        noise: set[Hashable] = set()
        first_to_fail = self._rank_identities.first_to_fail
        for errors in self.errors.values():
            waited = min((seconds(d.root.event.time) for d in errors if d.waits), default=0)
            ended = ((seconds(d.last_time), d) for d in errors if not _is_known(d))
            noise |= {d.signature for at, d in ended if 0 < at < waited - SAME_BURST_SECONDS}
            # Nor did an unknown error of a rank that was still alive when torchrun saw another
            # fail.
            for one in (one for one in errors if not (one.fatal or _is_known(one))):
                ranks = labelled_rank(one.root.event), first_to_fail.get(one.root.event.file)
                if None not in ranks and ranks[0] != ranks[1]:
                    noise.add(one.signature)
        for errors in self.errors.values():
            for candidate in [candidate for candidate in errors if candidate.signature in noise]:
                candidate.demote("ranks.outlived")
                errors.remove(candidate)

    def _count_timeouts_as_waits(self, members: list[Member]) -> None:
        """Count timeouts as waits if several ranks have them. A lone rank may hang by itself."""
        timeouts = {
            member: [
                candidate.root
                for candidate in self.errors[member]
                if candidate.category == "timeout"
            ]
            for member in members
        }
        if sum(bool(found) for found in timeouts.values()) > 1:
            for member in members:
                member.waits = member.waits or timeouts[member]

    def _read_errors(self, member: Member) -> None:
        """Set a member's own failure and waits. Errors after its first wait are only teardown."""
        errors = self.errors[member]
        timed = all(candidate.root.event.time for candidate in errors)
        one_file = len({candidate.root.event.file for candidate in errors}) == 1

        def position(candidate: Candidate) -> tuple[str, int]:
            return candidate.root.event.time if timed else "", candidate.root.event.line * one_file

        waited = min((position(candidate) for candidate in errors if candidate.waits), default=None)
        early = [
            candidate for candidate in errors if waited is None or position(candidate) <= waited
        ]
        member.own = next(
            (candidate.root for candidate in early if is_own_failure(candidate)), None
        )

        def since_resumed(matches: Iterable[Match]) -> list[Match]:
            return [
                match for match in matches if not "" < match.event.time < member.identity.resumed
            ]

        member.cascade = since_resumed(match for candidate in errors for match in candidate.cascade)
        roots = [candidate.root for candidate in errors if candidate.waits]
        waits = (match for match in member.cascade if match.rule and match.rule.waits)
        member.waits = since_resumed(dict.fromkeys([*roots, *waits]))
        member.first_error = min(errors, key=position).root.event if errors else None
        member.on_console = bool(errors) and not any(d.root.event.module for d in errors)

    def _rank_by_collectives(self) -> None:
        """`localRank` may be a smaller group's number, so it counts only if none is used twice."""
        stated = [member.rank for member in self._files if member.size]
        unnamed = [m for m in self._files if m.rank is None and m.identity.local_rank is not None]
        ranks = [member.identity.local_rank for member in unnamed]
        if len(stated + ranks) > 1 and len(set(ranks)) == len(ranks) and not {*ranks} & {*stated}:
            for member, rank in zip(unnamed, ranks, strict=True):
                member.rank = rank

    def _infer_missing_ranks(self) -> None:
        """Give a member with no rank that of the same pid, or the one that its launcher names."""
        known = [(m, file) for m, file in self._files.items() if m.rank is not None]
        by_pid: defaultdict[tuple[str, int | None], set[int | None]] = defaultdict(set)
        for member, file in known:
            by_pid[file, member.pid].add(member.rank)
        for member, file in self._files.items():
            ranks = by_pid.get((file, member.pid), set()) if member.pid else set()
            local = member.own and _LAUNCHER_NAMES.search(member.own.event.text)
            if member.rank is None and len(ranks) == 1:
                [member.rank] = ranks
            elif member.rank is None and local:
                member.rank = self._rank_identities.by_local_rank.get((file, int(local[1])))

    def _merge_by_rank(self) -> list[Member]:
        """A rank's console and its CANN logs are one member; two jobs' ranks are not."""
        kept: dict[Hashable, Member] = {}
        for member in sorted(self._files, key=lambda member: not member.size):
            world = member.identity.world or ""
            twin = kept.get(member.rank) if member.rank is not None else None
            if twin and not (is_unique(world) and world not in twin.identity.places):
                twin.identity.take(member.identity)
                merged = {*self.errors[twin], *self.errors.pop(member)}
                self.errors[twin] = sorted(merged, key=self.order.__getitem__)
                self._read_errors(twin)
            elif member.rank is not None or member.first_error:
                kept[member if twin or member.rank is None else member.rank] = member
        return list(kept.values())

    def _one_job(self, members: list[Member]) -> list[Member]:
        """Rank numbers repeat where jobs overlap or restart; take the last job to fail."""
        ranks = [member.rank for member in members if member.rank is not None]
        if len(ranks) == len(set(ranks)):
            return members
        failed = [m for m in members if m.first_error and m.identity.world]
        newest = max(failed or members, key=lambda member: member.first).identity.world
        return [m for m in members if not m.size or newest in m.identity.places]
