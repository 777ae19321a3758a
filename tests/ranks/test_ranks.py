"""Which rank began a job's failure."""

import pytest
from joblogs import Job
from support import explain, record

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


@pytest.mark.parametrize(
    "odd", [("AllGather", 21, 256), ("AllReduce", 20, 256), ("AllReduce", 21, 9)]
)
def test_timeouts_that_name_no_peer_are_compared(tmp_path, odd):
    job = Job(tmp_path)
    for rank in range(4):
        op, index, count = odd if rank == 2 else ("AllReduce", 21, 256)
        job.error(
            rank,
            f"Task run failed, base information is streamID:[2], taskID[8], tag[{op}_{job.name}].",
            f"Task run failed, opData information is deviceId[0], index[{index}], count[{count}].",
        )
    assert verdict(job) == ("ranks-diverged", [2])


@pytest.mark.parametrize(("index", "roots"), [(3, [3]), (4, [])])
def test_a_rings_tail_differs_only_if_it_has_not_run_ahead(tmp_path, index, roots):
    job = Job(tmp_path).waits({0: 1, 1: 2, 2: 0}).wait(3, 0, "AllGather", index)
    assert verdict(job)[1] == roots


@pytest.mark.parametrize("peer", [1, "local"])
def test_a_silent_rank_comes_before_one_that_waited_for_nobody(tmp_path, peer):
    job = Job(tmp_path).waits({0: peer, 1: "local"}).wait(3, "local", index=4)
    assert verdict(job) == ("rank-silent", [2])


def test_the_heartbeat_settles_a_ring_unless_its_reports_are_mutual(tmp_path):
    job = Job(tmp_path).waits(RING).heartbeat(0, 2)
    assert verdict(job) == ("rank-lost", [2])
    assert verdict(job.heartbeat(2, 0)) == ("ranks-in-cycle", [])
    assert verdict(job.heartbeat(3, 1, "Stuck")) == ("rank-lost", [1])


def test_a_rank_that_timed_out_and_left_is_not_the_lost_one(tmp_path):
    job = Job(tmp_path).waits({0: "local", 1: "local", 3: "local"})
    job.note(1, "rank [192.0.2.1/1]: rank [192.0.2.1/0] status[LOST] by rank [192.0.2.1/1]", 1940)
    assert verdict(job) == ("rank-silent", [2])


def test_a_whole_host_may_be_lost(tmp_path):
    assert verdict(Job(tmp_path).heartbeat(0, 2).heartbeat(1, 3)) == ("rank-lost", [2, 3])


def test_a_heartbeat_from_outside_the_job_hides_nothing(tmp_path):
    job = Job(tmp_path).waits(dict.fromkeys((0, 1, 2), "local")).wait(3, "local", index=2)
    assert verdict(job.heartbeat(3, 9)) == ("ranks-diverged", [3])


def test_the_one_that_did_not_reach_the_rendezvous_when_no_server_lists_it(tmp_path):
    job = Job(tmp_path, supplied=range(3))
    for rank in range(3):
        job.error(rank, "Wait timeout for sockets recv, data[0x1], size[4]")
    assert verdict(job) == ("rank-not-supplied", [3])
    Job(tmp_path, supplied=[3]).error(3, "topo exchange agent get socket timeout! timeout[120]")
    assert verdict(job) == ("rank-never-joined", [3])


def test_a_smaller_groups_rendezvous_does_not_list_the_jobs_ranks(tmp_path):
    job = (
        Job(tmp_path)
        .join([2, 3], "group_name_4")
        .error(2, f"connected rankinfo[LINE 0]: [{0:016}]")
    )
    assert verdict(job) == ("rank-never-joined", [3])


def test_a_link_table_is_read_in_the_group_where_the_reporter_has_that_rank(tmp_path):
    job = Job(tmp_path).join([2, 3], "group_name_4").link(2, dest=1, src=0)
    assert verdict(job) == ("rank-silent", [3])


def test_a_tls_status_in_the_link_table(tmp_path):
    job = Job(tmp_path)
    for rank, peer in RING.items():
        job.link(rank, peer, rank, "DISABLE" if rank == 1 else "ENABLE")
    assert verdict(job) == ("rank-tls-differs", [1])


def test_a_devices_address_comes_from_its_listening_line(tmp_path):
    job = Job(tmp_path, supplied=range(3))
    job.note(3, f"Entry-HcclCommInitRootInfo:ranks[4], rank[3], identifier[{job.name}]")
    job.note(3, "[Start][Nic]Listen on ip[203.0.113.4], port[16666] sucess, devPhyId[1]")
    for rank in (0, 1):
        job.error(rank, "cqe err status[12], time:[x], ip:[203.0.113.4]")
    assert verdict(job) == ("rank-unreachable", [3])


def test_event_timeouts_are_waits_only_on_several_ranks(tmp_path):
    timeout = "event wait timeout occurred during task execution, stream_id:2, event_id=3"
    assert verdict(Job(tmp_path / "a", 2).error(0, timeout, module="RUNTIME"))[1] == []
    job = Job(tmp_path / "b", 3).error(0, timeout, module="RUNTIME")
    assert verdict(job.error(2, timeout, module="RUNTIME")) == ("rank-silent", [1])


@pytest.mark.parametrize("noisy", [[0], range(4)])
def test_an_unknown_error_that_a_rank_outlived_blames_nobody(tmp_path, noisy):
    job = Job(tmp_path)
    for rank in noisy:
        job.error(rank, "get platform info from an optional file failed", after=5, module="GE")
    assert verdict(job.waits({0: 1, 1: 2, 3: 2})) == ("rank-silent", [2])


def test_an_awaited_rank_with_an_unknown_error_is_not_called_silent(tmp_path):
    job = Job(tmp_path).error(3, "Frob failed", after=60, module="GE").waits({0: 1, 1: 2, 2: 3})
    assert verdict(job) == ("unrecognised", [3])


def test_waits_before_a_resume_lead_nowhere(tmp_path):
    job = Job(tmp_path, 3).waits({0: 1, 2: 1})
    for rank in range(3):
        job.note(rank, "HcclCommResume:success, take time:[9]us", 2000)
    assert verdict(job.wait(0, 2, after=6000).wait(1, 2, after=6000)) == ("rank-silent", [2])


def test_hosts_with_other_ranks_of_a_recurring_name_are_one_run(tmp_path):
    job = Job(tmp_path, supplied=[], skews={1: 300}).join(range(4), "group_name_0").fault(0)
    assert verdict(job)[1] == [0]
    Job(tmp_path, supplied=[], skews={0: 900, 1: 1200}).join(range(4), "group_name_0")
    assert "earlier run" in logscope.explain(tmp_path).errors[0].notes[-1]


def test_without_run_logs_a_timeout_reaches_back_to_the_fault_it_waited_on(tmp_path):
    job = Job(tmp_path, supplied=[]).fault(3).waits({0: 1, 1: 2, 2: 3})
    assert logscope.explain(job.folder).errors[0].category == "kernel-fault"


def test_renamed_files_of_last_weeks_job_are_left_out(tmp_path):
    Job(tmp_path / "a", day=1).fault(0).rename()
    assert logscope.explain(tmp_path).status == "failed"
    Job(tmp_path / "b", day=8).rename()
    assert logscope.explain(tmp_path).status == "ok"


def test_a_restart_with_the_same_pids_in_the_same_files(tmp_path):
    Job(tmp_path, day=1).fault(0).rename()
    job = Job(tmp_path, day=2, supplied=[])
    for rank in range(4):
        job.note(rank, "attr init success, timeout=0ms.", module="ATRACE")
    job = Job(tmp_path, day=2).waits({0: 1, 1: 2, 3: 2}).rename()
    assert verdict(job) == ("rank-silent", [2])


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


def test_logs_joined_into_one_file_may_have_one_pid_for_two_ranks():
    name = "192.0.2.1%eth0_60000_0_1750325244673428"
    joins = (
        "[HCCL_TRACE]SetupAgent rankNum[3], rank[{0}], rootInfo identifier["
        + name
        + "], server[192.0.2.{1}%eth0], phydevId[{0}]"
    )
    link = "[Create][DestLink]Transport init error! createLink para:rank[2]-localUserrank[2]-localIpAddr[], dst_rank[0]-remoteUserrank[0]-remoteIpAddr[192.0.2.1/0], machineType[1]"
    log = "".join(
        record(joins.format(rank, rank + 1), "INFO", pid=7, module="HCCL") for rank in range(3)
    )
    report = explain(log + record(link, pid=7, module="HCCL", time="2026-01-05-10:02:10"))
    assert ([rank.rank for rank in report.ranks], report.root_ranks) == ([0, 1, 2], [0])


def test_each_folded_line_is_counted_once(tmp_path):
    Job(tmp_path).fault(3).waits({0: 3, 1: 3, 2: 3})
    finding = logscope.explain(tmp_path).findings[0]
    assert finding.folded == len(finding.consequences) == 7
