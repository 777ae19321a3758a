"""Pick the root causes out of one episode, and fold the other lines under them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from logscope.diagnose.drafts import Draft, Tier
from logscope.diagnose.tally import Tally
from logscope.knowledge import Clue, Rule
from logscope.knowledge.clues import agree
from logscope.knowledge.rules import ANYTHING
from logscope.knowledge.vocabulary import gives_reason, is_statement

_FURTHEST_LENDER = 200


def find_roots(clues: list[Clue]) -> list[Draft]:
    """The episode's failures; only warnings if none of its lines proves one."""
    telling = [clue for clue in clues if clue.role != "detail"]
    if not telling:
        return []
    drafts = _from_rules(clues, telling) or [_from_structure(clues, telling)]
    failed = any(clue.proves_failure for clue in telling)
    for draft in drafts:
        draft.severity = "error" if failed else "warning"
    tally = Tally()
    tally.add(drafts)
    used = {clue for draft in drafts for clue in (draft.root, draft.doubt, *draft.support)}
    _share_out([clue for clue in telling if clue not in used], tally.drafts)
    return tally.drafts


def _from_rules(clues: list[Clue], telling: list[Clue]) -> list[Draft]:
    causes = [clue for clue in telling if clue.role == "cause"]
    firm = [clue for clue in causes if clue.rule and ANYTHING not in clue.rule.explained_by]
    if not causes or (not firm and _unknown_reason_before(causes[0], telling)):
        return []
    candidates = [_with_borrowed_facts(clue, clues) for clue in firm or causes[:1]]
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


def _with_borrowed_facts(root: Clue, clues: list[Clue], tier: Tier = Tier.RULE) -> Draft:
    """A cascade spreads its facts over lines; the nearest later line lends, else an earlier one."""
    lenders: list[Clue] = []
    if root.rule and root.rule.borrows:
        at = clues.index(root)
        for name in root.rule.borrows:
            if name in root.facts:
                continue
            for lender in chain(
                clues[at + 1 : at + _FURTHEST_LENDER], clues[:at][:-_FURTHEST_LENDER:-1]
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


def _unknown_reason_before(cause: Clue, telling: list[Clue]) -> Clue | None:
    before = telling[: telling.index(cause)]
    return next((c for c in before if c.proves_failure and not c.entry and _is_reason(c)), None)


def _is_reason(clue: Clue) -> bool:
    event = clue.event
    if clue.rule:
        return False
    if clue.code_names_cause and clue.code[:1] == "E":
        return True
    if event.kind == "exception" and not event.message.startswith(("RuntimeError", "Exception")):
        bare = "." in event.message or event.message == "TimeoutError"
        return bool(event.message.partition(":")[2].strip()) or not bare
    return gives_reason(event.message) or (event.kind == "report" and is_statement(event.message))


def _is_symptom(clue: Clue) -> bool:
    return clue.has_text and clue.role == "wrapper"


def _from_structure(clues: list[Clue], telling: list[Clue]) -> Draft:
    """With no known cause: skip the wrappers, and take the earliest line that says the most."""
    symptoms = [clue for clue in telling if _is_symptom(clue)]
    symptoms = [
        clue
        for clue in symptoms
        if not any(
            clue.rule and other.rule and clue.rule.yields_to(other.rule) for other in symptoms
        )
    ]
    root, tier = next(_candidates(telling, symptoms))
    draft = _with_borrowed_facts(root, clues, tier)
    if not root.has_text:
        draft.symptom = next((s for s in symptoms if agree(root.facts, s.facts)), None)
        draft.support = [draft.symptom] if draft.symptom else []
    coded = [clue for clue in (root, *telling) if clue.entry and clue.role != "after-effect"]
    draft.coded = min(coded, key=_vagueness, default=None)
    return draft


def _vagueness(clue: Clue) -> tuple[bool, bool]:
    return not clue.code_names_cause, not (clue.entry and clue.entry.category)


def _candidates(telling: list[Clue], symptoms: list[Clue]) -> Iterator[tuple[Clue, Tier]]:
    # CANN logs from the inside out, so what follows a symptom only wraps it. A report's head is
    # the exception: it is lifted above the entries that came before it.
    inner = next((s for s in symptoms if s.event.from_cann and s.code[:1] != "E"), None)
    early = telling[: telling.index(inner)] if inner else telling
    reasons = [clue for clue in early if _is_reason(clue)]
    unknown = [clue for clue in telling if not clue.rule]
    firm = [clue for clue in unknown if clue.proves_failure]
    # A traceback's first line speaks only for one whose exception is missing.
    raised = any(clue.event.kind == "exception" for clue in telling)
    echoes = [clue for clue in telling if not (raised and clue.event.opens)]
    choices = [
        (Tier.REASON, [clue for clue in reasons if clue.proves_failure]),
        (Tier.SYMPTOM, [clue for clue in symptoms if clue.event.from_cann]),
        (Tier.REASON, reasons),
        (Tier.BARE, [clue for clue in firm if clue.event.from_cann]),
        (Tier.BARE, [c for c in telling if c.role == "wrapper" and "reason" in c.facts]),
        (Tier.SYMPTOM, symptoms),
        (Tier.BARE, [clue for clue in telling if clue.entry and clue.role != "after-effect"]),
        (Tier.BARE, firm),
        (Tier.BARE, unknown),
        (Tier.ECHO, [clue for clue in echoes if clue.has_text]),
        (Tier.ECHO, echoes),
    ]
    return ((found[0], tier) for tier, found in choices if found)


def _share_out(rest: list[Clue], drafts: list[Draft]) -> None:
    """Each remaining line goes to the nearest root above it, or else to the first."""
    in_order = sorted(drafts, key=lambda draft: draft.root.event.line)
    lines = [draft.root.event.line for draft in in_order]
    for clue in rest:
        in_order[max(bisect_right(lines, clue.event.line) - 1, 0)].fold([clue])
