"""`logscope run`: the command's output, status and signals are its own."""

import fcntl
import json
import os
import pty
import resource
import signal
import struct
import subprocess
import sys
import termios
import threading

import pytest
from running import PATIENCE, finish, ids, python, reported, sh, start, supervised
from support import FIXTURES, command

from logscope.running.console import as_console, last_lines
from logscope.running.spool import Spool

LOADER = FIXTURES / "loader.log"
FAILS = sh('cat "$0" >&2; exit 7', LOADER)


def test_success_passes_bytes_and_stdin_and_says_nothing(tmp_path):
    data = bytes(range(256)) * 1000 + b"\r\nno newline"
    child = sh('cat; cat "$0" >&2', LOADER)
    process = start(child, "-o", tmp_path / "r.json", stdin=subprocess.PIPE)
    assert finish(process, data) == (0, data, LOADER.read_bytes())
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["status"], report["findings"]) == ("ok", [])


def test_a_silent_success_is_ok(tmp_path):
    status, report = reported(tmp_path, ["true"])
    assert (status, report["status"]) == (0, "ok")


def test_a_failure_is_explained_on_stderr_even_after_binary_output():
    child = sh(r'printf "\037\213\010\0\1\2\3\n"; read _; cat "$0" >&2; exit 7', LOADER)
    process = start(child, stdin=subprocess.PIPE)
    assert process.stdout.readline() == b"\x1f\x8b\x08\0\1\2\3\n"  # live: the child still waits
    status, out, err = finish(process, b"\n")
    assert (status, out) == (7, b"")
    assert err.startswith(LOADER.read_bytes())
    assert b"error[library-not-found]" in err


def test_the_page_shows_the_console_around_the_cause(tmp_path):
    child = sh('echo just before; cat "$0"; exit 7', LOADER)
    assert supervised(child, "-o", tmp_path / "r.html")[0] == 7
    assert "just before" in (tmp_path / "r.html").read_text("utf-8")


def test_streams_that_share_a_file_keep_their_order():
    child = sh("for i in $(seq 500); do echo o$i; echo e$i >&2; done")
    _, out, _ = supervised(child, stderr=subprocess.STDOUT)
    assert out.decode().split() == [f"{side}{i}" for i in range(1, 501) for side in "oe"]


def test_the_environment_and_open_files_are_inherited():
    reader, writer = os.pipe()
    script = "import os, sys; os.write(int(sys.argv[1]), b'hello')"
    child = sh('env; "$@"', "sh", *python(script, writer))
    given = {"PATH": os.environ["PATH"], "LANG": "C"}
    _, out, _ = supervised(child, "--debug", env=given, pass_fds=[writer])
    os.close(writer)
    with open(reader, "rb") as pipe:
        assert pipe.read() == b"hello"
    assert b"ASCEND_GLOBAL_LOG_LEVEL=0\n" in out
    assert b"LC_CTYPE" not in out


def test_an_unexplained_failure_quotes_its_last_lines(tmp_path):
    child = sh(r"seq 5; printf '1%%\r\033[1mdone\033[0m password=hunter22'; exit 3")
    status, report = reported(tmp_path, child)
    [finding] = report["findings"]
    assert (status, report["status"], finding["id"]) == (3, "failed", "run-command-failed")
    assert (finding["confidence"], finding["facts"]["status"]) == ("low", "3")
    quoted = [(line["line"], line["text"]) for line in finding["evidence"]]
    assert quoted == [(4, "4"), (5, "5"), (6, "done password=********")]


@pytest.mark.parametrize(
    ("script", "status", "found"),
    [
        ("kill -SEGV $$", 139, ["run-command-crashed"]),
        ('cat "$0"; kill -ABRT $$', 134, ["library-not-found"]),
        ('cat "$0"; kill -TERM $$', 143, ["library-not-found", "run-command-stopped"]),
        ("echo '[ERROR] Frob failed'; kill -KILL $$", 137, ["run-command-killed", "unrecognised"]),
    ],
)
def test_death_by_a_signal(tmp_path, script, status, found):
    got, report = reported(tmp_path, sh(f"ulimit -c 0; {script}", LOADER))
    assert (128 - got, ids(report)) == (status, found)


def test_commands_that_cannot_start_and_a_script_without_a_shebang(tmp_path):
    script = tmp_path / "job"
    status, report = reported(tmp_path, [script])
    assert (status, ids(report)) == (127, ["run-command-missing"])
    script.write_text('exit "$1"\n')
    status, report = reported(tmp_path, [script])
    assert (status, ids(report)) == (126, ["run-command-refused"])
    script.chmod(0o755)
    assert supervised([script, "0"]) == (0, b"", b"")


ECHO_SIGNALS = """
import os, signal
heard = {1, 2, 3, 10, 12, 15}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
print("ready", flush=True)
while True:
    got = signal.sigwaitinfo(heard)
    print(got.si_signo, "forwarded" if got.si_pid == os.getppid() else "direct", flush=True)
    if got.si_signo == 15:
        os._exit(0)
"""


def test_signals_are_forwarded_and_the_command_decides():
    process = start(python(ECHO_SIGNALS))
    assert process.stdout.readline() == b"ready\n"
    for name in ("HUP", "INT", "QUIT", "USR1", "USR2", "TERM"):
        process.send_signal(number := signal.Signals[f"SIG{name}"])
        assert process.stdout.readline() == b"%d forwarded\n" % number
    assert finish(process) == (0, b"", b"")


def on_a_terminal(child):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 30, 111, 0, 0))
    process = start(
        child,
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    os.close(theirs)
    return process, open(ours, "r+b", buffering=0)


def test_ctrl_c_arrives_once():
    process, terminal = on_a_terminal(python(ECHO_SIGNALS))
    with terminal:
        assert terminal.readline() == b"ready\r\n"
        # Held back, so that a second SIGINT could not merge with the first.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        terminal.write(b"\x03")
        assert terminal.read(2) == b"^C"
        process.send_signal(signal.SIGCONT)
        assert terminal.readline() == b"2 direct\r\n"
        process.terminate()
        assert terminal.readline() == b"15 forwarded\r\n"
        assert process.wait(PATIENCE) == 0


def test_the_command_has_a_terminal_of_our_size_and_is_hung_up_on():
    script = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGWINCH})
print(os.get_terminal_size(1).columns, os.isatty(2))
while os.get_terminal_size(1).columns != 90:
    signal.sigwait({signal.SIGWINCH})
print("resized")
signal.pause()
"""
    process, terminal = on_a_terminal(python(script))
    with terminal:
        assert terminal.readline() == b"111 True\r\n"
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, 90, 0, 0))
        assert terminal.readline() == b"resized\r\n"
    assert process.wait(PATIENCE) == -signal.SIGHUP


def test_a_closed_stdout_reaches_the_command():
    process = start(["yes"])
    assert process.stdout.readline() == b"y\n"
    process.stdout.close()
    assert (process.wait(PATIENCE), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_a_daemon_neither_holds_us_nor_dies_with_us(tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    process = start(sh('(read _ <"$0"; echo later; echo still alive) & echo started', gate))
    try:
        assert process.wait(PATIENCE) == 0
    finally:
        gate.write_text("go\n")
    assert finish(process) == (0, b"started\nlater\nstill alive\n", b"")


def test_a_daemon_that_never_stops_writing_does_not_hold_us():
    process = start(sh("yes & exit 0"))
    while process.poll() is None:
        process.stdout.read1()
    process.stdout.close()  # which ends the daemon
    assert finish(process)[0] == 0


def test_a_flood_arrives_whole_and_its_middle_is_diagnosed(tmp_path):
    lines, text = 700_000, "x" * 99
    flood = 'yes "$1" | head -n "$2"'
    child = sh(f'{flood}; cat "$0"; {flood}; {flood}; exit 1', LOADER, text, lines)
    process = start(child, "-o", tmp_path / "r.json")
    size = sum(map(len, iter(process.stdout.read1, b"")))
    assert (finish(process)[0], size) == (1, 3 * lines * 100 + LOADER.stat().st_size)
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["findings"][0]["location"] == {"file": "<console>", "line": lines + 1}
    assert report["inputs"][0]["bytes"] == size


def test_a_slow_follower_misses_nothing():
    spool, seen = Spool(100, 150), []
    follower = threading.Thread(target=lambda: seen.extend(spool.follow()))
    spool.when_long = threading.Timer(0.1, follower.start).start
    lines = [b"line %d\n" % number for number in range(1000)]
    for line in lines:
        spool.add(line)
    spool.close()
    follower.join()
    assert b"".join(seen) == b"".join(lines)


@pytest.mark.parametrize(
    "arguments", [["run", "--", "sh", "-c", "echo up; exec cat"], ["explain", "--tee"]]
)
def test_ctrl_c_stops_a_shell_loop(arguments):
    loop = ["bash", "-c", 'for n in 1 2; do "$@"; done; echo went on', "bash", *command(*arguments)]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    shell = subprocess.Popen(loop, start_new_session=True, **streams)
    shell.stdin.write(b"up\n")
    shell.stdin.flush()
    assert shell.stdout.readline() == b"up\n"
    os.killpg(shell.pid, signal.SIGINT)
    assert b"went on" not in finish(shell)[1]
    assert shell.returncode == -signal.SIGINT


def test_the_spool_keeps_the_head_and_the_tail():
    spool = Spool(100, 150)
    for number in range(1, 1001):
        spool.add(b"line %d\n" % number)
    kept = as_console(spool.chunks()).read().decode().splitlines()
    gap = [n for n, line in enumerate(kept, 1) if not line]
    assert kept == ["" if n in gap else f"line {n}" for n in range(1, 1001)]
    assert 10 < gap[0] < 20
    assert 970 < gap[-1] < 990
    assert [(line.line, line.text) for line in last_lines(spool, "utf-8")][-1] == (
        1000,
        "line 1000",
    )


def test_a_full_temporary_disk_loses_neither_output_nor_diagnosis():
    child = sh('seq 200000; cat "$0"; exit 7', LOADER)
    status, out, err = supervised(
        child, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    )
    assert (status, out.count(b"\n")) == (7, 200_001)
    assert b"<console>:200001" in err


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--patterns", "/no/rules", "--lang", "fr"], b"/no/rules"),
        (["--encoding", "x", "-o", "/no/folder/r.json"], b"/no/folder"),
        (["-o", "/dev/full"], b"No space left"),
    ],
)
def test_bad_options_change_neither_status_nor_diagnosis(options, complaint):
    status, _, err = supervised(FAILS, *options)
    assert status == 7
    assert complaint in err
    assert b"library-not-found" in err


def test_the_report_replaces_neither_the_output_nor_an_argument(tmp_path):
    with open(path := tmp_path / "out", "w") as out:
        assert supervised(["echo", "kept"], "-o", path, stdout=out)[0] == 0
    assert supervised(["cat", path], "-o", path)[:2] == (0, b"kept\n")
    assert path.read_text() == "kept\n"


def test_lost_output_is_no_success_and_changes_no_failure():
    with open("/dev/full", "w") as full:
        status, _, err = supervised(["seq", "100000"], stdout=full)
        assert (status, b"could not be passed on" in err) == (2, True)
        assert supervised(FAILS, stderr=full)[0] == 7
    assert supervised(FAILS, preexec_fn=lambda: os.close(1))[0] == 7


@pytest.mark.parametrize(
    "broken",
    [
        "running.supervisor.open_channels",
        "running.process_tree.ProcessTree.poll",
        "running.spool.Spool.add",
        "pipeline.Pipeline.read",
        "cli.run.show",
    ],
)
def test_our_own_bug_changes_nothing(broken):
    script = (
        "from unittest.mock import patch; from logscope.__main__ import main\n"
        f"with patch('logscope.{broken}', side_effect=ZeroDivisionError): main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "run", *FAILS], capture_output=True)
    assert done.returncode == 7
    assert LOADER.read_bytes() in done.stderr
    assert b"logscope itself failed" in done.stderr
    assert b"Traceback" not in done.stderr
