"""Faults planted in notebook 26 must change its verdicts."""

from functools import partial

import pytest

from replication import joint
from replication.joint import divergence


@pytest.fixture
def run(run_notebook):
    sizes = {"d": 8, "k": 3, "m": 2, "ns": [5, 20], "harder": [[6, 2, 1, 0, 5, 40]]}
    return partial(run_notebook, "26_best_possible", settings=[[20, 16, 8, 0, 22, 48]], **sizes)


def test_the_ceiling_notices_a_likelihood_that_ignores_the_noise(run, monkeypatch):
    claim, right = "R-ceiling", divergence.swap_log_likelihoods
    assert run(until=claim, trials=20)[claim] == "supported"
    monkeypatch.setattr(divergence, "swap_log_likelihoods", lambda Phi, Y, k, _: right(Phi, Y, k))
    assert run(until=claim, trials=20)[claim] == "refuted"


def test_the_gap_notices_a_search_that_wastes_samples(run, monkeypatch):
    def wasteful(Phi, Y, k, noise_var=0.0):
        used = max(1, 3 * len(Y) // 4)
        return right(Phi[:used], Y[:used], k, noise_var=noise_var)

    claim, right = "R-ml-near-ceiling", joint.ml_support
    assert run(until=claim, trials=60)[claim] == "supported"
    monkeypatch.setattr(joint, "ml_support", wasteful)
    assert run(until=claim, trials=150)[claim] == "refuted"
