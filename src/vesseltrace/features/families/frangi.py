"""Frangi et al. 1998: vesselness, maximised over scales."""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import hessian_eigenvalues

CHANNELS = ("vesselness",)
SIGMAS = (1.0, 1.5, 2.0, 3.0, 4.0)
BETA = 0.5
GAMMA = 1.0  # in standard deviations of the image, so that no single bright spot sets it


def compute(band: Array) -> list[Array]:
    """High where the curvature is strong across a direction and weak along it."""
    band = band / max(band.std(), np.float32(1e-6))
    best = np.zeros_like(band)
    for sigma in SIGMAS:
        across, along = hessian_eigenvalues(band, sigma)
        blobness = (along / np.maximum(across, 1e-6)) ** 2
        structure = 1 - np.exp(-(across**2 + along**2) / (2 * GAMMA**2))
        vesselness = np.exp(-blobness / (2 * BETA**2)) * structure * (across > np.abs(along))
        np.maximum(best, vesselness, out=best)
    return [best]
