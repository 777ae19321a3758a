import io
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

import tomli

import logscope
from logscope.places import PATTERNS

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
EXPECTED = tomli.loads((FIXTURES / "expected.toml").read_text(encoding="utf-8"))


@cache
def rule_entries():
    files = sorted(PATTERNS.glob("*.toml"))
    return [e for file in files for e in tomli.loads(file.read_text("utf-8"))["rule"]]


@contextmanager
def tiny_blocks(size):
    with (
        mock.patch("logscope.sources.budget.CHUNK_BYTES", size),
        mock.patch("logscope.scan.blocks.BLOCK_BYTES", size),
        mock.patch("logscope.scan.scanner._PIECE_BYTES", size // 4),
    ):
        yield


def fixture(name):
    return (FIXTURES / name).read_text(encoding="utf-8")


def explain(log, **options):
    data = log.encode() if isinstance(log, str) else log
    return logscope.explain(io.BytesIO(data), **{"lang": "en", **options})


def errors(report):
    return [(finding.id, finding.location.line) for finding in report.errors]


def record(message, level="ERROR", pid=7, time="2026-01-05-10:00:00", module="RUNTIME"):
    return f"[{level}] {module}({pid},app):{time}.000.001 [a.cc:1]{pid} Run:{message}\n"


def command(*arguments):
    return [sys.executable, "-m", "logscope", *map(str, arguments)]


def run(*arguments, stdin=None, **variables):
    feed = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
    environment = os.environ | {"LC_ALL": "C.UTF-8", "COLUMNS": "80"} | variables
    return subprocess.run(
        command(*arguments), capture_output=True, encoding="utf-8", env=environment, **feed
    )
