"""Python tracebacks: frames and source lines are no messages, but the exception is."""

import re

from logscope.parse.events import Event, Level

_START = "Traceback (most recent call last)"
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_IGNORED = ("Exception ignored ", "--- Logging error ---", "Exception occurred during processing")
_FRAME = re.compile(r'File "([^"]+)", line (\d+)')
_OUTERMOST = ("in <module>", "in _run_module_as_main", "in _bootstrap", "in _wrap")
_EXCEPTION = re.compile(
    r"(?:\w+\.)*(?:[A-Z]\w*(?:Error|Exception)|Exception(?=: \S)"
    r"|\w+\.[a-z]*error|KeyboardInterrupt|[a-z]\w+\.[a-z]\w+\.[A-Z][a-z]\w+(?=: \S))(?::|$)"
)
# The logging module ends its own call stack with `Message:` and `Arguments:`.
_ANY_CLASS = re.compile(r"(?!Message:|Arguments:)(?:\w+\.)*[A-Z][A-Z]?[a-z]\w*(?::|$)")

TRIGGERS = (
    *(_START, *_CHAINED, *_IGNORED, '", line ', "KeyboardInterrupt"),
    *(f"{word}{end}" for word in ("Error", "Exception") for end in ":\r\n\\"),
)


class Traceback:
    """Follows the tracebacks of one writer."""

    def __init__(self) -> None:
        self._in_frames = False
        self._source_follows = False
        self._chained = self._logged = False
        self._survived = False
        self._user_frame = ""
        self._first_frame = self._package = ""
        self._in_cell = False  # IPython's layout, in which any line may be source

    def read(self, line: Event, indent: int, below_error: bool) -> Event | None:
        """The line as a part of a traceback, or None if it is not one."""
        message = line.message
        source_follows, self._source_follows = self._source_follows, False
        if message.startswith((*_CHAINED, *_IGNORED)):
            self._chained = True
            self._survived = message.startswith(_IGNORED)
        elif _START in message:
            opens, self._chained = not self._chained, False
            self._survived = line.level == "warning" or (self._survived and not opens)
            self._in_frames, self._user_frame, self._first_frame = True, "", ""
            self._logged = below_error  # `logging.exception` prints it below an error line
            self._in_cell = not message.endswith(":") and "  Traceback" in message
            return line._replace(level=self._level(line), opens=opens)
        elif self._read_frame(message):
            pass
        elif (_EXCEPTION.match(message) and not (self._in_cell and indent > 1)) or (
            self._in_frames and not source_follows and indent < 2 and _ANY_CLASS.match(message)
        ):
            return self.end(line)
        elif not (source_follows or self._in_cell or self._is_source(message, indent)):
            self._in_frames = False
            return None
        return line._replace(kind="frame", level="none")

    def skim(self, message: str, indent: int) -> bool:
        """Take a frame or its source line, if that is surely what the line is."""
        if not self._in_frames or indent < 2:
            return False
        if self._source_follows and indent >= 4 and not message.startswith('File "'):
            if ("Error" in message or "Exception" in message) and _EXCEPTION.match(message):
                return False
            self._source_follows = False
            return True
        return self._read_frame(message)

    def _read_frame(self, message: str) -> bool:
        if frame := _FRAME.match(message):
            self._in_frames = self._source_follows = True
            self._first_frame = self._first_frame or message
            self._package = frame[1].partition("-packages/")[2].partition("/")[0]
            if not self._package and "/lib/python" not in frame[1]:
                self._user_frame = f"{frame[1]}:{frame[2]}"
        return bool(frame)

    def end(self, line: Event, fatal: bool = False) -> Event:
        """Close the traceback, with this line as its exception.

        A handled exception's frames begin where it was caught. With no frames at all, the program
        printed it, or the log is an excerpt.
        """
        # A notebook shows what a cell did not catch in a layout of its own.
        printed = self._logged or "/ipykernel_" in self._first_frame
        outermost = self._first_frame.endswith(_OUTERMOST) and not printed
        event = line._replace(
            kind="exception",
            level=self._level(line),
            origin=self._user_frame,
            package=self._package,
            uncaught=(fatal or self._in_cell or outermost)
            and line.level == "none"
            and not self._survived,
        )
        self._in_frames = self._in_cell = self._survived = False
        self._user_frame = self._first_frame = self._package = ""
        return event

    def _is_source(self, message: str, indent: int) -> bool:
        return self._in_frames and (indent >= 4 or message[0] in "^~")

    def _level(self, line: Event) -> Level:
        return "warning" if self._survived or line.level == "warning" else "error"
