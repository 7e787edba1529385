"""OMMP's route for any matrix: one signal at a time, with its residual formed at each step.

It serves operators, sparse matrices, and the signals whose atoms are too nearly dependent for
the compiled loop. As there, an atom is a column times its weight. The fit is by QR. For one of our
`certified` families, or where Q would be large, a Cholesky factor is tried first, to save memory.
"""

import math
from contextlib import suppress

import numpy as np
from scipy.linalg.blas import dtpsv, ztpsv

from replication import checks
from replication.arrays import Floats, Indices, Numbers
from replication.greedy.compiled_loop import (
    EXHAUSTED,
    INFLATED,
    MAX_GROWTH,
    UNFINISHED,
    Rule,
    Runs,
    has_drifted,
    round_off,
    stop_reason,
)
from replication.matrices.matrix import Matrix
from replication.numerics import EPS, tie_level

LARGE_Q = 2**22  # entries; beyond this, try to do without Q
# An atom that makes the sum of |x| INFLATED times |y| waits for an iteration in which it is the
# best. Past this many times, rounding spoils the fit, and the atom is left out even then.
SPOILT = 1e9
DEPENDENT = 1e13  # an atom that would give the support this condition number is in its span


def solve(A: Matrix, weights: Floats, rule: Rule, runs: Runs, b: int, cancelled: Indices) -> None:
    """Run signal b from its start, until `cancelled[0]` is set."""
    y = runs.signals[b]
    if A.certified or (A.array is None and len(y) * runs.support.shape[1] > LARGE_Q):
        with suppress(IllConditioned):
            return _pursue(CholeskyFit(A, weights, y), rule, runs, b, cancelled)
    return _pursue(QRFit(A, weights, y), rule, runs, b, cancelled)


def _pursue(fit: "QRFit | CholeskyFit", rule: Rule, runs: Runs, b: int, cancelled: Indices) -> None:
    iteration, norm, scores = 0, fit.y_norm, np.abs(fit.correlations)
    while not cancelled[0]:
        k = len(fit.support)
        runs.sizes[b, iteration], runs.norms[b, iteration] = k, norm
        scores[fit.support] = -np.inf
        top, x_sum = max(scores.max(), 0.0), np.abs(fit.x).sum()
        room, scale = min(rule.s, runs.support.shape[1] - k), float(runs.scales[b])
        status = stop_reason(rule, scale, fit.y_norm, x_sum, norm, top, iteration, room)
        if status != UNFINISHED or not fit.can_improve(top, round_off(fit.y_norm, x_sum)):
            runs.iterations[b], runs.status[b] = iteration, status or EXHAUSTED
            runs.support[b, :k], runs.x[b, :k] = fit.support, fit.x
            return

        # A nearly dependent atom may score below the round-off in y, and yet be the one needed.
        margin = min(4 * EPS * fit.y_norm, top / 1000)
        weakest = top if room == 1 else max(np.partition(scores, -room)[-room], 0.0)
        shortlist = np.flatnonzero(scores >= tie_level(weakest, margin))
        for _ in range(min(room, len(shortlist))):
            rivals = scores[shortlist]
            atom = shortlist[np.argmax(rivals >= tie_level(rivals.max(), margin))]
            is_best, is_last_chance = len(fit.support) == k, iteration + 1 == rule.max_iter
            fit.add(atom, is_best, fit.y_norm * (SPOILT if is_best or is_last_chance else INFLATED))
            scores[atom] = -1
        if len(fit.support) > k:  # or else all were passed over, so try the next best
            iteration, norm = iteration + 1, fit.update()
            scores = np.abs(fit.correlations)


class IllConditioned(Exception):
    """The Gram matrix has lost too many digits to go on."""


class _Fit:
    """Least squares on a growing support. R is triangular, and R* R is the Gram matrix."""

    def __init__(self, A: Matrix, weights: Floats, y: Numbers) -> None:
        self.A, self.weights, self.y = A, weights, y
        self.support, self.x = np.empty(0, np.intp), np.empty(0, y.dtype)
        self.R = np.empty(0, y.dtype)  # its columns, end to end
        self.residual, self.y_norm = y.copy(), _norm(y)
        self.correlations = A.correlate(y) * weights

    def _extend(self, atom: int, overlaps: Numbers, pivot: float) -> None:
        self.support = np.append(self.support, atom)
        start = len(self.R)
        self.R.resize(start + len(self.support), refcheck=False)  # in place, as a rule
        self.R[start:-1], self.R[-1] = overlaps, pivot

    def _solve(self, right: Numbers, adjoint: bool = False) -> Numbers:
        """The z with R z = right, or with R* z = right."""
        solve = ztpsv if self.R.dtype.kind == "c" else dtpsv
        return solve(len(right), self.R, right, trans=2 * adjoint) if len(right) else right

    def _misfit(self) -> Numbers:
        return self.y - self.A.synthesize(self.support, self.x * self.weights[self.support])


class QRFit(_Fit):
    """By Gram-Schmidt, which keeps an orthonormal basis Q and is as accurate as `lstsq`."""

    def __init__(self, A: Matrix, weights: Floats, y: Numbers) -> None:
        super().__init__(A, weights, y)
        self.Q, self.gains = np.empty((0, len(y)), y.dtype), np.empty(0, y.dtype)

    def can_improve(self, top: float, noise: float) -> bool:
        """Whether the top score stands above its rounding, which shrinks with the residual."""
        norm = _norm(self.residual)
        return top > 5 * EPS * norm and norm > noise

    def add(self, atom: int, is_best: bool, most_x: float) -> None:
        """Add the atom, unless it is in the span, gains too little or makes x too large."""
        q = self.A.columns([atom])[:, 0] * self.y.dtype.type(self.weights[atom])
        overlaps = self._project_out(q)
        if _norm(q) < _norm(overlaps):  # cancellation has cost digits, which a second pass restores
            overlaps += self._project_out(q)
        pivot, in_span = _norm(q), self._solve(overlaps)
        if pivot * DEPENDENT <= math.hypot(1, _norm(in_span)):
            return
        q /= pivot
        gain = np.vdot(q, self.residual)
        x = np.append(self.x - in_span * (gain / pivot), gain / pivot)
        x_sum, noise = np.abs(x).sum(), round_off(self.y_norm, np.abs(self.x).sum())
        worth_the_rounding = is_best and abs(gain) > 1000 * EPS * x_sum
        if (is_best and abs(gain) < noise) or (x_sum > most_x and not worth_the_rounding):
            return
        if (k := len(self.support)) == len(self.Q):
            checks.require_memory((k + 16) * q.nbytes, "a support this large (set max_iter)")
            self.Q.resize((k + 16, len(q)), refcheck=False)  # in place, so never held twice
        self.Q[k], self.x, self.gains = q, x, np.append(self.gains, gain)
        self.residual -= gain * q
        self._extend(atom, overlaps, pivot)

    def update(self) -> float:
        """Bring x and the correlations up to date, and return the norm of x's residual."""
        norm = _norm(self.residual)
        if norm < 0.1 * self.y_norm:  # by now the rounding left in the span may matter
            self.gains += self._project_out(self.residual)
        self.x = self._solve(self.gains)
        self.correlations = self.A.correlate(self.residual) * self.weights
        # Rounding in large coefficients, or in A's own products, adds to what x leaves of y.
        is_faithful = self.A.precise and np.abs(self.x).sum() < 100 * self.y_norm
        return _norm(self.residual if is_faithful else self._misfit())

    def _project_out(self, vector: Numbers) -> Numbers:
        Q = self.Q[: len(self.support)]
        overlaps = (Q @ vector.conj()).conj()
        vector -= overlaps @ Q
        return overlaps


class CholeskyFit(_Fit):
    """From the Gram matrix alone: k² / 2 numbers, however long the atoms are."""

    growth = 1.0  # as in the compiled loop

    def can_improve(self, top: float, noise: float) -> bool:
        """Whether the top score stands above rounding."""
        if top <= min(noise, 1e-5 * _norm(self.residual)):
            raise IllConditioned  # an atom nearly in the span scores little, yet may remove much
        return top > noise

    def add(self, atom: int, *_: object) -> None:
        """Add the atom. Where one of QR's limits might bind, this or `update` gives up."""
        atoms = np.append(self.support, atom)
        gram = self.A.gram(atoms, [atom])[:, 0] * self.weights[atoms] * self.weights[atom]
        overlaps = self._solve(gram[:-1], adjoint=True)
        distance_squared = gram[-1].real - _norm(overlaps) ** 2
        length_squared = 1 + _norm(self._solve(overlaps)) ** 2
        if not length_squared < MAX_GROWTH * distance_squared:
            raise IllConditioned
        self.growth = max(self.growth, length_squared / distance_squared)
        self.x = np.append(self.x, 0)
        self._extend(atom, overlaps, math.sqrt(distance_squared))

    def update(self) -> float:
        """Add the fit of the residual to x, twice if need be, and return the new norm."""
        for _ in range(2):
            before = _norm(self.residual)
            self.x += self._solve(self._solve(self.correlations[self.support], adjoint=True))
            self.residual = self._misfit()
            self.correlations = self.A.correlate(self.residual) * self.weights
            if not has_drifted(norm := _norm(self.residual), before, self.growth):
                break
        if np.abs(self.x).sum() > INFLATED * self.y_norm:
            raise IllConditioned
        return norm


def _norm(vector: Numbers) -> float:
    return math.sqrt(np.vdot(vector, vector).real)
