"""What can be said for or against a line as the cause. messages/why.toml words each feature.

Each has a prior weight. Fitting starts from it and keeps its sign.
"""

from collections import defaultdict

from logscope.candidates import Candidate, Features
from logscope.knowledge import Match, Rule
from logscope.knowledge.matches import agree
from logscope.parse.times import seconds
from logscope.structure import Scope

PRIORS = {
    # Of the line
    "known-cause": 3, "weak-cause": 1, "sure-rule": 1, "symptom": 1, "code-names-cause": 1,
    "return-code": 1, "reason": 2, "exception": 1, "uncaught": 1, "report": 1, "compiler-error": 1,
    "passes-on": -2, "after-effect": -1, "traceback-start": -2, "unconfirmed": -2,
    "only-waited": -2, "assertion": -1, "verdict": -1,
    "vendor-origin": 1, "vendor-passes-on": -1,
    # Of its place in its cascade
    "first-in-cascade": 1, "first-entry": 1, "first-reason": 1, "deeper-cause": -4,
    "restates": -2,
    "wraps-report": -2, "repeats-failure": -1, "after-symptom": -2, "later-compiler-error": -3,
    # Of the cascade's place in the run
    "in-failed-scope": 4, "ended-process": 1, "work-followed": -2, "process-went-on": -2,
    "script-went-on": -1, "missing-output": -7, "device-log": -6,
}  # fmt: skip
_MOST_LOOKED_UP, _MOST_TIMED = 40, 200
_HOST_LAG_SECONDS = 1
_REPORT_LINES = 8  # from a message to the CANN report that it only introduces


def line_features(lines: list[Match]) -> list[Features]:
    """The features of each line of one cascade."""
    causes: defaultdict[Rule, list[Match]] = defaultdict(list)
    for match in lines:
        if match.rule and match.has_text:
            causes[match.rule].append(match)
    # What an after-effect explains, such as a server's own SIGKILL, explains nothing itself.
    effects = [rule for rule in causes if rule.role == "after-effect"]
    for caused in [rule for rule in causes if any(map(rule.yields_to, effects))]:
        del causes[caused]
    details = [match.event.line for match in lines if match.event.detail and match.gives_reason]
    reports = [match.event.line for match in lines if match.event.kind == "report"][:_REPORT_LINES]
    has_firm_cause = any(rule.role == "cause" and not rule.follows_anything for rule in causes)
    sure_code = any(match.code_names_cause and match.code.isdigit() for match in lines)
    categories: set[str] = set()
    codes: set[str] = set()
    said = cann_said = reasoned = symptom_above = compiled = entered = False
    features: list[Features] = []
    for match in lines:
        event, rule, cause = match.event, match.rule, match.role == "cause"
        weak = rule and rule.follows_anything
        is_symptom = match.role == "wrapper" and match.has_text
        telling = match.proves_failure and not match.passes_on
        reason = telling and ((cause and not weak) or match.gives_reason)
        # Where a rule knows the cause, the statement index need not be read.
        unknown = not (rule or has_firm_cause) and len(features) < _MOST_LOOKED_UP
        statement = match.statement if unknown and telling else None
        vendor = statement.role if statement else ""
        if reports and event.line == reports[0]:
            cann_said = False  # a report starts again from the inside
        compiler = event.kind == "diagnostic" and match.role != "wrapper"
        entry = telling and event.kind == "report" and "[FUNC:" in event.text
        first_entry = entry and not (entered or reasoned)
        own = reason and (event.kind == "console" or _is_own_exception(match))
        introduced = [] if own else reports
        if event.kind == "exception" and event.message.endswith("Error:"):
            introduced = reports + details  # its message begins below
        present = {
            "known-cause": cause and not weak and rule in causes,
            "weak-cause": cause and weak,
            "sure-rule": cause and not weak and rule and rule.confidence == "high",
            "symptom": is_symptom,
            "code-names-cause": not cause and match.code_names_cause,
            "return-code": match.entry and match.entry.category and not cause,
            "reason": match.gives_reason or (cause and rule and (rule.fatal or not weak)),
            "exception": event.kind == "exception" and reason,
            "uncaught": event.uncaught and reason,
            "report": event.kind == "report" and reason,
            "compiler-error": compiler,
            "passes-on": match.passes_on,
            "after-effect": match.role == "after-effect" and not match.has_text,
            "traceback-start": event.opens,
            "unconfirmed": not match.proves_failure,
            "assertion": event.kind == "exception" and event.message.lower().startswith("assert"),
            "only-waited": rule and (rule.waits or rule.category == "timeout"),
            "verdict": event.verdict,
            "vendor-origin": vendor == "origin",
            "vendor-passes-on": vendor == "passes-on",
            "first-in-cascade": telling and not said,
            "first-entry": first_entry,
            "first-reason": reason and not reasoned,
            "deeper-cause": (weak and (said or has_firm_cause))
            or (rule and is_explained(match, causes))
            or (
                sure_code
                and match.entry
                and not (match.has_text or reason or match.code_names_cause)
            ),
            "restates": cause and rule and rule.category in categories,
            "repeats-failure": cann_said
            and not first_entry
            and not (reason or match.has_text or (match.entry and codes - {match.code})),
            "wraps-report": not (match.has_text or event.from_cann)
            and any(0 < n - event.line <= _REPORT_LINES for n in introduced),
            "after-symptom": symptom_above and not cause,
            "missing-output": event.kind == "exception" and said and _misses_a_file(match),
            "later-compiler-error": compiler and compiled,
        }
        features.append(tuple(name for name, value in present.items() if value))
        said, reasoned, compiled = (
            said or (telling and not weak),
            reasoned or reason,
            compiled or compiler,
        )
        codes |= {match.code} if match.entry and event.kind == "record" else set()
        entered |= (
            entry or match.has_text or (telling and event.kind == "record" and not match.code)
        )
        cann_said |= telling and event.from_cann
        if rule and cause and not (weak or present["deeper-cause"]):
            categories.add(rule.category)
        # CANN logs from the inside out, but lifts a report's head above the entries before it.
        symptom_above |= is_symptom and event.from_cann and match.code[:1] != "E"
    return features


def _is_own_exception(match: Match) -> bool:
    """Frameworks pass CANN's failures on as RuntimeError or Exception."""
    event = match.event
    return event.kind == "exception" and not event.message.startswith(("RuntimeE", "Exception"))


def is_explained(match: Match, by_rule: dict[Rule, list[Match]]) -> bool:
    """Whether `by_rule` holds a match that this match's rule names as a deeper cause."""
    rule = match.rule
    return any(
        other.category != rule.category or agree(match.facts, deeper.facts)
        for other, found in by_rule.items()
        if rule and rule.explained_by and rule.yields_to(other)
        for deeper in found
    )


def _misses_a_file(match: Match) -> bool:
    """A missing file is often the output of a step that failed earlier."""
    known = match.rule if match.role == "cause" else match.entry
    return bool(known and known.category == "file-access") and "denied" not in match.event.message


def _script_ran_past(scope: Scope, later: Scope) -> bool:
    """Whether `scope` is in a command that the script ran past, to fail in `later`."""
    command = next(
        (one for one in scope.chain() if one.type and "starts" in one.type.actions), None
    )
    return bool(command and command.followed and not (command.outcome or later.is_within(command)))


def _preceded_host_failure(candidate: Candidate, host_times: list[float]) -> bool:
    """Whether a device's line is a known cause, and a host process failed right after it."""
    at = seconds(candidate.root.event.time)
    firm = candidate.is_known_cause and not candidate.follows_anything
    return bool(at and firm) and any(0 <= later - at <= _HOST_LAG_SECONDS for later in host_times)


def add_run_features(candidates: list[Candidate]) -> None:
    """The candidates are those that no verdict excuses, in the order in which they happened."""
    failed = {one for c in candidates for one in c.scope.chain() if one.outcome == "failed"}
    innermost = failed - {outer for one in failed for outer in list(one.chain())[1:]}
    causes: defaultdict[Rule, list[Match]] = defaultdict(list)
    last_fatal: dict[tuple[str, Scope], int] = {}  # by stream and scope: the last fatal line
    last_failure: dict[str, Candidate] = {}  # by file
    for candidate in candidates:
        event = candidate.root.event
        if candidate.root.rule and candidate.is_known_cause:
            causes[candidate.root.rule].append(candidate.root)
        if candidate.severity == "error":
            last_failure[event.file] = candidate
        if candidate.fatal and not candidate.is_echo:
            last_fatal[event.stream, candidate.scope] = event.line
    host_times = [seconds(c.root.event.time) for c in candidates[:_MOST_TIMED] if not c.from_device]
    standing: set[str] = set()  # files with an error so far that no work followed
    fatal_ends: dict[str, int] = {}  # by file, where the first fatal cascade ends
    for candidate in candidates:
        event, scope = candidate.root.event, candidate.scope
        later = last_failure.get(event.file, candidate).scope
        went_on = _script_ran_past(scope, later)
        in_failed = not (went_on or innermost.isdisjoint(scope.chain()))
        telling = candidate.severity == "error" and not (candidate.is_echo or candidate.from_device)
        after_fatal = event.line > fatal_ends.get(event.file, event.line)
        present = {
            "in-failed-scope": in_failed,
            "ended-process": candidate.fatal,
            "process-went-on": not candidate.fatal
            and last_fatal.get((event.stream, scope), 0) > candidate.last_line,
            "script-went-on": went_on
            or (not in_failed and later.type and not scope.is_within(later)),
            "missing-output": "missing-output" not in candidate.features
            and (after_fatal or event.file in standing)
            and _misses_a_file(candidate.root),
            "deeper-cause": "deeper-cause" not in candidate.features
            and (
                (candidate.follows_anything and event.file in standing)
                or is_explained(candidate.root, causes)
            ),
            "device-log": candidate.from_device
            and not _preceded_host_failure(candidate, host_times),
        }
        kept = [name for name in candidate.context if name not in present]
        candidate.context = (*kept, *(name for name, value in present.items() if value))
        if telling and "work-followed" not in kept:
            if not (went_on or candidate.follows_anything) and (in_failed or not innermost):
                standing.add(event.file)
            if candidate.fatal:
                fatal_ends.setdefault(event.file, candidate.last_line)
