"""Which tool a failure is in, and so which advice holds. patterns/tools/ has the fields."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from logscope.messages import Language
from logscope.parse import Event
from logscope.places import TOOLS
from logscope.toml_cache import tables_in

_SENTENCE = r"(?:`[^`]*`|[^.。]|\.(?! ))+[.。]? ?"
_STACK = (
    r"\bacl[._A-Z]|\bacl(?:nn|rt|mdl)|Hccl|HCCL|CANN|\bNPU\b|/Ascend/|ONNXRuntime"
    r"|<(?:te|te_fusion|tbe|torchair|acl|atb_llm|onnx\w*|horizon_\w+|hbdk\w*)>"
)
_ANY_PROGRAM = "cann"  # its lines do not show which program called it


@cache
def _tools() -> list[dict[str, Any]]:
    return tables_in(TOOLS)


def is_on_stack(event: Event) -> bool:
    """Whether its words or its package tie it to the accelerator's software."""
    return bool(re.search(_STACK, f"{event.message} <{event.package}>"))


def raised_inside(event: Event, language: Language) -> tuple[str, str] | None:
    """The tool's package that raised an exception, installed or in a checkout; and the advice."""
    place = event.origin.lower().replace("-", "_")
    for tool in _tools():
        for name in tool.get("packages", ()):
            if name == event.package or re.search(rf"/{name}[\w.]*/(?:python/)?{name}/", place):
                return name, tool[language]["raised"]
    return None


def raised_category(event: Event) -> str:
    inside = (tool for tool in _tools() if event.package in tool.get("packages", ()))
    return next((tool.get("raises", "") for tool in inside), "")


def compiled_category(texts: Iterable[str]) -> str:
    """The category of a compiler's error, going by the files and tools that its build names."""
    return next((tool["compiles"] for tool in _shown_in(texts) if "compiles" in tool), "")


def _shown_in(texts: Iterable[str]) -> list[dict[str, Any]]:
    text = "\n".join(texts).lower()
    return [tool for tool in _tools() if any(sign in text for sign in tool.get("signs", ()))]


class Setting:
    """What a failure's lines show of the tools around it, and what the user has `done`."""

    def __init__(self, texts: Iterable[str], done: Collection[str]) -> None:
        shown = _shown_in(texts)
        used = {name for tool in shown for name in (tool["id"], *tool.get("uses", ()))}
        self._shown = shown
        self._absent = [t for t in _tools() if t["id"] not in used] if used - {_ANY_PROGRAM} else []
        self._done = [tool["done"] for tool in _tools() if tool["id"] in done]

    def fitting(self, fixes: Iterable[str]) -> list[str]:
        """The fixes, without advice that is for another tool or was already followed."""
        unwanted = [*self._done, *(tool["advice"] for tool in self._absent if "advice" in tool)]
        return list(filter(None, (self._fitted(fix, unwanted) for fix in fixes)))

    def own_log(self, language: Language) -> list[str]:
        """How to get more from the tool that failed."""
        return self.fitting(tool[language]["log"] for tool in self._shown if language in tool)[:1]

    def _fitted(self, fix: str, unwanted: list[str]) -> str:
        for tool in self._absent if "(" in fix or "（" in fix else ():
            fix = re.sub(tool["aside"], "", fix) if "aside" in tool else fix
        if not (unwanted and (found := re.search("|".join(unwanted), fix))):
            return fix
        # Later sentences build on the unwanted one, so they are dropped too.
        sentences = re.finditer(_SENTENCE, fix)
        return "".join(one[0] for one in sentences if one.end() <= found.start()).strip()
