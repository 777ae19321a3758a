"""`logscope singleop` from an op type or a log, and a description beside a log.

The log lines are reconstructed from the format strings of ACL and ATC.
"""

import json

import pytest
from descriptions import (
    ABSENT,
    BROKEN_CONCAT,
    BROKEN_RESHAPE,
    attr,
    check,
    const,
    entry,
    ids,
    relu,
    save,
    tensor,
    text_of,
)
from support import explain, fixture, record, run

import logscope
from logscope.errors import UsageError
from logscope.knowledge.signatures import known_ops
from logscope.singleop import attach_description
from logscope.singleop.from_log import describe_refused_calls
from logscope.singleop.skeleton import describe_op


def test_every_skeleton_passes_and_says_when_a_description_cannot_do_the_op_justice():
    assert len(known_ops()) == 1641
    for op in known_ops():
        written = describe_op(op, "en")
        report = check(written.text)
        assert not report.errors, op
        assert not report.findings or "unlikely to build" in written.notices[-1], op


def test_the_concat_skeleton(tmp_path):
    done = run("singleop", "--op", "Concat")
    member = tensor(16, 16, dynamic_input="x")
    inputs = [const([1], name="concat_dim"), member, member]
    expected = entry("Concat", inputs, [tensor(16, 32)], attr("N", "int", 2))
    assert (done.returncode, json.loads(done.stdout)) == (0, [expected])
    assert "Concat(concat_dim, x...) -> y" in done.stderr
    assert run("singleop", "--op", "Concat", "-o", tmp_path / "op.json").stdout == ""
    assert (tmp_path / "op.json").read_text() == done.stdout


def test_a_skeleton_names_what_is_only_a_placeholder():
    written = describe_op("Conv3D", "en")
    assert [each["name"] for each in written.entries[0]["input_desc"]] == ["x", "filter"]
    assert written.notices[-1].endswith("placeholders: strides, pads")


@pytest.mark.parametrize(("op", "meant"), [("concat", "Concat"), ("Conv", "Conv2D")])
def test_an_unknown_op_gets_a_suggestion(op, meant):
    with pytest.raises(UsageError, match=f"meant: {meant}"):
        describe_op(op, "en")


@pytest.mark.parametrize("arguments", [[], ["m.onnx"], ["--op", "Add", "--from-log", "a.log"]])
def test_one_source_must_be_named(arguments):
    done = run("singleop", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "give one of" in done.stderr


def logged(shape, dtype=1, layout=2, storage=-1, memtype=0, ranges="[]", words=None):
    data = f" , isConst = true, Const Len = {len(words)} , Const data = " if words else ""
    return (
        f"[TensorDesc] DataType = {dtype}, Format = {layout}, StorageFormat = {storage}, "
        f"Shape = {shape}, StorageShape = {shape}, shapeRange = {ranges}, memtype = {memtype}, "
        f"isConst = {int(words is not None)}{data}{''.join(f'{word},' for word in words or ())}"
    )


def descriptor(op, inputs, outputs):
    sides = (("Input", inputs), ("Output", outputs))
    tensors = (f"{side}Desc[{at}]: {t} " for side, each in sides for at, t in enumerate(each))
    return f"OpType: {op}, {''.join(tensors)}"


def refusal(op):
    message = f"[Match][OpModel]MatchOpModel opName = {op} fail from static map or dynamic map."
    return record(message, module="ASCENDCL")


def refused(op, inputs, outputs, attrs=""):
    call = f"OpExecutor::ExecuteAsync aclOp = {descriptor(op, inputs, outputs)}Attr: {{{attrs}}}"
    return record(call, "INFO", module="ASCENDCL") + refusal(op)


def from_log(folder, log, language="en"):
    (folder / "plog.log").write_text(log)
    return describe_refused_calls(
        logscope.diff(folder / "plog.log", lang=language), "plog.log", language
    )


V = logged([4])


@pytest.mark.parametrize(
    ("log", "expected", "notice"),
    [
        (refused("Relu", [V], [V]) * 3, relu(), None),
        (
            refused("ConcatV2", [V, V, logged([], 9, words=[-1, -1])], [logged([8])], "N = 2"),
            entry("ConcatV2", [*[tensor(4, dynamic_input="x")] * 2, const([-1], type="int64", name="concat_dim")], [tensor(8)], attr("N", "int", 2)),
            None,
        ),
        (
            refused("MatMulV2", [V, V, logged([], -1, -1)], [V], "transpose_x1 = True"),
            entry("MatMulV2", [tensor(4), tensor(4), ABSENT], [tensor(4)], attr("transpose_x1", "bool", True)),
            None,
        ),
        (
            refused("LeakyRelu", [V], [V], "negative_slope = 1"),
            entry("LeakyRelu", [tensor(4)], [tensor(4)], attr("negative_slope", "float", 1)),
            "6 digits",
        ),
        (
            refused("Mine", [V], [V], "a = [1, 2], b = 1e-05, c = same"),
            entry("Mine", [tensor(4)], [tensor(4)], attr("a", "list_int", [1, 2]), attr("b", "float", 1e-5), attr("c", "string", "same")),
            "a (list_int), b (float), c (string)",
        ),
        (refused("Relu", [logged([4], ranges="[[1, 8]]")], [V]), relu(shape=[-1], shape_range=[[1, 8]]), "dynamic"),
    ],
    ids=["repeats", "list-and-const", "absent-input", "float", "custom-op", "range"],
)  # fmt: skip
def test_a_refused_call_is_described(tmp_path, log, expected, notice):
    written = from_log(tmp_path, log)
    assert json.loads(written.text) == [expected]
    assert not check(written.text).errors
    assert notice in written.notices[0] if notice else not written.notices


LOADED = record(
    f"Register model. OpModelDef = [OpModelDef] Path: 0_Relu.om, {descriptor('Relu', [V], [V])}"
    ", Attr: {}, isStaticModelWithFuzzCompile: 0",
    "INFO",
    module="ASCENDCL",
)


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (refused("Relu", [logged([4], memtype=1)], [V]), "put input[0] on the device"),
        (refused("Relu", [logged([4], memtype=1)], [logged([4], storage=2)]), "aclSetTensorFormat for output[0]"),
        (refused("Relu", [logged([-1])], [V]), "only fixed shapes"),
        (refused("Relu", [logged([4], dtype=13)], [V]), "dtype STRING"),
        (refused("Relu", [logged([4], layout=47)], [V]), "format NCL"),
        (refused("Relu", [logged([4], words=[])], [V]), "whole value"),
        (refused("Relu", [logged([4], ranges="[[5, 8]]")], [V]), "outside its own range"),
        (refused("Relu", [V], [V], "t = Unknown type 7"), "attribute `t`"),
        (refused("Add", [V], [V]), "needs at least 2"),
        (refused("Relu", [V], [V], "a = 1").replace("1}", ""), "cut short"),
        (LOADED + refused("Relu", [V], [V]), "already agrees"),
        (refusal("Relu"), "ASCEND_GLOBAL_LOG_LEVEL=1"),
        (LOADED, "no call that ACL refused"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)  # fmt: skip
def test_it_says_why_no_description_can_match(tmp_path, log, reason):
    written = from_log(tmp_path, log)
    assert not written.entries
    assert reason in written.notices[0]
    assert from_log(tmp_path, log, "zh").notices[0] != written.notices[0]


def test_the_exit_status_says_whether_anything_was_written(tmp_path):
    done = run("singleop", "--from-log", "-", stdin=refused("Relu", [V], [V]))
    assert (done.returncode, json.loads(done.stdout)) == (0, [relu()])
    done = run("singleop", "--from-log", "-", "-o", tmp_path / "op.json", stdin=refusal("Relu"))
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    with pytest.raises(UsageError, match="no such file"):
        describe_refused_calls(logscope.diff(tmp_path / "none.log", lang="en"), "none.log", "en")


FAILED = "ATC run failed, Please check the detail log, Try 'atc --help' for more information\n"
CONCAT_LOG = f"{FAILED}E14001: Argument [inputs size[2]] for Op [join, optype [Concat]], is invalid. Reason: tensor size is [3].\n"
RESHAPE_LOG = f"{FAILED}EZ9999: Inner Error!\nEZ9999: Call InferShapeAndType for node:Reshape(Reshape) failed[FUNC:Infer][FILE:infershape_pass.cc][LINE:113]\n"


def attached(folder, log, description):
    return attach_description(explain(log), save(folder, description), "en")


def test_the_fault_behind_the_logs_error_comes_first_and_the_entry_is_drawn(tmp_path):
    description = [BROKEN_RESHAPE, BROKEN_CONCAT]
    report = attached(tmp_path, CONCAT_LOG, description)
    first = report.findings[0]
    assert first.id == "singleop-name-repeated"
    assert "E14001" in first.consequences[0].text
    assert len(report.findings) == 6
    assert first.figure[0] == "input[0] concat_dim  float16[2,8,20,20] NCHW"
    assert ids(report)[-2:] == ["format-not-tiled", "reshape-axis"]
    line = text_of(description).split("\n").index('    "op": "Concat",') + 1
    assert first.notes[-1].endswith(f"op.json:{line}")


def test_a_bare_inference_failure_is_traced_to_the_attributes(tmp_path):
    report = attached(tmp_path, RESHAPE_LOG, [BROKEN_CONCAT, BROKEN_RESHAPE])
    assert ids(report)[:2] == ["reshape-axis", "format-not-tiled"]
    assert report.findings[2] == explain(RESHAPE_LOG).findings[0]
    assert "Reshape(axis=1, num_axes=1)" in report.findings[0].figure


def test_a_sound_entry_is_drawn_under_the_logs_own_finding(tmp_path):
    [finding] = attached(tmp_path, RESHAPE_LOG, describe_op("Reshape", "en").text).findings
    assert finding.id == explain(RESHAPE_LOG).findings[0].id
    assert finding.figure[-1] == "output[0] y  float16[8,32] ND"


def test_a_description_does_not_overrule_the_log(tmp_path):
    unrelated = fixture("loader.log")
    assert (
        attached(tmp_path, unrelated, BROKEN_RESHAPE).findings[0] == explain(unrelated).findings[0]
    )
    report = attached(tmp_path, fixture("atc-success.log"), BROKEN_RESHAPE)
    assert (report.status, ids(report)[-2:]) == ("ok", ["format-not-tiled", "reshape-axis"])
    report = attach_description(explain(CONCAT_LOG), str(tmp_path / "none.json"), "en")
    assert (report.findings, report.inputs[-1].unread) == (explain(CONCAT_LOG).findings, True)
