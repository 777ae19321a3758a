"""What `singleop --from-log` writes must match the call, by the rules that `diff` replays.

No atc runs here, so `as_loaded` stands for compiling an entry and loading it into ACL.
"""

import struct

import pytest
from oplogs import Log, op, tensor, verdict

import logscope
from logscope.singleop.from_log import describe_refused_calls

DTYPES = {"float32": 0, "float16": 1, "int32": 3, "int64": 9, "UNDEFINED": -1}
FORMATS = {"NCHW": 0, "ND": 2, "RESERVED": -1}
PACKING = {"float32": "f", "int32": "i", "int64": "q"}
T = tensor()


def words(dtype, values):
    data = struct.pack(f"<{len(values)}{PACKING[dtype]}", *values)
    return struct.unpack(f"<{len(data) // 4}i", data)


def as_loaded(entry):
    def side(key):
        return [
            tensor(
                DTYPES[each["type"]],
                each["shape"],
                FORMATS[each["format"]],
                ranges=each.get("shape_range", ()),
                const=words(each["type"], each["const_value"]) if "is_const" in each else None,
            )
            for each in entry[key]
        ]

    attrs = ", ".join(f"{each['name']} = {each['value']}" for each in entry.get("attr", ()))
    return op(entry["op"], side("input_desc"), side("output_desc"), attrs)


@pytest.mark.parametrize(
    "call",
    [
        op("Add", [tensor(0, (1, 3, 8, 8), 0)] * 2, [tensor(0, (1, 3, 8, 8), 0)]),
        op("ConcatV2", [T, T, tensor(9, (), const=words("int64", [-1]))], [tensor(1, (4, 16))], "N = 2"),
        op("Add", [tensor(0), tensor(0, (1,), const=words("float32", [0.1]))], [tensor(0)]),
        op("MatMulV2", [T, T, tensor(-1, (), -1)], [tensor(1, (8, 8))], "transpose_x1 = True"),
        op("LeakyRelu", attrs="negative_slope = 0.2"),
        op("Mine", attrs="a = [1, 2], b = 1e-05, c = same"),
        op("Relu", [tensor(ranges=[(1, 16), (8, 8)])], [tensor(ranges=[(1, -1), (8, 8)])]),
    ],
    ids=["nchw", "list", "float-const", "absent-input", "float-attr", "custom-op", "range"],
)  # fmt: skip
def test_the_model_of_what_is_written_matches_the_call(call, tmp_path):
    kind = call.removeprefix("OpType: ").partition(",")[0]
    (tmp_path / "plog.log").write_text(str(Log().call(call).refuse(kind)))
    [entry] = describe_refused_calls(logscope.diff(tmp_path / "plog.log"), "plog.log", "en").entries

    def differences():
        dynamic = -1 in entry["input_desc"][0]["shape"]
        found = verdict(Log().load(as_loaded(entry), dynamic=dynamic).call(call).refuse(kind))
        # Told of a refusal that nothing explains, `diff` suspects the attr types that logs omit.
        return [each for each in found if not each.endswith(" attr?")]

    assert differences() == []
    entry["output_desc"][0]["type"] = "int32"
    assert differences() == ["output[0] DataType"]
