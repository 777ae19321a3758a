"""`explain --model`: find each failing node in the model, and draw it."""

import shlex
from dataclasses import replace

from logscope.findings import Finding, Input, Report
from logscope.messages import Language, say
from logscope.onnx import concat
from logscope.onnx.analysis import open_model
from logscope.onnx.drawing import draw
from logscope.onnx.faults import Faults
from logscope.onnx.graph import Model, Node
from logscope.onnx.names import Finder, is_inserted
from logscope.onnx.reading import UnreadableModel
from logscope.onnx.shapes import flatten_options
from logscope.onnx.weights import files_of

_MOST_DRAWN = 50
_RESIZED = ("onnx-input-scalar-given-shape", "onnx-input-resized")
_NODE_CATEGORIES = ("op-unsupported", "shape", "op-compile")


def attach(report: Report, path: str, language: Language, input_shape: str | None) -> Report:
    faults = Faults(path, language)
    try:
        model, _, externals = open_model(faults, input_shape)
    except UnreadableModel as error:
        unread = Input(path, skipped=str(error), unread=True)
        return replace(report, inputs=[*report.inputs, unread])
    guide = _NodeLocator(model, faults, input_shape)
    findings = [*map(guide.locate, report.findings[:_MOST_DRAWN]), *report.findings[_MOST_DRAWN:]]
    idle = report.errors and findings == report.findings
    notices = [say("model.no-node-named", language, path=path)] if idle else []
    # The weight files are listed as inputs, though never read, so that no report overwrites them.
    inputs = [*report.inputs, *map(Input, files_of(path, externals)[1:])]
    return replace(report, findings=findings, inputs=inputs, notices=[*report.notices, *notices])


class _NodeLocator:
    def __init__(self, model: Model, faults: Faults, input_shape: str | None) -> None:
        self._model = model
        self._finder = Finder(model)
        self._faults = faults
        shapes = ["--input-shape", input_shape] if input_shape else []
        self._check = shlex.join(["logscope", "check", faults.path, *shapes])
        self._language = faults.language

    def _say(self, phrase: str, **values: object) -> str:
        return self._faults.say(phrase, path=self._faults.path, **values)

    def locate(self, finding: Finding) -> Finding:
        nodes, notes = self._find(finding)
        if not nodes:
            return replace(finding, notes=[*finding.notes, *notes])
        node = nodes[0]
        if len(nodes) > 1:
            others = self._faults.listed(each.name for each in nodes[1:])
            notes.append(self._say("several-match", names=others))
        facts = {"onnx_node": node.name, "onnx_op_type": node.op}
        fixes: list[str] = []
        if finding.category == "shape":
            resized = (each for each in self._faults.findings if each.id in _RESIZED)
            fixes += (self._say("suspect", title=each.title, fix=each.fixes[0]) for each in resized)
        if odd := concat.misfit(node):
            figure, traced, source = concat.trace(node, odd, self._language)
            notes += traced
            facts |= {"source": source.name} if source else {}
            if options := flatten_options(node):
                fixes.append(self._say("try-flatten", command=f"{self._check} {options}"))
        else:
            figure = draw(node, self._language)
            if node.op == "Concat" and finding.category == "shape":
                notes += self._unseen_misfit(node)
        return replace(
            finding,
            facts=finding.facts | facts,
            figure=[*finding.figure, *figure],
            fixes=[*finding.fixes, *fixes],
            notes=[*finding.notes, *notes],
        )

    def _find(self, finding: Finding) -> tuple[list[Node], list[str]]:
        name = finding.facts.get("node")
        if name is None:
            return self._find_by_type(finding)
        if nodes := self._finder.exactly(name):
            return nodes, []
        if nodes := self._finder.undoing(name):
            return nodes, [self._say("renamed-by-atc", name=name, node=nodes[0].name)]
        if is_inserted(name):
            return [], [self._say("inserted-by-atc", name=name)]
        if nodes := self._finder.contained(name):
            return nodes, [self._say("found-within", name=name, node=nodes[0].name)]
        return [], [self._say("not-in-model", name=name)]

    def _find_by_type(self, finding: Finding) -> tuple[list[Node], list[str]]:
        op = "Concat" if finding.id.startswith("concat-") else finding.facts.get("op_type")
        nodes = self._model.nodes_of(*(kind for kind in self._model.schemas if kind.op == op))
        if finding.category not in _NODE_CATEGORIES:
            return [], []
        # A missing parser or kernel hits every node of the type; any other fault, only some.
        if finding.category != "op-unsupported" and len(nodes) > 1:
            nodes = [node for node in nodes if concat.misfit(node)]
        return nodes, [self._say("found-by-type", op=op)] if nodes else []

    def _unseen_misfit(self, node: Node) -> list[str]:
        """ATC saw shapes that the model does not have: from `--input_shape`, or by folding."""
        tensors = node.input_tensors()
        sure = all(tensor.elements is not None for tensor in tensors)
        notes = [self._say("concat-fits" if sure else "concat-unknown")]
        for name in node.inputs:
            producer = node.scope.producer(name)
            if producer and producer.op == "Unsqueeze" and producer.inputs:
                scope, source = concat.same_rank_trail(producer.scope, producer.inputs[0])[-1]
                if source in self._model.root.inputs and scope.tensor(source).shape == ():
                    notes.append(self._say("scalar-suspect", input=source, node=producer.name))
        return notes
