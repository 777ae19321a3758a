"""`logscope check` on descriptions, and `--fix`."""

import json
import re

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
    mended,
    relu,
    save,
    tensor,
    text_of,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import run

from logscope.errors import UsageError
from logscope.knowledge.checks import checks
from logscope.messages.templates import facts_in
from logscope.singleop import check_description, fix_description
from logscope.singleop.syntax import parse

T = tensor(4)
X = tensor(4, dynamic_input="x")
AXIS = const([0], name="concat_dim")
TWO = attr("N", "int", 2)
SOUND = text_of(relu())
IMAGE = tensor(1, 3, 8, 8, format="NCHW")
STRIDES, PADS = attr("strides", "list_int", [1] * 4), attr("pads", "list_int", [1] * 4)
TILED = {"format": "NC1HWC0", "shape": [1, 1, 4, 4, 16]}
OFFSET = tensor(4, name="offset_w", type="int8")
SQUARES = [tensor(4, 4, name="x1"), tensor(4, 4, name="x2")]


def conv(*attrs):
    return entry("Conv2D", [IMAGE, IMAGE], [IMAGE], *attrs)


def concat(inputs, *attrs, length=8):
    return entry("Concat", inputs, [tensor(length)], *attrs)


def leaky(kind, value, name="negative_slope"):
    return entry("LeakyRelu", [T], [T], attr(name, kind, value))


def arg_max(kind, value):
    return entry("ArgMaxV2", [T, const([0])], [tensor(type="int64")], attr("dtype", kind, value))


# The one fault, its description, text on the line that is blamed, and the mended description.
FAULTS = [
    ("comment", SOUND.replace('"Relu",', '"Relu", // why'), "// why", SOUND),
    ("comment", "/* two\nlines */" + SOUND, "/* two", SOUND),
    ("comment", SOUND.replace('"Relu",', '"Relu",\n    # why'), "# why", SOUND),
    ("trailing-comma", SOUND.replace("  }\n]", "  },\n]"), "},", SOUND),
    ("comma-missing", SOUND.replace('"Relu",', '"Relu"'), "Relu", SOUND),
    ("odd-character", SOUND.replace('"Relu",', '"Relu"，'), "Relu", SOUND),
    ("odd-character", SOUND.replace(' "Relu"', '\u00a0"Relu"'), "Relu", SOUND),
    ("not-json-spelling", SOUND.replace('"Relu"', "“Relu”"), "Relu", SOUND),
    ("not-json-spelling", SOUND.replace('"Relu"', "'Relu'"), "Relu", SOUND),
    ("not-json-spelling", SOUND.replace('"op"', "op"), "Relu", SOUND),
    ("not-json-spelling", text_of(relu(is_const=False)).replace("false", "False"), "False", relu(is_const=False)),
    ("json-invalid", SOUND.replace('"Relu"', "Relu"), "Relu", None),
    ("json-invalid", SOUND.replace('"Relu"', '"Relu'), "Relu", None),
    ("json-invalid", SOUND.replace('"Relu"', "NaN"), "NaN", None),
    ("json-invalid", SOUND.replace('"Relu"', r'"\ud800"'), "ud800", None),
    ("json-cut-short", SOUND[:-1], "}", None),
    ("text-after-end", SOUND + "\n[1]", "[1]", None),
    ("key-repeated", SOUND.replace('"op"', '"op": "Abs",\n"op"'), "Abs", None),
    ("not-an-array", json.dumps(relu()), "{", relu()),
    ("not-a-description", '{"model": "resnet"}', "{", None),
    ("not-a-description", "[1, 2]", "[", None),
    ("nothing-to-build", "[]", "[", None),
    ("op-missing", relu() | {"op": ""}, '"op"', None),
    ("entry-skipped", [relu() | {"compile_flag": 1}, relu()], "compile_flag", None),
    ("key-missing", entry("Relu", [{"shape": [4], "type": "float"}], [T]), "{", None),
    ("key-unknown", relu(param_type="required"), "param_type", None),
    ("key-unknown", relu(isConst=False), "isConst", relu(is_const=False)),
    ("key-inputs-only", entry("Relu", [T], [tensor(4, is_const=True)]), "is_const", None),
    ("value-wrong-kind", relu(shape="4,4"), "4,4", None),
    ("value-wrong-kind", relu(shape=["4"]), "shape", relu()),
    ("value-wrong-kind", relu(is_const=0), "is_const", relu(is_const=False)),
    ("value-wrong-kind", entry("Relu", T, [T]), "input_desc", relu()),
    ("value-wrong-kind", leaky("float", "0.5"), "0.5", leaky("float", 0.5)),
    ("number-truncated", relu(shape=[4.5]), "shape", None),
    ("file-name-unused", relu() | {"name": "/a/Relu"}, "/a/", None),
    ("file-name-repeated", [relu() | {"name": "r"}] * 2, '"r"', None),
    ("dtype-unknown", relu(type="fp16"), "fp16", relu()),
    ("dtype-unknown", relu(type="DT_FLOAT"), "DT_FLOAT", relu(type="float32")),
    ("dtype-unknown", relu(type="int"), '"int"', None),
    ("format-unknown", relu(format="FORMAT_ND"), "FORMAT_ND", relu()),
    ("format-unknown", relu(format="C1HWNCoC0"), "C1HW", None),
    ("placeholder-half", relu(format="RESERVED"), "RESERVED", None),
    ("output-absent", entry("Relu", [T], [ABSENT]), "UNDEFINED", None),
    ("unknown-rank-mixed", relu(shape=[-2, 4]), "shape", None),
    ("unknown-rank-range", relu(shape=[-2], shape_range=[[1, 2]]), "shape_range", None),
    ("range-count", relu(shape=[-1]), "shape", None),
    ("range-count", relu(shape=[-1, 4], shape_range=[[1, 9], [4, 4]]), "shape_range", relu(shape=[-1, 4], shape_range=[[1, 9]])),
    ("range-count", relu(shape=[-1, 4], shape_range=[[1, 9], [1, 4]]), "shape_range", None),
    ("range-not-pair", relu(shape=[-1], shape_range=[[1]]), "shape_range", None),
    ("range-empty", relu(shape=[-1], shape_range=[[8, 2]]), "shape_range", None),
    ("dim-negative", relu(shape=[-3], shape_range=[[1, 2]]), "shape", None),
    ("tensor-too-large", relu(shape=[65536, 65536]), "shape", None),
    ("format-rank", relu(format="NCHW", shape=[1, 2, 3, 4, 5]), "NCHW", None),
    ("format-not-tiled", relu(format="NC1HWC0", shape=[1] * 5), "NC1HWC0", relu(shape=[1] * 5)),
    ("format-not-tiled", relu(format="FRACTAL_NZ", origin_format="ND"), "NZ", None),
    ("origin-missing", relu(**TILED), "NC1HWC0", None),
    ("name-overwritten", concat([AXIS, X | {"name": "left"}, X], TWO), "left", None),
    ("const-not-array", relu(**const(7)), "const_value", relu(**const([7]))),
    ("const-not-array", relu(**const(7, 3)), "const_value", None),
    ("const-without-value", relu(is_const=True), "is_const", None),
    ("const-not-marked", relu(const_value=[1, 2, 3, 4]), "const_value", None),
    ("const-dtype", relu(**const([1], type="bfloat16")), "const_value", None),
    ("const-length", relu(**const([1, 2], 3)), "const_value", None),
    ("const-overflow", relu(**const([300], type="int8")), "const_value", None),
    ("attr-name-empty", relu(attr("", "int", 1)), '""', None),
    ("attr-type-unknown", conv(attr("strides", "ListInt", [1] * 4), PADS), "ListInt", conv(STRIDES, PADS)),
    ("attr-repeated", conv(STRIDES, PADS, PADS), "pads", None),
    ("data-type-value", arg_max("data_type", "int32"), '"value"', arg_max("data_type", "DT_INT32")),
    ("op-unknown", relu() | {"op": "MyOwnOp"}, "MyOwnOp", None),
    ("op-unknown", relu() | {"op": "ReLU"}, "ReLU", relu()),
    ("op-unknown", relu() | {"op": "Gemm"}, "Gemm", None),
    ("too-few-tensors", entry("Add", [T], [T]), "input_desc", None),
    ("too-few-tensors", entry("Add", [T, ABSENT], [T]), "input_desc", None),
    ("too-few-tensors", entry("Relu", [T], []), "output_desc", None),
    ("too-many-tensors", entry("Relu", [T, T], [T]), "{", None),
    ("tensor-order", concat([X, X, AXIS], TWO), "concat_dim", concat([AXIS, X, X], TWO)),
    ("tensor-order", entry("MatMul", SQUARES[::-1], [T]), "x1", entry("MatMul", SQUARES, [T])),
    ("optional-input-skipped", entry("MatMulV2", [*SQUARES, OFFSET], [T]), "offset_w", entry("MatMulV2", [*SQUARES, ABSENT, OFFSET], [T])),
    ("required-input-absent", entry("MatMul", [T, ABSENT, T], [T]), "UNDEFINED", None),
    ("name-repeated", entry("Add", [T | {"name": "a"}] * 2, [T]), '"a"', entry("Add", [T | {"name": "x1"}, T | {"name": "x2"}], [T])),
    ("name-repeated", entry("MyOwnOp", [T], [T | {"name": "a"}] * 2), '"a"', None),
    ("input-unnamed", concat([const([0]), T, T], TWO), "{", concat([AXIS, X, X], TWO)),
    ("input-unnamed", concat([AXIS, T | {"name": "x1"}, T | {"name": "x0"}], TWO), "x1", None),
    ("no-such-list", relu(dynamic_input="x"), "dynamic_input", None),
    ("lists-unclear", entry("DynamicStitch", [T, T], [T]), "input_desc", None),
    ("list-empty", concat([AXIS]), "input_desc", None),
    ("dtype-not-listed", relu(type="bool"), "bool", None),
    ("dtypes-differ", entry("Gcd", [tensor(type="int32"), tensor(type="int64")], [tensor(type="int32")]), "int64", None),
    ("attr-missing", conv(STRIDES), '"attr"', None),
    ("attr-missing", conv(STRIDES, PADS | {"name": "pad"}), '"pad"', conv(STRIDES, PADS)),
    ("attr-unwritable", entry("Unstage", [], [T]), "Unstage", None),
    ("attr-unknown", leaky("float", 0.1, "alpha"), "alpha", None),
    ("attr-type", leaky("int", 1), '"int"', leaky("float", 1)),
    ("attr-type", conv(attr("strides", "int", 1), PADS), '"int"', None),
    ("attr-type-doubtful", arg_max("int", 9), '"int"', None),
    ("count-wrong", concat([AXIS, X, X], attr("N", "int", 3)), "3", concat([AXIS, X, X], TWO)),
    ("count-missing", concat([AXIS, X, X]), "Concat", concat([AXIS, X, X], TWO)),
    ("count-wrong", entry("Unpack", [T], [T, T], attr("num", "int", 3)), "3", entry("Unpack", [T], [T, T], attr("num", "int", 2))),
    ("reshape-axis", entry("Reshape", [T, tensor(1, type="int32")], [T], attr("axis", "int", 1)), "axis", None),
    ("reshape-size", entry("Reshape", [T, const([5], 1)], [tensor(5)]), "shape", None),
    ("concat-axis", concat([const([1], name="concat_dim"), X, X], TWO), "const_value", None),
    ("concat-shapes", concat([AXIS, X, X | {"shape": [1, 4]}], TWO), "shape", None),
    ("output-shape", concat([AXIS, X, X], TWO, length=9), "shape", None),
]  # fmt: skip
OF_BYTES = {"bom", "encoding", "bytes-not-utf8"}


@pytest.mark.parametrize(("kind", "wrong", "blamed", "right"), FAULTS, ids=[f[0] for f in FAULTS])
def test_each_fault_is_found_at_its_line_and_mended_only_if_plain(kind, wrong, blamed, right):
    for language in ("en", "zh"):
        findings = check(wrong, language).findings
        [found] = [f for f in findings if f.id != "singleop-op-unknown" or kind == "op-unknown"]
        assert found.id == f"singleop-{kind}"
        assert blamed in text_of(wrong).split("\n")[found.location.line - 1]
        assert "?" not in re.sub(r"`[^`]*`", "", found.title + found.cause) + found.title
        assert found.fixes
    if right is None:
        assert mended(wrong) == text_of(wrong)
    elif isinstance(right, str):
        assert mended(wrong) == right
    else:
        assert json.loads(mended(wrong)) == [right]
        assert not check(right).findings


def test_every_rule_is_tried_and_has_the_same_facts_in_both_languages():
    rules = checks("singleop")
    assert {f"singleop-{kind}" for kind in {f[0] for f in FAULTS} | OF_BYTES} == set(rules)
    for rule in rules.values():
        english, chinese = (set(facts_in(str(rule.text[language]))) for language in ("en", "zh"))
        assert english == chinese, rule.id


@pytest.mark.parametrize(
    "sound",
    [
        relu(type="FLOAT", format="nd"),
        relu(shape=[-2]),
        relu(shape=[-1, 4, -1], shape_range=[[0, 8], [2, -1]]),
        relu(format="NHWC"),
        relu(**TILED, origin_format="NCHW", origin_shape=[1, 16, 4, 4]),
        [{"compile_flag": 1}, relu()],
        entry("MatMulV2", [T, T, ABSENT, ABSENT], [T]),
        entry("MatMulV2", [*SQUARES, ABSENT, OFFSET], [T]),
        # Names are free: that `x1` is the first input's name in the signature proves nothing.
        entry("Sub", [T | {"name": "x0"}, T | {"name": "x1"}], [T]),
        concat([AXIS, T | {"name": "x0"}, T | {"name": "x1"}], TWO),
        concat([AXIS, X], length=4),
        entry("ConcatV2", [X, X, const([-1], name="concat_dim")], [tensor(8)], TWO),
        entry("Reshape", [T, const([-1, 2], 2)], [tensor(2, 2)], attr("axis", "int", 0)),
    ],
)
def test_sound_descriptions_get_no_finding(sound):
    assert ids(check(sound)) == []


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        ("[,]", "E10025"),
        (json.dumps(relu()), "E10026"),
        (relu(type="half"), "E10027"),
        (relu(attr("", "int", 1)), "E10029"),
        (leaky("Float", 1), "E10030"),
        (relu(shape=4), "E10032"),
        (relu(**const([1], type="bool")), "E13006"),
        (relu(shape=[-1]), "E13014"),
    ],
)
def test_what_atc_refuses_has_the_code_that_it_would_give(wrong, code):
    assert code in check(wrong).errors[0].codes


def test_the_concat_has_four_faults():
    report = check(BROKEN_CONCAT)
    assert ids(report) == ["name-repeated", "const-not-array", "tensor-order", "count-wrong"]
    assert report.errors == report.findings
    assert report.findings[0].codes == ["E14001"]
    [fixed] = json.loads(mended(BROKEN_CONCAT))
    member = tensor(2, 8, 20, 20, format="NCHW", dynamic_input="x")
    assert fixed["input_desc"] == [const([1], name="concat_dim"), member, member]
    assert fixed["attr"] == [TWO]


def test_the_reshape_has_two_faults():
    assert ids(check(BROKEN_RESHAPE)) == ["format-not-tiled", "reshape-axis"]
    [fixed] = json.loads(mended(BROKEN_RESHAPE))
    assert (fixed["output_desc"][0]["format"], fixed["attr"]) == ("ND", [])


def test_an_axis_on_the_wrong_side_is_told_by_dtypes_when_nothing_is_named():
    report = check(concat([T, T, const([0])], TWO))
    assert [(f.id, f.confidence) for f in report.errors] == [("singleop-tensor-order", "medium")]


def test_a_placeholder_for_an_empty_list_is_not_called_an_error():
    lists = [tensor(4, dynamic_input=name) for name in ("x", "weight")]
    group_list = tensor(4, name="group_list", type="int64")
    assert not check(entry("GroupedMatmul", [*lists, *[ABSENT] * 5, group_list], [T])).errors


def test_faults_of_every_stage_come_in_one_pass():
    text = text_of([BROKEN_CONCAT, relu(type="half")]).replace('"join"', '"join", // ours')
    assert len(check(text).errors) == 7
    assert not check(mended(text)).findings


def test_a_misspelt_key_is_mended_before_what_it_seemed_to_lack():
    wrong = concat([AXIS, X, X]) | {"attrs": [TWO]}
    assert json.loads(mended(wrong)) == [concat([AXIS, X, X], TWO)]


def test_mending_keeps_the_layout():
    def layout(text):
        return text.replace("  ", "\t").replace("\n", "\r\n")

    assert mended(layout(text_of(relu(type="half")))) == layout(SOUND)


@pytest.mark.parametrize(
    ("encoding", "named", "kind", "status"),
    [("utf-8-sig", "utf-8", "bom", 0), ("utf-16", "utf-8", "encoding", 1), ("gbk", "gbk", "encoding", 1)],
)  # fmt: skip
def test_other_encodings_are_named_and_mended(tmp_path, encoding, named, kind, status):
    text = SOUND.replace('"format"', '"name": "输入", "format"', 1)
    (tmp_path / "op.json").write_bytes(text.encode(encoding))
    report = check_description(str(tmp_path / "op.json"), "en", named)
    assert (ids(report), report.exit_status) == ([kind], status)
    fix_description(str(tmp_path / "op.json"), str(tmp_path / "new.json"), "en", named)
    assert (tmp_path / "new.json").read_bytes() == text.encode()


def test_bytes_that_cannot_be_read_are_not_saved_as_something_else(tmp_path):
    (tmp_path / "op.json").write_bytes(SOUND.replace("Relu", "算子").encode("gbk"))
    assert "bytes-not-utf8" in ids(check_description(str(tmp_path / "op.json"), "en"))
    with pytest.raises(UsageError, match="--encoding gbk"):
        fix_description(str(tmp_path / "op.json"), str(tmp_path / "new.json"), "en")
    assert not (tmp_path / "new.json").exists()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (None, "no such file"),
        (b" \n", "empty"),
        (b"\x08\x07\x12\x00" * 50, "binary"),
        (b"[" * 5000, "nested"),
        (b"[" * (17 << 20), "16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_gets_no_verdict(tmp_path, data, reason):
    if data:
        (tmp_path / "op.json").write_bytes(data)
    report = check_description(str(tmp_path / "op.json"), "en")
    assert report.exit_status == 2
    assert reason in report.inputs[0].skipped


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 3)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from(["x", "ND", "int", "RESERVED", "UNDEFINED", "1", "true", "", "a\n“b”"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*T, "name"]), inner)
    ),
    max_leaves=6,
)


@given(VALUES, st.sampled_from([None, 2]))
def test_the_parser_agrees_with_the_standard_one(value, indent):
    faults = []
    assert parse(json.dumps(value, indent=indent, ensure_ascii=False), faults)[0] == value
    assert not faults


def places_in(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key])


@settings(max_examples=200)
@given(st.data())
def test_any_change_is_judged_and_mending_leaves_json_with_nothing_more_to_mend(data):
    description = json.loads(text_of([BROKEN_CONCAT, BROKEN_RESHAPE]))
    for _ in range(2):
        places = list(places_in(description))
        node, key = places[data.draw(st.integers(0, len(places) - 1))]
        node[key] = data.draw(VALUES)
    text = mended(description)
    assert isinstance(json.loads(text), list)
    assert check(text).notices == []


def test_the_command_shows_every_fault_and_json_for_programs(tmp_path):
    path = save(tmp_path, BROKEN_CONCAT, "description")
    shown = run("check", path)
    assert (shown.returncode, shown.stdout.count("= help:")) == (1, 4)
    piped = run("check", "-", "--format", "json", stdin=text_of(BROKEN_CONCAT))
    assert json.loads(piped.stdout)["findings"][0]["location"] == {"file": "-", "line": 25}


def test_fix_shows_the_change_and_leaves_the_input_alone(tmp_path):
    path = save(tmp_path, BROKEN_CONCAT)
    done = run("check", path, "--fix", "-o", tmp_path / "new.json")
    assert done.returncode == 0
    assert '-        "value": 1\n+        "value": 2\n' in done.stdout
    assert (tmp_path / "new.json").read_text() == mended(BROKEN_CONCAT)
    (tmp_path / "link.json").symlink_to(path)
    with pytest.raises(UsageError, match="never overwrites"):
        fix_description(path, str(tmp_path / "link.json"), "en")
    diff, report = fix_description(path, None, "en")
    assert (bool(diff), report.exit_status) == (True, 1)
    assert (tmp_path / "op.json").read_text() == text_of(BROKEN_CONCAT)


def test_a_files_text_stays_text_in_a_terminal(tmp_path):
    path = save(tmp_path, "// \x1b[2J\n" + text_of(relu() | {"op": "\x1b[31m"}))
    done = run("check", path, "--fix")
    assert "[2J" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


@pytest.mark.parametrize("options", [["-o", "new.json"], ["--soc_version=Ascend310P3"]])
def test_options_that_would_do_nothing_are_refused(tmp_path, options):
    done = run("check", save(tmp_path, relu()), *options)
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize(
    ("description", "fault"),
    [
        (relu(format="FRACTAL_NZ", shape=[32, 32]), "format-not-tiled"),
        (relu(format="NC1HWC0", shape=[1, 32, 8, 8]), "format-not-tiled"),
        (relu(_is_const=True), "key-unknown"),
        (relu() | {"//attr": [attr("a", "int", 1)]}, "key-unknown"),
        (entry("ROIPooling", [T, T], [T], attr("pooled_x", "int", 2)), "attr-missing"),
    ],
    ids=["nz", "logical-shape", "key-switched-off", "key-commented-out", "two-near-attrs"],
)
def test_a_fault_with_several_answers_is_not_mended(description, fault):
    assert fault in ids(check(description))
    assert mended(description) == text_of(description)
