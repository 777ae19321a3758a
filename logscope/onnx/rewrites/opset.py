"""Move a model to another opset."""

from contextlib import suppress
from copy import deepcopy

from onnx import ModelProto, defs, helper, inliner, version_converter

from logscope.onnx.graph import Model
from logscope.onnx.refusals import refusal


def at_opset(proto: ModelProto, opset: int) -> ModelProto:
    """onnx converts downwards for few operators. Most newer versions only add dtypes, so where it
    fails the same nodes are tried; the checker and the run decide.
    """
    proto = _without_newer_ops(proto, opset)
    converted: list[ModelProto] = []
    with suppress(version_converter.ConvertError):
        refusal(lambda: converted.append(version_converter.convert_version(proto, opset)))
    new = converted[0] if converted else _relabelled(proto, opset)
    with suppress(ValueError):  # an opset that onnx has no IR version for
        needed = helper.find_min_ir_version_for(new.opset_import, ignore_unknown=True)
        if not new.functions:  # which need IR 8, as weights that are no inputs need 4
            new.ir_version = min(new.ir_version, max(needed, 4))
    return new


def _without_newer_ops(proto: ModelProto, opset: int) -> ModelProto:
    """Those that the opset lacks, such as Gelu before 20, are written out as ONNX defines them."""
    newer = [
        ("", kind.op)
        for kind, schema in Model(proto).schemas.items()
        if schema and not kind.domain and not defs.has(kind.op, opset)
    ]
    if not newer:
        return proto
    results = [proto]
    refusal(
        lambda: results.append(
            inliner.inline_selected_functions(proto, newer, inline_schema_functions=True)
        )
    )
    return results[-1]


def _relabelled(proto: ModelProto, opset: int) -> ModelProto:
    model = Model(deepcopy(proto))
    for entry in model.proto.opset_import:
        if not entry.domain:
            entry.version = opset
    # An attribute that the older operator lacks can go, if it has its default value.
    for kind, schema in model.schemas.items():
        if not schema or kind.domain or not defs.has(kind.op, opset):
            continue
        older = defs.get_schema(kind.op, opset).attributes
        defaults = {
            name: helper.get_attribute_value(each.default_value)
            for name, each in schema.attributes.items()
            if name not in older and each.default_value.type
        }
        for node in model.nodes_of(kind):
            for attribute in node.proto.attribute[:]:
                if defaults.get(attribute.name, ...) == helper.get_attribute_value(attribute):
                    node.proto.attribute.remove(attribute)
    return model.proto
