"""Keep log text from being run as a formula by a spreadsheet that opens a CSV file."""

from logscope.render.layout import printable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def safe_cell(text: str) -> str:
    """For a cell of text, not a number. Quoting it is left to the CSV writer."""
    text = printable(text)
    return f"'{text}" if text.lstrip(' "').startswith(_FORMULA_STARTS) else text
