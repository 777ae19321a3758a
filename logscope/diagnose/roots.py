"""Pick the root causes out of one episode, and fold the other lines under them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from logscope.diagnose.drafts import Draft, Tier
from logscope.diagnose.tally import Tally
from logscope.knowledge import Match, Rule
from logscope.knowledge.matches import agree
from logscope.knowledge.rules import ANYTHING
from logscope.knowledge.vocabulary import gives_reason, is_statement

_FURTHEST_LENDER = 200


def find_roots(matches: list[Match]) -> list[Draft]:
    """The episode's failures; only warnings if none of its lines proves one."""
    telling = [match for match in matches if match.role != "detail"]
    if not telling:
        return []
    drafts = _from_rules(matches, telling) or [_from_structure(matches, telling)]
    failed = any(match.proves_failure for match in telling)
    for draft in drafts:
        draft.severity = "error" if failed else "warning"
    tally = Tally()
    tally.add(drafts)
    used = {match for draft in drafts for match in (draft.root, draft.doubt, *draft.support)}
    _share_out([match for match in telling if match not in used], tally.drafts)
    return tally.drafts


def _from_rules(matches: list[Match], telling: list[Match]) -> list[Draft]:
    causes = [match for match in telling if match.role == "cause"]
    firm = [match for match in causes if match.rule and ANYTHING not in match.rule.explained_by]
    if not causes or (not firm and _unknown_reason_before(causes[0], telling)):
        return []
    candidates = [_with_borrowed_facts(match, matches) for match in firm or causes[:1]]
    # One report can list thousands of causes, but under only a few rules.
    by_rule: defaultdict[Rule | None, list[Draft]] = defaultdict(list)
    for draft in candidates:
        by_rule[draft.rule].append(draft)
    deepest = [draft for draft in candidates if not _is_explained(draft, by_rule)]
    by_rule.clear()
    drafts: list[Draft] = []
    for draft in deepest or candidates[:1]:
        others = (one for rule, found in by_rule.items() if rule is not draft.rule for one in found)
        if not any(_restates(draft, earlier) for earlier in others):
            drafts.append(draft)
            by_rule[draft.rule].append(draft)
    if unknown := _unknown_reason_before(causes[0], telling):
        if unknown.event.from_cann:
            drafts[0].doubt = unknown
        elif unknown.event.kind == "exception" and not unknown.code:
            drafts.append(Draft(unknown, Tier.REASON))
    return drafts


def _with_borrowed_facts(root: Match, matches: list[Match], tier: Tier = Tier.RULE) -> Draft:
    """A cascade spreads its facts over lines; the nearest later line lends, else an earlier one."""
    lenders: list[Match] = []
    if root.rule and root.rule.borrows:
        at = matches.index(root)
        for name in root.rule.borrows:
            if name in root.facts:
                continue
            for lender in chain(
                matches[at + 1 : at + _FURTHEST_LENDER], matches[:at][:-_FURTHEST_LENDER:-1]
            ):
                if name in lender.spans and agree(root.facts, lender.facts):
                    root.facts[name] = lender.facts[name]
                    lenders += [] if lender in lenders else [lender]
                    break
        root.derive()
    draft = Draft(root, tier)
    draft.support = lenders
    return draft


def _is_explained(draft: Draft, by_rule: dict[Rule | None, list[Draft]]) -> bool:
    return any(
        rule.category != draft.rule.category or agree(draft.root.facts, deeper.root.facts)
        for rule, found in by_rule.items()
        if rule and draft.rule and draft.rule.yields_to(rule)
        for deeper in found
    )


def _restates(draft: Draft, earlier: Draft) -> bool:
    """Each layer of CANN words the same fault in its own way."""
    return bool(
        draft.rule
        and earlier.rule
        and draft.rule.category == earlier.rule.category
        and draft.root.event.from_cann
        and not earlier.rule.also
        and agree(draft.root.facts, earlier.root.facts)
    )


def _unknown_reason_before(cause: Match, telling: list[Match]) -> Match | None:
    before = telling[: telling.index(cause)]
    return next((c for c in before if c.proves_failure and not c.entry and _is_reason(c)), None)


def _is_reason(match: Match) -> bool:
    event = match.event
    if match.rule:
        return False
    if match.code_names_cause and match.code[:1] == "E":
        return True
    if event.kind == "exception" and not event.message.startswith(("RuntimeError", "Exception")):
        bare = "." in event.message or event.message == "TimeoutError"
        return bool(event.message.partition(":")[2].strip()) or not bare
    return gives_reason(event.message) or (event.kind == "report" and is_statement(event.message))


def _is_symptom(match: Match) -> bool:
    return match.has_text and match.role == "wrapper"


def _from_structure(matches: list[Match], telling: list[Match]) -> Draft:
    """With no known cause: skip the wrappers, and take the earliest line that says the most."""
    symptoms = [match for match in telling if _is_symptom(match)]
    symptoms = [
        match
        for match in symptoms
        if not any(
            match.rule and other.rule and match.rule.yields_to(other.rule) for other in symptoms
        )
    ]
    root, tier = next(_candidates(telling, symptoms))
    draft = _with_borrowed_facts(root, matches, tier)
    if not root.has_text:
        draft.symptom = next((s for s in symptoms if agree(root.facts, s.facts)), None)
        draft.support = [draft.symptom] if draft.symptom else []
    coded = [match for match in (root, *telling) if match.entry and match.role != "after-effect"]
    draft.coded = min(coded, key=_vagueness, default=None)
    return draft


def _vagueness(match: Match) -> tuple[bool, bool]:
    return not match.code_names_cause, not (match.entry and match.entry.category)


def _candidates(telling: list[Match], symptoms: list[Match]) -> Iterator[tuple[Match, Tier]]:
    # CANN logs from the inside out, so what follows a symptom only wraps it. A report's head is
    # the exception: it is lifted above the entries that came before it.
    inner = next((s for s in symptoms if s.event.from_cann and s.code[:1] != "E"), None)
    early = telling[: telling.index(inner)] if inner else telling
    reasons = [match for match in early if _is_reason(match)]
    unknown = [match for match in telling if not match.rule]
    firm = [match for match in unknown if match.proves_failure]
    # A traceback's first line speaks only for one whose exception is missing.
    raised = any(match.event.kind == "exception" for match in telling)
    echoes = [match for match in telling if not (raised and match.event.opens)]
    choices = [
        (Tier.REASON, [match for match in reasons if match.proves_failure]),
        (Tier.SYMPTOM, [match for match in symptoms if match.event.from_cann]),
        (Tier.REASON, reasons),
        (Tier.BARE, [match for match in firm if match.event.from_cann]),
        (Tier.BARE, [c for c in telling if c.role == "wrapper" and "reason" in c.facts]),
        (Tier.SYMPTOM, symptoms),
        (Tier.BARE, [match for match in telling if match.entry and match.role != "after-effect"]),
        (Tier.BARE, firm),
        (Tier.BARE, unknown),
        (Tier.ECHO, [match for match in echoes if match.has_text]),
        (Tier.ECHO, echoes),
    ]
    return ((found[0], tier) for tier, found in choices if found)


def _share_out(rest: list[Match], drafts: list[Draft]) -> None:
    """Each remaining line goes to the nearest root above it, or else to the first."""
    in_order = sorted(drafts, key=lambda draft: draft.root.event.line)
    lines = [draft.root.event.line for draft in in_order]
    for match in rest:
        in_order[max(bisect_right(lines, match.event.line) - 1, 0)].fold([match])
