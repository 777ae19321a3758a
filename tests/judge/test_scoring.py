"""The fitted score, the classifier and `--why`."""

import json

import pytest
from support import ROOT, explain, record, run

from logscope.judge.features import PRIORS
from logscope.judge.scoring import model
from logscope.knowledge import builtin_library
from logscope.messages import say
from training.corpus import CORPUS, load_cases

LOG = record("Call Frob failed") + record("the axis must not repeat") + record("Run failed")


@pytest.mark.parametrize("feature", PRIORS)
def test_a_feature_keeps_its_sign_and_has_its_words(feature):
    assert model().weights[feature] * PRIORS[feature] >= 0
    assert say(f"why.{feature}", "en") != say(f"why.{feature}", "zh")


def test_the_corpus_exercises_every_feature():
    seen = {
        name
        for case in load_cases(CORPUS)
        for candidate in case.candidates()
        for _, features in [(None, candidate.features + candidate.context), *candidate.alternatives]
        for name in features
    }
    assert seen == set(PRIORS)


def test_why_gives_the_winner_its_reasons_and_the_runners_up():
    why = json.loads(run("explain", "--why", "--format", "json", stdin=LOG).stdout)["why"]
    winner = why["winner"]
    assert (winner["line"], [line["line"] for line in why["runners_up"]]) == (2, [1, 3])
    assert winner["score"] == pytest.approx(sum(reason["weight"] for reason in winner["reasons"]))
    assert winner["score"] > why["runners_up"][0]["score"]
    assert "reason" in [reason["feature"] for reason in winner["reasons"]]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_why_is_shown_only_when_asked_for(form):
    assert "runner-up" in run("explain", "--why", "--format", form, stdin=LOG).stdout
    assert "runner-up" not in run("explain", "--format", form, stdin=LOG).stdout


def test_there_is_no_why_for_a_run_that_did_not_fail():
    assert "why" not in explain("all is well\n", why=True).to_dict()


@pytest.mark.parametrize(
    "message",
    ["ValueError: the stable diffusion prompt is empty", "OSError: video capture gave no frame"],
)
def test_a_substring_decides_no_category(message):
    assert explain(f"{message}\n").errors[0].category == "outside-ascend"


def test_a_rival_cause_lowers_the_confidence():
    memory, library = (
        record("alloc device memory failed"),
        "ImportError: libhccl.so: cannot open shared object file\n",
    )
    assert explain(memory).errors[0].confidence == "high"
    assert explain(memory + "output\n" * 100 + library).errors[0].confidence == "medium"


def test_no_rule_id_is_written_in_python():
    # singleop names its own faults without their prefix, and one name coincides.
    files = (file for file in (ROOT / "logscope").rglob("*.py") if file.parent.name != "singleop")
    source = "".join(file.read_text("utf-8") for file in files)
    assert [name for name in builtin_library().ids if f'"{name}"' in source] == []
