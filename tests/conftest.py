import signal

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts a background job with these ignored, and nohup with SIGHUP. Children inherit that.
for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in (
        "ASCEND_PROCESS_LOG_PATH",
        "ASCEND_WORK_PATH",
        "FORCE_COLOR",
        "NO_COLOR",
        "ASCEND_HOME_PATH",
        "LOGSCOPE_PATTERNS",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
