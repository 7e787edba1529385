"""Local search: add, drop and swap columns while the cost falls."""

import numpy as np

from replication.bayes.problem import SAME_VALUE, Fit, MapProblem
from replication.checks import Floats, Indices
from replication.matrices.budget import BLAS_SPEED, GRACE
from replication.numerics import EPS, first_largest, largest

POOL = 128  # outside columns weighed in one round, or as many as the support has


def descend(problem: MapProblem, fit: Fit) -> Fit:
    """Descend from `fit`. A round from the empty support is taken whatever the budget.

    Each round makes one pass over the matrix to pick a pool of promising columns, and then works
    on the pool's Gram matrix alone. So memory does not grow as the support's size times N.
    """
    while not len(fit.support) or _round_work(problem, len(fit.support)) <= problem.work + GRACE:
        S, correlation = fit.support, problem.correlate(fit)
        promise = problem.change(problem.energy, correlation)
        promise[S] = np.inf
        pool = largest(-promise, _pool_size(problem, len(S)))
        problem.work -= _round_work(problem, len(S))
        cross = problem.gram(np.concatenate([S, pool]), pool)
        rows = fit.inverse_factor @ cross[: len(S)]
        energy = _remainder(problem.energy[pool] - (rows**2).sum(axis=0), problem.energy[pool])

        state = pool, rows, energy, correlation[pool]
        proposal = _add(problem, S, cross[len(S) :], *state)
        if len(proposal) == len(S) > 0:
            proposal = _drop_or_swap(problem, fit, *state)
        if np.array_equal(proposal, S):
            return fit
        better = problem.fit(proposal)
        if not better.value < fit.value - SAME_VALUE:
            return fit
        fit = better
    return fit


def _pool_size(problem: MapProblem, size: int) -> int:
    return min(max(POOL, size), problem.N - size)


def _round_work(problem: MapProblem, size: int) -> float:
    """The work of choosing a move from a support of this size."""
    columns = size + _pool_size(problem, size)
    return 20 * problem.N + problem.gram_work(columns) + columns**3 / BLAS_SPEED


def _add(
    problem: MapProblem,
    S: Indices,
    gram: Floats,
    pool: Indices,
    rows: Floats,
    energy: Floats,
    correlation: Floats,
) -> Indices:
    """S and the columns that forward selection adds, extending the Cholesky `rows` as it goes."""
    room = min(problem.cap - len(S), len(pool))
    added: list[int] = []
    rows = np.vstack([rows, np.empty((room, len(pool)))])
    noise = 64 * EPS * (correlation**2 / (1 + energy)).max(initial=0)
    for k in range(len(S), len(S) + room):
        change = problem.change(energy, correlation)
        change[added] = np.inf
        j = first_largest(-change)
        if change[j] > -SAME_VALUE - noise * bool(added):  # a small gain waits for a fresh residual
            break
        added.append(j)
        if energy[j] < 1e-12 * gram[j, j]:  # updates from so small a pivot would blow up
            break
        root = np.sqrt(1 + energy[j])
        rows[k] = (gram[j] - rows[:k, j] @ rows[:k]) / root
        correlation = correlation - rows[k] * ((problem.mean + correlation[j]) / root)
        energy = _remainder(energy - rows[k] ** 2, gram.diagonal())
    return np.concatenate([S, pool[added]])


def _drop_or_swap(
    problem: MapProblem, fit: Fit, pool: Indices, rows: Floats, energy: Floats, correlation: Floats
) -> Indices:
    """The support after the best move that removes a column, if any lowers the cost."""
    S, W, m = fit.support, fit.inverse_factor, problem.mean
    pivots = 1 / (W**2).sum(axis=0)  # of each column, had it been added last
    # pivots - 1, in a form that keeps its digits when the prior outweighs the data
    own = np.maximum(pivots * (W * (W @ problem.gram(S, S))).sum(axis=0), 0)
    own = np.where(pivots > 1.001, pivots - 1, np.minimum(own, 0.001))
    drop = -problem.change(own, pivots * fit.offset + m * own)
    if drop.min() < -SAME_VALUE:
        return np.delete(S, len(S) - 1 - first_largest(-drop[::-1]))
    V = W.T @ rows
    swap = drop[:, None] + problem.change(
        energy + V**2 * pivots[:, None], correlation + V * (pivots * (m + fit.offset))[:, None]
    )
    if swap.min(initial=0) >= -SAME_VALUE:
        return S
    leaving, entering = divmod(first_largest(-swap.ravel()), len(pool))
    return np.append(np.delete(S, leaving), pool[entering])


def _remainder(energy: Floats, whole: Floats) -> Floats:
    """Keep a difference of energies above its own rounding error."""
    return np.maximum(energy, 16 * EPS * whole)
