"""The HTML report: its context lines, its picture, and the page in a real browser."""

import errno
import gzip
import io
import re
import shutil
import subprocess
import tarfile
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from joblogs import Job
from playwright.sync_api import sync_playwright
from support import FIXTURES, command, explain, fixture, run

import logscope
from logscope.context import with_context
from logscope.findings import Rank
from logscope.render.page import to_html
from logscope.render.page.picture import picture_of
from logscope.sources.chunks import as_file
from logscope.sources.recording import rereadable

LOG = "".join(
    f"step {n}\n" if n != 10 else "ValueError: the batch is empty\n" for n in range(1, 13)
)
AROUND = [7, 8, 9, 11, 12]


def context_of(page):
    return [int(n) for n in re.findall(r'<tr class="context">.*?step (\d+)<', page)]


def job(size, timed=True, root=5):
    def at(seconds):
        return (datetime(2026, 1, 5) + timedelta(seconds=seconds)).isoformat() if timed else ""

    ranks = [
        Rank(n, "waited", f"n{n // 8}", "0", n + 100, [root], at(0), at(91800 + n / 9), at(92000))
        for n in range(size)
    ]
    ranks[root] = replace(ranks[root], state="failed", waited_for=[], first_error=at(90000))
    ranks[::3] = (replace(rank, state="silent", first_error="") for rank in ranks[::3])
    return replace(explain(LOG), ranks=ranks, root_ranks=[root])


def test_context_comes_from_files_archives_and_pipes(tmp_path):
    (tmp_path / "a!b.log").write_text(LOG)
    (tmp_path / "wide.log").write_text(LOG, encoding="utf-16")
    (tmp_path / "a.gz").write_bytes(gzip.compress(LOG.encode()))
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(FIXTURES / "healthy-ci.log", "first.log")
        archive.add(tmp_path / "a!b.log", "second.log")
    for path in tmp_path.iterdir():
        assert context_of(run("explain", path, "--format", "html").stdout) == AROUND, path
    for name in ("-", "/dev/stdin"):
        packed = (tmp_path / "a.tgz").read_bytes()
        done = subprocess.run(
            command("explain", name, "--format", "html"), input=packed, capture_output=True
        )
        assert context_of(done.stdout.decode()) == AROUND


def test_context_of_a_command_and_of_a_tee(tmp_path):
    page = tmp_path / "r.html"
    assert run("explain", "--tee", "-o", page, stdin=LOG).stdout == LOG
    assert context_of(page.read_text(encoding="utf-8")) == AROUND
    page.unlink()
    done = run("run", "-o", page, "--", "sh", "-c", "cat; exit 3", stdin=LOG, HOME=str(tmp_path))
    assert (done.returncode, done.stdout) == (3, LOG)
    assert context_of(page.read_text(encoding="utf-8")) == AROUND


def test_saving_a_page_leaves_the_terminal_as_it_is(tmp_path):
    plain = run("explain", stdin=LOG).stdout
    assert run("explain", "-o", tmp_path / "r.html", stdin=LOG).stdout == plain
    assert run("explain", "-C", "3", "-o", tmp_path / "r.html", stdin=LOG).stdout != plain


def lines_around(report, targets, encoding):
    return with_context(report, targets, encoding, 3).findings[0].context


def test_a_full_disk_costs_only_the_context(monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: Full())
    pipe = rereadable(as_file(iter([LOG.encode()])))
    report = logscope.explain(pipe)
    assert (report.errors[0].location.line, lines_around(report, [pipe], "utf-8")) == (10, [])


def test_context_across_chunks(monkeypatch):
    monkeypatch.setattr("logscope.sources.budget.CHUNK_BYTES", 5)
    log = io.BytesIO(LOG.replace("step 9", "\x1b[1mstep 9\x1b[0m\r").rstrip().encode())
    lines = lines_around(logscope.explain(log), [log], "utf-8")
    assert [(line.line, line.text) for line in lines] == [
        pair for pair in enumerate(LOG.splitlines(), 1) if pair[0] > 6 and pair[0] != 10
    ]


def test_the_evidence_stands_alone_without_its_log(tmp_path):
    (path := tmp_path / "a.log").write_text(LOG)
    run("events", path, "-o", tmp_path / "a.jsonl")
    page = run("explain", tmp_path / "a.jsonl", "--format", "html").stdout
    assert ('<tr class="quoted">' in page, context_of(page)) == (True, [])
    report = logscope.explain(path)
    path.write_text("another run\n" * 20)
    assert lines_around(report, [path], "utf-8") == []
    path.unlink()
    assert lines_around(report, [path], "utf-8") == []


def test_json_has_no_table_of_descriptors():
    [finding] = explain(fixture("plog-op-model.log")).errors
    assert finding.comparison
    assert "comparison" not in finding.to_dict()


def test_a_small_job_has_a_lane_a_rank_with_the_root_first():
    picture = picture_of(job(8), "en")
    assert [lane.label for lane in picture.lanes] == [f"rank {n}" for n in (5, 0, 3, 6, 1, 2, 4, 7)]
    root, *_, last = picture.lanes
    assert (root.caption, last.caption) == ("started it", "waited for 5")
    # A day of training is cut off, so that half an hour of waiting shows.
    assert last.errors[0] - root.errors[0] > 300
    assert "2026-01-05 00:00:00" in picture.captions[-1]


def test_without_times_every_rank_is_a_block():
    picture = picture_of(job(1024, timed=False), "en")
    assert (picture.ticks, sum(len(lane.squares) for lane in picture.lanes)) == ([], 1024)


def test_odd_jobs():
    instant = "2026-01-05T10:00:00.000"
    ranks = [Rank(0, "waited", first_error=instant), Rank(1, "silent")]
    report = replace(explain(LOG), ranks=ranks, root_ranks=[7])
    lanes = picture_of(report, "en").lanes
    assert [(lane.caption, bool(lane.bar)) for lane in lanes] == [
        ("started it, no log given", False),
        ("no error", False),
        ("waited", True),
    ]
    assert "do not name" in picture_of(replace(report, root_ranks=[]), "en").summary
    assert picture_of(explain(LOG), "en") is None


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails if it asks for anything, opens a dialog or breaks its own policy."""
    events = []

    def open_page(text, **options):
        (path := tmp_path / "report.html").write_text(text, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda asked: asked.url == path.as_uri() or events.append(asked.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    open_page.events = events
    yield open_page
    assert events == []


def test_the_page_works_without_scripts(visit):
    logs = FIXTURES / "plog-op-model.log", FIXTURES / "atc-no-parser.log"
    text = run("explain", *logs, "--format", "html", "--lang", "zh").stdout
    page = visit(text, java_script_enabled=False, viewport={"width": 400, "height": 800})
    assert page.locator("h1").inner_text().startswith("ATC 没有 FindMax")
    assert "1..16" in page.locator(".descriptors .fatal").nth(1).inner_text()
    assert "Shape = [32, 1000]" in page.locator("mark").all_inner_texts()
    folded = page.locator(".finding details").first
    assert not folded.locator("table").is_visible()
    folded.locator("summary").click()
    assert folded.locator("table").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_figure_keeps_its_columns(visit):
    report, figure = explain(LOG), ["x  [1, 3]", "  |", "  Relu <r>"]
    report = replace(report, findings=[replace(report.findings[0], figure=figure)])
    assert visit(to_html(report, "en")).locator(".figure").inner_text().splitlines() == figure


def test_a_hostile_log_is_text_in_the_browser(visit):
    attack = "</samp></title><script>alert(1)</script><img src=x onerror=alert(2)>"
    text = run("explain", "--format", "html", stdin=f"{attack}\nValueError: `{attack}`\n").stdout
    page = visit(text)
    assert page.locator(".context samp").inner_text() == attack
    assert page.locator("h2 code").inner_text() == attack
    assert page.locator("script, img, [onerror]").count() == 0


def test_the_policy_would_stop_a_script(visit):
    text = to_html(explain(LOG), "en")
    page = visit(text.replace("<main>", "<main><script>document.title = 'ran'</script>"))
    assert page.title() != "ran"
    assert "Content Security Policy" in visit.events.pop()


@pytest.mark.parametrize(("timed", "language"), [(True, "en"), (False, "zh")])
def test_a_thousand_ranks_stay_readable(visit, timed, language):
    page = visit(to_html(job(1024, timed), language))
    frame = page.locator("svg").bounding_box()
    assert frame["height"] < 600
    assert "rank 5" in page.locator(".lane.root").text_content()
    boxes = page.locator("svg text").evaluate_all(
        "all => all.map(t => t.getBoundingClientRect().toJSON())"
    )
    for index, a in enumerate(boxes):
        assert a["height"] >= 12
        assert frame["x"] <= a["left"] < a["right"] <= frame["x"] + frame["width"]
        for b in boxes[:index]:
            assert (
                a["right"] <= b["left"]
                or b["right"] <= a["left"]
                or a["bottom"] <= b["top"]
                or b["bottom"] <= a["top"]
            )


def test_a_silent_culprits_page_says_each_thing_once(tmp_path):
    Job(tmp_path, skews={1: -900}).waits({0: 3, 1: 3, 2: 3})
    page = run("explain", tmp_path, "--format", "html").stdout
    assert page.count(str(tmp_path)) == 1
    assert page.count("started on rank 3 (host1, device 1, pid 101)") == 1 and "began" not in page
    assert page.count("remote rank:[3]") == 3
    assert {len(digits) for digits in re.findall(r" \d\d:\d\d:\d\d\.(\d+)<", page)} == {3}


def test_why_says_that_the_ranks_decided(tmp_path):
    Job(tmp_path).waits({0: 3, 1: 3, 2: 3})
    said = " ".join(run("explain", tmp_path, "--why").stdout.split())
    assert "score 0.0" not in said and "runner-up" not in said
    assert said.index("which leads to rank 3") < said.index("by score alone")
