"""Rank one run's candidates, and fold those that only follow from a better one."""

from logscope.candidates import Candidate
from logscope.judge.repeats import Repeats
from logscope.judge.scoring import by_score, certainty
from logscope.knowledge.matches import IDENTITY, agree
from logscope.structure import Scope
from logscope.structure.scopes import short_name

_MOST_RIVALS = 50


def apply_verdicts(candidates: list[Candidate]) -> list[Candidate]:
    """Demote errors in scopes that passed to warnings, and drop errors that were only quoted."""
    kept: list[Candidate] = []
    for candidate in candidates:
        scope = candidate.scope.cleared_by(candidate.fatal)
        if scope and scope.outcome == "quoted":
            continue
        if scope and candidate.competes:
            if candidate.root.event.verdict == "bare" and any(
                other.scope.is_within(candidate.scope) for other in kept[-_MOST_RIVALS:]
            ):
                continue
            name = next((one.name for one in candidate.scope.chain() if one.name), "")
            name = scope.name or (name if scope.outcome != "passed" else "")
            candidate.demote(f"scope-{scope.outcome}", **({"name": name} if name else {}))
        kept.append(candidate)
    return kept


def rank(candidates: list[Candidate]) -> list[Candidate]:
    """Errors by their score, then warnings. In a failed run, a warning may be the best line."""
    standing = [c for c in candidates if c.competes]
    if not any(candidate.severity == "error" for candidate in standing):
        return candidates
    _place_in_tests(standing)
    ranked = by_score(standing)
    # A verdict that gives no reason speaks only for a scope in which nothing else does.
    explained = {
        scope
        for candidate in ranked
        if candidate.severity == "error"
        for scope in list(candidate.scope.chain())[_is_bare(candidate) :]
    }
    # A summary line holds the start of an exception that the test's report has in full.
    raised = {c.test for c in ranked if c.test and c.fatal and not c.root.event.verdict}
    ranked.sort(
        key=lambda c: (
            c.scope in explained if _is_bare(c) else bool(c.root.event.verdict and c.test in raised)
        )
    )
    _tests_in_order(ranked)
    ranked[0].severity = "error"
    for candidate in ranked[:_MOST_RIVALS]:
        if (candidate.is_known_cause or candidate.test) and candidate.severity == "error":
            candidate.certainty = certainty(candidate, ranked[:_MOST_RIVALS])
    errors = dict.fromkeys(candidate for candidate in ranked if candidate.severity == "error")
    return [*errors, *(candidate for candidate in candidates if candidate not in errors)]


def fold(ranked: list[Candidate]) -> tuple[list[Candidate], int]:
    """What is left when repeats and echoes are folded in; and how many did not fit."""
    by_test: dict[Scope, Candidate] = {}
    repeats = Repeats()
    for candidate in ranked:
        test = candidate.test if candidate.severity == "error" else None
        best = by_test.setdefault(test, candidate) if test else candidate
        if best is candidate:
            repeats.add([candidate])
        elif best.signature != candidate.signature:
            best.absorb(candidate)
    kept: list[Candidate] = []
    for candidate in repeats.candidates:
        if candidate.root.is_hint and candidate.severity == "warning":
            continue
        causes = [one for one in kept if _follows(candidate, one)] if _is_weak(candidate) else []
        if causes:
            min(causes, key=lambda cause: _distance(cause, candidate)).absorb(candidate)
        else:
            kept.append(candidate)
    _set_aside_device_logs(kept)
    return sorted(kept, key=lambda candidate: candidate.severity != "error"), repeats.overflow


def _place_in_tests(candidates: list[Candidate]) -> None:
    """Give an exception with no test's name to the test whose summary line repeats its start."""
    loose = [one for one in candidates if not one.test and one.scope.outcome == "failed"]
    for summary in (one for one in candidates if one.test and one.root.event.verdict == "reason"):
        start = summary.root.event.message.removesuffix("...")
        for one in loose[:_MOST_RIVALS]:
            if not one.test and any(start in m.event.text for m in (one.root, *one.consequences)):
                one.scope = summary.scope
                break


def _tests_in_order(ranked: list[Candidate]) -> None:
    """Failed tests do not compete: they come as they failed, reasons first."""
    places = [n for n, one in enumerate(ranked) if one.test and one.severity == "error"]
    in_tests = [ranked[n] for n in places]
    explained = {one.test for one in in_tests if not _is_bare(one)}
    failing = sorted(
        in_tests, key=lambda one: (one.test not in explained, one.writer[0], one.first_line)
    )
    tests = {test: n for n, test in enumerate(dict.fromkeys(one.test for one in failing))}
    for n, candidate in zip(places, sorted(in_tests, key=lambda c: tests[c.test]), strict=True):
        ranked[n] = candidate


def _is_bare(candidate: Candidate) -> bool:
    return candidate.root.event.verdict == "bare" and not candidate.is_known_cause


def _is_weak(candidate: Candidate) -> bool:
    root = candidate.root
    stands = (candidate.is_known_cause or root.gives_reason) and not root.event.verdict
    weak = not stands or bool(candidate.rule and candidate.rule.explained_by)
    return candidate.severity == "error" and weak and not candidate.leads


def _follows(candidate: Candidate, cause: Candidate) -> bool:
    """Whether a weak candidate only echoes one that ranks above it."""
    event, origin = candidate.root.event, cause.root.event
    scope, same_file = candidate.scope, event.file == origin.file
    if cause.from_device or cause.severity != "error":
        return False
    if test := candidate.test:  # only its own subtests, or the tests that it runs, explain a test
        name = cause.test.name if cause.test else ""
        same_name = short_name(name) == short_name(test.name) or name.startswith(f"{test.name}::")
        return cause.scope.is_within(test) or bool(same_name and _is_bare(candidate))
    around = next(one for one in scope.chain() if not one.covering)
    if same_file and not (cause.scope.is_within(around) or scope.is_within(cause.scope)):
        return False
    if event.verdict and not candidate.is_known_cause:
        return not same_file or cause.scope.is_within(around) or not candidate.rule
    if candidate.is_echo or (candidate.root.passes_on and not candidate.code_names_cause):
        return True
    rule, category = candidate.rule, candidate.category
    if rule is cause.rule is not None or not agree(candidate.root.facts, cause.root.facts):
        return False
    if rule and candidate.is_known_cause and not candidate.follows_anything:
        return bool(cause.rule and rule.yields_to(cause.rule))
    if category != "unknown" and category == cause.category:
        # A symptom that names its own node needs more than a category to be another file's.
        named = (name for name in IDENTITY if name in candidate.root.facts)
        return same_file or all(name in cause.root.facts for name in named)
    if candidate.from_device or not (cause.rule or cause.root.gives_reason):
        return False
    later = event.line > origin.line if same_file else event.time >= origin.time > ""
    return later and (candidate.follows_anything or (not rule and category == "unknown"))


def _distance(cause: Candidate, candidate: Candidate) -> tuple[bool, bool, int]:
    event, origin = candidate.root.event, cause.root.event
    if event.file != origin.file:
        return True, False, 0
    return False, origin.line > event.line, abs(event.line - origin.line)


def _set_aside_device_logs(candidates: list[Candidate]) -> None:
    """Beside a host process's own failure, a device's unexplained errors are one warning."""
    errors = [candidate for candidate in candidates if candidate.severity == "error"]
    strays = [
        one
        for one in errors
        if "device-log" in one.context and not (one.is_known_cause and one.category == "hardware")
    ]
    if strays and not all(candidate.from_device for candidate in errors):
        first, *others = strays
        first.demote("device-wide")
        for candidate in others:
            first.absorb(candidate)
            candidates.remove(candidate)
