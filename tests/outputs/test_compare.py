"""Saved arrays against output files. Every file is made here, with the names that the tools give."""

import io
import json
import os
import subprocess
import sys
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest
from arrays import ids, noise, rounded, why_unread, write
from support import run

import logscope


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@pytest.fixture
def compare(tmp_path):
    """An array is one file, and a dict a folder of them."""

    def place(name, content):
        if not isinstance(content, dict):
            return write(tmp_path / name, content)
        for file, array in content.items():
            write(tmp_path / name[0] / file, array)
        return tmp_path / name[0]

    def compare(expected, actual, suffix=".bin", **options):
        paths = place("expected.npy", expected), place(f"actual{suffix}", actual)
        report = logscope.compare(*paths, **{"lang": "en", **options})
        json.dumps(report.to_dict(), allow_nan=False)
        for finding in report.findings:
            assert "?" not in " ".join([finding.title, finding.cause, *finding.fixes])
        return report

    return compare


X = noise(2, 3, 8, 10)
A, B, C = noise(1, 40, seed=1), noise(1, 40, seed=2), noise(1, 7, seed=3)
PLANTED = [
    ("layout", X.transpose(0, 2, 3, 1), {"layout": "NHWC", "axes": "0, 3, 1, 2"}),
    ("layout", X.transpose(0, 1, 3, 2), {"stored_shape": "[2,3,10,8]"}),
    ("channels", X[:, ::-1], {"axis": "1"}),
    ("scale", X * 255, {"scale": "255"}),
    ("scale", X / 255, {"inverse": "255"}),
    ("scale", X * 1.03, {"scale": "1.03"}),  # within both limits
    ("scale", -X, {"scale": "-1"}),
    ("offset", X + 3, {"offset": "3"}),
    ("offset", X * 2 - 1, {"scale": "2", "offset": "-1"}),
    ("nan", changed(X, (0, 0, 0, 0), np.nan), {"nan": "1", "inf": "0"}),
    ("nan", changed(X, (0, 0, 0), -np.inf), {"nan": "0", "inf": "10"}),
    ("nan", X * np.nan, {"nan": "480"}),
    ("zeros", X * 0, {}),
    ("values", noise(*X.shape, seed=9), {}),
    ("values", X + noise(*X.shape, seed=9) / 12, {}),  # the cosine is above 0.99
]


@pytest.mark.parametrize("suffix", [".bin", ".npy", ".txt"])
@pytest.mark.parametrize(("name", "actual", "facts"), PLANTED, ids=[row[0] for row in PLANTED])
def test_a_planted_fault_gets_its_name(compare, suffix, name, actual, facts):
    report = compare(X, rounded(actual), suffix)
    assert (ids(report), report.exit_status, report.tensors[0].state) == ([name], 1, name)
    assert facts.items() <= report.findings[0].facts.items()


@pytest.mark.parametrize("suffix", [".bin", ".npy", ".txt"])
@pytest.mark.parametrize("unit", [0.1, 1, 10_000])
def test_float16_rounding_is_harmless(compare, suffix, unit):
    report = compare(X * unit, rounded(X * unit), suffix)
    assert (ids(report), report.status, report.tensors[0].state) == ([], "ok", "float16-rounding")
    assert ("`rmse` is above" in "".join(report.notices)) == (unit == 10_000)


def test_the_figures_are_those_of_the_textbook_over_many_tiles(compare):
    expected = noise(3, 70_001)
    actual = expected + noise(3, 70_001, seed=1) / 50
    [tensor] = compare(expected, actual).tensors
    e, a = expected.astype(float).ravel(), actual.astype(float).ravel()
    p, q = (np.maximum((v - v.min()) / np.ptp(v), 2.0**-23) for v in (a, e))
    p, q = p / p.sum(), q / q.sum()
    assert tensor.cosine == pytest.approx(e @ a / np.linalg.norm(e) / np.linalg.norm(a))
    assert tensor.relative_error == pytest.approx(np.linalg.norm(a - e) / np.linalg.norm(e))
    assert tensor.max_abs_error == np.abs(a - e).max()
    assert tensor.rmse == pytest.approx(np.sqrt(np.mean((a - e) ** 2)))
    assert tensor.mean_relative_error == pytest.approx(np.abs(a / e - 1).mean())
    assert tensor.kl_divergence == pytest.approx((p * np.log(p / q)).sum())


def test_the_advised_transpose_restores_the_tensor(compare):
    stored = X.transpose(2, 0, 3, 1)
    facts = compare(X, stored).findings[0].facts
    shape, axes = json.loads(facts["stored_shape"]), json.loads(f"[{facts['axes']}]")
    assert np.array_equal(stored.ravel().reshape(shape).transpose(axes), X)


LABELS = np.random.default_rng(0).integers(100, 120, (1, 2000))
BOXES = np.concatenate([np.abs(noise(1, 4, 50)) * 300, np.abs(noise(1, 3, 50)) / 4], axis=1)
SOFTMAX = np.float32([[0.9] + [0.1 / 99] * 99])
FAINT = np.float32([1, 1, 1, 1, 0.002, 0.002, 0.002]).reshape(7, 1)
CASES = {
    "float16 in a raw file": (X, X.astype(np.float16), ["dtype"], "failed"),
    "int32 for int64": (LABELS, LABELS.astype(np.int32), ["dtype"], "failed"),
    "floats for int32": (LABELS.astype(np.int32), LABELS.astype(np.float32), ["dtype"], "failed"),
    "float16 and NHWC": (X, X.astype("f2").transpose(0, 2, 3, 1), ["layout", "dtype"], "failed"),
    "a float64 reference": (X.astype(float), X, [], "ok"),
    "half the size, and unrelated": (X, noise(240, seed=5), ["ambiguous"], "failed"),
    "the first half": (X, X[:1], ["cut"], "failed"),
    "cut amid a value": (X, X.tobytes()[:1001], ["cut"], "failed"),
    "empty": (X, b"", ["size"], "failed"),
    "another size": (X, noise(500, seed=5), ["size"], "failed"),
    "a padded batch": (X, np.concatenate([X, X[:1] + 1]), ["padded"], "ok"),
    "a buffer of zeros": (A[0], np.append(A, np.zeros(13, "f4")), ["padded"], "ok"),
    "further detections": (noise(10, 6), noise(12, 6), ["longer"], "failed"),
    "equal labels": (LABELS, LABELS, [], "ok"),
    "a few flipped labels": (LABELS, changed(LABELS, (0, 5), 3), ["integers-close"], "ok"),
    "labels with a high cosine": (LABELS, LABELS + (LABELS % 5 == 0), ["integers"], "failed"),
    "one wrong class": (np.int64([281]), np.int64([282]), ["integers"], "failed"),
    "integers beyond a double": (np.int64([2**60]), np.int64([2**60 + 1]), ["integers"], "failed"),
    "a lost mask": (changed(LABELS * 0, (0, 5), 1), LABELS * 0, ["zeros"], "failed"),
    "booleans": (X > 0, X > 0, [], "ok"),
    "zeros on both sides": (X * 0, X * 0, ["reference-zeros"], "ok"),
    "values for zeros": (X * 0, X, ["values"], "failed"),
    "an underflow": (X * 1e-9, rounded(X * 1e-9), ["tiny"], "failed"),
    "an overflow": (X * 1e5, rounded(X * 1e5), ["clamped"], "failed"),
    "a clamp": (changed(X * 1e4, 0, 66000), changed(X * 1e4, 0, 65504), ["clamped"], "failed"),
    "the same infinities": (changed(X, 0, -np.inf), changed(X, 0, -np.inf), [], "ok"),
    "NaN on both sides": (X * np.nan, X * np.nan, ["reference-nan"], "failed"),
    "scores behind boxes": (BOXES, changed(BOXES, np.s_[:, 4:], 0), ["part"], "failed"),
    "scaled probabilities": (np.float32([[1, 1e-9]]), np.float32([[255, 0]]), ["scale"], "failed"),
    "two logits fit any scale": (np.float32([[2, -2]]), np.float32([[3, -3]]), ["values"], "failed"),
    "half the size, and zeros": (X, np.zeros(240, "f4"), ["ambiguous"], "failed"),
    "rounded boxes": (BOXES, rounded(BOXES), [], "ok"),
    "faint scores, blanked": (BOXES * FAINT, changed(rounded(BOXES), np.s_[:, 4:], 0), ["part"], "failed"),
    "one wild value": (noise(40_000), changed(noise(40_000), 7, 6), ["outliers"], "failed"),
    "a weaker peak is no scale": (SOFTMAX, np.float32([[0.6] + [0.4 / 99] * 99]), ["values"], "failed"),
    "a large mean hides a layout": (X + 50, (X + 50).transpose(0, 2, 3, 1), ["layout"], "failed"),
    "a scalar": (np.float32(3), np.float32([3]), [], "ok"),
    "no detections": (np.zeros((0, 6), "f4"), b"", ["reference-zeros"], "ok"),
    "detections for none": (np.zeros((0, 6), "f4"), noise(1, 6), ["size"], "failed"),
    "Fortran order": (np.asfortranarray(X), X, [], "ok"),
    "big-endian": (X.astype(">f4"), X, [], "ok"),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_raw_files(compare, case):
    expected, actual, names, status = CASES[case]
    report = compare(expected, actual)
    assert (ids(report), report.status) == (names, status)


def test_a_stated_dtype_is_no_fault(compare):
    assert compare(X, X.astype(np.float16), dtype="FP16").status == "ok"
    assert compare(X, X.astype(np.float16), ".npy").status == "ok"
    mixed = {"y_0.bin": X.astype(np.float16), "y_1.bin": LABELS}
    assert compare({"y_0.npy": X, "y_1.npy": LABELS}, mixed, dtype="float16").status == "ok"
    assert ids(compare(X, X.astype(np.float16).view(np.float32), ".npy")) == ["dtype"]
    with pytest.raises(logscope.UsageError, match="float16"):
        compare(X, X, dtype="float17")


def test_a_raw_reference_is_guessed_only_when_its_bytes_allow_one_dtype(compare):
    assert compare({"y.bin": X}, X).status == "ok"
    halves = {"y.bin": X.astype(np.float16)}
    assert "--dtype" in why_unread(compare(halves, X))
    assert compare(halves, X, dtype="float32", expected_dtype="float16").status == "ok"


def outputs(*arrays, name="m_output_{}.bin"):
    return {name.format(at): array for at, array in enumerate(arrays)}


REFERENCE = outputs(A, B, C, name="out_{}.npy")
FOLDERS = {
    "in order": (REFERENCE, outputs(A, B, C), [], "ok"),
    "swapped, of one size": (REFERENCE, outputs(rounded(B), A, C), ["order"], "failed"),
    "rotated": (REFERENCE, outputs(C, A, B), ["order"], "failed"),
    "swapped and scaled": (REFERENCE, outputs(A, C * 9, B), ["order", "scale"], "failed"),
    "one written twice": (REFERENCE, outputs(A, A, C), ["values"], "failed"),
    "names give no order": ({"b.npy": B, "a.npy": A}, outputs(B, A), [], "ok"),
    "named files": ({"p_8.npy": A, "q_1.npy": B}, {"p_8.bin": B, "q_1.bin": A}, ["order"], "failed"),
    "one is missing": (REFERENCE, outputs(A, B), [], "unread"),
    "one too many": (REFERENCE, outputs(A, B, C, X), ["extra-files"], "ok"),
    "one file of three": (REFERENCE, B, ["partial"], "ok"),
    "one reference of three": (B, outputs(A, B, C), [], "ok"),
    "a file that fits none": (REFERENCE, noise(33), ["no-output-fits"], "failed"),
    "a stray copy": (REFERENCE, outputs(A[:, ::-1], B, C) | {"m_output_7.bin": A}, ["values", "extra-files"], "failed"),
    "samples": ({"cat.npy": A, "dog.npy": B}, {"cat_0.bin": A, "dog_0.bin": B}, [], "ok"),
    "a wrong sample": ({"cat_0.npy": A, "dog_0.npy": B}, {"cat_0.bin": A, "dog_0.bin": A}, ["values"], "failed"),
    "numbered samples": ({"im_1.npy": A, "im_2.npy": B}, {"im_1_0.bin": A, "im_2_0.bin": B}, [], "ok"),
    "a missing sample": ({"cat_0.npy": A, "dog_0.npy": B}, {"cat_0.bin": A}, [], "unread"),
    "which sample?": (A, {"cat_0.bin": A, "dog_0.bin": B}, [], "unread"),
    "made-up input": (A, {"pure_infer_data_0.bin": B}, [], "unread"),
    "the newest run": (A, {"2025_01_02-10_00_00/x_0.bin": A, "2024_12_30-23_00_00/x_0.bin": B}, [], "ok"),
    "an empty newest run": (A, {"2025_01_02-10_00_00/log": b"", "2024_12_30-23_00_00/x_0.bin": A}, [], "unread"),
    "which folder?": (A, {"fp16/x_0.bin": A, "fp32/x_0.bin": A}, [], "unread"),
}  # fmt: skip


@pytest.mark.parametrize("case", FOLDERS)
def test_folders(compare, case):
    expected, actual, names, status = FOLDERS[case]
    report = compare(expected, actual)
    assert (ids(report), report.status) == (names, status)


def test_msames_unpadded_times_are_ordered_by_the_clock(compare, tmp_path):
    write(tmp_path / "a/202513_9_5_1_7/m_output_0.bin", B)
    os.utime(tmp_path / "a/202513_9_5_1_7", (1, 1))
    report = compare(A, {"202513_10_5_1_7/m_output_0.bin": A})
    assert report.status == "ok"
    assert "202513_10_5_1_7" in report.notices[0]


def test_an_npz_gives_names_and_order(tmp_path):
    np.savez_compressed(tmp_path / "e.npz", A, B)
    for name, array in outputs(B, A).items():
        write(tmp_path / "out" / name, array)
    [finding] = logscope.compare(tmp_path / "e.npz", tmp_path / "out").findings
    assert finding.figure == ["m_output_0 = arr_1", "m_output_1 = arr_0"]


def npy_bytes(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "content", "reason"),
    [
        (".npy", npy_bytes(np.array([{"a": 1}])), "never loaded"),
        (".pkl", b"\x80\x04N.", "never loaded"),
        (".npy", npy_bytes(X)[:-4], "cut short"),
        (".npy", npy_bytes(X)[:20], "damaged"),
        (".npy", b"", "empty"),
        (".npy", npy_bytes(np.array(["a"])), "only real numbers"),
        (".npz", b"PK\x03\x04", "damaged"),
        (".txt", b"1.0 \x07 2.0", "--outfmt BIN"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_no_verdict(compare, suffix, content, reason):
    report = compare(X, content, suffix)
    assert report.exit_status == 2
    assert reason in why_unread(report)


def test_a_file_is_not_compared_with_itself(tmp_path):
    with pytest.raises(logscope.UsageError):
        logscope.compare(write(tmp_path / "e.npy", X), tmp_path)


def test_memory_stays_below_the_size_of_a_tensor(tmp_path):
    big = noise(1, 16, 512, 384)
    paths = write(tmp_path / "e.npy", big), write(tmp_path / "a.bin", big.transpose(0, 2, 3, 1).copy())  # fmt: skip
    logscope.compare(tmp_path / "e.npy", tmp_path / "absent")  # the imports
    tracemalloc.start()
    report = logscope.compare(*paths)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert ids(report) == ["layout"]
    assert peak < big.nbytes / 2


def test_the_command(tmp_path):
    paths = write(tmp_path / "e.npy", X), write(tmp_path / "a.bin", X * 2)
    done = run("compare", *paths, "--lang", "zh", "--redact", "-o", tmp_path / "report.xml")
    assert done.returncode == 1
    assert "是基准的 2 倍" in done.stdout
    assert ElementTree.parse(tmp_path / "report.xml").find(".//failure").get("type") == "compare-scale"  # fmt: skip
    assert run("compare", *paths, "-o", paths[1]).returncode == 2
    assert paths[1].read_bytes() == (X * 2).tobytes()


def test_saved_arrays_need_no_onnx_and_the_function_outlives_the_package(tmp_path):
    paths = write(tmp_path / "e.npy", X), write(tmp_path / "a.bin", X)
    script = (
        "import sys; sys.modules.update(onnx=None, onnxruntime=None)\n"
        "from logscope.outputs.comparing import Options\n"
        "import logscope; print(logscope.compare(*sys.argv[1:]).tensors[0].cosine)"
    )
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert float(done.stdout) == pytest.approx(1)
