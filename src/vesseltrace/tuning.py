"""Settings for a process of our own: the command, or its worker.

They are never made in a program that only imports the package.
"""

import atexit
import ctypes
import gc
import platform

# Python looks for cycles after every 700 new objects, which is a sixth of the time of importing.
NEW_OBJECTS_A_COLLECTION = 50_000
M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8  # from glibc's malloc.h
KEPT_BYTES = 2**30  # of freed memory; more than a large photograph needs


def tune_process() -> None:
    gc.set_threshold(NEW_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)  # or Python would search all that was imported for garbage, to exit
    # glibc would hand each large array back to the system, which clears it again for the next.
    _set_malloc(M_MMAP_MAX, 0)
    _set_malloc(M_TRIM_THRESHOLD, KEPT_BYTES)


def share_one_heap() -> None:
    """For a server. glibc would give each thread a heap, which grows to a large eye's needs."""
    _set_malloc(M_ARENA_MAX, 1)


def _set_malloc(option: int, value: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(option, value)
