"""The report formats and -o. The logs here are reconstructed, and some are hostile on purpose."""

import html
import json
import os
import re
import shutil
from dataclasses import replace
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import FIXTURES, explain, fixture, run

from logscope.cli.output import Presentation, show
from logscope.findings import Evidence, Input, Location, Report
from logscope.render.diagnostic import Diagnostic
from logscope.render.github import to_annotations
from logscope.render.json_report import to_json
from logscope.render.junit import to_junit
from logscope.render.markdown import to_markdown
from logscope.render.page import to_html
from logscope.render.terminal import as_text

ATC_LOG = FIXTURES / "atc-no-parser.log"
FORMATS = ["text", "json", "markdown", "github", "junit", "html"]
HOSTILE = [
    *("`", "``", "```", "~~~", "\\", "*", "**", "_", "|", "#", "$", "!", "[", "]", "(", ")", " "),
    *("<script>alert(1)</script>", "<img src=x>", "</pre>", "<!--", "]]>", "&lt;", '"', "'"),
    *("[a](b)", "![a](b)", "http://a.example/b", "www.example.com", "@someone", "a@b.cn", "#12"),
    *("\n", "\r", "\n# a", "\n::error::a", "::", "::stop-commands::a", "%0A", ",", ":", "x" * 37),
    *("##[error]a", "##vso[task.complete]", "##", "[[ATTACHMENT|a]]", "{{ 7*7 }}", "[red]"),
    *("\x1b[2J", "\x00", "\x85", "\x9b", "\u2028", "\u202e", "\ufffe", "\udc80", "中", "a"),
]
hostile_texts = st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=8).map("".join)
markdown = MarkdownIt("gfm-like")


def report_of(text):
    """A report with `text` wherever a log or a file's name can put it."""
    line = Evidence(text, 2, text, (0, len(text)), ((0, 1),))
    finding = replace(
        explain(fixture(ATC_LOG.name)).findings[0],
        title=text,
        cause=text,
        fixes=[f"`{text}`"],
        notes=[f"{'a' * 80} {text}"],
        location=Location(text, 2),
        evidence=[line],
        context=[line._replace(line=1)],
        consequences=[line._replace(file=f"{text}2")],
        figure=[text],
    )
    findings = [finding, replace(finding, severity="warning")]
    return Report(findings, [Input(text, 1), Input(text, 0, text, unread=True)], [text])


def obeyed(output):
    """The lines that a CI runner or a terminal would take for commands."""
    lines = output.split("\n")
    return [
        line
        for line in lines
        if line.lstrip().startswith("::")
        or re.search(r"##[a-z]*\[", line)
        or not line.isprintable()
    ]


def annotations(output):
    found = (re.fullmatch(r"::(\w+) (.*?)::(.*)", line) for line in obeyed(output))
    return [
        (
            m[1],
            {k: unquote(v) for k, v in (p.split("=", 1) for p in m[2].split(","))},
            unquote(m[3]),
        )
        for m in found
    ]


@given(hostile_texts, st.sampled_from([40, 80]))
def test_text_and_json_hold_no_command(text, width):
    report, diagnostic = report_of(text), Diagnostic("en", width, verbose=True)
    assert not obeyed(
        as_text(diagnostic.result(report) + diagnostic.notices(report.inputs, [text]))
    )
    written = to_json(report.to_dict()).decode()
    assert not obeyed(written)
    assert json.loads(written)["notices"] == [text]


@settings(max_examples=300)
@given(hostile_texts, st.booleans())
def test_markdown_keeps_its_structure(text, verbose):
    written, harmless = (to_markdown(report_of(one), "en", verbose) for one in (text, "a"))
    assert not obeyed(written)
    tokens, expected = markdown.parse(written), markdown.parse(harmless)
    assert [token.type for token in tokens] == [token.type for token in expected]
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {
        "text",
        "code_inline",
        "strong_open",
        "strong_close",
    }
    assert sum(child.type == "strong_open" for child in inline) == harmless.count("**") // 2
    assert not any(re.search(r"@|#\d", child.content) for child in inline if child.type == "text")


def test_markdown_reads_as_the_log_did():
    text = "a_b *c* <d> & [e](f) \\ ~g~ $h$ | __i__ ` j"
    heading = markdown.render(to_markdown(report_of(text), "en", False)).split("\n")[1]
    assert html.unescape(heading) == f"<h3>error: {text}</h3>"


@given(hostile_texts)
def test_annotations_are_only_ours(text):
    written = to_annotations(report_of(text), "en", True)
    assert written.replace("\n", "").isprintable()
    assert len(written.splitlines()) == 4
    found = annotations(written)
    assert [name for name, _, _ in found] == ["error", "warning", "warning"]
    for _, properties, _ in found:
        assert properties.keys() <= {"file", "line", "title"}
    assert not obeyed(found[0][2])
    assert "##[" not in written


@given(hostile_texts)
def test_junit_is_well_formed(text):
    written = to_junit(report_of(text), "en", True)
    assert not obeyed(written)
    assert "[[ATTACHMENT|" not in written
    tags = [element.tag for element in ElementTree.fromstring(written.encode()).iter()]
    assert tags[2:] == ["testcase", "failure", "testcase", "error", "system-out"]


@settings(max_examples=25)
@given(hostile_texts)
def test_html_gains_no_tag(text):
    written, harmless = (to_html(report_of(one), "en") for one in (text, "a"))
    assert not obeyed(written)
    tags = [re.findall(r"<(?!/?code>)[^>]*>", page) for page in (written, harmless)]
    assert tags[0] == tags[1]


@pytest.mark.parametrize("output", FORMATS)
def test_a_hostile_log_through_the_command(output):
    log = f"ValueError: {'a' * 50} ::error::x ##[group]y \x1b]0;t\x07 <b>z</b>\n::warning::w\n"
    done = run("explain", "-v", "--format", output, stdin=log, COLUMNS="60")
    assert done.returncode == 1
    assert len(obeyed(done.stdout + done.stderr)) == (output == "github")


@pytest.mark.parametrize("output", FORMATS[2:])
@pytest.mark.parametrize(("language", "words"), [("en", "no parser for"), ("zh", "解析插件")])
def test_each_format_tells_the_finding(output, language, words):
    done = run("explain", ATC_LOG, "--format", output, "--lang", language)
    assert (done.returncode, done.stderr) == (1, "")
    for part in (words, f"{ATC_LOG}:4", "op-no-parser", "No parser is registered", "E19010"):
        assert part in done.stdout


@pytest.mark.parametrize("output", FORMATS[2:])
def test_check_has_the_formats_too(tmp_path, output):
    (path := tmp_path / "op.json").write_text('[\n{"op": "Add",}\n]\n')
    done = run("check", path, "--format", output)
    assert done.returncode == 1
    assert f"{path}:2" in done.stdout
    assert done.stdout.startswith({"markdown": "## ", "github": "::error "}.get(output, "<"))


def test_an_annotation_points_at_a_file_only_if_there_is_one():
    [(_, named, _)] = annotations(run("explain", ATC_LOG, "--format", "github").stdout)
    assert (named["file"], named["line"]) == (str(ATC_LOG), "4")
    [(_, piped, _)] = annotations(to_annotations(explain(fixture(ATC_LOG.name)), "en", False))
    assert list(piped) == ["title"]
    assert annotations(to_annotations(explain("all good\n"), "en", False)) == []
    [(kind, _, why)] = annotations(to_annotations(explain(""), "en", False))
    assert (kind, why.split(":")[0]) == ("error", "no verdict")


def test_long_reports_say_what_they_leave_out():
    one = explain(fixture(ATC_LOG.name))
    report = replace(one, findings=one.findings * 70)
    assert "and 60 more" in to_annotations(report, "en", False)
    assert len(annotations(to_annotations(report, "en", True))) == 70
    assert "and 10 more" in to_markdown(report, "en", False)
    cases = ElementTree.fromstring(to_junit(report, "en", False)).iter("testcase")
    assert len({case.get("name") for case in cases}) == 70


@pytest.mark.parametrize(
    ("names", "status", "counts"),
    [
        (["healthy-ci.log"], 0, "1 0 0"),
        (["atc-no-parser.log"], 1, "1 1 0"),
        (["healthy-ci.log", "missing.log"], 2, "1 0 1"),
        (["atc-no-parser.log", "missing.log"], 1, "2 1 1"),
        ([], 2, "1 0 1"),
    ],
)
def test_junit_tells_the_outcomes_apart(names, status, counts):
    done = run("explain", *(FIXTURES / name for name in names), "--format", "junit", stdin="")
    [suite] = ElementTree.fromstring(done.stdout)
    assert done.returncode == status
    assert " ".join(suite.get(name) for name in ("tests", "failures", "errors")) == counts
    assert len(suite.findall("testcase")) == int(suite.get("tests"))


@pytest.mark.parametrize(
    ("name", "options", "start"),
    [
        ("r.json", [], "{"),
        ("r.md", [], "## "),
        ("r.xml", [], "<?xml"),
        ("r.HTML", [], "<!DOCTYPE"),
        ("r.txt", [], "error["),
        ("r.json", ["--format", "github"], "::error"),
    ],
)
def test_a_file_beside_the_text_report(tmp_path, name, options, start):
    done = run("explain", ATC_LOG, "-o", tmp_path / name, *options, FORCE_COLOR="1")
    assert (done.returncode, "error[op-no-parser]" in done.stdout) == (1, True)
    saved = (tmp_path / name).read_text(encoding="utf-8")
    assert saved.startswith(start)
    assert "\x1b" not in saved


def test_a_dash_is_stdout():
    assert json.loads(run("explain", ATC_LOG, "--format", "json", "-o", "-").stdout)["findings"]


def test_an_input_is_never_overwritten(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    log = shutil.copy(ATC_LOG, logs / "a.log")
    os.symlink(log, tmp_path / "soft.md")
    os.link(log, tmp_path / "hard.md")
    for targets, output in [
        ([log], log),
        ([log], tmp_path / "soft.md"),
        ([logs], tmp_path / "hard.md"),
        ([logs], logs / ".." / "logs" / "a.log"),
        (["--latest"], log),
    ]:
        done = run("explain", *targets, "-o", output, ASCEND_PROCESS_LOG_PATH=str(logs))
        assert (done.returncode, done.stdout) == (2, "")  # refused before any diagnosis
        assert "never overwrites" in done.stderr
    assert log.read_bytes() == ATC_LOG.read_bytes()


@pytest.mark.parametrize(("name", "why"), [(".", "is a folder"), ("no/r.md", "does not exist")])
def test_a_file_that_cannot_be_is_refused_at_once(tmp_path, name, why):
    done = run("explain", ATC_LOG, "-o", tmp_path / name)
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr


def test_stdout_can_be_left_alone(capsys):
    show(explain(fixture(ATC_LOG.name)), Presentation("en"), stderr=True)
    out, err = capsys.readouterr()
    assert (out, "FindMax" in err) == ("", True)


def test_a_format_is_loaded_only_when_asked_for():
    loaded = run("explain", ATC_LOG, PYTHONPROFILEIMPORTTIME="1").stderr
    assert "logscope.cli.output" in loaded
    assert not re.search(
        r"jinja2|xml\.etree|redaction|render\.(markdown|github|junit|page)", loaded
    )
