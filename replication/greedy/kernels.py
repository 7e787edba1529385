"""OMMP's rules for stopping, and the compiled loop that runs them on an array.

An atom is a column of A times its weight, and so has unit norm. With S the selected atoms and G
their Gram matrix, the fit x solves G x = A_S* y. The loop keeps x current through W, the inverse
of G's Cholesky factor.

The costly part is to score every atom. When x changes, the scores fall by that change times the
Gram rows of S. They are kept roughly, in single precision, with a bound on their error: wherever
that could matter, double precision decides. Rough scores are conjugated, so that A never is.
"""

import math
from typing import NamedTuple

import numpy as np

from replication.checks import Floats, Indices, Numbers
from replication.compiled import inner, kernel, shared
from replication.numerics import EPS, TIE, tie_level

REASONS = ("", "zero_residual", "l2", "linf", "max_iter", "exhausted")
UNFINISHED, ZERO_RESIDUAL, L2, LINF, MAX_ITER, EXHAUSTED = range(6)
MAX_GROWTH = 1e6  # a row of W with a larger squared norm is too inexact, and QR must take over
# Limits on the sum of |x|, over |y|. Past the first, an atom waits for an iteration in which it is
# the best. Past the second, rounding spoils the fit, and only the best atom may be worth that.
INFLATED, SPOILT = 1e4, 1e9
ROWS_PER_PASS = 8  # a pass over A costs little more for this many Gram rows than for one
TILE = 1024  # columns, so that a thin product stays in the nearest cache
ROUGH = 2.0**-23  # what one rounding in single precision can do to the gap between two scores


class Rule(NamedTuple):
    """The caller's options. An absent one is -1 (max_iter) or -inf (l2, linf)."""

    s: int
    max_iter: int
    l2: float
    linf: float


class Runs(NamedTuple):
    """Several signals, one in each row, and what their runs found."""

    signals: Numbers
    scales: Floats  # what each signal was divided by
    support: Indices
    x: Numbers
    norms: Floats  # of the residual, after each iteration
    sizes: Indices  # of the support, after each iteration
    iterations: Indices
    status: Indices


class Gram(NamedTuple):
    """In single precision: the rough scores that each atom would give as a signal."""

    A: Numbers  # the atoms
    rows: Numbers
    slots: Indices  # where each atom's row is in `rows`, or -1


# The rules. They also run as plain Python, in the other route.


@shared
def round_off(y_norm: float, x_sum: float) -> float:
    """How far rounding can move the residual of a fit whose |x| sums to this."""
    return 4 * EPS * (y_norm + min(x_sum, 1e7 * y_norm))  # a wild fit must not pass for exact


@shared
def stop_reason(
    rule: Rule, scale: float, iteration: int, norm: float, top: float, noise: float, room: int
) -> int:
    """The first reason to stop at this residual norm and top score, with `room` for more atoms."""
    if norm <= noise:
        return ZERO_RESIDUAL
    if norm <= rule.l2 / scale * (1 + TIE) + noise:
        return L2
    if top <= rule.linf / scale * (1 + TIE) + noise:
        return LINF
    if iteration == rule.max_iter:
        return MAX_ITER
    return UNFINISHED if room else EXHAUSTED


@shared
def has_drifted(norm: float, measured: float, growth: float) -> bool:
    """Whether updates since the residual last `measured` this much may have cost four digits."""
    return 1e4 * norm * norm < growth * measured * measured


# The compiled loop. Its helpers are flat, or numba would spend time on counting references.


@kernel
def pursue(
    rule: Rule,
    runs: Runs,
    A: Numbers,
    weights: Floats,
    gram: Gram,
    first_scores: Numbers,
    cancelled: Indices,
) -> None:
    """Run each signal to its end, from its rough scores. One that needs QR is left UNFINISHED.

    An iteration scores, selects and refits. `noise` is the round-off in the residual, `doubt` the
    gap below which two rough scores may be in the wrong order, and `growth` the largest |W[i]|².
    """
    signals, scales, supports, xs, norms, sizes, iterations, statuses = runs
    rough_A, rows, slots = gram
    (M, N), limit, is_whole = A.shape, supports.shape[1], slots[0] >= 0
    # The worst case for a sum of M products. A complex product takes four real ones.
    roundings = 8 + M * (3 if rows.itemsize == 8 else 1)

    atoms = np.empty((limit + 1, M), A.dtype)  # the support's, as rows, and one spare
    W = np.empty((limit + 1, limit + 1), A.dtype)
    products = np.empty(limit, A.dtype)  # of the spare row with the others
    scores = np.empty((1, N), rows.dtype)
    scored_x = np.empty(limit, A.dtype)  # the x that the scores are for
    base_x = np.empty(limit, A.dtype)  # the x at which they were last computed afresh
    factors = np.empty((ROWS_PER_PASS, M + 4), rows.dtype)  # for `_add_product`
    places = np.empty(M + 4, np.intp)

    for b in range(len(signals)):
        y, scale, support, x = signals[b], scales[b], supports[b], xs[b]
        iteration = k = used = 0 * b  # a literal 0 would have each helper compiled twice
        y_norm = norm = measured = base_norm = _residual(y, x, atoms, k)
        growth, noise, update_error = 1.0, round_off(y_norm, 0.0), 0.0
        for j in range(N):
            scores[0, j] = first_scores[b, j]
        for j in range(0 if is_whole else N):  # each signal fetches its own rows
            slots[j] = -1
        while not cancelled[0]:
            iterations[b], sizes[b, iteration], norms[b, iteration] = iteration, k, norm
            room = min(rule.s, limit - k)
            statuses[b] = stop_reason(rule, scale, iteration, norm, math.inf, noise, room)
            may_be_linf = rule.linf >= 0 and statuses[b] != ZERO_RESIDUAL and statuses[b] != L2
            if statuses[b] != UNFINISHED and not may_be_linf:
                break  # no score could change that

            # Score: fetch any Gram rows that are missing, and apply the change in x.
            for i in range(k):
                while slots[support[i]] < 0:
                    count = _choose_rows(gram, used, support, k, scores, factors)
                    _correlate(factors, rough_A, places, rows[used : used + count])
                    used += count
            moved = 0.0
            for i in range(k):
                step, scored_x[i] = scored_x[i] - x[i], x[i]
                places[i], factors[0, i] = slots[support[i]], step.conjugate()
                moved += abs(x[i] - base_x[i])  # multiplies the error of the Gram rows
                update_error += (k + 8) * abs(step) + norm  # in units of one rounding
            _add_product(factors, rows, places, k, scores)
            doubt = 2 * noise + ROUGH * (roundings * (base_norm + moved) + update_error)

            # Select, from exact scores if the rough ones leave any doubt.
            top = 0.0
            for taken in range(k, k + max(room, 1)):
                atom, score, rivals = _best(scores, support, taken, doubt)
                if rivals > 1 or score < doubt or abs(score - rule.linf / scale) < doubt:
                    residual_norm = _residual(y, x, atoms, k)
                    if rivals > 4 + N // 16 and base_norm + moved > 2 * residual_norm:
                        # A pass over A costs less than settling among so many. The error is
                        # relative to the base, so make this residual the base.
                        for m in range(M):
                            factors[0, m] = atoms[k, m].conjugate()
                        _correlate(factors, rough_A, places, scores)
                        for i in range(k):
                            base_x[i] = x[i]
                        base_norm, moved, update_error = residual_norm, 0.0, 0.0
                        doubt = 2 * noise + ROUGH * roundings * base_norm
                        score = _best(scores, support, taken, doubt)[1]
                    atom, score = _settle(
                        A, weights, atoms[k], scores, support[:taken], score - doubt, y_norm
                    )
                top = max(top, score)
                if room:
                    support[taken] = atom
            statuses[b] = stop_reason(rule, scale, iteration, norm, top, noise, room)
            if statuses[b] != UNFINISHED or top < 16 * noise:
                break  # finished, or left to QR because the scores are so faint

            # Refit. The norm is updated too, and measured only when that may be too inexact.
            energy, x_sum = norm * norm, 0.0
            for _ in range(room):
                atom, overlap, length = support[k], 0.0, 0.0
                weight = weights[atom]
                for m in range(M):
                    atoms[k, m] = entry = A[m, atom] * weight
                    overlap, length = overlap + entry.conjugate() * y[m], length + _square(entry)
                pivot = max(length - _project(atoms, W, k, products), EPS)
                fall, new_growth, x_sum = _append(overlap, pivot, products, k, W, x)
                energy, growth = energy - fall, max(growth, new_growth)
                scored_x[k] = base_x[k] = 0
                k += 1
            if not growth < MAX_GROWTH or x_sum > INFLATED * y_norm:
                break  # left to QR, because the atoms are nearly dependent
            norm, noise = math.sqrt(max(energy, 0.0)), round_off(y_norm, x_sum)
            if abs(norm - rule.l2 / scale) < 1e4 * noise or has_drifted(norm, measured, growth):
                norm = measured = _residual(y, x, atoms, k)
                if norm > noise or growth > 100:  # the residual's fit undoes the updates' rounding
                    _project(atoms, W, k, products)
                    for i in range(k):
                        x[i] += W[k, i]
                    norm = measured = _residual(y, x, atoms, k)
            iteration += 1


# The fit, in double precision. The first k rows of `atoms` are the support's, and row k holds the
# vector in hand: the next atom, or the residual.


@inner
def _square(value: complex) -> float:
    return (value * value.conjugate()).real


@inner
def _residual(y: Numbers, x: Numbers, atoms: Numbers, k: int) -> float:
    """Put y less its fit in atoms[k], and return its norm."""
    for m in range(len(y)):
        atoms[k, m] = y[m]
    for i in range(k):
        coefficient = x[i]
        for m in range(len(y)):
            atoms[k, m] -= coefficient * atoms[i, m]
    energy = 0.0
    for m in range(len(y)):
        energy += _square(atoms[k, m])
    return math.sqrt(energy)


@inner
def _project(atoms: Numbers, W: Numbers, k: int, products: Numbers) -> float:
    """Fit atoms[k] by the support, from these inner products, into W[k]. Returns its energy."""
    energy = 0.0
    for i in range(k):
        product = 0.0
        for m in range(atoms.shape[1]):
            product += atoms[i, m].conjugate() * atoms[k, m]
        products[i], W[k, i] = product, 0
    for i in range(k):
        w = 0.0
        for j in range(i + 1):
            w += W[i, j] * products[j]
        for j in range(i + 1):
            W[k, j] += W[i, j].conjugate() * w
        energy += _square(w)
    return energy


@inner
def _append(
    overlap: complex, pivot: float, products: Numbers, k: int, W: Numbers, x: Numbers
) -> tuple[float, float, float]:
    """Extend W and x by the atom just projected, at a squared distance `pivot` from the span.

    `overlap` is its product with y. Returns the fall in |residual|², |W[k]|² and the sum of |x|.
    """
    score, growth, x_sum = overlap, 0.0, 0.0
    for i in range(k):
        score -= products[i].conjugate() * x[i]
    W[k, k], x[k] = -1, 0
    step, to_row = score / pivot, -1 / math.sqrt(pivot)  # W[k] turns from its fit into its row
    for i in range(k + 1):
        x[i] -= step * W[k, i]
        W[k, i] = to_row * W[k, i].conjugate()
        growth, x_sum = growth + _square(W[k, i]), x_sum + abs(x[i])
    return (step * score.conjugate()).real, growth, x_sum


# The scores.


@inner
def _add_product(X: Numbers, rows: Numbers, places: Indices, k: int, out: Numbers) -> None:
    """out += X[: len(out), :k] @ rows[places[:k]], where most of the time goes.

    BLAS would first copy the rows, which takes longer than so thin a product.
    """
    count, N = out.shape
    for i in range(k, k + 4):  # four rows at a time halve the traffic to memory, so pad with zeros
        places[i] = places[0]
        for v in range(count):
            X[v, i] = 0
    for start in range(0, N, TILE):
        tile = range(np.uint64(start), np.uint64(min(start + TILE, N)))  # unsigned, to vectorise
        for i in range(0, k, 4):
            p, q, r, s = places[i], places[i + 1], places[i + 2], places[i + 3]
            for v in range(count):
                a, b, c, d = X[v, i], X[v, i + 1], X[v, i + 2], X[v, i + 3]
                for j in tile:
                    out[v, j] += a * rows[p, j] + b * rows[q, j] + c * rows[r, j] + d * rows[s, j]


@inner
def _correlate(vectors: Numbers, A: Numbers, places: Indices, out: Numbers) -> None:
    """Put the rough scores of a few conjugated vectors in `out`, with one pass over A."""
    for m in range(len(A)):
        places[m] = m
    for v in range(len(out)):
        for j in range(out.shape[1]):
            out[v, j] = 0
    _add_product(vectors, A, places, len(A), out)


@inner
def _best(scores: Numbers, support: Indices, k: int, doubt: float) -> tuple[int, float, int]:
    """The best atom outside support[:k], its rough score, and how many are within `doubt` of it."""
    for i in range(k):
        scores[0, support[i]] = 0  # as they are, or will be once these atoms are fitted
    bits = np.int32(0)
    for j in range(scores.shape[1]):  # floats order as their bits do, and only that vectorises
        bits = max(bits, np.float32(_square(scores[0, j])).view(np.int32))
    top = math.sqrt(np.int32(bits).view(np.float32))
    least, last, count = np.float32(max(top - doubt, 0.0) ** 2), np.int32(0), np.int32(0)
    for j in range(scores.shape[1]):
        reaches = np.int32(_square(scores[0, j]) >= least)
        last, count = max(last, np.int32(j * reaches)), np.int32(count + reaches)
    return int(last), float(top), int(count)


@inner
def _settle(
    A: Numbers,
    weights: Floats,
    residual: Numbers,
    scores: Numbers,
    taken: Indices,
    level: float,
    y_norm: float,
) -> tuple[int, float]:
    """The atom to select among those whose rough scores reach the level, and the top score."""
    atom, top, least = 0, 0.0, max(level, 0.0) ** 2
    for j in range(len(weights) - 1, -1, -1):  # downwards, so that the lowest of a tie comes last
        if _square(scores[0, j]) >= least and j not in taken:
            total = 0.0
            for m in range(len(residual)):
                total += (A[m, j] * weights[j]).conjugate() * residual[m]
            top = max(top, abs(total))
            if abs(total) >= tie_level(top, 4 * EPS * y_norm):
                atom = j
    return atom, top


@inner
def _choose_rows(
    gram: Gram, used: int, support: Indices, k: int, scores: Numbers, out: Numbers
) -> int:
    """Give slots to atoms of the support that lack one, and then to those that last scored best.

    They are the likeliest to come next. `out` gets the atoms, conjugated. Returns their number.
    """
    A, rows, slots = gram
    count, may_guess = 0, used + len(out) + len(support) <= len(rows)  # leave room for the support
    while count < len(out):
        atom, best = -1, -1.0
        for i in range(k):
            atom = support[i] if slots[support[i]] < 0 else atom
        if atom < 0 and may_guess:
            for j in range(len(slots)):
                if _square(scores[0, j]) > best and slots[j] < 0:
                    atom, best = j, _square(scores[0, j])
        if atom < 0:
            break
        slots[atom] = used + count
        for m in range(len(A)):
            out[count, m] = A[m, atom].conjugate()
        count += 1
    return count
