"""Trouble with no error line. The logs are reconstructed."""

import pytest
from joblogs import Job
from support import explain

import logscope

STATS = "INFO 03-05 08:48:54 [loggers.py:118] Engine 000: Avg prompt throughput: {0} tokens/s, Avg generation throughput: {0} tokens/s, Running: {1} reqs\n"
WAIT = "INFO 03-05 15:39:47 [utils.py:741] Waiting for 1 local, 0 remote core engine proc(s) to start.\n"
SCALE = "Gradient overflow.  Skipping step, loss scaler 0 reducing loss scale to {}\n"
FILLER = "plain output\n" * 40


def steps(*losses, label="", between=""):
    return "".join(f"{label}step {n}, loss: {loss}\n{between}" for n, loss in enumerate(losses, 1))


def ids(log):
    report = explain(log)
    assert report.status == "ok"
    return [finding.id for finding in report.findings]


@pytest.mark.parametrize(
    ("log", "found"),
    [
        (steps(2.1, "nan", "nan", "nan", between=FILLER), ["loss-stays-nan"]),
        (steps("nan", "nan", "nan", 2.1, between=FILLER), []),
        (steps(2.1, "nan", 2.0, "nan", 1.9, "nan"), []),
        ("".join(f"\r {n}%|## | {n}/100 [00:01<00:09, 9it/s, loss=nan]" for n in range(5)), ["loss-stays-nan"]),
        ("{'loss': 0.0, 'grad_norm': nan}\n" * 6, ["gradient-stays-nan"]),
        ("{'loss': nan, 'grad_norm': nan}\n" * 6, ["loss-stays-nan"]),
        ("".join(SCALE.format(2.0**n) for n in range(15, -9, -1)), ["loss-scale-collapsed"]),
        ("".join(SCALE.format(2.0**n) for n in range(15, 8, -1)), []),
        (STATS.format(0.0, 8), ["requests-without-throughput"]),
        (STATS.format(0.0, 8) + FILLER + STATS.format(12.5, 8), []),
        (STATS.format(0.0, 0), []),
        (WAIT * 30, ["keeps-waiting"]),
        (WAIT * 2, []),
        (WAIT * 30 + FILLER + "INFO:     Application startup complete.\n", []),
    ],
    ids=range(14),
)  # fmt: skip
def test_only_a_state_that_lasts_to_the_end_is_a_warning(log, found):
    assert ids(log) == found


def test_one_rank_that_stays_nan_is_named_at_its_first_line():
    good, bad = steps(*[1.0] * 5, label="[rank0]: "), steps(1.0, *["nan"] * 4, label="[rank1]: ")
    pairs = zip(good.splitlines(True), bad.splitlines(True), strict=True)
    [finding] = explain("".join(line for pair in pairs for line in pair)).findings
    assert (finding.location.line, finding.facts["rank"], finding.facts["times"]) == (4, "1", "4")


def ranked(*counts):
    lines = ((n, rank) for rank, count in enumerate(counts) for n in range(count))
    return [f"[rank{rank}]: step {n}, loss: 1.5\n" for n, rank in sorted(lines)]


@pytest.mark.parametrize("others", [30, 40_000])
def test_a_rank_that_stops_in_a_console_is_named_with_its_last_line(others):
    lines = ranked(others, others, 20, others)
    [finding] = explain("".join(lines)).findings
    assert (finding.id, finding.facts["ranks"]) == ("rank-stopped", "2")
    assert lines[finding.location.line - 1] == "[rank2]: step 19, loss: 1.5\n"


@pytest.mark.parametrize(
    "lines",
    [ranked(30, 29, 30, 28), ranked(90, 30, 30, 30), sorted(ranked(300, 300, 300))],
    ids=["nearly in step", "one stays on", "buffered"],
)
def test_ranks_that_keep_pace_are_no_warning(lines):
    assert ids("".join(lines)) == []


def test_a_rank_that_stops_in_its_own_file(tmp_path):
    for rank, count in enumerate((50, 12, 50)):
        (tmp_path / f"worker_{rank}.log").write_text(steps(*[1.5] * count))
    [finding] = logscope.explain(tmp_path).findings
    assert finding.location == (str(tmp_path / "worker_1.log"), 12)


@pytest.mark.parametrize(("after", "found"), [(3000, ["3"]), (60, [])])
def test_a_rank_that_stops_in_its_plog(tmp_path, after, found):
    job = Job(tmp_path, skews={1: -900})
    for rank in range(3):
        job.note(rank, "Entry-HcclAllReduce: count[8]", after=after)
    assert [one.facts["ranks"] for one in logscope.explain(tmp_path).findings] == found


@pytest.mark.parametrize(("numbers", "found"), [((0, 1, 2, 3), ["3"]), ((0, 1, 0, 1), [])])
def test_a_plog_that_names_its_rank_only_in_its_collectives(tmp_path, numbers, found):
    job = Job(tmp_path, supplied=[])
    for rank, number in enumerate(numbers):
        for after in range(0, 100 if rank == 3 else 3000, 50):
            job.note(rank, f"Entry-HcclAllReduce: count[8], localRank[{number}]", after=after)
    assert [one.facts["ranks"] for one in logscope.explain(tmp_path).findings] == found
