"""What must never change a diagnosis, tried on every log of the corpus."""

import json
import random
import re

import pytest
from support import ROOT, explain, record

CASES = sorted(path.parent for path in (ROOT / "corpus").rglob("case.json"))
OOM = "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB"

# Each has a beginning and a verdict of its own, and an error to be blamed for.
PASSING = {
    "pytest": [
        "===== test session starts =====",
        "tests/test_extra.py::test_handled " + OOM,
        "PASSED",
        "===== 1 passed in 0.01s =====",
    ],
    "quiet-pytest": ["..                   [100%]", "2 passed in 0.01s"],
    "gtest": ["[ RUN      ] Extra.Refuses", "[ERROR] acl init failed", "[       OK ] Extra.Refuses (1 ms)"],
    "ctest": [
        "Test project /extra",
        "    Start 91: extra",
        "91: [ERROR] acl init failed",
        "1/1 Test #91: extra .....   Passed    0.01 sec",
        "100% tests passed, 0 tests failed out of 1",
    ],
    "atc": ["ATC start working now, please wait for a moment.", "ATC run success, welcome to the next use."],
    "image-step": ["#91 [9/9] RUN make extra", f"#91 0.12 {OOM}", "#91 DONE 0.2s"],
    "process": [f"(Extra pid=4242) epoch 1 step {n} loss 0.5" for n in range(8)],
}  # fmt: skip
UNRELATED = [
    "ONNX: export success 1.2s, saved as y.onnx",
    "ATC run success, welcome to the next use.",
    "[       OK ] Other.Case (1 ms)",
    "===== 12 passed in 0.31s =====",
    'INFO:     192.0.2.9:5100 - "POST /v1/completions HTTP/1.1" 400 Bad Request',
    "Successfully installed six-1.16.0",
]
STAMP = "2026-03-04T05:06:07.123456Z"
FRAMINGS = {
    "github": lambda line: f"{STAMP} {line}",
    "gh": lambda line: f"build\tUNKNOWN STEP\t{STAMP} {line}",
    "gitlab": lambda line: f"{STAMP} 01O {line}",
    "jenkins": lambda line: f"[{STAMP}] {line}",
    "cri": lambda line: f"{STAMP} stderr F {line}",
    "docker": lambda line: json.dumps({"log": f"{line}\n", "stream": "stdout", "time": STAMP}, separators=(",", ":")),
}  # fmt: skip
FRAMED = re.compile(r"\ufeff?\[?\d{4}-\d\d-\d\dT|\{|[^\t]+\t[^\t]+\t")


def lines_of(case):
    return (case / "input.log").read_bytes().decode().removesuffix("\n").split("\n")


def outcome(lines):
    report = explain("".join(f"{line}\n" for line in lines))
    return report.status, [(f.id, f.category, f.location.line) for f in report.errors[:1]]


def with_insertion(lines, at, added):
    status, first = outcome([*lines[:at], *added, *lines[at:]])
    return status, [(name, kind, n - len(added) * (n > at)) for name, kind, n in first]


def between_messages(lines):
    """Where another program's output could fall without cutting a message in two."""
    continues = re.compile(
        r"(?:\(\w+ pid=\d+\) )?(?:\s|E |>|-{4}|- .*:$|RERUN \S+::|$|\[Error\]|E\w{5}\b|\[ERROR\]|[\w.]+(?:Error|Exception|Interrupt)\b|\d)"
    )
    whole = (
        n
        for n, line in enumerate(lines[1:], 1)
        if not continues.match(line) and not continues.match(lines[n - 1])
    )
    in_report = {n + k for n, line in enumerate(lines) if "TraceBack (" in line for k in range(16)}
    return [0, *(n for n in whole if n not in in_report), len(lines)]


# Errors of cleaning up are, by design, noise once something has run to its end.
ONLY_CLEAN_UP = (
    "llamacpp-destroy-stream-other-device",
    "acl-finalize-called-twice",
    "acl-stream-destroyed-wrong-context",
    "ascendc-unit-test-passes-with-errors",
)
PLAIN = [case for case in CASES if not any(map(FRAMED.match, lines_of(case)))]
each_plain = pytest.mark.parametrize("case", PLAIN, ids=lambda case: case.name)


@each_plain
def test_something_that_passes_changes_nothing(case):
    lines, rng = lines_of(case), random.Random(case.name)
    expected = outcome(lines)
    for name, added in PASSING.items():
        if name == "quiet-pytest" and "pytest" in case.name and "session starts" not in str(lines):
            continue  # two runs with no header cannot be told apart
        at = len(lines) if case.name in ONLY_CLEAN_UP else rng.choice(between_messages(lines))
        assert with_insertion(lines, at, added) == expected, (case.name, name, at)


@each_plain
def test_an_unrelated_success_clears_nothing(case):
    lines = lines_of(case)
    expected = outcome(lines)
    for line in UNRELATED:
        if "ATC" in line and any("atc.bin" in own for own in lines):
            continue  # it is that program's own verdict
        for at in (0, len(lines)):
            assert with_insertion(lines, at, [line]) == expected, (case.name, line, at)


@each_plain
def test_framing_changes_nothing(case):
    lines = lines_of(case)
    expected = outcome(lines)
    for name, frame in FRAMINGS.items():
        assert outcome(map(frame, lines)) == expected, (case.name, name)


def pytest_session(results, mode):
    names = [f"tests/test_ops.py::test_{n}" for n in range(len(results))]
    failed = [name for name, passed in zip(names, results, strict=True) if not passed]
    words = ["PASSED" if passed else "FAILED" for passed in results]
    progress = {
        "quiet": ["".join(".F"[not passed] for passed in results) + "   [100%]"],
        "verbose": [f"{name} {word}   [ 50%]" for name, word in zip(names, words, strict=True)],
        "xdist": [f"[gw0] [ 50%] {word} {name}" for name, word in zip(names, words, strict=True)],
    }[mode]
    counts = [f"{len(failed)} failed"] * bool(failed) + [f"{sum(results)} passed"] * any(results)
    summary = ["=== short test summary info ==="] * bool(failed) + [
        f"FAILED {name} - assert 0" for name in failed
    ]
    return ["=== test session starts ==="] * (mode != "quiet") + [
        *progress,
        *summary,
        f"=== {', '.join(counts)} in 0.10s ===",
    ]


def gtest_session(results, mode):
    for n, passed in enumerate(results):
        yield f"[ RUN      ] Ops.test_{n}"
        yield record("the pointer is null").rstrip()
        yield f"[{'       OK ' if passed else '  FAILED  '}] Ops.test_{n} (1 ms)"


def unittest_session(results, mode):
    for n, passed in enumerate(results):
        yield f"test_{n} (ops.Ops.test_{n}) ... {'ok' if passed else 'FAIL'}"
    yield from (
        f"Ran {len(results)} tests in 0.1s",
        "",
        "OK" if all(results) else "FAILED (failures=1)",
    )


def ctest_session(results, mode):
    yield "Test project /src/build"
    for n, passed in enumerate(results):
        yield f"    Start {n + 1}: test_{n}"
        yield f"{n + 1}/9 Test #{n + 1}: test_{n} ....{'   Passed' if passed else '***Failed'}    0.01 sec"
    yield f"{100 * sum(results) // len(results)}% tests passed, {results.count(False)} tests failed out of 9"


@pytest.mark.parametrize(
    "session", [pytest_session, gtest_session, unittest_session, ctest_session]
)
@pytest.mark.parametrize("seed", range(15))
def test_failing_a_test_fails_the_log_and_names_the_test(session, seed):
    rng = random.Random(seed)
    results, mode = [True] * rng.choice([1, 3, 9, 600]), rng.choice(["quiet", "verbose", "xdist"])
    frame = rng.choice([str, *FRAMINGS.values()])
    before, after = (rng.choice(list(PASSING.values())) for _ in range(2))

    def report():
        return explain(
            "".join(f"{frame(line)}\n" for line in (*before, *session(results, mode), *after))
        )

    assert report().status == "ok"
    results[failing := rng.randrange(len(results))] = False
    [finding] = report().errors
    assert re.search(rf"test_{failing}\b", finding.scope[-1])
