"""What can be wrong with a user's rule file."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    "in-file": ("{file}: {reason}", "{file}：{reason}"),
    "in-rule": ("{file}: rule `{rule}`: {reason}", "{file}：规则 `{rule}`：{reason}"),
    "no-files": ("{place} holds no .toml rule file", "{place} 中没有 .toml 规则文件"),
    "unreadable": ("cannot be read ({reason})", "无法读取（{reason}）"),
    "too-large": ("a rule file may have at most {n} MB", "规则文件不能超过 {n} MB"),
    "encoding": ("not UTF-8 (GBK?); save it as UTF-8", "不是 UTF-8（可能是 GBK），请另存为 UTF-8"),
    "toml": (
        "not valid TOML: {reason}. Put a pattern that has backslashes in 'single quotes'",
        "不是合法的 TOML：{reason}。含反斜杠的正则请放在 '单引号' 中",
    ),
    "schema": (
        "its schema is {value}, and this logscope reads {n}; upgrade logscope",
        "文件的 schema 为 {value}，当前版本只支持 {n}，请升级 logscope",
    ),
    "silence": (
        "`silence` names `{name}`, which is no built-in rule; `logscope code --all` lists them",
        "`silence` 中的 `{name}` 不是内置规则，可用 `logscope code --all` 查看",
    ),
    "duplicate": ("{other} has a rule with the same id", "{other} 中已有相同 id 的规则"),
    "field": (
        "unknown field `{field}`; the fields are {allowed}",
        "未知字段 `{field}`，可用的字段有 {allowed}",
    ),
    "type": ("`{field}` must be written as {form}", "`{field}` 应写成 {form}"),
    "missing": ("`{field}` is missing", "缺少 `{field}`"),
    "choice": (
        "`{field}` cannot be `{value}`; use one of {allowed}",
        "`{field}` 不能是 `{value}`，可选值有 {allowed}",
    ),
    "short-trigger": (
        "the trigger `{value}` is under {n} bytes, so nearly every line would hold it",
        "触发词 `{value}` 不足 {n} 字节，几乎每一行都会命中",
    ),
    "pattern": ("`match` is no valid pattern: {reason}", "`match` 不是合法的正则：{reason}"),
    "fact": (
        "its text uses `{{{name}}}`, but `match` has no group `(?P<{name}>...)`",
        "文字中用到了 `{{{name}}}`，但 `match` 中没有 `(?P<{name}>...)` 分组",
    ),
    "sample-trigger": (
        "a sample holds none of its `triggers`: {sample}",
        "样例中不含任何 `triggers`：{sample}",
    ),
    "sample": (
        "it does not match its sample (`match` sees the message without prefixes, tags and code, "
        "and a warning or info line needs `levels`): {sample}",
        "规则没有匹配它的样例（`match` 看到的消息不含前缀、标签和错误码；"
        "匹配 warning 或 info 行需要设置 `levels`）：{sample}",
    ),
    "expect": (
        "the first sample gives other facts than `expect`: {facts}",
        "第一个样例得到的值与 `expect` 不符：{facts}",
    ),
    "counter-sample": ("it matches a counter-sample: {sample}", "规则匹配了反例：{sample}"),
    "too-slow": (
        "The rule `{rule}` took too long on a line and was switched off; simplify its `match`.",
        "规则 `{rule}` 在某一行上耗时过长，已被停用，请简化它的 `match`。",
    ),
}
