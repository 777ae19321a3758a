"""The same log gives the same finding, however it reaches us."""

import json
import re

import pytest
from support import EXPECTED, errors, explain, fixture

PREFIXES = {
    "github": "2026-03-04T05:06:07.1234567Z ",
    "jenkins": "[2026-03-04T05:06:07.123Z] ",
    "clock": "05:06:07  ",
    "rank": "[rank3]: ",
    "mpirun": "[1,3]<stderr>:",
    "srun": " 3: ",
    "pdsh": "node07: ",
    "worker": "(Worker pid=1) ",
    "ray": "\x1b[36m(RayWorkerWrapper pid=9, ip=192.0.2.7)\x1b[0m ",
    "compose": "infer-1  | ",
    "kubectl": "[pod/train-0/main] ",
    "journal": "Mar  4 05:06:07 npu01 infer[812]: ",
    "stack": "2026-03-04T05:06:07Z infer-1  | (Worker pid=1) [rank3]: ",
}


def each_line(change):
    return lambda log: "".join(change(n, line) for n, line in enumerate(log.splitlines(), 1))


DISGUISES = {
    name: each_line(lambda n, line, prefix=prefix: f"{prefix}{line}\n")
    for name, prefix in PREFIXES.items()
} | {
    "grep-n": each_line(lambda n, line: f"{n}:{line}\n"),
    "grep-rn": each_line(lambda n, line: f"logs/run.log:{n}:{line}\n"),
    "crlf": lambda log: log.replace("\n", "\r\n"),
    "colour": each_line(lambda n, line: f"\x1b[1;31m{line}\x1b[0m\n"),
    "coloured-words": lambda log: re.sub(
        r"Error|failed|ERROR|not", "\x1b[31m\\g<0>\x1b[m\x1b[K", log
    ),
    "progress-bar": each_line(lambda n, line: f" 10%|#   | 1/10\r 20%|##  | 2/10\r{line}\n"),
    "no-indent": each_line(lambda n, line: f"{line.strip()}\n"),
    "no-last-newline": str.rstrip,
    "docker-json": each_line(
        lambda n, line: json.dumps({"log": f"{line}\n", "stream": "stderr"}) + "\n"
    ),
    "utf-8-bom": lambda log: log.encode("utf-8-sig"),
    "gbk": lambda log: log.encode("gbk"),
    "powershell": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "utf-16be": lambda log: f"\ufeff{log}".encode("utf-16be"),
}
FLATTENINGS = {
    "json-field": lambda log: json.dumps({"time": "05:06", "output": log}),
    "python-repr": lambda log: repr(log.encode()).replace("b'", "", 1).removeprefix('b"'),
}


def summary(report):
    return [(f.id, f.category, f.title, f.facts) for f in report.errors]


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_fixture(name, lang):
    report, expected = explain(fixture(name), lang=lang), EXPECTED[name]
    assert report.status == ("failed" if expected else "ok")
    if expected:
        assert errors(report) == [(expected["id"], expected["line"])]
        assert report.errors[0].category == expected["category"]
        assert report.errors[0].fixes
        assert lang == "zh" or expected["title_names"] in report.errors[0].title


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("disguise", DISGUISES)
def test_disguise(name, disguise):
    clean, disguised = explain(fixture(name)), explain(DISGUISES[disguise](fixture(name)))
    assert disguised.status == clean.status
    assert summary(disguised) == summary(clean)
    assert errors(disguised) == errors(clean)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("flattening", FLATTENINGS)
def test_log_escaped_into_one_line(name, flattening):
    flat = explain(FLATTENINGS[flattening](fixture(name)))
    assert summary(flat) == summary(explain(fixture(name)))
    assert all(line == 1 for _, line in errors(flat))


@pytest.mark.parametrize("name", ["atc-concat.log", "atc-no-parser.log", "atc-unknown-reason.log"])
def test_report_pasted_without_newlines(name):
    assert summary(explain(" ".join(fixture(name).split()))) == summary(explain(fixture(name)))


def test_encoding_option_keeps_chinese_values():
    log = "E19001: Failed to open file[模型/网络.onnx]. Reason: Permission denied.\n".encode("gbk")
    assert explain(log, encoding="gbk").errors[0].facts["path"] == "模型/网络.onnx"
    assert "--encoding gbk" in explain(log).notices[0]


def test_a_character_cut_by_cann_changes_nothing():
    log = "模型".encode()[:-1] + "\nE19001: Failed to open file[网络.onnx].\n".encode()
    report = explain(log)
    assert (report.errors[0].facts["path"], report.notices) == ("网络.onnx", [])
