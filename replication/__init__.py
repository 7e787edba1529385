"""Solvers and bounds from three papers on sparse support recovery. Indices are 0-based.

The names in __init__.pyi load on first use, so that the command line starts without NumPy.
"""

import lazy_loader

__version__ = "0.3.1"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
