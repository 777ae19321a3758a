"""Whether a console line that states no level is an error, a warning, or perhaps a failure."""

import re

from logscope.parse.events import Event, Level

_WARNING = re.compile(r"\b(?:\w*Warning|warning|WARNING)\b[:\]]")
_ERROR = (
    r"(?:^|: |##\[)(?:[Ff]atal )?(?:[Ee]rror|ERROR)(?: message)?[:\]] *"
    r"(?![\d.e-]+$|\d\.[\de-]+[ ,%])\S"
    r"|^(?:致命)?错误[:：] ?\D|^CMake Error|^\[Errno \d+\] |^what\(\):"
    r"|: can't open file '.*\[Errno "
    r"|Exiting with failure status|^(?:docker: )?Error response from daemon"
    r"|Check failed:|Assertion `.*' \w|: undefined reference to"
    r"|(?i:\bacl[\w.]*(?:\(.*\)| \w+){0,2}|^(?:load|execute) model) failed"
    r"| failed\W{1,3}(?:ret|[Ee]rror ?[Cc]ode)(?: is)?[=: ]+-?[1-9]"
    r"|\) failed: -?[1-9]\d*$"
)
_DOUBTFUL = (
    r"[Ff]ail(?:ed)?(?: to |[!.,:]| ?\(?ret)| failed(?:$| with )|失败|错误|出错"
    r"|\berror (?:loading|opening|reading|parsing|during) "
    r"|(?:\bret|rror|rror ?[Cc]ode)(?: is |=|= | = |:|: | )[1235]\d{5}\b"
    r"|^(?:[\w/-]+: (?:cannot|unable to) |curl: \(\d+\) |fatal: )"
    r"|: (?:Permission denied|No such file or directory)$|, please check "
)
# These are errors even when a script relays them at a lower level.
_RELAYED = r"error while loading shared|\bacl\w+ failed\W+ret\W+[1235]\d{5}\b"
# A comment, a typed or traced command, a commit subject or a compiler's excerpt only quotes.
_QUOTATION = (
    r"(?:#|\$|\++|(?:HEAD is now at )?(?=\d*[a-f])[0-9a-f]{7,12}| *\d+ \|) "
    r"|(?:Expected regex|Regex): "
    # So does advice about an error that may come.
    r"|(?:\w+: )?(?:If|When) you (?:see|get|meet|hit|encounter|run into) "
    r"|(?:如果?|若)(?:遇到|出现|看到|报)"
)
# A model's prompt and answer, and a passed test's parameters, can hold any words at all.
_BEFORE_FOREIGN_WORDS = (
    r"""Prompt: ['"](?=.*Generated text: )"""
    r"""|.{0,200}?(?:Generated text|Received request \S+ prompt): ['"]"""
    r"""|\S+\.py::[\w:]+(?=\[.*\] PASSED(?: +\[ *\d+%\])?$)"""
)
# Older compilers quote a source line with no margin.
_SOURCE_LINE = r'(?:[^":]|::)*\w\(.*".*\);(?: [^"]*[;}])?$'
_LONGEST_SOURCE_LINE = 400
_NONE_FAILED = r"(?:\b0 failed|(?:[Ff]ail(?:ed)?|失败)[:：]? *0)(?![\w.]\w)"
_COMPLAINT = r"(?i)fail|error|invalid|not |no |must|should|unsupport|mismatch"

# Every match of _ERROR, _DOUBTFUL or _RELAYED holds one of these.
TRIGGERS = (
    *(
        "rror:",
        "rror]",
        "rror message",
        "CMake Error",
        "what():",
        "[Errno ",
        "response from daemon",
        "with failure status",
        "undefined reference to",
        " failed",
        "error while loading",
        "Assertion `",
        ", please check ",
    ),
    *(
        f"{word}{end}"
        for word in ("ail", "ailed")
        for end in (*"!.,:", " to ", "ret", " ret", "(ret", " (ret")
    ),
    *(f"error {doing} " for doing in ("loading", "opening", "reading", "parsing", "during")),
    *("失败", "错误", "出错", ": Permission denied", ": No such file"),
    *(": cannot ", ": unable to ", "curl: (", "fatal: "),
    *("rror code", "rror Code", "rrorCode", "rrorcode"),
    *(
        f"{word}{sign}{digit}"
        for word in ("ret", "rror")
        for sign in (" is ", "=", "= ", " = ", ":", ": ", " ")
        for digit in "1235"
    ),
)


def level_of(line: Event, indent: int) -> Level:
    if line.level == "error":
        # A logger puts its level before every line of a long message.
        return "none" if indent >= 5 else "error"
    if line.level != "none":
        return "error" if re.search(_RELAYED, line.message) else line.level
    if _WARNING.search(line.message):
        return "warning"
    if re.search(_ERROR, line.message):
        return "error"
    doubtful = re.search(_DOUBTFUL, line.message) and not re.search(_NONE_FAILED, line.message)
    return "doubtful" if doubtful else "none"


def ends_process(message: str) -> bool:
    """Whether the message is a dynamic loader's error, or an uncaught C++ exception."""
    return "error while loading shared" in message or message.startswith("what():")


def reads_as_entry(line: Event) -> bool:
    """Whether an unindented line in an open error report belongs to it."""
    message = line.message
    return line.level == "none" and message[0].isalnum() and bool(re.search(_COMPLAINT, message))


def is_quotation(message: str) -> bool:
    is_source = message.endswith((";", "}")) and re.match(
        _SOURCE_LINE, message[:_LONGEST_SOURCE_LINE]
    )
    return bool(is_source or re.match(_QUOTATION, message))


def own_words(text: str) -> str:
    """The line, up to where it begins to repeat someone's input."""
    quotes = "Generated text" in text or " prompt: " in text or "] PASSED" in text
    match = re.match(_BEFORE_FOREIGN_WORDS, text) if quotes else None
    return match[0] if match else text
