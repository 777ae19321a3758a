"""Find a rank that stopped logging while the others went on."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from logscope.candidates import Candidate
from logscope.knowledge import Match
from logscope.knowledge.checks import checks
from logscope.parse import Event
from logscope.parse.filenames import is_cann_log
from logscope.parse.times import moment_in
from logscope.ranks.blame import as_ranges
from logscope.ranks.last_lines import LastLines, Said
from logscope.ranks.members import Origin
from logscope.structure import Scope

_BEHIND_LINES = 3  # progress lines by which a rank must lag
_BEHIND_SECONDS, _QUIET_SECONDS = 120, 600  # CANN's own logs have long pauses
_ENDED = r"(?i)finali[sz]|finish|complet|deinit|exit|destroy|reset ?device|\bdone\b"
_COUNTER = r"(?i)(?:step|iter(?:ation)?|batch)\W{1,9}(\d{1,9})"

Lines = dict[int, list[Said]]  # by rank, the latest first


def stopped_ranks(
    consoles: Iterable[Lines], last: LastLines, origins: dict[str, Origin]
) -> Iterator[Candidate]:
    for lines in consoles:
        if ranks := _left_behind(lines):
            yield _warning(ranks, lines)
            return
    # A console's silence shows nothing beside the other ranks' CANN logs.
    in_plogs = {origin.rank for file, origin in origins.items() if is_cann_log(file)}
    timed = sorted(
        (moment_in(said[0].text) - origin.skew, origin.rank, said)
        for file, origin in origins.items()
        if origin.rank is not None
        and origin.rank in in_plogs
        and (said := last.by_file.get(file))
        and moment_in(said[0].text)
    )
    lines = {rank: said for _, rank, said in timed}
    if ranks := _stopped({rank: moment for moment, rank, _ in timed}, lines, _QUIET_SECONDS):
        yield _warning(ranks, lines)


def _left_behind(lines: Lines) -> list[int]:
    """The ranks whose progress lines stopped while the others' went on."""
    shapes = Counter(_shape(said[0]) for said in lines.values() if said)
    for shape, _ in shapes.most_common(2):
        alike = {r: [one for one in said if _shape(one) == shape] for r, said in lines.items()}
        alike = {rank: said for rank, said in alike.items() if said}
        if not (steady := [said for said in alike.values() if len(said) > 1]):
            continue
        # A count comes first, since hosts' clocks can differ.
        measure, least = (_count, 0) if _count(steady[0][0]) else (_time, _BEHIND_SECONDS)
        stride = min(measure(said[0]) - measure(said[1]) for said in steady)
        reached = {rank: max(map(measure, lines[rank])) for rank in alike}
        if measure is _count and len({_epoch(said[0]) for said in alike.values()}) > 1:
            reached, stride = {rank: max(map(_epoch, lines[rank])) for rank in alike}, 1
        if stride > 0 and (ranks := _stopped(reached, lines, max(least, _BEHIND_LINES * stride))):
            return ranks
    return []


def _time(said: Said) -> float:
    return moment_in(said.text)


def _count(said: Said) -> float:
    return float(["0", *re.findall(_COUNTER, said.text)][-1])


def _epoch(said: Said) -> float:
    """The epoch in the line, or 0.

    Steps may restart with each epoch, so they compare only within one.
    """
    return float(["0", *re.findall(r"(?i)epoch\W{1,9}(\d{1,9})", said.text)][-1])


def _stopped(reached: dict[int, float], lines: Lines, least: float) -> list[int]:
    """The ranks far behind the median. The furthest rank may just be saving or evaluating."""
    usual = sorted(reached.values())[len(reached) // 2] if reached else 0
    late = (rank for rank, value in reached.items() if usual - value >= least)
    return sorted(rank for rank in late if not re.search(_ENDED, lines[rank][0].text))


def _shape(said: Said) -> str:
    return re.sub(r"[\W\d_]+", "", said.text)


def _warning(ranks: list[int], lines: Lines) -> Candidate:
    def quoted(rank: int) -> Match:
        file, line, text = lines[rank][0]
        return Match(Event(file, line, text, text))

    match = quoted(ranks[0])
    match.rule, match.facts = checks("ranks")["rank-stopped"], {"ranks": as_ranges(ranks)}
    warning = Candidate(match, Scope())
    warning.severity = "warning"
    warning.support = [quoted(max(r for r in lines.keys() - ranks if lines[r]))]
    return warning
