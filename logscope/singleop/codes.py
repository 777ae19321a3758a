"""The error codes that atc would give for a fault. atc does not notice unlisted faults."""

# CANN 8.1 numbers E13014 as E19014.
_FAULTS = {
    "E10025": (
        "encoding", "bytes-not-utf8", "comment", "trailing-comma", "comma-missing",
        "odd-character", "not-json-spelling", "json-invalid", "json-cut-short",
    ),
    "E10026": ("not-an-array", "op-missing"),
    "E10027": (
        "dtype-unknown", "format-unknown", "placeholder-half", "output-absent",
    ),
    "E10029": ("attr-name-empty",),
    "E10032": ("key-missing", "value-wrong-kind"),
    "E13006": ("const-dtype",),
    "E13006 E10030": ("attr-type-unknown",),
    "E13014 E19014": (
        "unknown-rank-mixed", "unknown-rank-range", "range-count", "range-not-pair",
        "too-few-tensors",
    ),
    "E14001": ("name-repeated",),
}  # fmt: skip
_CODES = {fault: codes for codes, faults in _FAULTS.items() for fault in faults}


def atc_codes(fault_id: str) -> list[str]:
    return _CODES.get(fault_id, "").split()
