"""Send a result that is not a report to stdout, or to the file that was asked for."""

from collections.abc import Iterable

from logscope.cli.output import Presentation
from logscope.saving import saving


def deliver(texts: Iterable[str], presentation: Presentation) -> None:
    """`prepare` has already refused a file that is one of the inputs."""
    with saving(presentation.path or "-", [], presentation.language) as file:
        file.writelines(text.encode(errors="replace") for text in texts)
