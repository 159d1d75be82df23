"""Keeping the numerical libraries to a number of threads."""

import os

VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "RAYON_NUM_THREADS",
)


def limit_threads(count: int) -> None:
    """Call before the libraries are imported. Child processes inherit the limit."""
    os.environ.update(dict.fromkeys(VARIABLES, str(count)))


def usable_cores() -> int:
    """Within this process's affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def thread_count() -> int:
    """The limit that was set, or else all usable cores."""
    return int(os.environ.get("OMP_NUM_THREADS", "").split(",")[0] or usable_cores())
