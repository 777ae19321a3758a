"""One thing that is wrong with a machine, before it is put into words."""

from typing import NamedTuple


class Fault(NamedTuple):
    id: str  # in messages/host.toml, without `host-`
    about: str  # the key in `Host.lines` of the fact that shows it
    facts: dict[str, object]
    is_warning: bool = False  # a warning in this case, though the check is usually an error


def fault(id: str, about: str, is_warning: bool = False, /, **facts: object) -> Fault:
    known = {name: value for name, value in facts.items() if value not in (None, "")}
    return Fault(id, about, known, is_warning)
