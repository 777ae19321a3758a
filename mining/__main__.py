"""Write the message index from a folder of checkouts, each at OWNER/NAME or OWNER/NAME@TAG."""

import argparse
from pathlib import Path

import tomli

from logscope.knowledge.statements import INDEX, words_in
from logscope.places import PATTERNS
from mining.checkouts import mine
from mining.index import packed
from mining.labels import label_all, refreshed
from mining.prints import GAP, Print
from training.statements import write_statements


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m mining", description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--rules", action="store_true", help="list the rules that fit no message")
    parser.add_argument("--find", metavar="WORDS", help="list the statements that hold the words")
    options = parser.parse_args()
    if not (mined := mine(options.checkouts)):
        parser.error(f"no statements in {options.checkouts}/*/*")
    if options.rules:
        list_unfitted_rules([prints[0] for prints in mined.values()])
    elif options.find:
        for key, (one, *_) in mined.items():
            if options.find.lower() in one.text.lower():
                print(key, f"{one.repository}/{one.file}", one.text.replace(GAP, "{}"), sep="\t")
    else:
        write_statements(refreshed(mined))
        size = INDEX.write_bytes(packed(mined, label_all(mined)))
        print(f"{len(mined):,} messages in {size:,} bytes")


def list_unfitted_rules(prints: list[Print]) -> None:
    """Print the rules that fit no message: the wording changed, or the tool is not checked out."""
    source = "\n".join(" ".join(words_in(one.text)) for one in prints)
    for file in sorted(PATTERNS.glob("*.toml")):
        for rule in tomli.loads(file.read_text("utf-8"))["rule"]:
            if not any(" ".join(words_in(trigger)) in source for trigger in rule["triggers"]):
                print(f"{file.name}\t{rule['id']}")


if __name__ == "__main__":
    main()
