"""Repairs that keep a model's meaning, and the one guess that a user can ask for."""

from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError

from onnx import NodeProto, TensorProto, ValueInfoProto, helper

from logscope.errors import UsageError
from logscope.messages import Language, say
from logscope.onnx import concat
from logscope.onnx.analysis import Analysis
from logscope.onnx.faults import listed
from logscope.onnx.graph import Model, Node, Scope
from logscope.onnx.inference import infer
from logscope.onnx.names import FreshNames, clashes
from logscope.onnx.order import in_order, misplaced, set_nodes
from logscope.onnx.parsers import unused_domains
from logscope.onnx.tensors import tensor_of_type
from logscope.onnx.weights import lighten
from logscope.tensors.shapes import show_shape


def repair(analysis: Analysis, whole: Model, flat: Node | None, language: Language) -> list[str]:
    """Change `whole`, the same model as was analysed but with its weights, and say how."""
    changes = list(drop_imports(whole, language))
    if whole.had_negative_dims:
        changes.append(say("model.dims-opened", language))
    if flat:
        changes += _flatten(flat, whole.twin_of(flat, analysis.model), whole, language)
    # Each of these moves nodes, so the next needs a new index.
    changes += _sort(Model(whole.proto), language)
    changes += _rename(Model(whole.proto), language)
    changes += _annotate(Model(whole.proto), language)
    return changes


def drop_imports(model: Model, language: Language) -> Iterator[str]:
    unused = unused_domains(model)
    kept = {domain: opset for domain, opset in model.opsets.items() if domain not in unused}
    written = {(entry.domain, entry.version) for entry in model.proto.opset_import}
    # Two versions of one domain have no one right answer.
    if len(written) == len(model.opsets) and len(kept) < len(model.proto.opset_import):
        model.proto.ClearField("opset_import")
        model.proto.opset_import.extend(helper.make_opsetid(*entry) for entry in kept.items())
        phrase = "model.imports-dropped" if unused else "model.imports-merged"
        yield say(phrase, language, names=listed(unused, language))


def _sort(model: Model, language: Language) -> Iterator[str]:
    unsorted = [scope for scope in reversed(model.scopes) if misplaced(scope)]
    with suppress(CycleError):
        for scope in unsorted:
            set_nodes(scope.graph, [node.proto for node in in_order(scope)])
        if unsorted:
            yield say("model.sorted", language)


def _rename(model: Model, language: Language) -> Iterator[str]:
    renamed = []
    for scope in model.scopes:
        if nodes := clashes(scope):
            fresh = FreshNames({*scope.names, *scope.inputs})
            for node in nodes:
                node.proto.name = fresh.like(scope.names[node.at])
                renamed.append(f"{scope.names[node.at]} -> {node.proto.name}")
            # ATC numbers the unnamed, so naming one would shift the rest.
            if any(not proto.name for proto in scope.protos):
                for proto, name in zip(scope.protos, scope.names, strict=True):
                    proto.name = proto.name or name
    if renamed:
        yield say("model.renamed", language, n=len(renamed), names=listed(renamed, language))


def _annotate(model: Model, language: Language) -> Iterator[str]:
    """Replace annotations that contradict the nodes, and add those that the checker needs."""
    for scope in model.scopes:
        if not scope.graph.name:
            scope.graph.name = "graph"
            yield say("model.graph-named", language)
    light = model.copy()
    lighten(light)
    stale = infer(light, set(), resized=False).stale
    changed = bool(stale)
    for scope, twin in zip(model.scopes, light.scopes, strict=True):
        ends = [end for end in scope.graph.output if _is_wrong(end, twin)]
        for info in (*(scope.graph.value_info if stale else ()), *ends):
            if info.name in twin.types:
                found = twin.types[info.name].type
                changed |= info.type != found
                info.type.CopyFrom(found)
    if changed:
        yield say("model.annotated", language)


def _is_wrong(output: ValueInfoProto, inferred: Scope) -> bool:
    declared, found = tensor_of_type(output.type), inferred.tensor(output.name)
    if found.shape is None or (declared.shape is None and inferred.parent):
        return False
    if declared.shape is None or (declared.dtype, declared.rank) != (found.dtype, found.rank):
        return True
    pairs = zip(declared.shape, found.shape, strict=True)
    return any(isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs)


def _flatten(node: Node, twin: Node, whole: Model, language: Language) -> list[str]:
    """Reshape the Concat's one-element inputs to the rank of the others."""
    positions = concat.flattenable(node)
    if not positions:
        raise UsageError(say("model.cannot-flatten", language, name=node.name))
    tensors = node.input_tensors()
    shape = (1,) * concat.usual_rank(tensors)
    fresh, stem = FreshNames.of(whole), twin.scope.names[twin.at]
    target = fresh.like(f"{stem}_flat_shape")
    value = helper.make_tensor(target, TensorProto.INT64, [len(shape)], shape)
    added: list[NodeProto] = [helper.make_node("Constant", [], [target], target, value=value)]
    changes = []
    for at in positions:
        name = fresh.like(f"{stem}_flat")
        added.append(helper.make_node("Reshape", [twin.proto.input[at], target], [name], name))
        twin.proto.input[at] = name
        shapes = {"before": show_shape(tensors[at].shape), "after": show_shape(shape)}
        changes.append(say("model.flattened", language, n=at, node=node.name, **shapes))
    protos = twin.scope.protos
    set_nodes(twin.scope.graph, [*protos[: twin.at], *added, *protos[twin.at :]])
    return changes
