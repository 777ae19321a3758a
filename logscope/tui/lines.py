"""The log's lines, one a row, with a record's long header cut down to what differs."""

from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from logscope.render.layout import printable
from logscope.viewing.browser import Frame, Shown
from logscope.viewing.filters import Filter

# The letter says what the colour does.
_LEVELS = {"error": ("E", "red"), "warning": ("W", "yellow"), "info": (" ", "")}
_LONGEST_HOST = 10


class Lines(Widget, can_focus=True):
    def __init__(self) -> None:
        super().__init__()
        self.frame = Frame([], 0, Filter())
        self.raw = False
        self.shift = 0  # columns scrolled to the right
        self.sought = ""

    def render_line(self, y: int) -> Strip:
        if y >= len(self.frame.lines):
            return Strip.blank(self.size.width, self.rich_style)
        here = y == self.frame.cursor
        text = self._text(self.frame.lines[y], here)
        style = self.rich_style + Style(reverse=here and self.has_focus, bold=here)
        strip = Strip(text.render(self.app.console)).apply_style(style)
        return strip.adjust_cell_length(self.size.width, style)

    def _text(self, line: Shown, here: bool) -> Text:
        letter, colour = _LEVELS[line.level]
        message = line.text if self.raw else line.text[line.message_at :]
        if line.message_at and not self.raw:
            message = f"{line.module} {message}"
        last_write = message.rpartition("\r")[2].expandtabs(4)
        body = Text(printable(last_write[self.shift : self.shift + 2 * self.size.width]), colour)
        if self.sought:
            body.highlight_words(
                [self.sought], "underline", case_sensitive=not self.sought.islower()
            )
        return Text.assemble(
            ">" if here else " ",
            ("*" if line.quoted else " ", "bold"),
            (self._columns(line), "dim"),
            (f"{letter} ", colour),
            (f"x{line.repeats} " if line.repeats > 1 else "", "bold"),
            body,
        )

    def _columns(self, line: Shown) -> str:
        """Only those that some line on the screen has."""

        def cells(one: Shown) -> tuple[str, ...]:
            clock = one.clock if one.message_at or one.rank is not None else ""
            rank = "" if one.rank is None else f"r{one.rank}"
            number = "" if one.host or one.rank is not None else str(one.location.line)
            return clock * (not self.raw), printable(one.host[-_LONGEST_HOST:]), rank, number

        widths = (
            max(map(len, column)) for column in zip(*map(cells, self.frame.lines), strict=True)
        )
        pairs = zip(cells(line), widths, strict=True)
        return "".join(f"{cell:>{width}} " for cell, width in pairs if width)
