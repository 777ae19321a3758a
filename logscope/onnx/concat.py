"""Which input of a Concat does not fit, and where it went wrong."""

from collections import Counter
from typing import NamedTuple

from logscope.messages import Language, say
from logscope.onnx.drawing import columns, draw, origin
from logscope.onnx.graph import Node, Scope
from logscope.tensors.shapes import Shape, Tensor, show_shape

_LONGEST_TRAIL = 6


class Misfit(NamedTuple):
    at: int  # the position of the input
    shape: Shape
    usual: Shape  # the shape of an input that it should agree with
    dim: int | None = None  # None when the ranks differ


class Trace(NamedTuple):
    figure: list[str]
    notes: list[str]
    source: Node | None  # the node that gave the input its rank


def misfit(node: Node) -> Misfit | None:
    if node.op != "Concat":
        return None
    tensors = node.input_tensors()
    shapes = {at: tensor.shape for at, tensor in enumerate(tensors) if tensor.shape is not None}
    if not shapes:
        return None
    rank = usual_rank(tensors)
    usual = next(shape for shape in shapes.values() if len(shape) == rank)
    for at, shape in shapes.items():
        if len(shape) != rank:
            return Misfit(at, shape, usual)
    for dim in range(rank):
        sizes = {at: shape[dim] for at, shape in shapes.items() if isinstance(shape[dim], int)}
        if dim != node.attribute("axis", 1) % rank and len(set(sizes.values())) > 1:
            [(common, _)] = Counter(sizes.values()).most_common(1)
            odd = next(at for at, size in sizes.items() if size != common)
            even = next(at for at, size in sizes.items() if size == common)
            return Misfit(odd, shapes[odd], shapes[even], dim)
    return None


def usual_rank(tensors: list[Tensor]) -> int:
    """The rank of most inputs, or the lower of a tie. Single values, which fit any, count last."""
    ranked = [tensor for tensor in tensors if tensor.rank]
    voters = [tensor for tensor in ranked if tensor.elements != 1] or ranked
    votes = Counter(tensor.rank or 0 for tensor in voters)
    return min(votes, key=lambda rank: (-votes[rank], rank), default=0)


def flattenable(node: Node) -> list[int]:
    """The inputs of the wrong rank, provided that each holds one element."""
    tensors = node.input_tensors() if node.op == "Concat" else []
    rank = usual_rank(tensors)
    odd = [at for at, tensor in enumerate(tensors) if tensor.rank not in (rank, None)]
    return odd if all(tensors[at].elements == 1 for at in odd) else []


def trace(node: Node, odd: Misfit, language: Language) -> Trace:
    figure = draw(node, language, odd.at)
    if odd.dim is not None:
        return Trace(figure, [], None)
    trail = same_rank_trail(node.scope, node.proto.input[odd.at])
    scope, name = trail[-1]
    source = scope.producer(name)
    shape = show_shape(scope.tensor(name).shape)
    if source is None or not source.inputs:
        where = origin(scope, name, language)
        note = say("model.rank-given", language, n=odd.at, shape=shape, origin=where)
    else:
        scope, name = source.scope, source.inputs[0]
        before = scope.tensor(name)
        trail += same_rank_trail(scope, name)
        grew = before.rank is not None and len(odd.shape) > max(before.rank, len(odd.usual))
        values = {"n": odd.at, "node": source.name, "op": source.op, "after": shape}
        phrase = "model.rank-added" if grew else "model.rank-set"
        note = say(phrase, language, before=show_shape(before.shape), **values)
    rows = [(f"  {s.tensor(name)}", "<-", origin(s, name, language)) for s, name in trail]
    if len(rows) > _LONGEST_TRAIL:  # keep the step that changed the rank, and both ends
        turn = next((i for i, (s, name) in enumerate(trail) if s.producer(name) == source), 0)
        kept = {0, turn, turn + 1, len(rows) - 1}
        rows = [
            row if i in kept else ("  ...", "", "")
            for i, row in enumerate(rows)
            if i in kept or i - 1 in kept
        ]
    heading = " " + say("model.trail", language, n=odd.at)
    return Trace([*figure, "", heading, *columns(rows)], [note], source)


def same_rank_trail(scope: Scope, name: str) -> list[tuple[Scope, str]]:
    """Back from a tensor, for as long as nodes only pass its rank on."""
    trail = {(scope, name): None}
    rank = scope.tensor(name).rank
    while rank is not None and (node := scope.producer(name)):
        scope = node.scope
        # The other inputs of these say what the shape is to be; they do not pass theirs on.
        shaping = node.op in ("Unsqueeze", "Squeeze", "Reshape", "Expand", "Slice", "Tile")
        inputs = [] if node.op in ("Shape", "ConstantOfShape") else node.inputs
        inputs = inputs[:1] if shaping or node.op.startswith("Reduce") else inputs
        name = next((each for each in inputs if scope.tensor(each).rank == rank), "")
        if not name or (scope, name) in trail:
            break
        trail[scope, name] = None
    return list(trail)
