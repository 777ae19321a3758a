"""The input shapes that a command asks for: fixed, ranges, or a list of sizes (profiles)."""

import re
from typing import NamedTuple

from logscope.onnx.atc.command_line import Command
from logscope.onnx.faults import Faults
from logscope.onnx.shape_option import Entries, is_open, read_entries, write_entries

BATCH, IMAGE, DIMS = "dynamic_batch_size", "dynamic_image_size", "dynamic_dims"
SHAPE_OPTIONS = ("input_shape", "input_shape_range", BATCH, IMAGE, DIMS)
_MOST_PROFILES = 100
_MOST_ON_950 = 256


class Shapes(NamedTuple):
    entries: Entries
    option: str | None = None  # the one that lists the profiles
    profiles: tuple[tuple[str, ...], ...] = ()
    by_position: bool = False  # ranges may leave out the names; the entries are then numbered

    @property
    def has_ranges(self) -> bool:
        return not self.option and any(map(is_open, self.entries.values()))

    def at(self, profile: tuple[str, ...]) -> Entries:
        """`--dynamic_dims` has a size for each -1; the other two serve every input alike."""
        sizes, filled = iter(profile), {}
        for name, dims in self.entries.items():
            sizes = sizes if self.option == DIMS else iter(profile)
            filled[name] = [next(sizes, dim) if dim == "-1" else dim for dim in dims]
        return filled


def write_profiles(option: str, profiles: list[tuple[str, ...]]) -> str:
    return ("," if option == BATCH else ";").join(map(",".join, profiles))


def open_places(command: Command, option: str) -> list[int]:
    """Where a batch or an image size has its -1."""
    layout = command.get("input_format") or ("NHWC" if command.get("framework") == "3" else "NCHW")
    return [0] if option == BATCH else [at for at, axis in enumerate(layout) if axis in "HW"]


def read_shapes(command: Command, faults: Faults) -> Shapes | None:
    """None when they are wrong, or cannot be known."""
    listing = [name for name in SHAPE_OPTIONS[1:] if command.has(name)]
    if len(listing) > 1 or any(map(command.is_blank, SHAPE_OPTIONS)):
        return None
    text, option = command.get("input_shape"), next(iter(listing), None)
    if option == "input_shape_range":
        faults.add("atc-line-range-deprecated", ignored=text or None)
        text, option = re.sub(r"[][]", "", command.get(option).replace("],[", ";")), None
    elif re.search(r":\s*\[", text):
        faults.add("atc-line-shape-brackets", codes=["E10002"])
        text = command.options["input_shape"] = re.sub(r"\[([^][]*)\](?=;|$)", r"\1", text)
    elif text.endswith(";"):
        faults.add("atc-line-last-semicolon", codes=["E10002"])
        text = command.options["input_shape"] = text.rstrip(";")
    by_position = not option and ":" not in text and bool(re.search("-1|~", text))
    if by_position:
        text = ";".join(f"{at}:{dims}" for at, dims in enumerate(text.split(";")))
    entries, refused = read_entries(text, faults)
    if refused:
        return None
    if not option:
        return Shapes(entries, by_position=by_position)
    if not _opens_the_right_dims(command, option, entries, faults):
        return None
    profiles = _profiles(command, option, entries, faults)
    return Shapes(entries, option, tuple(profiles)) if profiles else None


def _opens_the_right_dims(command: Command, option: str, entries: Entries, faults: Faults) -> bool:
    if not entries:
        faults.add("atc-line-needs", codes=["E10004"], option=option, needed="--input_shape")
        return False
    if any("~" in dim for dims in entries.values() for dim in dims):
        faults.add("atc-line-range-with-profiles", codes=["E10040"], option=option)
        return False
    opened = {name: dims for name, dims in entries.items() if is_open(dims)}
    if option == IMAGE and command.get("input_format") not in ("", "NCHW", "NHWC"):
        faults.add("atc-line-needs", option=option, needed="--input_format=NCHW")
        return False
    places = open_places(command, option)
    if not opened:
        where = faults.say(f"atc.open-{option.replace('_', '-')}")
        faults.add("atc-line-nothing-open", option=option, where=where)
        for dims in entries.values() if len(entries) == 1 and option != DIMS else ():
            if option == BATCH or len(dims) == 4:
                dims[:] = ["-1" if at in places else dim for at, dim in enumerate(dims)]
                command.options["input_shape"] = write_entries(entries)
        return False
    for name, dims in opened.items() if option != DIMS else ():
        found = [at for at, dim in enumerate(dims) if dim == "-1"]
        if found != places or (option == IMAGE and len(dims) != 4):
            where = faults.say(f"atc.open-{option.replace('_', '-')}")
            entry = write_entries({name: dims})
            faults.add("atc-line-wrong-dim-open", option=option, entry=entry, where=where)
            return False
    if option == BATCH and (scalars := [name for name, dims in entries.items() if not dims]):
        faults.add("atc-line-scalar-with-batch", codes=["E10012"], input=scalars[0])
        return False
    return True


def _profiles(
    command: Command, option: str, entries: Entries, faults: Faults
) -> list[tuple[str, ...]] | None:
    typed = command.get(option)
    # Only an image size may hold spaces, and a batch size is set off by commas.
    text = re.sub(r"\s", "", typed).replace(";", "," if option == BATCH else ";")
    if text != (typed.replace(" ", "") if option == IMAGE else typed):
        faults.add("atc-line-profile-separators", option=option, right=text)
        command.options[option] = text
    groups = filter(None, text.split("," if option == BATCH else ";"))
    profiles = [tuple(group.split(",")) for group in groups]
    needed = {BATCH: 1, IMAGE: 2}.get(option) or sum(dims.count("-1") for dims in entries.values())
    for profile in profiles:
        shown = ",".join(profile)
        if not all(re.fullmatch("[0-9]{1,18}", size) for size in profile):
            faults.add("atc-line-profile-not-sizes", option=option, profile=shown)
            return None
        if len(profile) != needed:
            faults.add("atc-line-profile-length", option=option, profile=shown, needed=needed)
            return None
    distinct = list(dict.fromkeys(profiles))
    if len(distinct) < len(profiles):
        faults.add("atc-line-profile-repeated", codes=["E10039"], option=option)
        command.options[option] = write_profiles(option, distinct)
    shapes = Shapes(entries, option)
    most = _MOST_ON_950 if "950" in command.options.get("soc_version", "") else _MOST_PROFILES
    if len(distinct) < 2:
        faults.add("atc-line-one-profile", codes=["E10035"], option=option)
        if distinct:
            command.options["input_shape"] = write_entries(shapes.at(distinct[0]))
            del command.options[option]
        return None
    if len(distinct) > most:
        faults.add("atc-line-many-profiles", option=option, given=len(distinct), most=most)
    return distinct
