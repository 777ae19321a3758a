"""Phrases of the report formats, and of the options that choose them."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    "help-format": (
        "The report's format; by default text, or what the extension of -o says.",
        "报告格式，默认为 text；指定 -o 时按其扩展名确定。",
    ),
    "help-output": (
        "Also write the report to a file: .json, .md, .xml (JUnit), .html, or else text.",
        "同时把报告写入文件：.json、.md、.xml（JUnit）、.html，其他扩展名为纯文本。",
    ),
    "help-redact": (
        "Also hide user names, hosts and addresses, for posting in public.",
        "同时隐去用户名、主机名和地址，便于公开发帖。",
    ),
    "title": ("logscope report", "logscope 诊断报告"),
    "colon": (": ", "："),
    "others": ("Other findings", "其他结论"),
    "about-inputs": ("About the inputs", "关于输入"),
    "inputs": ("{n:,} input{s}", "{n:,} 个输入"),
    "file": ("file", "文件"),
    "bytes": ("bytes", "字节数"),
    "descriptors": ("The loaded model beside the call", "已加载的模型与实际调用的对比"),
    "made-by": ("Made by logscope {version}.", "由 logscope {version} 生成。"),
    "passed": ("no failure found", "未发现失败"),
    "read": ("read {file}", "读取 {file}"),
    "read-logs": ("read the logs", "读取日志"),
    # The picture of the ranks
    "ranks": ("Ranks", "各 rank 的情况"),
    "root-ranks": ("The failure started on rank{s} {ranks}.", "故障起始于 rank {ranks}。"),
    "no-root-rank": (
        "The logs do not name a rank that started it.",
        "日志未能表明故障起始于哪个 rank。",
    ),
    "legend": (
        "A bar runs from a rank's first record to its last. ✕ marks its own first error, and "
        "○ the error of a rank that only waited.",
        "横条从该 rank 的第一条记录延伸到最后一条。✕ 表示它自身的首个报错，○ 表示仅因等待而报错。",
    ),
    "zoomed": (
        "Only the end of the run is drawn; its first record is from {time}.",
        "图中只画出运行的末段，第一条记录的时间为 {time}。",
    ),
    "untimed": (
        "The logs give no times, so each block is one rank.",
        "日志中没有时间信息，图中每个方块代表一个 rank。",
    ),
    "no-times": ("no times", "没有时间信息"),
    "n-ranks": ("{n:,} rank{s}", "{n:,} 个 rank"),
    "state-root": ("started it", "故障源头"),
    "state-failed": ("failed", "自身报错"),
    "state-waited": ("waited", "等待其他 rank"),
    "state-silent": ("no error", "没有报错"),
    "state-absent": ("no log given", "未提供日志"),
    "waited-for": ("waited for {ranks}", "等待 rank {ranks}"),
    "column-state": ("state", "状态"),
    "column-host": ("host", "主机"),
    "column-waited-for": ("waited for", "等待的 rank"),
    "column-first-error": ("first error", "首个报错"),
    "column-ended": ("last record", "最后一条记录"),
    # Usage
    "is-a-folder": ("it is a folder", "这是一个目录"),
    "no-folder": ("its folder does not exist", "所在目录不存在"),
}
