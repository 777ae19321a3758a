"""Node names: those that clash, and the way back from ATC's names to the model's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import count

from logscope.errors import UsageError
from logscope.messages import Language, say
from logscope.onnx.faults import Faults, listed
from logscope.onnx.graph import Model, Node, Scope

# Each captures the name from before one of ATC's renamings. They are undone in this order.
_RENAMINGS = (
    re.compile(r"(.+?):\d+:.+"),  # an output
    re.compile(r"(.+)_ascend_mbatch_batch_\d+"),  # a copy for one dynamic profile
    re.compile(r"(.+)_Initializer_\d+"),
)
_EXPANDED = "PartitionedCall_"
_INSERTED = re.compile(r"trans_[A-Za-z0-9]+_\d+|ascend_mbatch_shape_\w+")
_SHORTEST_CONTAINED = 4


def clashes(scope: Scope) -> list[Node]:
    """The nodes whose name is taken. ATC makes a node of each graph input, too."""
    taken = set(scope.inputs)
    if len(taken.union(scope.names)) == len(taken) + len(scope.names):
        return []
    found = []
    # A name in the model takes priority over one that ATC would generate.
    for node in sorted(scope.nodes, key=lambda node: not node.proto.name):
        if scope.names[node.at] in taken:
            found.append(node)
        taken.add(scope.names[node.at])
    return found


def check_names(model: Model, faults: Faults) -> None:
    if nodes := [node for scope in model.scopes for node in clashes(scope)]:
        first = nodes[0]
        faults.add(
            "onnx-duplicate-names",
            nodes,
            codes=["E19009", "E13009"],
            input=first.proto.name if first.proto.name in first.scope.inputs else None,
            unnamed=None if first.proto.name else first.op,
        )


def is_inserted(name: str) -> bool:
    """Whether ATC added the node itself, as a cast, a change of layout or a profile switch."""
    return bool(_INSERTED.match(name))


class FreshNames:
    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._numbers: dict[str, Iterator[int]] = {}

    @classmethod
    def of(cls, model: Model) -> "FreshNames":
        """Names that clash with no node or tensor of the model."""
        return cls({name for s in model.scopes for name in (*s.names, *s.given, *s.producers)})

    def like(self, stem: str) -> str:
        name = stem
        while name in self._taken:
            name = f"{stem}_{next(self._numbers.setdefault(stem, count(1)))}"
        self._taken.add(name)
        return name


class Finder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._nodes: dict[str, list[Node]] = defaultdict(list)
        for node in model.nodes():
            self._nodes[node.name].append(node)

    @cached_property
    def _inner(self) -> dict[str, list[Node]]:
        """The nodes of subgraphs, by the names that a viewer shows."""
        nodes = defaultdict(list)
        for scope in self._model.scopes[1:]:
            for node in scope.nodes:
                nodes[scope.names[node.at]].append(node)
        return nodes

    def exactly(self, name: str) -> list[Node]:
        return self._nodes.get(name) or self._inner.get(name, [])

    def undoing(self, name: str) -> list[Node]:
        """The nodes that ATC's `name` stands for; for a weight or an input, its users."""
        for renaming in _RENAMINGS:
            if not self.exactly(name) and (match := renaming.fullmatch(name)):
                name = match[1]
        if found := self.exactly(name):
            return found
        if name.startswith(_EXPANDED):  # then `<name>_<part>_<n>`, where a part may hold `_`
            stem = name.removeprefix(_EXPANDED)
            while stem := stem.rpartition("_")[0]:
                if found := self.exactly(stem):
                    return found
        owners = (scope for scope in self._model.scopes if name in scope.given)
        return [node for scope in owners for node in scope.consumers.get(name, [])]

    def contained(self, name: str) -> list[Node]:
        """The nodes with the longest name that `name` holds, since fusion joins names."""
        held = (
            known
            for known in self._nodes
            if len(known) >= _SHORTEST_CONTAINED
            and known in name
            # `Conv_1` is not the source of `Conv_12`, nor `/Conv` of `/Conv_1` or `/neck/Conv`.
            and re.search(rf"{re.escape(known)}(?!_?\d+(?![\d_])|\d|[a-z])", name)
            and not re.search(rf"^/.*{re.escape(known)}$", name)
        )
        longest = max(held, key=len, default=None)
        return [] if longest is None else self._nodes[longest]

    def one(self, name: str, language: Language) -> Node:
        """The node that the user named, by its name in the model or in ATC's log."""
        found = self.undoing(name)
        if len(found) == 1:
            return found[0]
        if found:
            names = listed((node.name for node in found), language)
            raise UsageError(say("model.node-ambiguous", language, name=name, names=names))
        ending = [known for known in self._nodes if known.endswith(name)]
        near = ending or get_close_matches(name, self._nodes, 3)
        hint = say("model.did-you-mean", language, names=listed(near, language)) if near else ""
        raise UsageError(say("model.no-such-node", language, name=name) + hint)
