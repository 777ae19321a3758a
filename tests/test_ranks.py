"""Which rank began a job's failure."""

import pytest
from joblogs import Job
from support import explain

import logscope

RING = {0: 1, 1: 2, 2: 3, 3: 0}


def verdict(job):
    report = logscope.explain(job.folder, lang="en")
    [finding] = report.errors
    return finding.id, report.root_ranks


def test_a_ranks_own_failure_outranks_the_waits_and_they_fold_into_a_chain(tmp_path):
    Job(tmp_path).fault(2).waits({3: 0, 0: 1, 1: 2})
    report = logscope.explain(tmp_path, lang="en")
    [finding] = report.errors
    assert (finding.category, report.root_ranks) == ("kernel-fault", [2])
    assert {"rank": "2", "host": "192.0.2.2", "device": "0"}.items() <= finding.facts.items()
    assert "only waited or stopped: rank 0-1, 3 (3 -> 0 -> 1 -> 2)" in finding.notes
    assert [(r.state, r.waited_for) for r in report.ranks][1:3] == [("waited", [2]), ("failed", [])]


def test_errors_after_a_wait_are_teardown(tmp_path):
    job = Job(tmp_path).waits({0: 1, 2: 1, 3: 2}).fault(0, after=1990)
    assert verdict(job) == ("rank-silent", [1])


def test_the_earliest_own_failure_is_found_across_skewed_clocks(tmp_path):
    job = Job(tmp_path, skews={1: 600}).fault(3, after=60).fault(0, after=300).waits({1: 0, 2: 3})
    assert logscope.explain(job.folder).root_ranks == [3]


def test_hosts_whose_clocks_never_overlap_are_one_run(tmp_path):
    job = Job(tmp_path, skews={1: 8 * 3600}).fault(0).waits({1: 0, 2: 0, 3: 2})
    assert verdict(job)[1] == [0]


def test_when_all_fail_alike_none_began_it(tmp_path):
    job = Job(tmp_path)
    for rank in range(4):
        job.fault(rank)
    assert verdict(job)[1] == []


def test_a_rank_with_no_logs_is_not_a_silent_one(tmp_path):
    job = Job(tmp_path / "a", 8, supplied=range(4)).waits({0: 1, 1: 2, 2: 3, 3: 6})
    assert verdict(job) == ("rank-not-supplied", [])
    [finding] = logscope.explain(job.folder, lang="en").errors
    assert "rank 6" in finding.title
    assert "of 8 ranks, these supplied no logs: 4-7" in finding.notes
    job = Job(tmp_path / "b", supplied=range(3)).waits({0: 1, 1: 2, 2: 3})
    assert verdict(job) == ("rank-not-supplied", [3])


@pytest.mark.parametrize(
    ("odd", "expected"),
    [
        ({}, ("ranks-in-cycle", [])),
        ({"op": "AllGather"}, ("ranks-diverged", [3])),
        ({"index": 2}, ("ranks-diverged", [3])),
        ({"after": 1900 + 1840}, ("rank-late", [3])),
        ({"after": 1900 + 600}, ("ranks-in-cycle", [])),
    ],
)
def test_in_a_ring_the_odd_one_is_blamed(tmp_path, odd, expected):
    assert verdict(Job(tmp_path).waits({0: 1, 1: 2, 2: 3}).wait(3, 0, **odd)) == expected


def test_a_late_clock_is_not_a_late_rank(tmp_path):
    job = Job(tmp_path, 6, skews={2: 4000}).waits({0: 1, 1: 2, 2: 3, 3: 4, 4: 5, 5: 0})
    assert verdict(job) == ("ranks-in-cycle", [])


def test_a_tie_blames_both_but_send_and_receive_belong_together(tmp_path):
    job = Job(tmp_path / "a", 2).wait(0, 1, "AllGather").wait(1, 0)
    assert verdict(job) == ("ranks-diverged", [0, 1])
    job = Job(tmp_path / "b", 2).wait(0, 1, "Send").wait(1, 0, "Receive")
    assert verdict(job) == ("ranks-in-cycle", [])


def test_a_peer_is_a_rank_of_the_communicator_that_waited(tmp_path):
    job = Job(tmp_path)
    for place, rank in enumerate((1, 3)):
        job.note(
            rank,
            f"hcclCommInitInfo:commId[x], rank[{place}], totalRanks[2], identifier[group_name_7]",
        )
    assert verdict(job.wait(3, 0, group="group_name_7")) == ("rank-silent", [1])


def test_ranks_absent_from_the_rendezvous(tmp_path):
    job = Job(tmp_path, supplied=[0, 1]).error(
        0, "topo exchange server get socket timeout! timeout[120]"
    )
    job.error(
        0, *(f"connected rankinfo[LINE {n}]: [{rank:016}]" for n, rank in enumerate((0, 1, 3)))
    )
    job.error(1, "Wait timeout for sockets recv, data[0x1], size[4]")
    assert verdict(job) == ("rank-never-joined", [2])


def test_the_heartbeat_names_a_place(tmp_path):
    job = Job(tmp_path).waits({0: "local", 1: "local", 2: "local"})
    job.note(0, "rank [192.0.2.1/0]: rank [192.0.2.2/1] status[LOST] by rank [192.0.2.2/0]", 70)
    assert verdict(job) == ("rank-lost", [3])


def test_unanswered_transfers_blame_a_peer_only_if_they_share_it(tmp_path):
    for folder, peers, roots in (("a", {0: 3, 1: 3}, [3]), ("b", {0: 2, 1: 3}, [])):
        job = Job(tmp_path / folder)
        for rank, peer in peers.items():
            job.error(rank, f"cqe err status[12], time:[x], ip:[{job.device_ip(peer)}]")
        assert verdict(job)[1] == roots


def test_a_tls_switch_that_differs(tmp_path):
    job = Job(tmp_path)
    for rank, peer in RING.items():
        job.note(rank, f"TLS SWITCH ({int(rank == 2)})", module="HCCP")
        job.error(
            rank,
            f"|  {job.device_ip(peer)}({peer})  | 16666 | {job.device_ip(rank)}({rank}) | 0 | client | time out |",
        )
    assert verdict(job) == ("rank-tls-differs", [2])


def test_errors_before_a_resume_were_survived(tmp_path):
    job = Job(tmp_path, 2).fault(0).note(0, "HcclCommResume:success, take time:[9]us", 100)
    assert logscope.explain(tmp_path).status == "ok"
    assert verdict(job.fault(1, after=500).wait(0, 1, after=2400))[1] == [1]


def test_last_weeks_job_with_the_same_pids_is_left_out(tmp_path):
    Job(tmp_path, day=1).fault(0).waits({1: 0, 2: 0, 3: 0})
    job = Job(tmp_path, day=8).waits({0: 3, 1: 3, 2: 3})
    assert verdict(job) == ("rank-silent", [3])
    assert logscope.explain(tmp_path, since="2026-01-01").root_ranks == [3]


def test_a_kernel_fault_is_tied_to_its_node_shapes_and_bits(tmp_path):
    job = Job(tmp_path, 1).fault(0)
    for node, task in (("other", 8), ("neck/Tile_3", 9)):
        job.note(
            0,
            f"[AIC_INFO] node_name:{node}, node_type:Tile, stream_id:2, task_id:{task}, x",
            61,
            "IDEDD",
        )
        job.note(
            0,
            f"[AIC_INFO] input:0;shape:[{task},2];format:ND;dtype:DT_FLOAT16;addr:0x1",
            61,
            "IDEDD",
        )
    facts = logscope.explain(tmp_path).errors[0].facts
    assert (facts["op"], facts["node"], facts["shapes"]) == (
        "Tile",
        "neck/Tile_3",
        "input:0 [9,2] FLOAT16",
    )
    assert "MTE" in facts["decoded_bits"]


def waiting(rank, peer):
    return (
        f"[rank{rank}]: RuntimeError: npuSynchronizeDevice:x.cpp:1 NPU function error: aclrtSynchronizeDevice, error code is 507048\n",
        f"[rank{rank}]: EI0002: The wait execution of the Notify register times out. Reason: The Notify register has not received the Notify record from remote rank: [{peer}].\n",
    )


def interleaved(*writers):
    return "".join(line for lines in zip(*writers, strict=True) for line in lines)


def test_an_interleaved_console():
    waits = interleaved(waiting(0, 1), waiting(1, 2), waiting(3, 2))
    assert explain(waits).root_ranks == [2]
    report = explain(
        "[rank2]: Traceback (most recent call last):\n[rank2]: KeyError: 'label'\n" + waits
    )
    assert (report.root_ranks, [f.location.line for f in report.errors]) == ([2], [2])
    assert explain(interleaved(waiting(0, 24), waiting(1, 24))).root_ranks == []


def test_one_ranks_traceback_is_the_root_only_if_others_were_alive():
    log = "[rank3]: KeyError: 'label'\n"
    assert explain(log).root_ranks == []
    stop = "W0105 10:00:00.1 9 api.py:897] Sending process 71 closing signal SIGTERM\n"
    assert explain(log + stop).root_ranks == [3]
