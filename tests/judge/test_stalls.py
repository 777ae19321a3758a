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


YOLO = "\r      {n}/100      3.21G {v:>10} {v:>10} {v:>10}         42        640: 100%|██| 8/8 [00:01<00:00,  5.1it/s]"
MSRUN = "[WARNING] DISTRIBUTED(7,ffff8a0b,python):2026-01-05-10:00:{n:02}.000.001 [cluster_context.cc:194] BuildCluster] {v}"
QUEUE = "INFO 03-05 08:48:54 [loggers.py:118] Engine 000: Avg prompt throughput: 0.0 tokens/s, Avg generation throughput: {v} reqs, Waiting: {n} reqs"
LOSS, GRADIENT = ("loss-stays-nan", "nan", "1.25"), ("gradient-stays-nan", "nan", "1.25")
# A line, the warning, and the line's value in trouble and in health.
FORMS = {
    "ultralytics": (YOLO, *LOSS),
    "megatron": (" [2026-01-05 10:00:00] iteration {n}/ 500 | lm loss: {v} | loss scale: 1.0 | number of nan iterations:   0 |", *LOSS),
    "mindspeed": (" iteration {n}/ 500 | loss scale: 1.0 | grad norm: {v} | number of skipped iterations:   0 |", *GRADIENT),
    "trainer": ("{{'loss': '0', 'grad_norm': '{v}', 'epoch': '0.{n}'}}", *GRADIENT),
    "llama-factory": ("[INFO|2026-01-05 10:00:00] llamafactory.train.callbacks:143 >> {{'loss': {v}, 'epoch': 0.{n}}}", *LOSS),
    "mindformers": ("2026-01-05 10:00:00,001 - mindformers[callback.py:3] - INFO - {{ Epoch:[1/1], step:[{n}/90], loss: {v}, overflow cond: False", *LOSS),
    "lightning": ("\rEpoch 2:  40%|##  | {n}/90 [00:01<00:02, 9.1it/s, v_num=0, train_loss={v}, acc=0.1]", *LOSS),
    "mmengine": ("01/05 10:00:00 - mmengine - INFO - Epoch(train) [1][{n}/90]  lr: 1.0e-02  loss: {v}  loss_cls: {v}", *LOSS),
    "paddle": ("[2026/01/05 10:00:00] ppcls INFO: [Train][Epoch 1/9][Iter: {n}/90]lr: 0.1, CELoss: {v}, loss: {v}", *LOSS),
    "verl": ("(TaskRunner pid=7) step:{n} - actor/pg_loss:0.0 - actor/grad_norm:{v} - actor/lr:1e-06", *GRADIENT),
    "deepspeed": ("[2026-01-05 10:00:00,001] [INFO] [loss_scaler.py:183:update_scale] [deepspeed] OVERFLOW! Rank 0 Skipping step. Attempted loss scale: {v}", "loss-scale-collapsed", "4, reducing to 2", "8192, reducing to 4096"),
    "paddle-scale": ("Found inf or nan, current scale is: {v}, decrease to: {v}*0.5", "loss-scale-collapsed", "2.0", "16384.0"),
    "sglang": ("[2026-01-05 10:00:00 TP0] Decode batch. #running-req: 4, #token: 90, gen throughput (token/s): {v}, #queue-req: {n}", "requests-without-throughput", "0.00", "51.20"),
    "vllm": (QUEUE, "requests-never-scheduled", "0.0 tokens/s, Running: 0", "9.5 tokens/s, Running: 2"),
    "msrun": (MSRUN, "cluster-keeps-waiting", "Topology build timed out., retry(1/1200).", "Cluster is successfully initialized."),
    "c10d": ("[W105 10:00:00.000000001 TCPStore.cpp:340] [c10d] TCP client {v}", "rendezvous-keeps-retrying", "failed to connect/validate to host 192.0.2.1:29500 - retrying (try=1)", "connected to host 192.0.2.1:29500"),
    "fleet": ("{v}", "rendezvous-keeps-retrying", "server not ready, wait 3 sec to retry...", "epoch 0 begins"),
    "ray": ("{v}", "placement-keeps-waiting", "(autoscaler +35s) Warning: The following resource request cannot be scheduled right now: {'NPU': 8.0}", "(WorkerDict pid=9) hello"),
    "vllm-ray": ("INFO 03-05 15:39:47 [ray_utils.py:232] {v}", "placement-keeps-waiting", "Waiting for creating a placement group of specs for 30 seconds.", "Loading model weights"),
}  # fmt: skip


@pytest.mark.parametrize(("line", "warning", "bad", "good"), FORMS.values(), ids=FORMS)
def test_each_frameworks_form_warns_unless_it_is_healthy_or_recovers(line, warning, bad, good):
    def log(*values):
        return "".join(line.format(n=n, v=value) + "\n" for n, value in enumerate(values, 1))

    assert ids(log(*[bad] * 14)) == [warning]
    assert ids(log(*[bad] * 14, good)) == ids(log(*[good] * 14)) == []


def test_a_bar_counts_only_what_it_showed_since_its_last_number():
    bar = "\r 10%|## | 1/10 [00:01<00:09, 9it/s, loss={}]"
    assert ids("".join(map(bar.format, ["nan"] * 5 + [1.5, "nan"])) + "\n") == []
