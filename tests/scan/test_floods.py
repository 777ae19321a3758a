"""Repeats are skipped without changing what is found. The logs are reconstructed."""

import random

import pytest
from support import EXPECTED, explain, fixture, record


def traceback(message, prefix=""):
    lines = (
        "Traceback (most recent call last):",
        '  File "train.py", line 9, in <module>',
        "    step()",
        message,
    )
    return "".join(f"{prefix}{line}\n" for line in lines)


@pytest.mark.parametrize("place", [0, 3, 200, 396, 400])
@pytest.mark.parametrize("prefix", ["", "[rank3]: "])
def test_one_other_traceback_amid_hundreds(place, prefix, monkeypatch):
    parts = [traceback(f"KeyError: 'sample {n}'", prefix) for n in range(400)]
    parts.insert(
        place, traceback("ImportError: libhccl.so: cannot open shared object file", prefix)
    )

    def found():
        return [
            (f.id, f.severity, f.location.line, f.count) for f in explain("".join(parts)).findings
        ]

    thinned = found()
    assert ("library-not-found", 4 * place + 4) in [(one[0], one[2]) for one in thinned]
    monkeypatch.setattr("logscope.scan.tracebacks._FEWEST", 10**9)
    assert thinned == found()


def test_tracebacks_that_differ_only_in_their_return_code_are_all_read():
    codes = [507899] * 100 + [207001] + [507899] * 100
    log = "".join(traceback(f"RuntimeError: call failed, error code is {n}") for n in codes)
    assert any("207001" in finding.codes for finding in explain(log).findings)


@pytest.mark.parametrize("place", [0, 9_000, 29_999])
def test_a_known_cause_amid_errors_that_all_differ(place):
    rng = random.Random(place)
    lines = [record(f"{''.join(rng.choices('bcdfghjk', k=12))} failed") for _ in range(30_000)]
    lines[place] = record("No parser is registered for Op [a, optype [ai.onnx::11::FindMax]].")
    first = explain("".join(lines)).errors[0]
    assert (first.id, first.location.line) == ("op-no-parser", place + 1)


def test_another_return_code_amid_a_flood_of_one():
    lines = [record("synchronize failed, runtime result = 507899")] * 20_000
    lines[15_000] = record("synchronize failed, runtime result = 207001")
    assert any("207001" in finding.codes for finding in explain("".join(lines)).findings)


def test_a_long_console_gives_the_findings_of_a_short_one(monkeypatch):
    logs = [fixture(name) for name in EXPECTED]
    expected = [explain(log).findings for log in logs]
    monkeypatch.setattr("logscope.scan.scanner._TINY_BYTES", 0)
    monkeypatch.setattr("logscope.scan.scanner._BULK_BYTES", 0)
    monkeypatch.setattr("logscope.scan.searches._BYTES_PER_HIT", 1)
    assert [explain(log).findings for log in logs] == expected
    assert explain("a\0b\n" * 3 + "plain\n" * 99 + fixture("loader.log")).errors
