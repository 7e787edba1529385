"""Argument checks for the public functions. Each raises a ValueError that names the argument."""

import math
import numbers
import os
import sys
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from replication.arrays import Floats, Indices, Numbers
from replication.memory import memory_limit


class Refusal(ValueError):
    """A request that is the user's to change: too large, or a notebook's bad parameter."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows. The fault is in the request, so a traceback would only hide it."""
        return [str(self)]


def array(value: Any, name: str, ndim: int, *, finite: bool = True) -> Numbers:
    """`value` as a non-empty float64 or complex128 array, copied only to change its type.

    The result may be read-only or strided. Pass `finite=False` where a pass over the data is
    too dear, and call `require_finite` if a sum that is computed anyway turns out non-finite.
    """
    if type(value) is not np.ndarray:
        value = _to_array(value, name)
    if value.dtype.kind == "O":
        value = _from_objects(value, name)
    if value.dtype.kind not in "biufc":
        raise ValueError(f"{name} must hold numbers, not values of type {value.dtype}")
    if value.ndim != ndim or value.size == 0:
        raise ValueError(f"{name} must be a non-empty {ndim}-D array, but has shape {value.shape}")
    double = np.complex128 if value.dtype.kind == "c" else np.float64
    if value.dtype != double:
        require_memory(double().nbytes * value.size, f"{name} in double precision")
        value = value.astype(double)
    if finite:
        require_finite(value, name)
    return value


def real_array(value: Any, name: str, ndim: int) -> Floats:
    """As `array`, for a function that takes real values only."""
    value = array(value, name, ndim)
    require_real(value, name)
    return value


def require_real(values: Any, name: str) -> None:
    """Refuse a complex array or matrix."""
    if values.dtype.kind == "c":
        raise ValueError(f"{name} is complex; this function takes real values only")


def signals(value: Any, name: str, rows: int, ndim: int = 1, *, finite: bool = True) -> Numbers:
    """`array` for a vector, or a matrix of them in columns, to go with a matrix A."""
    value = array(value, name, ndim, finite=finite)
    if len(value) != rows:
        parts = "entries" if ndim == 1 else "rows"
        raise ValueError(
            f"{name} must have {rows} {parts}, one for each row of A, not {len(value)}"
        )
    return value


def column_norms(value: Any, columns: int) -> Floats:
    """One positive number, or one for each column, as a vector. A zero becomes infinity."""
    norms = real_array(np.atleast_1d(value), "column_norms", 1)
    if len(norms) not in (1, columns) or norms.min() < 0 or not norms.any():
        raise ValueError(f"column_norms must be a positive number, or {columns} of them")
    return np.broadcast_to(np.where(norms > 0, norms, np.inf), columns)


def workers(value: Any) -> int:
    """A number of threads, at most one for each core. -1 stands for all."""
    if integer(value, "workers", -1) == 0:
        raise ValueError("workers must be at least 1, or -1 for every core")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return cores if value == -1 else min(int(value), cores)


def _to_array(value: Any, name: str) -> NDArray[Any]:
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; fill or remove them first")
    if hasattr(value, "toarray"):  # SciPy's sparse arrays and our matrix-free dictionaries
        entry = 16 if value.dtype.kind == "c" else 8
        require_memory(entry * math.prod(value.shape), f"{name} as a dense array")
        value = value.toarray()
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must be rectangular: its rows differ in length") from None


def _from_objects(objects: NDArray[np.object_], name: str) -> Numbers:
    """A data frame whose columns differ in type, or are nullable, arrives as Python objects."""
    kinds = set(map(type, objects.flat))
    if strangers := {kind for kind in kinds if not issubclass(kind, numbers.Number | np.bool_)}:
        where, entry = next(pair for pair in np.ndenumerate(objects) if type(pair[1]) in strangers)
        raise ValueError(
            f"{name} must hold numbers, with none missing, but {name}{list(where)} is {entry!r:.60}"
        )
    is_complex = any(issubclass(kind, complex | np.complexfloating) for kind in kinds)
    try:
        return objects.astype(complex if is_complex else float)
    except OverflowError:
        raise ValueError(f"{name} must be finite, but holds an integer above 1e308") from None


def require_finite(values: Numbers, name: str) -> None:
    """Refuse NaN and infinity, and say where the first one is."""
    finite = np.isfinite(values)
    if np.count_nonzero(finite) < values.size:
        where = np.unravel_index(finite.argmin(), values.shape)
        position = ", ".join(map(str, where))
        raise ValueError(f"{name} must be finite, but {name}[{position}] is {values[where]}")


def indices(value: Any, name: str, size: int) -> Indices:
    """`value` as a 1-D array of integers from 0 to size - 1. It may be empty."""
    given = np.asarray(value)
    is_list = given.ndim == 1 and (given.dtype.kind in "iu" or not given.size)
    if not is_list or np.count_nonzero(given.astype(np.uint64) >= size):  # negatives wrap around
        raise ValueError(
            f"{name} must be a list of integers from 0 to {size - 1}, not {value!r:.60}"
        )
    return given.astype(np.intp, copy=False)


def truths(value: Any, name: str) -> NDArray[np.bool_]:
    """`value` as an array of True and False, for which 1 and 0 may stand. NaN is neither."""
    value = np.asarray(value)
    if value.dtype != bool and (strangers := [x for x in value.flat if not _is_truth(x)]):
        raise ValueError(f"{name} must be True or False, not {strangers[0]}")
    return value.astype(bool)


def _is_truth(value: Any) -> bool:
    return isinstance(value, numbers.Real | np.bool_) and value in (0, 1)


def integer(value: Any, name: str, low: int = 1, high: float = math.inf) -> int:
    """`value` as an int from `low` to `high`. A whole float such as 1e6 is accepted."""
    if not (_is_finite_real(value) and value == int(value) and low <= value <= high):
        allowed = f"of at least {low}" if high == math.inf else f"from {low} to {int(high)}"
        raise ValueError(f"{name} must be an integer {allowed}, not {value!r}")
    return int(value)


def number(
    value: Any,
    name: str,
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    below: float = math.inf,
) -> float:
    """`value` as a finite float inside the given limits."""
    fits = _is_finite_real(value) and not (type(value) is int and abs(value) > sys.float_info.max)
    if not (fits and above < value < below and value >= at_least):
        limits = {"above": above, "of at least": at_least, "below": below}
        allowed = " and".join(f" {word} {x:g}" for word, x in limits.items() if math.isfinite(x))
        raise ValueError(f"{name} must be a finite number{allowed}, not {value!r}")
    return float(value)


def _is_finite_real(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.ndim == 0:  # as a number comes out of an .npz file
        value = value[()]
    if isinstance(value, bool):
        return False
    return isinstance(value, int) or (isinstance(value, numbers.Real) and math.isfinite(value))


def choice(value: Any, name: str, allowed: Collection[str]) -> str:
    """`value`, if it is one of the `allowed` words."""
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def require_memory(size: float, what: str) -> None:
    """Refuse a request of `size` bytes that cannot fit, before anything is allocated."""
    if size > memory_limit():
        amount = f"about {size / 1e9:,.1f}" if size < 1e21 else "over a trillion"
        raise Refusal(
            f"{what} would need {amount} GB of memory, "
            f"and this computer allows {memory_limit() / 1e9:,.1f} GB"
        )
