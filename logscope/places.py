"""Where patterns/ lies: inside the package when installed from a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

PATTERNS = next(p for p in (_PACKAGE / "patterns", _PACKAGE.parent / "patterns") if p.is_dir())
SCOPES = PATTERNS / "scopes"
MODEL = PATTERNS / "model"
CODES = PATTERNS / "codes"
TOOLS = PATTERNS / "tools"
TABLES = PATTERNS / "tables"
