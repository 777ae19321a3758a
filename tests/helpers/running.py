"""Real children for `logscope run`."""

import json
import os
import subprocess
import sys

from support import command

PATIENCE = 60


def python(script, *arguments):
    return [sys.executable, "-S", "-c", script, *map(str, arguments)]


def sh(script, *arguments):
    return ["sh", "-c", script, *map(str, arguments)]


def start(child, *options, **how):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command("run", *options, "--", *child), **streams | how)


def finish(process, feed=None):
    out, err = process.communicate(feed, timeout=PATIENCE)
    return process.returncode, out, err


def supervised(child, *options, **how):
    return finish(start(child, *options, **how))


def reported(folder, child, *options, env=None, **how):
    """The status and the JSON report, with `folder` as the working folder and the home."""
    path = folder / "report.json"
    environment = os.environ | {"HOME": str(folder)} | (env or {})
    status, _, _ = supervised(child, "-o", path, *options, cwd=folder, env=environment, **how)
    return status, json.loads(path.read_text())


def ids(report):
    return [finding["id"] for finding in report["findings"]]
