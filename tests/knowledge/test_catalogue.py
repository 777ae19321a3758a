"""Every entry of patterns/codes/ is whole, in both languages."""

import re

import pytest
import tomli

from logscope.knowledge.categories import CATEGORIES
from logscope.places import PATTERNS

FILES = sorted((PATTERNS / "codes").glob("*.toml"))
CHINESE = re.compile("[\u4e00-\u9fff]")
NO_FIX = re.compile(r"(?i)check the logs?\b|contact|technical support|submit an issue")


def entries_of(file):
    return tomli.loads(file.read_text("utf-8")).get("code", [])


def sentences(text):
    return [
        text["meaning"],
        *([text["look_for"]] if "look_for" in text else []),
        *text.get("causes", []),
        *text.get("fixes", []),
    ]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_entries_are_whole_in_both_languages(file):
    for entry in entries_of(file):
        code = entry["code"]
        assert entry["role"] in ("cause", "wrapper", "harmless"), code
        assert entry["category"] in CATEGORIES, code
        assert entry["role"] != "cause" or entry["category"] != "unknown", code
        assert entry["role"] != "wrapper" or "look_for" in entry["en"], code
        assert entry["en"].keys() == entry["zh"].keys(), code
        assert not entry["en"]["meaning"].endswith("."), code
        assert not NO_FIX.search(" ".join(entry["en"].get("fixes", []))), code
        for english, chinese in zip(sentences(entry["en"]), sentences(entry["zh"]), strict=True):
            assert english, code
            assert not CHINESE.search(english), code
            assert CHINESE.search(chinese), code
