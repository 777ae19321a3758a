"""Diagnose a command's console: as it passes if it is long, and otherwise only if it fails."""

import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from logscope.errors import UsageError
from logscope.messages import Language, say
from logscope.running.spool import Spool

if TYPE_CHECKING:
    from logscope.reading import Reading

_SWITCH_SECONDS = 0.0005  # or the output would wait on the diagnosis for the interpreter lock


class ConsoleReader:
    def __init__(
        self, spool: Spool, language: Language, encoding: str, patterns: Sequence[str] | None
    ) -> None:
        self.encoding = encoding
        self.notices: list[str] = []
        self._spool, self._patterns = spool, patterns
        self._language: Language = language
        self._result: Reading | Exception | None = None
        self._thread = threading.Thread(target=self._read, daemon=True)
        spool.when_long = self._start

    def reading(self) -> "Reading":
        """Call it once the spool is closed."""
        if self._thread.ident:
            self._thread.join()
        else:
            self._read()
        if isinstance(self._result, Exception):
            raise self._result
        assert self._result
        return self._result

    def _start(self) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._thread.start()

    def _read(self) -> None:
        try:
            try:
                self._result = self._read_with(self._patterns)
            except UsageError as error:  # raised before anything is read
                self.notices.append(say("run.defaults-used", self._language, reason=error))
                self.encoding = "utf-8"
                self._result = self._read_with(None)
        except Exception as error:
            self._result = error
        finally:
            self._spool.stop_following()

    def _read_with(self, patterns: Sequence[str] | None) -> "Reading":
        from logscope.api import library_for
        from logscope.pipeline import Pipeline
        from logscope.reading import Reading
        from logscope.running.console import as_console

        reading = Reading(library_for(patterns, self._language))
        console = as_console(self._spool.follow())
        return Pipeline([console], self._language, self.encoding, None).read(reading)
