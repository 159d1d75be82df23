"""Martínez-Pérez et al. 2007: the largest scale-normalised Hessian eigenvalue over scales."""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import hessian_eigenvalues

CHANNELS = ("curvature",)
SIGMAS = (1.0, 1.5, 2.0, 3.0, 4.0)


def compute(band: Array) -> list[Array]:
    """A dark vessel curves upwards across its width, at the scale of that width."""
    return [np.max([hessian_eigenvalues(band, sigma)[0] for sigma in SIGMAS], axis=0)]
