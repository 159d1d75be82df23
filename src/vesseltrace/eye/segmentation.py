"""An eye's maps: where its vessels are, and of which kind."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye import levels
from vesseltrace.eye.frame import DRIVE_DIAMETER, Frame

MASK_DIAMETERS = (0.0, 2 * DRIVE_DIAMETER)  # thin vessels in a given mask must survive resampling
MASK_COVERAGE = 0.35  # of a working pixel, for it to be vessel; a half would break thin vessels


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Maps in the working `frame`. Vessels are where `probability` is above one half."""

    frame: Frame
    fov: Mask  # at the photograph's size
    probability: Array  # (h, w) float32
    kinds: Array | None = None  # (h, w, 2) float32: P(artery | vessel) and P(vein | vessel)
    given: Mask | None = None  # the exact mask, where this stands for one
    picture: Photograph | None = None  # in the frame, if the segmenter had it at hand; not stored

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
        return self.frame.fov_to_working(self.fov)

    @cached_property
    def vessel_levels(self) -> Array:
        """(h, w) uint8: the probability in 256ths."""
        return levels.as_levels(self.probability)

    @cached_property
    def rounded(self) -> tuple[Array, Array | None]:
        """The maps as they are stored: `levels.vessel_ranks` and `levels.kind_steps`."""
        ranks = levels.vessel_ranks(self.vessel_levels)
        return ranks, None if self.kinds is None else levels.kind_steps(self.kinds, ranks)

    @classmethod
    def from_rounded(
        cls, frame: Frame, fov: Mask, ranks: Array, steps: Array | None, given: Mask | None
    ) -> "Segmentation":
        kinds = None if steps is None else levels.kinds_of_steps(steps, ranks)
        found = cls(frame, fov, levels.probability_of_ranks(ranks), kinds, given)
        vars(found)["rounded"] = ranks, steps  # saves rounding them again
        return found

    def quantised(self) -> "Segmentation":
        """With only the values that can be stored, so that a reloaded eye is the same eye."""
        return self.from_rounded(self.frame, self.fov, *self.rounded, self.given)

    @cached_property
    def grey(self) -> Array:
        """The probability at the photograph's size, from 0 to 255."""
        grey = cv2.copyTo(self.frame.to_photograph(self.vessel_levels), self.fov.view(np.uint8))
        if self.given is not None:  # it overrules only where it differs, so soft edges stay
            given = self.given & self.fov
            np.copyto(grey, given * np.uint8(255), where=given != (grey > 127))
        return grey

    @cached_property
    def vessels(self) -> Mask:
        return self.grey > 127


def _recentre(probability: Array, threshold: float) -> Array:
    """Shift the log-odds so that `threshold` becomes one half."""
    odds = probability * np.float32(1 - threshold)
    return np.asarray(odds / (odds + (1 - probability) * np.float32(threshold)))
