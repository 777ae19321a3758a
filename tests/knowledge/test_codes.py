"""`logscope code`, and recognising a message by its code or its format."""

import json
import re

import pytest
from support import explain, record, run

import logscope
from logscope.knowledge import builtin_library
from logscope.knowledge.catalogue import TRIGGERS_FILE, catalogue
from logscope.knowledge.formats import SHORTEST_DISTINCT, fixed_parts
from logscope.knowledge.lookup import Lookup
from logscope.knowledge.numbers import numbers
from logscope.knowledge.trigger_index import trigger_index

PUBLIC = ("acl", "rt", "ge-acl", "aclnn", "hccl")


def codes(typed, **options):
    return [answer.code for answer in logscope.lookup(typed, **options)]


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("e19010", "E19010"),
        ("[E19010]:", "E19010"),
        ("Ｅ１９０１０", "E19010"),
        (507035, "507035"),
        ("error code is 507035.", "507035"),
        ("0x7BC9B", "507035"),
        ("0x0715005e", "0x715005e"),
        ("retCode=0x31,", "0x31"),
        ("err00100", "ERR00100"),
        ("acl_error_op_not_found", "100024"),
        ("-1", "4294967295"),
        ("0x0000000005010009", "9"),
        ("op-no-parser", "op-no-parser"),
        ("op-model-evicted", "op-model-evicted"),
        ("unrecognised", "unrecognised"),
    ],
)
def test_codes_as_people_type_them(typed, code):
    assert codes(typed)[0] == code


def test_one_fault_links_its_three_numbers():
    family = {"0x31", "0x715005e", "507035"}
    for code in family:
        assert family - {code} <= set(logscope.lookup(code)[0].related)


def test_layouts_are_decoded():
    assert codes("0x200800000") == ["0x800000", "0x200000000"]
    assert "bit 23" in logscope.lookup("0x800000", lang="en")[0].notes[0]
    assert "host side, graph module" in logscope.lookup(1343242270, lang="en")[0].notes[0]
    assert "DIST" in logscope.lookup("ERR02011", lang="en")[0].notes[0]
    assert not codes("0xdeadbeef")


def test_each_meaning_of_a_code_that_changed_or_collides():
    now, before = logscope.lookup("E10042", lang="en")
    assert now.look_for and now.releases != before.releases
    assert "align" not in str((now, before))
    assert {"HCCL", "Driver", "ATB"} <= {answer.component for answer in logscope.lookup(6)}


def test_the_catalogue_is_whole():
    entries = list(catalogue().entries())
    assert len({e.code for e in entries if not e.family and "*" not in e.code}) >= 882
    assert len({e.code for e in entries if e.text["en"].causes and e.text["en"].fixes}) >= 200
    written = {(entry.family, entry.code) for entry in entries}
    assert all((n.family, n.value) in written for n in numbers() if n.family in PUBLIC)
    lookup = Lookup(builtin_library(), None, "zh")
    assert all(re.search("[\u4e00-\u9fff]", answer.meaning) for answer in lookup.everything())
    assert all(lookup.find(code) for code in {code for e in entries for code in e.related})


def test_the_trigger_index_is_up_to_date():
    assert TRIGGERS_FILE.read_text("utf-8") == trigger_index()


def test_each_distinct_format_is_recognised_without_its_code():
    for entry in catalogue().entries():
        for text in entry.formats if entry.role != "harmless" else ():
            if sum(map(len, fixed_parts(text))) >= SHORTEST_DISTINCT:
                message = re.sub(r"\{[a-z_0-9]+\}", "x1", text)
                assert catalogue().for_message(message)[1].fixed >= entry.match(message).fixed, text


@pytest.mark.parametrize("around", ["{}\n", "E19999: Inner Error!\n        {}\n", record("{}")])
def test_a_formats_arguments_become_facts(around):
    message = "In op[Elu], the mandatory parameter[alpha] is missed."
    [finding] = explain(around.format(message)).errors
    assert (finding.id, finding.confidence) == ("E70001", "medium")
    assert finding.facts == {"op_name": "Elu", "param_name": "alpha"}


def test_the_words_decide_between_a_codes_meanings():
    [old] = explain("EI0002: SO file [libx.so] is not found.\n").errors
    [new] = explain("EI0002: The Notify register wait ran out, in newer words.\n").errors
    assert (old.category, new.category) == ("environment", "collective")


def test_a_negative_number_is_not_an_acl_code():
    assert not explain("[ERROR] init failed, error code: -507033\n").errors[0].codes


def test_json_and_exit_statuses():
    done = run("code", "507035", "--format", "json")
    fields = {"code", "component", "symbol", "meaning", "category", "causes", "fixes", "related"}
    assert done.returncode == 0 and fields <= set(json.loads(done.stdout)[0])
    assert run("code", "-1").returncode == 0
    unknown = run("code", "EI0099", "--format", "json")
    assert (unknown.returncode, json.loads(unknown.stdout)) == (1, [])
    assert "HCCL" in unknown.stderr and "EI0009" in unknown.stderr
    assert run("code").returncode == run("code", "--serch", "x").returncode == 2


def test_search_finds_either_language_and_the_vendors_wording():
    assert "E19010" in run("code", "--search", "no parser is registered").stdout
    assert "207001" in run("code", "--search", "内存", "--lang", "en").stdout
    assert run("code", "--search", "zebra").returncode == 1
    assert len(run("code", "--all").stdout.splitlines()) > 2300


def test_an_installed_toolkit_answers_for_codes_that_we_lack(tmp_path):
    table = tmp_path / "aarch64-linux/conf/error_manager/error_code.json"
    table.parent.mkdir(parents=True)
    entries = [
        {"ErrCode": "E10987", "ErrMessage": "New \x1b[2J %s.", "suggestion": {"Solution": "Do."}},
        {"ErrCode": "E10001", "ErrMessage": "Theirs."},
    ]
    table.write_text(json.dumps({"error_info_list": entries}), "utf-8-sig")
    done = run("code", "e10987", ASCEND_HOME_PATH=str(tmp_path))
    assert "New ?[2J %s." in done.stdout and "Do." in done.stdout
    assert logscope.lookup("E10001", cann=tmp_path)[0].meaning != "Theirs."
    table.write_text("{")
    assert "error_code.json" in run("code", "E10987", "--cann", tmp_path).stderr
