"""Phrases about ONNX models. The findings' own words are in patterns/checks/."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    # Reading
    "no-onnx": (
        "reading ONNX models needs the [onnx] extra: {python} -I -m pip install onnx",
        "读取 ONNX 模型需要可选依赖 [onnx]：{python} -I -m pip install onnx",
    ),
    "not-onnx": ("not an ONNX model, or one that was cut short", "不是 ONNX 模型，或文件已被截断"),
    "too-large": ("over 2 GB, which no ONNX file can be", "超过 2 GB，超出了 ONNX 文件的上限"),
    "is-lfs-pointer": (
        "a Git LFS pointer, not the model; fetch that with `git lfs pull`",
        "这是 Git LFS 指针文件而非模型，请用 `git lfs pull` 获取模型",
    ),
    "is-zip": (
        "a zip archive or a PyTorch checkpoint; unpack it, or export it to ONNX",
        "这是 zip 压缩包或 PyTorch 权重文件，请先解压或导出为 ONNX",
    ),
    "is-gzip": ("compressed with gzip; unpack it first", "这是 gzip 压缩文件，请先解压"),
    "is-om": (
        "an om file, which is already converted; name the ONNX model",
        "这是已转换的 om 文件，请指定 ONNX 模型",
    ),
    # Options
    "bad-march": (
        "unknown march `{name}`: use one of {names}",
        "不认识 march `{name}`：可选值为 {names}",
    ),
    "no-output": (
        "--extract, --fix and --flatten write a new model: name it with -o",
        "--extract、--fix 和 --flatten 会生成新模型，请用 -o 指定文件名",
    ),
    "output-unused": (
        "-o needs --extract, --fix or --flatten",
        "-o 需要与 --extract、--fix 或 --flatten 一起使用",
    ),
    "extract-alone": (
        "--extract cannot be combined with --fix or --flatten",
        "--extract 不能与 --fix 或 --flatten 同时使用",
    ),
    "no-such-node": ("the model has no node `{name}`", "模型中没有节点 `{name}`"),
    "did-you-mean": ("; did you mean {names}?", "，是否想指定 {names}？"),
    "node-ambiguous": (
        "`{name}` stands for several nodes ({names}); name one, after --fix if they share a name",
        "`{name}` 对应多个节点（{names}），请指定其中一个；若它们同名，请先用 --fix 重命名",
    ),
    "full-width": (
        "`{character}` is a full-width character; ATC takes only ASCII punctuation",
        "`{character}` 是全角字符，ATC 只接受英文标点",
    ),
    "no-input-name": (
        "it needs the input's name and an ASCII colon before its sizes",
        "需要先写输入名和英文冒号，再写各维大小",
    ),
    "bad-dim": ("`{dim}` is not a size, -1 or a range", "`{dim}` 不是具体大小、-1 或范围"),
    "bad-range": ("the range `{dim}` ends before it starts", "范围 `{dim}` 的上限小于下限"),
    "resized": (
        "`--input_shape` differs from the shapes that the model declares, which may be the cause",
        "`--input_shape` 与模型声明的 shape 不同，这可能就是原因",
    ),
    # Kernels
    "no-toolkit": (
        "There is no CANN toolkit in {folder} (no opp/built-in/op_impl), so kernels were not "
        "checked.",
        "{folder} 下没有 CANN toolkit（缺少 opp/built-in/op_impl），因此未检查算子实现。",
    ),
    "kernels-need-soc": (
        "Add --soc to check kernels and dtypes against the toolkit's tables.",
        "加上 --soc 可对照 toolkit 的算子信息库检查算子实现和数据类型。",
    ),
    "kernels-need-toolkit": (
        "Kernels were not checked: that needs a CANN toolkit ($ASCEND_HOME_PATH or --cann DIR).",
        "未检查算子实现：这需要 CANN toolkit（$ASCEND_HOME_PATH 或 --cann DIR）。",
    ),
    "kernels-checked": (
        "Kernels for {soc} were looked up in {toolkit}.",
        "已在 {toolkit} 中查找 {soc} 的算子实现。",
    ),
    # Drawings
    "list-comma": (", ", "、"),
    "in": ("in {n}", "输入 {n}"),
    "out": ("out {n}", "输出 {n}"),
    "graph-input": ("graph input {name}", "图输入 {name}"),
    "graph-output": ("graph output {name}", "图输出 {name}"),
    "weight": ("weight {name}", "权重 {name}"),
    "nothing": ("{name} (undefined)", "{name}（未定义）"),
    "unused": ("(unused)", "（未使用）"),
    "more-inputs": ("... and {n:,} more input{s}", "……另有 {n:,} 个输入"),
    "more-nodes": ("... and {n:,} more node{s}", "……另有 {n:,} 个节点"),
    "trail": ("input {n}, traced back:", "输入 {n} 的来源："),
    "rank-added": (
        "input {n} gets its extra rank at `{node}` ({op}), which turns {before} into {after}",
        "输入 {n} 多出的维度来自 `{node}`（{op}），它把 {before} 变成了 {after}",
    ),
    "rank-set": (
        "input {n} gets its rank at `{node}` ({op}), which turns {before} into {after}",
        "输入 {n} 的维数由 `{node}`（{op}）决定，它把 {before} 变成了 {after}",
    ),
    "rank-given": (
        "input {n} has this rank from the start: {shape}, from {origin}",
        "输入 {n} 从源头起就是这个维数：{shape}，来自 {origin}",
    ),
    # explain --model
    "renamed-by-atc": (
        "ATC's `{name}` points to `{node}` in {path}",
        "ATC 日志中的 `{name}` 对应 {path} 中的 `{node}`",
    ),
    "found-within": (
        "{path} has no node `{name}`; `{node}` is drawn because its name is part of that one",
        "{path} 中没有节点 `{name}`；该名字包含 `{node}`，因此画出了这个节点",
    ),
    "found-by-type": (
        "the log names no node, so the likeliest `{op}` in {path} is drawn",
        "日志没有给出节点名，因此画出了 {path} 中最可能的 `{op}`",
    ),
    "several-match": ("it could also be {names}", "也可能是 {names}"),
    "inserted-by-atc": (
        "ATC inserted `{name}` itself, so it is not in {path}",
        "`{name}` 是 ATC 自行插入的节点，不在 {path} 中",
    ),
    "not-in-model": (
        "{path} has no node like `{name}`; is it the model that was converted?",
        "{path} 中没有与 `{name}` 对应的节点，请确认它是否就是被转换的模型",
    ),
    "no-node-named": (
        "The errors name no node to look up in {path}. To check the model itself: `logscope "
        "check {path}`",
        "报错中没有可在 {path} 中查找的节点。检查模型本身：`logscope check {path}`",
    ),
    "concat-fits": (
        "with the shapes drawn, these inputs fit; compare them with the `--input_shape` that ATC "
        "was given",
        "按图中的 shape，这些输入可以拼接；请与传给 ATC 的 `--input_shape` 对比",
    ),
    "concat-unknown": (
        "the model leaves these shapes open; pass ATC's `--input_shape` to `logscope check "
        "{path}` to follow them",
        "模型本身无法确定这些 shape；可将传给 ATC 的 `--input_shape` 传给 `logscope check "
        "{path}` 继续追查",
    ),
    "scalar-suspect": (
        "`{node}` unsqueezes the scalar input `{input}`; if `--input_shape` has `{input}:1`, "
        "that is the extra rank, so write `{input}:`",
        "`{node}` 对标量输入 `{input}` 做了 Unsqueeze；若 `--input_shape` 中写的是 `{input}:1`，"
        "多出的维度即由此而来，请改为 `{input}:`",
    ),
    "suspect": ("{title}, which may be the cause. {fix}", "{title}，这可能就是原因。{fix}"),
    "try-flatten": (
        "The odd input holds one element, so reshaping it may be what was meant. That is a "
        "guess: run `{command}`, then compare outputs with the source model's.",
        "不一致的输入只有一个元素，对它做 Reshape 可能正是原意。这只是推测：可执行 `{command}`，"
        "再与原模型对比输出。",
    ),
    # Writing
    "written": (
        "Wrote {path}. The findings are for that file.",
        "已写入 {path}，检查结果针对的是该文件。",
    ),
    "not-written": (
        "Did not write {path}: no repair that keeps the meaning makes it valid ({reason}).",
        "未写入 {path}：不改变语义的修复无法使模型合法（{reason}）。",
    ),
    "nothing-to-fix": ("There was nothing that --fix repairs.", "没有 --fix 可以修复的问题。"),
    "weights-stay": (
        "the model's weights are in files beside it, where the new model must find them too: use "
        "-o {path}",
        "模型的权重保存在同目录的外部文件中，新模型也必须能找到它们：请使用 -o {path}",
    ),
    "imports-dropped": (
        "Dropped the unused opset imports: {names}.",
        "已删除未使用的 opset 导入：{names}。",
    ),
    "imports-merged": ("Merged repeated opset imports.", "已合并重复的 opset 导入。"),
    "renamed": ("Renamed {n:,} node{s}: {names}.", "已重命名 {n:,} 个节点：{names}。"),
    "sorted": ("Sorted the nodes into running order.", "已将节点按执行顺序排序。"),
    "graph-named": ("Named a graph that had no name.", "已为未命名的图补上名字。"),
    "dims-opened": (
        "Wrote the sizes of -1 as open dimensions, which is how ONNX says it.",
        "已将大小为 -1 的维度改为 ONNX 规定的未定维度写法。",
    ),
    "annotated": (
        "Recorded the inferred types in place of stale or missing ones.",
        "已用推导得到的类型和 shape 替换过时或缺失的记录。",
    ),
    "flattened": (
        "Reshaped input {n} of `{node}` from {before} to {after}. This is a guess: compare "
        "outputs with the source model's.",
        "已将 `{node}` 的输入 {n} 从 {before} 变形为 {after}。这只是推测，请与原模型对比输出。",
    ),
    "cannot-flatten": (
        "--flatten needs a Concat whose inputs of the wrong rank each hold one element, and "
        "`{name}` is not known to be one",
        "--flatten 要求节点是 Concat，且维数不一致的输入都只有一个元素；无法确认 `{name}` "
        "满足该条件",
    ),
    "extracted": (
        "Cut out `{name}`, in a graph of {n:,} node{s}.",
        "已切出 `{name}`，新图共 {n:,} 个节点。",
    ),
    "ranks-unknown": (
        "Some of its inputs have no known rank, so earlier nodes came along. "
        "--input-shape may make the graph smaller.",
        "部分输入的维数未知，因此一并保留了上游节点。加上 --input-shape 可能得到更小的图。",
    ),
    "names-not-utf8": (
        "the model has tensor names that are not UTF-8, which cannot be written again",
        "模型中有非 UTF-8 编码的张量名，无法重新写出",
    ),
    "weights-as-inputs": (
        "These external weights were not read, and became inputs: {names}.",
        "以下外置权重未被读取，已改为图的输入：{names}。",
    ),
    "cannot-extract": (
        "`{name}` holds external weights, which logscope does not read; extract a node inside it",
        "`{name}` 内含外置权重，logscope 不会读取它们；请改为切出其内部的节点",
    ),
    # Places, and the limits that decide them
    "place-heads": ("place|op|node", "位置|算子|节点"),
    "place-bpu": ("BPU", "BPU 执行"),
    "place-cpu": ("CPU", "CPU 执行"),
    "place-folded": ("folded", "已折叠"),
    "place-supported": ("BPU or CPU", "BPU 或 CPU"),
    "place-unsupported": ("unsupported", "不支持"),
    "place-unknown": ("unknown", "未知"),
    "n-nodes": ("{n:,} nodes", "{n:,} 个节点"),
    "each-node": (" (-v lists each node)", "（用 -v 列出每个节点）"),
    "op-refused": ("no BPU or CPU form", "没有 BPU 或 CPU 实现"),
    "op-unlisted": ("not in the vendor's complete list", "不在厂商的完整支持列表中"),
    "rank-refused": ("rank {rank}; the most is {most}", "{rank} 维，最多支持 {most} 维"),
    "dtype-refused": ("{dtype} is refused (input {input})", "不支持 {dtype}（输入 {input}）"),
    "bpu-rank": ("rank {rank}; the BPU takes {ranks}", "{rank} 维，BPU 支持的维数为 {ranks}"),
    "bpu-size": (
        "size {size:,}; the BPU takes up to {most:,}",
        "大小为 {size:,}，BPU 上限为 {most:,}",
    ),
    "cpu-dtype": (
        "{dtype} is not listed for the CPU (input {input})",
        "CPU 实现没有列出 {dtype}（输入 {input}）",
    ),
    "cpu-by-default": (
        "on the CPU by default, though it has a BPU form",
        "有 BPU 实现，但默认由 CPU 执行",
    ),
    "often-cpu": ("often left on the CPU", "常由 CPU 执行"),
    "rank-not-known": (
        "the BPU limits its rank, which could not be inferred",
        "BPU 对其维数有限制，但未能推导出维数",
    ),
    "rank-unusual": (
        "the BPU's general limit is rank 4; this op's own is not recorded",
        "BPU 一般要求 4 维，该算子自身的限制未收录",
    ),
    "next": ("Next:", "下一步："),
    "next-after-errors": ("Next, once the errors are mended:", "修正上述错误后，下一步："),
}
