"""Tie a kernel fault to the node and shapes that its process logged elsewhere, at INFO level."""

import re
from collections import defaultdict

from logscope.candidates import Candidate
from logscope.knowledge import Match
from logscope.parse import parse_alone
from logscope.parse.times import seconds
from logscope.scan.watch import Page, Place

_NODE = r"node_name:(?P<node>[^\s,]+), node_type:(?P<op_type>[^\s,]+),"
_TASK = r"(?<!report_)stream_id[=:](\d+),(?: report_stream_id=\d+,)? task_id[=:](\d+)"
_TENSOR = r"(?P<name>(?:in|out)put:\d+);shape:(?P<shape>\[[^\]]*\]).*?dtype:(?:DT_)?(?P<dtype>\w+)"
_MASK = r"error code ?(?:=|is) (0x[\da-f]{1,16})\b"
_MOST_NODES, _MOST_TENSORS = 64, 12
_NEAR_SECONDS = 600


class KernelDumps:
    gates = ("] node_name:",)
    triggers = (*gates, ";shape:[")

    def __init__(self) -> None:
        self._nodes: defaultdict[int | None, list[tuple[Match, list[str]]]] = defaultdict(list)

    def skim(self, page: Page) -> None:
        """Unused: this watcher reads single lines, not blocks."""

    def see(self, place: Place) -> None:
        for event in parse_alone(place.file, place.number, place.text):
            nodes = self._nodes[event.pid]
            if len(nodes) > _MOST_NODES:
                return
            if node := re.search(_NODE, event.text):
                nodes.append((match := Match(event), []))
                match.facts = node.groupdict()
            elif nodes and (tensor := re.search(_TENSOR, event.text)):
                nodes[-1][1].append("{name} {shape} {dtype}".format(**tensor.groupdict()))
                del nodes[-1][1][_MOST_TENSORS:]

    def complete(self, candidate: Candidate, files: set[str]) -> None:
        """Task ids recur, so of the nodes with the fault's ids the nearest in time is taken."""
        root = candidate.root.event
        text = "\n".join(
            c.event.text for c in (candidate.root, *candidate.support, *candidate.consequences)
        )
        tasks = set(re.findall(_TASK, text))

        def distance(node: tuple[Match, list[str]]) -> float:
            return abs(seconds(node[0].event.time) - seconds(root.time)) if root.time else 0

        nodes = [
            node
            for node in self._nodes.get(candidate.writer[2], [])
            if node[0].event.file in files and tasks & set(re.findall(_TASK, node[0].event.text))
        ]
        if nodes and distance(nearest := min(nodes, key=distance)) <= _NEAR_SECONDS:
            match, tensors = nearest
            candidate.more_facts |= match.facts | (
                {"shapes": "; ".join(tensors)} if tensors else {}
            )
            candidate.notes["kernel-node"] = match.facts
            candidate.support += (
                [] if match.event in (c.event for c in candidate.support) else [match]
            )
            if tensors:
                candidate.notes["kernel-shapes"] = {"shapes": candidate.more_facts["shapes"]}
        if (mask := re.search(_MASK, text)) and (value := int(mask[1], 16)):
            from logscope.knowledge.numbers import core_bits

            if bits := ", ".join(bit.symbol for bit in core_bits(value)):
                candidate.more_facts["decoded_bits"] = bits
            if bits and not re.search("errorStr|error string", text):  # or the log spells it out
                candidate.notes["kernel-bits"] = {"mask": mask[1], "bits": bits}
