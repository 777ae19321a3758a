"""`logscope view`: the findings or the steps above, and the lines below."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.events import MouseScrollDown, MouseScrollUp
from textual.message import Message
from textual.widgets import Footer, Input, Label, Static

from logscope.findings import Finding, Location
from logscope.knowledge import Library
from logscope.messages import Language, say
from logscope.privacy.secrets import mask
from logscope.render.layout import Row, printable
from logscope.render.prose import verdict
from logscope.tables.merging import moved_clocks
from logscope.tui import pages
from logscope.tui.app import TerminalApp
from logscope.tui.lines import Lines
from logscope.tui.page import PANES, Page
from logscope.tui.picker import Picker
from logscope.tui.view_labels import filter_label, finding_label, step_label
from logscope.viewing.browser import Browser, Frame
from logscope.viewing.filters import Filter
from logscope.viewing.merging import Cancelled
from logscope.viewing.session import Session
from logscope.viewing.steps import Step

_KEYS = {
    "up,k": "move(-1)", "down,j": "move(1)", "pageup,b": "page(-1)", "pagedown,space": "page(1)",
    "home,g": "end(False)", "end,G": "end(True)", "left": "shift(-20)", "right": "shift(20)",
    "F": "finding(-1)", "E": "error(True)", "n": "again(False)", "N": "again(True)",
    "r": "ask('rank')", "m": "ask('module')", "s": "scope", "u": "unfold", "h": "headers",
    "c": "code", "w": "why", "y": "copy", "d": "diff", "enter": "open", "escape": "clear",
}  # fmt: skip
_IN_FOOTER = {
    "f": "finding(1)", "e": "error(False)", "slash": "ask('search')", "l": "level", "t": "steps",
    "question_mark": "help", "q": "quit",
}  # fmt: skip
# These must move the focus before the next key is read, however fast it comes.
_FOCUSING = ("ask", "steps")
_NEXT_LEVEL = {"info": "warning", "warning": "error", "error": "info"}
_SLOW_SECONDS = 0.2


class ViewApp(TerminalApp[Exception]):
    AUTO_FOCUS = "Lines"
    CSS = f"""{PANES}
    #findings {{ height: auto; max-height: 5; }}
    #steps {{ height: auto; max-height: 40%; display: none; }}
    Lines {{ height: 1fr; }}
    #current {{ height: 3; }}
    #prompt {{ height: 1; display: none; }}
    #prompt Label {{ text-style: bold; }}
    #answer {{ width: 1fr; }}
    """

    class Framed(Message):
        def __init__(self, frame: Frame, outcome: object) -> None:
            super().__init__()
            self.frame, self.outcome = frame, outcome

    class Grown(Message):
        def __init__(self, session: Session | Exception) -> None:
            super().__init__()
            self.session = session

    def __init__(self, session: Session, library: Library, language: Language) -> None:
        super().__init__()
        self.session, self.pending = session, 0
        self._library = library
        self._language: Language = language
        self._browser = Browser(session, library)
        # Logs are read by one other thread, so that no search stalls the screen.
        self._reader = ThreadPoolExecutor(1)
        self._asked = self._status = self._moved = ""
        self._touched = False  # once the user has moved, new input must not move the cursor
        self._findings = Picker[Finding](partial(finding_label, language=language), "findings")
        self._steps = Picker[Step](partial(step_label, language=language), "steps")
        self._lines, self._current = Lines(), Static(id="current")
        self._answer = Input(id="answer", compact=True)
        self._question = Label()
        self._prompt = Horizontal(self._question, self._answer, id="prompt")

    def _say(self, phrase: str, **values: object) -> str:
        return say(f"view.{phrase}", self._language, **values)

    def compose(self) -> ComposeResult:
        yield from (self._findings, self._steps, self._lines, self._current, self._prompt, Footer())

    def on_mount(self) -> None:
        bindings = self.screen._bindings  # the screen's, so that a page over it has none of them
        for keys, action in _KEYS.items():
            bindings.bind(keys, f"app.{action}", show=False, priority=action.startswith(_FOCUSING))
        for key, action in _IN_FOOTER.items():
            label = self._say(f"key-{key}")
            bindings.bind(key, f"app.{action}", label, priority=action.startswith(_FOCUSING))
        self._list()
        self.call_after_refresh(self._open)

    def on_unmount(self) -> None:
        self._browser.cancel.set()
        self._reader.shutdown(cancel_futures=True)

    def _open(self) -> None:
        self._tell("")
        if self.session.report.findings:
            self._findings.move_to(0)
            self._read(partial(self._browser.show, self.session.report.findings[0].location))
        else:
            self._read(lambda: self._browser.window.go_to_end(True))

    def _list(self) -> None:
        report = self.session.report
        title = verdict(report, self._language)
        if self.session.growing:
            title = self._say("so-far", verdict=title) if self.session.logs else ""
        self._findings.show(title, report.findings, self._findings.index)
        self._steps.show(self._say("steps"), self.session.steps, self._steps.index)
        origins = (log.origin for log in self.session.logs)
        moved = printable(mask(moved_clocks(origins, self._language)))
        self._moved = moved and f"~ {moved}"
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "ask":  # or a slash could not be typed
            return not self._prompt.display
        return action != "steps" or bool(self.session.steps or self._steps.display)

    def on_view_app_grown(self, grown: Grown) -> None:
        if isinstance(session := grown.session, Exception):
            self.exit(session)
            return
        if not (session.growing or session.logs):
            self.session = session
            self.exit()
            return
        known = {(one.id, one.location) for one in self.session.report.errors}
        self.session = session
        self._list()
        self._read(lambda: self._browser.update(session))
        if not (session.growing or self._touched):
            self._open()
            return
        for finding in session.report.errors[:1]:
            if (finding.id, finding.location) not in known:
                self._tell(self._say("new", title=printable(finding.title)))

    def _tell(self, status: str) -> None:
        """Show a status until the next key, on the border so that it covers no line."""
        self._status = status
        self._lines.border_subtitle = Text(status or self._moved)

    def _do(self, change: Callable[[], object]) -> None:
        """Apply a change that the user asked for."""
        self._touched = True
        self._tell("")
        self._read(change)

    def _read(self, change: Callable[[], object] = lambda: None) -> None:
        browser, height = self._browser, max(self._lines.size.height, 1)

        def read() -> None:
            browser.height = height
            try:
                outcome = change()
                self.post_message(self.Framed(browser.frame(), outcome))
            except Cancelled:  # by Esc, whose own change comes next
                self.post_message(self.Framed(self._lines.frame, None))
            except Exception as error:
                self.call_later(self.exit, error)

        self.pending += 1
        self._reader.submit(read)
        self.set_timer(_SLOW_SECONDS, self._show_if_busy)

    def _show_if_busy(self) -> None:
        if self.pending:
            self._lines.border_subtitle = self._say("busy")

    def on_view_app_framed(self, framed: Framed) -> None:
        self.pending -= 1
        self._lines.frame = frame = framed.frame
        self._lines.border_title = Text(filter_label(frame.filter, self._language))
        searched = framed.outcome in ("wrapped", "not-found")
        self._tell(self._say(str(framed.outcome)) if searched else self._status)
        self._lines.refresh()
        if frame.current:
            self._current.update(pages.current(frame.current, self.size.width))
        else:
            phrase = "diff.nothing-here" if self.session.logs else "view.waiting"
            self._current.update(say(phrase, self._language))

    def on_lines_resized(self) -> None:
        self._read()

    def on_picker_moved(self, moved: Picker.Moved) -> None:
        if moved.picker is self._findings and (finding := self._findings.picked):
            self._do(partial(self._browser.show, finding.location))
        elif moved.picker is self._steps and (step := self._steps.picked):
            self._do(partial(self._browser.show, Location(step.file, step.spans[-1][0])))

    def on_mouse_scroll_down(self, _: MouseScrollDown) -> None:
        self.action_move(3)

    def on_mouse_scroll_up(self, _: MouseScrollUp) -> None:
        self.action_move(-3)

    def action_move(self, rows: int) -> None:
        self._do(partial(self._browser.window.move, rows))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self._lines.size.height)

    def action_end(self, last: bool) -> None:
        self._do(partial(self._browser.window.go_to_end, last))

    def action_shift(self, columns: int) -> None:
        self._lines.shift = max(self._lines.shift + columns, 0)
        self._lines.refresh()

    def action_headers(self) -> None:
        self._lines.raw = not self._lines.raw
        self._lines.refresh()

    def action_unfold(self) -> None:
        self._do(self._browser.window.toggle_fold)

    def action_finding(self, step: int) -> None:
        if findings := self._findings.items:
            self._findings.move_to((self._findings.index + step) % len(findings))
            self.post_message(Picker.Moved(self._findings))

    def action_error(self, backward: bool) -> None:
        self._do(partial(self._browser.find, backward, level="error"))

    def action_again(self, backward: bool) -> None:
        if self._lines.sought:
            self._do(partial(self._browser.find, backward, self._lines.sought))

    def _narrow(self, change: Callable[[Filter], Filter]) -> None:
        self._do(lambda: self._browser.narrow(change(self._browser.window.filter)))

    def action_level(self) -> None:
        self._narrow(lambda now: now._replace(level=_NEXT_LEVEL[now.level]))

    def action_scope(self) -> None:
        self._narrow(lambda now: now._replace(step=None if now.step else self._browser.step_here()))

    def action_steps(self) -> None:
        shown = self._steps.display = not self._steps.display
        self._findings.display = not shown
        self.screen.set_focus(self._steps if shown else self._lines)

    def action_ask(self, what: str) -> None:
        line, self._asked = self._lines.frame.current, what
        offered = line and {"rank": line.rank, "module": line.module}.get(what)
        self._answer.value = "" if offered is None else str(offered)
        self._question.update(self._say(f"label-{what}"))
        self._answer.placeholder, self._prompt.display = f"({self._say(f'ask-{what}')})", True
        self.screen.set_focus(self._answer)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        typed, digits = submitted.value.strip(), re.findall(r"\d{1,9}", submitted.value)
        self._prompt.display = False
        self._lines.focus()
        if self._asked == "rank":
            self._narrow(lambda now: now._replace(rank=int(digits[0]) if digits else None))
        elif self._asked == "module":
            self._narrow(lambda now: now._replace(module=typed.upper()))
        else:
            self._lines.sought = typed
            self.action_again(False)

    def action_clear(self) -> None:
        if self._prompt.display:
            self._prompt.display = False
            self._lines.focus()
            return
        self._browser.cancel.set()
        self._lines.sought = ""
        self._do(self._browser.clear)

    def action_open(self) -> None:
        line = self._lines.frame.current
        if self.focused is self._steps and (step := self._steps.picked):
            self._narrow(lambda now: now._replace(step=step))
            self._lines.focus()
        elif (finding := self._findings.picked) and (
            self.focused is not self._lines or (line and line.quoted)
        ):
            self._page(pages.finding(finding, self._width, self._language))
        elif line:
            self._page(pages.line(line, self._width))

    def action_code(self) -> None:
        if line := self._lines.frame.current:
            self._page(pages.codes(line, self._library, self._width, self._language))

    def action_why(self) -> None:
        self._page(pages.why(self.session.report, self._width, self._language))

    def action_help(self) -> None:
        self.push_screen(Page(Text(self._say("keys")), self._language))

    def action_copy(self) -> None:
        if finding := self._findings.picked:
            self.copy_to_clipboard(pages.to_copy(finding, self._language))
            self._tell(self._say("copied"))

    def action_diff(self) -> None:
        from logscope.tui.diff import DiffScreen

        if self.session.diff:
            self.push_screen(DiffScreen(self.session.diff, self._language))
        else:
            self._tell(self._say("no-diff"))

    @property
    def _width(self) -> int:
        return max(self.size.width - 4, 30)

    def _page(self, rows: list[Row]) -> None:
        self.push_screen(Page(rows, self._language))
