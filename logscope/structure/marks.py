"""What a line says of scopes, and what is left of it for the judge."""

from logscope.parse import Event
from logscope.parse.prefixes import read_prefix
from logscope.structure.types import Found


class Marks:
    """What the scope types have found in one line so far."""

    def __init__(self, line: Event, starts: list[int]) -> None:
        self.line = line
        self.starts = starts
        self.judged = False  # a line is the verdict of one scope at most
        self.consumed = False
        self.verdict: Event | None = None  # set if the line says that something failed
        self.rest = ""  # what a program printed behind the mark

    def note(self, action: str, judged: bool, found: Found) -> None:
        self.consumed = True
        self.judged |= judged or action in ("tolerated", "skipped")
        text = self.line.text
        if action == "failed" and (judged or not self.verdict):
            reason = group(found, "reason")
            self.verdict = self.line._replace(
                message=reason or text[found.start() :].strip(),
                level="error",
                stream=stream_before(found),
                verdict="reason" if reason else "bare",
            )
        elif rest := group(found, "rest").strip():
            self.rest = text[: found.start()] + rest


def group(found: Found, name: str) -> str:
    return found.groupdict("").get(name, "")


def stream_before(found: Found) -> str:
    return read_prefix(found.string[: found.start()]).stream
