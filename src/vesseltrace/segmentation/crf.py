"""A trained CRF: `unary`, `local_crf`, `dense_crf` and `dense_crf_tuned`."""

from base64 import b64decode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.crf.energy import Engine, Field, flatten, make_pairwise, split_weights
from vesseltrace.crf.fit import Fit
from vesseltrace.crf.pairwise import Kernels
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import NETWORK, channel_names, compute_family
from vesseltrace.segmentation.base import sigmoid
from vesseltrace.segmentation.network import Network

MAX_DEVIATIONS = 8  # bounds the depth of the bilateral grid
LEAST_PROBABILITY = 1e-3  # bounds the network's log-odds, as a standardised channel is bounded


def pairwise_features(stacks: Sequence[Array], fov: Mask) -> Array:
    """(M, N): a kernel takes one number a pixel, the mean of its family's channels."""
    means = [flatten([stack], fov).mean(axis=0) for stack in stacks]
    features = np.array(means, np.float32).reshape(len(stacks), np.count_nonzero(fov))
    return np.asarray(features.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS))


def network_channels(segmentation: Segmentation, frame: Frame) -> Array:
    """The network's output as a feature family. Log-odds compare between images as they are."""
    probability = cv2.resize(segmentation.probability, frame.shape[::-1])
    probability = probability.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return np.asarray(np.log(probability / (1 - probability))[None] / 2, np.float16)


def compute_channels(
    families: Iterable[str], frame: Frame, inside: Mask, band: Array, network: Segmentation | None
) -> dict[str, Array]:
    """(C, h, w) by family, from what `preprocess` returns and from the network's output, if any."""
    channels = {name: compute_family(name, band, inside) for name in families if name != NETWORK}
    return channels | ({NETWORK: network_channels(network, frame)} if network else {})


def as_segmentation(log_odds: Array, inside: Mask, frame: Frame, fov: Mask) -> Segmentation:
    """From (N,) log-odds of the pixels `inside`, which is the photograph's `fov` in `frame`."""
    probability = np.zeros(frame.shape, np.float32)
    probability[inside] = sigmoid(log_odds)
    return Segmentation(frame, fov, probability)


@dataclass(frozen=True)
class Structure:
    """All of a CRF but its weights."""

    unary: tuple[str, ...]
    pairwise: tuple[str, ...]
    kernels: Kernels
    engine: Engine
    bias: float

    def field(self, channels: Mapping[str, Array], fov: Mask) -> Field:
        """Of one image, from its (C, H, W) channels by family."""
        pairwise = pairwise_features([channels[family] for family in self.pairwise], fov)
        return Field(
            flatten([channels[family] for family in self.unary], fov),
            self.bias,
            make_pairwise(self.engine, fov, pairwise, self.kernels),
        )


@dataclass(frozen=True)
class CrfModel:
    """A `Segmenter`, as it is stored."""

    preprocessing: Preprocessing
    structure: Structure
    fit: Fit
    offset: float  # added to the unary log-odds: the operating point
    trained_on: str
    network: str | None = None  # base64 ONNX, where the network is one of the families

    @cached_property
    def _network(self) -> Network:
        return Network.load(Path("the CRF's network"), b64decode(self.network or ""))

    def named_weights(self) -> dict[str, float]:
        """Vessel less background for each unary channel and the bias, then each kernel's."""
        names = [f"{f}: {channel}" for f in self.structure.unary for channel in channel_names(f)]
        unary, bias, pairwise = split_weights(np.array(self.fit.weights), len(names))
        names += ["bias", *(f"pairwise {family}" for family in self.structure.pairwise)]
        return dict(zip(names, map(float, [*unary, bias, *pairwise]), strict=True))

    def prepare(self, photograph: Photograph, fov: Mask) -> "PreparedCrf":
        """All the work that doesn't depend on the operating point."""
        frame, inside, band = preprocess(photograph, fov, self.preprocessing)
        families = {*self.structure.unary, *self.structure.pairwise}
        found = self._network.segment(photograph, fov) if NETWORK in families else None
        channels = compute_channels(families, frame, inside, band, found)
        return PreparedCrf(self, frame, fov, inside, self.structure.field(channels, inside), found)

    def segment(self, photograph: Photograph, fov: Mask) -> Segmentation:
        return self.prepare(photograph, fov).segment(self.offset)


@dataclass(frozen=True)
class PreparedCrf:
    """One photograph's field, which can be solved at several operating points."""

    model: CrfModel
    frame: Frame
    fov: Mask
    inside: Mask
    field: Field
    network: Segmentation | None

    def segment(self, offset: float) -> Segmentation:
        log_odds = self.field.infer(np.array(self.model.fit.weights), offset)
        found = as_segmentation(log_odds, self.inside, self.frame, self.fov)
        if self.network is None or self.network.kinds is None:
            return found
        return replace(found, kinds=cv2.resize(self.network.kinds, self.frame.shape[::-1]))
