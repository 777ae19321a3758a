"""Phrases about inputs, findings and verdicts."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    # Usage
    "bad-language": (
        "unknown language `{name}`: use en or zh",
        "不支持语言 `{name}`：请使用 en 或 zh",
    ),
    "bad-encoding": (
        "unknown encoding `{name}`: try utf-8, gbk or utf-16le",
        "不认识编码 `{name}`：可尝试 utf-8、gbk 或 utf-16le",
    ),
    "latest-with-paths": (
        "--latest reads the CANN log root, so it takes no paths",
        "--latest 读取 CANN 日志根目录，不能再指定路径",
    ),
    "cannot-write": ("cannot write the result: {reason}", "无法写出结果：{reason}"),
    "cannot-save": ("cannot write {path}: {reason}", "无法写入 {path}：{reason}"),
    "output-is-input": (
        "{path} is one of the inputs, and logscope never overwrites those; choose another name",
        "{path} 是输入文件之一，logscope 不会覆盖输入，请换一个文件名",
    ),
    "crash": (
        "logscope itself failed, which says nothing about your run: {reason}",
        "logscope 自身出错，与你的任务是否成功无关：{reason}",
    ),
    # Inputs
    "missing": ("no such file or folder", "文件或目录不存在"),
    "denied": ("permission denied", "没有读取权限"),
    "unreadable": ("cannot be read ({reason})", "无法读取（{reason}）"),
    "cut": (
        "cut short or damaged, so not all of it was read ({reason})",
        "文件被截断或已损坏，未能完整读取（{reason}）",
    ),
    "binary": ("binary, not a log", "二进制文件，不是日志"),
    "binary-named": (
        "binary, not a log; for UTF-16 text without a BOM, pass --encoding utf-16le",
        "二进制文件，不是日志；若是不带 BOM 的 UTF-16 文本，请加 --encoding utf-16le",
    ),
    "event-list": (
        "a list of events, not a digest; write one with `logscope events --format digest`",
        "这是事件列表而不是摘要，请用 `logscope events --format digest` 生成摘要",
    ),
    "newer-digest": (
        "a digest of version {version}, which needs a newer logscope",
        "摘要的版本为 {version}，需要更新的 logscope 才能读取",
    ),
    "special": ("not a regular file", "不是普通文件"),
    "seen": ("a link to something already read", "链接指向已读取的内容"),
    "empty": ("empty", "内容为空"),
    "no-files": ("holds no files", "其中没有文件"),
    "too-deep": (
        "packed more than {n} layers deep; unpack it first",
        "压缩或打包超过 {n} 层，请先解开",
    ),
    "expands": (
        "unpacks to over {n:,} times its size, so not all of it was read; unpack it first",
        "解压后超过原大小的 {n:,} 倍，未能完整读取，请先解开",
    ),
    "zip-too-large": (
        "a zip over {n} MB cannot be read from a pipe or another archive; name it as a file",
        "超过 {n} MB 的 zip 无法从管道或其他压缩包中读取，请直接指定该文件",
    ),
    # Notices
    "no-text": (
        "There is no log text to read. Errors often go to stderr, so pipe them with 2>&1: "
        "`atc ... 2>&1 | logscope explain`",
        "没有可读的日志内容。报错常输出到 stderr，使用管道时请加 2>&1："
        "`atc ... 2>&1 | logscope explain`",
    ),
    "no-log-root": (
        "There are no logs under {root}. Name a log, set ASCEND_PROCESS_LOG_PATH to the log root, "
        "or pipe a command with 2>&1: `atc ... 2>&1 | logscope explain`",
        "{root} 下没有日志。请指定日志文件，或将 ASCEND_PROCESS_LOG_PATH 设为日志根目录，"
        "或用管道传入命令输出（加 2>&1）：`atc ... 2>&1 | logscope explain`",
    ),
    "newest-run": (
        "Diagnosed the newest run under {root}; its last record is from {time}.",
        "诊断的是 {root} 下最近的一次运行，其最后一条记录的时间为 {time}。",
    ),
    "newest-run-clean": (
        "The newest run (last record {time}) shows no failure; the errors are from earlier runs.",
        "最近的一次运行（最后一条记录：{time}）未发现失败，所列错误来自更早的运行。",
    ),
    "not-utf8": (
        "Some quoted bytes are not valid text. If the log is GBK, pass --encoding gbk.",
        "引用的日志中有无法解码的字节。若日志为 GBK 编码，请加 --encoding gbk。",
    ),
    "too-many": (
        "{n} more distinct error line{s} went past the limit and were not diagnosed.",
        "另有 {n} 条不同的错误行超出数量上限，未作诊断。",
    ),
    "reading": ("reading", "正在读取"),
    # Findings
    "unknown-cause": (
        "No rule knows this message. It is the first line that gives a reason",
        "没有与这条消息匹配的规则。它是第一条给出原因的日志",
    ),
    "unknown-reason": (
        "Something failed for a reason that logscope does not know. This is the first sign of it",
        "运行失败，但 logscope 无法确定原因。这是最早的失败迹象",
    ),
    "unconfirmed": (
        "This line reports a problem, but nothing shows that the run failed",
        "这一行报告了问题，但没有迹象表明运行失败",
    ),
    "exception": (
        "A Python exception was raised, and no rule ties it to the Ascend stack",
        "程序抛出了 Python 异常，没有规则表明它与昇腾软件栈有关",
    ),
    "suggests": ("; its words suggest {kind}.", "；从措辞看，可能属于“{kind}”。"),
    "full-stop": (".", "。"),
    "likely-reason": (
        "The likeliest reason in the log: {message}",
        "日志中最可能的原因：{message}",
    ),
    "log-says": ("The log says: `{message}`", "日志原文：`{message}`。"),
    "code-means": ("{code} means: {meaning}.", "{code} 的含义：{meaning}。"),
    "kernel-node": ("the node is `{node}` (`{op_type}`)", "对应的节点是 `{node}`（`{op_type}`）"),
    "kernel-shapes": ("its tensors: {shapes}", "它的张量：{shapes}"),
    "kernel-bits": (
        "the error bits are {bits}; see `logscope code {mask}`",
        "错误位为 {bits}，详见 `logscope code {mask}`",
    ),
    "raised-at": ("raised from {place}", "抛出位置：{place}"),
    "also": ("also affects {names}", "同样涉及 {names}"),
    "and-more": (" and {n} more", " 等，另有 {n} 个"),
    "earlier-unknown": (
        "line {line} came first and no rule knows it; it may be the deeper cause",
        "第 {line} 行出现得更早，且没有匹配的规则，可能是更深层的原因",
    ),
    "survived": (
        "the same process skipped this or went on to succeed",
        "同一进程已跳过该错误，或随后运行成功",
    ),
    "device-wide": (
        "from a log that every job on the device shares; nothing ties it to this run",
        "来自设备上所有任务共用的日志，没有证据表明它与本次运行有关",
    ),
    "device-log-errors": ("the device's own logs also hold errors", "设备自身的日志中也有报错"),
    "earlier-run": (
        "from an earlier run, which ended {time}",
        "来自更早的一次运行（结束于 {time}）",
    ),
    # Terminal
    "error": ("error", "错误"),
    "warning": ("warning", "警告"),
    "cause": ("cause", "原因"),
    "note": ("note", "说明"),
    "fix": ("help", "建议"),
    "confidence": ("confidence", "把握"),
    "high": ("high", "高"),
    "medium": ("medium (check it before you act)", "中（请先核实再处理）"),
    "low": ("low (a guess from the log's structure)", "低（仅根据日志结构推测）"),
    "codes": ("; code{s} {codes}", "；错误码 {codes}"),
    "repeats": ("seen {n:,} times", "共出现 {n:,} 次"),
    "folded": (
        "{n:,} related error line{s} folded under this (-v to list)",
        "已折叠 {n:,} 行相关报错（用 -v 查看）",
    ),
    "folded-shown": ("{n:,} related error line{s}:", "{n:,} 行相关报错："),
    "more-findings": ("... and {n:,} more (-v to list)", "……另有 {n:,} 条（用 -v 查看）"),
    "skipped": ("skipped", "已跳过"),
    "not-read": ("not read", "未读取"),
    "failed": ("failed: {counts} in {inputs}", "运行失败：{counts}（已读取 {inputs}）"),
    "failed-unknown": (
        "failed, cause not certain: {counts} in {inputs}",
        "运行失败，原因不确定：{counts}（已读取 {inputs}）",
    ),
    "ok": ("no failure found in {inputs}", "未发现失败（已读取 {inputs}）"),
    "unread": (
        "no verdict: some input could not be read; the rest shows no failure",
        "无法下结论：部分输入未能读取，其余部分未发现失败",
    ),
    "unread-all": ("no verdict: nothing could be read", "无法下结论：没有读到任何日志"),
    "file-failed": ("check failed: {counts}", "检查未通过：{counts}"),
    "file-ok": ("no error found in the file", "文件中未发现错误"),
    "file-unread": ("no verdict: the file could not be read", "无法下结论：文件未能读取"),
    "start-with": ("start with: {title}", "请先处理：{title}"),
    "n-errors": ("{n:,} error{s}", "{n:,} 个错误"),
    "n-warnings": ("{n:,} warning{s}", "{n:,} 个警告"),
    "n-inputs": ("{n:,} log{s}", "{n:,} 份日志"),
    "comma": (", ", "，"),
}
