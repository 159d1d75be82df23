"""Finding a family by name. Each is imported alone, so that editing one reruns no other.

A family is a module of `features.families` with `CHANNELS`, a tuple of names, and
`compute(band)`, which maps the preprocessed (H, W) image to that many (H, W) channels.
"""

from collections.abc import Sequence
from importlib import import_module

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask

PACKAGE = "vesseltrace.features.families"
NETWORK = "network"  # the one family that comes from a trained model rather than a module
NETWORK_CHANNELS = ("vessel logit",)


def channel_names(family: str) -> tuple[str, ...]:
    """In the order of the family's channels."""
    if family == NETWORK:
        return NETWORK_CHANNELS
    return tuple(import_module(f"{PACKAGE}.{family}").CHANNELS)


def compute_family(family: str, band: Array, fov: Mask) -> Array:
    """(C, H, W) float16, each channel standardised in the FOV."""
    return standardise(import_module(f"{PACKAGE}.{family}").compute(band), fov)


def standardise(channels: Sequence[Array], fov: Mask) -> Array:
    """(H, W) channels as one (C, H, W) float16 stack, each with mean 0 and SD 1 in the FOV."""
    standard = np.empty((len(channels), *fov.shape), np.float16)
    for channel, out in zip(channels, standard, strict=True):
        mean, deviation = (value.item() for value in cv2.meanStdDev(channel, mask=fov.view("u1")))
        gain = 1 / deviation if deviation > 0 else 0.0
        out[:] = (channel - np.float32(mean)) * np.float32(gain)
    return standard
