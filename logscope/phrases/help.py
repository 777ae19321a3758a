"""What --help says."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    "logscope": (
        "Tells you why a run on Ascend NPUs failed, where the log shows it, and what to do.",
        "告诉你昇腾 NPU 上的任务为什么失败、证据在日志的哪一行、该怎么办。",
    ),
    "explain": (
        "Find the root cause in logs.\n\n"
        "Exit status: 0 no failure found, 1 a failure found, 2 bad usage or unread input.",
        "从日志中找出根因。\n\n退出码：0 未发现失败，1 发现失败，2 用法错误或有输入未能读取。",
    ),
    "diff": (
        "Show why ACL matched a single-op call to no loaded model.\n\n"
        "Interactive on a terminal. Exit status: 0 no refused call, 1 some, 2 as for explain.",
        "显示 ACL 单算子调用为何匹配不到已加载的模型。\n\n"
        "在终端中以交互方式显示。退出码：0 没有匹配失败，1 有匹配失败，2 同 explain。",
    ),
    "code": (
        "Say what an error code, a symbol or a rule id means.\n\nExit status 1 if it is unknown.",
        "解释错误码、符号名或规则 id 的含义。\n\n不认识时退出码为 1。",
    ),
    "code-words": (
        "Such as E19010, 507035, 0x715005e, ERR00100 or ACL_ERROR_OP_NOT_FOUND.",
        "例如 E19010、507035、0x715005e、ERR00100 或 ACL_ERROR_OP_NOT_FOUND。",
    ),
    "search": (
        "List the entries that hold all the words, in English or Chinese.",
        "列出包含全部关键词的条目，中英文均可。",
    ),
    "all": ("List every code and rule.", "列出全部错误码和规则。"),
    "patterns": (
        "A folder or file of your own rules; may be repeated.",
        "自定义规则所在的目录或文件，可多次指定。",
    ),
    "all-runs": (
        "Every run in a folder, not only the newest.",
        "诊断目录中的所有运行，而不只是最近一次。",
    ),
    "pid": (
        "The runs that have this process; may be repeated.",
        "只看包含该进程的运行，可多次指定。",
    ),
    "since": (
        "From this time on: 2026-01-05, '2026-01-05 10:30', or 30m, 2h, 3d ago.",
        "从该时间起：2026-01-05、'2026-01-05 10:30'，或用 30m、2h、3d 表示多久以前。",
    ),
    "events": (
        "List the parsed events, or write a digest that explain can read (-o host.jsonl).",
        "列出解析出的事件，或生成可供 explain 读取的摘要（-o host.jsonl）。",
    ),
    "level": ("This level and above; by default warning.", "只看该级别及以上，默认为 warning。"),
    "module": ("Only these modules, such as HCCL,GE.", "只看这些模块，例如 HCCL,GE。"),
    "with-code": ("Only events with these codes.", "只看带有这些错误码的事件。"),
    "with-pid": ("Only this process; may be repeated.", "只看该进程，可多次指定。"),
    "until": ("Up to this time.", "到该时间为止。"),
    "shape": (
        "By default a table, or what -o's extension says.",
        "默认为表格，或由 -o 的扩展名决定。",
    ),
    "triage": ("Group many failed runs by their cause.", "把多次失败的运行按原因归类。"),
    "runs": ("Each file, folder or archive is one run.", "每个文件、目录或压缩包算作一次运行。"),
    "plain": ("Print a table, even on a terminal.", "即使在终端中也只打印表格。"),
    "paths": (
        "Files, folders, archives, or - for standard input. With none: the pipe if there is one, "
        "else the newest run under the CANN log root.",
        "文件、目录、压缩包，或用 - 表示标准输入。省略时：有管道则读管道，"
        "否则诊断 CANN 日志根目录下最近的一次运行。",
    ),
    "latest": (
        "Take the newest run under the CANN log root, even beside a pipe (ssh, cron).",
        "总是诊断 CANN 日志根目录下最近的一次运行，即使有管道输入（适用于 ssh、cron）。",
    ),
    "format": ("Text for people or JSON for programs.", "text 供人阅读，json 供程序处理。"),
    "lang": ("The language; by default the locale's.", "输出语言，默认跟随 locale。"),
    "encoding": (
        "The encoding of logs that have no BOM, such as gbk.",
        "没有 BOM 的日志所用的编码，例如 gbk。",
    ),
    "verbose": (
        "Show every finding in full, with the lines folded under it.",
        "完整显示每条结论及折叠在其下的日志行。",
    ),
    "version": ("Print the version.", "显示版本号。"),
    "cann": (
        "The CANN toolkit whose own tables to read.",
        "CANN toolkit 的安装目录，用于读取其自带的数据表。",
    ),
}
