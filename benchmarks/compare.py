"""Time `compare` against a NumPy script that loads both files and prints their cosine.

Usage: python benchmarks/compare.py [MEGABYTES]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
BASELINE = """
import sys, numpy as np
e, a = np.load(sys.argv[1]).ravel(), np.fromfile(sys.argv[2], np.float32)
print(e @ a / np.linalg.norm(e) / np.linalg.norm(a), np.abs(e - a).max())
"""
# In a process of its own, since a child's peak memory starts from its parent's.
WRITER = """
import sys, numpy as np
folder, rows = sys.argv[1], int(sys.argv[2])
e = np.random.default_rng(0).standard_normal((1, 64, rows, 1024), np.float32)
np.save(folder + "/expected.npy", e)
a = e.astype(np.float16).astype(np.float32)
a.tofile(folder + "/float16-rounding.bin")
(a * 255).tofile(folder + "/scale.bin")
a.transpose(0, 2, 3, 1).copy().tofile(folder + "/layout.bin")
np.roll(a, 1).tofile(folder + "/values.bin")
"""


def measure(*arguments: str) -> tuple[float, float, str]:
    """Seconds, peak megabytes and the output."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        _, _, usage = os.wait4(child.pid, 0)
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def race(folder: Path, megabytes: int) -> None:
    subprocess.run([sys.executable, "-c", WRITER, folder, str(4 * megabytes)], check=True)
    for state in ("float16-rounding", "scale", "layout", "values"):
        files = str(folder / "expected.npy"), str(folder / f"{state}.bin")
        ours, theirs = [], []
        for _ in range(ROUNDS):
            ours.append(measure("-m", "logscope", "compare", *files, "--format", "json"))
            theirs.append(measure("-c", BASELINE, *files))
        (seconds, memory, report), (their_seconds, their_memory, _) = min(ours), min(theirs)
        assert f'"state": "{state}"' in report
        print(
            f"{megabytes} MB, {state}: logscope {seconds:.2f} s, {memory:.0f} MB;"
            f" NumPy {their_seconds:.2f} s, {their_memory:.0f} MB;"
            f" ratios {seconds / their_seconds:.2f}, {memory / their_memory:.2f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for size in (1, int(sys.argv[1]) if sys.argv[1:] else 1024):
            race(Path(name), size)
