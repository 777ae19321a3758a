"""Put a graph's nodes in the order in which they can run."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

from onnx import GraphProto, NodeProto

from logscope.onnx.graph import Node, Scope


def sources(node: Node) -> list[Node]:
    """The nodes of the same graph that it waits for."""
    producers = node.scope.producers
    return [producers[name] for name in node.needs if name in producers]


def ancestors(nodes: Iterable[Node]) -> set[Node]:
    """The nodes, and all those of the same graph that they depend on."""
    found = set(nodes)
    waiting = list(found)
    while waiting:
        new = set(sources(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def misplaced(scope: Scope) -> list[Node]:
    """The nodes that are listed before one that they wait for."""
    return [node for node in scope.nodes if any(each.at >= node.at for each in sources(node))]


def in_order(scope: Scope) -> list[Node]:
    """Raises graphlib.CycleError when there is no such order."""
    if not misplaced(scope):
        return scope.nodes
    return list(TopologicalSorter({node: sources(node) for node in scope.nodes}).static_order())


def set_nodes(graph: GraphProto, nodes: list[NodeProto]) -> None:
    """This copies the nodes' subgraphs, so change inner graphs before outer ones."""
    kept = GraphProto(node=nodes)
    graph.ClearField("node")
    graph.MergeFrom(kept)
