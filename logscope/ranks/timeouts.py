"""How long a rank has waited when it gives up."""

DEFAULT_TIMEOUTS = {"CONNECT": 120, "EXEC": 1836}  # seconds, by HCCL_*_TIMEOUT
TIMED_WAITS = {"link": "CONNECT", "notify": "EXEC", "task": "EXEC"}
