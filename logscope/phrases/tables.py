"""Phrases of `logscope events` and `logscope triage`."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    "bad-level": (
        "unknown level `{name}`: use error, warning or info",
        "不认识级别 `{name}`：请使用 error、warning 或 info",
    ),
    "digest-is-whole": (
        "a digest takes no filter and no --redact; choose runs and redact when you explain it",
        "摘要不支持筛选和 --redact；请在用 explain 诊断摘要时再选择运行或脱敏",
    ),
    "problems": ("{n:,} problem{s}", "{n:,} 个问题"),
    "failures": ("{n:,} failed run{s}: {problems}", "{n:,} 次失败归结为 {problems}"),
    "ok": ("no failure found in {n:,}", "{n:,} 次运行未发现失败"),
    "unread": ("{n:,} could not be read", "{n:,} 次运行未能读取"),
    "seen": ("first {first}, last {last}", "首次 {first}，最近 {last}"),
    "example": ("example: {place}", "示例：{place}"),
}
