"""All that the view shows, from one pass over the inputs."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import TYPE_CHECKING, NamedTuple

from logscope.findings import Report
from logscope.following.follower import Follower
from logscope.following.places import Parts, relocated
from logscope.messages import Language
from logscope.parse.stamps import first_dated
from logscope.pipeline import Pipeline, Targets
from logscope.privacy.secrets import masked
from logscope.ranks.members import Origin
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.tables.merging import HEAD_BYTES
from logscope.viewing.logs import Log, Recorder
from logscope.viewing.steps import Step, steps_of

if TYPE_CHECKING:
    from logscope.opmatch.results import Diff


class Session(NamedTuple):
    report: Report
    logs: list[Log]
    steps: list[Step]
    diff: "Diff | None"  # if a call was refused
    rotations: Parts
    growing: bool = False  # its input has not ended

    def on_leaving(self) -> Report:
        return relocated(replace(self.report, why=None), self.rotations)


def read_session(pipeline: Pipeline, reading: Reading, choice: Choice, folder: str) -> Session:
    """`folder` takes a copy of each input that cannot be read from anywhere, such as a pipe."""
    recorder = Recorder(folder)
    pipeline.tap = recorder.tap
    return _session(pipeline.read(reading), choice, recorder, pipeline)


@contextmanager
def followed_sessions(
    targets: Targets,
    language: Language,
    encoding: str,
    reading: Reading,
    choice: Choice,
    folder: str,
) -> Iterator[Connection]:
    """Each new Session, or the error that ended them. Another process reads, so no key waits."""
    ours, theirs = Pipe(duplex=False)
    if not (child := os.fork()):
        try:
            ours.close()

            def tell(session: Session) -> None:
                theirs.send(session._replace(growing=True))

            conclude = partial(
                _session, reading, choice, recorder := Recorder(folder, following=True)
            )
            follower = Follower(targets, language, encoding, conclude, tell)
            follower.tap, follower.eager = recorder.tap, True
            follower.read(reading)
            theirs.send(conclude(follower))
        except Exception as error:
            theirs.send(error)
        finally:
            os._exit(0)
    theirs.close()
    try:
        yield ours
    finally:
        with suppress(OSError):
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _session(reading: Reading, choice: Choice, recorder: Recorder, pipeline: Pipeline) -> Session:
    report, diagnosis = pipeline.conclude(reading, choice)
    report = replace(report, why=diagnosis.why())
    logs = [
        log for log in recorder.logs.values() if log.size and log.name not in diagnosis.left_out
    ]
    origins = diagnosis.origins()
    rotations = pipeline.rotations if isinstance(pipeline, Follower) else {}
    near = first_dated(log.read(0, HEAD_BYTES).decode(errors="replace") for log in logs)
    for log in logs:
        log.origin = origins.get(log.name, Origin())._replace(near=near)
        if log.name in rotations and not log.is_copy:
            parts = rotations[log.name]
            log.lies_in([(part.bytes_before, part.lines_before, path) for part, path in parts])
    diff = None
    if reading.op_log.used and diagnosis.replay[1]:
        from logscope.opmatch.results import Diff

        diff = Diff(diagnosis.replay[1], report.inputs, [], diagnosis.replay[0])
    steps = [step for log in logs for step in steps_of(reading.outlines.get(log.name, []), log)]
    shown, names = masked((report, [step.name for step in steps]))
    steps = [step._replace(name=name) for step, name in zip(steps, names, strict=True)]
    return Session(shown, logs, steps, diff, rotations)
