"""--patterns: a team's own rules."""

import re

import pytest
from support import FIXTURES, ROOT, errors, explain, record, run

import logscope

TEAM = FIXTURES / "rules-schema-1"
RULE = (TEAM / "team.toml").read_text("utf-8")


def saved(tmp_path, text, encoding="utf-8"):
    (tmp_path / "team.toml").write_bytes(text.encode(encoding))
    return tmp_path


def test_a_rule_reaches_a_line_with_no_error_word_and_others_silence():
    log = "plain\n" * 50 + "seat lease ended on lic-07\n" + record("could not push metrics")
    [finding] = explain(log, patterns=TEAM).findings
    assert (finding.title, finding.location.line) == ("the licence on `lic-07` has expired", 51)
    full = "OSError: [Errno 28] No space left on device\n"
    assert errors(explain(full)) == [("disk-full", 1)] != errors(explain(full, patterns=TEAM))


def test_on_the_command_line_and_from_the_environment():
    assert run("explain", "--patterns", TEAM, stdin="seat lease ended on a\n").returncode == 1
    assert "<server>" in run("code", "licence-expired", LOGSCOPE_PATTERNS=str(TEAM)).stdout


def test_a_users_rule_wins_over_ours_and_may_have_one_language(tmp_path):
    text = re.sub(r"\n(en\.|samples|expect).*", "", RULE).replace("seat lease ended on", "Killed")
    folder = saved(tmp_path, text.replace("seat lease ended", "Killed"))
    assert (
        "许可证" in explain("run.sh: line 2: 91 Killed python\n", patterns=folder).errors[0].title
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    folder = saved(tmp_path, RULE.replace("\n", "\r\n"), encoding)
    assert explain("seat lease ended on a\n", patterns=folder).errors[0].id == "licence-expired"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "(?P<server>\\S+)'",
            "(?P<server>'",
            "rule `licence-expired`: `match` is no valid pattern",
        ),
        ('triggers = ["seat', 'trigers = ["seat', "unknown field `trigers`"),
        (
            '["push metrics"]',
            '"push metrics"',
            "rule `metrics-push`: `triggers` must be written as",
        ),
        ('"environment"', '"env"', "`category` cannot be `env`"),
        ('category = "environment"', "", "`category` is missing"),
        ('id = "metrics-push"', "", "rule `#2`: `id` is missing"),
        ('"metrics-push"', '"licence-expired"', "the same id"),
        ("on `{server}` has", "on `{host}` has", "no group `(?P<host>...)`"),
        ('["seat lease ended"]', '["Seat"]', "holds none of its `triggers`"),
        ('on lic-01"]', 'at lic-01"]', "does not match its sample"),
        ('"disk-full"', '"disk-ful"', "no built-in rule"),
        ("schema = 1", "schema = 2", "upgrade logscope"),
        ("[[rule]]", "[[rules]]", "unknown field `rules`"),
        ("schema = 1", "schema = ", "line 2"),
    ],
)
def test_a_broken_file_is_named_with_its_rule_and_fault(tmp_path, old, new, said):
    with pytest.raises(logscope.UsageError, match=r"team\.toml: .*" + re.escape(said)):
        explain("x\n", patterns=saved(tmp_path, RULE.replace(old, new)))


def test_gbk_and_missing_places(tmp_path):
    for place, said in ((tmp_path, "no .toml"), (tmp_path / "x", "cannot be read")):
        done = run("explain", "--patterns", place, stdin="x\n")
        assert done.returncode == 2 and said in done.stderr
    assert "GBK" in run("explain", "--patterns", saved(tmp_path, RULE, "gbk"), stdin="x\n").stderr


def test_a_runaway_pattern_is_switched_off(tmp_path, monkeypatch):
    monkeypatch.setattr("logscope.knowledge.rules._LONGEST_SEARCH_SECONDS", 0.2)
    folder = saved(tmp_path, RULE.replace('"could not push metrics"', "'(a|aa|a+a)+(b|c)\\1d'"))
    report = explain(record("push metrics " + "a" * 3000 + "bd") * 3, patterns=folder)
    assert "metrics-push" in report.notices[0]


def test_the_rule_in_the_manual_works(tmp_path):
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/rules.md").read_text("utf-8"), re.S)[1]
    assert explain("seat lease ended on a\n", patterns=saved(tmp_path, example)).errors
