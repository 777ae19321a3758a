"""Inputs and surroundings that go wrong give the right finding or a clear message."""

import io
import json
import os
import signal
import subprocess

import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joblogs import Job
from oplogs import Log, op, tensor
from support import FIXTURES, command, explain, fixture, record, run

import logscope
from logscope.render import comparison

LOG = FIXTURES / "loader.log"


def test_a_file_that_grows_or_vanishes_while_the_folder_is_read(tmp_path):
    (tmp_path / "a.log").write_text("plain\n" * 400_000)
    (tmp_path / "b.log").write_text("plain\n")

    def meddle(done, total):
        if (tmp_path / "b.log").exists():
            (tmp_path / "b.log").unlink()
            with (tmp_path / "a.log").open("a") as file:
                file.write("Killed\n")

    report = logscope.explain(tmp_path, progress=meddle, lang="en")
    assert report.errors[0].location.line == 400_001
    assert report.inputs[1].skipped == "no such file or folder"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_half_written_file(tmp_path, number):
    process = subprocess.Popen(
        command("events", "-o", tmp_path / "events.csv"),
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    while not os.listdir(tmp_path):
        process.stdin.write(record("Frob failed").encode() * 1000)
    process.send_signal(number)
    _, complaint = process.communicate()
    assert (process.returncode, complaint.strip(), os.listdir(tmp_path)) == (-number, b"", [])


def test_a_full_disk_keeps_the_old_file(tmp_path):
    (path := tmp_path / "events.csv").write_text("old")
    script = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *command("events", "-o", path)]
    done = subprocess.run(script, input=record("Frob failed") * 500, capture_output=True, text=True)
    assert (done.returncode, path.read_text(), len(os.listdir(tmp_path))) == (2, "old", 1)
    assert "cannot write" in done.stderr


@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_a_closed_stream_changes_no_verdict(closing):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {closing}', "sh", *command("explain", LOG)], capture_output=True
    )
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("arguments", [("explain", LOG), ("triage", LOG), ("code", "E19010")])
def test_a_read_only_home_and_the_c_locale(arguments):
    done = run(*arguments, "--lang", "zh", HOME="/proc", LC_ALL="C")
    assert not done.stderr and not done.stdout.isascii()


def damaged(text):
    """A few stretches are replaced by pieces of the text itself, or by awkward ones."""
    places = st.integers(0, len(text))
    awkward = st.sampled_from(
        ["", "\n", "9" * 30, "-", "[", "]", "{", "}", ", ", '"', "\0", "٣", "é"]
    )
    own = st.tuples(places, st.integers(0, 80)).map(lambda part: text[part[0] : part[0] + part[1]])

    def apply(edits):
        result = text
        for at, length, new in edits:
            result = result[:at] + new + result[at + length :]
        return result

    return st.lists(
        st.tuples(places, st.integers(0, 12), awkward | own), min_size=1, max_size=6
    ).map(apply)


RICH_OP = op(
    inputs=[
        tensor(shape=[-1, 8], ranges=[(1, 4), (8, 8)]),
        tensor(9, [1], memtype=1, const=[2, 0]),
    ],
    attrs="a = 0.5, b = [1, 2]",
)
OP_LOG = (
    Log().load(RICH_OP, "9", True).load(op(), "8", evict=1).call(RICH_OP.replace("-1, 8", "5, 8"))
)
OP_LOG.say("Get: Match op inputs failed. opType = Add, inputDesc = 1~9_2_2_-2_false_1|").old_final()
FUZZ = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)))


@FUZZ
@given(damaged(str(OP_LOG)))
def test_fuzzed_op_logs(log):
    diff = logscope.diff(io.BytesIO(log.encode()), every_call=True)
    assert list(comparison.plain(diff, "zh", 80, verbose=True))
    assert all(failure.differences or failure.unseen for failure in diff.failures)
    assert explain(log).status != "unread"


@pytest.fixture(scope="module")
def job_log(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("job"), 2).wait(0, 1).wait(1, 0, index=2).fault(1, after=1950)
    job.note(0, "rank [192.0.2.1/1] status[LOST] by rank [192.0.2.1/0]")
    job.note(0, "HCCL_EXEC_TIMEOUT set by environment to [600]s")
    job.note(1, "[AIC_INFO] node_name:n, node_type:T, stream_id:2, task_id:9")
    return "".join(path.read_text() for path in sorted(job.folder.rglob("*.log")))


@FUZZ
@given(st.data())
def test_fuzzed_job_logs(job_log, data):
    log = data.draw(damaged(job_log))
    assert json.dumps(explain(log).to_dict())
    assert len(logscope.events(io.BytesIO(log.encode())))


@FUZZ
@given(damaged(fixture("digest-version-1.jsonl")))
def test_fuzzed_digests(text):
    assert json.dumps(explain(text).to_dict())


@FUZZ
@given(damaged(fixture("rules-schema-1/team.toml")))
def test_fuzzed_rule_files(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "fuzzed.toml").write_text(text, "utf-8")
    try:
        assert explain("seat lease ended on a\n", patterns=path).status != "unread"
    except logscope.UsageError as error:
        assert "fuzzed.toml" in str(error)


@FUZZ
@given(st.text(max_size=24) | st.from_regex(r"(-|0x|E|ERR)?[0-9a-f]{1,22}", fullmatch=True))
def test_fuzzed_codes(typed):
    assert all(answer.meaning for answer in logscope.lookup(typed))


def test_a_report_is_never_saved_over_a_models_weights(tmp_path):
    weight = onnx.helper.make_tensor("w", onnx.TensorProto.FLOAT, [4], bytes(16), raw=True)
    output = onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, [4])
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Relu", ["w"], ["y"])], "g", [], [output], [weight]
    )
    external = {"save_as_external_data": True, "location": "w.bin", "size_threshold": 0}
    onnx.save(onnx.helper.make_model(graph), tmp_path / "m.onnx", **external)
    done = run("explain", LOG, "--model", tmp_path / "m.onnx", "-o", tmp_path / "w.bin")
    assert (done.returncode, (tmp_path / "w.bin").read_bytes()) == (2, bytes(16))
