"""`logscope code`."""

import sys
from typing import Annotated

import typer

from logscope import api
from logscope.cli import options
from logscope.cli.output import show_notices, writing
from logscope.errors import UsageError
from logscope.messages import choose_language, say
from logscope.render.json_report import to_json
from logscope.render.terminal import terminal_width, write

# So that a negative status can be typed as it is.
SETTINGS = {"ignore_unknown_options": True}


def code(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[CODE]...", help=options.help_for("code-words"))
    ] = None,
    search: Annotated[bool, typer.Option("--search", help=options.help_for("search"))] = False,
    everything: Annotated[bool, typer.Option("--all", help=options.help_for("all"))] = False,
    output: options.TextOrJson = options.Simple.text,
    lang: options.Lang = None,
    cann: options.Cann = None,
    patterns: options.Patterns = None,
) -> None:
    from logscope.knowledge.lookup import Lookup
    from logscope.render.answers import in_brief, in_full

    language = choose_language(lang)
    typed = " ".join(words or []).strip()
    if everything == bool(typed) or (typed.startswith("--") and not search):
        raise UsageError(say("codes.what", language))
    lookup = Lookup(api.library_for(patterns, language), cann, language)
    if everything:
        found = list(lookup.everything())
    else:
        found = lookup.search(typed) if search else lookup.find(typed)
    if not found:
        missing = [say("codes.no-match", language)] if search else lookup.about_unknown(typed)
        lookup.notices.insert(0, " ".join(missing))
    with writing(language):
        if output is options.Simple.json:
            sys.stdout.buffer.write(to_json([answer.to_dict() for answer in found]))
        elif search or everything:
            write(in_brief(found), sys.stdout)
        else:
            write(in_full(found, language, terminal_width()), sys.stdout)
        show_notices([], lookup.notices, language, verbose=False)
    raise typer.Exit(not found)
