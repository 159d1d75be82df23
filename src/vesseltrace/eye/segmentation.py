"""An eye's maps: where its vessels are, and of which kind."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.frame import DRIVE_DIAMETER, Frame

MASK_DIAMETERS = (0.0, 2 * DRIVE_DIAMETER)  # thin vessels in a given mask must survive resampling
MASK_COVERAGE = 0.35  # of a working pixel, for it to be vessel; a half would break thin vessels

# The values that a stored map can take. Below FAINTEST_LEVEL is noise, which would not compress.
FAINTEST_LEVEL = 4
VESSEL_LEVELS = ((np.arange(256) + 0.5) / 256 * (np.arange(256) > 0)).astype(np.float32)
KIND_STEP, UNDECIDED = 0.2, 25  # in log-odds; the level that stands for one half
KIND_LEVELS = (1 / (1 + np.exp(-KIND_STEP * (np.arange(2 * UNDECIDED + 1) - UNDECIDED)))).astype(
    np.float32
)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Maps in the working `frame`. Vessels are where `probability` is above one half."""

    frame: Frame
    fov: Mask  # at the photograph's size
    probability: Array  # (h, w) float32
    kinds: Array | None = None  # (h, w, 2) float32: P(artery | vessel) and P(vein | vessel)
    given: Mask | None = None  # the exact mask, where this stands for one

    @classmethod
    def from_mask(
        cls, mask: Mask, fov: Mask, kinds: Array | None = None, frame: Frame | None = None
    ) -> "Segmentation":
        """Wrap a reference or user's mask. `kinds` is (H, W, 2) bool."""
        frame = frame or Frame.around(fov, MASK_DIAMETERS)
        coverage = frame.coverage(mask & fov).astype(np.float32) / 255
        if kinds is not None:
            layers = frame.coverage(kinds).astype(np.float32)
            kinds = (layers + 1) / (layers.max(axis=2, keepdims=True) + 1)
        return cls(frame, fov, _recentre(coverage, MASK_COVERAGE), kinds, given=mask)

    @cached_property
    def working_fov(self) -> Mask:
        return self.frame.mask_to_working(self.fov)

    @cached_property
    def vessel_levels(self) -> Array:
        """(h, w) uint8 indices into VESSEL_LEVELS."""
        levels = np.minimum(self.probability * 256, 255).astype(np.uint8)
        return cv2.threshold(levels, FAINTEST_LEVEL - 1, 0, cv2.THRESH_TOZERO)[1]

    @cached_property
    def kind_levels(self) -> Array | None:
        """(h, w, 2) uint8 indices into KIND_LEVELS; undecided where there is no trace of vessel."""
        if self.kinds is None:
            return None
        pixels = np.flatnonzero(self.vessel_levels)
        kinds = self.kinds.reshape(-1, 2).take(pixels, axis=0).clip(*KIND_LEVELS[[0, -1]])
        levels = np.full(self.kinds.shape, UNDECIDED, np.uint8)
        levels.reshape(-1, 2)[pixels] = np.rint(np.log(kinds / (1 - kinds)) / KIND_STEP) + UNDECIDED
        return levels

    def quantised(self) -> "Segmentation":
        """With only the values that can be stored, so that a reloaded eye is the same eye."""
        probability, kinds = maps_of_levels(self.vessel_levels, self.kind_levels)
        return replace(self, probability=probability, kinds=kinds)

    @cached_property
    def grey(self) -> Array:
        """The probability at the photograph's size, from 0 to 255."""
        if self.given is not None:
            return np.asarray((self.given & self.fov) * np.uint8(255))
        return cv2.copyTo(self.frame.to_photograph(self.vessel_levels), self.fov.view(np.uint8))

    @cached_property
    def vessels(self) -> Mask:
        return self.grey > 127


def maps_of_levels(vessel_levels: Array, kind_levels: Array | None) -> tuple[Array, Array | None]:
    """`probability` and `kinds`, from their stored form."""
    probability = cv2.LUT(vessel_levels, VESSEL_LEVELS)
    if kind_levels is None:
        return probability, None
    return probability, cv2.LUT(kind_levels, np.resize(KIND_LEVELS, 256))


def _recentre(probability: Array, threshold: float) -> Array:
    """Shift the log-odds so that `threshold` becomes one half."""
    odds = probability * np.float32(1 - threshold)
    return np.asarray(odds / (odds + (1 - probability) * np.float32(threshold)))
