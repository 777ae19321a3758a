import bz2
import gzip
import io
import lzma
import os
import random
import sys
import tarfile
import zipfile

import pytest
from support import errors, explain, fixture

import logscope
from logscope.sources import opener

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

LOG = fixture("atc-no-parser.log").encode()
FOUND = [("op-no-parser", 4)]
FILLER = random.Random(1).randbytes(400_000).hex("\n", 40).encode()
BINARY = random.Random(2).randbytes(5000)
COMPRESSORS = pytest.mark.parametrize("module", [gzip, bz2, lzma, zstd])


def tar(**members):
    whole = io.BytesIO()
    with tarfile.open(fileobj=whole, mode="w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return whole.getvalue()


def zipped(**members):
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return whole.getvalue()


@COMPRESSORS
def test_compression_is_known_by_content(module):
    assert errors(explain(module.compress(LOG))) == FOUND


@COMPRESSORS
def test_concatenated_streams(module):
    assert errors(explain(module.compress(LOG[:50]) + module.compress(LOG[50:]))) == FOUND


@COMPRESSORS
def test_a_cut_file_is_named_and_its_start_diagnosed(module):
    report = explain(module.compress(LOG + FILLER * 2)[:-100])
    assert errors(report) == FOUND
    assert "cut short" in report.inputs[0].skipped
    assert explain(module.compress(b"fine\n" * 100)[:-5]).status == "unread"


@pytest.mark.parametrize("pack", [tar, zipped, lambda **members: gzip.compress(tar(**members))])
def test_archives(tmp_path, pack):
    path = tmp_path / "bundle"
    path.write_bytes(pack(model=BINARY, atc=gzip.compress(LOG)))
    for report in (logscope.explain(path), explain(path.read_bytes())):
        assert errors(report) == FOUND
        assert report.errors[0].location.file.endswith("!atc")
    assert os.listdir(tmp_path) == ["bundle"]


def test_nested_archives():
    report = explain(zipped(outer=tar(inner=zipped(log=LOG))))
    assert report.errors[0].location.file == "-!outer!inner!log"


@pytest.mark.parametrize("length", [1024, 1100, 3000])
def test_a_cut_tar_is_never_ok(length):
    assert explain(tar(first=b"fine\n", second=b"fine\n" * 1000)[:length]).status == "unread"


def test_a_cut_zip_is_named():
    assert "cut short" in explain(zipped(log=LOG)[:-30]).inputs[0].skipped


def test_limits_are_refused_by_name(monkeypatch):
    data = LOG
    for _ in range(opener.MOST_LAYERS + 1):
        data = gzip.compress(data)
    assert "layers deep" in explain(data).inputs[0].skipped
    monkeypatch.setattr(opener, "MOST_BUFFERED_ZIP_MB", 0)
    assert "name it as a file" in explain(zipped(log=LOG)).inputs[0].skipped


def test_a_folder_accounts_for_every_entry(tmp_path):
    (tmp_path / "a.txt").write_text("fine\n")
    (tmp_path / "empty").touch()
    (tmp_path / "model.om").write_bytes(BINARY)
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "fifo")
    report = logscope.explain(tmp_path)
    assert report.status == "ok"
    assert [bool(entry.skipped) for entry in report.inputs] == [False, True, True, True, True]
    (tmp_path / "gone").symlink_to(tmp_path / "nowhere")
    assert logscope.explain(tmp_path).status == "unread"


def test_the_rest_is_diagnosed_beside_a_missing_file(tmp_path):
    report = logscope.explain(tmp_path / "missing.log", io.BytesIO(LOG))
    assert (report.status, report.inputs[0].skipped) == ("failed", "no such file or folder")


def test_a_named_binary_file_is_unread():
    assert logscope.explain(io.BytesIO(BINARY), io.BytesIO(b"fine\n")).status == "unread"


@pytest.mark.parametrize("hole", [7, 100_000])
def test_a_hole_of_nuls_is_no_binary_file(hole):
    assert errors(explain(b"\0" * hole + LOG)) == FOUND


@pytest.mark.parametrize(
    "data", [b"", b"\n \n", b"\xef\xbb\xbf", b"\xff\xfe", gzip.compress(b"", mtime=0)]
)
def test_no_text_mentions_stderr(data):
    report = explain(data)
    assert report.status == "unread"
    assert "2>&1" in report.notices[0]


def test_progress_reaches_the_total(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(FILLER))
    (tmp_path / "b.log").write_bytes(FILLER * 3)
    steps = []
    logscope.explain(tmp_path, progress=lambda *step: steps.append(step))
    size = sum(file.stat().st_size for file in tmp_path.iterdir())
    assert steps[-1] == (size, size)


@pytest.mark.parametrize("as_tar", [False, True])
def test_a_bomb_is_refused_and_never_taken_for_a_clean_log(as_tar, monkeypatch):
    monkeypatch.setattr("logscope.sources.budget.FREE_EXPANSION_BYTES", 1 << 20)
    text = b"plain\n" * 2_000_000
    if as_tar:
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
            member = tarfile.TarInfo("a.log")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
        text = packed.getvalue()
    report = explain(gzip.compress(gzip.compress(text)))
    assert report.status == "unread"
    assert all("times its size" in entry.skipped for entry in report.inputs)
