"""OMMP's route for arrays: prepare the rough scores and Gram rows, and run the compiled loop."""

import numpy as np

from replication.arrays import Floats, Indices, Numbers
from replication.checks import require_memory
from replication.compiled import in_place_kernel
from replication.greedy.compiled_loop import (
    ROWS_PER_PASS,
    STATE,
    Dictionary,
    Fit,
    Rule,
    Runs,
    Scores,
    pursue,
)
from replication.memory import aligned, spare_memory

PANEL = 256  # rows of the Gram matrix in one product, so that Ctrl-C gets a turn


class ArrayRoute:
    """For `count` signals of at most `limit` atoms each.

    If they would use much of the Gram matrix and it fits in memory, it is built at once.
    """

    def __init__(self, A: Numbers, weights: Floats, limit: int, count: int) -> None:
        self.weights, self.limit, N = weights, limit, len(weights)
        require_memory(1.5 * A.nbytes, "A and its copy in single precision")
        # A large batch repays a copy in which each column is contiguous.
        self.A = np.asarray(A, order="F" if count * limit > N else "K").view()
        self.A.flags.writeable = False  # or numba would compile each kind of array anew
        self.rough_A = np.empty(A.shape, np.complex64 if A.dtype.kind == "c" else np.float32)
        _scale_columns(self.A, weights, N if self.A.flags.c_contiguous else 16, self.rough_A)
        size = N * N * self.rough_A.itemsize
        # A fetched row, with its wrong guesses, costs about 8 of these. Signals may stop early.
        pays = count * min(limit, 16) > N / 8 and (size < 2**26 or 2 * size < spare_memory())
        self.whole = self._whole_gram() if pays else None

    def solve(self, rule: Rule, runs: Runs, cancelled: Indices) -> None:
        """Run these signals, until `cancelled[0]` is set."""
        (M, N), limit, exact, rough = self.A.shape, self.limit, self.A.dtype, self.rough_A.dtype
        rows = self.whole
        if rows is None:  # room for the atoms' rows, and for wrong guesses
            rows = np.empty((3 * limit + ROWS_PER_PASS, N), rough)
        dictionary = Dictionary(
            self.A, self.weights, self.rough_A, rows, np.arange(N), self.whole is not None
        )
        fit = Fit(
            y=np.empty(M, exact),
            support=np.empty(limit, np.intp),
            x=np.empty(limit, exact),
            atoms=np.empty((limit + 1, M), exact),
            W=np.empty((limit + 1, limit + 1), exact),
            products=np.empty(limit, exact),
        )
        scores = Scores(
            values=np.empty((1, N), rough),
            x=np.empty(limit, exact),
            base_x=np.empty(limit, exact),
            factors=np.empty((ROWS_PER_PASS, M + 4), rough),
            places=np.empty(limit + 4, np.intp),
            in_order=np.arange(M + 4),
        )
        first_scores = runs.signals.astype(rough).conj() @ self.rough_A
        pursue(rule, runs, dictionary, first_scores, fit, scores, np.zeros(1, STATE)[0], cancelled)

    def _whole_gram(self) -> Numbers:
        atoms, N = self.rough_A, len(self.weights)
        # The padding aligns every row. A stride that is a power of two would slow the mirroring.
        rows = aligned((N, 16 * (-(-N // 16) | 1)), atoms.dtype)
        for start in range(0, N, PANEL):  # one triangle, and its mirror image
            end = min(start + PANEL, N)
            np.matmul(atoms[:, start:end].conj().T, atoms[:, :end], out=rows[start:end, :end])
            rows[:start, start:end] = rows[start:end, :start].conj().T
        return rows


@in_place_kernel
def _scale_columns(A: Numbers, weights: Floats, block: int, out: Numbers) -> None:
    """`block` columns at a time. Several times faster than NumPy, which converts via a buffer."""
    M, N = A.shape
    for start in range(0, N, block):
        for m in range(M):
            for j in range(np.uint64(start), np.uint64(min(start + block, N))):
                out[m, j] = A[m, j] * weights[j]
