"""`logscope view`."""

import threading
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.output import Presentation, finish, progress_bar
from logscope.errors import UsageError
from logscope.messages import choose_language, say
from logscope.pipeline import Pipeline, time_option
from logscope.ranks.runs import Choice
from logscope.reading import Reading
from logscope.tui import has_keyboard, take_keyboard

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from logscope.tui.view import ViewApp


def view(
    context: typer.Context,
    paths: options.Paths = None,
    latest: options.Latest = False,
    follow: options.Follow = False,
    all_runs: options.AllRuns = False,
    pid: options.Pid = None,
    since: options.Since = None,
    lang: options.Lang = None,
    encoding: options.Encoding = "utf-8",
    patterns: options.Patterns = None,
) -> None:
    language = choose_language(lang)
    if not has_keyboard():
        raise UsageError(say("view.needs-terminal", language))
    from logscope.following.growing import is_pipe
    from logscope.viewing.session import followed_sessions, read_session

    targets = options.targets(paths, latest, language)
    choice = Choice(all_runs, pid or [], time_option(since, language))
    reading = Reading(api.library_for(patterns, language), outlined=True)
    folder = context.with_resource(TemporaryDirectory(prefix="logscope-"))
    # A pipe may be slow, so its lines are shown as they come.
    live = follow or (bool(targets) and all(map(is_pipe, targets)))
    if live:
        following = followed_sessions(targets, language, encoding, reading, choice, folder)
        sessions = context.with_resource(following)
        if isinstance(session := sessions.recv(), Exception):
            raise session
    else:
        with progress_bar(language) as progress:
            pipeline = Pipeline(targets, language, encoding, progress)
            session = read_session(pipeline, reading, choice, folder)
    if session.logs or session.growing:
        from logscope.tui.view import ViewApp

        app = ViewApp(session, reading.library, language)
        if live:
            threading.Thread(target=_pass_on, args=(sessions, app), daemon=True).start()
        take_keyboard()
        if error := app.run():
            raise error
        session = app.session
    report = session.on_leaving()
    if session.growing and not follow:
        report.notices.append(say("view.cut-short", language))
    finish(report, Presentation(language))


def _pass_on(sessions: "Connection", app: "ViewApp") -> None:
    with suppress(EOFError, OSError):  # the pipe has ended, or the view has
        while True:
            app.post_message(app.Grown(sessions.recv()))
