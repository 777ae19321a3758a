"""Pick the root of one cascade, and fold its other lines under it."""

from bisect import bisect_right
from collections import defaultdict
from itertools import chain

from logscope.candidates import MOST_CONSEQUENCES, Candidate
from logscope.judge.features import line_features
from logscope.judge.repeats import Repeats
from logscope.judge.scoring import score
from logscope.knowledge import Match, Rule
from logscope.knowledge.matches import agree
from logscope.structure import Scope

_FURTHEST_LENDER = 200
_MOST_ALTERNATIVES = 20


def candidates_of(matches: list[Match], scope: Scope) -> list[Candidate]:
    """The best line first, then any other known cause. Warnings, if no line proves a failure."""
    lines = [match for match in matches if match.role != "detail"]
    if not lines:
        return []
    features = dict(zip(lines, line_features(lines), strict=True))
    best, *others = sorted(lines, key=lambda match: -score(features[match]))
    first = _with_borrowed_facts(best, matches, scope)
    first.alternatives = [(match, features[match]) for match in others[:_MOST_ALTERNATIVES]]
    if not first.is_known_cause:
        _add_context(first, lines, [m for m in lines if "deeper-cause" not in features[m]])
    elif earlier := next((m for m in lines if m is best or _may_lie_deeper(m)), None):
        first.doubt = None if earlier is best else earlier
    firm = (m for m in lines if {"deeper-cause", "weak-cause"}.isdisjoint(features[m]))
    independent = [m for m in firm if m is not best and _stands_alone(m, best, features[m])]
    repeats = Repeats()
    candidates = _without_restatements([first], independent, matches)
    for candidate in candidates:
        candidate.features = features[candidate.root]
        if not any(match.proves_failure for match in lines):
            candidate.severity = "warning"
        if candidate.waits:
            candidate.cascade = matches[:MOST_CONSEQUENCES]
        repeats.add([candidate])
    used = {m for c in candidates for m in (c.root, c.doubt, *c.support)}
    _fold_under_nearest([match for match in lines if match not in used], repeats.candidates)
    return repeats.candidates


def _stands_alone(match: Match, best: Match, features: tuple[str, ...]) -> bool:
    """Another known cause; or a plain exception, which no other line is the cause of."""
    if match.role == "cause":
        return "later-compiler-error" not in features
    plain = match.event.uncaught and match.gives_reason and not match.code
    return plain and best.role == "cause" and match.event.line < best.event.line


def _without_restatements(
    kept: list[Candidate], roots: list[Match], matches: list[Match]
) -> list[Candidate]:
    """Add the roots that restate no kept one: each layer of CANN words a fault in its own way."""
    # One report can list thousands of causes, but under only a few rules.
    by_rule: defaultdict[Rule | None, list[Match]] = defaultdict(list)
    by_rule[kept[0].root.rule].append(kept[0].root)
    for root in roots:
        candidate, rule = _with_borrowed_facts(root, matches, kept[0].scope), root.rule
        if not any(
            agree(root.facts, other.facts) and (root.event.from_cann or other.event.from_cann)
            for known, found in by_rule.items()
            if rule and known and known is not rule and known.category == rule.category
            for other in (() if known.also else found)
        ):
            kept.append(candidate)
            by_rule[rule].append(root)
    return kept


def _may_lie_deeper(match: Match) -> bool:
    known = match.entry or not match.event.from_cann
    return match.proves_failure and not known and match.gives_reason


def _add_context(candidate: Candidate, lines: list[Match], deepest: list[Match]) -> None:
    """For a root that no rule knows as a cause: what failed, and the most telling code."""
    root = candidate.root
    if not root.has_text:
        symptoms = (m for m in deepest if m.has_text and m.role == "wrapper")
        candidate.symptom = next((m for m in symptoms if agree(root.facts, m.facts)), None)
        candidate.support += [candidate.symptom] if candidate.symptom else []
    # An exception that has a reason of its own is not the one that an earlier code speaks of.
    own = root.event.uncaught and root.gives_reason
    near = (m for m in lines if not own or m.event.line >= root.event.line)
    coded = [match for match in (root, *near) if match.entry and match.role != "after-effect"]
    candidate.coded = min(coded, key=_vagueness, default=None)


def _vagueness(match: Match) -> tuple[bool, bool]:
    return not match.code_names_cause, not (match.entry and match.entry.category)


def _with_borrowed_facts(root: Match, matches: list[Match], scope: Scope) -> Candidate:
    """A candidate whose missing facts come from the nearest later line, or else an earlier one."""
    candidate = Candidate(root, scope)
    if root.rule and root.rule.borrows:
        at = matches.index(root)
        for name in (name for name in root.rule.borrows if name not in root.facts):
            later, earlier = matches[at + 1 : at + _FURTHEST_LENDER], matches[:at]
            for lender in chain(later, earlier[:-_FURTHEST_LENDER:-1]):
                if name in lender.spans and agree(root.facts, lender.facts):
                    root.facts[name] = lender.facts[name]
                    candidate.support += [] if lender in candidate.support else [lender]
                    break
        root.derive()
        if also := root.facts.get(root.rule.also):
            candidate.names[also] = None
    return candidate


def _fold_under_nearest(rest: list[Match], candidates: list[Candidate]) -> None:
    """Each remaining line goes to the nearest root above it, or else to the first."""
    in_order = sorted(candidates, key=lambda candidate: candidate.root.event.line)
    lines = [candidate.root.event.line for candidate in in_order]
    for match in rest:
        in_order[max(bisect_right(lines, match.event.line) - 1, 0)].fold([match])
