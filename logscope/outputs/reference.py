"""Run an ONNX model with ONNX Runtime. The user's file is only read."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, ValueInfoProto, helper
from onnx.external_data_helper import ExternalDataInfo, uses_external_data

from logscope.messages.templates import shorten
from logscope.onnx.folding import RANDOM_OPS
from logscope.onnx.graph import Model
from logscope.onnx.reading import UnreadableModel, read_model
from logscope.onnx.tensors import tensor_of_type
from logscope.outputs.feeds import Feed
from logscope.outputs.measures import FLOAT16_LARGEST
from logscope.outputs.readings import Expected
from logscope.outputs.record import Record, Unreadable, listed
from logscope.outputs.values import Array, held

_WIDE_FLOATS = ("tensor(float)", "tensor(double)")
_PROBE = "logscope:peak:"


class Reference:
    def __init__(self, path: str, record: Record) -> None:
        try:
            proto, _ = read_model(path, record.language)
        except UnreadableModel as error:
            raise Unreadable(path, "compare.as-is", reason=error) from error
        record.read(path)
        self.path, self._record = path, record
        self._folder = os.path.dirname(os.path.abspath(path))
        self._model = Model(proto)
        self.graph = self._model.root
        self.inputs = {name: tensor_of_type(one.type) for name, one in self.graph.inputs.items()}
        self.outputs = [str(one.name) for one in proto.graph.output]
        self.peaks: dict[str, float] = {}  # of the tensors beyond float16, in any run so far
        self._find_weights()
        kinds = (kind.op for kind in self._model.schemas)
        if random := [op for op in kinds if op.startswith(RANDOM_OPS)]:
            record.notice("random", ops=listed(random))

    def run(self, feed: Feed) -> list[Expected]:
        """The outputs. Also notes which tensors leave float16's range."""
        probes = [_PROBE + name for name in self._floats]
        results = self._run(self._probed, [*self.outputs, *probes], feed)
        for name, result in zip(self._floats, results[len(self.outputs) :], strict=True):
            # An infinity is one in float16 too.
            if result.size and FLOAT16_LARGEST < (peak := float(result.max())) < np.inf:
                self.peaks[name] = max(peak, self.peaks.get(name, 0))
        batches = {array.shape[0] for array in feed.arrays.values() if array.ndim}
        expected = []
        for position, (name, array) in enumerate(zip(self.outputs, results, strict=False)):
            if not _is_numbers(array):
                raise Unreadable(self.path, "compare.output-type", name=name)
            batched = array.ndim > 0 and array.shape[0] in batches
            if batched and feed.repeats > 1 and array.shape[0] == feed.repeats:
                array = array[:1]
            expected.append(Expected(name, held(array), position, batched))
        return expected

    def tensors(self, names: Sequence[str], feed: Feed) -> dict[str, Array]:
        results = self._run(self._session([], names), names, feed) if names else []
        return {name: one for name, one in zip(names, results, strict=True) if _is_numbers(one)}

    def _find_weights(self) -> None:
        """List the weight files as inputs, so that no report overwrites one."""
        weights = (weight for scope in self._model.scopes for weight in scope.weights.values())
        places = {ExternalDataInfo(one).location for one in weights if uses_external_data(one)}
        for place in sorted(places):
            file = os.path.join(os.path.dirname(self.path), place)
            if not os.path.isfile(file):
                raise Unreadable(self.path, "compare.no-weights", weights=place)
            self._record.read(file)

    @cached_property
    def _floats(self) -> list[str]:
        """The float tensors, in graph order. ONNX Runtime knows types that onnx does not infer."""
        names = [*self.graph.inputs, *self.graph.weights, *self.graph.producers]
        types = {one.name: one.type for one in self._session([], names).get_outputs()}
        return [name for name in names if types.get(name) in _WIDE_FLOATS]

    @cached_property
    def _probed(self) -> Any:
        """Each float tensor is reduced to its peak, so that none has to be kept."""
        nodes = []
        # ONNX Runtime starts from the last leaf, and so runs each probe right after its tensor.
        for name in reversed(self._floats):
            nodes.append(helper.make_node("Abs", [name], [f"{_PROBE}abs:{name}"]))
            nodes.append(helper.make_node("ReduceMax", [f"{_PROBE}abs:{name}"], [_PROBE + name]))
        return self._session(nodes, (_PROBE + name for name in self._floats))

    def _session(self, nodes: list[NodeProto], outputs: Iterable[str]) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read as the library loads
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.enable_cpu_mem_arena = False  # an arena keeps what a finished layer has freed
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        folder_key = "session.model_external_initializers_file_folder_path"
        options.add_session_config_entry(folder_key, self._folder)
        added = [ValueInfoProto(name=name) for name in outputs if name not in self.outputs]
        # Protobuf merges messages that are laid end to end, which spares a copy of the weights.
        addition = ModelProto(graph=GraphProto(node=nodes, output=added)).SerializeToString()
        with self._running():
            data = self._model.proto.SerializeToString() + addition
            return onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])

    def _run(self, session: Any, names: Sequence[str], feed: Feed) -> list[Any]:
        with self._running():
            return list(session.run(list(names), feed.arrays))

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # ONNX Runtime's errors share no other base
            reason = re.sub(r"\[ONNXRuntimeError\] : \d+ : |/\S+\.(?:cc|h):\d+ ", "", str(error))
            reason = shorten(" ".join(reason.split()), 500)
            raise Unreadable(self.path, "compare.not-run", reason=reason) from error


def _is_numbers(result: object) -> bool:
    return isinstance(result, np.ndarray) and result.dtype.kind in "biuf"
