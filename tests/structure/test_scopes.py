"""Scopes: what each verdict speaks for. The logs here are written for the tests."""

import json
from xml.etree import ElementTree

import pytest
from support import ROOT, errors, explain, record, run

import logscope
from logscope.knowledge.validation import scope_faults
from logscope.structure import builtin_entries

OOM = "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB\n"
CRASH = 'Traceback (most recent call last):\n  File "a.py", line 9, in <module>\n    main()\n'
STEP = "##[group]Run {0}\n{0}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n"
STEPS = "".join(f"epoch 1 step {n} loss 0.5\n" for n in range(8))
FIVE = ROOT / "corpus/ci/ci-red-pytest-five-failures/input.log"
TEAM_SCOPE = """
[[scope]]
id = "bench-case"
kind = "test"
triggers = [">>> case ", "<<< "]
opens = ['>>> case (?P<name>\\S+)']
passed = ['<<< (?P<name>\\S+) good']
failed = ['<<< (?P<name>\\S+) bad']
sample = '''
>>> case add
<<< add good
<<< mul bad
'''
"""


def pytest_log(*failures):
    reports = "".join(
        f"____ {name} ____\nE   {said}\n\ntests/t.py:7: Error\n" for name, said in failures
    )
    summary = "".join(f"FAILED tests/t.py::{name} - {said}\n" for name, said in failures)
    return f"=== FAILURES ===\n{reports}=== short test summary info ===\n{summary}{len(failures)} failed in 0.1s\n"


@pytest.mark.parametrize("entry", builtin_entries()[:-1], ids=lambda entry: entry["id"])
def test_each_pattern_fits_its_sample(entry):
    assert not next(scope_faults(entry), None)
    names = {other["id"] for other in builtin_entries()} | {""}
    assert {entry.get(field, "") for field in ("inside", "beside", "passes_inside")} <= names


def test_a_traceback_that_its_program_retries_is_outlived_only_if_work_follows():
    handled = CRASH + OOM + "WARNING retrying with a batch of 8\n"
    assert explain(handled).status == "failed"
    assert explain(handled + STEPS).status == "ok"
    assert explain(CRASH + OOM + "WARNING not retrying\n" + STEPS).status == "failed"


def test_five_failing_tests_are_five_findings_in_their_order():
    names = [finding.scope[-1].partition("::")[2] for finding in logscope.explain(FIVE).errors]
    assert names == ["test_chat", "test_tok", "test_key", "test_raises", "test_accuracy"]


def test_tests_that_share_a_cause_are_one_finding():
    [finding] = explain(pytest_log(("test_a", OOM.strip()), ("test_b", OOM.strip()))).errors
    assert (finding.scope, finding.count) == (["tests/t.py::test_a"], 2)
    assert "the same in `tests/t.py::test_b`" in finding.notes


def test_tests_that_fail_their_own_checks_share_no_cause():
    assert (
        len(explain(pytest_log(("test_a", "assert 1 == 2"), ("test_b", "assert 3 == 4"))).errors)
        == 2
    )


def test_a_passed_test_of_the_same_name_clears_nothing():
    log = "=== test session starts ===\na.py::test_x FAILED\nb.py::test_x PASSED\n"
    assert [finding.scope for finding in explain(log).errors] == [["a.py::test_x"]]


def test_an_error_in_a_step_that_passed_is_a_warning_that_says_so():
    report = explain(STEP.format("probe") + CRASH + OOM + STEP.format("make"))
    [warning] = report.findings
    assert (report.status, warning.scope, warning.notes[0]) == (
        "ok",
        ["Run probe"],
        "`Run probe` passed",
    )


def test_the_last_step_has_no_verdict_so_its_error_stands():
    assert explain(STEP.format("make") + STEP.format("train") + OOM).errors[0].scope == [
        "Run train"
    ]


def test_a_steps_own_script_is_no_event():
    assert explain(STEP.format(f"echo '{OOM.strip()}'")).findings == []


def test_a_failed_scope_with_no_error_line_is_a_failure():
    [finding] = explain(
        STEP.format("./gate") + "##[error]Process completed with exit code 1.\n"
    ).errors
    assert finding.title == "`Run ./gate` failed, and the log does not say why"


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (pytest_log(("test_a", "assert 0")) + "Job succeeded\n", "ok"),
        (CRASH + OOM + "run.sh exit code: 0\n", "ok"),
        (CRASH + OOM + "returncode: 1\nstarting the next\nreturncode: 0\n", "failed"),
        (CRASH + OOM + "rc=1\nrc=0\n", "failed"),
        (CRASH + OOM + "cleanup return code: 0\n", "failed"),
        (CRASH + OOM + "All tests passed\n", "failed"),
        (pytest_log(("test_a", "assert 0")) + "exit code: 0\n", "failed"),
        (f"app-1  | {OOM}db-1 exited with code 0\n", "failed"),
        ("Job succeeded\n" + OOM, "failed"),
        ("[FAIL] max error 0.3\n", "failed"),
        ("done\nreturncode: 1\n", "failed"),
        ("PASS: 3  FAIL: 0\nPASS/FAIL\n", "ok"),
        (f"+ python3 probe.py\n{CRASH}{OOM}+ true\n", "ok"),
        (f"+ python3 a.py\n{CRASH}{OOM}+ python3 b.py\n", "failed"),
        (f"+ set -e\n+ python3 a.py\n{CRASH}{OOM}+ python3 b.py\n", "ok"),
        (f"+ python3 a.py\n{CRASH}{OOM}+ sleep 5\n+ python3 a.py\n", "ok"),
        (f"+ python3 a.py\n{CRASH}{OOM}+ cd other\n+ python3 a.py\n", "failed"),
    ],
)
def test_the_status_follows_the_logs_own_verdicts(log, status):
    assert explain(log).status == status


def test_a_script_that_reports_a_failure_and_exits_keeps_its_cause():
    log = f"+ set -e\n+ python3 a.py\n{CRASH}{OOM}+ echo 'it failed'\n+ exit 1\n"
    assert errors(explain(log)) == [("device-out-of-memory", 6)]


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (record("the pool is busy") + STEPS, "ok"),
        (record("the pool is busy") + "epoch 1 step 7 loss 0.5\n" * 8, "failed"),
        (STEPS + CRASH + OOM + STEPS, "failed"),
        (f"[rank1]: {OOM}" + STEPS.replace("epoch", "[rank0]: epoch"), "failed"),
        (STEPS + "Training completed.\n" + record("destroy stream failed"), "ok"),
        (STEPS + "Training completed.\n" + record("alloc device memory failed"), "failed"),
    ],
)
def test_with_no_verdict_evidence_decides(log, status):
    assert explain(log).status == status


def test_a_thousand_traced_commands_hide_no_later_verdict():
    log = "+ touch a\n" * 1000 + f"+ python3 probe.py\n{CRASH}{OOM}+ true\n"
    assert explain(log).status == "ok"


@pytest.mark.parametrize(
    ("log", "name"),
    [(CRASH + "KeyboardInterrupt\n", "interrupted"), ("epoch 1\nTerminated\n", "terminated")],
)
def test_a_signal_is_said_to_be_what_it_is(log, name):
    assert explain(log).errors[0].id == name


def test_ctrl_c_after_a_failure_is_not_its_cause():
    assert (
        explain(CRASH + OOM + CRASH + "KeyboardInterrupt\n").errors[0].id == "device-out-of-memory"
    )


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("src/a.cc:12:5: error: 'n' was not declared in this scope", ("src/a.cc", 12, 5)),
        ("loc(\"k.mlir\":7:3): error: 'arith.select' op has no such user", ("k.mlir", 7, 3)),
    ],
)
def test_a_compilers_first_error_counts_and_gives_its_place(line, place):
    log = f"{line}\n   12 |     n += 1;\n      |     ^\nsrc/b.cc:40:1: error: expected '}}'\n"
    [finding] = explain(log).errors
    assert (finding.location.line, finding.source) == (1, place)


def test_annotations_and_junit_carry_the_test_its_file_and_its_line():
    annotation = run("explain", FIVE, "--format", "github").stdout.splitlines()[0]
    assert annotation.startswith(
        "::error file=test_many.py,line=3,title=test_many.py%3A%3Atest_chat%3A "
    )
    case = ElementTree.fromstring(run("explain", FIVE, "--format", "junit").stdout).find(
        ".//testcase"
    )
    assert (case.get("file"), case.get("line")) == ("test_many.py", "3")
    assert case.get("name").startswith("test_many.py::test_chat: TimeoutError")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_first_screen_names_every_failed_test(lang):
    screen = run("explain", FIVE, "--lang", lang).stdout
    assert all(f"::test_{name}" in screen for name in ("chat", "tok", "key", "raises", "accuracy"))


def test_a_secret_in_a_steps_name_is_masked():
    report = explain(STEP.format("deploy --token=s3cr3tvalue") + OOM + STEP.format("make"))
    assert "s3cr3t" not in json.dumps(report.to_dict())


def test_a_team_adds_its_runner(tmp_path):
    (file := tmp_path / "team.toml").write_text(TEAM_SCOPE)
    log = f">>> case add\n{OOM}<<< add good\n>>> case mul\n<<< mul bad\n"
    assert errors(explain(log)) == [("device-out-of-memory", 2)]
    [finding] = explain(log, patterns=file).errors
    assert (finding.scope, finding.location.line) == (["mul"], 5)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("good'", "fine'", "fits no line of `sample`"),
        ('"test"', '"case"', "kind"),
        ('kind = "test"', 'kind = "test"\ninside = "nothing"', "none with that id"),
        ("(?P<name>\\S+) bad", "(bad", "pattern|regular"),
    ],
)
def test_a_broken_scope_is_named(tmp_path, old, new, said):
    (file := tmp_path / "team.toml").write_text(TEAM_SCOPE.replace(old, new))
    with pytest.raises(logscope.UsageError, match=f"bench-case.*(?:{said})"):
        explain("text\n", patterns=file)


def test_a_rule_file_may_still_silence_what_is_now_a_scope(tmp_path):
    names = (
        '["gtest-*", "atc-succeeded", "training-finished", "generation-finished", "export-went-on"]'
    )
    (file := tmp_path / "team.toml").write_text(f"silence = {names}")
    log = "[ RUN      ] A.B\n" + record("repeatedly initialized") + "[       OK ] A.B (1 ms)\n"
    assert (explain(log).status, explain(log, patterns=file).status) == ("ok", "failed")


def test_a_teams_start_and_success_rules_are_a_scope_of_their_own(tmp_path):
    rule = '[[rule]]\nid = "job-{0}"\nrole = "{0}"\ntriggers = ["job {1}"]\nmatch = "job {1}"\n'
    (file := tmp_path / "team.toml").write_text(
        rule.format("start", "begins") + rule.format("success", "ends")
    )
    assert explain(f"job begins\n{OOM}job ends\n", patterns=file).status == "ok"
    assert explain(f"ATC start working now\n{OOM}job ends\n", patterns=file).status == "failed"
