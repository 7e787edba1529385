"""Two estimators that refine the coordinates' variances, with one pass over the data a step."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from replication import checks
from replication.checks import Floats, Indices
from replication.joint.data import top_k
from replication.joint.likelihood import Likelihood
from replication.numerics import largest

DEAD = 1e-4  # M-SBL drops a column whose variance falls this far below the k-th largest
STEP = 0.8  # of a full scoring step; the rest keeps every variance positive and damps swings


def msbl_support(
    Phi: ArrayLike, Y: ArrayLike, k: int, *, noise_var: float = 0.0, passes: int = 100
) -> Indices:
    """Estimate the common support by M-SBL (Wipf and Rao).

    Parameters
    ----------
    Phi : (n, m, d) or (m, d) real array
        One matrix for each sample, or one that all share; then Y is read only once. Each column
        is scaled to unit mean energy over the samples, so coordinates are ranked by the energy
        that they add to the measurements.
    Y : (n, m) real array
        The measurements of each sample, in any units.
    k : int
        Size of the support, from 1 to d - 1.
    noise_var : float
        Variance of each entry of the noise, in the units of Y squared.
    passes : int
        Number of iterations.

    Returns
    -------
    (k,) array
        Sorted indices. Ties go to the lowest index, and all-zero data give an empty array.
    """
    return support_after(msbl_iterates(Phi, Y, k, noise_var=noise_var), passes, k)


def scoring_support(
    Phi: ArrayLike, Y: ArrayLike, k: int, *, noise_var: float = 0.0, passes: int = 10
) -> Indices:
    """Estimate the common support by a few projected Fisher-scoring steps (ours; notebook 20).

    It needs about as few samples as M-SBL, with far fewer passes over the data. The
    parameters and the result are as in `msbl_support`, but each sample needs its own matrix.
    """
    return support_after(scoring_iterates(Phi, Y, noise_var=noise_var), passes, k)


def support_after(iterates: Iterator[Floats], passes: int, k: int) -> Indices:
    """The k best coordinates after this many passes."""
    passes = checks.integer(passes, "passes")
    scores = next(iterates)
    k = checks.integer(k, "k", 1, len(scores) - 1)
    for _ in range(passes - 1):
        scores = next(iterates)
    return top_k(scores, k)


def msbl_iterates(
    Phi: ArrayLike, Y: ArrayLike, k: int, *, noise_var: float = 0.0
) -> Iterator[Floats]:
    """M-SBL's variances (d,) after each pass, without end, as shares of the energy of Y.

    The update is MacKay's fixed point, gamma <- gamma Q / S, from equal variances.
    """
    data = Likelihood(Phi, Y, noise_var, may_share=True)
    k = checks.integer(k, "k", 1, data.d - 1)
    gamma = np.full(len(data.columns), 1 / data.d)
    while True:
        for _ in range(4):  # on a small problem, dropping columns costs as much as a pass
            Q, S, _ = data.sums(gamma)
            gamma = gamma * Q / S
            yield _in_place(gamma, data)
        gamma[gamma < 1e-100] = 0.0  # subnormal numbers are slow
        if len(gamma) > k:
            alive = int(np.count_nonzero(gamma >= DEAD * np.partition(gamma, -k)[-k]))
            if (kept := alive + -alive % 16) < len(gamma):  # a multiple of 16 suits vector loops
                data.keep(wanted := largest(gamma, kept))
                gamma = gamma[wanted]


def scoring_iterates(Phi: ArrayLike, Y: ArrayLike, *, noise_var: float = 0.0) -> Iterator[Floats]:
    """Scores (d,) after each pass, without end: variances before they are cut off at zero."""
    return fisher_scoring(Likelihood(Phi, Y, noise_var))


def fisher_scoring(data: Likelihood) -> Iterator[Floats]:
    """`scoring_iterates`, on data that are already scaled.

    Each pass fits the overall scale of gamma, takes Fisher's step (Q - S) / F in every coordinate
    at once, and projects on the non-negative vectors that keep the fitted scale.
    """
    gamma = np.full(len(data.columns), max(1 - data.noise_share, 0.01) / data.d)
    while True:
        Q, S, F = data.sums(gamma)
        if not Q.any():
            yield np.zeros(data.d)
            continue
        scale = (gamma @ Q) / (gamma @ S)
        gamma = scale * gamma
        scores = gamma + (Q - scale * S) / F
        # Project in the metric F: lower each score by shift S / F until the positive ones have
        # the same S-weighted sum as gamma. That undoes the overshoot of moving all at once.
        order = (-scores * F / S).argsort()
        shifts = ((scores * S)[order].cumsum() - gamma @ S) / (S * S / F)[order].cumsum()
        scores -= shifts.max() * S / F
        yield _in_place(scores, data, scores.min() - 1)
        gamma += STEP * (np.maximum(scores, 0) - gamma)


def _in_place(values: Floats, data: Likelihood, others: float = 0.0) -> Floats:
    """`values` at the original indices of the columns in use, and `others` elsewhere."""
    full = np.empty(data.d)
    full[:], full[data.columns] = others, values
    return full
