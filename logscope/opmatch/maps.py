"""The op models that one process loaded, and when it lost them."""

import re
from collections import defaultdict
from functools import cached_property

from logscope.opmatch.entries import Entry
from logscope.opmatch.passages import Passage
from logscope.parse.descriptors import Op
from logscope.parse.keys import describes, parse_key

_PATH = re.compile(r"Path: ?(.*?),\s*OpType:")
_SEED = re.compile(r"(?:seed|digest) = (\d+)")
_COUNT = re.compile(r"cnt is (\d{1,9})")
_AGED = re.compile(r"type = ([^\s,]+)(?:, input = ([^\s,]+), output = ([^\s,]+))?")


class Model:
    """One model, which up to five lines of one thread describe."""

    def __init__(self, first: Entry) -> None:
        self.first = first
        self.said_dynamic: bool | None = None
        self.seed = ""
        self.stored = False  # a duplicate is logged like any other, but never stored
        self.inserted: Passage | None = None
        self.registered: Passage | None = None
        self.evicted: Entry | None = None

    @property
    def passage(self) -> Passage:
        """The Register line, unless it is cut: the Insert line has no path, so reaches further."""
        registered, inserted = self.registered, self.inserted
        passage = inserted if inserted and (not registered or registered.cut) else registered
        assert passage
        return passage

    @property
    def op(self) -> Op:
        return self.passage.op

    @property
    def path(self) -> str:
        found = self.registered and _PATH.search(self.registered.text)
        return found[1] if found else ""

    @property
    def from_file(self) -> bool:
        """For a model compiled online or loaded from memory, the path is an address."""
        return not self.path.isdigit()

    @property
    def dynamic(self) -> bool:
        if self.said_dynamic is not None:
            return self.said_dynamic
        if self.op.fuzz:
            return self.op.fuzz == 2
        return any(tensor.has_unknown_dim for tensor in self.op.tensors.values())

    @property
    def map(self) -> str:
        return "dynamic" if self.dynamic else "static"


class Maps:
    def __init__(self) -> None:
        self.models: defaultdict[str, list[Model]] = defaultdict(list)  # by op type
        self.size = 0
        self.starts: list[Entry] = []  # each shows that no earlier model can exist
        self.loads: list[Entry] = []  # each shows that the log reaches back to the first model
        self._counts: set[int] = set()  # of the models held, as ACL logged them
        self.hashed = False  # only releases with hash maps print seeds
        self._logs_storing = False
        self._building: dict[str, Model] = {}  # by thread
        self._evictions: list[Entry] = []

    @cached_property
    def paths(self) -> set[str]:
        return {model.path for models in self.models.values() for model in models}

    @cached_property
    def counts_more(self) -> bool:
        """Whether ACL counted a model that the log does not hold."""
        return max(self._counts, default=0) > min(len(self._counts), self.size)

    def note_kind(self, entry: Entry, dynamic: bool) -> None:
        self._building[entry.thread] = model = Model(entry)
        model.said_dynamic = dynamic

    def note_stored(self, entry: Entry) -> None:
        self._logs_storing = True
        self._current(entry, self._is_described(entry)).stored = True

    def note_count(self, entry: Entry) -> None:
        if found := _COUNT.search(entry.text):
            self._counts.add(int(found[1]))
            if int(found[1]) == 1:
                self.loads.append(entry)

    def note_eviction(self, entry: Entry) -> None:
        self._evictions.append(entry)

    def insert(self, passage: Passage) -> None:
        entry = passage.entry
        seed = _SEED.search(entry.text)
        building = self._building.get(entry.thread)
        # `Insert IN` opens a model, and `Insert success` repeats it.
        model = self._current(entry, bool(building and building.seed) if seed else None)
        if model.inserted and _opening(model.inserted) != _opening(passage):
            model = self._current(entry, True)
        if "InsertDynamic" in entry.text or "AclShapeRangeMap" in entry.text:
            model.said_dynamic = True
        elif model.said_dynamic is None and "AclOpMap::Insert IN, aclOp" in entry.text:
            model.said_dynamic = False
        if seed:
            model.seed, self.hashed = seed[1], True
        if not model.inserted:
            self._list(model, passage)
        if not model.inserted or not passage.cut:
            model.inserted = passage

    def register(self, passage: Passage) -> None:
        model = self._current(passage.entry, False)
        if model.inserted and _opening(model.inserted) != _opening(passage):
            model = self._current(passage.entry, True)
        del self._building[passage.entry.thread]
        if not model.inserted:
            self._list(model, passage)
        model.registered, model.first = passage, passage.entry  # one line less to hold
        if not passage.cut:
            model.inserted = None

    def settle(self) -> None:
        """Apply evictions and drop duplicates, once every file is read, in whatever order."""
        by_seed: defaultdict[str, list[Model]] = defaultdict(list)
        for models in self.models.values():
            if self._logs_storing:
                seeds = {model.seed for model in models if model.stored}
                models[:] = [m for m in models if m.stored or m.seed not in seeds]
            for model in models:
                by_seed[model.seed].append(model)
        while self._evictions:
            entry = self._evictions.pop(0)
            seed = _SEED.search(entry.text)
            aged = _AGED.search(entry.text)
            fitting = self._with_keys(*aged.groups()) if aged and aged[2] else []
            for model in fitting or (by_seed[seed[1]] if seed else []):
                if not model.evicted and not model.path.endswith(".om"):
                    model.evicted = entry
                    break

    def _with_keys(self, op_type: str, inputs: str, outputs: str) -> list[Model]:
        keys = parse_key(inputs) or [], parse_key(outputs) or []
        return [
            model
            for model in self.models.get(op_type, [])
            if describes(keys[0], model.op.inputs) and describes(keys[1], model.op.outputs)
        ]

    def _is_described(self, entry: Entry) -> bool:
        model = self._building.get(entry.thread)
        return bool(model and model.seed)

    def _current(self, entry: Entry, renew: bool | None) -> Model:
        """The model that this thread is loading. None renews one that is already described."""
        model = self._building.get(entry.thread)
        if not model or renew or (renew is None and model.inserted):
            model = self._building[entry.thread] = Model(entry)
        return model

    def _list(self, model: Model, passage: Passage) -> None:
        self.models[passage.op_type].append(model)
        self.size += 1


def _opening(passage: Passage) -> str:
    """The op type and the first tensor's shape, which every line about one model shares."""
    return "".join(passage.text.partition("OpType:")[2].partition("StorageShape")[0].split())
