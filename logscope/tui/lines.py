"""The log's lines, one a row, with a record's long header cut down to what differs."""

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from logscope.render.layout import printable
from logscope.viewing.browser import Frame, Shown
from logscope.viewing.filters import Filter

# Each level has a letter too, so that colour alone carries no meaning.
_LEVELS = {"error": ("E", "red"), "warning": ("W", "yellow"), "info": (" ", "")}
_LONGEST_HOST, _LONGEST_FILE = 10, 14


class Lines(Widget, can_focus=True):
    class Resized(Message):
        """Posted when the widget's size changes."""

    def __init__(self) -> None:
        super().__init__()
        self.frame = Frame([], 0, Filter())
        self.raw = False
        self.shift = 0  # columns scrolled to the right
        self.sought = ""

    def on_resize(self) -> None:
        self.post_message(self.Resized())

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
        message = (line.text.rpartition("\r")[2] if self.raw else line.brief).expandtabs(4)
        body = Text(printable(message[self.shift : self.shift + 2 * self.size.width]), colour)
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
        """The line's cells, in the columns that some line on the screen uses."""

        def cells(one: Shown) -> tuple[str, ...]:
            clock = "" if self.raw else "~" * one.moved + one.clock
            rank = "" if one.rank is None else f"r{one.rank}"
            number = "" if one.host or rank or one.file else str(one.location.line)
            names = one.host[-_LONGEST_HOST:], rank, one.file[-_LONGEST_FILE:] or number
            return clock, *map(printable, names)

        columns = zip(*map(cells, self.frame.lines), strict=True)
        pairs = zip(cells(line), (max(map(cell_len, column)) for column in columns), strict=True)
        return "".join(f"{' ' * (width - cell_len(cell))}{cell} " for cell, width in pairs if width)
