"""Write patterns/codes/triggers.txt: `python -m logscope.knowledge.trigger_index`.

Working it out at each start would take longer than a diagnosis.
"""

from logscope.knowledge.catalogue import TRIGGERS_FILE, catalogue
from logscope.knowledge.formats import SHORTEST_DISTINCT, fixed_parts

_TRIGGER_LENGTH = 24


def trigger_index() -> str:
    codes: dict[str, dict[str, None]] = {}
    for entry in catalogue().entries():
        for parts in map(fixed_parts, entry.formats):
            if sum(map(len, parts)) >= SHORTEST_DISTINCT and entry.role != "harmless":
                # Messages open alike, so the end of the longest part is its rarest piece.
                trigger = max(parts, key=len).strip()[-_TRIGGER_LENGTH:].strip()
                codes.setdefault(trigger, {})[entry.code] = None
    rows = (f"{trigger}\t{' '.join(found)}\n" for trigger, found in sorted(codes.items()))
    return "# Made by `python -m logscope.knowledge.trigger_index`; do not edit.\n" + "".join(rows)


if __name__ == "__main__":
    TRIGGERS_FILE.write_text(trigger_index(), "utf-8")
