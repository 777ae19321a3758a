"""The options that several commands share."""

from enum import Enum
from typing import Annotated

import typer

from logscope.errors import UsageError
from logscope.messages import Language, choose_language, say
from logscope.sources import stdin_has_input


def help_for(name: str) -> str:
    """Help is built before --lang is read, so it follows the locale."""
    return say(name if "." in name else f"help.{name}", choose_language())


class Format(str, Enum):
    text = "text"
    json = "json"
    markdown = "markdown"
    github = "github"
    junit = "junit"
    html = "html"


class Simple(str, Enum):
    text = "text"
    json = "json"


TextOrJson = Annotated[Simple, typer.Option("--format", help=help_for("format"))]
Paths = Annotated[list[str] | None, typer.Argument(metavar="[PATH]...", help=help_for("paths"))]
Latest = Annotated[bool, typer.Option("--latest", help=help_for("latest"))]
Follow = Annotated[bool, typer.Option("--follow", "-f", help=help_for("follow.help"))]
ReportFormat = Annotated[
    Format | None, typer.Option("--format", help=help_for("reports.help-format"))
]
ReportFile = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help=help_for("reports.help-output"))
]
Redact = Annotated[bool, typer.Option("--redact", help=help_for("reports.help-redact"))]
Lang = Annotated[str | None, typer.Option(metavar="en|zh", help=help_for("lang"))]
Encoding = Annotated[str, typer.Option(metavar="NAME", help=help_for("encoding"))]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help=help_for("verbose"))]
AllRuns = Annotated[bool, typer.Option("--all-runs", help=help_for("all-runs"))]
Pid = Annotated[list[int] | None, typer.Option(metavar="N", help=help_for("pid"))]
Since = Annotated[str | None, typer.Option(metavar="TIME", help=help_for("since"))]
Patterns = Annotated[
    list[str] | None,
    typer.Option(metavar="DIR", envvar="LOGSCOPE_PATTERNS", help=help_for("patterns")),
]
Cann = Annotated[
    str | None,
    typer.Option(metavar="DIR", envvar="ASCEND_HOME_PATH", help=help_for("cann")),
]


def targets(paths: list[str] | None, latest: bool, language: Language) -> list[str]:
    """What to read; nothing stands for the CANN log root."""
    if latest and paths:
        raise UsageError(say("latest-with-paths", language))
    return paths or (["-"] if not latest and stdin_has_input() else [])
