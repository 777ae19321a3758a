"""A report as one HTML file, which runs no script and asks for nothing else."""

import base64
import hashlib
import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from logscope import __version__
from logscope.findings import Report
from logscope.messages import Language, say
from logscope.render.comparison import LOOKS
from logscope.render.layout import printable
from logscope.render.page.listing import listings
from logscope.render.page.picture import picture_of
from logscope.render.prose import code_spans, place, remarks, verdict
from logscope.render.terminal import WIDEST, as_text
from logscope.render.why import why_rows

_OPEN_AT_FIRST = 3


def to_html(report: Report, language: Language) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    style = environment.get_template("report.css").render()
    return environment.get_template("report.html").render(
        report=report,
        language=language,
        version=__version__,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        verdict=verdict(report, language),
        opened=min(len(report.errors or report.findings), _OPEN_AT_FIRST),
        picture=picture_of(report, language),
        shortened=_shortener(report),
        why=report.why and as_text(why_rows(report.why, language, WIDEST)).splitlines(),
        looks=LOOKS,
        say=partial(say, language=language),
        remarks=partial(remarks, language=language, folded_listed=True),
        listings=listings,
        code_spans=code_spans,
        place=place,
    )


def _shortener(report: Report) -> Callable[[str], str]:
    """Takes off the folder that all the inputs share."""
    folders = [re.findall("[^/!]*[/!]", entry.file) for entry in report.inputs]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    folder = "".join(names[0] for names in shared)
    return lambda path: path.removeprefix(folder) if len(report.inputs) > 1 else path


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
