"""The replay of ACL's matching, through `logscope.diff` and `explain`."""

import itertools
import json
import random
import textwrap

import pytest
from oplogs import Log, definition, diff, op, refused, tensor, verdict
from support import explain, run, tiny_blocks

import logscope

ANY_BATCH = tensor(shape=[-1, 8], ranges=[(1, 16), (8, 8)])
HOST = {"dtype": 9, "shape": [1], "memtype": 1}
LONG = [tensor()] * 7


def one(**fields):
    return op(inputs=[tensor(**fields)])


@pytest.mark.parametrize(
    ("model", "call", "differences"),
    [
        (op(), one(dtype=0), ["input[0] DataType"]),
        (op(), op(outputs=[tensor(form=0)]), ["output[0] Format"]),
        (op(), one(storage=2), ["input[0] StorageFormat"]),
        (one(shape=[]), one(shape=[1]), ["input[0] Shape"]),
        (op(), one(ranges=[(4, 4), (8, 8)]), ["input[0] shapeRange"]),
        (op(), one(memtype=1), ["input[0] memtype"]),
        (one(const=[1]), op(), ["input[0] isConst"]),
        (one(const=[1]), one(const=[2]), ["input[0] constValue"]),
        (op(inputs=[tensor(), tensor(-1, [], -1)]), op(), ["op inputCount"]),
        (op(), op(outputs=[tensor()] * 2), ["op outputCount"]),
        (op(attrs="a = 1"), op(attrs=None), ["attr[a] attr"]),
        (op(attrs="a = 0, b = [1, 2]"), op(attrs="a = -0, b = [1, 3]"), ["attr[b] attr"]),
        (op(attrs="a = x = {}, y = {}"), op(attrs="a = x = {}, y = {}!"), ["attr[a] attr"]),
        (op(attrs="a = x = {}, b = 1"), op(attrs="a = x = {}, b = 2"), ["attr[b] attr"]),
        (op(attrs="a = x\ny\nz, b = 1"), op(attrs="a = x\ny\nz, b = 2"), ["attr[b] attr"]),
        (op(attrs="a = [1, 2]"), op(attrs="a = [1,2]"), ["attr[a] attr"]),
        (op(), one(shape=[-1, 8], ranges=[(1, 4), (8, 8)]), ["input[0] Shape"]),
        (op(attrs="a = 1"), op(attrs="b = 1"), ["attr[a] attr", "attr[b] attr"]),
        # The retry makes a host tensor const, so only its unseen value can differ.
        (one(**HOST, const=[2, 0]), one(**HOST), ["input[0] constValue?"]),
        (one(**HOST, const=[2, 0]), op(inputs=[tensor(**HOST)], attrs="a = 1"), ["attr[a] attr"]),
        (
            op(inputs=[tensor(**HOST, const=[2, 0]), tensor(**HOST)]),
            op(inputs=[tensor(**HOST)] * 2),
            ["input[0] isConst"],
        ),
        (op(attrs="a = 0.1"), op(attrs="a = 0.1"), ["attr[a] attr?"]),
    ],
)
def test_static_model(model, call, differences):
    assert verdict(refused(model, call)) == differences


@pytest.mark.parametrize(
    ("loaded", "called", "differences"),
    [
        (ANY_BATCH, tensor(shape=[17, 8]), ["input[0] Shape"]),
        (ANY_BATCH, tensor(shape=[0, 8]), ["input[0] Shape"]),
        (ANY_BATCH, tensor(shape=[8]), ["input[0] Shape"]),
        (ANY_BATCH, tensor(shape=[-1, 8]), ["input[0] Shape"]),
        (ANY_BATCH, tensor(0, [16, 8], ranges=[(1, 99), (8, 8)]), ["input[0] DataType"]),
        (tensor(shape=[-2]), tensor(0, [1, 2, 3]), ["input[0] DataType"]),
        (tensor(shape=[-1], ranges=[(1, -1)]), tensor(0, [10**9]), ["input[0] DataType"]),
        (tensor(shape=[4, -1], ranges=[(1, 9), (1, 9)]), tensor(0, [5, 2]), ["input[0] DataType"]),
    ],
)
def test_dynamic_model(loaded, called, differences):
    assert verdict(refused(op(inputs=[loaded]), op(inputs=[called]), dynamic=True)) == differences


def test_the_contract_of_the_json(tmp_path):
    log = Log().load(one(dtype=3, shape=[9]), "far.om").load(op(), "near.om")
    log.call(one(dtype=0)).refuse().call(one(dtype=0)).refuse()
    (path := tmp_path / "plog.log").write_text(str(log))
    done = run("diff", path, "--format", "json")
    [failure] = json.loads(done.stdout)["failures"]
    assert (done.returncode, failure["op_type"], failure["count"]) == (1, "Add", 2)
    assert failure["location"] == {"file": str(path), "line": 12}
    assert [(c["path"], c["map"]) for c in failure["candidates"]] == [
        ("near.om", "static"),
        ("far.om", "static"),
    ]
    assert failure["differences"] == [
        {
            "where": "input[0]",
            "field": "DataType",
            "loaded": "FLOAT16",
            "executed": "FLOAT",
            "certain": True,
        }
    ]
    caller, model = failure["fixes"]
    assert "aclCreateTensorDesc" in caller and "atc --singleop" in model


def test_explain_names_the_op_the_model_and_the_field_at_both_lines():
    [finding] = explain(str(refused(op(), one(dtype=0)))).findings
    assert (finding.id, finding.confidence) == ("op-model-dtype-differs", "high")
    assert {"Add", "ops/a.om", "DataType"} <= set(finding.facts.values())
    assert [line.line for line in finding.evidence] == [5, 6, 7]
    marked = [line.text[slice(*line.marks[0])] for line in finding.evidence[:2]]
    assert marked == ["DataType = 1", "DataType = 0"]


def test_each_distinct_call_is_a_failure_even_in_a_flood():
    log = Log().load(op())
    for _ in range(400):
        log.call(one(dtype=0)).refuse()
    log.call(one(dtype=3)).refuse()
    assert [(f.facts["executed"], f.count) for f in explain(str(log)).findings] == [
        ("FLOAT", 400),
        ("INT32", 1),
    ]


def test_a_refusal_belongs_to_its_own_thread_and_process():
    log = Log().load(op())
    log.lines += Log(pid=9).load(one(dtype=0), "theirs.om").lines
    log.call(one(dtype=0), tid=70).call(op(), tid=71).call(one(dtype=3), pid=9, tid=70)
    assert verdict(log.refuse(tid=70)) == ["input[0] DataType"]


def test_an_answered_call_is_not_blamed_for_a_handle():
    log = Log().load(op()).call(op()).hit().say("F: start to execute aclopCreateHandle").refuse()
    [failure] = diff(log).failures
    assert not failure.differences
    assert "aclopCreateHandle" in failure.unseen[0]


def test_no_model_of_the_type_is_certain_only_when_the_log_has_the_start():
    log = Log().load(op("Relu")).call(op("relu")).refuse("relu")
    assert verdict(log) == ["op opType"]
    assert "`Relu`" in diff(log).failures[0].fixes[0]
    assert verdict("\n".join(log.lines[3:])) == ["op opType?"]
    assert verdict("\n".join(log.lines[5:])) == []


def test_models_lost_to_rotation_make_the_verdict_a_suspicion():
    log = Log().load(op(), "lost.om").load(one(dtype=3)).call(op()).hit("lost.om")
    log.call(one(dtype=0)).refuse()
    assert verdict("\n".join(log.lines[5:])) == ["input[0] DataType?"]


@pytest.mark.parametrize("order", [1, -1])
def test_maps_are_kept_across_rotated_files(tmp_path, order):
    parts = [Log().load(op()), Log(second=1).call(one(dtype=0)).refuse()]
    paths = [tmp_path / f"plog-7_2026010510000000{n}.log" for n in range(2)]
    for path, part in zip(paths, parts, strict=True):
        path.write_text(str(part))
    [failure] = logscope.diff(paths[::order]).failures
    assert failure.differences[0][:2] == ("input[0]", "DataType")
    assert logscope.explain(tmp_path).errors[0].id == "op-model-dtype-differs"


def test_a_call_at_the_end_of_one_file_is_refused_in_the_next(tmp_path):
    (tmp_path / "plog-7_20260105100000000.log").write_text(str(Log().load(op()).call(one(dtype=0))))
    (tmp_path / "plog-7_20260105100001000.log").write_text(str(Log(second=1).refuse()))
    assert logscope.diff(tmp_path).failures[0].differences[0].certain


def test_a_reused_pid_starts_with_empty_maps():
    log = Log().load(one(dtype=0), "old.om").say("aclInit: successfully execute aclInit")
    log.loaded = 0
    [failure] = diff(log.load(op()).call(one(dtype=0)).refuse()).failures
    assert [candidate.path for candidate in failure.candidates] == ["ops/a.om"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_start_counts_when_it_is_read_before_any_model(tmp_path, order):
    restarted = Log(second=1).say("aclInit: successfully execute aclInit")
    parts = [Log().load(one(dtype=0), "old.om"), restarted.load(op()).call(one(dtype=0)).refuse()]
    paths = [tmp_path / f"plog-7_2026010510000000{n}.log" for n in range(2)]
    for path, part in zip(paths, parts, strict=True):
        path.write_text(str(part))
    [failure] = logscope.diff(paths[::order]).failures
    assert [candidate.path for candidate in failure.candidates] == ["ops/a.om"]


def test_eviction():
    log = Log().load(op(), "9001").load(one(dtype=0), "9002", evict=1).call(op()).refuse()
    assert verdict(log) == ["op evicted"]
    assert verdict(Log().load(op(), "9001", evict=1).call(op()).refuse()) == ["op evicted"]
    log = Log().load(op(), "9001").call(op()).refuse().load(one(dtype=0), "9002", evict=1)
    assert verdict(log) == []


def test_a_dropped_duplicate_is_no_candidate():
    log = Log().load(op(), "first.om").load(op(), "second.om", stored=False, seed=1)
    [failure] = diff(log.call(one(dtype=0)).refuse()).failures
    assert [candidate.path for candidate in failure.candidates] == ["first.om"]


@pytest.mark.parametrize("block", [64, 1 << 20])
@pytest.mark.parametrize("trim", [str, str.rstrip])
def test_debug_pieces_reach_past_the_cut(block, trim):
    model, call = op(inputs=LONG, attrs="a = 1"), op(inputs=LONG, attrs="a = 2")
    log = Log(debug=True).load(model).call(call).refuse()
    with tiny_blocks(block):
        assert verdict("\n".join(map(trim, log.lines))) == ["attr[a] attr"]
    [failure] = diff(refused(model, call)).failures
    assert not failure.differences
    assert "ASCEND_MODULE_LOG_LEVEL=ASCENDCL=0" in failure.unseen[0]


def closest(call, *models):
    """The index of the closest model, which must not depend on the order of loading."""
    paths = set()
    for order in (1, -1):
        log = Log()
        for n, model in list(enumerate(models))[::order]:
            log.load(model, str(n), dynamic="[-1" in model)
        paths.add(diff(log.call(call).refuse()).failures[0].candidates[0].path)
    [path] = paths
    return int(path)


def test_a_missing_tensor_is_taken_for_the_last():
    assert closest(op(), op(inputs=[tensor()] * 2), op(inputs=[tensor(0), tensor()])) == 0
    assert closest(op(inputs=[tensor()] * 2), op(), one(const=[1])) == 0


def test_an_unknown_dim_is_closest_to_the_model_that_has_it():
    call = op(inputs=[ANY_BATCH])
    assert closest(call, call, one(shape=[-1, 9], ranges=[(1, 16), (9, 9)])) == 0


def test_a_model_is_no_closer_for_being_cut_sooner():
    whole = op(inputs=[tensor()] * 4, attrs="a = 1, b = 1")
    cut = op(inputs=[tensor(shape=[10**18] * 9), *[tensor()] * 3], attrs="a = 1, b = 1")
    assert closest(whole.replace("a = 1, b = 1", "a = 2, b = 2"), whole, cut) == 0


def test_a_tie_that_the_cut_would_settle_is_only_a_suspicion():
    log = Log().load(op(inputs=[tensor(0), *LONG])).load(op(inputs=[tensor(form=0), *LONG]))
    assert verdict(log.call(op(inputs=[tensor(), *LONG])).refuse()) == ["input[0] Format?"]
    log = Log().load(op(inputs=[tensor(0), *LONG])).load(op())
    assert verdict(log.call(op(inputs=[tensor(), *LONG])).refuse()) == ["input[0] DataType"]


def test_a_value_that_is_cut_differs_as_soon_as_its_beginning_does():
    model, call = op(attrs=f"a = {'x' * 900}"), op(attrs=f"a = xy{'x' * 900}")
    assert verdict(refused(model, call)) == ["attr[a] attr"]
    floats = "a = [" + "1, " * 300 + "inf], b = "
    log = Log(debug=True).load(op(attrs=f"A = 1, {floats}1"))
    log.debug = False
    assert verdict(log.call(op(attrs=f"A = 2, {floats}1")).refuse()) == ["attr[A] attr"]


@pytest.mark.parametrize("debug", [False, True])
def test_a_character_split_by_a_cut_or_a_piece_is_no_difference(debug):
    model, call = (op(attrs=f"a = {n}, b = {'归一化' * 99}") for n in (1, 10))
    assert verdict(Log(debug=debug).load(model).call(call).refuse()) == ["attr[a] attr"]


def not_static(call):
    error = f"M:[Check][Op]TensorDesc must be static when executing, tensorDesc is {call}"
    return Log().load(call.replace("[-1,", "[4,")).call(call).say(error, "ERROR").refuse()


def test_an_unknown_dim_past_the_cut_of_the_error_is_read_from_the_call():
    log = not_static(op(inputs=[tensor(shape=[4] * 22), *LONG[:4], tensor(shape=[-1, 8])]))
    assert "[-1, 8]" in log.lines[-3] and "[-1, 8]" not in log.lines[-2]
    assert verdict(log) == ["input[5] Shape"]


def test_a_call_with_known_dims_that_is_not_static_has_a_value_range():
    [failure] = diff(not_static(op(attrs="a = 1"))).failures
    assert not failure.differences and "aclSetTensorValueRange" in failure.unseen[0]


def test_a_lost_start_is_noticed_though_evictions_keep_the_count_low():
    log = Log()
    for n in range(3):
        log.loaded = 1
        log.load(one(shape=[n]), seed=n + 1)
    assert verdict(log.call(op()).refuse()) == ["input[0] Shape?"]


def test_a_constant_that_visibly_differs_is_not_said_to_agree():
    log = Log()
    log.loaded = 1  # so the verdict is only a suspicion
    log.load(one(const=[1])).call(one(const=[2])).refuse()
    assert "agrees" not in explain(str(log)).errors[0].cause
    assert "agrees" in explain(str(refused(one(const=[]), one(const=[])))).errors[0].cause


def test_a_call_pasted_below_its_refusal():
    model = f"Register model. OpModelDef = {definition(op())}"
    call = f"ExecuteAsync::aclOp = {op(inputs=[tensor(0)])}"
    refusal = "MatchOpModel opName = Add fail from static map or dynamic map"
    for lines in itertools.permutations((model, call, refusal)):
        assert verdict("\n\n".join(lines)) == ["input[0] DataType"], lines


@pytest.mark.parametrize("seed", range(10))
def test_cutting_off_the_start_makes_no_new_certain_difference(seed):
    rng, log = random.Random(seed), Log()
    log.say("start to execute aclopSetModelDir")
    for n in range(5):
        log.load(op(inputs=[tensor(rng.randrange(3), (rng.randint(2, 4), n))]), f"ops/{n}.om")
    log.say("start to execute aclopExecuteV2")
    log.call(op(inputs=[tensor(3, (3, 0))]))
    log.refuse()
    lines = str(log).splitlines(keepends=True)

    def certain(start):
        failures = diff("".join(lines[start:])).failures
        return {one for failure in failures for one in failure.differences if one.certain}

    assert certain(0)
    for start in range(1, len(lines)):
        assert certain(start) <= certain(0)


@pytest.mark.parametrize(
    ("dtype", "advice"), [(27, "to bfloat16,"), (13, "compile one for STRING")]
)
def test_advice_spells_a_dtype_as_a_description_does(dtype, advice):
    [failure] = diff(refused(op(), op(inputs=[tensor(dtype)]))).failures
    assert advice in failure.fixes[1]


def test_wrapping_at_spaces_changes_no_attr():
    attrs = "alpha = 1, axes = [1, 2], mode = two words"
    model = f"Register model. OpModelDef = {definition(op(attrs=attrs))}"
    call = f"ExecuteAsync::aclOp = {op(inputs=[tensor(0)], attrs=attrs)}"
    for width in range(60, 120):
        paste = "\n".join(textwrap.fill(text, width) for text in (model, call))
        assert verdict(paste) == ["input[0] DataType"], width


def test_lookup_lines_narrow_the_suspects():
    text = op(inputs=[tensor(shape=[-2]), tensor(**HOST)], attrs="a = 0.5, n = 1")
    call = text.replace("[-2]", "[3]")
    log = Log().load(text, dynamic=True).call(call)
    assert verdict(log.say("C: the input [1] needs to check value range").refuse()) == [
        "input[1] constValue?"
    ]
    log = (
        Log()
        .load(text, dynamic=True)
        .call(call)
        .say("A: type mismatch, lhs type = 11, rhs type = 4")
    )
    assert verdict(log.refuse()) == ["attr[n] attr?"]
    assert "dtype in the call and int in the model" in diff(log).failures[0].unseen[0]


ANY_RANK = tensor(9, [-2], storage=2)
OLD_MODEL = op("Equal", [ANY_RANK, tensor(9, [], memtype=1, const=[2, 0])], [ANY_RANK])
OLD_CALL = op(
    "Equal", [tensor(9, [1], storage=2), tensor(9, [], memtype=1)], [tensor(9, [1], storage=2)]
)


def old_log(*keys, call=OLD_CALL):
    log = Log().say(f"Insert: AclShapeRangeMap::Insert IN, aclOp = {OLD_MODEL}")
    if call:
        log.call(call)
    for key in keys:
        log.say(f"Get: Match op inputs failed. opType = Equal, inputDesc = {key}", "WARNING")
    return log


def test_the_failing_key_tells_whether_host_tensors_were_retried():
    as_given, retried = "2~9_2_2_-2_false_0|9_2_false_1|", "2~9_2_2_-2_false_0|9_2_true_1|"
    assert verdict(old_log(as_given).old_final()) == ["input[1] isConst"]
    assert verdict(old_log(as_given, retried).old_final()) == ["input[1] constValue?"]
    assert verdict(old_log().old_final()) == ["input[1] isConst?"]


def test_a_key_stands_in_for_a_missing_call():
    log = old_log("2~3_2_2_-2_false_0|9_2_false_1|", call=None).old_final()
    assert verdict(log) == ["input[0] DataType"]


def test_older_releases_evict_by_key():
    log = Log().say(f"Insert: AclOpMap::Insert IN, aclOp = {op()}")
    log.say(
        "Aging: AclShapeRangeMap::Aging IN, type = Add, input = 1~1_2_4_8_false_0|, output = 1~1_2_4_8_false_0|, x"
    )
    assert verdict(log.call(op()).old_final()) == ["op evicted"]


def test_older_releases_want_fixed_dims_equal():
    model = op(inputs=[tensor(shape=[4, -1], ranges=[(1, 9), (1, 9)])])
    log = Log().say(f"Insert: AclShapeRangeMap::Insert IN, aclOp = {model}").call(one(shape=[5, 2]))
    log.say("Get: Match op inputs failed. opType = Add, inputDesc = 1~1_2_5_-1_false_0|", "WARNING")
    assert verdict(log.old_final()) == ["input[0] Shape"]


def test_the_oldest_release_quotes_its_text_and_has_no_memtype():
    def oldest(text):
        return text.replace(", memtype = 0, isConst = 0", "").replace(
            ", isStaticModelWithFuzzCompile: 0", ""
        )

    log = Log().say(f'RegisterModel: "Register model. OpModelDef = {oldest(definition(op()))}"')
    log.say(f'ExecuteAsync: "OpExecutor::ExecuteAsync aclOp = {oldest(op(attrs="a = 1"))}"')
    assert verdict(log) == ["attr[a] attr"]


def test_a_warning_miss_before_a_compile_is_no_failure():
    log = old_log().old_final("WARNING")
    assert diff(log).status == explain(str(log)).status == "ok"


PASTES = {
    "one line": lambda text: text,
    "a tensor a line": lambda text: text.replace(" InputDesc", "\nInputDesc").replace(
        " OutputDesc", "\nOutputDesc"
    ),
    "behind #": lambda text: (
        "# "
        + text.replace(" InputDesc", "\r\n#  InputDesc").replace(
            " OutputDesc", "\r\n\r\n# OutputDesc"
        )
    ),
    "stamped": lambda text: text.replace(" InputDesc", "\n2026-01-05T10:00:00.1Z InputDesc"),
    "wrapped": lambda text: "\n".join(text[at : at + 80] for at in range(0, len(text), 80)),
    "in JSON": lambda text: json.dumps({"log": text + "\n"}),
}


@pytest.mark.parametrize("paste", PASTES.values(), ids=PASTES)
def test_a_pasted_pair_is_judged_by_the_replay(paste):
    model = paste(f"AclShapeRangeMap::Insert IN, aclOp = {OLD_MODEL}")
    call = paste(f"aclopCompileAndExecute: ExecuteAsync::aclOp = {OLD_CALL}")
    assert verdict(f"{model}\n\n{call}\n") == verdict(f"{call}\n{model}\n") == ["input[1] isConst?"]
    assert "retry host tensors as const" in explain(f"{model}\n{call}\n").errors[0].cause
    fitting = paste(f"ExecuteAsync::aclOp = {op()}")
    assert not diff(
        f"{paste('Register model. OpModelDef = ' + definition(op()))}\n{fitting}"
    ).failures


def test_lines_parted_by_carriage_returns_or_no_break_spaces():
    log = str(refused(op(), one(dtype=0)))
    assert verdict(log.replace("\n", "\r")) == ["input[0] DataType"]
    assert verdict(log.replace(" = ", "\xa0=\xa0").replace("aclOp\xa0", "aclOp ")) == [
        "input[0] DataType"
    ]


def test_a_report_on_the_console_is_not_a_second_failure():
    report = (
        "EH9999: [Match][OpModel]MatchOpModel opName = Add fail from static map or dynamic map.\n"
    )
    log = f"{refused(op(), one(dtype=0))}{report}"
    assert [failure.count for failure in diff(log).failures] == [1]
    assert len(explain(log).findings) == 1


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_plain_table_marks_without_colour_and_keeps_text_text(lang):
    log = refused(op(attrs="s = [red]\x07"), op(inputs=[tensor(0)], attrs="s = [red]\x07"))
    done = run("diff", "--lang", lang, stdin=str(log))
    rows = [row.split() for row in done.stdout.splitlines()]
    assert done.returncode == 1
    assert ["X", "DataType", "FLOAT16", "FLOAT"] in rows
    assert ["s", "[red]?", "[red]?"] in rows


def test_exit_statuses_without_a_failure(tmp_path):
    assert run("diff", stdin=str(Log().load(op()).call(op()).hit())).returncode == 0
    done = run("diff", stdin="nothing about ops\n")
    assert (done.returncode, "ASCENDCL=0" in done.stderr) == (0, True)
    assert run("diff", tmp_path / "missing.log").returncode == 2
