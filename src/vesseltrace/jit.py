"""Compiled kernels, cached on disk in a way that many jobs starting at once can share."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.extending import register_jitable

from vesseltrace.caches import fallback_cache

Function = TypeVar("Function", bound=Callable[..., Any])
FAST_MATH = {"reassoc", "contract", "nsz", "arcp", "nnan"}  # infinity stays meaningful


def compiled(function: Function) -> Function:
    """`numba.njit` with a cache, whose failure costs only the time to compile.

    numba notices edits only in a kernel's own file, so kernels never call across files.
    """
    return _cached(numba.njit(fastmath=FAST_MATH, error_model="numpy"), function)


def compiled_exactly(function: Function) -> Function:
    """As `compiled`, but each operation is rounded as it is written, on any processor."""
    return _cached(numba.njit(error_model="numpy"), function)


def inner(function: Function) -> Function:
    """For a part of a kernel that Python never calls. It can neither make nor return an array.

    So it counts no references to its arguments, which takes longer than a short function's work.
    """
    jitable = register_jitable(fastmath=FAST_MATH, error_model="numpy", _nrt=False)
    return cast(Function, jitable(function))


def _cached(jit: Callable[[Function], Any], function: Function) -> Function:
    dispatcher = jit(function)
    if not numba.config.DISABLE_JIT and _enable_cache(dispatcher):
        _guard_cache(dispatcher)
    return cast(Function, dispatcher)


def _enable_cache(dispatcher: Any) -> bool:
    """numba tries NUMBA_CACHE_DIR, the install and the home folder, and then raises."""
    with suppress(RuntimeError):
        dispatcher.enable_caching()
        return True
    if folder := fallback_cache():
        configured, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder / "numba")
        try:
            with suppress(RuntimeError):
                dispatcher.enable_caching()
                return True
        finally:
            numba.config.CACHE_DIR = configured
    return False


def _guard_cache(dispatcher: Any) -> None:
    load_or_compile = dispatcher.compile

    def guarded(signature: Any) -> Any:
        try:
            # numba updates its index and its data files apart, so two writers could mismatch them.
            with FileLock(Path(dispatcher.stats.cache_path) / "numba.lock", is_singleton=True):
                try:
                    return load_or_compile(signature)
                except (EOFError, pickle.UnpicklingError):  # a cache file is cut short
                    dispatcher._cache.flush()
                    return load_or_compile(signature)
        except (OSError, NotImplementedError):  # a full disk, or a file system without locks
            dispatcher._cache.disable()
            return load_or_compile(signature)

    dispatcher.compile = guarded
