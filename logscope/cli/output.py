"""Put a command's result on the standard streams, or in the file that was asked for."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import NamedTuple, NoReturn, TextIO

import typer

from logscope.cli.options import Format
from logscope.errors import UsageError
from logscope.findings import Input, Report
from logscope.knowledge.rules import rule_files
from logscope.messages import Language, say
from logscope.privacy.rewriting import Value
from logscope.privacy.secrets import mask, masked
from logscope.render.diagnostic import Diagnostic
from logscope.render.json_report import to_json
from logscope.render.layout import printable
from logscope.render.terminal import WIDEST, ProgressBar, as_text, terminal_width, write
from logscope.saving import is_stdout, refuse_overwrite, saving
from logscope.sources import Progress, Target, log_roots
from logscope.sources.folders import list_folder

_LINES_AROUND_IN_A_PAGE = 3
_EXTENSIONS = {
    ".json": Format.json,
    ".md": Format.markdown,
    ".markdown": Format.markdown,
    ".xml": Format.junit,
    ".html": Format.html,
    ".htm": Format.html,
}


class Presentation(NamedTuple):
    """How the user asked to see a report."""

    language: Language
    format: Format | None = None
    path: str | None = None
    redact: bool = False
    verbose: bool = False
    encoding: str = "utf-8"  # of the inputs, for a format that reads them again
    context: int | None = None

    @property
    def lines_around(self) -> int:
        usual = _LINES_AROUND_IN_A_PAGE * (self.chosen_format is Format.html)
        return usual if self.context is None else self.context

    @property
    def chosen_format(self) -> Format:
        extension = os.path.splitext(self.path or "")[1].lower()
        return self.format or _EXTENSIONS.get(extension, Format.text)

    @property
    def file(self) -> str | None:
        return None if self.path is None or is_stdout(self.path) else self.path

    def hider(self) -> Callable[[str], str]:
        """For text that is not part of a report: masks it, and redacts it if that was asked."""
        if not self.redact:
            return mask
        from logscope.privacy.redaction import Redactor

        return Redactor()

    def hidden(self, result: Value, hosts: Iterable[str] = ()) -> Value:
        """Mask, and if asked redact, a whole result. `hosts` are names known to be hosts."""
        if not self.redact:
            return masked(result)
        from logscope.privacy.redaction import redacted

        return redacted(result, hosts)


def stop(message: str) -> NoReturn:
    write([[(f"logscope: {printable(mask(message))}", "")]], sys.stderr)
    sys.exit(2)


@contextmanager
def progress_bar(language: Language) -> Iterator[Progress | None]:
    with closing(ProgressBar(say("reading", language))) as bar:
        yield bar if sys.stderr.isatty() else None


@contextmanager
def writing(language: Language, stream: TextIO | None = None) -> Iterator[None]:
    """Around anything that prints a result, which a closed pipe or a full disk can refuse."""
    stream = stream or sys.stdout
    try:
        yield
        stream.flush()
    except OSError as error:
        # Python would try the unwritten rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):  # `| head` has seen enough
            raise UsageError(say("cannot-write", language, reason=error.strerror)) from error


def show_notices(
    inputs: list[Input], notices: list[str], language: Language, verbose: bool
) -> None:
    diagnostic = Diagnostic(language, terminal_width(), verbose)
    skipped = [entry for entry in inputs if entry.skipped]
    write(diagnostic.notices(masked(skipped), masked(notices)), sys.stderr)


def prepare(
    presentation: Presentation,
    targets: Sequence[Target],
    patterns: Sequence[str] | None = None,
    endless: bool = False,
) -> list[Target]:
    """Refuse a bad `-o` before the slow read. Returns the targets to read and to pass to `show`."""
    if (path := presentation.file) is not None:
        rules = [file for place in patterns or () for file in rule_files(place)]
        _refuse_bad_file(path, [*(targets or log_roots()), *rules], presentation.language)
    if presentation.lines_around and not endless:  # it reads its inputs again
        from logscope.sources.recording import rereadable

        return [rereadable(target) for target in dict.fromkeys(targets)]
    return list(targets)


def _refuse_bad_file(path: str, targets: Sequence[Target], language: Language) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path or ".") or not os.path.isdir(folder):
        reason = say(
            "reports.is-a-folder" if os.path.isdir(folder) else "reports.no-folder", language
        )
        raise UsageError(say("cannot-save", language, path=path, reason=reason))
    if os.path.exists(os.path.realpath(path)):
        names = [os.fspath(one) for one in targets if isinstance(one, str | os.PathLike)]
        found = (entry.path for name in names for entry in list_folder(name, set()))
        refuse_overwrite(path, found, language)


def show(
    report: Report,
    presentation: Presentation,
    targets: Sequence[Target] = (),
    stderr: bool = False,
) -> None:
    """Print the report, and save it if asked. Raises UsageError when it cannot be written.

    `stderr` leaves stdout alone unless `-o` names it, for when it belongs to another command.
    """
    language, path, chosen = presentation.language, presentation.file, presentation.chosen_format
    inputs = [entry.file for entry in report.inputs]
    report = fit_to_show(report, presentation, targets)
    stream = sys.stderr if stderr and (path or not presentation.path) else sys.stdout
    with writing(language, stream):
        show_notices(report.inputs, report.notices, language, presentation.verbose)
        if path or chosen is Format.text:
            diagnostic = Diagnostic(language, terminal_width(), presentation.verbose)
            asked = presentation.context is not None  # a page has context even if not
            write(diagnostic.result(report if asked else _without_context(report)), stream)
        else:
            stream.flush()
            stream.buffer.write(_document(report, presentation))
    if path:
        # Nothing else shows which file `cat` was given.
        piped = [entry.bytes for entry in report.inputs if entry.file == "-" and entry.bytes]
        inputs += [path] if os.path.isfile(path) and os.path.getsize(path) in piped else []
        with saving(path, inputs, language) as file:
            file.write(_document(report, presentation))


def fit_to_show(report: Report, presentation: Presentation, targets: Sequence[Target]) -> Report:
    """With the lines around its evidence, and with what must not be shown hidden."""
    if count := presentation.lines_around:
        from logscope.context import with_context

        report = with_context(report, targets, presentation.encoding, count)
    hosts = (name for rank in report.ranks for name in (rank.host, rank.folder))
    return presentation.hidden(report, hosts)


def _without_context(report: Report) -> Report:
    if not any(finding.context for finding in report.findings):
        return report
    return replace(report, findings=[replace(one, context=[]) for one in report.findings])


def _document(report: Report, presentation: Presentation) -> bytes:
    language, verbose = presentation.language, presentation.verbose
    match presentation.chosen_format:
        case Format.json:
            return to_json(report.to_dict())
        case Format.markdown:
            from logscope.render.markdown import to_markdown

            return to_markdown(report, language, verbose).encode()
        case Format.github:
            from logscope.render.github import to_annotations

            return to_annotations(report, language, verbose).encode()
        case Format.junit:
            from logscope.render.junit import to_junit

            return to_junit(report, language, verbose).encode()
        case Format.html:
            from logscope.render.page import to_html

            return to_html(report, language).encode()
        case Format.text:
            diagnostic = Diagnostic(language, WIDEST, verbose)
            rows = diagnostic.notices(report.inputs, report.notices) + diagnostic.result(report)
            return as_text(rows).encode()


def finish(
    report: Report,
    presentation: Presentation,
    targets: Sequence[Target] = (),
    stderr: bool = False,
) -> NoReturn:
    """Show the report, and exit with its status."""
    show(report, presentation, targets, stderr)
    raise typer.Exit(report.exit_status)
