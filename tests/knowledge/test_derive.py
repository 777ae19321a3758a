"""Facts worked out from a line's figures."""

import pytest

from logscope.knowledge.derive import free_share, memory_budget


def budget(asked, allocated, reserved, free):
    sizes = {"asked": asked, "allocated": allocated, "reserved": reserved, "free": free}
    return memory_budget({"total": "64.00 GiB"} | sizes)


@pytest.mark.parametrize(
    ("sizes", "derived"),
    [
        (("100.00 GiB", "1.00 GiB", "1.00 GiB", "60.00 GiB"), {"excess": "36.00 GiB"}),
        (("20.00 MiB", "10.00 GiB", "12.00 GiB", "0 bytes"), {"elsewhere": "52.00 GiB"}),
        (("2.00 GiB", "50.00 GiB", "61.00 GiB", "512.00 MiB"), {"idle": "11.00 GiB"}),
        (("2.00 GiB", "60.00 GiB", "61.00 GiB", "512.00 MiB"), {}),
        # Freeing what others hold would still not make room.
        (("50.00 GiB", "30.00 GiB", "30.00 GiB", "14.00 GiB"), {}),
        (("1.2.3 GiB", "1.00 GiB", "1.00 GiB", "1.00 GiB"), {}),
        (("2.00 parsecs", "1.00 GiB", "1.00 GiB", "1.00 GiB"), {}),
    ],
)
def test_memory_budget_says_only_what_the_figures_show(sizes, derived):
    assert budget(*sizes) == derived


@pytest.mark.parametrize(
    ("free", "total", "derived"),
    [("31.9", "64", {"share": "0.49"}), ("2", "64", {}), ("1", "0", {}), (".", "64", {})],
)
def test_free_share_rounds_down(free, total, derived):
    assert free_share({"free": free, "total": total}) == derived
