"""Refit the judge from corpus/ and print its cross-validated accuracy."""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from training.corpus import CORPUS, Answer, answer, load_cases, summary
from training.fitting import cross_validate
from training.whole_logs import whole_logs

RECORD = CORPUS / "accuracy.json"
_SLACK = 2  # cases; another release of the solver can flip a near tie


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if it dropped")
    parser.add_argument("--whole", type=Path, metavar="CLONES", help="only score the whole logs")
    parser.add_argument(
        "--no-rules", action="store_true", help="only score reports/, with no rules"
    )
    parser.add_argument("-v", action="store_true", help="list the misses")
    options = parser.parse_args()
    if options.whole:
        with TemporaryDirectory() as scratch:
            _show([answer(case) for case in whole_logs(options.whole, Path(scratch))], options.v)
        return 0
    models, answers = cross_validate(load_cases(CORPUS), rules=not options.no_rules)
    if options.no_rules:  # a node's lines and a hang's are known by rules alone
        reports = (one for one in answers if one.case.log.parent.parent.name == "reports")
        _show([one for one in reports if not one.case.name.startswith(("node", "hang"))], options.v)
        return 0
    figures = _show(answers, options.v)
    if not options.check:
        models.save()
        RECORD.write_text(json.dumps(figures, indent=1) + "\n", "utf-8")
        return 0
    if worse := _drops(json.loads(RECORD.read_bytes()), figures):
        print(f"worse than {RECORD.name}: {', '.join(worse)}")
    return bool(worse)


def _show(answers: list[Answer], misses: bool) -> dict[str, int]:
    for one in answers if misses else ():
        if one.miss or one.scope_named is False:
            print(f"{one.case.name}: {one.miss or 'scope not named'}{' (high)' * one.high}")
    figures = summary(answers)
    print(", ".join(f"{name} {count}" for name, count in figures.items()))
    return figures


def _drops(before: dict[str, int], now: dict[str, int]) -> list[str]:
    worse = [name for name in ("right", "scope named") if now[name] < before[name] - _SLACK]
    if now["wrong status"] > before["wrong status"]:
        worse.append("wrong status")
    if now["right when high"] < 0.97 * now["high"]:
        worse.append("right when high")
    return worse


if __name__ == "__main__":
    sys.exit(main())
