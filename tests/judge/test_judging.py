import io

import pytest
from support import errors, explain, fixture, record

import logscope

START = "ATC start working now, please wait for a moment.\n"
SUCCESS = "ATC run success, welcome to the next use.\n"
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\n'
ANSWER = "Prompt: 'Why?', Generated text: ' See:\\nValueError: NPU out of memory'\n"
ENGINE_EXIT = "ERROR 01-02 03:04:05 [a.py:1] Engine core proc EngineCore died unexpectedly.\n"
REFUSAL = TRACEBACK + "ValueError: This model's maximum context length is 4096 tokens.\n"
ACCESS = 'INFO:     10.0.0.2:5100 - "POST /v1/completions HTTP/1.1" {}\n'


def test_wrappers_and_after_effects_fold_under_the_cause():
    [finding] = explain(fixture("plog-kernel-fault.log")).findings
    assert [line.line for line in finding.evidence] == [6, 8]
    assert [line.line for line in finding.consequences] == [3, 4, 5, 7, 9]
    assert (finding.facts["op"], finding.facts["device"]) == ("ScatterAdd", "3")


@pytest.mark.parametrize("name", ["plog-kernel-fault.log", "atc-concat.log", "python-keyerror.log"])
def test_5000_repeats_are_one_finding(name):
    [finding] = explain(fixture(name) * 5000).findings
    assert finding.count == 5000


@pytest.mark.parametrize(
    "names",
    [
        ("atc-no-parser.log", "atc-concat.log"),
        ("atc-concat.log", "atc-unknown-reason.log"),
        ("loader.log", "plog-kernel-fault.log", "torch-dtype.log"),
        ("python-keyerror.log", "atc-no-parser.log"),
        ("atc-no-parser.log", "python-keyerror.log"),
        ("acl-no-device.log", "llamacpp-memory.log"),
    ],
)
def test_independent_failures_stay_separate(names):
    together = explain("".join(map(fixture, names)))
    apart = [explain(fixture(name)).errors[0].title for name in names]
    assert sorted(finding.title for finding in together.errors) == sorted(apart)


def test_failures_in_separate_files_stay_separate():
    logs = [
        fixture("loader.log"),
        "ModuleNotFoundError: No module named 'yaml'\n",
        "EZ9999: The k-axis of a(1) and b(2) tensors must be the same\n",
        "EZ9999: Call InferShapeAndType for node:r(Reshape) failed\n",
        "[ERROR] Frob failed\n",
    ]
    streams = [io.BytesIO(log.encode()) for log in logs]
    for number, stream in enumerate(streams):
        stream.name = f"{number}.log"
    assert len(logscope.explain(streams).errors) == len(logs)


def test_each_unsupported_op_is_named_with_its_nodes():
    entry = "No parser is registered for Op [{}, optype [ai.onnx::11::{}]].\n"
    log = "E19010: " + "".join(
        entry.format(*op) for op in [("a", "Foo"), ("b", "Bar"), ("c", "Foo")]
    )
    foo, bar = explain(log).errors
    assert (foo.facts["op_type"], foo.count, foo.notes) == ("Foo", 2, ["also affects `c`"])
    assert bar.facts["op_type"] == "Bar"


def test_two_kernels_are_two_faults():
    log = fixture("plog-kernel-fault.log")
    later = log.replace("ScatterAdd", "Cumsum").replace("21:30:", "21:45:")
    assert [finding.facts["op"] for finding in explain(log + later).errors] == [
        "ScatterAdd",
        "Cumsum",
    ]


def test_concat_says_which_dim_or_rank_differs():
    assert "dimension 2 (38 and 37)" in explain(fixture("atc-concat.log")).errors[0].cause
    log = fixture("atc-concat.log").replace("1, 256, 37, 38", "1, 256")
    assert "rank 4 and the other rank 2" in explain(log).errors[0].cause


@pytest.mark.parametrize(
    ("log", "name", "confidence", "category"),
    [
        (fixture("atc-no-parser.log"), "op-no-parser", "high", "op-unsupported"),
        (
            "[ERROR] open failed, errorCode = 507033\n",
            "507033",
            "low",
            "device-access",
        ),
        ("E11022: Some wording that no rule has.\n", "E11022", "medium", "model-file"),
        (
            record("frob: the shapes [2, 3] and [4, 3] do not broadcast"),
            "unrecognised",
            "low",
            "shape",
        ),
        (record("Frob failed."), "unrecognised", "low", "unknown"),
        ("ATC run failed, Please check the detail log\n", "atc-failed", "medium", "unknown"),
    ],
)
def test_a_rule_speaks_first_then_a_code_then_the_line(log, name, confidence, category):
    [finding] = explain(log).errors
    assert (finding.id, finding.confidence, finding.category) == (name, confidence, category)


def test_fallback_skips_lines_that_only_say_failed():
    log = record("Call Frob failed") + record("the axis must not repeat") + record("Run failed")
    assert errors(explain(log)) == [("unrecognised", 2)]


def test_an_earlier_unknown_reason_lowers_confidence():
    log = record("the pool limit is invalid") + record("alloc device memory failed")
    [finding] = explain(log).errors
    assert (finding.id, finding.confidence) == ("device-out-of-memory", "medium")
    assert [line.line for line in finding.evidence] == [2, 1]


def test_own_success_turns_errors_into_warnings():
    report = explain(fixture("atc-success.log"))
    assert report.status == "ok"
    assert sorted(finding.location.line for finding in report.findings) == [2, 4]


@pytest.mark.parametrize("name", ["atc-no-parser.log", "atc-killed.log", "python-keyerror.log"])
def test_another_commands_success_clears_nothing(name):
    assert errors(explain(fixture(name) + START + SUCCESS)) == errors(explain(fixture(name)))


@pytest.mark.parametrize(
    "log",
    [
        START + SUCCESS + START + "[ERROR] TBE Subprocess, main process disappeared!\n",
        f"[rank1]: BrokenPipeError: [Errno 32] Broken pipe\n[rank0]: {START}[rank0]: {SUCCESS}",
        f"[rank0]: {START}[rank0]: {SUCCESS}[rank1]: BrokenPipeError: [Errno 32] Broken pipe\n",
    ],
)
def test_another_commands_success_excuses_no_teardown(log):
    assert explain(log).status == "failed"


def test_success_of_a_parallel_atc_clears_nothing():
    assert explain(START + fixture("atc-no-parser.log") + SUCCESS).status == "failed"


def test_start_without_verdict_is_a_warning():
    report = explain(START + "...\n")
    assert (report.status, [finding.id for finding in report.findings]) == (
        "ok",
        ["atc-no-verdict"],
    )
    assert explain(START + START + SUCCESS + SUCCESS).findings == []


def test_a_skip_clears_only_its_own_process():
    skip = "cannot parse model, errorCode = 100013, model = a.om, skip it"
    error = record("invalid model. length[1] is smaller than ModelFileHeader size[256]")
    assert explain(error + record(skip, "WARNING")).status == "ok"
    assert explain(error + record(skip, "WARNING", pid=8)).status == "failed"


@pytest.mark.parametrize(
    "log",
    [
        "Exception ignored in: <function Pool.__del__>\n" + TRACEBACK + "OSError: closed\n",
        "".join(
            f"WARNING 01-02 03:04:05 [a.py:1] {x}\n" for x in (TRACEBACK + "OSError: x").split("\n")
        ),
        "Failed to fetch the changelog.\n",
        "+ trap 'echo ATC run failed' ERR\n",
        "# libhccl.so: cannot open shared object file means a missing set_env.sh\n",
        "0a1b2c3 Handle NPU out of memory\n",
        "Error: 0.0001\n",
        "Error: 0.0012 (tolerance 0.01)\n",
        f"--- Logging error ---\n{TRACEBACK}TypeError: not all arguments converted\n"
        "Call stack:\n  File \"a.py\", line 9, in f\nMessage: 'a'\nArguments: (1,)\n",
        "/usr/bin/ld: cannot find -laio\ncollect2: error: ld returned 1 exit status\n",
        "tests/test_a.py::test_message[NPU out of memory] PASSED    [ 50%]\n",
        "INFO 01-02 03:04:05 [a.py:1] Received request c-1: prompt: 'why\\nValueError: bad'\n",
        ANSWER + ENGINE_EXIT,
        REFUSAL + ACCESS.format(400),
        '  140 |     LOG("acl init failed");\n',
        START + SUCCESS + TRACEBACK + "EOFError\n",
        "[ RUN      ] A.B\n" + record("repeatedly initialized") + "[       OK ] A.B (1 ms)\n",
        "2026-01-05 10:00:00.1: W loader.cc:64] dlerror: libcudart.so: cannot open shared object file\n",
        record("add error_code E10035 success", "INFO"),
    ],
)
def test_no_failure(log):
    assert explain(log).status == "ok"


@pytest.mark.parametrize(
    "log",
    [
        ENGINE_EXIT,
        ANSWER + ENGINE_EXIT + TRACEBACK + "RuntimeError: NPU out of memory\n",
        REFUSAL + ACCESS.format(500),
        "tests/test_a.py::test_big[64] RuntimeError: NPU out of memory\n",
        "/usr/bin/ld: b.o: multiple definition of `f'\ncollect2: error: ld returned 1 exit status\n",
        "Error: 10.0.0.2 is unreachable\n",
    ],
)
def test_a_failure_that_resembles_noise(log):
    assert explain(log).status == "failed"


@pytest.mark.parametrize(
    "log",
    [
        "[INFO] " + fixture("loader.log"),
        "acl init failed\n",
        "app: a.cpp:4: main: Assertion `ok' failed.\n",
        START + SUCCESS + TRACEBACK + "KeyError: 'a'\n",
        "[ RUN      ] A.B\n" + record("repeatedly initialized") + "[  FAILED  ] A.B (1 ms)\n",
    ],
)
def test_a_quiet_failure(log):
    assert explain(log).status == "failed"


def test_an_error_that_the_script_outlived_ranks_lower_unless_it_left_a_file_missing():
    earlier = TRACEBACK + "ModuleNotFoundError: No module named 'simplifier'\n"
    assert explain(earlier + fixture("atc-no-parser.log")).errors[0].id == "op-no-parser"
    no_model = START + "ATC run failed\nE19000: Path[net.onnx] is empty.\n"
    assert explain(earlier + no_model).errors[0].id == "python-module-missing"


def test_host_memory_is_not_device_memory():
    log = "EL0004: Failed to allocate memory.\n        alloc host memory failed[FUNC:F][FILE:a][LINE:1]\n"
    assert errors(explain(log)) == [("host-out-of-memory", 2)]


def test_a_cut_traceback_is_a_failure():
    assert errors(explain(TRACEBACK)) == [("python-traceback", 1)]


def test_a_chained_exception_folds_under_the_first():
    chain = "\nDuring handling of the above exception, another exception occurred:\n\n"
    log = TRACEBACK + "KeyError: 'a'\n" + chain + TRACEBACK + "ValueError: bad a\n"
    assert errors(explain(log)) == [("python-exception", 4)]


def test_a_signal_is_the_finding_only_when_nothing_explains_it():
    crash = "Segmentation fault (core dumped)\n"
    assert errors(explain(crash)) == [("process-crashed", 1)]
    assert errors(explain(fixture("loader.log") + "output\n" * 100 + crash)) == [
        ("library-not-found", 1)
    ]


def test_a_message_printed_behind_a_progress_bar():
    bar = "Loading shards:  50%|#####     | 2/4 [00:03<00:03,  1.62s/it]"
    assert errors(explain(f"{bar}\r{bar}Killed\n")) == [("process-killed", 1)]


def test_a_flood_of_distinct_errors_hides_no_cause():
    words = ("".join("ghijklmnop"[int(digit)] for digit in str(n)) for n in range(3000))
    report = explain(
        "".join(record(f"step {word} failed") for word in words)
        + record("alloc device memory failed")
    )
    assert errors(report)[0] == ("device-out-of-memory", 3001)
    assert "past the limit" in report.notices[0]


@pytest.mark.parametrize(
    "secret",
    [
        "token=s3cr3tvalue",
        "Bearer s3cr3tvalue",
        "https://me:s3cr3tvalue@example.org",
        "HF_TOKEN=s3cr3tvalue",
    ],
)
def test_secrets_are_masked(secret):
    report = explain(f"ValueError: cannot log in with {secret} today\n")
    assert "today" in report.errors[0].title
    assert "s3cr3t" not in str(report.to_dict())


def test_findings_as_a_frame():
    frame = explain(fixture("atc-no-parser.log")).to_frame()
    assert frame[["id", "count", "line"]].values.tolist() == [["op-no-parser", 2, 4]]


@pytest.mark.parametrize(
    "line",
    [
        'Tip: If you see "NPU out of memory. Tried to allocate 2.00 GiB", lower the batch size.',
        "如果出现 error while loading shared libraries: libascendcl.so，请先 source set_env.sh",
        "--quiet and --verbose are mutually exclusive.",
    ],
)
def test_advice_and_help_texts_are_no_failures(line):
    assert explain(f"{line}\n").status == "ok"


@pytest.mark.parametrize(
    "log",
    [
        TRACEBACK + "RuntimeError: NPU out of memory.\n" + ACCESS.format(400),
        ACCESS.format(200) + TRACEBACK + "RuntimeError: NPU out of memory.\n" + ACCESS.format(200),
        fixture("loader.log") + "ONNX: export success 1.2s, saved as y.onnx\n",
        START + START + "atc: line 20: 2280 Killed  atc.bin\n" + SUCCESS,
    ],
)
def test_another_programs_line_clears_nothing(log):
    assert explain(log).status == "failed"


def test_words_that_differ_only_in_the_letters_a_to_f_are_not_repeats():
    log = TRACEBACK + "KeyError: 'add'\n" + TRACEBACK + "KeyError: 'face'\n"
    assert errors(explain(log)) == [("python-exception", 4), ("python-exception", 8)]


@pytest.mark.parametrize("repeats", [3, 300, 30_000])
def test_a_flood_hides_no_other_code(repeats):
    said = "synchronize stream failed, runtime result = {}"
    log = record(said.format(507899)) * repeats + record(said.format(507054))
    assert errors(explain(log)) == [("507054", repeats + 1)]


def test_a_flood_hides_no_other_word():
    log = record("key add is missing") * 300 + record("key face is missing")
    assert [line.line for line in explain(log).errors[0].consequences] == [301]


def test_a_servers_own_sigkill_is_not_the_cause():
    log = "Watchdog timeout (self.watchdog_timeout=300)\nReceived sigquit from a child process.\nKilled\n"
    assert errors(explain(log)) == [("vllm-worker-silent", 1)]


@pytest.mark.parametrize("banner", ["=" * 40, f"{'-' * 40}\n- Tiling failed:\n{'-' * 40}"])
def test_an_exception_whose_message_begins_below_a_banner(banner):
    log = f"ValueError: \n{banner}\nThe tile table was not found\n"
    assert explain(log).errors[0].title == "The tile table was not found"


def test_a_launchers_summary_does_not_outrank_the_ranks_waits():
    wait = "[Rank 5] Watchdog caught collective operation timeout: WorkHCCL(SeqNum=2, OpType=ALLREDUCE, Timeout(ms)=1800000) ran for 1800412 milliseconds"
    log = f"[rank5]:[E0224 14:52:18.633 a.cc:684] {wait}\nChildFailedError:\ntrain.py FAILED\n"
    assert explain(log).errors[0].location.line == 1


@pytest.mark.parametrize("end", ["matches ^Conv_1", "differ [checked across cluster]"])
def test_a_message_that_only_looks_framed_is_kept_whole(end):
    assert explain(f"ValueError: no weights {end}\n").errors[0].title.endswith(end)
