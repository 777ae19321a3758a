"""Make each requested change, and verify it against the model as it was before that step."""

from copy import deepcopy

import numpy
from onnx import ModelProto, ValueInfoProto, defs, helper

from logscope.errors import UsageError
from logscope.onnx.analysis import analyse
from logscope.onnx.faults import Faults
from logscope.onnx.folding import folded_nodes
from logscope.onnx.graph import Kind, Model, Node
from logscope.onnx.names import Finder
from logscope.onnx.rewrites import batch, cast, cut
from logscope.onnx.rewrites.opset import candidates
from logscope.onnx.rewrites.running import Array, CannotRun, Feeds, difference, made_up_inputs, run
from logscope.onnx.shape_option import Entries
from logscope.onnx.structure import checker_refusal, gist
from logscope.onnx.weights import folder_of, lighten
from logscope.tensors.dtypes import numpy_name

_TOLERANCE = 1e-4


class Unverified(UsageError):
    """The change was not kept. The message says why."""


class Rewriter:
    def __init__(self, proto: ModelProto, given: Entries, faults: Faults) -> None:
        self.proto = proto
        self.changes: list[str] = []
        self._given = given
        self._faults = faults
        self._folder = folder_of(faults.path)

    def cut_before(self, name: str) -> None:
        typed = self._typed()
        node = Finder(typed).one(name, self._faults.language)
        if not (ends := cut.ends_before(node, typed)):
            raise UsageError(self._say("nothing-before", name=node.name))
        tapped = deepcopy(self.proto)
        cut.with_outputs(tapped, [ValueInfoProto(name=end) for end in ends])
        new = deepcopy(tapped)
        cut.prune(new)
        feeds = self._feeds()
        [actual] = self._run(new, "new-fails", feeds)
        pairs = zip(ends, actual, strict=True)
        cut.with_outputs(new, [_declared(end, array, typed) for end, array in pairs])
        said = self._say("cut", name=node.name, outputs=self._faults.listed(ends), n=len(ends))
        try:
            [expected] = run(tapped, self._folder, feeds)
        except CannotRun:  # what was cut off may be the very operator that nothing runs
            self.proto = new
            self.changes += [said, self._say("cut-uncompared")]
            return
        self._keep(new, said, expected, actual)

    def cast(self, request: str) -> None:
        name, _, dtype = request.rpartition("=")
        if not name or (dtype := numpy_name(dtype)) not in cast.DTYPES:
            raise UsageError(self._say("bad-cast", value=request, dtypes=", ".join(cast.DTYPES)))
        typed, whole = self._typed(), Model(deepcopy(self.proto))
        finder = Finder(typed)
        by_type = [] if finder.exactly(name) else typed.nodes_of(Kind("", name))
        folded = folded_nodes(typed, any_shape=True)  # the arithmetic on shapes needs no kernel
        nodes = [each for each in by_type if each not in folded] or by_type
        nodes = nodes or [finder.one(name, self._faults.language)]
        if not (done := cast.cast_nodes(nodes, dtype, typed, whole)):
            raise UsageError(self._say("nothing-to-cast", name=name, dtype=dtype))
        said = self._say("cast", names=self._names(done), dtype=dtype)
        self._compare(whole.proto, said)

    def open_batch(self) -> None:
        typed, whole = self._typed(), Model(deepcopy(self.proto))
        if not (batched := batch.batched_inputs(typed)):
            raise UsageError(self._say("no-fixed-batch"))
        n = batch.open_batch(typed, whole)
        cut.prune(whole.proto, keep_inputs=True)
        one = self._feeds()
        other = one | {name: array for name, array in self._feeds(1).items() if name in batched}
        both = one | {name: numpy.concatenate([one[name], other[name]]) for name in batched}
        first, second = self._run(self.proto, "original-fails", one, other)
        alone, together = self._run(whole.proto, "batch-fails", one, both)
        joined = list(map(_stacked, first, second, together))
        said = self._say("batch-opened", names=self._faults.listed(batched), n=n)
        self._keep(whole.proto, said, [*first, *joined], [*alone, *together])

    def change_opset(self, opset: int) -> None:
        old = Model(self.proto).opsets.get("")
        if not 7 <= opset <= defs.onnx_opset_version():
            raise UsageError(self._say("bad-opset", most=defs.onnx_opset_version()))
        if old == opset:
            return None
        said, failure = self._say("opset-changed", old=old, opset=opset), ""
        foreign = Model(self.proto).foreign
        for new in candidates(self.proto, opset, self._typed()):
            lighten(light := Model(deepcopy(new)))
            try:
                # The checker sets these aside, and ONNX Runtime has some as its own extensions.
                if lost := [kind for kind in light.foreign if kind not in foreign]:
                    names = self._faults.listed(lost)
                    raise Unverified(self._say("opset-lacks", opset=opset, names=names))
                if invalid := checker_refusal(light, full=False):
                    raise Unverified(self._say("opset-fails", opset=opset, reason=gist(invalid)))
                return self._compare(new, said)
            except Unverified as error:
                failure = str(error)
        raise Unverified(failure)

    def _say(self, phrase: str, **values: object) -> str:
        return self._faults.say(f"rewrites.{phrase}", **values)

    def _names(self, nodes: list[Node]) -> str:
        return self._faults.listed(node.name for node in nodes)

    def _typed(self) -> Model:
        """Infer types at the model's own shapes, so that `--input-shape` is not built in."""
        return analyse(deepcopy(self.proto), None, Faults(self._faults.path, "en")).model

    def _feeds(self, seed: int = 0) -> Feeds:
        try:
            return made_up_inputs(Model(self.proto), self._given, seed)
        except CannotRun as error:
            raise Unverified(self._say("no-inputs", reason=error)) from error

    def _run(self, proto: ModelProto, phrase: str, *samples: Feeds) -> list[list[Array]]:
        try:
            return run(proto, self._folder, *samples)
        except CannotRun as error:
            raise Unverified(self._say(phrase, reason=str(error).rstrip("."))) from error

    def _compare(self, new: ModelProto, said: str) -> None:
        feeds = self._feeds()
        [expected] = self._run(self.proto, "original-fails", feeds)
        [actual] = self._run(new, "new-fails", feeds)
        self._keep(new, said, expected, actual)

    def _keep(
        self,
        new: ModelProto,
        said: str,
        expected: list[Array],
        actual: list[Array],
    ) -> None:
        gap = difference(expected, actual)
        shown = {"gap": f"{gap:.1e}"} if 0 < gap < numpy.inf else {}
        if gap > _TOLERANCE:
            raise Unverified(self._say("results-differ", **shown))
        self.proto = new
        self.changes += [said, self._say("verified", **shown)]


def _stacked(first: Array, second: Array, together: Array) -> Array:
    """What an output should hold for two samples. One that ignores them need not grow."""
    if first.shape == together.shape and numpy.array_equal(first, second):
        return first
    fits = first.ndim and first.shape[1:] == second.shape[1:]
    return numpy.concatenate([first, second]) if fits else numpy.append(first, second)


def _declared(name: str, array: Array, typed: Model) -> ValueInfoProto:
    """The run knows the dtype and the rank, and inference which sizes are fixed."""
    shape = typed.root.tensor(name).shape or ("?",) * array.ndim
    dims = [None if dim == "?" else dim for dim in shape]
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), dims)
