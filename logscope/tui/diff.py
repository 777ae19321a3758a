"""Calls or models on the left; what they pair with, and the comparison, on the right."""

from collections.abc import Iterator
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Input, Static

from logscope.messages import Language, say
from logscope.opmatch.browse import Browser, Caller, Pair
from logscope.opmatch.maps import Model
from logscope.opmatch.results import Diff
from logscope.opmatch.table import side_by_side
from logscope.privacy.secrets import mask
from logscope.render import comparison
from logscope.render.layout import printable
from logscope.tui.app import TerminalApp
from logscope.tui.diff_labels import pair_label, subject_label
from logscope.tui.page import PANES, Page
from logscope.tui.picker import Picker

_VIEWS = ("refused", "calls", "static", "dynamic")


class DiffApp(TerminalApp[None]):
    CSS = PANES

    def __init__(self, diff: Diff, language: Language) -> None:
        super().__init__()
        self._screen = DiffScreen(diff, language)

    def on_mount(self) -> None:
        self.push_screen(self._screen, self.exit)


class DiffScreen(Screen[None]):
    AUTO_FOCUS = "#subjects"
    DEFAULT_CSS = """
    #views { height: 1; }
    #subjects { width: 1fr; max-width: 44; }
    #right { width: 2fr; }
    #pairs { height: auto; max-height: 25%; }
    .few > Horizontal { layout: vertical; }
    .few #subjects { width: 100%; max-width: 100%; height: auto; }
    .few #right { width: 100%; height: 1fr; }
    #search { display: none; }
    """

    def __init__(self, diff: Diff, language: Language) -> None:
        super().__init__()
        self._language: Language = language
        self._browser = browser = Browser(diff)
        self._view = "refused" if browser.refused else "calls" if browser.calls else "static"
        if self._view == "static" and not browser.map(dynamic=False):
            self._view = "dynamic"
        self._only_differences = self._any_type = False
        self._moves: list[object] = []
        self._views, self._comparison = Static(id="views"), Static(id="comparison")
        self._subjects = Picker[Caller | Model](
            partial(subject_label, language=language), "subjects"
        )
        self._pairs = Picker[Pair](lambda pair: pair_label(pair, self._by_call, language), "pairs")
        self._search = Input(placeholder=self._say("search"), id="search", compact=True)
        self._detail = VerticalScroll(self._comparison)
        for number, view in enumerate(_VIEWS, 1):
            self._bindings.bind(str(number), f"view('{view}')", show=False)
        self._bindings.bind("escape", "clear_search", show=False)
        for key, action in (
            ("slash", "search"),
            ("d", "differences"),
            ("a", "any"),
            ("r", "raw"),
            ("question_mark", "help"),
            ("q", "quit"),
        ):
            self._bindings.bind(key, action, self._say(f"key-{action}"))

    def _say(self, phrase: str) -> str:
        return say(f"diff.{phrase}", self._language)

    @property
    def _by_call(self) -> bool:
        return self._view in ("refused", "calls")

    def compose(self) -> ComposeResult:
        yield self._views
        with Horizontal():
            yield self._subjects
            with Vertical(id="right"):
                yield self._pairs
                yield self._detail
        yield self._search
        yield Footer()

    def action_quit(self) -> None:
        self.dismiss()

    def on_mount(self) -> None:
        self._detail.border_subtitle = self._say("legend")
        self.action_view(self._view)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_comparison)

    def action_view(self, view: str) -> None:
        self._view = view
        names = {name: self._say(f"view-{name}") for name in _VIEWS}
        tabs = [(f"[{n}]", "reverse") if v == view else f" {n} " for v, n in names.items()]
        self._views.update(Text.assemble(*tabs, f"  Tab {self._say('key-pane')}"))
        browser, wanted = self._browser, self._search.value.strip().lower()
        subjects: list[Caller | Model]
        if self._by_call:
            callers = browser.refused if view == "refused" else browser.calls
            subjects = [one for one in callers if wanted in one.op_type.lower()]
        else:
            models = browser.map(dynamic=view == "dynamic")
            subjects = [one for one in models if wanted in one.passage.op_type.lower()]
        self.set_class(len(subjects) <= 1 and not wanted, "few")
        self.call_after_refresh(self._show_comparison)  # at its new width
        self._subjects.show(names[view][2:], subjects)
        self._show_pairs()

    def on_picker_moved(self, moved: Picker.Moved) -> None:
        # A held key moves faster than pairs can be ranked, so only its last stop is shown.
        if not self._moves:
            self.call_after_refresh(self._catch_up)
        self._moves.append(moved.picker)

    def _catch_up(self) -> None:
        moves, self._moves = self._moves, []
        (self._show_pairs if self._subjects in moves else self._show_comparison)()

    def _show_pairs(self) -> None:
        subject, pairs = self._subjects.picked, []
        if isinstance(subject, Caller):
            pairs = self._browser.models_for(subject, self._any_type)
        elif subject:
            pairs = self._browser.calls_for(subject, self._any_type)
        title = self._say("pane-candidates" if self._by_call else "pane-calls")
        self._pairs.show(title + (f" ({self._say('key-any')})" if self._any_type else ""), pairs)
        self._show_comparison()

    def _show_comparison(self) -> None:
        self._detail.border_title = self._say("key-differences") if self._only_differences else ""
        pair = self._pairs.picked
        self._comparison.update(Group(*self._parts(pair)) if pair else self._say("nothing-here"))
        self._detail.scroll_home(animate=False)

    def _parts(self, pair: Pair) -> Iterator[RenderableType]:
        language, width = self._language, max(self._detail.size.width - 1, 30)
        if pair.failure:
            yield comparison.verdict(pair.failure, language, width)
            for fix in pair.failure.fixes[:1]:  # above the table, so that a small screen shows it
                yield comparison.wrapped(say("fix", language), fix, width)
        if pair.model:
            name = comparison.model_name(pair.model, language)
            yield comparison.wrapped(self._say(pair.model.map), name, width)
        call = pair.caller.lookup.call if pair.caller else None
        rows = side_by_side(pair.model, call, pair.differences)
        yield comparison.comparison_table(rows, language, self._only_differences)
        if pair.failure:
            yield ""
            yield from comparison.advice(pair.failure, language, width, fixes_from=1)

    def action_differences(self) -> None:
        self._only_differences = not self._only_differences
        self._show_comparison()

    def action_any(self) -> None:
        self._any_type = not self._any_type
        self._show_pairs()

    def action_search(self) -> None:
        self._search.display = True
        self._search.focus()

    def on_input_changed(self) -> None:
        self.action_view(self._view)

    def on_input_submitted(self) -> None:
        self._search.display = bool(self._search.value)
        self._subjects.focus()

    def action_clear_search(self) -> None:
        self._search.value = ""
        self.on_input_submitted()

    def action_help(self) -> None:
        self.app.push_screen(Page(Text(self._say("keys")), self._language))

    def action_raw(self) -> None:
        text = Text()
        for entry in self._pairs.picked.lines if self._pairs.picked else []:
            text.append(f"{printable(mask(entry.file))}:{entry.line}\n", "bold")
            text.append(f"{printable(mask(entry.text))}\n\n")
        self.app.push_screen(Page(text, self._language))
