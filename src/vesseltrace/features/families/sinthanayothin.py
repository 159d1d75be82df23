"""Sinthanayothin et al. 1999: adaptive local contrast enhancement."""

import cv2
import numpy as np

from vesseltrace.arrays import Array

CHANNELS = ("enhanced",)
WINDOW = (49, 49)


def compute(band: Array) -> list[Array]:
    """A sigmoid of the locally standardised band, from 0 at its brightest to 1 at its darkest."""
    mean = cv2.blur(band, WINDOW)
    deviation = np.sqrt(np.maximum(cv2.blur(band**2, WINDOW) - mean**2, 1e-6))

    def sigmoid(intensity: Array) -> Array:
        return np.asarray(np.tanh((intensity - mean) / (2 * deviation)))  # up to gain and offset

    darkest, brightest = sigmoid(band.min()), sigmoid(band.max())
    return [(brightest - sigmoid(band)) / np.maximum(brightest - darkest, 1e-6)]
