"""Phrases about op models and refused calls."""

from logscope.phrases import Phrases

_RERUN = "`ASCEND_MODULE_LOG_LEVEL=ASCENDCL=0`"
_OLD = "`ASCEND_GLOBAL_LOG_LEVEL=0`"

PHRASES: Phrases = {
    # What the log cannot show
    "unseen-call": (
        f"The refused call is not in the log. Rerun with {_RERUN} (on old releases {_OLD}).",
        f"日志中没有被拒绝的那次调用。请设置 {_RERUN}（旧版本用 {_OLD}）重跑。",
    ),
    "unseen-handle": (
        "`aclopCreateHandle` logs its call at no level. Pass the same descriptors to "
        f"`aclopExecuteV2` once, with {_RERUN}.",
        "`aclopCreateHandle` 在任何日志级别下都不记录调用内容。"
        f"请设置 {_RERUN}，用同样的描述调用一次 `aclopExecuteV2`。",
    ),
    "unseen-key": (
        "A failed lookup's key gives only the inputs, some with two readings (dtype, format, "
        "storage format, shape): {inputs}.",
        "匹配失败时的 key 只包含输入，其中有的存在两种读法"
        "（数据类型、format、存储格式、shape）：{inputs}。",
    ),
    "unseen-models": (
        "No loaded model is in the log: its level is too high, or its start was rotated away. "
        f"Rerun with {_RERUN} and `ASCEND_HOST_LOG_FILE_NUM=1000`, and pass the whole folder.",
        "日志中没有任何已加载的模型：日志级别过高，或开头部分已被轮转删除。"
        f"请设置 {_RERUN} 和 `ASCEND_HOST_LOG_FILE_NUM=1000` 重跑，并传入整个目录。",
    ),
    "unseen-some-models": (
        "The process may have loaded a closer model before this log begins. Pass all of its "
        "files, or rerun with `ASCEND_HOST_LOG_FILE_NUM=1000`.",
        "在这份日志开始之前，进程可能加载过更接近的模型。"
        "请传入它的全部日志文件，或设置 `ASCEND_HOST_LOG_FILE_NUM=1000` 重跑。",
    ),
    "unseen-cut": (
        "A descriptor is cut (CANN keeps 1022 bytes of a record), so its later tensors and attrs "
        f"are unknown. With {_RERUN}, recent releases also write it in pieces.",
        "描述被截断（CANN 每条记录只保留 1022 字节），其后的张量和属性未知。"
        f"设置 {_RERUN} 后，较新的版本会分段写出完整内容。",
    ),
    "unseen-release": (
        "Releases differ on whether this is refused, and the log does not show which one ran. "
        f"Rerun with {_RERUN} and pass the whole log.",
        f"不同版本对此是否拒绝并不一致，而日志没有显示版本。请设置 {_RERUN} 重跑并传入完整日志。",
    ),
    "unseen-host-value": (
        "The data of a host tensor is not printed: {places}. Print its buffer in your program.",
        "日志不打印 host 张量的数据：{places}。请在程序中打印其内容。",
    ),
    "unseen-const-unprinted": (
        "Constant data is not printed in full: {places}. Recent releases print none, and none "
        "prints under four bytes. Print it in your program.",
        "常量数据没有完整打印：{places}。较新的版本不再打印，不足 4 字节的也不会打印。"
        "请在程序中打印。",
    ),
    "unseen-value-range": (
        "Neither a model's value range nor the call's data is printed: {places}.",
        "日志既不打印模型的值域，也不打印调用的数据：{places}。",
    ),
    "unseen-call-value-range": (
        "ACL says that the call is not static, yet every dim is known, so one of its descriptors "
        "has a value range, which is not printed. Use `aclSetTensorValueRange` only to compile.",
        "ACL 认为该调用不是静态的，而各维度均已确定，说明某个张量描述设置了值域（日志不打印）。"
        "`aclSetTensorValueRange` 只能用于编译时的描述。",
    ),
    "unseen-float-digits": (
        "A float is printed to six digits but compared exactly, and its type is not printed: "
        "{places}.",
        "浮点数只打印六位有效数字，比较时却要求完全相等，且不打印类型：{places}。",
    ),
    "unseen-attr-types": (
        "Attr types are not printed, nor a float's digits past the sixth: {places}.",
        "日志不打印属性的类型，也不打印浮点数第六位之后的数字：{places}。",
    ),
    "unseen-attr-types-logged": (
        "ACL logged that an attr is {called} in the call and {loaded} in the model, but not which.",
        "ACL 记录到某个属性在调用中是 {called}、在模型中是 {loaded}，但没有说明是哪一个。",
    ),
    "unseen-anything": (
        "Every printed field agrees. Not printed: attr types, value ranges, and at this level "
        f"perhaps an eviction. Rerun with {_RERUN}.",
        "已打印的字段全部一致。未打印的有：属性类型、值域，以及当前级别下可能遗漏的老化记录。"
        f"请设置 {_RERUN} 重跑。",
    ),
    # Notes
    "also-differs": (
        "{what} also differs: {executed} in the call, {loaded} in the model",
        "{what} 也不同：调用为 {executed}，模型为 {loaded}",
    ),
    "also-suspect": ("another suspect: {what}", "另一个疑点：{what}"),
    "more-differences": (
        "{n} more difference{s}; `logscope diff` shows all",
        "另有 {n} 处差异，可用 `logscope diff` 查看",
    ),
    "closest-of": (
        "the closest of {n:,} models of this type; see `logscope diff`",
        "这是同类型的 {n:,} 个模型中最接近的一个，可用 `logscope diff` 逐项对比",
    ),
    "no-verdict": (
        "the log has no verdict on this call; this comes from replaying ACL's matching",
        "日志中没有这次调用的匹配结果，以上结论来自对 ACL 匹配过程的重放",
    ),
    "lost-models": (
        "{n:,} op model{s} went past the limit and were not compared.",
        "另有 {n:,} 个算子模型超出数量上限，未参与对比。",
    ),
    "lost-refusals": (
        "{n:,} more refusal{s} went past the limit of distinct calls and were not compared.",
        "另有 {n:,} 次匹配失败超出不同调用的数量上限，未参与对比。",
    ),
    "lost-calls": (
        "Calls past the limit of distinct calls are not listed.",
        "超出数量上限的调用未列出。",
    ),
    "nothing-logged": (
        f"The logs hold no op model. ACL prints them at INFO level: run with {_RERUN}.",
        f"日志中没有算子模型。ACL 在 INFO 级别才会打印，请设置 {_RERUN} 运行。",
    ),
    # The comparison
    "field": ("field", "字段"),
    "loaded": ("loaded", "已加载"),
    "executed": ("executed", "实际调用"),
    "static": ("static", "静态"),
    "dynamic": ("dynamic", "动态"),
    "evicted": ("evicted", "已淘汰"),
    "legend": (
        "X refused  ? suspect  ~ harmless  . not known",
        "X 致命  ? 可疑  ~ 无害  . 未知",
    ),
    "closest": ("closest model: {path} ({map})", "最接近的模型：{path}（{map}）"),
    "others": ("other models, closest first:", "其他模型（由近到远）："),
    "n-differences": ("{n} difference{s}", "{n} 处差异"),
    "no-difference": ("no visible difference", "无可见差异"),
    "unnamed": ("line {line}", "第 {line} 行"),
    "summary-failed": (
        "{n:,} distinct refused call{s}; op models loaded: {static:,} static, {dynamic:,} dynamic",
        "{n:,} 种调用匹配失败；已加载算子模型：静态 {static:,} 个，动态 {dynamic:,} 个",
    ),
    "summary-ok": (
        "no refused call found; op models loaded: {static:,} static, {dynamic:,} dynamic",
        "未发现匹配失败的调用；已加载算子模型：静态 {static:,} 个，动态 {dynamic:,} 个",
    ),
    # The interactive view
    "view-refused": ("1 Refused", "1 匹配失败"),
    "view-calls": ("2 Calls", "2 全部调用"),
    "view-static": ("3 Static map", "3 静态表"),
    "view-dynamic": ("4 Dynamic map", "4 动态表"),
    "pane-candidates": ("Models, closest first", "候选模型（由近到远）"),
    "compile": ("compile", "编译"),
    "pane-calls": ("Calls", "调用"),
    "search": ("op type", "算子类型"),
    "nothing-here": ("Nothing to show here.", "这里没有内容。"),
    "key-search": ("Search", "搜索"),
    "key-differences": ("Diffs only", "只看差异"),
    "key-any": ("Any type", "任意类型"),
    "key-raw": ("Raw", "原始日志"),
    "key-help": ("Help", "帮助"),
    "key-quit": ("Quit", "退出"),
    "key-pane": ("Pane", "切换"),
    "key-back": ("Back", "返回"),
    "keys": (
        "1 2 3 4      refused calls, all calls, the static map, the dynamic map\n"
        "Tab          next pane (Shift+Tab: previous)\n"
        "Up Down j k  move; also PgUp, PgDn, Home, End\n"
        "/            search by op type; Enter keeps it, Esc clears it\n"
        "d            show differences only\n"
        "a            pair with any op type, not only the same\n"
        "r            the raw log lines of the pair\n"
        "?            this help\n"
        "q            quit\n\n"
        "X  makes ACL refuse the call\n"
        "?  a suspect that the log cannot confirm\n"
        "~  differs, but ACL does not mind\n"
        ".  cut from the log, never printed, or never compared\n"
        "A dynamic model's dims are shown as ranges: 1..8, or 1.. with no upper end.",
        "1 2 3 4      匹配失败的调用、全部调用、静态表、动态表\n"
        "Tab          下一个窗格（Shift+Tab：上一个）\n"
        "Up Down j k  移动；也可用 PgUp、PgDn、Home、End\n"
        "/            按算子类型搜索；Enter 确认，Esc 清除\n"
        "d            只显示差异\n"
        "a            与任意算子类型对比，不限于同类型\n"
        "r            查看这一对的原始日志\n"
        "?            本帮助\n"
        "q            退出\n\n"
        "X  导致 ACL 拒绝调用\n"
        "?  日志无法证实的疑点\n"
        "~  不同，但 ACL 不在意\n"
        ".  已被截断、从不打印，或未参与比较\n"
        "动态模型的维度以范围显示：1..8，没有上限时为 1..",
    ),
}
