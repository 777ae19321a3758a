import json
import os
import pty
import re
import select
import shutil
import subprocess
import sys

import pytest
from rich.cells import cell_len
from support import EXPECTED, FIXTURES, command, explain, fixture, run

from logscope import cli
from logscope.render import terminal
from logscope.render.diagnostic import Diagnostic

ATC_LOG = FIXTURES / "atc-no-parser.log"


def screen(report, language="en", width=80, verbose=False):
    rows = Diagnostic(language, width, verbose).result(report)
    return ["".join(text for text, _ in row) for row in rows]


def test_exit_statuses_and_verdicts_differ(tmp_path):
    outcomes = [
        (run("explain", FIXTURES / "healthy-ci.log"), 0, "no failure found"),
        (run("explain", ATC_LOG), 1, "failed: 1 error"),
        (run("explain", stdin="[ERROR] Frob failed\n"), 1, "failed, cause not certain"),
        (run("explain", tmp_path / "missing.log"), 2, "no verdict"),
    ]
    for done, status, verdict in outcomes:
        assert done.returncode == status
        assert done.stdout.splitlines()[-1].startswith(verdict)


def test_json_contract():
    report = json.loads(run("explain", ATC_LOG, "--format", "json").stdout)
    assert (report["schema"], report["status"], report["root_ranks"]) == (1, "failed", [])
    assert report["inputs"][0].items() >= {"bytes": ATC_LOG.stat().st_size, "skipped": None}.items()
    [finding] = report["findings"]
    assert set(finding) >= {"id", "severity", "category", "confidence", "title", "cause", "fixes"}
    assert (finding["codes"], finding["count"], finding["facts"]["op_type"]) == (
        ["E19010"],
        2,
        "FindMax",
    )
    place = {"file": str(ATC_LOG), "line": 4}
    assert finding["location"] == place
    assert finding["evidence"] == [place | {"text": fixture(ATC_LOG.name).split("\n")[3]}]
    assert [line["line"] for line in finding["consequences"]] == [3, 7, 8]


def test_a_pipe_is_read_unless_latest_is_given(tmp_path):
    (tmp_path / "x.log").write_text(fixture("loader.log"))
    root = {"ASCEND_PROCESS_LOG_PATH": str(tmp_path)}
    assert "--> -:4" in run("explain", stdin=fixture(ATC_LOG.name), **root).stdout
    assert "x.log:1" in run("explain", "--latest", stdin="", **root).stdout
    assert "x.log:1" in run("explain", **root).stdout


def test_empty_pipe_and_empty_log_root_mention_stderr(tmp_path):
    for done in (run("explain", stdin=""), run("explain", HOME=str(tmp_path))):
        assert done.returncode == 2
        assert "2>&1" in done.stderr


@pytest.mark.parametrize(
    "options", [["--lang", "fr"], ["--encoding", "x"], ["--format", "x"], ["--latest"]]
)
def test_bad_usage(options):
    done = run("explain", ATC_LOG, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr
    assert "Traceback" not in done.stderr


def test_language_follows_the_locale():
    assert "解析插件" in run("explain", ATC_LOG, LC_ALL="zh_CN.UTF-8").stdout
    assert "no parser" in run("explain", ATC_LOG, "--lang", "en", LC_ALL="zh_CN.UTF-8").stdout


def test_an_ascii_terminal_is_no_crash():
    done = run("explain", ATC_LOG, "--lang", "zh", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (1, "")


def test_pythonpath_cannot_shadow_a_dependency(tmp_path):
    for name in ("regex", "typer", "rich", "json"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    assert "FindMax" in run("explain", ATC_LOG, PYTHONPATH=f"{tmp_path}:").stdout


def test_heavy_libraries_stay_unloaded():
    loaded = run("explain", ATC_LOG, PYTHONPROFILEIMPORTTIME="1").stderr
    assert "logscope.cli" in loaded
    assert not re.search("pandas|numpy|pydantic|tarfile", loaded)


def test_a_closed_pipe_and_a_full_disk():
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run(command("explain", ATC_LOG), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (1, b"")
    with open("/dev/full", "w") as disk:
        full = subprocess.run(command("explain", ATC_LOG), stdout=disk, stderr=subprocess.PIPE)
    assert (full.returncode, full.stderr) == (
        2,
        b"logscope: cannot write the result: No space left on device\n",
    )


def test_our_own_bug_shows_no_traceback(monkeypatch, capsys):
    monkeypatch.setattr("logscope.api.explain", lambda *_, **__: 1 / 0)
    monkeypatch.setattr(sys, "argv", ["logscope", "explain", "x"])
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert capsys.readouterr().err.startswith("logscope: logscope itself failed")


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("width", [40, 80])
def test_rows_fit_the_terminal(name, language, width):
    rows = screen(explain(fixture(name), lang=language), language, width, verbose=True)
    assert max(map(cell_len, rows)) <= width


@pytest.mark.parametrize("name", [name for name in EXPECTED if EXPECTED[name]])
def test_a_failure_fits_one_screen(name):
    assert len(screen(explain(fixture(name)))) <= 23


def test_colour_adds_nothing_but_colour():
    plain, coloured = (
        run("explain", ATC_LOG),
        run("explain", ATC_LOG, FORCE_COLOR="1", TERM="xterm"),
    )
    assert "\x1b[" in coloured.stdout
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured.stdout) == plain.stdout


@pytest.mark.parametrize("output", ["text", "json"])
def test_log_text_stays_text(tmp_path, output):
    path = tmp_path / "a\x1b]0;x\x07.log"
    path.write_text("ValueError: [bold]a[/bold] \x1b]0;title\x07 \x9b2J \u202e b\n")
    done = run("explain", path, "--format", output)
    assert "[bold]a[/bold]" in done.stdout
    assert done.stdout.replace("\n", "").isprintable()


def test_progress_shows_on_a_terminal_only(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "_SECONDS_BEFORE_BAR", 0)
    monkeypatch.setattr(sys, "argv", ["logscope", "explain", str(ATC_LOG)])
    monkeypatch.setenv("TERM", "xterm")
    with pytest.raises(SystemExit):
        cli.main()
    assert capsys.readouterr().err == ""
    ours, theirs = pty.openpty()
    with open(theirs, "w") as tty, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", tty)
        with pytest.raises(SystemExit):
            cli.main()
        shown = b""  # a terminal may hand over one write at a time
        while b"reading" not in shown and select.select([ours], [], [], 10)[0]:
            shown += os.read(ours, 4096)
        assert b"reading" in shown
    os.close(ours)


def test_a_log_alone_means_explain_and_lang_may_come_first():
    log = FIXTURES / "loader.log"
    usual = run("explain", log, "--lang", "zh").stdout
    assert "错误" in usual
    for words in (("--lang", "zh", "explain", log), ("--lang=zh", log), (log, "--lang", "zh")):
        assert run(*words).stdout == usual
    assert "explain" in run("explian").stderr


def test_a_piped_log_with_no_command_is_explained():
    assert "process-killed" in run(stdin="Killed\n").stdout
    assert "Usage" in run().stdout


COMPLETED = {
    "expl": "explain",
    "explain --base": "--baseline",
    "explain --format ma": "markdown",
    "a.log --fol": "--follow",
    "--lang z": "zh",
    "--lang zh vie": "view",
    "events --level w": "warning",
    "completion z": "zsh",
}
ASKING = {
    "bash": 'COMP_WORDS=(logscope {0}); COMP_CWORD={1}; _logscope; echo "${{COMPREPLY[@]}}"',
    "zsh": "COMP_WORDS=(logscope {0}); COMP_CWORD={1}; compgen -F _logscope",
    "fish": "complete -C 'logscope {0}'",
}


@pytest.mark.parametrize("shell", ASKING)
def test_completion(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    asked = (ASKING[shell].format(typed, len(typed.split())) for typed in COMPLETED)
    script = "\n".join([run("completion", shell).stdout, *asked])
    at_home = os.environ | {"HOME": str(tmp_path)}
    said = subprocess.check_output([shell, "-c", script], text=True, cwd=tmp_path, env=at_home)
    assert said.split() == list(COMPLETED.values())
