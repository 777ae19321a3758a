"""Gather a machine's facts: from this one, from pasted text, or from a saved file."""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from logscope.errors import UsageError
from logscope.findings import Input
from logscope.host.facts import MARK, SETTINGS, VERSION, Host, from_dict
from logscope.host.installation import read_installation
from logscope.host.listings import Listings
from logscope.host.programs import ask_npu_smi, read_python, start_python
from logscope.host.report import HostReport, report_on
from logscope.messages import Language, say
from logscope.scan.cleaning import cleaned
from logscope.sources import Opener, Target
from logscope.sources.chunks import peek

LARGEST_MB = 4


def examine_this_machine(language: Language, python: str | None = None) -> HostReport:
    host, notices = Host(), []
    root = Path(os.environ.get("LOGSCOPE_HOST_ROOT") or "/")
    program = shutil.which(python or "python3") or (not python and shutil.which("python"))
    if python and not program:
        raise UsageError(say("host.no-python", language, python=python))
    asked = None
    with suppress(OSError):
        asked = start_python(program) if program else None
    host.environment = {name: os.environ[name] for name in SETTINGS if name in os.environ}
    read_installation(host, root)
    ask_npu_smi(host, root)
    if program and asked and read_python(host, asked):
        host.paths["python"] = program
    elif python:
        raise UsageError(say("host.no-python", language, python=python))
    else:
        notices.append(say("host.no-python", language, python=program or "python3"))
    if host.npu_smi == "missing" and not (host.nodes or host.pci_devices):
        notices.append(say("host.no-npu", language))
    return report_on(host, [], notices, language)


def examine_files(targets: Sequence[Target], language: Language, encoding: str) -> HostReport:
    """Read the facts of one machine from files of pasted output or of saved facts."""
    opener, host = Opener(language, encoding, None), Host()
    listings = Listings(host)
    for source in opener.sources(targets):
        entry, (data, _) = opener.inputs[-1], peek(source.chunks, (LARGEST_MB << 20) + 1)
        if len(data) > LARGEST_MB << 20:
            _skip(entry, say("host.too-large", language, n=LARGEST_MB), source.named)
        elif is_saved_host(data):
            vars(host).update(vars(_load(data, entry, language)))
        elif not listings.read(source.name, cleaned(data).decode("utf-8-sig", "replace")):
            _skip(entry, say("host.nothing-known", language), source.named)
    if not any(entry.bytes and not entry.skipped for entry in opener.inputs):
        for entry in opener.inputs:
            entry.unread = True
    return report_on(host, opener.inputs, [], language)


def is_saved_host(data: bytes) -> bool:
    return data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and f'"{MARK}"'.encode() in data


def _load(data: bytes, entry: Input, language: Language) -> Host:
    try:
        saved = json.loads(data.decode("utf-8-sig", "replace"))
        if saved[MARK] == VERSION:
            return from_dict(saved["host"])
        _skip(entry, say("host.newer-format", language, version=saved[MARK]), True)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        _skip(entry, say("cut", language, reason=error), True)
    return Host()


def _skip(entry: Input, reason: str, unread: bool) -> None:
    entry.skipped, entry.unread = reason, unread
