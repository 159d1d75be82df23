"""A trained CRF: `unary`, `local_crf`, `dense_crf` and `dense_crf_tuned`."""

from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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


def pairwise_features(stacks: Sequence[Array], fov: Mask) -> Array:
    """(M, N): a kernel takes one number a pixel, the mean of its family's channels."""
    means = [flatten([stack], fov).mean(axis=0) for stack in stacks]
    features = np.array(means, np.float32).reshape(len(stacks), np.count_nonzero(fov))
    return np.asarray(features.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS))


def network_channels(segmentation: Segmentation, frame: Frame) -> Array:
    """The network's output as a feature family. Log-odds compare between images as they are."""
    probability = cv2.resize(segmentation.probability, frame.shape[::-1]).clip(1e-3, 1 - 1e-3)
    return np.asarray(np.log(probability / (1 - probability))[None] / 2, np.float16)


@dataclass(frozen=True)
class Structure:
    """All of a CRF but its weights."""

    unary: tuple[str, ...]
    pairwise: tuple[str, ...]
    kernels: Kernels
    engine: Engine
    bias: float

    def field(self, channels: Mapping[str, Array], fov: Mask) -> Field:
        pairwise = pairwise_features([channels[family] for family in self.pairwise], fov)
        return Field(
            flatten([channels[family] for family in self.unary], fov),
            self.bias,
            make_pairwise(self.engine, fov, pairwise, self.kernels),
        )


@dataclass(frozen=True)
class CrfModel:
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
        frame, inside, band = preprocess(photograph, fov, self.preprocessing)
        families = {*self.structure.unary, *self.structure.pairwise}
        channels = {family: compute_family(family, band, inside) for family in families - {NETWORK}}
        found = None
        if NETWORK in families:
            found = self._network.segment(photograph, fov)
            channels[NETWORK] = network_channels(found, frame)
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
        probability = np.zeros(self.frame.shape, np.float32)
        probability[self.inside] = sigmoid(
            self.field.infer(np.array(self.model.fit.weights), offset)
        )
        if self.network is None or self.network.kinds is None:
            return Segmentation(self.frame, self.fov, probability)
        kinds = cv2.resize(self.network.kinds, self.frame.shape[::-1])
        return Segmentation(self.frame, self.fov, probability, kinds)
