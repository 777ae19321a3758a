import pytest

from logscope.parse import Parser
from logscope.scan import Line

TIME = "2024-05-06-07:08:09.123.456"


def events(*lines):
    parser = Parser("-")
    return [event for n, text in enumerate(lines, 1) for event in parser.parse(Line(n, text))]


@pytest.mark.parametrize(
    ("line", "module", "pid"),
    [
        (
            f'[ERROR] ASCENDCL(30,main):{TIME} [../../acl/a.cpp:9]30 Load: "it broke"',
            "ASCENDCL",
            30,
        ),
        (
            f"[ERROR] ASCENDCL(30,a.out):{TIME} [a.cpp:9]31 Get: [EXEC][DEFAULT][Match][Op]it broke",
            "ASCENDCL",
            30,
        ),
        (f"[ERROR] RUNTIME(30,None):{TIME} [a.cc:9] 31 Run:it broke", "RUNTIME", 30),
        (
            f"[ERROR] GE(30,atc.bin):{TIME} [a.cc:9]31 Run: ErrorNo: -1(failed) [COMP][DEFAULT]it broke",
            "GE",
            30,
        ),
        (f"[ERROR] HCCL(30,):{TIME} [a.cc:9] [31][Init][Comm]it broke", "HCCL", 30),
        (f"[ERROR] TDT(30,x):{TIME} [a.cpp:9][Open][tid:31] it broke", "TDT", 30),
        (f"[ERROR] PROFILING(30,x):{TIME} [a.cpp:9] >>> (tid:31) it broke", "PROFILING", 30),
        (f"[ERROR] TSCH(-1,null):{TIME} 17 (dieid:0,cpuid:0) [a.c:9] on_irq: it broke", "TSCH", -1),
        (f"[ERROR] DEVICE(30,ffff8a00,python):{TIME} [a/b.cc:9] Sync] it broke", "DEVICE", 30),
        (f"[ERROR] ME(30:2814,MainProcess):{TIME} [a/b.py:9] it broke", "ME", 30),
        (f'[ERROR] FMK:{TIME} Build:domi/a.cpp:41:"it broke"', "FMK", None),
        ("[ERROR] AMCT(30,atc.bin):2024-05-06-07:08:09[a.cpp:9]it broke", "AMCT", 30),
        (f"[ERROR] 77(30,x):{TIME} it broke", "77", 30),
    ],
)
def test_records_of_every_generation(line, module, pid):
    [event] = events(line)
    assert (event.kind, event.level, event.message) == ("record", "error", "it broke")
    assert (event.module, event.pid) == (module, pid)


@pytest.mark.parametrize(
    ("head", "code", "pid"),
    [
        ("EZ3002: it broke", "EZ3002", None),
        ("E19999  it broke[FUNC:F][FILE:a.cc][LINE:1]", "E19999", None),
        (f"E14001: {TIME} it broke", "E14001", None),
        (f"EI0009: [PID: 5] {TIME} it broke", "EI0009", 5),
        (f"[PID: 5] {TIME} Not_Supported/Op(EZ1001): it broke", "EZ1001", 5),
        (f"[PID: 5] {TIME} (EZ1001): it broke", "EZ1001", 5),
        ("AclNN_Parameter_Error(EZ1001): it broke", "EZ1001", None),
        (
            f"EE9999[PID: 5] {TIME} (EE9999):  it broke[FUNC:F][FILE:a.cc][LINE:1][THREAD:6]",
            "EE9999",
            5,
        ),
    ],
)
def test_report_layouts(head, code, pid):
    [event] = events(head)
    assert (event.kind, event.code, event.pid, event.message) == ("report", code, pid, "it broke")


def test_advice_is_no_error_but_entries_are():
    parsed = events(
        "EL0005: The head.",
        "        Possible Cause: 1. A failed thing.",
        "        2. Another failed thing.",
        "TraceBack (most recent call last):",
        "        An entry",
        "unrelated output",
    )
    assert [event.message for event in parsed if event.level == "error"] == [
        "The head.",
        "An entry",
    ]


def test_interleaved_writers_keep_their_own_reports():
    parsed = events(
        "[rank0]: EZ1001: The head.",
        "[rank1]:         indented output",
        "[rank1]: more output",
        "[rank0]:         An entry",
    )
    assert [event.line for event in parsed if event.kind == "report"] == [1, 4]


def test_exception_names_the_users_last_frame():
    *_, last = events(
        "Traceback (most recent call last):",
        '  File "/srv/app.py", line 3, in main',
        "    go()",
        '  File "/opt/lib/python3.10/site-packages/lib.py", line 9, in go',
        "    raise Fail()",
        "lib.Fail: no luck",
    )
    assert (last.kind, last.origin) == ("exception", "/srv/app.py:3")
