"""Notes about a job's ranks and runs."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    "started": ("it began on rank {ranks}{place}", "故障始于 rank {ranks}{place}"),
    "alike": ("ranks {ranks} failed in the same way", "rank {ranks} 以同样的方式失败"),
    "waited": (
        "only waited or stopped: rank {ranks}{chain}",
        "rank {ranks} 只是在等待或被连带终止{chain}",
    ),
    "missing": (
        "of {size} ranks, these supplied no logs: {ranks}",
        "共 {size} 个 rank，以下 rank 的日志没有提供：{ranks}",
    ),
    "resumed": (
        "the process resumed its communicator, or was restarted, after this",
        "此后该进程已恢复通信域或已重启，并继续运行",
    ),
    "outlived": (
        "a rank that logged this went on to a later collective",
        "有 rank 打印这条日志后仍继续运行，并进入了后续的集合通信",
    ),
    "left-out": (
        "Left out {n} other run{s} ({failed} failed{which}). "
        "Choose with --all-runs, --pid or --since.",
        "已略过另外 {n} 次运行（其中 {failed} 次失败{which}）。"
        "可用 --all-runs、--pid 或 --since 选择。",
    ),
    "one-run": ("{time} pid {pids}", "{time} 进程 {pids}"),
    "colon": (": ", "："),
    "none-chosen": (
        "none of the {n} run{s} fits --pid or --since; the newest is {newest}",
        "{n} 次运行中没有符合 --pid 或 --since 的；最近的一次是 {newest}",
    ),
    "bad-time": (
        "cannot read the time `{text}`: write 2026-01-05, '2026-01-05 10:30', or 30m, 2h or 3d ago",
        "无法识别时间 `{text}`：请写成 2026-01-05、'2026-01-05 10:30'，"
        "或用 30m、2h、3d 表示多久以前",
    ),
}
