"""A node's own logs, alone and beside a job's. The lines are reconstructed."""

import pytest
from joblogs import Job
from support import explain, record, run

import logscope
from logscope.knowledge.chip_events import actions, meaning_of

OOM = "[{}] Out of memory: Killed process {} (python3) total-vm:9000000kB, anon-rss:800000kB\n"
LINK = "[devid 4]    Thu Mar  5 14:{} 2026    LINK {}\n"


def event(code, assertion, time="2026-01-05-10:00:00", device=0):
    said = f"event_id=0x{code}; device_id={device}; node_type=0x70[HBM]; node_id=0; sub_node_id=0; "
    said += f"event_type=0x1[x]; severity=2[Major]; assertion={assertion}[x]; description=[x];"
    return record(said, "EVENT", 3410, time, "DRV")


def test_an_event_stands_until_its_own_clearing():
    raised = event("80e01801", 1)
    [finding] = explain(raised).errors
    assert ("ECC" in finding.title, "Restart the job" in finding.fixes[0]) == (True, True)
    assert explain(raised + event("80e01801", 0, device=1)).status == "failed"
    assert explain(raised + event("80e01801", 0) + raised).status == "failed"
    cleared = explain(raised + "plain output\n" * 500 + event("80e01801", 0))
    assert (cleared.status, cleared.findings[0].notes) == ("ok", ["it was cleared on line 502"])


@pytest.mark.parametrize(("up", "status"), [("44:42", "ok"), ("45:52", "failed")])
def test_a_link_may_drop_for_a_moment(up, status):
    assert explain(LINK.format(up, "UP") + LINK.format("44:40", "DOWN")).status == status


def test_every_event_has_an_action_in_logscope_code():
    assert "uncorrectable" in run("code", "0x80E01801").stdout
    for code in actions():
        [answer] = logscope.lookup(code, lang="zh")
        assert (answer.code, answer.meaning) == (f"0x{code}", meaning_of(code, "zh"))
        assert not answer.fixes[0].isascii()


@pytest.fixture
def stalled(tmp_path):
    """A job whose rank 3 fell silent; and that rank, with its host's folder."""
    Job(tmp_path).waits({0: 3, 1: 3, 2: 3})
    rank = next(rank for rank in logscope.explain(tmp_path).ranks if rank.rank == 3)
    plog = next(tmp_path.rglob(f"plog-{rank.pid}_*"))
    return rank, tmp_path / plog.relative_to(tmp_path).parts[0]


def test_a_kill_that_fits_the_job_is_its_cause(tmp_path, stalled):
    rank, host = stalled
    (host / "dmesg.txt").write_text(OOM.format(rank.ended[:19], rank.pid))
    report = logscope.explain(tmp_path)
    [finding] = report.errors
    assert (finding.category, report.root_ranks) == ("host-resource", [3])
    assert finding.location.file.endswith("dmesg.txt")


@pytest.mark.parametrize("other", ["time", "pid", "host"])
def test_a_kill_that_does_not_fit_is_a_warning(tmp_path, stalled, other):
    rank, host = stalled
    folder = host.with_name(f"{host.name}7") if other == "host" else host
    folder.mkdir(exist_ok=True)
    time = "Mon Mar  3 02:00:00 2025" if other == "time" else rank.ended[:19]
    (folder / "dmesg.txt").write_text(OOM.format(time, 777777 if other == "pid" else rank.pid))
    report = logscope.explain(tmp_path)
    assert ([finding.id for finding in report.errors], report.root_ranks) == (["rank-silent"], [3])
    assert report.findings[-1].location.file.endswith("dmesg.txt")


@pytest.mark.parametrize(
    ("before", "offset", "first"),
    [(0, 0, "hardware"), (2, 0, "collective"), (4, 0, "collective"), (0, 5, "collective")],
)
def test_only_what_is_new_in_a_snapshot_counts(tmp_path, stalled, before, offset, first):
    rank, host = stalled
    block = "\tNPU ID      : {}\n\tHBM Double Bit Error Count : {}\n"
    for name, count in (("before", before), ("after", 2)):
        text = block.format(15, 2) + block.format(int(rank.device) + offset, count)
        (host / f"npu_info_{name}.txt").write_text(text)
    assert logscope.explain(tmp_path).errors[0].category == first


@pytest.mark.parametrize("stamp", ["三 3月  3 02:00:00 2025", "Mar 3 02:00", "Mar03 02:00"])
def test_other_spellings_of_an_old_date(tmp_path, stalled, stamp):
    rank, host = stalled
    (host / "dmesg.txt").write_text(OOM.format(stamp, rank.pid))
    assert logscope.explain(tmp_path).errors[0].id == "rank-silent"
