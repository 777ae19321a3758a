"""A model's nodes and tensors, indexed, with its subgraphs.

Reading a protobuf field costs about as much as onnx's whole check of a node, so one pass takes
each node's name and kind, and everything else is read on demand.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, ValueInfoProto, defs, helper

from logscope.onnx.tensors import tensor_of_type, tensor_of_weight
from logscope.tensors.shapes import Tensor

AttrType = defs.OpSchema.AttrType

DEFAULT_DOMAIN = "ai.onnx"  # the long spelling of ""
_BRANCHES = ("then_branch", "else_branch")
_GRAPHS = (AttrType.GRAPH, AttrType.GRAPHS)


class Kind(NamedTuple):
    domain: str
    op: str

    def __str__(self) -> str:
        return f"{self.domain}::{self.op}" if self.domain else self.op


class Node(NamedTuple):
    scope: "Scope"
    at: int

    @property
    def proto(self) -> NodeProto:
        return self.scope.protos[self.at]

    @property
    def name(self) -> str:
        """ATC's name for the node, which tells apart unnamed nodes and those in subgraphs."""
        return self.scope.prefix + self.scope.names[self.at]

    @property
    def op(self) -> str:
        return str(self.proto.op_type)

    @property
    def kind(self) -> Kind:
        return Kind(str(self.proto.domain), self.op)

    @property
    def inputs(self) -> list[str]:
        return [name for name in self.proto.input if name]

    @property
    def outputs(self) -> list[str]:
        return [name for name in self.proto.output if name]

    @property
    def subgraphs(self) -> list["Scope"]:
        return self.scope.subgraphs.get(self.at, [])

    @property
    def needs(self) -> list[str]:
        """Its inputs, and the tensors that its subgraphs take from outside."""
        return self.inputs + [name for inner in self.subgraphs for name in inner.captured]

    def input_tensors(self) -> list[Tensor]:
        """By position: an omitted input is an unknown tensor."""
        return [self.scope.tensor(name) for name in self.proto.input]

    def attribute(self, name: str, default: Any) -> Any:
        found = (each for each in self.proto.attribute if each.name == name)
        value = next(map(helper.get_attribute_value, found), default)
        return value if type(value) is type(default) else default


class Scope:
    """The top graph, or a subgraph, which also sees the tensors of those around it."""

    def __init__(self, graph: GraphProto, parent: Node | None = None, prefix: str = "") -> None:
        self.graph = graph
        self.parent = parent
        self.prefix = prefix
        self.protos: list[NodeProto] = graph.node[:]
        self.subgraphs: dict[int, list[Scope]] = {}
        self.types: dict[str, ValueInfoProto] = {}  # filled by inference; read only `type`
        self._tensors: dict[str, Tensor] = {}
        places = defaultdict(list)
        for at, proto in enumerate(self.protos):
            places[proto.domain, proto.op_type].append(at)
        self.kinds: dict[Kind, list[int]] = {}
        for (domain, op), found in places.items():
            if domain == DEFAULT_DOMAIN:
                domain = ""
                for at in found:
                    self.protos[at].ClearField("domain")
            self.kinds.setdefault(Kind(str(domain), str(op)), []).extend(found)
        self.weights = {weight.name: weight for weight in graph.initializer}

    @cached_property
    def names(self) -> list[str]:
        unnamed = count()
        return [str(proto.name) or f"{proto.op_type}_{next(unnamed)}" for proto in self.protos]

    @cached_property
    def nodes(self) -> list[Node]:
        return [Node(self, at) for at in range(len(self.protos))]

    @cached_property
    def inputs(self) -> dict[str, ValueInfoProto]:
        """The inputs that are not weights. Old exporters list every weight as an input."""
        return {each.name: each for each in self.graph.input if each.name not in self.weights}

    @cached_property
    def given(self) -> set[str]:
        """The tensors that no node has to produce."""
        sparse = (weight.values.name for weight in self.graph.sparse_initializer)
        return {*self.inputs, *self.weights, *sparse}

    @cached_property
    def producers(self) -> dict[str, Node]:
        return {name: node for node in self.nodes for name in node.outputs}

    @cached_property
    def consumers(self) -> dict[str, list[Node]]:
        consumers = defaultdict(list)
        for node in self.nodes:
            for name in dict.fromkeys(node.needs):
                consumers[name].append(node)
        return dict(consumers)

    @cached_property
    def captured(self) -> list[str]:
        used = [*self.consumers, *(output.name for output in self.graph.output)]
        return [name for name in used if name not in self.given and name not in self.producers]

    def outwards(self) -> Iterator["Scope"]:
        yield self
        if self.parent:
            yield from self.parent.scope.outwards()

    def owner(self, name: str) -> "Scope | None":
        """The scope that defines a tensor."""
        return next((s for s in self.outwards() if name in s.producers or name in s.given), None)

    def producer(self, name: str) -> Node | None:
        owner = self.owner(name)
        return owner.producers.get(name) if owner else None

    def is_typed(self, name: str) -> bool:
        """Whether inference knows what the tensor, sequence or optional holds."""
        return any(
            name in scope.weights or (name in scope.types and scope.types[name].type.ByteSize())
            for scope in self.outwards()
        )

    def tensor(self, name: str) -> Tensor:
        """Call it only after inference: the answer is kept."""
        tensor = self._tensors.get(name)
        if tensor is None:
            if name in self.weights:
                tensor = tensor_of_weight(self.weights[name])
            elif name in self.types:
                tensor = tensor_of_type(self.types[name].type)
            else:
                tensor = self.parent.scope.tensor(name) if self.parent else Tensor()
            self._tensors[name] = tensor
        return tensor


class Model:
    def __init__(self, proto: ModelProto) -> None:
        self.proto = proto
        for entry in proto.opset_import:
            if entry.domain == DEFAULT_DOMAIN:
                entry.domain = ""
        self.opsets = {str(entry.domain): entry.version for entry in proto.opset_import}
        self.root = Scope(proto.graph)
        self.scopes = [self.root]
        self.schemas: dict[Kind, defs.OpSchema | None] = {}
        for scope in self.scopes:  # grows as subgraphs are found
            for kind, places in scope.kinds.items():
                if kind not in self.schemas:
                    self.schemas[kind] = _schema(kind, self.opsets.get(kind.domain, 0))
                if self.may_hold(kind, _GRAPHS):
                    for at in places:
                        self._enter(Node(scope, at))
        # Paddle writes an open dimension as -1, which onnx would compute with as a size.
        self.had_negative_dims = _open_negative_dims(self.root.inputs.values())
        for scope in self.scopes if self.had_negative_dims else ():
            _open_negative_dims((*scope.graph.input, *scope.graph.value_info, *scope.graph.output))

    def _enter(self, node: Node) -> None:
        for attribute in node.proto.attribute:
            number = _BRANCHES.index(attribute.name) if attribute.name in _BRANCHES else 0
            for graph in graphs_in(attribute):
                inner = Scope(graph, node, f"{node.name}_{number}_{attribute.name}/")
                node.scope.subgraphs.setdefault(node.at, []).append(inner)
                self.scopes.append(inner)

    def may_hold(self, kind: Kind, attribute_types: tuple[AttrType, ...]) -> bool:
        schema = self.schemas[kind]
        return not schema or any(a.type in attribute_types for a in schema.attributes.values())

    @cached_property
    def functions(self) -> set[Kind]:
        return {Kind(str(each.domain), str(each.name)) for each in self.proto.functions}

    @cached_property
    def foreign(self) -> list[Kind]:
        """The kinds of node that onnx can neither check nor infer, such as Ascend's own."""
        unknown = (kind for kind, schema in self.schemas.items() if not schema)
        return [kind for kind in unknown if kind not in self.functions]

    def nodes(self) -> Iterator[Node]:
        return (node for scope in self.scopes for node in scope.nodes)

    def nodes_of(self, *kinds: Kind) -> list[Node]:
        return [
            Node(scope, at)
            for scope in self.scopes
            for kind in kinds
            for at in scope.kinds.get(kind, ())
        ]

    def copy(self) -> "Model":
        """A copy to change, whose scopes and nodes are in the same order."""
        proto = ModelProto()
        proto.CopyFrom(self.proto)
        return Model(proto)

    def twin_of(self, node: Node, other: "Model") -> Node:
        """The node here that is `node` in another reading of the same file."""
        return Node(self.scopes[other.scopes.index(node.scope)], node.at)


def graphs_in(attribute: AttributeProto) -> list[GraphProto]:
    return [attribute.g] if attribute.HasField("g") else attribute.graphs[:]


def _open_negative_dims(values: Iterable[ValueInfoProto]) -> bool:
    """Returns whether there were any."""
    dims = [dim for each in values for dim in each.type.tensor_type.shape.dim if dim.dim_value < 0]
    for dim in dims:
        dim.ClearField("dim_value")
    return bool(dims)


def _schema(kind: Kind, opset: int) -> defs.OpSchema | None:
    try:
        schema = defs.get_schema(kind.op, min(max(opset, 0), 2**31 - 1), kind.domain)
    except defs.SchemaError:
        return None
    return None if schema.deprecated else schema
