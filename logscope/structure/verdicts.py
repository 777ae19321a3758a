"""What one scope's verdict means for those around it and before it."""

from logscope.structure.scopes import Scope

_MOST_FAILED_TESTS = 16


def fail(scope: Scope) -> Scope:
    """Mark the scope failed, and its last child if they run in sequence. Returns the innermost."""
    scope.outcome = "failed"
    if scope.parent:
        scope.parent.has_failed_child = True
    if scope.kind == "test" and (run := scope.nearest("run")):
        run.failed_tests = [*run.failed_tests[-_MOST_FAILED_TESTS:], scope]
    last = scope.last
    return fail(last) if last and not (last.outcome or scope.has_failed_child) else scope


def clear(scope: Scope, verdict: str) -> None:
    """A failure stands unless it is expressly excused, or the whole job passes after all."""
    excused = verdict in ("tolerated", "retried") or scope.kind in ("job", "")
    failed = scope.outcome == "failed" or any(not t.cleared_by(True) for t in scope.failed_tests)
    if excused or not failed:
        scope.outcome = verdict
    if verdict == "skipped" and scope.parent and scope.parent.last is scope:
        scope.parent.last = scope.previous
        if scope.previous:
            scope.previous.followed = False


def pass_previous(scope: Scope) -> None:
    """Clear the previous sibling: a step with a successor passed, and an attempt was retried."""
    previous = scope.previous
    while (
        scope.kind == "attempt"
        and previous
        and (previous.type, previous.key) == (scope.type, scope.key)
    ):
        clear(previous, "retried")
        previous.previous, previous = None, previous.previous
    for outer in scope.chain() if scope.kind != "attempt" else ():
        if outer.type is scope.type and outer.previous:
            clear(outer.previous, "passed")
