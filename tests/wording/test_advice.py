"""Advice fits the tool and the line. The logs are reconstructed."""

import pytest
from support import explain, record

from logscope.knowledge.enums import enum_values
from logscope.knowledge.reasons import advice_in
from logscope.knowledge.tools import Setting

TORCH_FIX = "Check the input. Set `ASCEND_LAUNCH_BLOCKING=1` to stop at the call."


def test_a_sentence_for_another_tool_is_dropped():
    assert Setting(["torch_npu/nn.py"], []).fitting([TORCH_FIX]) == [TORCH_FIX]
    assert Setting(["hb_mapper makertbin"], []).fitting([TORCH_FIX]) == ["Check the input."]


@pytest.mark.parametrize(
    ("message", "advice"),
    [
        ("No tile size. Please set --tile.size to 16. Bye", "Please set --tile.size to 16"),
        ("Too big. Try reducing `depth`.[FUNC:Run]", "Try reducing `depth`"),
        ("模型无效，请先设置 TILE_HOME 变量。", "请先设置 TILE_HOME 变量"),
        ("Bad state, please check the log.", ""),
        ("Bad state. Please set ASCEND_LAUNCH_BLOCKING=1.", ""),
    ],
)
def test_only_advice_that_changes_something_is_taken(message, advice):
    assert advice_in(message) == advice


def test_a_message_that_no_rule_knows_gives_its_own_advice():
    [finding] = explain("ValueError: the shelf is full. Please increase `shelves`.\n").findings
    assert finding.fixes == ["Follow the message's own advice: Please increase `shelves`"]


def test_a_close_guess_gives_no_advice_of_its_category(monkeypatch):
    log = record("The calibration table /opt/a/table.cfg does not exist")
    monkeypatch.setattr("logscope.knowledge.classifier._CLEAR_MARGIN", 0)
    [clear] = explain(log).findings
    monkeypatch.setattr("logscope.knowledge.classifier._CLEAR_MARGIN", 99)
    [close] = explain(log).findings
    assert "suggest" in clear.cause and "suggest" not in close.cause
    assert clear.category == close.category and clear.fixes[0] not in close.fixes


def test_a_long_title_keeps_its_reason():
    message = f"The tile plan for {'very ' * 25}long names must be even, but got 7"
    assert explain(record(message)).findings[0].title.endswith("must be even, but got 7")


def test_enum_values_are_named_only_after_their_own_word():
    assert [value for value, _ in enum_values("inputDtype=1, boardType:2")] == ["Dtype 1"]


def test_a_rule_survives_a_change_of_case_but_is_less_sure():
    line = "no parser is registered for op [a, optype [ai.onnx::11::FindMax]]"
    [finding] = explain(record(line)).findings
    assert (finding.id, finding.confidence) == ("op-no-parser", "medium")


@pytest.mark.parametrize(
    ("file", "advised"),
    [
        ("/srv/vllm-ascend/vllm_ascend/worker.py", True),
        ("/venv/lib/python3.11/site-packages/vllm/engine.py", True),
        ("/home/dev/vllm/try_it.py", False),
    ],
)
def test_an_exception_inside_a_framework_gets_that_frameworks_advice(file, advised):
    frames = f'Traceback (most recent call last):\n  File "{file}", line 3, in step\n    a.b()\n'
    [finding] = explain(
        f"{frames}AttributeError: 'NoneType' object has no attribute 'b'\n"
    ).findings
    assert ("newest vllm-ascend" in finding.fixes[0]) == advised
