"""The interactive diff, driven by keys at 80x24."""

import asyncio
import os
import pty
import select

from oplogs import Log, diff, op, tensor
from support import command

from logscope.tui.diff import DiffApp

RANGED = op(inputs=[tensor(shape=[-1, 8], ranges=[(1, 16), (8, 8)])])
MODELS = Log().load(op("Relu"), "relu.om").load(op(inputs=[tensor(3, [2])]), "far.om")
MODELS.load(RANGED, "ranged.om", dynamic=True).call(op("Relu")).hit("relu.om")
FAILED = f"{MODELS}{Log().call(op(inputs=[tensor(shape=[17, 8])])).refuse()}"


def screens(log, *steps, lang="en"):
    """The screen at the start, and after each step's keys."""

    async def drive():
        app, shots = DiffApp(diff(log, every_call=True, lang=lang), lang), []
        async with app.run_test(size=(80, 24)) as pilot:
            for step in ("", *steps):
                await pilot.press(*step.split())
                await pilot.pause()
                await pilot.pause()
                rows = app.screen._compositor.render_strips()
                shots.append("\n".join(" ".join(row.text.split()) for row in rows))
        return shots

    return asyncio.run(drive())


def test_it_opens_on_the_verdict_with_each_dim_against_its_range():
    first, only_differences, other_model = screens(FAILED, "d", "tab down")
    assert ">dynamic, 1 difference: ranged.om" in first
    assert "X Shape [-1, 8] [17, 8]" in first
    assert "Format ND ND" in first and "Format ND ND" not in only_differences
    assert "X dim 0 1..16 17" in only_differences
    assert "~ shapeRange" in only_differences
    assert "X DataType INT32 FLOAT16" in other_model


def test_any_call_with_any_model_search_raw_lines_and_help():
    _, any_type, found, cleared, raw, keys = screens(
        FAILED, "a tab end", "3 slash r e l enter", "escape", "r", "escape question_mark"
    )
    assert "X opType Relu Add" in any_type
    assert ">Relu" in found and "Add [2]" not in found
    assert "Add [2]" in cleared
    assert "Register model. OpModelDef" in raw
    assert "show differences only" in keys


def test_both_maps_can_be_browsed_when_nothing_failed():
    calls, static, dynamic, none_refused = screens(MODELS, "3", "4", "1 down r escape")
    assert "no visible difference: relu.om" in calls
    assert "1/2" in static
    assert "dynamic: ranged.om" in dynamic
    assert "Nothing to show" in none_refused


def test_a_suspect_is_on_the_first_screen_and_a_model_leads_with_its_closest_call():
    path = f"/{'ops/' * 25}a.om"
    model, call = (op(inputs=[tensor(memtype=1, const=const)]) for const in ([2], None))
    [first] = screens(Log().load(model, path).call(call).refuse())
    assert "? constValue" in first
    log = Log().load(op()).call(op(inputs=[tensor(0)])).call(op()).hit()
    assert ">static, no visible difference" in screens(log, "3")[1]


def test_in_chinese_with_a_long_list():
    log = Log()
    for n in range(300):
        log.load(op(inputs=[tensor(shape=[n])]), f"[red]{n}.om")
    first, last = screens(log, "end", lang="zh")
    assert "静态表" in first and "退出" in first
    assert "300/300" in last and "[red]299.om" in last


def test_a_piped_log_leaves_the_keyboard_working(tmp_path):
    (tmp_path / "plog.log").write_text(FAILED)
    pid, terminal = pty.fork()
    if not pid:
        os.environ["TERM"] = "xterm"
        os.execvp(
            "sh",
            [
                "sh",
                "-c",
                'cat "$0" | "$@"',
                tmp_path / "plog.log",
                *command("diff", "--lang", "en"),
            ],
        )
    shown = b""
    for awaited, key in ((b"Quit", b"q"), (b"refused call;", b"")):
        while awaited not in shown:
            assert select.select([terminal], [], [], 60)[0], shown
            shown += os.read(terminal, 1 << 16)
        os.write(terminal, key)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 1
