"""The `logscope` command's entry point."""

import gc
import os
import sys
from contextlib import suppress


def prefer_own_packages() -> None:
    """Move PYTHONPATH behind our environment: CANN's set_env.sh fills it with other packages."""
    if setting := os.environ.get("PYTHONPATH"):
        foreign = {os.path.realpath(entry) for entry in setting.split(os.pathsep)}
        sys.path.sort(key=lambda entry: os.path.realpath(entry) in foreign)


def main() -> None:
    prefer_own_packages()
    # Imports make no garbage, and collecting among them is a tenth of a short run.
    gc.disable()
    from logscope import cli

    gc.freeze()
    gc.set_threshold(20_000)  # events are many, and few of them are in cycles
    gc.enable()
    try:
        cli.main()
    except SystemExit as leaving:
        # Taking every object apart would be a tenth of a short run too.
        if isinstance(leaving.code, int):
            with suppress(OSError, ValueError):
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(leaving.code)
        raise


if __name__ == "__main__":
    main()
