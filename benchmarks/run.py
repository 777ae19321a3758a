"""Time `logscope explain` beside grep and ripgrep, on logs made here.

    .venv/bin/python benchmarks/run.py [--mb 1000] [--seed 1]

A time counts only if the planted cause is found. Each figure is the median of three runs.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
LOGSCOPE = Path(sys.executable).with_name("logscope")
PLOG_NAME = "plog-5120_20260309213000000.log"
FAULT = (FIXTURES / "plog-kernel-fault.log").read_text(encoding="utf-8")
WORDS = ["stream", "graph", "node", "kernel", "tensor", "model", "launch", "load", "success"]


def healthy_records(rng: random.Random) -> str:
    def record() -> str:
        level, tail = ("WARNING", " failed") if rng.random() < 0.01 else ("INFO", "")
        text = " ".join(f"{rng.choice(WORDS)}={rng.getrandbits(16)}" for _ in range(7))
        stamp = f"2026-03-09-21:30:00.{rng.randrange(1000):03}.000"
        return f"[{level}] GE(5120,python3):{stamp} [graph.cc:100]5120 Run:{text}{tail}\n"

    return "".join(record() for _ in range(20_000))


def healthy_console(rng: random.Random) -> str:
    lines = rng.choices((FIXTURES / "healthy-ci.log").read_text("utf-8").splitlines(), k=20_000)
    return "".join(f"2026-03-04T05:06:07.{n:07}Z {line}\n" for n, line in enumerate(lines))


def write_log(path: Path, filler: str, megabytes: float) -> Path:
    """`filler` repeated, with the fault in the middle."""
    copies = max(2, round(megabytes * 1e6 / len(filler)))
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(FAULT + filler if n == copies // 2 else filler for n in range(copies))
    return path


def measure(command: str, must_print: bytes = b"") -> tuple[float, float]:
    """Seconds and peak megabytes. The output is read, since grep stops early on /dev/null."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        process = subprocess.Popen(command, shell=True, stdout=subprocess.PIPE)
        assert process.stdout
        if must_print not in process.stdout.read(1 << 16):
            raise SystemExit(f"{command} did not print {must_print!r}")
        while process.stdout.read(1 << 20):
            pass
        usage = os.wait4(process.pid, 0)[2]
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return statistics.median(seconds for seconds, _ in runs), max(peak for _, peak in runs)


def race(name: str, template: str) -> None:
    seconds, peak = measure(template.format(f"{LOGSCOPE} explain"), b"ScatterAdd")
    rivals = {"grep": "grep -rniE 'error|fail'", "rg": "rg -n -i -e error -e fail"}
    ratios = (
        f"{seconds / measure(template.format(command))[0]:.2f}x" if shutil.which(tool) else "-"
        for tool, command in rivals.items()
    )
    print(f"| {name} | {seconds:.2f} s | {' | '.join(ratios)} | {peak:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=float, default=1000, help="size of the large plog")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng, size = random.Random(options.seed), options.mb
    records = healthy_records(rng)
    storm = "".join(line for line in FAULT.splitlines(True) if line.startswith("[ERROR]")) * 1000

    print("| Input | logscope | of grep's time | of ripgrep's | Peak memory |\n" + "|---" * 5 + "|")
    race("A 10-line log", f"{{}} {FIXTURES / 'plog-kernel-fault.log'}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        plog = write_log(folder / PLOG_NAME, records, size)
        race(f"A plog, {size:g} MB", f"{{}} {plog}")
        renamed = plog.rename(folder / "renamed.log")
        race("The same under another name", f"{{}} {renamed}")
        race("The same through a pipe", f"cat {renamed} | {{}} -")
        console = write_log(folder / "ci.log", healthy_console(rng), size / 10)
        race(f'A console full of harmless "error" words, {size / 10:g} MB', f"{{}} {console}")
        flood = write_log(folder / "storm" / PLOG_NAME, storm, size / 5)
        race(f"Every line an ERROR, {size / 5:g} MB", f"{{}} {flood}")


if __name__ == "__main__":
    main()
