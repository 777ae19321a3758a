"""`explain --follow` as a process, against a writer that rotates its files."""

import gzip
import io
import json
import logging.handlers
import os
import random
import select
import signal
import subprocess
import time
import uuid
from contextlib import contextmanager

import pytest
from joblogs import Job
from support import ROOT, command, explain, fixture, record

import logscope
from logscope.knowledge import builtin_library
from logscope.pipeline import Pipeline
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.sources import Source

OOM = "RuntimeError: NPU out of memory. Tried to allocate 2.25 GiB (NPU 0; 60.97 GiB total capacity)\n"


class Following:
    def __init__(self, process):
        self.process, self.said = process, ""

    def until(self, words):
        while words not in " ".join(self.said.split()):
            assert select.select([self.process.stderr], [], [], 60)[0], self.said
            data = os.read(self.process.stderr.fileno(), 1 << 16)
            assert data, self.said
            self.said += data.decode()

    def send(self, text):
        self.process.stdin.write(text.encode() if isinstance(text, str) else text)
        self.process.stdin.flush()

    def end(self):
        if not self.process.stdin:
            self.process.send_signal(signal.SIGINT)
        report, rest = self.process.communicate(timeout=60)
        self.said += rest.decode()
        return json.loads(report)


@contextmanager
def following(*paths, **variables):
    arguments = command("explain", "--follow", "--format", "json", *paths)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    stdin = subprocess.PIPE if "-" in paths else subprocess.DEVNULL
    with subprocess.Popen(arguments, stdin=stdin, env=os.environ | variables, **pipes) as process:
        try:
            yield Following(process)
        finally:
            process.kill()


def places(findings):
    return [(one["id"], one["severity"], *one["location"].values()) for one in findings]


def test_a_failure_is_told_once_while_the_pipe_is_open_and_revised_by_a_verdict():
    log = ["=== test session starts ===\nt.py::a " + OOM, "PASSED\n=== 1 passed in 2.0s ===\n"]
    with following("-") as live:
        for part, awaited in zip(log, ("error[", "no longer a failure"), strict=True):
            live.send(part)
            live.until(awaited)
        report = live.end()
    assert live.said.count("error[") == 1
    assert (live.process.returncode, report) == (0, explain("".join(log)).to_dict())


@pytest.mark.parametrize("named", ["file", "folder"])
def test_it_follows_a_writer_through_rotation(tmp_path, named):
    path = tmp_path / "job.log"
    writer = logging.handlers.RotatingFileHandler(path, backupCount=5)

    def write(text):
        writer.emit(logging.makeLogRecord({"msg": text.rstrip("\n")}))

    write("starting\n" + fixture("loader.log"))
    with following(path if named == "file" else tmp_path) as live:
        live.until("library-not-found")
        write("plain output\n" * 50 + OOM)
        writer.doRollover()
        write("plain output\n" * 60 + "Killed")
        live.until("process-killed")
        report = live.end()
    writer.close()
    assert (live.process.returncode, live.said.count("[library-not-found]")) == (1, 1)
    plain = logscope.explain(tmp_path).to_dict()
    assert sorted(places(report["findings"])) == sorted(places(plain["findings"]))
    assert {one["count"] for one in report["findings"]} == {1}


def test_a_file_that_is_emptied_and_refilled_is_read_from_its_start(tmp_path):
    (path := tmp_path / "job.log").write_text(fixture("loader.log"))
    with following(path) as live:
        live.until("library-not-found")
        path.write_text("plain output\n" * 60 + OOM + "plain output\n" * 60)
        live.until("2.25")
        found = places(live.end()["findings"])
    assert (str(path), 61) in [place[2:] for place in found]


def test_a_log_root_that_is_yet_to_come(tmp_path):
    root = tmp_path / "log"
    with following("--latest", ASCEND_PROCESS_LOG_PATH=str(root)) as live:
        job = Job(root).fault(2)
        live.until("Tile")
        for rank in (0, 1, 3):
            job.wait(rank, 2)
        report = live.end()
    assert (report["root_ranks"], live.said.count("error[")) == ([2], 1)
    assert places(report["findings"]) == places(logscope.explain(root).to_dict()["findings"])


def test_a_line_in_two_writes_in_utf16_and_with_a_secret(tmp_path):
    data = f"{record('Login with password=hunter2hunter2 is not allowed')}".encode("utf-16")
    (path := tmp_path / "a.log").write_bytes(data[:21])
    (tmp_path / "b.log").write_text("Killed\n")
    with following(tmp_path) as live:
        live.until("process-killed")
        with path.open("ab") as file:
            file.write(data[21:])
        live.until("is not allowed")
        assert "hunter2" not in json.dumps(live.end()) + live.said


def test_a_log_read_in_any_parts_has_the_same_findings():
    rng = random.Random(1)
    for path in rng.sample(sorted((ROOT / "corpus").glob("*/*/input.log")), 150):
        lines = list(io.BytesIO(path.read_bytes()))
        if b'{"log"' in lines[0] or b" std" in lines[0] or b"Z 0" in lines[0]:
            continue  # a container runtime writes the parts of a split line together
        reading = Reading(builtin_library())
        opened = reading.open(Source(str(path), iter(()), True))
        while lines:
            size = rng.randrange(1, 12)
            opened.read(iter([b"".join(lines[:size])]))
            lines = lines[size:]
        reading.close(opened)
        report, _ = Pipeline([path], "en", "utf-8", None).conclude(reading, Choice())
        assert report.findings == logscope.explain(path).findings, path


def test_a_bar_that_shows_nan_is_told_before_its_line_ends_and_revised():
    bar = "\r {0}%|## | {0}/100 [00:01<00:09, 9it/s, loss={1}]"
    with following("-") as live:
        live.send("".join(bar.format(n, "nan") for n in range(5)))
        live.until("loss-stays-nan")
        live.send(bar.format(6, 1.5))
        live.until("it has gone on again")
        assert live.end()["findings"] == []


def test_errors_that_keep_coming_with_new_ids_are_told_soon_and_once():
    with following("-") as live:
        live.send("Killed\n")
        live.until("process-killed")
        start = time.monotonic()
        while "is not valid" not in live.said:
            live.send(f"ValueError: request q{uuid.uuid4()}z is not valid\n" + "plain\n" * 50)
            if select.select([live.process.stderr], [], [], 0.05)[0]:
                live.said += os.read(live.process.stderr.fileno(), 1 << 16).decode()
        assert time.monotonic() - start < 5  # with room for a busy machine
        live.until("differ only in ids")
        live.end()
    assert live.said.count("error[") == 2


def test_a_packed_pipe_is_read_whole():
    with following("-") as live:
        live.send(gzip.compress(b"Killed\n"))
        assert [one["id"] for one in live.end()["findings"]] == ["process-killed"]
