import re
from types import SimpleNamespace

import pytest
from support import errors, record, run

import logscope

FAULT = "alloc device memory failed"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEND_PROCESS_LOG_PATH", str(tmp_path))
    return tmp_path


def process(root, pid, day, error=None, start="10:00:00", end="10:30:00"):
    stamp = f"202601{day:02}{start.replace(':', '')}000"
    logs = {"run": record("up", "EVENT", pid, f"2026-01-{day:02}-{start}")}
    logs["debug"] = record(
        error or "down", "ERROR" if error else "INFO", pid, f"2026-01-{day:02}-{end}"
    )
    for folder, text in logs.items():
        (root / folder / "plog").mkdir(parents=True, exist_ok=True)
        (root / folder / "plog" / f"plog-{pid}_{stamp}.log").write_text(text)


@pytest.mark.parametrize("second_pid", [10, 11])
def test_last_weeks_error_is_not_blamed_for_todays_run(root, second_pid):
    process(root, 10, 1, FAULT)
    process(root, second_pid, 8)
    report = logscope.explain()
    assert report.status == "ok"
    assert "1 other run (1 failed: 2026-01-01 10:30:00 pid 10)" in report.notices[1]


def write_log(path, pid, time, message, level="INFO"):
    path = path.with_name(f"{path.name}-{pid}_{re.sub('[-:]', '', time)}000.log")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(record(message, level, pid, time))


@pytest.mark.parametrize(
    ("later", "status"), [("10:00:10", "failed"), ("10:59:00", "failed"), ("11:01:00", "ok")]
)
def test_a_named_folder_covers_the_hour_before_its_newest_run(root, later, status):
    write_log(root / "debug/plog/plog", 10, "2026-01-05-10:00:00", FAULT, "ERROR")
    write_log(root / "run/plog/plog", 11, f"2026-01-05-{later}", "stream_id=2 is ready")
    assert logscope.explain(root).status == logscope.triage(root).status == status
    assert logscope.explain().status == "ok"


def test_a_process_that_only_started_up_is_not_the_newest_run(root):
    write_log(root / "debug/plog/plog", 10, "2026-01-05-10:00:00", FAULT, "ERROR")
    write_log(root / "run/plog/plog", 11, "2026-01-05-15:00:00", "attr init success, timeout=0ms.")
    assert logscope.explain().status == "failed"


def test_neither_an_idle_process_nor_an_old_console_brings_back_last_week(root):
    write_log(root / "debug/plog/plog", 10, "2026-01-05-10:00:00", FAULT, "ERROR")
    write_log(root / "run/plog/plog", 11, "2026-01-12-10:00:00", "stream_id=2 is ready")
    idle = (record("aclInit", "INFO", 5, f"2026-01-{day}-09:00:00") for day in ("05", "13"))
    (root / "run/plog/plog-5_20260105090000000.log").write_text("".join(idle))
    (root / "train.log").write_text("2026-01-04 10:00:00 starting\nKeyError: 'a'\n")
    assert logscope.explain(root).status == logscope.explain().status == "ok"


@pytest.mark.parametrize(
    "place", ["home/ascend/log/debug/plog/plog", "slog/debug/device-app-{0}/device-app"]
)
def test_logs_are_found_under_the_passwd_home_and_on_a_board(tmp_path, monkeypatch, place):
    monkeypatch.setenv("HOME", str(tmp_path / "github-home"))
    monkeypatch.setattr("pwd.getpwuid", lambda _: SimpleNamespace(pw_dir=tmp_path / "home"))
    monkeypatch.setattr("logscope.sources.logroot.BOARD_ROOT", tmp_path / "slog")
    write_log(tmp_path / place.format(9), 9, "2025-12-05-10:00:00", "Frob failed", "ERROR")
    write_log(tmp_path / place.format(10), 10, "2026-01-05-10:00:00", FAULT, "ERROR")
    assert [finding.id for finding in logscope.explain().errors] == ["device-out-of-memory"]


def test_all_runs_come_newest_first(root):
    process(root, 10, 1, FAULT)
    process(root, 11, 8, "Frob failed")
    assert len(logscope.explain(root).errors) == 1
    newest, older = logscope.explain(root, all_runs=True).errors
    assert (newest.id, older.id) == ("unrecognised", "device-out-of-memory")
    assert "earlier run" in older.notes[0]


def test_pid_and_since_choose_other_runs(root):
    process(root, 10, 1, FAULT)
    process(root, 11, 8)
    statuses = [
        run("explain", root, *options).returncode
        for options in (
            (),
            ("--pid", 10),
            ("--since", "2026/1/1 9:00"),
            ("--since", "2026-01-02"),
            ("--all-runs",),
            ("--pid", 12),
            ("--since", "yesterday"),
        )
    ]
    assert statuses == [0, 1, 1, 0, 1, 2, 2]


def test_named_files_are_always_diagnosed(root):
    process(root, 10, 1, FAULT)
    process(root, 11, 8)
    assert logscope.explain(list(root.rglob("*.log"))).status == "failed"


def test_a_gap_inside_one_process_splits_nothing(root):
    process(root, 10, 1, FAULT)
    later = record("down", "INFO", 10, "2026-01-09-10:00:00")
    (root / "debug/plog/plog-10_20260109100000000.log").write_text(later)
    process(root, 11, 5)
    assert logscope.explain().status == "failed"


def test_an_old_console_among_the_logs_is_an_earlier_run(root):
    (root / "old.log").write_text(record(FAULT, time="2025-12-01-10:00:00"))
    process(root, 11, 8)
    assert logscope.explain().status == "ok"


def test_overlapping_processes_are_one_run(root):
    process(root, 10, 1, FAULT, end="10:05:00")
    process(root, 11, 1, start="10:01:00")
    assert errors(logscope.explain()) == [("device-out-of-memory", 1)]


def test_a_devices_own_clock_makes_no_run(root):
    process(root, 10, 1, FAULT)
    (root / "device-10_20260101180000000.log").write_text(
        record("up", "INFO", 99, "2026-01-01-18:00:00")
    )
    assert logscope.explain().status == "failed"


def test_shared_device_logs_do_not_outrank_the_process(root):
    firmware = (
        "[ERROR] TSCH(-1,null):2026-01-01-02:00:00.000.001 9 [a.c:1] irq: queue state is invalid\n"
    )
    (root / "device-os.log").write_text(firmware)
    assert logscope.explain().status == "failed"
    process(root, 10, 1, "Frob failed")
    assert [(f.severity, f.title) for f in logscope.explain().findings] == [
        ("error", "Frob failed"),
        ("warning", "the device's own logs also hold errors"),
    ]


def test_log_root_follows_canns_variables(tmp_path, monkeypatch):
    settings = [
        ("HOME", "ascend/log"),
        ("ASCEND_WORK_PATH", "log"),
        ("ASCEND_PROCESS_LOG_PATH", ""),
    ]
    for variable, below in settings:
        monkeypatch.setenv(variable, str(tmp_path / variable))
        process(tmp_path / variable / below, 10, 1, FAULT)
        assert f"/{variable}/" in logscope.explain().errors[0].location.file
