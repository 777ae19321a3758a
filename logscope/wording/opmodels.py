"""Replace what a rule says of a refused call with what the replay of ACL's matching finds."""

from dataclasses import replace

from logscope.findings import Finding
from logscope.knowledge import Library
from logscope.messages import Language
from logscope.opmatch.results import Failure
from logscope.opmatch.wording import to_finding


def with_replay(
    findings: list[Finding], library: Library, failures: list[Failure], language: Language
) -> list[Finding]:
    waiting = failures
    merged: list[Finding] = []
    replayed: set[str] = set()
    for finding in findings:
        rule = library.by_id(finding.id)
        if not (rule and rule.refusal):
            merged.append(finding)
            continue
        op_type = finding.facts.get("op_type")
        own = [f for f in waiting if f.location == finding.location or f.op_type == op_type]
        own.sort(key=lambda failure: not failure.differences)
        # With no descriptor to show, the rule has said all that is known.
        vague = rule.refusal == "vague"
        if any(f.differences or (vague and (f.call or f.models)) for f in own):
            merged += (_in_place_of(finding, failure, language) for failure in own)
            taken = set(map(id, own))
            waiting = [failure for failure in waiting if id(failure) not in taken]
            replayed |= {failure.op_type for failure in own}
        elif op_type not in replayed:
            merged.append(finding)
    # The rest have no line that a rule knows, or one that was folded under another cause.
    rest = [to_finding(f, language) for f in waiting if f.differences and not f.refusal.verdict]
    return sorted(merged + rest, key=lambda finding: finding.severity != "error")


def _in_place_of(finding: Finding, failure: Failure, language: Language) -> Finding:
    replayed = to_finding(failure, language)
    return replace(
        replayed,
        severity=finding.severity,
        notes=replayed.notes + finding.notes,
        codes=finding.codes,
        consequences=finding.consequences,
        folded=finding.folded,
        time=finding.time,
        scope=finding.scope,
        source=finding.source,
    )
