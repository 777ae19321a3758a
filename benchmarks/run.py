"""Time logscope beside grep and ripgrep, on logs made here.

    .venv/bin/python benchmarks/run.py [--mb 1000] [--seed 1]

A time counts only if the planted cause is found. Each figure is the median of three runs.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
from live import Terminal

LOGSCOPE = Path(sys.executable).with_name("logscope")
RIVALS = {"grep": "grep -rniE 'error|fail'", "rg": "rg -n -i -e error -e fail"}
KERNEL = "ScatterAdd"
# A child's peak memory starts from its parent's, so a small process of its own starts each one.
LAUNCHER = (
    "import os, subprocess, sys, time; start = time.perf_counter();"
    "usage = os.wait4(subprocess.Popen(sys.argv[1], shell=True).pid, 0)[2];"
    "print(time.perf_counter() - start, usage.ru_maxrss / 1024, file=open(sys.argv[2], 'w'))"
)


def measure(command: str, must_print: str = "") -> tuple[float, float]:
    """Seconds and peak megabytes. The output is read, since grep stops early on /dev/null."""
    runs = []
    for _ in range(3):
        with tempfile.NamedTemporaryFile("r") as figures:
            launch = [sys.executable, "-S", "-c", LAUNCHER, command, figures.name]
            with subprocess.Popen(launch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
                assert run.stdout
                head = tail = run.stdout.read(1 << 20)
                while chunk := run.stdout.read(1 << 20):
                    tail = tail[-(1 << 16) :] + chunk
            if must_print.encode() not in head + tail:
                raise SystemExit(f"{command} did not print {must_print!r}")
            runs.append([float(figure) for figure in figures.read().split()])
    return statistics.median(seconds for seconds, _ in runs), max(peak for _, peak in runs)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def race(name: str, path: Path, template: str = "{tool} {path}", cause: str = KERNEL) -> None:
    seconds, peak = measure(template.format(tool=f"{LOGSCOPE} explain", path=path), cause)
    ratios = (
        f"{seconds / measure(template.format(tool=command, path=path))[0]:.2f}x"
        if shutil.which(tool)
        else "-"
        for tool, command in RIVALS.items()
    )
    row(name, f"{seconds:.2f} s", *ratios, f"{peak:.0f} MB")


def race_inputs(folder: Path, rng: random.Random, size: float) -> Path:
    """Returns a large plog."""
    heading("`explain` on", "Time", "of grep's", "of ripgrep's", "Peak memory")
    records = inputs.healthy_records(rng)
    race("A 10-line log", inputs.SMALL)
    tenth = inputs.write_log(folder / "tenth" / inputs.PLOG_NAME, records, size / 10)
    race(f"A plog, {size / 10:g} MB", tenth)
    plog = inputs.write_log(folder / inputs.PLOG_NAME, records, size)
    race(f"A plog, {size:g} MB", plog)
    (renamed := folder / "renamed.log").hardlink_to(plog)
    race("The same under another name", renamed)
    race("The same through a pipe", plog, "cat {path} | {tool} -")
    for name, filler, share in (
        ('A console full of harmless "error" words', inputs.healthy_console(rng), 10),
        ("Every line an ERROR", inputs.error_flood(), 5),
        ("Nothing but tracebacks", inputs.tracebacks(rng), 20),
    ):
        race(
            f"{name}, {size / share:g} MB", inputs.write_log(folder / "a.log", filler, size / share)
        )
    race("10,000 files", inputs.many_files(folder / "files", rng, 10_000))
    race("1,024 ranks", inputs.many_ranks(folder / "job", rng, 1024), cause="it began on rank")
    race("100,000 distinct errors", inputs.distinct_errors(folder / "a.log", rng, 100_000))
    models = inputs.op_models(folder / "ops.log", rng, 20_000, 100_000)
    race("20,000 op models, 100,000 calls", models, cause="ops/20.om")
    refused = inputs.refused_calls(folder / "a.log", rng, 8000)
    race("8,000 op models, 2,000 refused calls", refused, cause="op-model-")
    race("30,000 failing processes", inputs.failing_pids(folder / "a.log", 30_000))
    race("A notebook with a 40 MB image", inputs.notebook(folder / "a.ipynb", rng, 40))

    heading(f"`explain` on {size / 10:g} MB, packed", "Time", "of `gzip -dc`'s", "Peak memory")
    subprocess.run(
        f"gzip -k {tenth}; tar czf {folder}/a.tgz -C {tenth.parent} {tenth.name}", shell=True
    )
    for name, path in (("gz", f"{tenth}.gz"), ("tar.gz", f"{folder}/a.tgz")):
        seconds, peak = measure(f"{LOGSCOPE} explain {path}", KERNEL)
        row(
            name,
            f"{seconds:.2f} s",
            f"{seconds / measure(f'gzip -dc {path}')[0]:.2f}x",
            f"{peak:.0f} MB",
        )
    return plog


def time_interfaces(folder: Path, rng: random.Random, plog: Path) -> None:
    """Each against `explain` on the same input."""
    heading("Interface", "Small log", "of `explain`'s", "Large plog", "of `explain`'s")
    python = f'{sys.executable} -c "import logscope; print(logscope.{{}})"'
    formats = ("json", "markdown", "github", "junit", "html")
    interfaces = [
        *((f"explain --format {name}", KERNEL) for name in formats),
        *((name, KERNEL) for name in ("explain --redact", "events --level error", "triage")),
        *(("events --format digest", KERNEL), ("diff", "no refused call")),
        *((f"explain {option}", KERNEL) for option in ("--why", "-C 3")),
        (f"explain --baseline {inputs.FIXTURES / 'healthy-ci.log'}", KERNEL),
    ]
    commands = {
        f"`{name.partition(' /')[0]}`": (f"{LOGSCOPE} {name} {{}}", said)
        for name, said in interfaces
    }
    commands["`explain --tee`"] = f"cat {{}} | {LOGSCOPE} explain --tee", "help: "
    commands["`run`"] = f"{LOGSCOPE} run -- sh -c 'cat {{}}; exit 1'", "failed"
    for name, call, said in (
        ("explain", "explain('{}').findings", KERNEL),
        ("diff", "diff('{}').status", "ok"),
        ("events", "events('{}', level='error').to_csv()", KERNEL),
    ):
        commands[f"`logscope.{name}()`"] = python.format(call), said
    paths = inputs.SMALL, plog
    bases = [measure(f"{LOGSCOPE} explain {path}")[0] for path in paths]
    for name, (template, said) in commands.items():
        times = [measure(template.format(path), said)[0] for path in paths]
        row(
            name,
            *(
                text
                for t, base in zip(times, bases, strict=True)
                for text in (f"{t:.2f} s", f"{t / base:.1f}x")
            ),
        )

    heading("Command", "Time", "of a small `explain`'s")
    logs = inputs.small_logs(folder / "runs", rng, 1000)
    for name, arguments, said in (
        ("`code 507035`", "code 507035", "0x715005e"),
        ("`code --search`", "code --search memory", "207001"),
        ("`triage` of 1,000 small logs", f"triage {logs}/*", "problems"),
        ("`diff` of 20,000 op models", f"diff {folder}/ops.log", "ops/20.om"),
        ("`doctor` on saved facts", f"doctor {inputs.FIXTURES}/host-version-1.json", "CANN"),
        ("`check --op`", "check --op Resize", "Resize"),
        ("`singleop --op`", "singleop --op Concat", "concat_dim"),
        (
            "`singleop` into `check`",
            f"singleop --op Add -o {folder}/op.json; {LOGSCOPE} check {folder}/op.json",
            "",
        ),
    ):
        seconds = measure(f"{LOGSCOPE} {arguments}", said)[0]
        row(name, f"{seconds:.2f} s", f"{seconds / bases[0]:.1f}x")


def time_live(folder: Path, plog: Path) -> None:
    heading("On the large plog", "Time", "of `explain`'s", "Peak memory")
    base = measure(f"{LOGSCOPE} explain {plog}")[0]

    def timed(name: str, seconds: float, peak: float) -> None:
        row(name, f"{seconds:.2f} s", f"{seconds / base:.1f}x", f"{peak:.0f} MB")

    with plog.open("a") as file:
        file.write(inputs.record("needle in the last line", "INFO", 5120, "2026-03-09-21:31:00"))
    view = Terminal(LOGSCOPE, "view", plog)
    opened = view.seconds_until(KERNEL)
    view.type("/needle\r")
    searched, peak = view.seconds_until("last line"), view.end()
    timed("`view`, until it shows the cause", opened, peak)
    timed("`view`, a search through half of it", searched, peak)
    follow = Terminal(LOGSCOPE, "explain", "--follow", plog)
    timed("`explain --follow`, until its first report", follow.seconds_until(KERNEL), follow.end())

    (growing := folder / "growing.log").write_text("starting\n")
    follow = Terminal(LOGSCOPE, "explain", "--follow", growing)
    follow.idle_share()  # its start
    idle = follow.idle_share()
    follow.append(growing, inputs.FAULT)
    delay, _ = follow.seconds_until(KERNEL), follow.end()
    print(
        f"\n`--follow` idles at {idle:.1%} of a core, and reports a new failure in {delay:.1f} s."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mb", type=float, default=1000, help="size of the large plog")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        plog = race_inputs(Path(scratch), rng, options.mb)
        time_interfaces(Path(scratch), rng, plog)
        time_live(Path(scratch), plog)
    print(flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name("model.py")], check=True)


if __name__ == "__main__":
    main()
