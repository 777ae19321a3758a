"""A list that draws only the rows on screen, so that 20,000 open as fast as 20."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from logscope.render.layout import printable

Item = TypeVar("Item")


class Picker(ScrollView, Generic[Item], can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,g", "move(-1000000)", show=False),
        Binding("end,G", "move(1000000)", show=False),
    ]

    class Moved(Message):
        def __init__(self, picker: ScrollView) -> None:
            super().__init__()
            self.picker = picker

    def __init__(self, label: Callable[[Item], str], id: str) -> None:
        super().__init__(id=id)
        self.items: Sequence[Item] = []
        self.index = 0
        self._label = label

    @property
    def picked(self) -> Item | None:
        return self.items[self.index] if self.items else None

    def show(self, title: str, items: Sequence[Item], index: int = 0) -> None:
        self.border_title = Text(title)
        self.items = items
        self.virtual_size = Size(0, len(items))
        self.move_to(max(min(index, len(items) - 1), 0))

    def action_move(self, rows: int) -> None:
        index = max(min(self.index + rows, len(self.items) - 1), 0)
        if index != self.index:
            self.move_to(index)
            self.post_message(self.Moved(self))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.size.height)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.action_move(self.scroll_offset.y + offset.y - self.index)

    def move_to(self, index: int) -> None:
        self.index = index
        self.border_subtitle = f"{index + bool(self.items)}/{len(self.items)}"
        self.scroll_to_region(Region(0, index, 1, 1), animate=False, immediate=True)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index, width = self.scroll_offset.y + y, self.size.width
        if index >= len(self.items):
            return Strip.blank(width, self.rich_style)
        here = index == self.index
        style = self.rich_style + Style(reverse=here and self.has_focus, bold=here)
        text = f"{'>' if here else ' '}{printable(self._label(self.items[index]))}"
        return Strip([Segment(text, style)]).adjust_cell_length(width, style)
