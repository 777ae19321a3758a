"""Phrases of `logscope run` and `explain --tee`."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    "help": (
        "Run a command, pass its output through, and explain it if it fails.\n\n"
        "The report goes to stderr. The exit status is the command's.",
        "运行命令并原样转发其输出，失败时给出诊断。\n\n报告写到 stderr，退出码与该命令一致。",
    ),
    "help-command": ("The command and its arguments.", "要运行的命令及其参数。"),
    "help-debug": (
        "Set ASCEND_GLOBAL_LOG_LEVEL=0 for the command.",
        "为该命令设置 ASCEND_GLOBAL_LOG_LEVEL=0。",
    ),
    "help-tee": (
        "Pass the pipe through unchanged, and report on stderr. Use with `set -o pipefail`.",
        "原样转发管道内容，报告写到 stderr。请配合 `set -o pipefail` 使用。",
    ),
    "help-model": (
        "The ONNX model that was converted, to show the failing node in it.",
        "被转换的 ONNX 模型，用于在其中定位出错的节点。",
    ),
    "help-singleop": (
        "The file given to `atc --singleop`, to show the failing entry in it.",
        "传给 `atc --singleop` 的描述文件，用于在其中定位出错的条目。",
    ),
    "tee-needs-pipe": (
        "--tee reads a pipe and nothing else: `CMD 2>&1 | logscope explain --tee`",
        "--tee 只读取管道：`CMD 2>&1 | logscope explain --tee`",
    ),
    "exited": ("The command exited with status {status}.", "命令的退出码为 {status}。"),
    "signalled": ("The command was ended by {signal}.", "命令被信号 {signal} 终止。"),
    "read-logs": (
        "{ended} Read its console and its {n} CANN log file{s}.",
        "{ended}已读取其控制台输出和 {n} 个 CANN 日志文件。",
    ),
    "read-no-logs": (
        "{ended} Read its console; found no CANN log of its own.",
        "{ended}已读取其控制台输出，未找到属于它的 CANN 日志。",
    ),
    "gap": (
        "The console was too long to keep whole: lines {first} to {last} were not diagnosed.",
        "控制台输出过长，未能全部保留：第 {first} 至 {last} 行未作诊断。",
    ),
    "defaults-used": (
        "Diagnosed without --patterns and --encoding: {reason}",
        "诊断时未使用 --patterns 和 --encoding：{reason}",
    ),
    "output-lost": (
        "Some of the command's output could not be passed on: {reason}",
        "命令的部分输出未能转发：{reason}",
    ),
}
