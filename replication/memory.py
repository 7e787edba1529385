"""How much memory this process may use, and arrays that lie well in it."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import DTypeLike


@cache
def memory_limit() -> int:
    """The computer's memory, or the least limit on Linux's control groups for this process."""
    limits, root = [psutil.virtual_memory().total], Path("/sys/fs/cgroup")
    files = [root / "memory/memory.limit_in_bytes"]  # version 1
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition(":/")[2].strip())
        files += [root / folder / "memory.max" for folder in (group, *group.parents)]
    for file in files:
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(file.read_text()))
    return min(limits)


def spare_memory() -> int:
    """The bytes that can still be allocated, under `ulimit -v` too."""
    process = psutil.Process()
    used = process.memory_info()
    spare = [psutil.virtual_memory().available, memory_limit() - used.rss]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        spare.append(limit - used.vms)
    return min(spare)


def aligned(shape: tuple[int, ...], dtype: DTypeLike = float) -> np.ndarray:
    """An empty array that starts on a cache line, since a load that straddles two is slower."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.empty(size + 64, np.uint8)
    return buffer[-buffer.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
