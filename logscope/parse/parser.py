"""Turn lines into events, keeping each writer's open report or traceback apart."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from logscope.parse import compilers, prefixes, reports, tone, tracebacks
from logscope.parse.events import Event, Level
from logscope.parse.filenames import is_cann_log
from logscope.parse.framing import unframe
from logscope.parse.records import find_header, parse_record
from logscope.parse.unwrap import unwrap
from logscope.scan import Line

# How many lines after one that matters are parsed even though they hold no trigger.
NEIGHBOURS = 16

RECORD_TRIGGERS = ("[ERROR]", "[CRITICAL]")
TRIGGERS = (
    *reports.TRIGGERS,
    *tracebacks.TRIGGERS,
    *prefixes.TRIGGERS,
    *compilers.TRIGGERS,
    *tone.TRIGGERS,
)
_MOST_DETAILS = 4
_LONGEST_FRAME = 400

# Sees each console line first. It may drop one, trim it, or make a verdict of it.
Screen = Callable[[Event], Event | None]


class _Writer:
    """What is open in one process's share of a console."""

    def __init__(self) -> None:
        self.traceback = tracebacks.Traceback()
        self.report_ends = 0
        self.in_advice = self.in_warning = self.in_banner = False
        self.details_end = 0  # the last line that may go on with a message
        self.diagnostic_ends = 0
        self.last_warned_line = -1  # a warning that may quote one of torch_npu's exceptions
        # The last line of an exception that was only a warning.
        self.last_ignored_line = -NEIGHBOURS
        self.pytest_indent = 0


def _as_detail(line: Event, writer: _Writer) -> Event:
    """An exception's message may begin below a banner, whose heading says only what kind it is."""
    is_heading = writer.in_banner and re.search(r"(?:^| )- [\w +]+:\s*$", line.text)
    if is_heading or not line.message.strip("=-*#~_ "):
        writer.details_end += 1
        writer.in_banner = True
        return line._replace(kind="frame", level="none")
    opens_message, writer.in_banner = writer.in_banner, False
    unmarked = line.level in ("none", "doubtful")
    return line._replace(detail=True, level="error" if opens_message and unmarked else line.level)


class Parser:
    def __init__(self, file: str, screen: Screen | None = None) -> None:
        self._file = file
        self._screen = screen
        # Only in CANN's own files is a line with no header surely a part of the record above.
        self.only_records = is_cann_log(file)
        self._error_record: Event | None = None
        self._writers: defaultdict[str, _Writer] = defaultdict(_Writer)
        self._message_line = 0  # the line with the message of a record that has only a header
        self._open_until = 0
        self._last_pytest_line = self._last_logged_line = -1

    def awaits(self, number: int) -> bool:
        """Whether that line may continue something."""
        return number <= self._open_until or self.only_records

    def skim(self, line: Line) -> bool:
        """Consume a traceback's frame or source line without making an event, which is far quicker.

        The last awaited line is left to `parse`, whose event extends the lines that are awaited.
        """
        text = line.text
        if line.number >= self._open_until or not self._writers:
            return False
        if len(text) > _LONGEST_FRAME or "\r" in text[:-1] or ("[" in text and find_header(text)):
            return False
        length, _, stream, from_pytest = prefixes.read_prefix(text)
        writer, message = self._writers.get(stream), text[length:].lstrip()
        indent = len(text) - length - len(message)
        return bool(writer and not from_pytest and writer.traceback.skim(message.rstrip(), indent))

    def parse(self, line: Line) -> Iterator[Event]:
        if line.number > self._open_until:
            self._writers.clear()  # past here the scan shows only hits, so nothing can stay open
        whole, framing = unframe(line.text)
        for pieces in unwrap(tone.own_words(whole)):
            stream: str = ""
            level: Level = "none"
            for index, text in enumerate(pieces):
                piece = Event(
                    self._file,
                    line.number,
                    text,
                    text,
                    "console",
                    level,
                    line.repeats,
                    stream,
                    framing=framing,
                )
                for event in self._parse_piece(piece):
                    if index == 0 or event.kind == "record":
                        stream, level = event.stream, _inherited_level(event)
                    if event.opens or event.kind not in ("console", "record"):
                        self._open_until = line.number + NEIGHBOURS
                    yield event

    def _parse_piece(self, line: Event) -> Iterator[Event]:
        header = find_header(line.text)
        # Text between the prefixes and a record may be a test's name, or may only quote it.
        if header and (self.only_records or not header.start() or not _has_lead(line, header)):
            yield self._record(line, header)
        elif line.level == "info":  # the rest of a quiet record
            yield line
        elif self.only_records or line.line == self._message_line:
            yield self._continuation(line)
        elif not (screened := self._screen(line) if self._screen else line):
            return
        elif screened.verdict:
            yield screened
        elif header and (header := find_header(screened.text)):
            if not tone.is_quotation(
                screened.text[prefixes.read_prefix(screened.text).length :].removeprefix(" ")
            ):
                yield self._record(screened, header)
        else:
            yield from self._parse_console(screened)

    def _record(self, line: Event, header: re.Match[str]) -> Event:
        record = parse_record(line, header)
        if record.level == "error":
            self._error_record = record
            if not record.message:
                self._message_line = record.line + 1
                self._open_until = max(self._open_until, self._message_line)
            if head := reports.parse_head(record):  # an application logged a report
                self._open_until = record.line + NEIGHBOURS
                self._writers[record.stream].report_ends = self._open_until
                return head[1] if head[1].message else record
        return record

    def _continuation(self, line: Event) -> Event:
        record = self._error_record
        if not record or not 0 <= line.line - record.line <= 1:
            return line._replace(kind="record", level="info", message=line.text.strip())
        self._error_record = record._replace(line=line.line)
        return record._replace(
            line=line.line, text=line.text, message=line.text.strip(), level="none", code=""
        )

    def _parse_console(self, line: Event) -> Iterator[Event]:
        prefix = prefixes.read_prefix(line.text)
        # The prefix may have swallowed the `[PID: n]` that a head starts with.
        start = min(prefix.length, at if (at := line.text.find("[PID:")) >= 0 else prefix.length)
        rest = line.text[start:]
        message = prefixes.without_suffix(rest).strip()
        if message == "E" and self._last_pytest_line == line.line - 1:  # an empty line of a message
            self._last_pytest_line = line.line
            return
        raised = prefix.from_pytest and self._last_pytest_line < line.line - 1
        self._last_pytest_line = line.line if prefix.from_pytest else self._last_pytest_line
        quoting = (
            message if prefix.from_pytest else rest.removeprefix(" ") * (prefix.level == "none")
        )
        if not message or tone.is_quotation(quoting):
            return
        pid = "PID:" in line.text[:start] and re.search(r"\(PID:(\d{1,10})", line.text)
        stream = prefix.stream
        if stream.isdigit() and stream not in self._writers and rest.startswith("  "):
            stream = ""  # grep -n before an indented line, not srun's task number
        line = line._replace(
            message=message,
            level=line.level if prefix.level == "none" else prefix.level,
            stream=stream or line.stream,
            pid=int(pid[1]) if pid else None,
        )
        writer = self._writers[line.stream]
        indent = len(rest) - len(rest.lstrip())
        if prefix.from_pytest:  # its first `E` line is the exception, and the rest is its message
            writer.pytest_indent = indent if raised else writer.pytest_indent
            indent -= writer.pytest_indent
            line = line._replace(level="none")
        warned = writer.last_warned_line == line.line - 1 and message.startswith("ERR0")
        if line.level == "warning" and ("rror code" in message or " failed" in message):
            writer.last_warned_line, self._open_until = line.line, line.line + NEIGHBOURS
        # torch_npu's closing line stands below an empty one.
        gap = line.line - writer.last_ignored_line - message.startswith("ERR0")
        if warned or (gap in (0, 1) and reports.is_part(message, indent)):
            writer.last_ignored_line, line = line.line, line._replace(level="warning")
        if head := reports.parse_head(line):
            lead, event = head
            if " " in lead.strip(" .|"):
                yield self._classify(line._replace(message=lead.strip()), 0, writer, raised)
            elif "Error" in lead:  # the report is an exception's message, which ends its frames
                event = event._replace(uncaught=writer.traceback.end(line, raised).uncaught)
            writer.report_ends, writer.in_advice = line.line + NEIGHBOURS, False
            if event.level == "warning":  # a warning's report has no entries
                writer.report_ends, writer.last_ignored_line = 0, line.line
            yield event
            return
        event = self._classify(line, indent, writer, raised)
        from_cann = "[ERROR]" in line.text[:8] or message.startswith("ERR0")
        if event.kind == "console" and prefix.level == "error" and not from_cann:
            self._last_logged_line = line.line
        if event.kind == "exception" and event.level == "warning":
            writer.last_ignored_line = line.line
        if event.kind == "heading" or raised or event.message.endswith(("Error:", "Exception:")):
            writer.details_end, writer.in_banner = line.line + _MOST_DETAILS, False
        elif event.kind == "console" and line.line <= writer.details_end:
            event = _as_detail(event, writer)
        yield event

    def _classify(self, line: Event, indent: int, writer: _Writer, raised: bool) -> Event:
        message = line.message
        writer.in_warning &= indent > 1
        writer.in_warning |= message.startswith(compilers.WARNING_HEADING)
        if writer.in_warning:
            return line._replace(kind="frame", level="none")
        if raised and not (reports.has_source_place(message) or message.startswith("File ")):
            return writer.traceback.end(line, fatal=True)
        if reports.has_source_place(message):
            writer.report_ends, writer.in_advice = line.line + NEIGHBOURS, False
            return reports.as_entry(line)
        if message.startswith((reports.TRACEBACK, *reports.ADVICE)):
            writer.report_ends = line.line + NEIGHBOURS
            writer.in_advice = message.startswith(reports.ADVICE)
            return line._replace(kind="frame", level="none")
        if event := writer.traceback.read(line, indent, self._last_logged_line == line.line - 1):
            writer.report_ends = 0
            return event
        if line.level != "warning" and (event := compilers.read_diagnostic(line)):
            writer.diagnostic_ends = line.line + NEIGHBOURS
            return event
        if line.line <= writer.diagnostic_ends and (indent > 1 or compilers.is_context(message)):
            writer.diagnostic_ends = line.line + NEIGHBOURS
            if line.line > writer.details_end:
                return line._replace(kind="frame", level="none")
        if line.line <= writer.report_ends:
            if writer.in_advice and (indent >= 7 or message[0].isdigit()):
                return line._replace(kind="frame", level="none")
            if indent >= 7 or (not writer.in_advice and tone.reads_as_entry(line)):
                writer.report_ends = line.line + NEIGHBOURS
                return reports.as_entry(line)
            writer.report_ends = 0
        return line._replace(level=tone.level_of(line, indent), uncaught=tone.ends_process(message))


def parse_alone(file: str, number: int, text: str) -> Iterator[Event]:
    """One line, without regard to what was open before it."""
    return Parser(file).parse(Line(number, text))


def _has_lead(line: Event, header: re.Match[str]) -> bool:
    return bool(line.text[prefixes.read_prefix(line.text).length : header.start()].strip())


def _inherited_level(first: Event) -> Level:
    """The rest of a warning or of a quiet record is as quiet as its first line."""
    quiet = first.level == "warning" or (first.kind == "record" and first.level == "info")
    return first.level if quiet else "none"
