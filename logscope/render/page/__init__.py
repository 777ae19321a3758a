"""A report as one HTML file, which runs no script and asks for nothing else."""

import base64
import hashlib
from datetime import datetime
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from logscope import __version__
from logscope.findings import Report
from logscope.messages import Language, say
from logscope.parse.filenames import shared_folder
from logscope.ranks.blame import as_ranges
from logscope.render.comparison import LOOKS
from logscope.render.layout import printable
from logscope.render.page.listing import listings, unlisted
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
    picture = picture_of(report, language)
    folder = shared_folder([entry.file for entry in report.inputs])
    started = say("ranks.started", language, ranks=as_ranges(report.root_ranks), place="")
    return environment.get_template("report.html").render(
        report=report,
        language=language,
        version=__version__,
        style=Markup(style),
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        verdict=verdict(report, language),
        opened=min(len(report.errors or report.findings), _OPEN_AT_FIRST),
        picture=picture,
        in_the_header=(started,) if picture and report.root_ranks else (),
        folder=folder,
        shortened=lambda path: path.removeprefix(folder),
        to_the_millisecond=_to_the_millisecond,
        unlisted=unlisted,
        why=report.why and as_text(why_rows(report.why, language, WIDEST)).splitlines(),
        looks=LOOKS,
        say=partial(say, language=language),
        remarks=partial(remarks, language=language, folded_listed=True),
        listings=listings,
        code_spans=code_spans,
        place=place,
    )


def _to_the_millisecond(time: str) -> str:
    return time and datetime.fromisoformat(time).isoformat(" ", "milliseconds")


def _as_text(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
