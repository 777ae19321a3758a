"""Weigh one run's drafts against each other, across its processes and files."""

from logscope.diagnose.drafts import Draft, Tier
from logscope.diagnose.tally import Tally
from logscope.knowledge.matches import IDENTITY, agree


def rank(drafts: list[Draft]) -> tuple[list[Draft], int]:
    """The likeliest root cause first, with echoes folded in; and how many did not fit."""
    tally = Tally()
    tally.add(in_order(drafts))
    kept: list[Draft] = []
    for draft in tally.drafts:
        causes = [other for other in kept if _follows(draft, other)] if _is_weak(draft) else []
        if causes:
            min(causes, key=lambda cause: _distance(cause, draft)).absorb(draft)
        else:
            kept.append(draft)
    _set_aside_device_logs(kept)
    return in_order(kept), tally.overflow


def in_order(drafts: list[Draft]) -> list[Draft]:
    # Times compare only when every draft has one; a console has just its order.
    timed = all(draft.root.event.time for draft in drafts if draft.severity == "error")
    files = {file: n for n, file in enumerate(dict.fromkeys(d.root.event.file for d in drafts))}

    def position(draft: Draft) -> tuple[object, ...]:
        event = draft.root.event
        return (
            draft.severity != "error",
            not draft.leads,
            draft.from_device,
            _standing(draft),
            event.kind == "console" and event.level != "error",  # a bare line may be survivable
            draft.rule is None and event.kind != "exception",
            draft.category == "outside-ascend" and draft.rule is None,  # a server may outlive it
            event.time if timed and len(files) > 1 else "",
            files[event.file],
            event.line,
        )

    return sorted(drafts, key=position)


def _standing(draft: Draft) -> Tier:
    """Its tier, lowered where a known cause may still not be what ended the run."""
    category = draft.category
    # A rank that waited in vain is the victim of whatever else went wrong.
    waited = draft.waits or category == "timeout" or (category == "collective" and not draft.rule)
    if draft.follows_anything or waited:
        return max(draft.tier, Tier.SYMPTOM)
    sure = draft.rule is not None and draft.rule.confidence == "high"
    # A missing file is often the output of a step that failed earlier.
    doubted = not sure or draft.outlived or category == "file-access"
    return max(draft.tier, Tier.REASON) if doubted else draft.tier


def _is_weak(draft: Draft) -> bool:
    has_deeper_causes = bool(draft.rule and draft.rule.explained_by)
    weak = draft.tier >= Tier.SYMPTOM or has_deeper_causes
    return draft.severity == "error" and weak and not draft.leads


def _follows(draft: Draft, cause: Draft) -> bool:
    """Whether a weak draft only echoes one that ranks above it."""
    event, origin = draft.root.event, cause.root.event
    same_file = event.file == origin.file
    if (same_file and draft.command != cause.command) or cause.from_device:
        return False
    if draft.tier == Tier.ECHO or (draft.root.role == "wrapper" and _is_vague(draft)):
        return True
    if draft.rule is cause.rule is not None or not agree(draft.root.facts, cause.root.facts):
        return False
    category = draft.category
    if draft.tier == Tier.RULE and not draft.follows_anything:
        return bool(draft.rule and cause.rule and draft.rule.yields_to(cause.rule))
    if category != "unknown" and category == cause.category:
        # A symptom that names its own node needs more than a category to be another file's.
        return same_file or all(n in cause.root.facts for n in IDENTITY if n in draft.root.facts)
    if draft.from_device or cause.tier >= Tier.BARE:
        return False
    later = event.line > origin.line if same_file else event.time >= origin.time > ""
    return later and (draft.follows_anything or (draft.tier == Tier.BARE and category == "unknown"))


def _is_vague(draft: Draft) -> bool:
    return not (draft.rule or draft.code_names_cause)


def _distance(cause: Draft, draft: Draft) -> tuple[bool, bool, int]:
    event, origin = draft.root.event, cause.root.event
    if event.file != origin.file:
        return True, False, 0
    return False, origin.line > event.line, abs(event.line - origin.line)


def _set_aside_device_logs(drafts: list[Draft]) -> None:
    """Beside a host process's own failure, a device's unexplained errors are one warning."""
    errors = [draft for draft in drafts if draft.severity == "error"]
    strays = [
        draft
        for draft in errors
        if draft.from_device and (draft.tier, draft.category) != (Tier.RULE, "hardware")
    ]
    if strays and not all(draft.from_device for draft in errors):
        first, *others = strays
        first.demote("device-wide")
        for draft in others:
            first.absorb(draft)
            drafts.remove(draft)
