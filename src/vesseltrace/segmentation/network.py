"""Applying a trained network through ONNX Runtime."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vesseltrace import stored
from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.errors import InputError
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.runtime import open_session
from vesseltrace.segmentation.base import sigmoid
from vesseltrace.segmentation.contrast import local_contrast

METADATA_KEY = "vesseltrace"
STRIDE = 16
FLIPS = ((), (2, 3), (2,), (3,))  # axes of (N, C, H, W)


@dataclass(frozen=True)
class NetworkModel:
    """Stored in the ONNX file's metadata."""

    diameters: tuple[float, float]  # the range of working FOV diameters
    thresholds: tuple[float, float]  # the operating point at each end of that range
    views: int  # mirrored copies whose outputs are averaged
    classifies: bool  # false if it saw no artery/vein label, so that those outputs mean nothing
    link_weights: tuple[float, ...] = ()  # in files of version 1; the tracer has its own
    trained_on: str = ""


@dataclass(frozen=True)
class Network:
    onnx: bytes
    model: NetworkModel

    @classmethod
    def load(cls, path: Path, onnx: bytes | None = None) -> "Network":
        try:
            onnx = onnx or path.read_bytes()
            session = open_session(onnx)
            metadata = session.get_modelmeta().custom_metadata_map[METADATA_KEY]
        except Exception:  # ONNX Runtime's errors share no base class
            raise InputError(f"{path}: not a network that vesseltrace trained") from None
        network = cls(onnx, stored.load(NetworkModel, path, metadata))
        vars(network)["_session"] = session
        return network

    @cached_property
    def _session(self) -> Any:
        return open_session(self.onnx)

    def logits(self, photograph: Photograph, fov: Mask, frame: Frame) -> Array:
        """(3, h, w): vessel; artery and vein, given a vessel."""
        contrast = local_contrast(
            frame.to_working(photograph), frame.mask_to_working(fov), frame.diameter
        )
        height, width = frame.shape
        batch = np.zeros((1, 3, height + -height % STRIDE, width + -width % STRIDE), np.float32)
        batch[0, :, :height, :width] = np.moveaxis(contrast, 2, 0)
        total = np.zeros_like(batch)
        for axes in FLIPS[: self.model.views]:
            view = np.ascontiguousarray(np.flip(batch, axes))
            total += np.flip(self._session.run(None, {"contrast": view})[0], axes)
        return np.asarray(total[0, :, :height, :width] / self.model.views)

    def segment(self, photograph: Photograph, fov: Mask) -> Segmentation:
        frame = Frame.around(fov, self.model.diameters)
        vessel, artery, vein = self.logits(photograph, fov, frame)
        threshold = float(np.interp(frame.diameter, self.model.diameters, self.model.thresholds))
        kinds = np.dstack([sigmoid(artery), sigmoid(vein)]) if self.model.classifies else None
        found = at_threshold(vessel, threshold, frame, fov)
        return replace(found, kinds=kinds)


def at_threshold(logits: Array, threshold: float, frame: Frame, fov: Mask) -> Segmentation:
    shifted = logits - np.float32(np.log(threshold / (1 - threshold)))
    return Segmentation(frame, fov, sigmoid(shifted) * frame.mask_to_working(fov))
