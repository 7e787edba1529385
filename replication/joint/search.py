"""Maximum likelihood over the supports of size k, by local search (ours; notebook 26)."""

import heapq
import math

import numpy as np
from numpy.typing import ArrayLike

from replication.checks import Floats, Indices
from replication.joint.data import blocks, check_data
from replication.joint.iterative import fisher_scoring, support_after
from replication.joint.likelihood import Likelihood
from replication.joint.swaps import swap_gains
from replication.numerics import EPS, largest, magnitude, tie_level

BRANCHES = 20  # swaps of each support that are kept for a later visit


def ml_support(Phi: ArrayLike, Y: ArrayLike, k: int, *, noise_var: float = 0.0) -> Indices:
    """Search for the most likely support, if all non-zero entries are normal with one variance.

    That variance is fitted, so any units serve. This is a local search: it starts from
    `scoring_support` and swaps one index at a time, so it can miss the most likely support.

    The parameters and the result are as in `scoring_support`, except that the columns of Phi keep
    their relative sizes. If the coordinates' variances differ widely, use that function instead.
    """
    Phi, Y = check_data(Phi, Y)
    data = Likelihood(Phi, Y, noise_var)
    start = support_after(fisher_scoring(data), passes=10, k=k)
    if not 0 < len(start) < len(data.columns):  # zero data, or no distinct column to swap in
        return start
    Phi = Phi.take(data.columns, axis=2)
    Phi /= magnitude(Phi, "Phi")
    noise = data.noise_share / Y.shape[1]
    return data.columns[_search(Phi, data.Y, noise, np.searchsorted(data.columns, start))]


def _search(Phi: Floats, Y: Floats, noise: float, best: Indices) -> Indices:
    """Visit the most promising neighbour of any support visited so far, even if it is downhill.

    Stop after `patience` visits without a new record, or when all that wait lie `depth` below it.
    """
    # Few samples for many columns make false summits common, and visits cheap.
    patience = np.clip(15 * Phi.shape[2] / len(Y), 20, 200)
    depth = 1 + math.log(patience)
    waiting, seen = [(-math.inf, tuple(best))], {tuple(best)}  # a heap: the likeliest comes first
    record, failures = -math.inf, 0
    while waiting and -waiting[0][0] > record - depth and failures < patience:
        _, indices = heapq.heappop(waiting)
        support = np.array(indices)
        value, gains = _visit(Phi, Y, noise, support)
        failures += 1
        if tie_level(value) > record:
            best, record, failures = support, value, 0
        hopeful = int(np.count_nonzero(gains > record - depth - value))
        for swap in largest(gains.ravel(), min(BRANCHES, hopeful)).tolist():
            out, new = divmod(swap, gains.shape[1])
            neighbour = tuple(sorted([*indices[:out], new, *indices[out + 1 :]]))
            if neighbour not in seen:
                seen.add(neighbour)
                heapq.heappush(waiting, (-value - gains[out, new], neighbour))
    return best


def _visit(Phi: Floats, Y: Floats, noise: float, support: Indices) -> tuple[float, Floats]:
    """The log-likelihood of a support at its fitted variance, and the gains (k, d) of its swaps."""
    # Along the eigenvectors of Phi_S Phi_S^T, the entries of y are independent.
    columns = Phi.take(support, axis=2)
    spectrum, axes = np.linalg.eigh(columns @ columns.mT)
    spectrum[spectrum < len(support) * EPS * spectrum[:, -1:]] = 0.0
    rotated = (Y[:, None] @ axes)[:, 0]
    variance = _fit_variance(spectrum.ravel(), rotated.ravel() ** 2, noise)
    deviations = np.sqrt(variance * spectrum + noise)
    whiten, white_y = axes.mT * (math.sqrt(variance) / deviations[:, :, None]), rotated / deviations

    gains = np.zeros((len(support), Phi.shape[2]))
    for part in blocks(Phi, repeats=len(support)):
        gains += swap_gains(whiten[part] @ Phi[part], white_y[part], support, group=16).sum(axis=0)
    gains[:, support] = -np.inf
    return -np.log(deviations).sum() - (white_y**2).sum() / 2, gains


def _fit_variance(spectrum: Floats, squares: Floats, noise: float) -> float:
    """The likeliest v, by Fisher scoring, if each square has mean v * spectrum + noise."""
    scale = spectrum.mean() or 1.0
    spectrum, variance = spectrum / scale, float(squares.mean())
    for _ in range(6):
        weights = spectrum / (variance * spectrum + noise) ** 2
        fitted = float(weights @ (squares - noise) / (weights @ spectrum or 1.0))
        earlier, variance = variance, max(fitted, 1e-3 * noise)
        if math.isclose(variance, earlier, rel_tol=1e-4):
            break
    return variance / scale
