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
    "is-a-folder": ("it is a folder", "这是一个目录"),
    "no-folder": ("its folder does not exist", "所在目录不存在"),
}
