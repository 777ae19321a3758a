"""om files. They are reconstructed here from the format, byte by byte."""

import json
import struct

import pytest
from models import ids
from support import explain, run

from logscope.attaching import attach_sources
from logscope.onnx.om_report import check_om

OTHER_CHIP = "[ERROR] RUNTIME(7,app):2026-01-05-10:00:00.000.001 [a.cc:1]7 Run:ModelCheckArchVersion failed, omArchVersion=1, archType=2\n"


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def desc(dtype, *dims):
    return field(2, dtype) + field(3, field(1, b"".join(map(varint, dims)))) + field(4, b"NCHW")


def attr(key, value):
    return field(11, field(1, key) + field(2, value))


def om(wide=False, command=b"atc --model=a.onnx"):
    data = field(1, b"images") + field(2, b"Data") + field(34, desc(1, 1, 3, 8, 8))
    result = field(2, b"NetOutput") + field(33, desc(7, -1, 4))
    model = field(7, field(6, data) + field(6, result))
    model += attr(b"soc_version", field(2, b"Ascend310P3")) + attr(
        b"atc_cmdline", field(2, command)
    )
    model += attr(b"attr_model_out_nodes_name", field(1, field(2, b"head:0:boxes")))
    count, entry = ("<I4x", "<I4xQQ") if wide else ("<I", "<III")
    body = (
        struct.pack(count, 2) + struct.pack(entry, 1, 0, 5) + struct.pack(entry, 0, 5, len(model))
    )
    body += b"\xff" * 5 + model
    header = bytearray(256)
    struct.pack_into("<4sII", header, 0, b"IMOD", 256, 0x20000000)
    struct.pack_into("<Q" if wide else "<I", header, 184 if wide else 76, len(body))
    return bytes(header) + body


def saved(folder, data):
    (path := folder / "net.om").write_bytes(data)
    return str(path)


@pytest.mark.parametrize("wide", [False, True])
def test_both_partition_tables_are_read(wide, tmp_path):
    found = check_om(saved(tmp_path, om(wide)), "en").om
    assert (found.soc_version, found.atc_command) == ("Ascend310P3", "atc --model=a.onnx")
    assert [(end.name, str(end.tensor), end.bytes) for end in found.inputs + found.outputs] == [
        ("images", "float32[1,3,8,8]", 768),
        ("head:0:boxes", "int32[-1,4]", None),
    ]


def test_a_cut_or_damaged_file_never_passes(tmp_path):
    whole = om()
    for length in range(0, len(whole), 17):
        assert ids(check_om(saved(tmp_path, whole[:length]), "en")) == ["om-length-wrong"]
    for data in (whole[:256] + b"\xff" * (len(whole) - 256), b"<html>"):
        assert check_om(saved(tmp_path, data), "zh").exit_status == 2


@pytest.mark.parametrize(
    ("soc", "found"),
    [("Ascend310P3", []), ("Ascend310P1", ["om-chip-variant"]), ("Ascend310B4", ["om-chip-differs"])],
)  # fmt: skip
def test_against_a_chip(soc, found, tmp_path):
    assert ids(check_om(saved(tmp_path, om()), "en", soc)) == found


def test_a_size_mismatch_names_the_input(tmp_path):
    path = saved(tmp_path, om())
    line = "[ERROR] Check input size failed, index 0, user size 192, op size {}.\n"
    [finding] = explain(line.format(800), model=path).errors
    assert "`images`: float32[1,3,8,8], 768 bytes; the buffer has 192" in finding.notes[-1]
    assert "is it the om that was run?" in explain(line.format(99), model=path).errors[0].notes[-1]


def test_a_chip_mismatch_names_both_chips(tmp_path):
    path, report = saved(tmp_path, om()), explain(OTHER_CHIP)
    assert attach_sources(report, "en", path).errors[0].notes[-1].endswith("for Ascend310P3")
    [note] = attach_sources(report, "en", path, chip="Ascend310B4").errors[0].notes[-1:]
    assert note.endswith("built for Ascend310P3, and the chip is Ascend310B4")


def test_from_the_shell_its_text_stays_text(tmp_path):
    path = saved(tmp_path, om(command=b"atc \x1b[2J[bold] \xff"))
    done = run("check", path)
    assert (done.returncode, "\x1b" in done.stdout, "[bold]" in done.stdout) == (0, False, True)
    described = json.loads(run("check", path, "--format", "json").stdout)["om"]
    assert described["inputs"][0]["shape"] == [1, 3, 8, 8]
