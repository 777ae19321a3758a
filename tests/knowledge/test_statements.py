"""Mining a checkout, and finding the statement that printed a line. The source is written here."""

import subprocess
import sys

import pytest
from support import ROOT, explain, record

from logscope.knowledge import statements
from mining.checkouts import mine
from mining.index import packed
from mining.labels import Label

SOURCE = r"""
Status Planner::Reserve(int pages) {
  if (pages > kMost) {
    GELOGE(PARAM_INVALID, "The page count %d of the scratch arena must be less than %d.", pages, kMost);
    return PARAM_INVALID;
  }
  Status ret = Commit(pages);
  if (ret != SUCCESS) {
    GELOGE(ret, "Commit the scratch arena of the planner for this graph failed, ret %d.", ret);
    return ret;
  }
  return SUCCESS;
}
"""
ORIGIN = "The page count 900 of the scratch arena must be less than 512."
WRAPPER = "Commit the scratch arena of the planner for this graph failed, ret 7."


@pytest.fixture
def checkouts(tmp_path):
    for folder in ("src", "tests"):
        (tmp_path / "team/engine" / folder).mkdir(parents=True)
        (tmp_path / "team/engine" / folder / "planner.cc").write_text(SOURCE)
    return tmp_path


@pytest.fixture
def index(checkouts, monkeypatch):
    mined = mine(checkouts)
    roles = ("origin", "passes-on")
    labels = {key: Label(role, "op-argument") for key, role in zip(mined, roles, strict=True)}
    (file := checkouts / "index.bin").write_bytes(packed(mined, labels))
    monkeypatch.setattr(statements, "INDEX", file)
    caches = statements._index, statements._find
    for cache in caches:
        cache.cache_clear()
    yield file
    for cache in caches:
        cache.cache_clear()


def test_a_line_finds_its_statement_in_an_index_that_holds_no_text(index):
    origin, wrapper = map(statements.find_statement, (ORIGIN.upper(), WRAPPER))
    assert (origin.role, origin.places, wrapper.role) == ("origin", 1, "passes-on")
    assert statements.find_statement("The page count is fine.") is None
    assert b"arena" not in index.read_bytes()


def test_a_finding_sees_through_a_wrapper_and_names_its_source(index):
    [finding] = explain(record(WRAPPER) + record(ORIGIN)).findings
    assert finding.location.line == 2
    assert finding.printed_by[1:4] == ("team/engine", "src/planner.cc", "Planner::Reserve")


def test_the_tool_lists_statements_and_rules_that_fit_none(checkouts):
    def mining(*options):
        command = [sys.executable, "-m", "mining", checkouts, *options]
        return subprocess.check_output(command, cwd=ROOT, text=True)

    assert "team/engine/src/planner.cc" in mining("--find", "page count")
    assert "\top-no-parser\n" in mining("--rules")


def test_the_shipped_index_is_small():
    assert statements.INDEX.stat().st_size < 5_000_000
