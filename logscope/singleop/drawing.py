"""Draw an entry: its inputs, the op with its attributes, and its outputs."""

from logscope.knowledge.signatures import Slot, signature_of
from logscope.messages.templates import shorten
from logscope.singleop.binding import by_position
from logscope.singleop.entries import Entry
from logscope.singleop.nodes import to_text
from logscope.singleop.tensors import TensorEntry

_WIDTH = 72
_MOST_ROWS = 8


def draw(entry: Entry) -> list[str]:
    signature = signature_of(entry.op)
    attrs = ", ".join(f"{a.name}={to_text(a.value)}" for a in (entry.attrs or {}).values())
    rows = [
        *_side("input", signature.inputs if signature else [], entry.inputs or []),
        "  |",
        f"{entry.op}({attrs})",
        "  |",
        *_side("output", signature.outputs if signature else [], entry.outputs or []),
    ]
    return [shorten(row, _WIDTH) for row in rows]


def _side(side: str, slots: list[Slot], tensors: list[TensorEntry]) -> list[str]:
    """Each tensor goes by the name of the place that it really takes."""
    places = {id(tensor): slot.name for slot, tensor in by_position(slots, tensors) or []}
    shown = tensors[:_MOST_ROWS]
    labels = [f"{side}[{at}] {places.get(id(t), t.name)}" for at, t in enumerate(shown)]
    width = max(map(len, labels), default=0)
    rows = [f"{label:{width}}  {_summary(t)}" for label, t in zip(labels, shown, strict=True)]
    return rows + ["..."] * (len(tensors) > len(shown))


def _summary(tensor: TensorEntry) -> str:
    if tensor.absent:
        return "-"
    shape = "?" if tensor.shape is None else to_text(tensor.shape).replace(" ", "")
    const = "" if tensor.const is None else f" = {to_text(tensor.const[:_WIDTH])}"
    return f"{tensor.dtype or '?'}{shape} {tensor.format or '?'}{const}"
