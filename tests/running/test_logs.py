"""`logscope run` reads its own run's CANN logs, and no others. The records are reconstructed."""

import os
import subprocess
from types import SimpleNamespace

from running import ids, python, reported, sh
from support import FIXTURES, record

from logscope.running.process_tree import ProcessTree

FAULT = FIXTURES / "plog-kernel-fault.log"
STAMP = "20260105100000000"
# Writes the log $0 as the plog of pid $1, or its own, where CANN would.
WRITE = (
    'folder="${ASCEND_PROCESS_LOG_PATH:-$HOME/ascend/log}/debug/plog"; mkdir -p "$folder"; '
    f'cp "$0" "$folder/plog-${{1:-$$}}_{STAMP}.log"'
)
# Long enough for a busy host to poll; a process that uses CANN lives far longer.
LINGER = "sleep 0.5"
NO_SUCH_PID = 1 << 23


def logs(report):
    return [entry["file"] for entry in report["inputs"][1:]]


def test_a_grandchild_is_ours_and_another_job_is_not(tmp_path):
    (other := tmp_path / "other.log").write_text(record("another job ran out of memory"))
    os.mkfifo(tmp_path / "go")
    os.mkfifo(tmp_path / "done")
    job = subprocess.Popen(
        sh(f"read _ <go; {WRITE}; echo >done", other),
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path)},
    )
    script = f'echo >go; read _ <done; sh -c "$1" "$0"; echo "held by PID: {job.pid}"; exit 1'
    status, report = reported(tmp_path, sh(script, FAULT, f"{WRITE}; {LINGER}"))
    assert job.wait() == 0
    assert len(list(tmp_path.glob("ascend/log/debug/plog/*"))) == 2
    [own] = logs(report)
    assert f"plog-{job.pid}_" not in own
    assert (status, report["findings"][0]["category"]) == (1, "kernel-fault")
    assert report["findings"][0]["location"]["file"] == own


def test_an_orphan_that_chose_its_own_log_root(tmp_path):
    os.mkfifo(tmp_path / "done")
    script = '(ASCEND_PROCESS_LOG_PATH=mine setsid sh -c "$1" "$0" &); read _ <done; exit 1'
    _, report = reported(tmp_path, sh(script, FAULT, f"{WRITE}; {LINGER}; echo >done"))
    [own] = logs(report)
    assert own.startswith(str(tmp_path / "mine/debug/plog"))


def test_a_root_that_the_program_set_after_it_started(tmp_path):
    script = (
        "import os, shutil, sys; os.environ['ASCEND_PROCESS_LOG_PATH'] = 'out/cann';"
        "os.makedirs('out/cann/debug/plog');"
        f"shutil.copy(sys.argv[1], f'out/cann/debug/plog/plog-{{os.getpid()}}_{STAMP}.log'); sys.exit(1)"
    )
    _, report = reported(tmp_path, python(script, FAULT))
    assert report["findings"][0]["category"] == "kernel-fault"


def test_a_process_too_short_lived_to_be_seen_is_named_by_the_console(tmp_path):
    (stale := tmp_path / "ascend/log/plog").mkdir(parents=True)
    (stale := stale / f"plog-{NO_SUCH_PID}_{STAMP}.log").write_text(record("last week"))
    os.utime(stale, (1e9, 1e9))
    script = 'sh -c "$1" "$0" $2; sh -c "$1" "$0" $(($2 + 1)); echo "(Worker pid=$2) up"; exit 1'
    _, report = reported(tmp_path, sh(script, FAULT, WRITE, NO_SUCH_PID))
    assert logs(report) == [str(tmp_path / f"ascend/log/debug/plog/{stale.name}")]
    assert "run-command-failed" not in ids(report)


def test_a_reused_pid_is_ours_only_while_we_held_it(monkeypatch):
    environment, processes, clock = {}, {1: (0, {})}, [100.0]
    monkeypatch.setattr("time.time", lambda: clock[0])
    monkeypatch.setattr("psutil.pids", lambda: list(processes))

    def process(pid):
        parent, settings = processes[pid]
        return SimpleNamespace(
            ppid=lambda: parent, environ=lambda: settings, cwd=lambda: "/", cmdline=list
        )

    monkeypatch.setattr("psutil.Process", process)
    family = ProcessTree(environment)
    family.adopt(10)
    for now in ({11: (10, {}), 12: (1, environment)}, {}, {11: (1, {})}, {11: (1, {})}):
        processes = {1: (0, {}), 10: (1, environment)} | now
        clock[0] += 10
        family.poll()
    asked = [(11, 115), (11, 135), (12, 115), (1, 115), (13, 115)]
    assert [family.wrote(*question) for question in asked] == [True, False, True, False, None]
