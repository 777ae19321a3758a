"""Take off what a terminal or a web page added to the text."""

import re

import stringzilla

# A colour code can split a trigger. JSON spells its escape character as `\u001b`.
_COLOUR = rb"(?:\x1b|\\u001[bB])\[[0-9;?]*[A-Za-z]"
_ENTITY = rb"&(?:amp;)*(quot|apos|lt|gt|amp|nbsp|#\d{1,6}|#[xX][0-9a-fA-F]{1,5});"
_LINE_BREAK = rb"<br ?/?>"
_TAG = rb'</?(?:p|div|pre|code|span|li)(?: [a-z]+="[^"<>\n]*")*>'
_NO_BREAK_SPACE = "\xa0".encode()


def cleaned(data: bytes, only_records: bool = False) -> bytes:
    """Remove colour codes and HTML. No newline is added or removed, so line numbers hold."""
    may_be_json = not only_records and b"\\" in data
    if b"\x1b" in data or (may_be_json and stringzilla.contains(data, b"\\u001")):
        data = re.sub(_COLOUR, b"", data)
    if only_records:
        return data
    if b"<" in data and (stringzilla.contains(data, b"</") or stringzilla.contains(data, b"<br")):
        data = re.sub(_TAG, b"", re.sub(_LINE_BREAK, b"\r", data))
    if b"&" in data:
        data = re.sub(_ENTITY, _character, data)
    return data.replace(_NO_BREAK_SPACE, b" ") if b"\xc2" in data else data


def _character(entity: re.Match[bytes]) -> bytes:
    import html

    return html.unescape(f"&{entity[1].decode()};").replace("\n", "\r").encode()
