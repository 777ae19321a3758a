"""Loggers' times. The lines are reconstructed."""

import pytest

from logscope.parse.stamps import as_time, find_stamp, first_dated


@pytest.mark.parametrize(
    "line",
    [
        "2026-01-05 10:00:07,250 - mindformers - INFO - step",
        "[2026/01/05 10:00:07.25] ppocr INFO: step",
        "01/05/2026 10:00:07.250 - INFO - step",
        "(Worker pid=7) INFO 01-05 10:00:07.250 [a.py:1] step",
        "[rank0]:[W105 10:00:07.250000000 a.cpp:1] step",
        "I20260105 10:00:07.250000 7 a.cc:1] step",
        "Jan  5 10:00:07.250 node kernel: step",
        "2026-01-05T02:00:09.1234567Z [INFO] GE(7,a):2026-01-05-10:00:07.250.000 step",
    ],
)
def test_each_spelling_gives_the_same_moment(line):
    near = first_dated(["INFO 03-01 00:00:00 no year\n2025-12-30 00:00:00 a year"])
    assert as_time(find_stamp(line, near)[0]) == "2026-01-05-10:00:07.250.000"


@pytest.mark.parametrize("line", ["eta 10:00:07", "13/45 10:00:07", "2026-02-30 10:00:07"])
def test_a_time_with_no_day_is_no_stamp(line):
    assert find_stamp(line) == (0, 0, 0)
