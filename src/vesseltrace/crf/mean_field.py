"""Mean field for the fully connected CRF (Krähenbühl & Koltun 2011), plain or annealed.

With two labels one number a pixel is enough: its spin, P(vessel) - P(background), which is
tanh(log-odds / 2). A step sets each pixel's log-odds to its unary ones plus the kernel-weighted
sum of all spins.

Plain mean field approximates the marginals. The SVM's weights are of order 1, so the spins stay
soft, and their signs are not the labelling of least energy that the SVM assumes. Annealing
multiplies the whole energy by a sharpness that grows with each step. The first steps let
regions change together, and the last are those of exact local descent.
"""

from collections.abc import Callable

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.crf.pairwise import Kernels

# `benchmarks/optimality.py` measures how near this schedule comes to the least energy.
SHARPNESSES = 2 * 1.4 ** np.arange(24)
HARD = 10  # from this sharpness on, all but the nearly tied pixels have spins of ±1
# Annealing stops once a hard step changes at most this share of the labels. Those pixels are so
# nearly tied that they hardly count in the energy.
SETTLED = 1e-3
Step = Callable[[Array, float], Array]


def mean_field(step: Step, log_odds: Array, kernels: Kernels) -> Array:
    """Repeat `step` as `kernels.inference` says.

    Parameters
    ----------
    step : Step
        From (N,) log-odds and a sharpness, which multiplies them before they become spins, to new
        log-odds that are not multiplied.
    log_odds : (N,) float32 Array
        The start.
    kernels : Kernels

    Returns
    -------
    log_odds : (N,) float32 Array
    """
    if kernels.inference == "plain":
        for _ in range(kernels.steps):
            log_odds = step(log_odds, 1.0)
        return log_odds

    for sharpness in SHARPNESSES.tolist():
        before, log_odds = log_odds, step(log_odds, sharpness)
        if sharpness >= HARD and _share_changed(before, log_odds) <= SETTLED:
            break
    return log_odds


def _share_changed(before: Array, after: Array) -> float:
    return np.count_nonzero((before > 0) != (after > 0)) / len(after)
