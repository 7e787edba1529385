"""Orthogonal multi matching pursuit: its rules for stopping, and its compiled loop for arrays.

An atom is a column of A times its weight, and so has unit norm. With S the selected atoms and G
their Gram matrix, the fit x solves G x = A_S* y. The loop keeps x current through W, the inverse
of G's Cholesky factor.

The costly part is to score every atom. When x changes, the scores fall by that change times the
Gram rows of S. They are kept roughly, in single precision, with a bound on their error: wherever
that could matter, double precision decides. Rough scores are conjugated, so that A never is.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from replication.arrays import Floats, Indices, Numbers
from replication.compiled import in_place, in_place_kernel, shared, step
from replication.numerics import EPS, TIE, tie_level

REASONS = ("", "zero_residual", "l2", "linf", "max_iter", "exhausted")
UNFINISHED, ZERO_RESIDUAL, L2, LINF, MAX_ITER, EXHAUSTED = range(6)  # in the order of testing
MAX_GROWTH = 1e6  # a row of W with a larger squared norm is too inexact, and QR must take over
INFLATED = 1e4  # likewise if the sum of |x| exceeds this many times |y|
ROWS_PER_PASS = 8  # a pass over A costs little more for this many Gram rows than for one
TILE = 1024  # columns, so that a thin product stays in the nearest cache
UNSCORED = math.inf  # stands for a top score that is not yet known
ROUGH = 2.0**-23  # what one rounding in single precision can do to the gap between two scores


class Rule(NamedTuple):
    """The caller's options. An absent one is -1 (max_iter) or -inf (l2, linf)."""

    s: int  # atoms in each iteration
    max_iter: int
    l2: float
    linf: float
    precision: float  # of the data, if they were rounded more coarsely than doubles are; else 0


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


class Dictionary(NamedTuple):
    """The atoms, exactly and in single precision, and rows of their rough Gram matrix."""

    A: Numbers
    weights: Floats
    rough: Numbers
    rows: Numbers  # each holds the rough scores that one atom would give as a signal
    slots: Indices  # where each atom's row is in `rows`, or -1
    has_all_rows: bool


class Fit(NamedTuple):
    """One signal's least-squares fit, in double precision."""

    y: Numbers
    support: Indices
    x: Numbers
    atoms: Numbers  # the support's, as rows, and then the vector in hand: an atom or the residual
    W: Numbers
    products: Numbers  # of the vector in hand with the support's atoms


class Scores(NamedTuple):
    """One signal's rough scores."""

    values: Numbers  # in one row
    x: Numbers  # the fit that they are for
    base_x: Numbers  # the fit at which they were last computed afresh
    factors: Numbers  # scratch space for `_add_product`, as is `places`
    places: Indices
    in_order: Indices  # the places of all of A's rows: 0, 1, 2, ...


# The numbers that change as a signal runs. They are one record, which every step can update.
STATE = np.dtype(
    [
        ("iteration", np.intp),
        ("k", np.intp),  # atoms in the support
        ("y_norm", float),
        ("x_sum", float),  # of |x|
        ("norm", float),  # of the residual
        ("measured", float),  # that norm, when the residual was last formed
        ("growth", float),  # the largest |W[i]|², which magnifies the fit's rounding
        ("rows_used", np.intp),  # of `Dictionary.rows`, if the signal fetches its own
        ("base_norm", float),  # the residual's norm at `Scores.base_x`
        ("moved", float),  # the sum of |x - base_x|
        ("update_error", float),  # of the scores' updates since then, in roundings
    ]
)


# The rules. They also run as plain Python, in the other route.


@shared
def round_off(y_norm: float, x_sum: float) -> float:
    """How far rounding can move the residual of a fit whose |x| sums to this."""
    return 4 * EPS * (y_norm + min(x_sum, 1e7 * y_norm))  # a wild fit must not pass for exact


@shared
def stop_reason(
    rule: Rule,
    scale: float,
    y_norm: float,
    x_sum: float,
    norm: float,
    top: float,
    iteration: int,
    room: int,
) -> int:
    """The first reason to stop at this residual norm and top score, with `room` for more atoms."""
    noise = round_off(y_norm, x_sum) + rule.precision * (y_norm + min(x_sum, 30 * y_norm))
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


# The loop, and its steps.


@in_place_kernel
def pursue(
    rule: Rule,
    runs: Runs,
    dictionary: Dictionary,
    first_scores: Numbers,
    fit: Fit,
    scores: Scores,
    state: Any,
    cancelled: Indices,
) -> None:
    """Run each signal in turn: score the atoms, select the best, refit, and again.

    `fit`, `scores` and `state` are working space. A signal whose scores are too faint, or whose
    atoms are too nearly dependent, is left UNFINISHED for `general_route`. Another thread sets
    `cancelled[0]` after Ctrl-C.
    """
    for b in range(len(runs.signals)):
        scale = runs.scales[b]  # the signal was divided by this, so its stopping levels are too
        _start(runs.signals[b], first_scores[b], dictionary, fit, scores, state)
        while not cancelled[0]:
            room = min(rule.s, len(fit.support) - state.k)  # atoms to add in this iteration
            _record(runs, b, state)
            # Scoring is dear, so first try the reasons to stop that need no score.
            runs.status[b] = _status(rule, scale, state, UNSCORED, room)
            if _stands_whatever_the_scores(rule, runs.status[b]):
                break

            _score(dictionary, fit, scores, state)
            top = _select(dictionary, fit, scores, state, room, rule.linf / scale)
            runs.status[b] = _status(rule, scale, state, top, room)
            if runs.status[b] != UNFINISHED or _is_too_faint(top, state):
                break

            _refit(dictionary, fit, state, room)
            if _is_nearly_dependent(state):
                break  # and stay UNFINISHED
            _undo_drift(fit, state, rule.l2 / scale)
            state.iteration += 1
        _keep_fit(runs, b, fit, state)


@step
def _start(
    y: Numbers, first_scores: Numbers, dictionary: Dictionary, fit: Fit, scores: Scores, state: Any
) -> None:
    """Begin a signal with no atom selected, so that its residual is y."""
    energy = 0.0
    for m in range(len(y)):
        fit.y[m] = y[m]
        energy += _square(y[m])
    state.y_norm = state.norm = state.measured = state.base_norm = math.sqrt(energy)
    state.iteration = state.k = state.rows_used = 0
    state.x_sum, state.growth, state.update_error = 0.0, 1.0, 0.0
    for j in range(len(first_scores)):
        scores.values[0, j] = first_scores[j]
    if not dictionary.has_all_rows:  # each signal fetches its own
        for j in range(len(dictionary.slots)):
            dictionary.slots[j] = -1


@step
def _status(rule: Rule, scale: float, state: Any, top: float, room: int) -> int:
    return stop_reason(
        rule, scale, state.y_norm, state.x_sum, state.norm, top, state.iteration, room
    )


@step
def _stands_whatever_the_scores(rule: Rule, status: int) -> bool:
    """Of the reasons to stop, only `linf` depends on the scores. It overrules later ones."""
    return status != UNFINISHED and (status < LINF or rule.linf < 0)


@step
def _is_too_faint(top: float, state: Any) -> bool:
    return top < 16 * round_off(state.y_norm, state.x_sum)


@step
def _is_nearly_dependent(state: Any) -> bool:
    return not state.growth < MAX_GROWTH or state.x_sum > INFLATED * state.y_norm


@step
def _record(runs: Runs, b: int, state: Any) -> None:
    runs.iterations[b] = state.iteration
    runs.sizes[b, state.iteration], runs.norms[b, state.iteration] = state.k, state.norm


@step
def _keep_fit(runs: Runs, b: int, fit: Fit, state: Any) -> None:
    for i in range(state.k):
        runs.support[b, i], runs.x[b, i] = fit.support[i], fit.x[i]


@step
def _score(dictionary: Dictionary, fit: Fit, scores: Scores, state: Any) -> None:
    """Bring the rough scores up to date: take off the change in x times the support's Gram rows."""
    k, slots = state.k, dictionary.slots
    for i in range(k):
        while slots[fit.support[i]] < 0:
            _fetch_rows(dictionary, fit, scores, state)
    state.moved = 0.0
    for i in range(k):
        change, scores.x[i] = scores.x[i] - fit.x[i], fit.x[i]
        scores.places[i], scores.factors[0, i] = slots[fit.support[i]], change.conjugate()
        state.moved += abs(fit.x[i] - scores.base_x[i])
        state.update_error += (k + 8) * abs(change) + state.norm
    _add_product(scores.factors, dictionary.rows, scores.places, k, scores.values)


@step
def _fetch_rows(dictionary: Dictionary, fit: Fit, scores: Scores, state: Any) -> None:
    """Compute the Gram rows of several atoms, with one pass over A."""
    A, first = dictionary.rough, state.rows_used
    may_guess = first + ROWS_PER_PASS + len(fit.support) <= len(dictionary.rows)  # all must fit
    for v in range(ROWS_PER_PASS):
        atom = _next_to_fetch(fit.support[: state.k], dictionary.slots, scores.values, may_guess)
        if atom < 0:
            break
        dictionary.slots[atom] = first + v
        state.rows_used += 1
        for m in range(len(A)):
            scores.factors[v, m] = A[m, atom].conjugate()
    _correlate(A, scores, dictionary.rows[first : state.rows_used])


@step
def _doubt(dictionary: Dictionary, state: Any) -> float:
    """The gap below which two rough scores may be in the wrong order."""
    # The worst case for a sum of M products. A complex product takes four real ones.
    is_complex = dictionary.rows.itemsize == 8  # two numbers in single precision
    roundings = 8 + len(dictionary.A) * (3 if is_complex else 1)
    in_single = roundings * (state.base_norm + state.moved) + state.update_error
    return ROUGH * in_single + 2 * round_off(state.y_norm, state.x_sum)


@step
def _select(
    dictionary: Dictionary, fit: Fit, scores: Scores, state: Any, room: int, linf: float
) -> float:
    """Put the `room` best atoms after the support, and return the top score.

    Exact scores decide wherever the rough ones leave a doubt: between rivals, or near 0 or `linf`.
    """
    k, top, doubt = state.k, 0.0, _doubt(dictionary, state)
    for place in range(k, k + max(room, 1)):  # with no room, the top score is still wanted
        taken = fit.support[:place]
        atom, score, rivals = _best(scores.values, taken, doubt)
        if rivals > 1 or score < doubt or abs(score - linf) < doubt:
            norm = _residual(fit.y, fit.x, fit.atoms, k)
            is_crowded = rivals > 4 + len(dictionary.slots) // 16  # a pass over A is then cheaper
            if is_crowded and state.base_norm + state.moved > 2 * norm:  # and would halve the doubt
                _score_afresh(dictionary, fit, scores, state, norm)
                doubt = _doubt(dictionary, state)
                _, score, _ = _best(scores.values, taken, doubt)
            atom, score = _settle(
                dictionary, fit.atoms[k], scores.values, taken, score - doubt, state.y_norm
            )
        top = max(top, score)
        if room:
            fit.support[place] = atom
            scores.x[place] = scores.base_x[place] = 0
    return top


@step
def _score_afresh(
    dictionary: Dictionary, fit: Fit, scores: Scores, state: Any, norm: float
) -> None:
    """Score the residual in hand, of this norm, with a pass over A. It becomes the base."""
    for m in range(len(fit.y)):
        scores.factors[0, m] = fit.atoms[state.k, m].conjugate()
    _correlate(dictionary.rough, scores, scores.values)
    for i in range(state.k):
        scores.base_x[i] = fit.x[i]
    state.base_norm, state.moved, state.update_error = norm, 0.0, 0.0


@step
def _refit(dictionary: Dictionary, fit: Fit, state: Any, room: int) -> None:
    """Add the atoms just selected to the fit. The residual's norm follows without forming it."""
    energy = state.norm * state.norm
    for k in range(state.k, state.k + room):
        atom, overlap, length = fit.support[k], 0.0, 0.0
        weight = dictionary.weights[atom]
        for m in range(len(fit.y)):
            fit.atoms[k, m] = entry = dictionary.A[m, atom] * weight
            overlap += entry.conjugate() * fit.y[m]
            length += _square(entry)
        pivot = max(length - _project(fit.atoms, fit.W, k, fit.products), EPS)
        fall, growth, state.x_sum = _append(overlap, pivot, fit.products, k, fit.W, fit.x)
        energy, state.growth = energy - fall, max(state.growth, growth)
    state.k += room
    state.norm = math.sqrt(max(energy, 0.0))


@step
def _undo_drift(fit: Fit, state: Any, l2: float) -> None:
    """Form the residual if its updated norm may be too inexact, or is too near `l2` to trust."""
    k, noise = state.k, round_off(state.y_norm, state.x_sum)
    if abs(state.norm - l2) < 1e4 * noise or has_drifted(state.norm, state.measured, state.growth):
        state.norm = state.measured = _residual(fit.y, fit.x, fit.atoms, k)
        if state.norm > noise or state.growth > 100:  # refine x: add the residual's own fit
            _project(fit.atoms, fit.W, k, fit.products)
            for i in range(k):
                fit.x[i] += fit.W[k, i]
            state.norm = state.measured = _residual(fit.y, fit.x, fit.atoms, k)


# The fit's arithmetic. The first k rows of `atoms` are the support's, and row k is in hand.


@in_place
def _square(value: complex) -> float:
    return (value * value.conjugate()).real


@in_place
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


@in_place
def _project(atoms: Numbers, W: Numbers, k: int, products: Numbers) -> float:
    """Fit atoms[k] by the support, put the coefficients in W[k], and return the fit's energy."""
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


@in_place
def _append(
    overlap: complex, pivot: float, products: Numbers, k: int, W: Numbers, x: Numbers
) -> tuple[float, float, float]:
    """Extend W and x by the atom just projected, at a squared distance `pivot` from the span.

    With c its coefficients from `_project`, W's new row is (-conj(c), 1) / sqrt(pivot).
    `overlap` is its product with y. Returns the fall in |residual|², |W[k]|² and the sum of |x|.
    """
    score, growth, x_sum = overlap, 0.0, 0.0
    for i in range(k):
        score -= products[i].conjugate() * x[i]
    W[k, k], x[k] = -1, 0
    stride, to_row = score / pivot, -1 / math.sqrt(pivot)
    for i in range(k + 1):
        x[i] -= stride * W[k, i]
        W[k, i] = to_row * W[k, i].conjugate()
        growth, x_sum = growth + _square(W[k, i]), x_sum + abs(x[i])
    return (stride * score.conjugate()).real, growth, x_sum


# The scores' arithmetic.


@in_place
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


@step
def _correlate(A: Numbers, scores: Scores, out: Numbers) -> None:
    """Put the rough scores of the conjugated vectors in `factors` in `out`, in one pass over A."""
    out[:] = 0
    _add_product(scores.factors, A, scores.in_order, len(A), out)


@in_place
def _best(scores: Numbers, taken: Indices, doubt: float) -> tuple[int, float, int]:
    """Zero the taken atoms' scores. Returns the best atom, its score, and the number in `doubt`."""
    for i in range(len(taken)):
        scores[0, taken[i]] = 0  # as they are, or will be once these atoms are fitted
    bits = np.int32(0)
    for j in range(scores.shape[1]):  # floats order as their bits do, and only that vectorises
        bits = max(bits, np.float32(_square(scores[0, j])).view(np.int32))
    top = math.sqrt(np.int32(bits).view(np.float32))
    least, last, count = np.float32(_square(max(top - doubt, 0.0))), np.int32(0), np.int32(0)
    for j in range(scores.shape[1]):
        reaches = np.int32(_square(scores[0, j]) >= least)
        last, count = max(last, np.int32(j * reaches)), np.int32(count + reaches)
    return int(last), float(top), int(count)


@in_place
def _settle(
    dictionary: Dictionary,
    residual: Numbers,
    scores: Numbers,
    taken: Indices,
    level: float,
    y_norm: float,
) -> tuple[int, float]:
    """The atom to select among those whose rough scores reach the level, and the top score."""
    A, weights = dictionary.A, dictionary.weights
    atom, top, least = 0, 0.0, _square(max(level, 0.0))
    for j in range(len(weights) - 1, -1, -1):  # downwards, so that the lowest of a tie comes last
        if _square(scores[0, j]) >= least and j not in taken:
            total = 0.0
            for m in range(len(residual)):
                total += (A[m, j] * weights[j]).conjugate() * residual[m]
            top = max(top, abs(total))
            if abs(total) >= tie_level(top, 4 * EPS * y_norm):
                atom = j
    return atom, top


@in_place
def _next_to_fetch(support: Indices, slots: Indices, scores: Numbers, may_guess: bool) -> int:
    """An atom of the support that lacks its Gram row, or else the best other one, or else -1.

    Those that last scored best are the likeliest to be selected next.
    """
    for i in range(len(support)):
        if slots[support[i]] < 0:
            return support[i]
    atom, best = -1, -1.0
    if may_guess:
        for j in range(len(slots)):
            if _square(scores[0, j]) > best and slots[j] < 0:
                atom, best = j, _square(scores[0, j])
    return atom
