"""`logscope events`, digests, and `logscope triage`."""

import csv
import io
import json
import re

import pytest
from joblogs import Job
from oplogs import Log, op, refused, tensor
from support import EXPECTED, FIXTURES, fixture, record, run

import logscope

LOG = (
    record("ready", "INFO")
    + record("slow link", "WARNING", module="HCCL")
    + record("=cmd() failed, ret=507035 \x1b]0;x\x07 token=hf_abcdefghijklmnopqrstuvwx", pid=8)
    + record("Frob failed", time="2026-01-06-10:00:00")
    + "plain\n" * 30
    + "Killed\n"
)


def lines(**filters):
    return list(logscope.events(io.BytesIO(LOG.encode()), **filters).line)


def test_filters():
    assert lines() == [2, 3, 4, 35]
    assert lines(level="ERROR") == [3, 4, 35]
    assert lines(level="info") == list(range(1, 36))
    assert lines(module="hccl,ge") == [2]
    assert lines(code=507035) == lines(pid=8) == [3]
    assert lines(since="2026-01-06") == [4]
    assert lines(until="2026-01-05") == [2, 3]


@pytest.mark.parametrize("log", [LOG, "nothing\n"])
def test_the_frame_is_typed(log):
    types = logscope.events(io.BytesIO(log.encode())).dtypes.astype(str)
    assert list(types[["line", "time", "level", "pid"]]) == [
        "int64",
        "datetime64[us]",
        "category",
        "Int64",
    ]


def test_the_frame_holds_no_secret():
    assert "hf_abc" not in logscope.events(io.BytesIO(LOG.encode())).to_csv()


def test_a_flood_is_listed_in_full():
    assert len(logscope.events(io.BytesIO(record("Frob failed").encode() * 1000))) == 1000


def test_each_format_keeps_log_text_text_and_masks_secrets():
    table, as_csv, as_json = (
        run("events", "--format", name, stdin=LOG).stdout for name in ("table", "csv", "jsonl")
    )
    assert not any("\x1b" in text or "hf_abc" in text for text in (table, as_csv, as_json))
    assert list(csv.DictReader(io.StringIO(as_csv)))[1]["message"].startswith("'=cmd()")
    assert [json.loads(line)["level"] for line in as_json.splitlines()] == [
        "warning",
        *["error"] * 3,
    ]
    assert "2026-01-06 10:00:00.000  error    RUNTIME" in table


def test_bad_usage_and_unread_input(tmp_path):
    assert run("events", "--level", "loud", stdin=LOG).returncode == 2
    assert run("events", "--format", "digest", "--pid", 8, stdin=LOG).returncode == 2
    assert run("events", tmp_path / "missing").returncode == 2
    (path := tmp_path / "a.jsonl").write_text(LOG)
    assert run("events", tmp_path, "-o", path).returncode == 2
    assert path.read_text() == LOG


def digest(source, path):
    assert run("events", source, "-o", path).returncode == 0
    return path


def told(report):
    """Everything but the digest's name before each file's."""
    said = json.dumps(
        {name: report.to_dict()[name] for name in ("status", "findings", "root_ranks", "ranks")}
    )
    return re.sub(r'[^"]*\.jsonl!(2!)?', "", said)


def test_digests_of_each_host_give_the_findings_of_the_raw_logs(tmp_path):
    Job(tmp_path / "job", day=1).fault(1)
    job = Job(tmp_path / "job", skews={1: 90}).fault(2).waits({3: 0, 0: 1, 1: 2})
    for _ in range(500):
        job.note(0, "a healthy line")
    digests = [digest(job.folder / host, tmp_path / f"{host}.jsonl") for host in ("host0", "host1")]
    assert told(logscope.explain(digests)) == told(logscope.explain(job.folder))
    assert digests[0].read_text().count("healthy") == 0
    (joined := tmp_path / "all.jsonl").write_text("".join(path.read_text() for path in digests))
    assert logscope.explain(joined).root_ranks == [2]


def test_a_digest_of_consoles_floods_and_refused_calls(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    long = op(inputs=[tensor()] * 7, attrs="a = 1")
    logs = {name: fixture(name) for name in EXPECTED}
    logs["z-flood.log"] = "".join(record(f"Frob failed, task {n}") for n in range(5000))
    logs["long.log"] = str(
        Log(pid=9, debug=True).load(long).call(long.replace("a = 1", "a = 2")).refuse()
    )
    logs["pair.log"] = str(refused(op(), op(attrs="a = 1")))
    for name, text in logs.items():
        (folder / name).write_text(text, "utf-8")
    path = digest(folder, tmp_path / "all.jsonl")
    assert told(logscope.explain(path)) == told(logscope.explain(folder))
    assert path.read_text("utf-8").count("Frob") < 50


def test_models_stay_out_of_a_digest_when_no_call_was_refused(tmp_path):
    (path := tmp_path / "plog.log").write_text(str(Log().load(op()).call(op()).hit()))
    assert "OpType" not in digest(path, tmp_path / "a.jsonl").read_text()


def test_a_filtered_list_is_not_mistaken_for_a_digest(tmp_path):
    run("events", "--level", "error", "-o", tmp_path / "a.jsonl", stdin=LOG)
    done = run("explain", tmp_path / "a.jsonl")
    assert done.returncode == 2 and "not a digest" in done.stderr


STORED = FIXTURES / "digest-version-1.jsonl"


def test_a_stored_digest_still_opens():
    report = logscope.explain(STORED)
    assert (report.root_ranks, report.errors[0].category) == ([1], "kernel-fault")


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[: text.index('"line"') + 20], "cut short"),
        (lambda text: text.splitlines()[0], "cut short"),
        (lambda text: text.replace('digest": 1', 'digest": 2'), "newer logscope"),
    ],
)
def test_a_cut_or_newer_digest_is_not_taken_for_a_clean_run(damage, reason):
    report = logscope.explain(io.BytesIO(damage(STORED.read_text()).encode()), lang="en")
    assert report.status == "unread"
    assert reason in report.inputs[0].skipped


def test_triage_groups_by_cause_whatever_the_times_pids_and_addresses(tmp_path):
    logs = [
        *(
            record(
                f"Frob {n} failed at {0xF000 + n:#x} in /tmp/tmpab{n}cd_x9",
                pid=n,
                time=f"2026-01-0{n}-10:00:00",
            )
            for n in (3, 1, 2)
        ),
        fixture("atc-no-parser.log"),
        fixture("atc-no-parser.log").replace("FindMax", "DFT"),
        fixture("atc-success.log"),
    ]
    for number, text in enumerate(logs):
        (tmp_path / f"{number}.log").write_text(text)
    paths = [*sorted(tmp_path.iterdir()), tmp_path / "missing.log"]
    done = run("triage", *paths, "--format", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, [group["count"] for group in result["groups"]]) == (1, [3, 1, 1])
    largest = result["groups"][0]
    assert (largest["first_seen"], largest["last_seen"]) == (
        "2026-01-01T10:00:00",
        "2026-01-03T10:00:00",
    )
    assert (
        "5 failed runs: 3 problems, no failure found in 1, 1 could not be read"
        in run("triage", *paths).stdout
    )
    assert list(logscope.triage(paths).to_frame()["count"]) == [3, 1, 1]
    assert [run("triage", path).returncode for path in paths[-2:]] == [0, 2]


def test_a_pid_includes_its_device_logs(tmp_path):
    (tmp_path / "device-10_20260101180000000.log").write_text(record("Frob failed", pid=99))
    assert "Frob failed" in run("events", tmp_path, "--pid", 10).stdout
    assert "Frob failed" not in run("events", tmp_path, "--pid", 11).stdout


def test_triage_ignores_which_ranks_and_how_many(tmp_path):
    one = Job(tmp_path / "a").waits({0: 3, 1: 3, 2: 3})
    two = Job(tmp_path / "b").waits({0: 2, 1: 3})
    [group] = logscope.triage([one.folder, two.folder]).groups
    assert (group.example.id, len(group.runs)) == ("rank-silent", 2)
