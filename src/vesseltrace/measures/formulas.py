"""The published ways to join trunks' widths into a central retinal equivalent."""

from collections.abc import Callable, Iterable
from math import hypot, nan, sqrt

from vesseltrace.eye.kinds import Kind

BRANCHING = {Kind.ARTERY: 0.88, Kind.VEIN: 0.95}
LARGEST = 6


def knudtson(widths: Iterable[float], kind: Kind) -> float:
    """From the six largest, in any unit (Knudtson et al., Curr Eye Res 27, 2003)."""
    return _joined(widths, lambda narrow, wide: BRANCHING[kind] * hypot(narrow, wide))


def hubbard(widths: Iterable[float], kind: Kind) -> float:
    """From the six largest, in micrometres (Hubbard et al., Ophthalmology 106, 1999).

    NaN for arteries of a few micrometres, for which the formula has no root.
    """

    def join(narrow: float, wide: float) -> float:
        if kind == Kind.VEIN:
            return sqrt(0.72 * narrow**2 + 0.91 * wide**2 + 450.05)
        square = 0.87 * narrow**2 + 1.01 * wide**2 - 0.22 * narrow * wide - 10.76
        return sqrt(square) if square > 0 else nan

    return _joined(widths, join)


def _joined(widths: Iterable[float], join: Callable[[float, float], float]) -> float:
    """Join the widest with the narrowest, round by round, until one is left."""
    left = sorted(widths)[-LARGEST:]
    while len(left) > 1:
        half = len(left) // 2
        joined = [join(left[i], left[-1 - i]) for i in range(half)]
        left = sorted(joined + left[half : len(left) - half])
    return left[0] if left else nan
