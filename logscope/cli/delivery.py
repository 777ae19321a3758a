"""Send a result that is not a report to stdout, or to the file that was asked for."""

import sys
from collections.abc import Iterable

from logscope.cli.output import Presentation, writing
from logscope.saving import saving


def deliver(texts: Iterable[str], presentation: Presentation) -> None:
    """`prepare` has already refused a file that is one of the inputs."""
    language, data = presentation.language, (text.encode(errors="replace") for text in texts)
    if presentation.file:
        with saving(presentation.file, ["-"], language) as file:
            file.writelines(data)
    else:
        with writing(language):
            sys.stdout.buffer.writelines(data)
