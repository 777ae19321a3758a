"""A page of text over a view."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from logscope.messages import Language, say
from logscope.render.layout import Row

PANES = """
Picker, VerticalScroll, Lines { border: round $primary-muted; scrollbar-size: 0 1; }
Picker:focus, VerticalScroll:focus, Lines:focus { border: double $accent; }
Picker, VerticalScroll, Lines { border-title-color: $text; border-subtitle-color: $text; }
Page { background: $background; }
"""


class Page(ModalScreen[None]):
    def __init__(self, text: Text | list[Row], language: Language) -> None:
        super().__init__()
        rows = [text] if isinstance(text, Text) else [Text.assemble(*row) for row in text]
        self._text = Text("\n").join(rows)
        self._bindings.bind("escape", "dismiss", say("diff.key-back", language))
        self._bindings.bind("q,r,question_mark,enter", "dismiss", show=False)

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text))
        yield Footer()
