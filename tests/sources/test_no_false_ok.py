"""Input that was cut, packed, mis-encoded or pasted gives its finding, or says why not."""

import html
import io
import json
import tarfile
import tracemalloc

import pytest
from support import EXPECTED, ROOT, explain, fixture, run

import logscope
from logscope.knowledge import builtin_library
from logscope.reading.sources import scanner_for
from logscope.scan.wrapping import join_wrapped_lines
from logscope.singleop import check_description

NAMES = ["atc-no-parser.log", "atc-concat.log", "plog-kernel-fault.log"]
CRASH = "加载模型\n段错误 (核心已转储)\n"


def titles(log, **options):
    return [finding.title for finding in explain(log, **options).errors]


def healthy_tar():
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name in ("a.log", "b.log"):
            (member := tarfile.TarInfo(name)).size = 6
            archive.addfile(member, io.BytesIO(b"hello\n"))
    return data.getvalue()


@pytest.mark.parametrize("size", [*range(300, 2560, 113), 512, 1024, 1536, 2048])
def test_a_tar_that_is_cut_anywhere_is_not_read(size):
    assert explain(healthy_tar()[:size]).status == "unread"


def test_a_whole_tar_is_read_and_a_damaged_header_is_not():
    data = healthy_tar()
    assert explain(data).status == "ok"
    assert explain(data[:1024] + b"x" * 200 + data[1224:]).status == "unread"


@pytest.mark.parametrize(
    ("name", "magic", "kind"),
    [
        ("a.bin", b"7z\xbc\xaf\x27\x1c", "7z"),
        ("a", b"Rar!\x1a\x07", "rar"),
        ("a.7z.002", b"", "7z"),
    ],
)
def test_an_archive_that_cannot_be_opened_is_named(tmp_path, name, magic, kind):
    (tmp_path / name).write_bytes(magic + bytes(range(256)))
    (tmp_path / "healthy.log").write_text("hello\n")
    for target in (tmp_path, tmp_path / name):
        report = logscope.explain(target, lang="en")
        assert report.status == "unread"
        assert f"archive ({kind}" in report.inputs[0].skipped


@pytest.mark.parametrize("data", [b"", bytes(9000), b"<!DOCTYPE html><p>Sign in</p>"])
def test_a_failed_download_is_not_read(tmp_path, data):
    (tmp_path / "logs.zip").write_bytes(data)
    (tmp_path / "healthy.log").write_text("hello\n")
    assert logscope.explain(tmp_path).status == "unread"
    assert explain(healthy_tar()[:1024] + bytes(100_000)).status == "unread"


@pytest.mark.parametrize("padding", [0, 50_000])
def test_a_failure_in_gbk_is_not_ok(padding):
    log = ("plain output\n" * padding + CRASH + "plain output\n" * padding).encode("gbk")
    report = explain(log)
    assert report.status == "unread"
    assert "--encoding gbk" in report.inputs[0].skipped
    assert titles(log, encoding="gbk") == titles(CRASH) != []


def test_other_text_that_did_not_decode():
    healthy = explain("正在加载模型文件\n加载完成\n".encode("gbk"))
    assert (healthy.status, "--encoding" in healthy.notices[0]) == ("ok", True)
    appended = b"plain output\n" * 1000 + fixture("loader.log").encode("utf-16le")
    assert "--encoding utf-16le" in explain(appended).inputs[0].skipped
    assert explain(fixture("loader.log"), encoding="utf-16").status == "unread"


@pytest.mark.parametrize("wrapping", ['{{"level": "ERROR", "message": "no {}"}}', '     "no {}",'])
def test_half_a_surrogate_costs_nothing(wrapping):
    log = wrapping.format("\\udcca") + "\n" + fixture("atc-no-parser.log")
    done = run("explain", "--format", "json", stdin=log)
    assert json.loads(done.stdout)["findings"][0]["id"] == "op-no-parser"


@pytest.mark.parametrize("width", [80, 93, 120])
@pytest.mark.parametrize("name", NAMES)
def test_a_log_copied_from_a_terminal(name, width):
    lines = fixture(name).splitlines()
    rows = [line[at : at + width] for line in lines for at in range(0, len(line) or 1, width)]
    for copied in (rows, map(str.rstrip, rows), [row.ljust(width) for row in rows]):
        assert titles("\n".join(copied)) == titles(fixture(name))
    if width == 80:
        assert titles("\n".join(["can anyone help? " * 9, *rows])) == titles(fixture(name))


def test_logs_that_no_terminal_wrapped_are_seldom_taken_to_be():
    logs = [b"\n" + file.read_bytes() for file in ROOT.glob("corpus/*/*/input.log")]
    words = scanner_for(builtin_library()).words
    joined = [log for log in logs if list(join_wrapped_lines(iter([log]), words)) != [log]]
    assert len(joined) < len(logs) / 200


@pytest.mark.parametrize("name", EXPECTED)
def test_a_log_copied_from_a_web_page(name):
    log = fixture(name)
    page = html.escape(log).replace("  ", "&nbsp;\xa0").replace("\n", "<br>\n")
    assert titles(page) == titles(html.escape(html.escape(log))) == titles(log)


def test_a_long_constant_takes_memory_in_step_with_its_file(tmp_path):
    size = 300_000
    tensor = {"format": "ND", "shape": [size], "type": "int32"}
    constant = tensor | {"is_const": True, "const_value": [1] * size}
    entry = {"op": "Add", "input_desc": [constant, tensor], "output_desc": [tensor]}
    (path := tmp_path / "op.json").write_text(json.dumps([entry]))
    tracemalloc.start()
    status = check_description(str(path), "en").status
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (status, peak < 40 * path.stat().st_size) == ("ok", True)
