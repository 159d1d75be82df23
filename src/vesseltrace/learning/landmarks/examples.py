"""A photograph with whichever landmarks are known of it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from skimage.draw import polygon

from vesseltrace.arrays import Array, Mask
from vesseltrace.data.images import read_mask, read_photograph
from vesseltrace.data.landmark_folders import LandmarkSample
from vesseltrace.data.synthetic import draw_eye
from vesseltrace.errors import InputError
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.landmarks.search import FOVEA_OFFSET, Network, search
from vesseltrace.landmarks.views import Source

# The network's own findings become labels only where it is this sure of them.
SURE_DISC, SURE_FOVEA, SURE_SIDE = 0.6, 0.5, 2.0  # confidences; log odds
SURE_RIM = 0.06  # in radii


@dataclass(frozen=True)
class Example:
    """Points are (x, y) in the source's pixels. What is unknown is None."""

    source: Source
    camera: str
    disc: Array | None = None
    radius: float | None = None  # only a guess unless there is an outline
    outline: Array | None = None  # uint8, 255 in the disc
    fovea: Array | None = None
    left: bool | None = None
    model_labelled: bool = False  # whether the outline is the network's own
    synthetic: bool = False  # drawn eyes have no fovea


def load_example(sample: LandmarkSample) -> Example:
    photograph = read_photograph(sample.image)
    source = Source.of(photograph, find_fov(photograph))
    disc, fovea = (
        None if point is None else source.from_photograph(np.array(point))
        for point in (sample.disc, sample.fovea)
    )
    example = Example(source, sample.camera, fovea=fovea, left=sample.left)
    if disc is not None and fovea is not None:
        radius = float(np.linalg.norm(fovea - disc)) / FOVEA_OFFSET[0]
        example = replace(example, disc=disc, radius=radius, left=bool(fovea[0] > disc[0]))
    if sample.disc_mask is None:
        return example
    mask = read_mask(sample.disc_mask)
    if mask.shape != photograph.shape[:2] or not mask[source.frame.window].any():
        raise InputError(f"{sample.disc_mask}: must mark the disc, at its photograph's size")
    return _with_outline(example, mask)


def synthetic_example(seed: int) -> Example:
    """The demo and the tests draw such eyes, so the network has to know their discs."""
    eye = draw_eye(256, seed)
    row, column, radius = eye.disc
    rows, columns = np.indices(eye.fov.shape)
    example = Example(Source.of(eye.photograph, eye.fov), "synthetic", synthetic=True)
    return _with_outline(example, np.hypot(rows - row, columns - column) < radius)


def self_labelled(example: Example, network: Network) -> Example:
    """Fill the gaps in an example's labels with what the network is sure of."""
    if example.synthetic:
        return example
    seen = search(network, example.source, example.disc)
    if seen.disc.confidence < SURE_DISC or seen.second_disc > SURE_DISC:
        return example
    if example.fovea is None and seen.fovea_confidence > SURE_FOVEA:
        example = replace(example, fovea=seen.fovea)
    if example.left is None and abs(seen.disc.left) > SURE_SIDE:
        example = replace(example, left=seen.disc.left > 0)
    if example.outline is not None:
        return example
    example = replace(example, disc=seen.disc.centre, radius=seen.disc.radius)
    if seen.disc.rim_spread > SURE_RIM:
        return example
    return replace(example, outline=_filled(seen.disc.outline, example), model_labelled=True)


def _with_outline(example: Example, mask: Mask) -> Example:
    cover = example.source.frame.coverage(mask)
    moments = cv2.moments(cover)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    radius = float(np.sqrt(moments["m00"] / 255 / np.pi))
    return replace(example, disc=centre, radius=radius, outline=cover)


def _filled(outline: Array, example: Example) -> Array:
    """By pixel centres. OpenCV would add the polygon's edge, and discs would grow each round."""
    cover = np.zeros(example.source.frame.shape, np.uint8)
    cover[polygon(outline[:, 1], outline[:, 0], cover.shape)] = 255
    return cover
