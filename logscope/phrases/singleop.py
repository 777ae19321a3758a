"""Phrases of `logscope check` and `logscope singleop`."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    # Help
    "help-check": (
        "Check a --singleop JSON file or an ONNX model before you convert it.\n\n"
        "Exit status: 0 no error found, 1 an error found, 2 bad usage or unread input.",
        "在转换之前检查 --singleop 描述文件或 ONNX 模型。\n\n"
        "退出码：0 未发现错误，1 发现错误，2 用法错误或输入未能读取。",
    ),
    "help-singleop": (
        "Write a JSON file for atc --singleop: from an op type, a model's nodes, or a log.\n\n"
        "Exit status: 0 written, 1 nothing could be described, 2 bad usage or unread input.",
        "根据算子类型、模型节点或日志，生成 atc --singleop 所需的描述文件。\n\n"
        "退出码：0 已生成，1 没有可生成的内容，2 用法错误或输入未能读取。",
    ),
    "help-file": ("A single-op description or an ONNX model.", "单算子描述文件或 ONNX 模型。"),
    "help-fix": (
        "Mend what has one right answer, into the file named by -o.",
        "修复只有一种正确改法的问题，结果写入 -o 指定的文件。",
    ),
    "help-output": ("The file to write; never an input.", "要写入的文件，不能是输入文件。"),
    "help-input-shape": (
        'A model\'s input shapes, as for atc: "x:1,3,224,224;y:1".',
        '模型输入的 shape，写法与 atc 相同："x:1,3,224,224;y:1"。',
    ),
    "help-soc": (
        "The Ascend chip for a model, such as Ascend310P3.",
        "模型的目标昇腾芯片，例如 Ascend310P3。",
    ),
    "help-march": (
        "The Horizon march for a model, such as nash-e.",
        "模型的目标地平线架构，例如 nash-e。",
    ),
    "help-extract": (
        "Cut this node out of a model as a minimal reproduction, into -o.",
        "从模型中截取该节点作为最小复现模型，写入 -o。",
    ),
    "help-flatten": (
        "Flatten this Concat's one-element input of the wrong rank, into -o.",
        "把该 Concat 中维数不对的单元素输入展平，结果写入 -o。",
    ),
    "help-encoding": (
        "The encoding of a description that has no BOM, such as gbk.",
        "没有 BOM 的描述文件所用的编码，例如 gbk。",
    ),
    "help-model": (
        "An ONNX model, with --node or --all.",
        "ONNX 模型，配合 --node 或 --all 使用。",
    ),
    "help-op": (
        "Write a skeleton for this CANN op type, such as Concat.",
        "为该 CANN 算子类型生成模板，例如 Concat。",
    ),
    "help-node": ("Describe this node; may be repeated.", "为该节点生成描述，可多次指定。"),
    "help-all": (
        "Describe every node whose CANN op is known.",
        "为所有已知对应 CANN 算子的节点生成描述。",
    ),
    "help-log": (
        "Describe the calls that ACL refused in this log, folder or archive.",
        "为该日志、目录或压缩包中被 ACL 拒绝的调用生成描述。",
    ),
    # Usage
    "usage": (
        "give one of: --op TYPE, MODEL --node NAME, MODEL --all, or --from-log PATH",
        "请指定其中一种：--op TYPE、MODEL --node NAME、MODEL --all 或 --from-log PATH",
    ),
    "models-only": ("{option} applies only to an ONNX model", "{option} 只适用于 ONNX 模型"),
    "output-needs-fix": (
        "-o names the file that --fix writes, so add --fix",
        "-o 用于指定 --fix 的输出文件，请同时加上 --fix",
    ),
    "unknown-op": ("`{op}` is not among the ops of {release}", "{release} 的算子中没有 `{op}`"),
    "similar": ("; you may have meant: {names}", "；可能应为：{names}"),
    # Reading
    "binary": (
        "binary, not JSON; for UTF-16 text without a BOM, pass --encoding utf-16le",
        "二进制文件，不是 JSON；若是不带 BOM 的 UTF-16 文本，请加 --encoding utf-16le",
    ),
    "too-large": (
        "over {n} MB, which is too large for a description",
        "超过 {n} MB，不像是单算子描述文件",
    ),
    "too-deep": (
        "nested more than {n} deep, which no description is",
        "嵌套超过 {n} 层，不像是单算子描述文件",
    ),
    "too-many": ("{n:,} more fault{s} went past the limit.", "另有 {n:,} 个问题超出数量上限。"),
    # What JSON needs
    "a-value": ("a value", "一个值"),
    "a-key": ("a key in double quotes", "带双引号的键"),
    "a-colon": ("a colon", "冒号"),
    "a-clean-string": (
        "a closed string with valid escapes",
        "引号闭合且转义正确的字符串",
    ),
    "comma-or-brace": ("`,` or `}}`", "逗号或右花括号"),
    "comma-or-bracket": ("`,` or `]`", "逗号或右方括号"),
    "kind-bool": ("true or false", "布尔值（true 或 false）"),
    "kind-int": ("an integer", "整数"),
    "kind-float": ("a number", "数值"),
    "kind-string": ("a string", "字符串"),
    "kind-data_type": ('a name such as "DT_FLOAT", or its number', "数据类型的名称或编号"),
    "kind-list_bool": ("an array of true and false", "布尔值数组"),
    "kind-list_int": ("a flat array of integers", "一维整数数组"),
    "kind-list_float": ("a flat array of numbers", "一维数值数组"),
    "kind-list_string": ("an array of strings", "字符串数组"),
    "kind-list_list_int": ("an array of arrays of integers", "二维整数数组"),
    "kind-list_object": ("an array of objects", "对象数组"),
    # Mending
    "can-fix": (
        "`--fix -o fixed.json` mends {n:,} of these.",
        "其中 {n:,} 个问题可用 `--fix -o fixed.json` 自动修复。",
    ),
    "mended": ("Mended: {title}", "已修复：{title}"),
    "would-mend": ("Would mend: {title}", "可修复：{title}"),
    "more-mended": ("... and {n:,} more.", "……另有 {n:,} 处。"),
    "nothing-to-mend": (
        "Nothing here has one right answer, so nothing was changed.",
        "没有可自动修复的问题，内容未作改动。",
    ),
    "saved-fixed": (
        "Wrote {path}. What follows is the check of that file.",
        "已写入 {path}，以下是该文件的检查结果。",
    ),
    "fix-needs-encoding": (
        "not UTF-8, so --fix would lose some of it; name its encoding, as in --encoding gbk",
        "不是 UTF-8，--fix 会丢失部分内容；请指定编码，例如 --encoding gbk",
    ),
    # Beside a log
    "entry-at": ("this op is described at {place}", "该算子的描述位于 {place}"),
    "logged-as": ("atc reports this at {place}", "atc 在 {place} 报告的正是该问题"),
    "may-explain": (
        "this can cause the failure at {place}: {title}",
        "它可能导致了 {place} 处的失败：{title}",
    ),
    # Writing
    "saved": (
        "Wrote {path}. Build it with atc --singleop={path} --output=DIR --soc_version=CHIP",
        "已写入 {path}。编译命令：atc --singleop={path} --output=DIR --soc_version=CHIP",
    ),
    "would-fail": ("its description would be refused: {title}", "生成的描述无法通过检查：{title}"),
    "dtype-unwritable": (
        "a description cannot give the dtype {dtype}",
        "描述文件无法表示数据类型 {dtype}",
    ),
    # Skeletons
    "signature": (
        "In {release}: {op}({inputs}) -> {outputs}",
        "{release} 中的原型：{op}({inputs}) -> {outputs}",
    ),
    "optional-attrs": (
        "Optional attributes and their defaults: {names}",
        "可选属性及其默认值：{names}",
    ),
    "example-shapes": (
        "The shapes, dtypes and values are an example; put in your own.",
        "其中的 shape、数据类型和取值只是示例，请换成实际值。",
    ),
    "stand-in-shapes": (
        "The shapes and dtypes are placeholders, and may not fit this op; put in your own.",
        "其中的 shape 和数据类型只是占位，未必符合该算子的约束，请换成实际值。",
    ),
    "stand-in-attrs": (
        "Set these required attributes, whose values are placeholders: {names}",
        "以下必选属性的值只是占位，请务必修改：{names}",
    ),
    "unwritable": (
        "atc is unlikely to build this op alone, since a description cannot give: {names}",
        "atc 很可能无法单独编译该算子，因为描述文件无法表示：{names}",
    ),
    "subgraphs": ("its subgraphs", "子图"),
    # From a model
    "nodes-left-out": (
        "No description for {n:,} {op} node{s} ({names}): {reason}.",
        "有 {n:,} 个 {op} 节点未生成描述（{names}）：{reason}。",
    ),
    "nodes-described": (
        "Described {described:,} of {n:,} node{s}; {distinct:,} distinct. That each op builds "
        "alone does not prove that the model converts, nor the reverse.",
        "共 {n:,} 个节点，已为其中 {described:,} 个生成描述，去重后 {distinct:,} 条。"
        "单个算子能否编译，并不能说明整个模型能否转换。",
    ),
    "dynamic-dims": (
        "Open dims were written as -1 with the range [1, -1]. Narrow the ranges, or fix the dims "
        "with --input-shape.",
        "未确定的维度已写为 -1，范围为 [1, -1]。可自行收窄范围，或用 --input-shape 固定维度。",
    ),
    "no-mapping": (
        "we know of no single CANN op that does the same",
        "尚不知道与之等价的单个 CANN 算子",
    ),
    "no-mapping-for": (
        "we know of no single CANN op that does the same with this `{setting}`",
        "对于该 `{setting}` 取值，尚不知道与之等价的单个 CANN 算子",
    ),
    "tensor-unknown": (
        "a tensor's dtype or rank could not be inferred",
        "无法推导出某个张量的数据类型或维数",
    ),
    "not-constant": ("`{setting}` is not a constant", "`{setting}` 不是常量"),
    "malformed": ("the node is not valid ONNX", "该节点不符合 ONNX 规范"),
    # From a log
    "no-refusal": (
        "The log shows no call that ACL refused.",
        "日志中没有被 ACL 拒绝的调用。",
    ),
    "call-left-out": (
        "No description can be written for the {op} call at {place}: {reason}.",
        "无法为 {place} 处的 {op} 调用生成描述：{reason}。",
    ),
    "call-unlogged": (
        "its tensors are not in the log. Rerun with ASCEND_GLOBAL_LOG_LEVEL=1",
        "日志中没有它的张量信息，请设置 ASCEND_GLOBAL_LOG_LEVEL=1 后重新运行",
    ),
    "call-by-handle": (
        "aclopCreateHandle does not log its tensors",
        "aclopCreateHandle 不会在日志中记录张量信息",
    ),
    "call-cut": (
        "its record is cut short, so some tensors or attributes are unknown",
        "该条日志被截断，部分张量或属性未知",
    ),
    "call-looks-matched": (
        "a loaded model already agrees with all that the log shows of it, so the difference is "
        "one that the log hides. `logscope diff` lists the suspects",
        "已加载的某个模型与日志所记录的调用完全一致，差异在日志未记录的部分，"
        "可用 `logscope diff` 查看可疑之处",
    ),
    "and-also": ("; also, ", "；此外，"),
    "call-not-static": (
        "ACL executes only fixed shapes, so pass the real shape for {where}",
        "ACL 执行时要求 shape 固定，请为 {where} 传入实际的 shape",
    ),
    "call-memtype": (
        "a description cannot mark a tensor as in host memory, so put {where} on the device, or "
        "compile with aclopCompile",
        "描述文件无法把张量标记为位于 Host 内存，"
        "请把 {where} 放到设备内存，或改用 aclopCompile 编译",
    ),
    "call-storage-format": (
        "a description cannot set a storage format, so drop aclSetTensorFormat for {where}, or "
        "compile with aclopCompile",
        "描述文件无法设置 StorageFormat，请去掉对 {where} 的 aclSetTensorFormat 调用，"
        "或改用 aclopCompile 编译",
    ),
    "call-const-unseen": (
        "{where} is a constant whose whole value the log does not show",
        "{where} 是常量，但日志没有给出完整的值",
    ),
    "format-unwritable": (
        "a description cannot give the format {format}",
        "描述文件无法表示 format {format}",
    ),
    "attr-unwritable": (
        "a description cannot give the attribute `{name}`",
        "描述文件无法表示属性 `{name}`",
    ),
    "call-range": (
        "{op}: the call sets a shape range, which a static model refuses, so those tensors are "
        "described as dynamic within it.",
        "{op}：调用设置了 shape 范围，静态模型无法匹配，因此相应张量按该范围写成动态 shape。",
    ),
    "call-range-unfit": (
        "the shape of {where} is outside its own range. Drop the aclSetTensorShapeRange call",
        "{where} 的 shape 不在其自身的范围内，请去掉 aclSetTensorShapeRange 调用",
    ),
    "attr-types-guessed": (
        "{op}: the log does not show attribute types, and they must equal the call's. Confirm: "
        "{names}",
        "{op}：日志不记录属性类型，而类型必须与调用一致，请核对：{names}",
    ),
    "floats-rounded": (
        "{op}: the log rounds floats to 6 digits, and the match is exact. Confirm: {names}",
        "{op}：日志中的浮点数只保留 6 位有效数字，而匹配要求完全相等，请核对：{names}",
    ),
    "call-old-log": (
        "{op}: this log does not show which tensors are constants or in host memory, so they are "
        "described as neither.",
        "{op}：该日志未记录张量是否为常量、是否位于 Host 内存，已按均不是处理。",
    ),
}
