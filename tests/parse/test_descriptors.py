"""Descriptors are read back as printed, and a cut never makes a difference."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from oplogs import Log, definition, diff, op, tensor

from logscope.opmatch.compare import Release, mismatches
from logscope.opmatch.values import const_text
from logscope.parse.attrs import parse_attrs
from logscope.parse.descriptors import TensorDesc, parse_op
from logscope.parse.keys import common_reading, parse_key

SIZES = st.integers(0, 5000)
TENSORS = st.fixed_dictionaries(
    {
        "dtype": st.integers(-1, 41),
        "form": st.integers(-1, 54),
        "storage": st.integers(-1, 54),
        "shape": st.lists(SIZES, max_size=5).map(tuple),
        "ranges": st.lists(st.tuples(SIZES, st.integers(-1, 5000)), max_size=3).map(tuple),
        "memtype": st.integers(0, 2),
        "const": st.none() | st.lists(st.integers(-(2**31), 2**31 - 1), max_size=4).map(tuple),
    }
)
NUMBERS = st.integers(-99, 9999) | st.floats(width=32).map(lambda x: f"{x:g}")
VALUES = st.one_of(
    NUMBERS.map(str),
    st.sampled_from(
        ["True", "False", "", "SAME", "ij,jk->ik", '{"a": 1, "b": [2]}', "{}", "{}, A = {}"]
    ),
    st.lists(NUMBERS, max_size=4).map(lambda items: f"[{', '.join(map(str, items))}]"),
    st.just("[[1, 2], [3]]"),
)
ATTRS = st.dictionaries(st.from_regex(r"[a-z][a-z_0-9]{0,8}", fullmatch=True), VALUES, max_size=5)
OPS = st.tuples(st.lists(TENSORS, max_size=4), st.lists(TENSORS, min_size=1, max_size=2), ATTRS)


def printed(inputs, outputs, attrs):
    pairs = ", ".join(f"{name} = {value}" for name, value in sorted(attrs.items()))
    return op("Add", [tensor(**t) for t in inputs], [tensor(**t) for t in outputs], pairs)


def expected(t):
    const = t["const"]
    return TensorDesc(
        *(t["dtype"], t["form"], t["storage"], t["shape"], (), t["ranges"], t["memtype"]),
        *(int(const is not None), len(const) if const else None, const or ()),
    )


@given(OPS)
def test_printed_and_parsed_is_unchanged(parts):
    inputs, outputs, attrs = parts
    assume(not re.search(r"A = \{\}, \w+ = \{\}", printed(*parts)))  # it reads as one template
    for text in (printed(*parts), definition(printed(*parts))):
        parsed = parse_op(text)
        assert parsed.inputs == tuple(map(expected, inputs))
        assert parsed.outputs == tuple(map(expected, outputs))
        assert parsed.attrs == attrs
        assert parsed.all_inputs and parsed.all_outputs and parsed.all_attrs


def test_an_empty_attr_after_a_template():
    assert parse_attrs("a = {}, A = {}, b = ", whole=True) == {"a": "{}, A = {}", "b": ""}


@settings(max_examples=40)
@given(OPS, st.sampled_from([True, None]))
def test_a_cut_at_any_byte_makes_no_difference(parts, known_cut):
    call = printed(*parts)
    whole = parse_op(call)
    for text in (call, definition(call)):
        for length in range(len(text)):
            # With no record length to go by, a cut after a string's own brace looks like the end.
            if known_cut is None and text[:length].rstrip('" ').endswith("}"):
                continue
            if cut := parse_op(text[:length], known_cut):
                for pair in ((cut, False, whole), (whole, False, cut)):
                    assert not mismatches(*pair, Release(True, True, True)), text[:length]


@settings(max_examples=60)
@given(OPS, st.integers(0, 700), st.booleans())
def test_a_record_cut_anywhere_is_never_blamed(parts, padding, trimmed):
    text = printed(*parts)
    log = Log().load(text, "p" * padding + ".om")
    log.say(f"{'F' * padding}: OpExecutor::ExecuteAsync aclOp = {text}").refuse()
    lines = [line.rstrip() if trimmed else line for line in log.lines]
    [failure] = diff("\n".join(lines)).failures
    assert not any(difference.certain for difference in failure.differences)
    assert failure.unseen


def test_strings_with_commas_names_and_unpaired_brackets():
    assert parse_attrs("b = x = {}, a = {}, c = [y, d = 1", whole=True) == {
        "b": "x = {}, a = {}",
        "c": "[y",
        "d": "1",
    }


def test_a_range_that_lost_its_brackets():
    text = op(inputs=[tensor(shape=[256], ranges=[(256, 256)])]).replace("[[256, 256]]", "256, 256")
    assert parse_op(text).inputs[0].ranges == ((256, 256),)


def test_a_key_has_two_readings_only_where_its_third_number_may_be_a_format():
    first, second = parse_key("2~9_2_2_-2_false_0|9_2_true_1|")
    assert [(t.storage_format, t.shape) for t in first] == [(-1, (2, -2)), (2, (-2,))]
    assert common_reading(first).shape is None
    assert common_reading(second) == TensorDesc(9, 2, -1, (), memtype=1, is_const=1)
    assert parse_key("2~9_2_2_-2_false_0|9_2") is None


@pytest.mark.parametrize(
    ("dtype", "words", "text"),
    [
        (9, (2, 0, -1, -1), "[2, -1]"),
        (0, (1065353216,), "[1]"),
        (1, (0x40003C00,), "[1, 2]"),
        (27, (0x40003F80,), "[1, 2]"),
        (4, (-1,), "[255, 255, 255, 255]"),
        (13, (65,), "[0x00000041]"),
    ],
)
def test_constants_are_decoded_by_dtype(dtype, words, text):
    assert const_text(TensorDesc(dtype, const_words=len(words), const_data=words)) == text
