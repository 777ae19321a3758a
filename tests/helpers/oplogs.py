"""Writes ACL's single-op lines. They are reconstructed from its formats; none was captured."""

import io

import logscope


def tensor(dtype=1, shape=(4, 8), form=2, storage=-1, ranges=(), memtype=0, const=None):
    text = (
        f"[TensorDesc] DataType = {dtype}, Format = {form}, StorageFormat = {storage}, Shape = {list(shape)}, "
        f"StorageShape = [], shapeRange = {[list(r) for r in ranges]}, memtype = {memtype}, isConst = {int(const is not None)}"
    )
    if const:
        words = "".join(f"{word}," for word in const)
        text += f" , isConst = true, Const Len = {len(const)} ,Const data = {words}"
    return text


def op(kind="Add", inputs=None, outputs=None, attrs=""):
    """A call's text. `attrs=None` is a null attr pointer."""
    sides = (("Input", inputs), ("Output", outputs))
    tensors = "".join(
        f"{side}Desc[{n}]: {text} "
        for side, texts in sides
        for n, text in enumerate([tensor()] if texts is None else texts)
    )
    return f"OpType: {kind}, {tensors}" + ("" if attrs is None else f"Attr: {{{attrs}}}")


def definition(text, path="ops/a.om"):
    text = text.replace("Attr: {", ", Attr: {", 1)
    return f"[OpModelDef] Path: {path}, {text}, isStaticModelWithFuzzCompile: 0"


class Log:
    def __init__(self, pid=7, debug=False, second=0):
        self.pid, self.debug, self.second, self.lines, self.loaded = pid, debug, second, [], 0

    def say(self, message, level="INFO", tid=None, pid=None):
        pid, n = pid or self.pid, len(self.lines)
        stamp = f"2026-01-05-10:00:{self.second:02}.{n // 1000:03}.{n % 1000:03}"
        line = f"[{level}] ASCENDCL({pid},app):{stamp} [a.cpp:1]{tid or pid} {message}"
        self.lines.append(line.encode()[:1022].decode(errors="replace"))
        return self

    def _pieces(self, text, **who):
        data = text.encode()
        for at in range(0, len(data) if self.debug and len(data) > 800 else 0, 800):
            self.say(f"DebugString: {data[at : at + 800].decode(errors='replace')}", "DEBUG", **who)

    def load(self, text, path="ops/a.om", dynamic=False, evict=None, stored=True, seed=None):
        self.loaded += 1
        seed = seed or self.loaded
        self.say(
            "RegisterModel: "
            + ("The model is dynamic shape" if dynamic else "Insert modeldef to hash map")
        )
        if stored:
            self.say(f"AddMemAndAging: AclOpMap::Insert op into HashMap success, seed = {seed}")
            self.say(
                f"AddMemAndAging: AclOpMap::AddMemAndAging in, cnt is {self.loaded}, maxOpNum is 9"
            )
        if evict:
            self.say(f"Aging: AclOpMap::Aging IN, type = Add, digest = {evict}, timestamp is 2")
        self._pieces(text)
        self.say(f"Insert: AclOpMap::Insert success, seed = {seed}, op = {text}")
        return self.say(f"RegisterModel: Register model. OpModelDef = {definition(text, path)}")

    def call(self, text, **who):
        self._pieces(text, **who)
        return self.say(f"ExecuteAsync: OpExecutor::ExecuteAsync aclOp = {text}", **who)

    def hit(self, path="ops/a.om", **who):
        return self.say(
            f"Match: Match static model successfully. opType = Add, opModel = {path}", **who
        )

    def refuse(self, kind="Add", **who):
        final = f"MatchOpModel:[Match][OpModel]MatchOpModel opName = {kind} fail from static map or dynamic map."
        return self.say(final, "ERROR", **who)

    def old_final(self, level="ERROR"):
        return self.say("MatchOpModel: MatchOpModel fail from static map or dynamic map", level)

    def __str__(self):
        return "".join(f"{line}\n" for line in self.lines)


def diff(log, **options):
    return logscope.diff(io.BytesIO(str(log).encode()), **{"lang": "en", **options})


def verdict(log):
    """The one failure's differences, with `?` after a suspicion."""
    [failure] = diff(log).failures
    return [f"{d.where} {d.field}{'' if d.certain else '?'}" for d in failure.differences]


def refused(model, call, **options):
    return Log().load(model, **options).call(call).refuse()
