"""Run any estimator on any model's draws, check what both return, and count the errors."""

import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from replication import checks
from replication.arrays import Floats, Numbers
from replication.joint.data import is_shared

Estimator = Callable[[Floats, Floats, int], ArrayLike]
Draw = Callable[..., Any]


def count_errors(
    estimator: Estimator,
    draw: Draw,
    d: int,
    k: int,
    m: int,
    ns: list[int],
    trials: int,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """The numbers of true indices missed and of false ones returned, each (trials, len(ns))."""
    _require_signature(estimator, "estimator must be a function of (Phi, Y, k)", None, None, k)
    _require_signature(draw, "draw must be a function of (d, k, m, n, seed)", d, k, m, 1, seed=rng)

    missed, false_alarms = np.empty((2, trials, len(ns)))
    digests = set()
    for trial in tqdm(range(trials), unit="trial", leave=False):
        Phi, Y, support = _unpack(draw(d, k, m, max(ns), seed=rng), d, m, max(ns))
        digests.add(hash(Y.tobytes()))
        for point, n in enumerate(ns):
            matrices = Phi[:n] if Phi.ndim == 3 else Phi
            estimate = estimator(matrices.copy(), Y[:n].copy(), k)
            found = _index_set(estimate, "the estimator's result", d)
            missed[trial, point] = len(support - found)
            false_alarms[trial, point] = len(found - support)
    if len(digests) == 1 < trials:
        message = "draw returned the same Y in every trial; take its random numbers from `seed`"
        warnings.warn(message, stacklevel=3)
    return missed, false_alarms


def _require_signature(function: Any, requirement: str, *values: Any, **named: Any) -> None:
    if not callable(function):
        raise ValueError(f"{requirement}, not a {type(function).__name__}")
    try:
        with suppress(ValueError):  # a compiled function may not show its signature
            inspect.signature(function, follow_wrapped=False).bind(*values, **named)
    except TypeError as error:
        raise ValueError(f"{requirement}: {error}") from None


def _unpack(problem: Any, d: int, m: int, n: int) -> tuple[Numbers, Numbers, set[int]]:
    """Phi, Y and the support of one draw, checked."""
    if lacking := [name for name in ("Phi", "Y", "support") if not hasattr(problem, name)]:
        raise ValueError(
            "draw must return an object with .Phi, .Y and .support, such as a SimpleNamespace, "
            f"but its {type(problem).__name__} has no .{lacking[0]}"
        )
    Phi = checks.array(problem.Phi, "draw's Phi", 2 if is_shared(problem.Phi) else 3)
    Y = checks.array(problem.Y, "draw's Y", 2)
    if Phi.shape not in [(n, m, d), (m, d)]:
        raise ValueError(
            f"draw's Phi must have shape (n, m, d) = {(n, m, d)}, or (m, d) if all samples share "
            f"it, not {Phi.shape}"
        )
    if Y.shape != (n, m):
        raise ValueError(f"draw's Y must have shape (n, m) = {(n, m)}, not {Y.shape}")
    return Phi, Y, _index_set(problem.support, "draw's support", d)


def _index_set(value: Any, name: str, d: int) -> set[int]:
    indices = checks.indices(value, name, d).tolist()
    if len(set(indices)) < len(indices):
        raise ValueError(f"{name} must hold distinct indices, not {value!r:.60}")
    return set(indices)
