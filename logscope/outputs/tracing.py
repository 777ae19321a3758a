"""Lay layer dumps over the model's graph, to find where a lasting divergence starts."""

import os
from collections import Counter
from collections.abc import Callable, Iterator

from logscope.onnx.folding import SHAPE_READERS
from logscope.onnx.graph import Node, Scope
from logscope.outputs.dumps import Dump, last_node
from logscope.outputs.feeds import Feed
from logscope.outputs.folders import flattened
from logscope.outputs.layers import Layer, account_for, add_divergence, compare_layer
from logscope.outputs.measures import MOST_RELATIVE_ERROR
from logscope.outputs.record import Fault, Record, listed
from logscope.outputs.reference import Reference
from logscope.outputs.values import held

_BYTES_AT_ONCE = 128 << 20  # of dumps; their references are held in memory together
_LONGEST_FUSION = 4


def compare_layers(
    reference: Reference, feed: Feed, dumps: list[Dump], record: Record
) -> dict[str, Layer]:
    """By tensor, in the order of the graph."""
    graph = reference.graph
    counts = Counter(map(flattened, graph.names))
    nodes = {flattened(node.name): node for node in graph.nodes}
    tensors: dict[Dump, str] = {}
    for dump in dumps:
        name = last_node(dump.op, nodes)
        if name and counts[name] == 1 and dump.slot < len(nodes[name].outputs):
            tensors[dump] = nodes[name].outputs[dump.slot]
    found = dict(_compared(list(tensors.items()), reference, feed, record))
    # An op that swallowed the nodes after it, as Conv does BatchNormalization, keeps its name.
    taken = set(tensors.values())
    doubtful = [dump for dump in tensors if dump not in found or found[dump].diverges]
    fused = [(dump, name) for dump in doubtful for name in _followers(tensors[dump], graph, taken)]
    for dump, layer in _compared(fused, reference, feed, record):
        if dump not in found or layer.error < found[dump].error:
            found[dump] = layer
    account_for(dumps, list(found), record)
    by_tensor = {layer.result.name: layer for layer in found.values()}
    layers = {name: by_tensor[name] for name in graph.producers if name in by_tensor}
    if unseen := [name for name in reference.outputs if name not in layers]:
        record.notice("outputs-not-dumped", names=listed(unseen))
    _blame(layers, reference, {tensors[dump]: one for dump, one in found.items()}, record)
    return layers


def _compared(
    pairs: list[tuple[Dump, str]], reference: Reference, feed: Feed, record: Record
) -> Iterator[tuple[Dump, Layer]]:
    groups: dict[int, list[tuple[Dump, str]]] = {}
    total = 0
    for dump, name in pairs:
        total += os.path.getsize(dump.file) if os.path.exists(dump.file) else 0
        groups.setdefault(total // _BYTES_AT_ONCE, []).append((dump, name))
    for group in groups.values():
        arrays = reference.tensors(list(dict.fromkeys(name for _, name in group)), feed)
        for dump, name in group:
            if name not in arrays:
                continue
            is_output = name in reference.outputs
            if layer := compare_layer(name, held(arrays[name]), dump, record, is_output):
                yield dump, layer
        del arrays


def _followers(tensor: str, graph: Scope, dumped: set[str]) -> Iterator[str]:
    for _ in range(_LONGEST_FUSION):
        readers = graph.consumers.get(tensor, [])
        if len(readers) != 1 or not readers[0].outputs or readers[0].outputs[0] in dumped:
            return
        tensor = readers[0].outputs[0]
        yield tensor


def _blame(
    layers: dict[str, Layer], reference: Reference, by_own_node: dict[str, Layer], record: Record
) -> None:
    diverging = [name for name, layer in layers.items() if layer.diverges]
    if not diverging:
        return
    graph = reference.graph
    if not _lasting(reference, layers, lambda _: True) & set(diverging):
        tensor = min(diverging, key=lambda name: layers[name].result.state == "clamped")
        facts = {"node": graph.producers[tensor].name, "count": str(len(diverging))}
        record.faults.append((layers[tensor].result.file, Fault("layer-recovers", facts)))
        return
    # An error that a residual connection dilutes has not gone away.
    lasting = _lasting(reference, layers, lambda layer: layer.error < MOST_RELATIVE_ERROR / 5)
    tensor = _origin([name for name in diverging if name in lasting], layers, graph)
    first = layers[tensor]
    node = graph.producers[next(name for name, one in by_own_node.items() if one is first)]
    before, gap = _nearest_compared(node, layers, graph)
    facts = {"node": node.name, "op_type": node.op}
    doubts = []
    if gap:
        facts["gap"] = listed(gap)
        doubts.append("note-gap")
    earlier = diverging[: diverging.index(tensor)]
    if recovered := [name for name in earlier if layers[name].result.state != "clamped"]:
        facts["recovered"] = graph.producers[recovered[0]].name
        doubts.append("note-recovered")
    after = (name for reader in graph.consumers.get(tensor, ()) for name in reader.outputs)
    if any(name in layers and not layers[name].diverges for name in after):
        doubts.append("note-next-agrees")
    add_divergence(first, sorted(before, key=lambda layer: layer.error), facts, doubts, record)


def _origin(diverging: list[str], layers: dict[str, Layer], graph: Scope) -> str:
    """A clamped mask feeds every attention layer. Blame a clamp only for what it feeds first."""
    clamped = {name for name in diverging if layers[name].result.state == "clamped"}
    tensor = next((name for name in diverging if name not in clamped), diverging[0])
    if graph.producers[tensor].op == "Softmax" and layers[tensor].result.state != "nan":
        return tensor  # -65504 masks as well as any larger number
    while True:
        before, _ = _nearest_compared(graph.producers[tensor], layers, graph)
        sources = clamped & {layer.result.name for layer in before}
        if not sources:
            return tensor
        tensor = min(sources, key=diverging.index)


def _lasting(
    reference: Reference, layers: dict[str, Layer], heals: Callable[[Layer], bool]
) -> set[str]:
    """The tensors from which an error can reach an output without passing a healed layer."""
    lasting = {name for name in reference.outputs if name not in layers or layers[name].diverges}
    pending = list(lasting)
    while pending:
        node = reference.graph.producers.get(pending.pop())
        for name in node.needs if node and node.op not in SHAPE_READERS else ():
            layer = layers.get(name)
            if name not in lasting and (not layer or layer.diverges or not heals(layer)):
                lasting.add(name)
                pending.append(name)
    return lasting


def _nearest_compared(
    node: Node, layers: dict[str, Layer], graph: Scope
) -> tuple[list[Layer], list[str]]:
    """The compared layers that feed a node, and the nodes between that have no dump."""
    computed = set(graph.inputs)  # the rest is constant, and atc folds it
    for one in graph.nodes:
        if one.op not in SHAPE_READERS and not computed.isdisjoint(one.needs):
            computed.update(one.outputs)
    found, gap = [], []
    names = list(dict.fromkeys(node.needs))
    for name in names:  # grows
        if name in layers:
            found.append(layers[name])
        elif name in computed and (producer := graph.producers.get(name)):
            gap.append(producer.name)
            names += [one for one in dict.fromkeys(producer.needs) if one not in names]
    return found, gap
