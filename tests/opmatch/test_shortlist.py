"""Among hundreds of models, the shortlist gives the verdict of comparing them all."""

import random

import pytest
from oplogs import Log, diff, op, tensor


@pytest.mark.parametrize("seed", range(6))
def test_the_shortlist_holds_the_closest_model(seed, monkeypatch):
    rng = random.Random(seed)

    def any_op():
        def one():
            shape = [rng.randint(1, 9) for _ in range(rng.choice((2, 2, 3)))]
            return tensor(dtype=rng.choice((0, 1, 1)), shape=shape)

        return op(inputs=[one(), one()], outputs=[one()], attrs=f"axis = {rng.randint(0, 1)}")

    log = Log()
    for number in range(300):
        log.load(any_op(), path=f"ops/{number}.om")
    for _ in range(8):
        log.call(any_op()).refuse()

    def verdicts():
        failures = diff(log).failures
        return [(one.models, [(d.where, d.field) for d in one.differences]) for one in failures]

    shortlisted = verdicts()
    monkeypatch.setattr("logscope.opmatch.replay._MANY_MODELS", 10**9)
    assert len(shortlisted) == 8
    assert [(n, len(found)) for n, found in shortlisted] == [(n, len(f)) for n, f in verdicts()]
