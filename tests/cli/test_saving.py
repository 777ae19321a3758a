"""`-o` replaces nothing that is read, and writes through streams."""

import json
import subprocess

import onnx
import pytest
from support import FIXTURES, command, run

LOG = FIXTURES / "loader.log"
RULE = """
[[rule]]
id = "lease"
role = "cause"
category = "environment"
triggers = ["lease ended"]
match = "lease ended"
en.title = "the lease ended"
"""


def shell(script, folder):
    """`$@` is logscope, and `$0` a failed run's log."""
    arguments = ["sh", "-c", script, LOG, *command()]
    return subprocess.run(arguments, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize(
    "script",
    [
        *(f'"$@" {name} "$0" --patterns a.toml -o a.toml' for name in ("explain", "events", "triage")),
        'LOGSCOPE_PATTERNS=. "$@" explain "$0" -o a.toml',
        '"$@" run --patterns . -o a.toml -- false',
        '"$@" run -o a.toml -- cat < a.toml',
        '"$@" explain a.toml -o a.toml/',
        '"$@" explain a.toml -o nowhere/../a.toml',
        'cat a.toml | "$@" explain -o a.toml',
        '"$@" run -o a.toml -- sh -c "cat a.toml; false"',
        '"$@" explain -o /dev/stdin < a.toml',
        '"$@" singleop --op Add -o a.toml < a.toml',
        '"$@" explain "$0" -o a.toml >> a.toml',
    ],
)  # fmt: skip
def test_what_is_read_is_not_replaced(tmp_path, script):
    (tmp_path / "a.toml").write_text(RULE)
    assert b"choose" in shell(script, tmp_path).stderr
    assert (tmp_path / "a.toml").read_text() == RULE


@pytest.mark.parametrize(
    "path", ["/dev/stderr", "/dev/stdout", "/dev/fd/3", "/proc/self/fd/2", "link", "-"]
)
@pytest.mark.parametrize("words", ['explain "$0"', 'events "$0"', "singleop --op Add", "run"])
def test_a_stream_is_written_through(tmp_path, path, words):
    (tmp_path / "link").symlink_to("/dev/stderr")
    rest = "-- false" if words == "run" else ""
    shell(f'(echo a; "$@" {words} -o {path} {rest}; echo b) > job.log 2>&1 3>&1', tmp_path)
    first, *middle, last = (tmp_path / "job.log").read_text().splitlines()
    assert (first, len(middle) > 1, last) == ("a", True, "b")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["job.log", "link"]


def test_a_dash_is_standard_output_for_fixed_files_and_runs(tmp_path):
    (tmp_path / "op.json").write_text(run("singleop", "--op", "Add").stdout.replace("]\n", ",]\n"))
    assert json.loads(shell('"$@" check op.json --fix -o -', tmp_path).stdout)[0]["op"] == "Add"
    graph = onnx.parser.parse_graph("g (float[2] x) => (float[2] y) { y = Relu(x) }")
    onnx.save(
        onnx.helper.make_model(
            graph, ir_version=7, opset_imports=[onnx.helper.make_opsetid("", 11)]
        ),
        tmp_path / "m.onnx",
    )
    fixed = onnx.load_from_string(shell('"$@" check m.onnx --fix -o -', tmp_path).stdout)
    assert fixed.graph.node[0].op_type == "Relu"
    assert json.loads(shell('"$@" run --format json -o - true', tmp_path).stdout)["status"] == "ok"
    assert not (tmp_path / "-").exists()


def test_slips_in_a_rule_file_are_named(tmp_path):
    (path := tmp_path / "a.toml").write_text(f'schema = "1"\n{RULE}')
    assert "`schema = 1`" in " ".join(run("explain", LOG, "--patterns", path).stderr.split())
    path.write_text(f'{RULE}explained_by = ["disk-ful"]')
    done = run("explain", LOG, "--patterns", path)
    assert (done.returncode, "`disk-ful`" in done.stderr, "`disk-full`" in done.stderr) == (
        1,
        True,
        True,
    )
