"""`explain --tee`, and the snippets of docs/ci.md."""

import gzip
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from running import PATIENCE, finish
from support import FIXTURES, ROOT, command

LOG = (FIXTURES / "atc-no-parser.log").read_bytes()
BINARY = bytes(range(256)) * 10_000


def tee(*options, **how):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command("explain", "--tee", *options), **streams | how)


@pytest.mark.parametrize(
    ("data", "options", "status", "said"),
    [
        (b"all\r\nwell", [], 0, b"no failure found"),
        (gzip.compress(LOG), [], 1, b"op-no-parser"),
        (gzip.compress(LOG)[:30] + BINARY, [], 2, b"not read"),
        (BINARY, [], 2, b"binary"),
        (BINARY, ["--lang", "fr"], 2, b"unknown language"),
        (BINARY, ["--patterns", "/no/rules"], 2, b"/no/rules"),
        (BINARY, ["other.log"], 2, b"reads a pipe"),
    ],
    ids=["ok", "gzip", "damaged", "binary", "language", "patterns", "path"],
)
def test_everything_passes_through(data, options, status, said):
    got, out, err = finish(tee(*options), data)
    assert (got, out == data) == (status, True)
    assert said in err


def test_the_page_reads_the_input_again_without_passing_it_twice(tmp_path):
    data = LOG.replace(b"E19010", b"just before\nE19010", 1)
    assert finish(tee("-o", tmp_path / "r.html"), data)[:2] == (1, data)
    assert "just before" in (tmp_path / "r.html").read_text("utf-8")


def test_it_is_live_and_the_report_goes_to_stderr():
    process = tee("--format", "json")
    process.stdin.write(b"50%")
    process.stdin.flush()
    assert os.read(process.stdout.fileno(), 10) == b"50%"
    status, out, err = finish(process, b"\n" + LOG)
    assert (status, out) == (1, b"\n" + LOG)
    assert json.loads(err)["findings"][0]["location"] == {"file": "-", "line": 5}


def test_a_closed_stdout_reaches_the_writer():
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as writer:
        process = tee(stdin=writer.stdout)
        writer.stdout.close()
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert (process.wait(PATIENCE), writer.wait(PATIENCE)) == (2, -signal.SIGPIPE)


def test_lost_output_is_an_error_and_the_copy_is_not_overwritten(tmp_path):
    with open("/dev/full", "w") as full:
        status, _, err = finish(tee(stdout=full), b"all well\n")
    assert (status, b"could not be passed on" in err) == (2, True)
    with open(copy := tmp_path / "copy.log", "w") as file:
        assert finish(tee("-o", copy, stdout=file), LOG)[0] == 2
    assert copy.read_bytes() == LOG


def test_each_documented_command_keeps_a_failed_job_failed(tmp_path):
    page = (ROOT / "docs/ci.md").read_text("utf-8")
    lines = re.findall(r"(?:logscope run|set -o pipefail;) [^`'\n]*\./job\.sh[^`'\n]*", page)
    assert len(lines) == sum("./job.sh" in line for line in page.splitlines()) >= 4
    (job := tmp_path / "job.sh").write_text("#!/bin/sh\necho all well; exit 9\n")
    job.chmod(0o755)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    for line in lines:
        environment = os.environ | {"PATH": path, "GITHUB_STEP_SUMMARY": "summary"}
        done = subprocess.run(
            ["bash", "-c", line], cwd=tmp_path, env=environment, capture_output=True
        )
        assert (done.returncode, done.stdout) == (9, b"all well\n"), line
