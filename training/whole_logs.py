"""Whole logs in public repositories. They are their authors', so only the labels are kept here."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from training.corpus import CORPUS, Case, as_case

LABELS = CORPUS / "whole-logs.json"


def whole_logs(clones: Path, scratch: Path) -> Iterator[Case]:
    """`clones` holds a clone of each repository, under its name. The logs go to `scratch`."""
    for name, label in json.loads(LABELS.read_bytes()).items():
        repository, revision = label["source"].removeprefix("github:").split("@", 1)
        clone = clones / repository.partition("/")[2]
        shown = subprocess.run(["git", "-C", clone, "show", revision], capture_output=True)
        if shown.returncode:
            raise SystemExit(f"{clone} is not a clone of {repository} that has {revision}")
        (log := scratch / f"{name}.log").write_bytes(shown.stdout)
        yield as_case(name, log, label)
