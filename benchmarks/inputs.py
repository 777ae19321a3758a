"""Make the benchmarks' logs. Each has one planted cause, and is reconstructed from formats."""

import base64
import json
import random
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests/helpers"))

from joblogs import Job  # noqa: E402
from oplogs import Log, op, tensor  # noqa: E402
from support import FIXTURES, fixture, record  # noqa: E402

PLOG_NAME = "plog-5120_20260309213000000.log"
SMALL = FIXTURES / "plog-kernel-fault.log"
FAULT = fixture(SMALL.name)
WORDS = ["stream", "graph", "node", "kernel", "tensor", "model", "launch", "load", "success"]


def healthy_records(rng: random.Random, lines: int = 20_000) -> str:
    def one() -> str:
        level, tail = ("WARNING", " failed") if rng.random() < 0.01 else ("INFO", "")
        text = " ".join(f"{rng.choice(WORDS)}={rng.getrandbits(16)}" for _ in range(7))
        return record(text + tail, level, 5120, "2026-03-09-21:30:00", "GE")

    return "".join(one() for _ in range(lines))


def healthy_console(rng: random.Random) -> str:
    lines = rng.choices(fixture("healthy-ci.log").splitlines(), k=20_000)
    return "".join(f"2026-03-04T05:06:07.{n:07}Z {line}\n" for n, line in enumerate(lines))


def error_flood() -> str:
    return "".join(line for line in FAULT.splitlines(True) if line.startswith("[ERROR]")) * 1000


def tracebacks(rng: random.Random) -> str:
    frames = '  File "/srv/app/model.py", line 31, in forward\n    x = block(x)\n' * 8
    start = "Traceback (most recent call last):\n"
    return "".join(f"{start}{frames}KeyError: {rng.getrandbits(16)}\n" for _ in range(500))


def write_log(path: Path, filler: str, megabytes: float) -> Path:
    """`filler` repeated, with the fault in the middle."""
    copies = max(2, round(megabytes * 1e6 / len(filler)))
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(FAULT + filler if n == copies // 2 else filler for n in range(copies))
    return path


def many_files(folder: Path, rng: random.Random, files: int) -> Path:
    folder.mkdir()
    text, culprit = healthy_records(rng, 50), rng.randrange(files)
    for pid in range(files):
        name = PLOG_NAME.replace("5120", str(pid + 1))
        (folder / name).write_text(text + FAULT * (pid == culprit))
    return folder


def many_ranks(folder: Path, rng: random.Random, ranks: int) -> Path:
    job = Job(folder, ranks).fault(culprit := rng.randrange(ranks))
    job.waits({rank: (rank + 1) % ranks for rank in range(ranks) if rank != culprit})
    return folder


def distinct_errors(path: Path, rng: random.Random, errors: int) -> Path:
    words = ("".join(rng.choices("ghijklmnopqrstuvwxyz", k=9)) for _ in range(errors))
    path.write_text(FAULT + "".join(record(f"{word} failed, it is invalid") for word in words))
    return path


def op_models(path: Path, rng: random.Random, models: int, calls: int) -> Path:
    def shaped(number: int, dtype: int = 1) -> str:
        return op(f"Op{number % 20}", [tensor(dtype, [number, 3])])

    log = Log()
    for number in range(models):
        log.load(shaped(number), f"ops/{number}.om")
    for number in rng.choices(range(models), k=calls):
        log.call(shaped(number)).hit(f"ops/{number}.om")
    path.write_text(str(log.call(shaped(20, dtype=0)).refuse("Op0")))
    return path


def refused_calls(path: Path, rng: random.Random, models: int) -> Path:
    def shaped(rows: int, dtype: int) -> str:
        return op("Add", [tensor(dtype, [rows, 3])])

    log = Log()
    for number in range(models):
        log.load(shaped(number, 1), f"ops/{number}.om")
    for number in rng.sample(range(models), models // 4):
        log.call(shaped(number, 0)).refuse()
    path.write_text(str(log))
    return path


def failing_pids(path: Path, pids: int) -> Path:
    failures = (record("Open file failed, it does not exist", pid=pid) for pid in range(1, pids))
    path.write_text("ATC run success, welcome to the next use.\n".join(failures) + FAULT)
    return path


def notebook(path: Path, rng: random.Random, megabytes: int) -> Path:
    image = base64.b64encode(rng.randbytes(megabytes * 750_000)).decode()
    outputs = [
        {"output_type": "display_data", "data": {"image/png": image}},
        {"output_type": "stream", "name": "stderr", "text": FAULT.splitlines(True)},
    ]
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "outputs": outputs}]}, indent=1))
    return path


def small_logs(folder: Path, rng: random.Random, logs: int) -> Path:
    folder.mkdir()
    texts = [path.read_bytes() for path in sorted(FIXTURES.glob("*.log"))]
    for number in range(logs):
        (folder / f"{number}.log").write_bytes(rng.choice(texts))
    return folder
