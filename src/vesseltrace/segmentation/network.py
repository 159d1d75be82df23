"""Applying a trained model through ONNX Runtime.

The fine network finds the vessels' edges. Where the model has a coarse network too, that one tells
arteries from veins, in a view whose scale is set by the eye's own vessels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vesseltrace import stored
from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.errors import InputError
from vesseltrace.eye.calibre import vessel_calibre
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.runtime import open_session
from vesseltrace.segmentation.base import sigmoid
from vesseltrace.segmentation.contrast import local_contrast

METADATA_KEY = "vesseltrace"
FINE, COARSE = "", "coarse."  # what the names in each network's part of the ONNX graph begin with
STRIDE = 16
FLIPS = ((), (2, 3), (2,), (3,))  # axes of (N, C, H, W)
# The fine network learnt calibres up to the first, in pixels. Past the second, as in a narrow
# field, a second look at that size is worth its time.
WIDEST_TRAINED, TOO_WIDE = 17.0, 19.0
WELL_RESOLVED = (11.0, 14.0)  # calibres: from the most that a small 45-degree photograph has
FIELD_CALIBRES = (22, 135)  # the FOV's diameter, from a field under 20 degrees to one over 60
# The coarse view's contrast is filtered as for this FOV diameter: that of a 45-degree field.
COARSE_FILTER_DIAMETER = 440.0

Flips = Sequence[tuple[int, ...]]


@dataclass(frozen=True)
class Blend:
    """The coarse network's shares in the mean of the two networks' log-odds."""

    vessel_share: float = 0.0
    vessel_offset: float = 0.0  # added to its log-odds first, since it draws vessels wider
    kind_share: float = 1.0


@dataclass(frozen=True)
class CoarseView:
    calibre: float  # the `vessel_calibre` that the photograph is resampled to
    views: int
    blend: Blend = Blend()


@dataclass(frozen=True)
class NetworkModel:
    """Stored in the ONNX file's metadata."""

    diameters: tuple[float, float]  # the range of working FOV diameters
    thresholds: tuple[float, float]  # the operating point at each end of that range
    views: int  # mirrored copies whose outputs are averaged
    classifies: bool  # false if it saw no artery/vein label, so that those outputs mean nothing
    trained_on: str = ""
    coarse: CoarseView | None = None

    def threshold(self, frame: Frame, calibre: float = 0.0) -> float:
        """Vessels of a wide `calibre`, as in a narrow field, count as a large photograph's."""
        by_size = np.interp(frame.diameter, self.diameters, (0, 1))
        by_calibre = np.interp(calibre, WELL_RESOLVED, (0, 1))
        return float(np.interp(max(by_size, by_calibre), (0, 1), self.thresholds))


@dataclass(frozen=True, eq=False)
class TwoViews:
    """What both networks say of one photograph, as `Network.logits` in the same `frame`."""

    frame: Frame
    fov: Mask
    picture: Photograph  # in the frame
    threshold: float
    fine: Array
    coarse: Sequence[Array]

    def blended(self, blend: Blend) -> Segmentation:
        def mean(plane: int, share: float, offset: float = 0.0) -> Array:
            fine, coarse = self.fine[plane], self.coarse[plane]
            return cv2.addWeighted(fine, 1 - share, coarse, share, share * offset)

        vessel = mean(0, blend.vessel_share, blend.vessel_offset)
        kinds = cv2.merge([sigmoid(mean(plane, blend.kind_share)) for plane in (1, 2)])
        found = at_threshold(vessel, self.threshold, self.frame, self.fov)
        return replace(found, kinds=kinds, picture=self.picture)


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

    def with_model(self, model: NetworkModel) -> "Network":
        """The same weights, applied with other settings."""
        network = Network(self.onnx, model)
        vars(network)["_session"] = self._session
        return network

    def segment(self, photograph: Photograph, fov: Mask) -> Segmentation:
        if self.model.coarse:
            return self.look(photograph, fov).blended(self.model.coarse.blend)
        frame = Frame.around(fov, self.model.diameters)
        vessel, artery, vein = self.logits(photograph, fov, frame)
        kinds = np.dstack([sigmoid(artery), sigmoid(vein)]) if self.model.classifies else None
        return replace(at_threshold(vessel, self.model.threshold(frame), frame, fov), kinds=kinds)

    def look(self, photograph: Photograph, fov: Mask) -> TwoViews:
        """Apply the fine network, and then the coarse one at the scale that it found."""
        assert self.model.coarse is not None
        frame = Frame.around(fov, self.model.diameters)
        picture, inside = frame.to_working(photograph), frame.fov_to_working(fov)
        fine = self._apply(FINE, picture, inside, frame.diameter)
        vessels = (fine[0] > _log_odds(self.model.threshold(frame))) & inside
        field = field_calibres(vessels, frame.diameter)
        threshold = self.model.threshold(frame, frame.diameter / field)
        if frame.diameter / field > TOO_WIDE:
            frame = Frame.around(fov, (field * WIDEST_TRAINED,) * 2)
            picture, inside = frame.to_working(photograph), frame.fov_to_working(fov)
            fine = self._apply(FINE, picture, inside, frame.diameter)
        small = frame.within(field * self.model.coarse.calibre)
        planes = self._apply(
            COARSE,
            small.to_working(picture),
            small.fov_to_working(inside),
            COARSE_FILTER_DIAMETER,
            FLIPS[: self.model.coarse.views],
        )
        coarse = [small.to_photograph(plane, cv2.INTER_CUBIC) for plane in planes]
        return TwoViews(frame, fov, picture, threshold, fine, coarse)

    def logits(
        self, photograph: Photograph, fov: Mask, frame: Frame, part: str = FINE, flips: Flips = ()
    ) -> Array:
        """(3, h, w) log-odds in `frame`: of a vessel; of an artery and of a vein, given a vessel.

        They are the mean of the network `part` over `flips`, which by default are the fine views.
        """
        picture, inside = frame.to_working(photograph), frame.fov_to_working(fov)
        diameter = frame.diameter if part == FINE else COARSE_FILTER_DIAMETER
        return self._apply(part, picture, inside, diameter, flips)

    def _apply(
        self, part: str, picture: Photograph, inside: Mask, diameter: float, flips: Flips = ()
    ) -> Array:
        """`logits` of a picture that has its working size. `diameter` is `local_contrast`'s."""
        # With the brighter side always on the left, a mirrored eye gives the mirrored result.
        mirror = self.model.coarse is not None and _brighter_on_the_right(picture)
        if mirror:
            picture, inside = cv2.flip(picture, 1), cv2.flip(inside.view(np.uint8), 1).view(bool)
        contrast = local_contrast(picture, inside, diameter)
        logits = self._run(part, contrast, flips or FLIPS[: self.model.views])
        return np.array([cv2.flip(plane, 1) for plane in logits] if mirror else logits)

    def _run(self, part: str, contrast: Array, flips: Flips) -> Array:
        height, width = contrast.shape[:2]
        batch = np.zeros((1, 3, height + -height % STRIDE, width + -width % STRIDE), np.float32)
        batch[0, :, :height, :width] = np.moveaxis(contrast, 2, 0)
        # The graph runs as a whole, so the other network gets the smallest input that it takes.
        idle = np.zeros((1, 3, STRIDE, STRIDE), np.float32)
        inputs = {given.name: idle for given in self._session.get_inputs()}
        views = []
        for axes in flips:
            inputs[f"{part}contrast"] = np.ascontiguousarray(np.flip(batch, axes))
            views.append(np.flip(self._session.run([f"{part}logits"], inputs)[0], axes))
        mean = views[0] if len(views) == 1 else np.mean(views, axis=0)
        return np.asarray(mean[0, :, :height, :width])


def field_calibres(vessels: Mask, diameter: float) -> float:
    """The FOV's `diameter` in calibres of its `vessels`: about 1.5 for each degree."""
    return float(np.clip(diameter / max(vessel_calibre(vessels), 1), *FIELD_CALIBRES))


def at_threshold(logits: Array, threshold: float, frame: Frame, fov: Mask) -> Segmentation:
    probability = sigmoid(logits - _log_odds(threshold))
    return Segmentation(frame, fov, probability * frame.fov_to_working(fov))


def _log_odds(probability: float) -> np.float32:
    return np.float32(np.log(probability / (1 - probability)))


def _brighter_on_the_right(picture: Photograph) -> bool:
    columns = cv2.reduce(picture, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0].sum(axis=1)
    return bool(columns @ (2 * np.arange(len(columns)) - (len(columns) - 1)) > 0)
