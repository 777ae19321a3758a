"""Judge a `--soc_version`."""

import re
from difflib import get_close_matches

from logscope.knowledge.tables import table
from logscope.onnx.faults import Faults
from logscope.onnx.toolkit import Toolkit

_VENDOR = "Ascend"
_FIRST_910B = "Ascend910B"
_BARE_910 = "Ascend910"
_WITHOUT_RANGES = "310B"


def _families() -> dict[str, str]:
    return {name: family for family, names in table("chips").items() for name in names}


def family_of(soc: str) -> str | None:
    return _families().get(soc)


def respelt(soc: str, toolkit: Toolkit | None) -> str | None:
    """The name that differs only in case, spaces or the vendor's prefix."""
    names = (toolkit.chips() if toolkit else []) or _families()
    return next((name for name in names if _bare(name) == _bare(soc) and name != _FIRST_910B), None)


def check_chip(soc: str, toolkit: Toolkit | None, faults: Faults) -> str | None:
    """Returns the chip's family, if the name is one that ATC may take."""
    families = _families()
    installed = toolkit.chips() if toolkit else []
    if soc == _FIRST_910B:
        faults.add("onnx-soc-first-generation", value=soc)
    if soc == _BARE_910:
        faults.add("onnx-soc-bare-910", value=soc)
        return "910"
    if soc in families:
        return families[soc]
    # A later member of a known family, or a series that the table does not cover.
    member = re.fullmatch(rf"{_VENDOR}(310[BP]|910B|910_93)\d[\w-]*", soc)
    series = re.fullmatch(rf"{_VENDOR}(?![39]10)(\d{{3}})[\w-]*", soc)
    plausible = member or series
    if soc in installed or (plausible and not installed):
        if soc not in installed:
            faults.add("onnx-soc-unlisted", value=soc)
        return plausible[1] if plausible else soc.removeprefix(_VENDOR)
    known = {_bare(name): name for name in installed or families}
    typed = _bare(soc)
    longer = [key for key in known if key.startswith(typed)]
    near = [typed] if typed in known else longer or get_close_matches(typed, known, 3, 0.7)
    choices = faults.listed(known[key] for key in near) or None
    faults.add("onnx-soc-wrong", value=soc, choices=choices)
    return None


def _bare(name: str) -> str:
    return re.sub(r"^ascend|\s", "", name.lower())


def refuses_ranges(family: str | None) -> bool:
    return family == _WITHOUT_RANGES
