"""Branch and bound over the columns that screening left free.

The search extends a Cholesky factor one column at a time, and abandons a branch on either of two
bounds: the penalty alone is already too large, or the screening bound leaves no room to improve.
Its arithmetic cancels at high SNR, so it only nominates: each support that comes within rounding
error of the best is evaluated again by `MapProblem.fit`.
"""

from typing import NamedTuple

import numpy as np

from replication.bayes.problem import SAME_VALUE, Fit, MapProblem
from replication.bayes.screening import MAX_COLUMNS, screen
from replication.checks import Floats, Indices
from replication.compiled import WORK_PER_CALL, inner, kernel
from replication.numerics import EPS


class _Stack(NamedTuple):
    """The search's state, so that it can pause. Row d holds once d free columns are chosen."""

    energy: Floats  # of each free column, with the support so far factored out
    correlation: Floats  # of each free column with the residual
    bound: Floats  # the least value of any support that takes this column next
    factor: Floats  # the chosen column's row of the Cholesky factor
    value: Floats  # of the support so far
    penalty: Floats
    next_column: Indices  # the first that has not been tried
    chosen: Indices


def prove(problem: MapProblem, best: Fit) -> tuple[Fit, bool]:
    """The best support found, and whether the search proved that none within the cap is better."""
    if problem.cap == 0:
        return best, True
    kept, free, floor = screen(problem, best)
    n, max_depth = len(free), min(problem.cap - len(kept), len(free))
    if max_depth == 0:
        return best, True
    if n > MAX_COLUMNS or not problem.afford(problem.gram_work(n + len(kept))):
        return best, False
    root = best if len(kept) == len(best.support) else problem.fit(kept)
    best = root if root.value < best.value - SAME_VALUE else best

    # Good columns go first, so that the many branches without them are cut early.
    correlation = problem.correlate(root)[free]
    promise = problem.change(problem.energy[free], correlation).astype(np.float32)  # near ties tie
    order = np.argsort(promise, kind="stable")
    free = free[order]
    rows = root.inverse_factor @ problem.gram(kept, free)
    gram = problem.gram(free, free) - rows.T @ rows
    jitter = 4 * EPS * problem.cap * problem.energy[free]  # keeps every pivot positive

    stack = _Stack(
        energy=np.empty((max_depth, n)),
        correlation=np.empty((max_depth, n)),
        bound=np.empty((max_depth, n)),
        factor=np.empty((max_depth, n)),
        value=np.full(max_depth, root.value),
        penalty=np.full(max_depth, root.penalty),
        next_column=np.zeros(max_depth, np.intp),
        chosen=np.zeros(max_depth, np.intp),
    )
    stack.energy[0], stack.correlation[0] = gram.diagonal() + jitter, correlation[order]
    stack.bound[0] = -np.inf
    depth, proved = 0, True
    while depth >= 0:
        if problem.work <= 0:
            return best, False
        target = best.value - SAME_VALUE + _rounding_error(problem, root, best, floor)
        depth, size, work = _advance(
            gram,
            stack,
            depth,
            problem.charge,
            problem.mean,
            floor,
            target,
            min(problem.work, WORK_PER_CALL),
        )
        problem.work -= work
        if size:
            rival = problem.fit(np.concatenate([kept, free[stack.chosen[:size]]]))
            best = rival if rival.value < best.value - SAME_VALUE else best
            proved = proved and not _unresolved(problem, rival, best)
    return best, proved


def _unresolved(problem: MapProblem, rival: Fit, best: Fit) -> bool:
    """Whether huge, cancelling coefficients blur the rival's residual too much to rule it out."""
    blur = EPS * np.sqrt(problem.energy[rival.support]) @ np.abs(rival.offset)
    if blur < 1:  # below the noise
        return False
    least_residual = max(0.0, float(np.linalg.norm(rival.residual) - 4 * blur))
    return bool(rival.penalty + least_residual**2 < best.value)


def _rounding_error(problem: MapProblem, root: Fit, best: Fit, floor: float) -> float:
    """How far the search can overstate the value of a support that beats `best`."""
    # Cholesky is backward stable, so the error is that of z' B' B z under a rounding of B' B.
    mean = problem.cap * problem.mean**2
    z_squared = min(2 * (best.value + mean), 4 * (root.value + best.value + mean) / (1 + floor))
    spread = problem.energy.max() * (z_squared + problem.cap / (1 + floor))
    return 16 * EPS * problem.cap * (root.value + spread)


@kernel
def _advance(
    gram: Floats,
    stack: _Stack,
    d: int,
    charge: float,
    m: float,
    floor: float,
    target: float,
    max_work: float,
) -> tuple[int, int, float]:
    """Search on from depth d, and return (depth, size of a support below `target` or 0, work).

    Depth -1 means that no support is left.
    """
    energy, correlation, bound, factor, value, penalty, next_column, chosen = stack
    max_depth, n = energy.shape
    least_charge, work = charge + np.log1p(floor), 0.0
    while d >= 0 and work < max_work:
        c = next_column[d]
        while c < n and bound[d, c] >= target:
            c += 1
        if c == n:
            d -= 1
            continue
        next_column[d], chosen[d], size = c + 1, c, d + 1
        work += 30
        added_penalty = charge + np.log(1 + energy[d, c])
        new_value = value[d] + added_penalty + _fit_change(energy[d, c], correlation[d, c], m)
        can_grow = size < max_depth and c + 1 < n
        if can_grow and penalty[d] + added_penalty + least_charge < target:
            work += (n - c) * (d + 5)
            later = range(np.uint64(c + 1), np.uint64(n))  # unsigned, so that the loops vectorise
            scale = 1 / np.sqrt(1 + energy[d, c])
            pull, base = (m + correlation[d, c]) * scale, new_value + least_charge
            hopeful = False
            for j in later:
                w = gram[c, j]
                for above in range(d):
                    w -= factor[above, c] * factor[above, j]
                w = factor[d, j] = w * scale
                new_energy = energy[size, j] = max(energy[d, j] - w * w, floor)
                b = correlation[size, j] = correlation[d, j] - w * pull
                bound[size, j] = base + _fit_change(new_energy, b, m)  # if j is the last column
                hopeful |= bound[size, j] < target
            if size + 1 < max_depth:
                hopeful, slots = True, max_depth - size - 1
                all_gains = best_gain = 0.0  # of the columns after i; never positive
                for i in range(n - 1, c, -1):
                    change = _fit_change(floor, correlation[size, i], m)
                    bound[size, i] = base + change + max(all_gains, slots * best_gain)
                    all_gains += min(least_charge + change, 0.0)
                    best_gain = min(best_gain, least_charge + change)
            if hopeful:
                value[size], penalty[size] = new_value, penalty[d] + added_penalty
                next_column[size], d = c + 1, size
        if new_value < target:
            return d, size, work
    return d, 0, work


@inner
def _fit_change(energy: float, b: float, m: float) -> float:
    """The last term of `MapProblem.change`."""
    return (m * m * energy - b * (2 * m + b)) / (1 + energy)
