"""recovery_curve on the user's own models and estimators."""

from functools import partial, wraps
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import cholesky, toeplitz

from replication import closed_form_support, msbl_support, recovery_curve, scoring_support
from replication.joint import draw_problem, predicted_n50, scoring_iterates
from replication.joint.model import DISTRIBUTIONS, LAWS


def correlated(d, k, m, n, seed):
    p = draw_problem(d, k, m, n, seed=seed)
    Phi = p.Phi @ cholesky(toeplitz(0.8 ** np.arange(d)))
    Y = np.einsum("jak,jk->ja", Phi[:, :, p.support], p.X)
    return SimpleNamespace(Phi=Phi, Y=Y, support=p.support[::-1].tolist())


def test_correlated_columns_defeat_the_closed_form_and_not_scoring():
    curve = partial(recovery_curve, 40, 5, 2, [800], trials=30, seed=0, draw=correlated)
    assert curve().probability < 0.2 and curve(estimator=scoring_support).probability > 0.9
    assert curve().missed == curve().false_alarms > 0.8


def test_heavy_tailed_samples_cost_the_closed_form_successes():
    def heavy_tailed(d, k, m, n, seed):
        p = draw_problem(d, k, m, n, seed=seed)
        return SimpleNamespace(Phi=p.Phi, Y=p.Y * seed.standard_t(2, (n, 1)), support=p.support)

    curve = partial(recovery_curve, 20, 3, 2, [300], trials=60, seed=0)
    assert curve(draw=heavy_tailed).probability < curve(draw=draw_problem).probability - 0.3


def test_a_threshold_finds_a_support_of_unknown_size():
    def any_size(d, k, m, n, seed):
        return draw_problem(d, seed.integers(1, k + 1), m, n, seed=seed)

    def threshold(Phi, Y, k):
        scores = next(scoring_iterates(Phi, Y))
        return np.flatnonzero(scores > 0.3 * scores.max())

    options = {"trials": 30, "seed": 0, "draw": any_size, "estimator": threshold}
    curve = recovery_curve(20, 4, 2, [5, 1000], **options)
    assert curve.missed[0] > 0.5 and curve.false_alarms[0] > 0.5 and curve.probability[1] > 0.9


def test_errors_are_counted_at_each_n():
    def fixed(d, k, m, n, seed):
        return SimpleNamespace(Phi=np.ones((n, m, d)), Y=seed.random((n, m)), support=[2, 1])

    def estimator(Phi, Y, k):
        return [[], [1], [2, 1], [0, 1, 2, 5], [3, 4, 2]][len(Y) - 1]

    curve = recovery_curve(6, 2, 2, range(1, 6), trials=3, seed=0, estimator=estimator, draw=fixed)
    assert curve.missed.tolist() == [2, 1, 0, 0, 1]
    assert curve.false_alarms.tolist() == [0, 0, 0, 2, 2]
    assert curve.probability.tolist() == [0, 0, 1, 0, 0]


def test_a_draw_may_share_one_matrix():
    def shared(d, k, m, n, seed):
        Phi = seed.standard_normal((m, d))
        return SimpleNamespace(
            Phi=Phi, Y=seed.standard_normal((n, k)) @ Phi.T[:k], support=range(k)
        )

    curve = recovery_curve(20, 3, 8, [4, 50], trials=5, seed=0, estimator=msbl_support, draw=shared)
    assert curve.probability[1] == 1


@pytest.mark.parametrize("matrix", LAWS)
@pytest.mark.parametrize("prior", LAWS)
def test_every_law_is_drawn_unless_the_simulator_knows_it(prior, matrix):
    curve = partial(recovery_curve, 8, 2, 3, [5, 20, 60], trials=20, seed=0)
    laws = {"prior": prior, "matrix": matrix}
    if matrix == "gaussian" and prior in DISTRIBUTIONS:
        assert curve(**laws).missed is curve(**laws).false_alarms is None
    else:
        by_hand = curve(draw=partial(draw_problem, **laws), estimator=closed_form_support)
        np.testing.assert_array_equal(curve(**laws).per_trial, by_hand.per_trial)
    if prior not in DISTRIBUTIONS:
        with pytest.raises(ValueError, match="prior must be one of 'gaussian', 'rademacher', not"):
            predicted_n50(100, 10, 2, prior=prior)


def returning(**changes):
    fields = {"Phi": np.ones((3, 2, 6)), "Y": np.ones((3, 2)), "support": [0, 1]} | changes
    return lambda d, k, m, n, seed: SimpleNamespace(**fields)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (draw_problem(6, 2, 2, 3, seed=0), "draw must be a function of .*, not a Problem$"),
        (lambda d, k, m, n: None, "draw must be a function of.*'seed'"),
        (lambda d, k, m, n, seed: (1, 2, 3), "draw must return.*its tuple has no .Phi"),
        (returning(Phi=np.ones((2, 2, 6))), r"draw's Phi must have shape .*\(3, 2, 6\)"),
        (returning(Phi=np.ones((3, 6, 2))), "draw's Phi must have shape"),
        (returning(Phi=None), "draw's Phi must hold numbers"),
        (returning(Y=np.ones((2, 3))), r"draw's Y must have shape .*\(3, 2\)"),
        (returning(Y=np.full((3, 2), np.nan)), "draw's Y must be finite"),
        (returning(support=[0, 6]), r"draw's support must be .* from 0 to 5, not \[0, 6\]"),
        (returning(support=np.arange(6) < 2), "draw's support must be a list of integers"),
        (returning(support=[1, 1]), "draw's support must hold distinct"),
    ],
)
def test_a_bad_draw_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        recovery_curve(6, 2, 2, [3], trials=1, seed=0, draw=draw)


def test_an_estimator_that_takes_no_k_is_refused():
    def without_k(Phi, Y):
        return [0]

    curve = partial(recovery_curve, 6, 2, 2, [3], trials=1, seed=0)
    with pytest.raises(ValueError, match=r"estimator must be a function of \(Phi, Y, k\): too"):
        curve(estimator=without_k)
    decorated = wraps(without_k)(lambda Phi, Y, k: without_k(Phi, Y))
    assert curve(estimator=decorated).missed >= 1


@pytest.mark.filterwarnings("error")
def test_a_draw_that_ignores_its_seed_is_noticed():
    def stuck(d, k, m, n, seed):
        return draw_problem(d, k, m, n, seed=0)

    curve = partial(recovery_curve, 6, 2, 2, [3], seed=0)
    curve(trials=2, draw=draw_problem)
    curve(trials=1, draw=stuck)
    with pytest.warns(UserWarning, match="the same Y in every trial") as caught:
        curve(trials=2, draw=stuck)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "option",
    [{"noise_var": 1}, {"prior": "rademacher"}, {"matrix": "rademacher"}, {"variances": [1, 2]}],
)
def test_options_that_a_draw_would_ignore_are_refused(option):
    with pytest.raises(ValueError, match="draw replaces"):
        recovery_curve(6, 2, 2, [3], trials=1, seed=0, draw=draw_problem, **option)
