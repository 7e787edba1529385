"""Solvers and bounds from three papers on sparse support recovery. Indices are 0-based.

The names below load on first use, so that the command line starts without NumPy or numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from replication.bayes import map_support
    from replication.greedy import ommp, ommp_batch
    from replication.joint import (
        closed_form_support,
        expected_kl,
        ml_support,
        msbl_support,
        recovery_curve,
        scoring_support,
    )
    from replication.matrices.families import (
        identity_hadamard,
        paley_frame,
        partial_hadamard,
        simplex,
    )
    from replication.matrices.files import load_matrix
    from replication.matrices.rip import rip_constant

__version__ = "0.2.0"

_HOME = {
    "closed_form_support": "joint",
    "expected_kl": "joint",
    "identity_hadamard": "matrices.families",
    "load_matrix": "matrices.files",
    "map_support": "bayes",
    "ml_support": "joint",
    "msbl_support": "joint",
    "ommp": "greedy",
    "ommp_batch": "greedy",
    "paley_frame": "matrices.families",
    "partial_hadamard": "matrices.families",
    "recovery_curve": "joint",
    "rip_constant": "matrices.rip",
    "scoring_support": "joint",
    "simplex": "matrices.families",
}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'replication' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"replication.{_HOME[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
