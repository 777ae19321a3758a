"""How both views behave in a terminal."""

import os
from typing import ClassVar, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.filter import LineFilter

Result = TypeVar("Result")


class TerminalApp(App[Result]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]
    # A cursor that is only a colour would vanish.
    DEFAULT_CSS = """
    Input:nocolor > .input--cursor, Input:nocolor > .input--selection { text-style: reverse; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.animation_level = "none"  # each frame costs a round of bytes over ssh
        if os.environ.get("NO_COLOR"):
            self._filters[:] = [_Plain()]  # Textual's own turns colours into greys


class _Plain(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [one._replace(style=one.style and _plain(one.style)) for one in segments]


def _plain(style: Style) -> Style:
    plain = Style(bold=style.bold, underline=style.underline, reverse=style.reverse)
    return plain + Style.from_meta(style.meta) if style.meta else plain
