"""Labelled photographs at a working size, ready to be cut into patches."""

from dataclasses import dataclass

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.frame import Frame
from vesseltrace.segmentation.contrast import local_contrast

FOV, VESSEL, ARTERY, VEIN, CLASSIFIED = range(5)  # the planes of `Example.targets`


@dataclass(frozen=True)
class Example:
    contrast: Array  # (H, W, 3) float16
    targets: Array  # (H, W, 5) uint8: the share of each pixel that the plane's mask covers


def make_example(
    photograph: Photograph, fov: Mask, vessels: Mask, artery_vein: Array | None, diameter: float
) -> Example:
    """Without `artery_vein`, the example teaches the vessel output alone."""
    frame = Frame.around(fov, (diameter, diameter))
    contrast = local_contrast(
        frame.to_working(photograph), frame.mask_to_working(fov), frame.diameter
    )
    if artery_vein is None:
        artery_vein = np.zeros((*fov.shape, 2), bool)
    artery, vein = (np.ascontiguousarray(artery_vein[..., layer]) for layer in range(2))
    planes = [frame.coverage(mask) for mask in (fov, vessels, artery, vein, artery | vein)]
    # A labeller at this resolution would draw even the thinnest vessel a whole pixel wide.
    peak = np.maximum(cv2.dilate(planes[VESSEL], np.ones((3, 3), np.uint8)), 100)
    planes[VESSEL] = cv2.divide(planes[VESSEL], peak, scale=255)
    return Example(contrast.astype(np.float16), cv2.merge(planes))
