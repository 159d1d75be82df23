"""Labelled photographs at a working size, ready to be cut into patches."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.frame import Frame
from vesseltrace.segmentation.contrast import local_contrast

FOV, VESSEL, ARTERY, VEIN, CLASSIFIED, KNOWN = range(6)  # the planes of `Example.targets`
THINNEST = 100  # of 255: a vessel that covers this much of a pixel is drawn a whole pixel wide


@dataclass(frozen=True)
class Labels:
    """Masks at the photograph's size."""

    vessels: Mask
    artery_vein: Array | None = None  # (H, W, 2); a pixel in neither layer teaches no kind
    unknown: Mask | None = None  # may be vessel or background, and teaches neither


@dataclass(frozen=True)
class Example:
    contrast: Array  # (H, W, 3) float16
    targets: Array  # (H, W, 6) uint8: the share of each pixel that the plane's mask covers

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        np.save(folder / "contrast.npy", self.contrast)
        np.save(folder / "targets.npy", self.targets)

    @classmethod
    def open(cls, folder: Path) -> "Example":
        """Mapped from the disk, so that only the patches that are cut come into memory."""
        return cls(*(np.load(folder / f"{name}.npy", "r") for name in ("contrast", "targets")))


def make_example(
    photograph: Photograph, fov: Mask, labels: Labels, frame: Frame, filter_diameter: float
) -> Example:
    """`filter_diameter` is that of `local_contrast`."""
    contrast = local_contrast(
        frame.to_working(photograph), frame.mask_to_working(fov), filter_diameter
    )
    kinds = np.zeros((*fov.shape, 2), bool) if labels.artery_vein is None else labels.artery_vein
    artery, vein = (np.ascontiguousarray(kinds[..., layer]) for layer in range(2))
    known = fov if labels.unknown is None else fov & ~labels.unknown
    masks = (fov, labels.vessels, artery, vein, artery | vein, known)
    planes = [frame.coverage(mask) for mask in masks]
    # A labeller at this resolution would draw even the thinnest vessel a whole pixel wide.
    peak = np.maximum(cv2.dilate(planes[VESSEL], np.ones((3, 3), np.uint8)), THINNEST)
    planes[VESSEL] = cv2.divide(planes[VESSEL], peak, scale=255)
    return Example(contrast.astype(np.float16), cv2.merge(planes))
