"""The pipeline, kept open: read what arrives, and conclude whenever the errors pause."""

import os
import pickle
import select
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

from logscope.findings import Input, Report
from logscope.following.growing import Growing, GrowingFile, GrowingPipe, identity_of, is_pipe
from logscope.following.new_files import NewFiles
from logscope.following.places import Parts, relocated, rotated_parts
from logscope.messages import Language
from logscope.pipeline import Pipeline, Targets
from logscope.reading import Reading
from logscope.reading.sources import OpenSource
from logscope.sources import Source, Target
from logscope.sources.chunks import Chunks, widen_pipe
from logscope.sources.opener import HEAD_BYTES, is_plain_text, stream_name

Result = TypeVar("Result")

_POLL_SECONDS = 0.25
_SETTLED_SECONDS = 0.6  # with no new error
_UNSETTLED_SECONDS = 1  # errors that keep coming are told all the same
_QUIET_SECONDS = 10  # after this long, any new lines cause a new report
# A log root holds every run that there ever was, so old files are closed and seldom looked at.
_OLD_SECONDS, _OLD_POLL_SECONDS = 24 * 3600, 30


@dataclass
class _Followed:
    growing: Growing
    record: Input
    named: bool
    opened: OpenSource | None = None
    is_text: bool | None = None  # None until its first bytes arrive
    bar_matters: bool = False


class Follower(Pipeline, Generic[Result]):
    def __init__(
        self,
        targets: Targets,
        language: Language,
        encoding: str,
        conclude: Callable[[Pipeline], Result],
        tell: Callable[[Result], None],
    ) -> None:
        """`conclude` is called in a copy of this process, in which every source has been closed."""
        super().__init__(targets, language, encoding, None)
        self.stopping = False
        self.eager = False  # tell of new lines too, and not only of what may change a finding
        self._conclude, self._tell, self._encoding = conclude, tell, encoding
        self._recent: list[_Followed] = []
        self._old: list[_Followed] = []
        self._errors = self._changes = self._bytes = 0

    @property
    def rotations(self) -> Parts:
        return rotated_parts([one.growing for one in (*self._old, *self._recent)], self._language)

    def placed(self, report: Report) -> Report:
        return relocated(report, self.rotations)

    def read(self, reading: Reading) -> Reading:
        """Until every pipe has ended; with files, until Ctrl-C or SIGTERM."""
        with ExitStack() as stack:
            stack.enter_context(self._until_a_signal())
            folders = [one for one in self._targets if self._add(one, stack) is None]
            self._follow(reading, NewFiles(list(map(str, folders))), endless=bool(folders))
        self._close_all(reading)
        return self.noting_undecoded(reading)

    def _add(self, target: Target, stack: ExitStack) -> Growing | None:
        if not isinstance(target, str | os.PathLike):
            return self._begin(GrowingPipe(stream_name(target), self._encoding, target), True)
        path = os.fspath(target)
        if self._root or os.path.isdir(path):
            return None
        if path != "-" and not is_pipe(path):
            return self._begin(GrowingFile(path, self._encoding), True)
        pipe = stack.enter_context(open(0 if path == "-" else path, "rb", closefd=path != "-"))  # noqa: SIM115
        widen_pipe(pipe)
        return self._begin(GrowingPipe(path, self._encoding, pipe), True)

    def _begin(self, growing: Growing, named: bool) -> Growing:
        self._recent.append(_Followed(growing, Input(growing.name), named))
        return growing

    def _follow(self, reading: Reading, new_files: NewFiles, endless: bool) -> None:
        told, error_at, told_at, old_at = (-1, 0), 0.0, 0.0, time.monotonic()
        calm_at = cost = 0.0  # when there was last nothing to tell, and how long telling took
        while True:
            stopping, errors = self.stopping, self._errors
            self._find(new_files)
            if due := time.monotonic() - old_at > _OLD_POLL_SECONDS:
                old_at = time.monotonic()
            self._poll_sources(reading, due)
            now, followed = time.monotonic(), [one.growing for one in self._recent]
            if stopping or not (endless or any(not one.ended for one in followed)):
                return
            error_at = now if self._errors != errors and told_at else error_at
            state, waited = (self._changes, self._bytes), now - told_at
            news = state != told if self.eager else state[0] != told[0]
            calm_at = calm_at if news else now
            settled = min(now - error_at, waited) >= _SETTLED_SECONDS
            overdue = now - calm_at >= _UNSETTLED_SECONDS
            # Concluding must leave most of the time for reading.
            if (news and (settled or overdue) and waited >= 2 * cost) or (
                state != told and waited >= _QUIET_SECONDS
            ):
                self._tell(self._concluded(reading))
                told, told_at = state, time.monotonic()
                calm_at, cost = told_at, told_at - now
            pipes = [one.file for one in followed if isinstance(one, GrowingPipe) and not one.ended]
            select.select(pipes, [], [], _POLL_SECONDS)

    def _find(self, new_files: NewFiles) -> None:
        for path in new_files:
            with suppress(OSError):  # it is gone again
                identity = identity_of(os.stat(path))
                # A followed file under a new name has been read.
                recent = (one.growing for one in self._recent if one.opened)
                if not any(part.identity == identity for one in recent for part in one.parts):
                    self._begin(GrowingFile(path, self._encoding), False)

    def _poll_sources(self, reading: Reading, old_too: bool) -> None:
        looked_at, self._recent = self._recent + self._old * old_too, []
        self._old = [] if old_too else self._old
        for one in looked_at:
            growing = one.growing
            if not isinstance(growing, GrowingFile) or growing.has_changed():
                self._take(reading, one)
            if one.is_text is False:
                continue
            quiet = time.time() - growing.changed_at if isinstance(growing, GrowingFile) else 0
            is_old = quiet > _OLD_SECONDS and not one.named
            if is_old:
                self._close(reading, one)
            (self._old if is_old else self._recent).append(one)

    def _take(self, reading: Reading, one: _Followed) -> None:
        growing = one.growing
        try:
            if not growing.has_begun:
                if not (head := growing.peek()):
                    return
                if not is_plain_text(head[:HEAD_BYTES], self._encoding):
                    raise _NotText
            chunks, redraws = growing.arrived(), growing.redraws
            if first := next(chunks, b""):
                self._feed(reading, one, chain([first], chunks))
            if growing.redraws != redraws:
                self._see_bar(reading, one)
        except (_NotText, OSError):  # read it whole, as without --follow, or report why not
            one.is_text = False
            self._changes += 1
            target = growing.whole() if isinstance(growing, GrowingPipe) else growing.name
            for source in self._opener.sources([target]):
                reading.read(self.tap(source._replace(named=one.named and source.named)))

    def _see_bar(self, reading: Reading, one: _Followed) -> None:
        """Count a redrawn bar as a change while it holds a trigger, and once more after that."""
        was, one.bar_matters = one.bar_matters, bool(reading.library.triggered_by(one.growing.bar))
        self._changes += was or one.bar_matters
        self._bytes += 1

    def _feed(self, reading: Reading, one: _Followed, chunks: Chunks) -> None:
        source = Source(one.growing.name, self._counted(one.record, chunks), one.named)
        source = source._replace(on_disk=one.growing.on_disk)
        if not one.is_text:
            one.is_text = True
            self.inputs.append(one.record)
        one.opened = one.opened or reading.open(source, one.growing.lines_read)
        walk = one.opened.walk
        errors, changes = walk.errors, walk.changes
        one.opened.read(self.tap(source).chunks)
        self._errors += walk.errors - errors
        self._changes += walk.changes - changes

    def _counted(self, record: Input, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            record.bytes += len(chunk)
            self._bytes += len(chunk)
            yield chunk

    def _close(self, reading: Reading, one: _Followed) -> None:
        if rest := one.growing.take_rest():
            self._feed(reading, one, iter([rest]))
        if one.opened:
            one.growing.lines_read = one.opened.lines.count
            reading.close(one.opened)
            one.opened = None

    def _close_all(self, reading: Reading) -> None:
        for one in self._recent:
            self._close(reading, one)
            if one.named and not one.is_text and isinstance(one.growing, GrowingFile):
                list(self._opener.sources([one.growing.name]))  # this records the file as missing

    def _concluded(self, reading: Reading) -> Result:
        """Concluding settles every cascade for good, so a copy of the process does it."""
        ours, theirs = os.pipe()
        if not (child := os.fork()):
            try:
                result: object
                try:
                    for one in self._recent:
                        one.growing.keep_last_writes()
                    self._close_all(reading)
                    result = self._conclude(self)
                except Exception as error:
                    result = error
                with open(theirs, "wb") as pipe:
                    pickle.dump(result, pipe)
            finally:
                os._exit(0)
        os.close(theirs)
        with open(ours, "rb") as pipe:
            concluded: Result | Exception = pickle.load(pipe)
        os.waitpid(child, 0)
        if isinstance(concluded, Exception):
            raise concluded
        return concluded

    @contextmanager
    def _until_a_signal(self) -> Iterator[None]:
        """Let SIGINT or SIGTERM stop the following between reads.

        A second signal has its usual effect.
        """
        in_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if in_main else ()
        usual = {number: signal.getsignal(number) for number in numbers}

        def restore() -> None:
            for number, handler in usual.items():
                signal.signal(number, handler)

        def stop(*_: object) -> None:
            self.stopping = True
            restore()

        for number in numbers:
            signal.signal(number, stop)
        try:
            yield
        finally:
            restore()


class _NotText(Exception):
    """An archive, a digest or a binary file, which cannot be read in parts."""
