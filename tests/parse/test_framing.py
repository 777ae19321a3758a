"""Lines that a runtime split, or that two writes share. The logs are written for the tests."""

import json

import pytest
from support import errors, explain, record, tiny_blocks

STAMP = "2026-01-01T00:00:00.123456Z"
PROMPT = "INFO 01-02 03:04:05 [a.py:1] Received request c-1: prompt: '" + "why " * 50
OOM = "RuntimeError: NPU out of memory. Tried to allocate 4.00 GiB"
FAULT = "The extend info: errcode:(0x800000, 0, 0) errorStr: The DDR address of the MTE instruction is out of range."


def docker(*parts):
    texts = [*parts[:-1], f"{parts[-1]}\n"]
    rows = ({"log": text, "stream": "stdout", "time": STAMP} for text in texts)
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def cri(*parts):
    return "".join(
        f"{STAMP} stdout {'FP'[n < len(parts)]} {part}\n" for n, part in enumerate(parts, 1)
    )


def gitlab(*parts):
    return "".join(f"{STAMP} 01O{' +'[n > 0]}{part}\n" for n, part in enumerate(parts))


@pytest.mark.parametrize("frame", [docker, cri, gitlab])
@pytest.mark.parametrize("block_size", [64, 300, 1 << 20])
def test_a_split_line_is_read_whole_and_later_lines_keep_their_numbers(frame, block_size):
    log = (
        frame("ready")
        + frame(PROMPT, "and ", f"{OOM}'")
        + frame(OOM[:22], OOM[22:])
        + frame("Killed")
    )
    with tiny_blocks(block_size):
        assert sorted(errors(explain(log))) == [("device-out-of-memory", 5), ("process-killed", 7)]


def test_gh_names_the_job_and_the_step():
    assert explain(f"build\tRun tests\t{STAMP} {OOM}\n").errors[0].scope == ["build", "Run tests"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Compiling model...Segmentation fault (core dumped)", "process-crashed"),
        ("loading shard 3Segmentation fault", "process-crashed"),
        ("....[ERROR] acl init failed", "unrecognised"),
        (
            record("stream 2 is re", "INFO", pid=8).rstrip() + record(FAULT).rstrip(),
            "fault-global-address",
        ),
    ],
)
def test_a_write_behind_another_is_read(line, name):
    assert errors(explain(f"{line}\n")) == [(name, 1)]


def notebook(source, *outputs):
    cell = {"cell_type": "code", "execution_count": 4, "outputs": list(outputs), "source": [source]}
    return {"cells": [cell], "nbformat": 4}


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebooks_source_is_no_event(indent):
    assert explain(json.dumps(notebook(f"print('{OOM}')\n"), indent=indent)).findings == []


def test_a_notebook_names_the_cell_that_raised():
    traceback = [
        "KeyError        Traceback (most recent call last)",
        f"----> 1 f('{OOM}')",
        "KeyError: 'a'",
    ]
    raised = {"ename": "KeyError", "evalue": "'a'", "output_type": "error", "traceback": traceback}
    [finding] = explain(json.dumps(notebook("f()", raised), indent=1)).errors
    assert (finding.title, finding.scope) == ("KeyError: 'a'", ["In[4]"])
