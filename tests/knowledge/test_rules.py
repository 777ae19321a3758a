"""Tests generated from patterns/."""

import re

import pytest
from support import explain, rule_entries

from logscope.knowledge import Rule, builtin_library, recognise
from logscope.knowledge.categories import CATEGORIES
from logscope.knowledge.validation import STALL_FACTS, faults_in
from logscope.messages import areas, read_area, say
from logscope.messages.templates import facts_in, fill
from logscope.parse import RECORD_TRIGGERS, TRIGGERS, Parser
from logscope.reading.sources import _WATCHED
from logscope.scan import Line

ENTRIES = rule_entries()
CHECK_ENTRIES = [entry for area in areas() for entry in read_area(area).get("finding", [])]
CHINESE = re.compile("[\u4e00-\u9fff]")


def each(entries):
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry["id"])


def matches_of(text):
    matches = (recognise(event, builtin_library()) for event in Parser("-").parse(Line(1, text)))
    return [match for match in matches if match]


def match_for(entry, text):
    return next((c for c in matches_of(text) if c.rule and c.rule.id == entry["id"]), None)


def sentences(text):
    return [text["title"], text.get("cause", ""), *text.get("fixes", []), text.get("rerun", "")]


def test_ids_are_unique():
    names = [entry["id"] for entry in ENTRIES + CHECK_ENTRIES]
    assert len(names) == len(set(names))


@each(ENTRIES)
def test_entry_is_well_formed(entry):
    assert not next(faults_in(entry), None)
    assert entry["samples"]
    assert entry["role"] != "cause" or entry["en"]["fixes"]
    for name in set(entry.get("explained_by", [])) - {"*"}:
        probe = Rule(entry | {"explained_by": [name]})
        assert any(probe.yields_to(Rule(other)) for other in ENTRIES), name


@each([entry for entry in ENTRIES if "en" in entry or "zh" in entry] + CHECK_ENTRIES)
def test_both_languages_say_the_same_things(entry):
    for english, chinese in zip(sentences(entry["en"]), sentences(entry["zh"]), strict=True):
        assert set(facts_in(english)) == set(facts_in(chinese))
        assert bool(english) == bool(CHINESE.search(chinese))


@each([entry for entry in ENTRIES if "samples" in entry])
def test_samples(entry):
    matches = [match_for(entry, sample) for sample in entry["samples"]]
    assert all(matches), "another rule, or none, won a sample"
    assert entry.get("expect", {}).items() <= matches[0].facts.items()
    for pattern in matches[0].rule.patterns:
        assert any(pattern.search(match.event.message) for match in matches), pattern
    for match in matches:
        for language in match.rule.text:
            for sentence in sentences(entry[language]):
                needed = facts_in(re.sub("<<.*?>>", "", sentence))
                assert set(needed) <= {*match.facts, *STALL_FACTS}
                assert not re.search(r"<<|>>|\|\|", fill(sentence, match.facts))
    for text in entry.get("counter_samples", []):
        assert not match_for(entry, text)


@each([entry for entry in ENTRIES if entry["role"] == "cause" and "samples" in entry])
def test_a_cause_is_found_amid_other_lines(entry):
    for sample in entry["samples"]:
        [finding] = explain(f"first line\n{sample}\nlast line\n").findings
        assert (finding.id, finding.location.line) == (entry["id"], 2)


@each(ENTRIES)
def test_index_agrees_with_a_full_parse(entry):
    library = builtin_library()
    for trigger in entry.get("triggers", []):
        assert entry["id"] in [rule.id for rule in library.triggered_by(trigger)]


def test_record_triggers_stay_few_enough_for_simd():
    assert (
        len(
            {
                *RECORD_TRIGGERS,
                *builtin_library().record_triggers,
                *_WATCHED.gates,
            }
        )
        <= 32
    )
    assert all(TRIGGERS)


def test_own_phrases_and_advice_have_both_languages():
    phrases = (pair for area in areas() for pair in read_area(area).get("phrase", {}).items())
    for name, phrase in phrases:
        english, chinese = phrase["en"], phrase["zh"]
        fields = [set(re.findall(r"\{(\w+)", text)) - {"s"} for text in (english, chinese)]
        assert fields[0] == fields[1], name
        assert not chinese.isascii(), name
    for category in set(CATEGORIES) - {"unknown"}:
        assert CHINESE.search(say(f"categories.{category}-fix", "zh"))
