"""`explain --baseline`, `-C` and `events --merge`. The logs are reconstructed."""

import io
import json

import pytest
from joblogs import Job
from support import errors, explain, fixture, record, run

import logscope

NOISE = "Frob cache is not registered, handle={}"


def against(good, log):
    return explain(log, baseline=io.BytesIO(good.encode()))


def test_what_the_good_run_printed_is_set_aside_whatever_its_numbers():
    good = record(NOISE.format("0x1f00"), pid=7)
    noise = record(NOISE.format("0x77a8"), pid=91, time="2026-02-01-09:00:00")
    report = against(good, noise)
    assert (explain(noise).status, report.status) == ("failed", "ok")
    assert "good run" in report.findings[0].notes[0]
    assert errors(against(good, noise + record("Weight w1 must be 2D"))) == [("unrecognised", 2)]


def test_another_error_code_is_another_error():
    good, bad = (record(f"Frob failed, ret={code}") for code in (507899, 507054))
    assert against(good, bad).status == "failed"


@pytest.mark.parametrize(
    "log",
    [
        fixture("atc-no-parser.log"),
        "=== test session starts ===\nt.py::a FAILED\n=== 1 failed in 0.1s ===\n",
        'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\nKeyError: 1\n',
    ],
    ids=["atc", "pytest", "exception"],
)
def test_a_failed_verdict_is_never_cleared(log):
    assert against(log, log).status == "failed"


def test_changed_versions_settings_and_new_warnings_are_listed():
    log = "torch_npu=={}\nCANN version: {}\nargs: batch_size={}, lr=0.1, port={}, api_key={}\nstep 1 loss={}\n"
    good = log.format("2.1.0", "8.0.RC3", 8, 4001, "sk1Ab93kfQ77zz", 0.5) + "WARNING: slow disk 3\n"
    bad = log.format("2.5.1", "8.0.RC3", 64, 4002, "sk9Zy11mmR02xx", 0.7) + "WARNING: slow disk 8\n"
    report = against(good, bad + "export TASK_QUEUE_ENABLE=2\nWARNING: tuning bank is stale\n")
    changed, new = report.findings
    assert changed.figure == [
        "torch_npu: 2.1.0 -> 2.5.1",
        "TASK_QUEUE_ENABLE: not shown -> 2",
        "batch_size: 8 -> 64",
        f"api_key: {'*' * 14} -> {'*' * 14}",
    ]
    assert [line.line for line in new.evidence] == [7]


def test_a_baseline_is_an_input(tmp_path):
    (good := tmp_path / "good.log").write_text("all well\n")
    missing = run("explain", "--baseline", tmp_path / "none.log", stdin="Killed\n")
    assert (missing.returncode, "none.log" in missing.stderr) == (2, True)
    assert run("explain", "--baseline", good, "-o", good, stdin="Killed\n").returncode == 2
    assert good.read_text() == "all well\n"


def test_context_from_a_pipe_in_text_and_json():
    log = "one\ntwo\npassword=hunter2hunter2\nKilled\nfive\n"
    text = run("explain", "-C", "1", stdin=log).stdout
    assert " 3 - password=**************\n 4 | Killed\n 5 - five\n" in text
    [finding] = json.loads(run("explain", "-C2", "--format", "json", stdin=log).stdout)["findings"]
    assert [line["line"] for line in finding["context"]] == [2, 3, 5]


def test_events_merge_on_the_common_clock_and_have_ranks(tmp_path):
    job = Job(tmp_path, skews={1: -900})
    for rank, after in ((0, 20), (3, 30), (1, 40), (2, 10)):
        job.error(rank, "Frob failed", after=after)
    assert list(logscope.events(tmp_path)["rank"]) == [0, 1, 2, 3]
    assert list(logscope.events(tmp_path, merge=True)["rank"]) == [2, 0, 3, 1]
    rows = run("events", tmp_path, "--merge").stdout.splitlines()
    assert [row.split()[5] for row in rows] == ["r2", "r0", "r3", "r1"]
    piped = run("events", "--format", "jsonl", stdin="[rank5]: ValueError: no\n").stdout
    assert json.loads(piped)["rank"] == 5


def test_events_merge_consoles_and_every_file_of_a_skewed_host(tmp_path):
    job = Job(tmp_path, size=6, skews={1: -900}, supplied=[0, 1, 2, 4, 5])
    job.error(0, "Frob failed", after=20).error(
        3, "Frob failed", after=40
    )  # 3 never says who it is
    (tmp_path / "host1/serve.log").write_text("ERROR 01-05 09:45:30 [a.py:1] no engine\n")
    quiet = "2026-01-05 10:00:10,250 INFO step 1\n" + "plain\n" * 30
    (tmp_path / "worker_1.log").write_text(quiet + "ValueError: no batch\n")
    done = run("events", tmp_path, "--merge")
    times = [row.split()[1] for row in done.stdout.splitlines()]
    assert times == ["10:00:10.250", "10:00:20.000", "10:00:30.000", "10:00:40.000"]
    assert "clocks corrected: host1 +900 s" in done.stderr
    assert "09:45:40" in run("events", tmp_path).stdout


def test_no_change_is_not_said_of_a_run_with_a_new_stall():
    good = "step 1 loss: 2.0\n"
    assert "or warning differs" in against(good, good).notices[0]
    assert "warning" not in against(good, "step 1 loss: nan\n" * 4).notices[0]


def test_the_changes_that_matter_come_first_and_the_rest_are_counted(tmp_path):
    log = "args: seed={0}, epochs={0}, top_k={0}, block_size={0}\nnumpy==1.{0}.0\ntorch_npu==2.{0}.0\n"
    (good := tmp_path / "good.log").write_text(log.format(1))
    bad = log.format(3) + "ValueError: --block-size must be even\n"
    said = " ".join(run("explain", "--baseline", good, stdin=bad).stdout.split())
    assert "block_size: 1 -> 3 (the finding names it); torch_npu: 2.1.0 -> 2.3.0; numpy" in said
    assert "and 3 more" in said and "-v shows all 6 rows" in said
