"""`logscope view`, driven by keys at 80x24. The logs are reconstructed."""

import asyncio
import gzip
import io
import os
import pty
import random
import re
import select
import threading

import pytest
from joblogs import Job
from support import FIXTURES, command, record, run

from logscope.knowledge import builtin_library
from logscope.pipeline import Pipeline
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.tui.view import ViewApp
from logscope.viewing.browser import Browser
from logscope.viewing.filters import Filter
from logscope.viewing.merging import Merger
from logscope.viewing.session import followed_sessions, read_session
from logscope.viewing.window import Window

PYTEST = """=== test session starts ===
t.py::test_add starting the first
PASSED
t.py::test_conv starting the second
ValueError: kernel must be odd
FAILED
=== 1 failed, 1 passed in 0.1s ===
"""


@pytest.fixture
def session(tmp_path_factory):
    def read(target, lang="en"):
        target = io.BytesIO(target.encode()) if isinstance(target, str) else target
        reading = Reading(builtin_library(), outlined=True)
        pipeline = Pipeline([target], lang, "utf-8", None)
        return read_session(pipeline, reading, Choice(), str(tmp_path_factory.mktemp("copies")))

    return read


@pytest.fixture
def screens(session):
    """The screen at the start, and after each step's keys; last, the clipboard."""

    async def drive(target, steps, lang):
        app, shots = ViewApp(session(target, lang), builtin_library(), lang), []
        async with app.run_test(size=(80, 24)) as pilot:
            for step in ("", *steps):
                await pilot.press(*step.split())
                await pilot.pause()
                await pilot.pause()
                while app.pending:
                    await pilot.pause(0.01)
                await pilot.pause()
                rows = app.screen._compositor.render_strips()
                shots.append("\n".join(" ".join(row.text.split()) for row in rows))
        return [*shots, app.clipboard]

    return lambda target, *steps, lang="en": asyncio.run(drive(target, steps, lang))


def cursor(screen):
    return [row for row in screen.splitlines() if row[1:2] == ">"][-1]


def test_a_job_opens_on_its_root_line_among_all_ranks_on_one_clock(tmp_path, screens):
    job = Job(tmp_path, skews={1: -900}).note(0, "before it", after=59).fault(3, after=60)
    job.note(1, "after it", after=61).wait(0, 3).wait(1, 3).wait(2, 3)
    first, code, only_rank, only_module, next_error, why, _, copied = screens(
        tmp_path, "down c", "escape r 1 enter", "escape m H C C L enter", "escape home e", "w", "escape y"
    )  # fmt: skip
    assert "host1 r3 E RUNTIME The extend info" in cursor(first)
    assert first.index("host0 r0 HCCL before it") < first.index("r3 E") < first.index("after it")
    assert "~10:01:00 host1 r3" in first and "clocks corrected: host1 +900 s" in first
    assert "no code" in code
    assert "r1 HCCL after it" in only_rank and "r3 E" not in only_rank
    assert "only HCCL" in only_module and "E RUNTIME" not in only_module
    assert "r3 E RUNTIME The error from device" in cursor(next_error)
    assert "why this line" in why
    assert copied.startswith("error[fault-global-address]")


def test_steps_have_outcomes_and_narrow_the_lines(screens):
    first, tree, narrowed, own, _ = screens(PYTEST, "t", "down enter", "escape f s")
    assert "ValueError" in cursor(first)
    assert "[passed] t.py::test_add" in tree and "[FAILED] t.py::test_conv" in tree
    assert "the first" in narrowed and "the second" not in narrowed
    assert "only t.py::test_conv" in own and "the first" not in own


def test_search_levels_repeats_and_secrets_in_a_packed_pipe_in_chinese(screens):
    log = "--api-key\nZx81Ab93kfQ77zzP0w4Lm2Tq\n" + "".join(
        record(f"task {n}", "INFO") for n in range(50)
    )
    log += record("Odd [red]cache\x1b[2J", "WARNING") + record("Sync failed, ret=507035")
    first, found, unfolded, warnings, code, advice, _ = screens(
        io.BytesIO(gzip.compress(log.encode())),
        *("slash o d d enter", "up up u", "l", "f c", "escape enter"),
        lang="zh",
    )
    assert "x49 RUNTIME task 0" in first and "task 49" in first and "退出" in first
    assert "Zx81Ab" not in first and "*****" in first
    assert "Odd [red]cache" in cursor(found) and "已从另一端继续查找" in found
    assert "task 3" in unfolded and "x49" not in unfolded
    assert "Odd" in warnings and "task" not in warnings
    assert "507035: " in code and "建议" in advice


def test_a_refused_call_opens_the_diff(screens):
    _, diff, back, _ = screens(FIXTURES / "plog-op-model.log", "d", "q")
    assert "help:" in diff and "X " in diff
    assert "Finding" in back


def test_scrolling_either_way_meets_every_line_once_in_time_order(tmp_path, session, monkeypatch):
    monkeypatch.setattr("logscope.viewing.merging._CELL_BYTES", 700)
    monkeypatch.setattr("logscope.viewing.logs._BYTES_BETWEEN_MARKS", 1)
    monkeypatch.setattr("logscope.sources.budget.CHUNK_BYTES", 900)
    rng, expected = random.Random(2), []
    for name in "abc":
        lines = []
        for second in sorted(rng.sample(range(3600), 150)):
            words = "".join(rng.choices("ghijklmn", k=rng.choice((9, 9, 9, 1500))))
            stamp = f"2026-01-05-10:{second // 60:02}:{second % 60:02}"
            level = rng.choice(("INFO", "INFO", "ERROR"))
            for text in (record(words, level, time=stamp), *[f"more {words}\n"] * rng.randrange(2)):
                lines.append(text)
                expected.append((second, name, len(lines), text.rstrip()))
        (tmp_path / f"{name}.log").write_text("".join(lines).rstrip())
    expected = [line[2:] for line in sorted(expected)]
    window = Window(Merger(session(tmp_path).logs, builtin_library(), threading.Event()))
    for step, lines in ((1, expected), (-1, expected[::-1])):
        for line in lines:
            assert window.row[3:] == line
            window.move(step)
    window.go_to(window.merger.row_at(1, 100))
    at = expected.index(window.row[3:])
    window.move(-5)
    assert [entry[0][3:] for entry in window.frame(11)[0]] == expected[at - 5 : at + 6]
    errors = window.merger.rows([0, 0, 0], Filter(level="error"))
    assert [row[3:] for row in errors] == [line for line in expected if "[ERROR]" in line[1]]


def test_without_a_terminal_it_names_the_other_ways():
    done = run("view", stdin="Killed\n")
    assert (done.returncode, "explain -C" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "script", ['tail -n +1 -f "$0" | "$@"', '"$@" --follow "$0"'], ids=["pipe", "file"]
)
def test_following_in_a_real_terminal_without_colour(tmp_path, script):
    (log := tmp_path / "job.log").write_text("first words\n")
    pid, terminal = pty.fork()
    if not pid:
        os.environ.update(TERM="xterm", NO_COLOR="1")
        os.execvp("sh", ["sh", "-c", script, log, *command("view")])
    shown = b""

    def until(awaited):
        nonlocal shown
        while awaited not in shown:
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 1 << 16)

    until(b"first words")
    if "tail" not in script:
        log.rename(tmp_path / "job.log.1")
    with log.open("a") as file:
        file.write("Killed\n")
    until(b"killed from outside")
    os.write(terminal, b"\x03")
    until(b"error[process-killed]")
    assert not re.search(rb"\x1b\[(?:\d+;)*(?:2|[349][0-8]|10[0-7])(?:;\d+)*m", shown)
    os.close(terminal)
    os.waitpid(pid, 0)


REPORTED = """=== test session starts ===
t.py::test_a FAILED [ 50%]
t.py::test_b PASSED [100%]
=== FAILURES ===
___ test_a ___
E   assert 1 == 2
--- Captured stdout call ---
out a
=== PASSES ===
___ test_b ___
out b
=== short test summary info ===
FAILED t.py::test_a - assert 1 == 2
=== 1 failed, 1 passed in 0.1s ===
"""
UNITTEST = """test_a (t.T.test_a) ... FAIL
test_b (t.T.test_b) ... ok
FAIL: test_a (t.T.test_a)
AssertionError: 1 != 2
Ran 2 tests in 0.001s
FAILED (failures=1)
"""


@pytest.mark.parametrize(
    ("log", "lines"),
    [(REPORTED, [[2, 5, 6, 7, 8], [3, 10, 11]]), (UNITTEST, [[1, 3, 4], [2]])],
    ids=["pytest", "unittest"],
)
def test_a_report_belongs_to_the_test_that_it_names(session, log, lines):
    read = session(log)
    merger = Merger(read.logs, builtin_library(), threading.Event())
    own = [[row.number for row in merger.rows([0], Filter(step=one))] for one in read.steps[1:]]
    assert own == lines


def test_consoles_show_rank_and_file_once_each_and_fold_apart(tmp_path, screens):
    for rank in range(4):
        (tmp_path / f"worker_{rank}.log").write_text("2026-01-05 10:00:01,000 - INFO - ready 1\n")
    shared = "".join(f"[rank{n}]: INFO 01-05 10:00:02 [a.py:1] synced\n" for n in range(4))
    (tmp_path / "all.log").write_text(
        shared + "".join(f"\r{n:3}%|" + "#" * 200 for n in range(100))
    )
    first, asked, typed, _ = screens(tmp_path, "t r", "escape slash a slash t")
    assert "10:00:01 r2 worker_2 ready 1" in first and "10:00:02 r3 all [a.py:1] synced" in first
    assert "x3" not in first and "99%|" in cursor(first)
    assert "only rank:" in asked and "steps" not in asked.lower()
    assert "search: a/t" in typed


@pytest.mark.parametrize(("room", "kept"), [(1000, ["old one", "old two"]), (0, [])])
def test_a_followed_file_that_is_emptied(tmp_path, monkeypatch, room, kept):
    monkeypatch.setattr("logscope.viewing.logs._MOST_COPIED_BYTES", room)
    (log := tmp_path / "job.log").write_text("old one\nold two\n")
    reading = Reading(builtin_library())
    with followed_sessions([log], "en", "utf-8", reading, Choice(), str(tmp_path)) as sessions:
        sessions.recv()
        log.write_text("new one\nnew two\n")
        browser = Browser(sessions.recv(), builtin_library())
    lines = browser.frame().lines
    assert [line.text for line in lines] == [*kept, "new one", "new two"]
    assert [line.location for line in lines[-2:]] == [(str(log), 1), (str(log), 2)]
    assert all(line.location.file.endswith("(earlier contents)") for line in lines[:-2])
