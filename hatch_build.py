"""Put the parse of our TOML files into the wheel, whose users may not be able to cache it."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ParsePatterns(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        cache = runpy.run_path(f"{self.root}/logscope/toml_cache.py")
        readers = {"": "rules_in", "codes": "codes_in", "scopes": "tables_in", "tools": "tables_in"}
        for folder, reader in readers.items():
            cache[reader](Path(self.root, "patterns", folder))
        cache["files_in"](Path(self.root, "logscope", "messages"))
