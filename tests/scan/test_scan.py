"""The fast path must find what a line-by-line read finds."""

import io
import re
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EXPECTED, ROOT, errors, explain, fixture, record, rule_entries, tiny_blocks

import logscope
from logscope.knowledge import builtin_library
from logscope.reading.sources import scanner_for
from logscope.scan import Line
from logscope.scan.scanner import Block, Watched
from logscope.sources.text import COLOUR

QUIET = record("stream is ready, error=0", "INFO") + record("Failed to dlopen a.so", "WARNING")
SAMPLES = [f"{sample}\n" for entry in rule_entries() for sample in entry.get("samples", [])]
LOGS = [fixture(name) for name in EXPECTED]
CI_FILES = sorted((ROOT / "corpus/ci").glob("*/input.log"))
# The reference reader takes off no colour and joins no split lines.
CI_LOGS = [re.sub(COLOUR, "", file.read_bytes().decode("utf-8-sig")) for file in CI_FILES]
CI_LOGS = [log for log in CI_LOGS if not re.search(r'\\u001b|^\{"log"|std\w+ P |Z \d\d[OE]\+', log)]
LINES = [line for log in LOGS for line in log.splitlines(keepends=True)]
PIECES = st.one_of(
    st.sampled_from(LOGS),
    st.sampled_from(CI_LOGS),
    st.sampled_from(SAMPLES),
    st.sampled_from(LINES),
    st.integers(1, 60).map(lambda n: QUIET * n),
    st.integers(1, 60).map(lambda n: "plain output\n" * n),
)


class EveryLine:
    size = horizon = passed_over = 0
    more = ()
    undecoded = None

    def __init__(self, scanner, watch, only_records):
        self.watch, self.dull = watch, set()

    def edges(self):
        return "", ""

    def of(self, chunks):
        data = b"".join(chunks)
        lines = data.decode(errors="replace").split("\n")
        marks = Watched(self.watch.triggers).marks_in(b"\n" + data)
        self.watch.add(0, Block(b"\n" + data, len(lines), [], False, marks))
        self.watch.end_file()
        return (Line(number, text) for number, text in enumerate(lines, 1))


def findings(log, name):
    stream = io.BytesIO(log.encode())
    stream.name = name
    return logscope.explain(stream).findings


@settings(max_examples=300)
@given(
    st.lists(PIECES, max_size=12).map("".join),
    st.sampled_from([64, 1000, 20_000]),
    st.sampled_from(["console.log", "plog-7_20260105100000000.log"]),
)
def test_fast_path_agrees_with_reading_every_line(log, block_size, name):
    with mock.patch("logscope.reading.sources.Lines", EveryLine):
        slow = findings(log, name)
    with tiny_blocks(block_size):
        assert findings(log, name) == slow


@given(st.lists(st.sampled_from(SAMPLES + LINES), max_size=6).map("".join), st.data())
def test_damaged_logs_never_crash_it(log, data):
    start = data.draw(st.integers(0, len(log)))
    end = data.draw(st.integers(start, len(log)))
    damaged = log[:start].encode() + data.draw(st.binary(max_size=8)) + log[end:].encode()
    for _, line in errors(explain(damaged)):
        assert 1 <= line <= damaged.count(b"\n") + 1


@pytest.mark.parametrize("cause", ["Killed\n", "[rank0]: Killed\n", "[INFO] ATC run failed\n"])
def test_one_console_line_among_records(cause):
    [(_, line)] = errors(explain(QUIET * 20_000 + cause + QUIET * 20_000))
    assert line == 40_001


@pytest.mark.parametrize(
    ("start", "passed", "failed"),
    [
        ("=== test session starts ===\n", "t.py::t{} PASSED [ 1%]\n", "t.py::bad {}FAILED\n"),
        ("", "[ RUN      ] S.t{0}\n[       OK ] S.t{0} (0 ms)\n", "[ RUN      ] bad\n{}[  FAILED  ] bad\n"),
        ("", "t{} (a.B) ... ok\n", "bad (a.B) ... {}FAIL\n"),
    ],
)  # fmt: skip
def test_a_streak_of_passed_tests_is_skipped_and_changes_nothing(start, passed, failed):
    streak = "".join(map(passed.format, range(500)))
    log = start + streak + failed.format(record("Frob failed")) + streak
    with mock.patch("logscope.reading.sources.Lines", EveryLine):
        slow = findings(log, "console.log")
    assert "bad" in slow[0].scope[-1]
    assert findings(log, "console.log") == slow
    [block] = scanner_for(builtin_library()).scan(iter([f"\n{log}".encode()]), False)
    assert len(block.data) < len(log) / 10


def test_a_flood_is_counted_exactly_and_per_process():
    flood = "".join(record(f"Frob failed, task {n}") for n in range(30_000))
    [finding] = explain(flood + record("Frob failed, task 1", pid=8)).errors
    assert finding.count == 30_001


def test_a_flood_among_quiet_records_is_counted_too():
    flood = "".join(record(f"Frob failed, task {n}") + QUIET for n in range(3000))
    assert explain(flood).errors[0].count == 3000


def test_a_line_longer_than_a_block_keeps_its_number():
    bar = " 50%|#####     | 5/10\r" * 500_000
    log = f"first\n{bar}{fixture('loader.log')}" + "plain output\n" * 50 + "Killed\n"
    assert errors(explain(log)) == [("library-not-found", 2), ("process-killed", 53)]


def test_a_cause_far_into_a_long_line():
    assert errors(explain("x " * 50_000 + fixture("loader.log"))) == [("library-not-found", 1)]


def test_an_endless_line_of_errors_is_cut_short_with_a_notice():
    report = explain("error: x " * 300_000 + "\nKilled\n")
    assert ("process-killed", 2) in errors(report)
    assert "limit" in report.notices[0]
