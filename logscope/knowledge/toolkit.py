"""The error table of an installed CANN toolkit, for codes that are newer than our catalogue."""

import json
from pathlib import Path
from typing import Any

import webencodings

from logscope.errors import UsageError
from logscope.messages import Language, say

# From the toolkit's own folder, or from one or two above it.
_PLACES = ("", "*-linux/", "*/", "*/*-linux/", "*/latest/*-linux/")


def toolkit_codes(cann: str, language: Language) -> list[dict[str, Any]]:
    globs = (f"{place}conf/error_manager/error_code.json" for place in _PLACES)
    table = next((file for pattern in globs for file in sorted(Path(cann).glob(pattern))), None)
    if table is None:
        raise UsageError(say("codes.no-table", language, folder=cann))
    try:
        entries = json.loads(webencodings.decode(table.read_bytes(), "utf-8")[0])["error_info_list"]
        return [entry for entry in entries if isinstance(entry["ErrCode"], str)]
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise UsageError(say("codes.bad-table", language, file=table, reason=error)) from error
