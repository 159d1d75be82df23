"""What the layered tracer's weights are fitted on: a network's maps, with the true kinds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from vesseltrace.arrays import Array, Mask
from vesseltrace.data.images import read_artery_vein
from vesseltrace.data.loading import load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.locate import locate
from vesseltrace.segmentation.base import Segmenter
from vesseltrace.tracing.cues import Cues, gather_cues
from vesseltrace.tracing.layered_graph import layered_graph
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.pixel_paths import at_far_end
from vesseltrace.tracing.skeleton import SkeletonGraph, distance_map
from vesseltrace.tracing.wirings import Flow

# Copies of each photograph as poorer cameras would take it, so that the maps have real mistakes:
# the FOV's diameter and the blur in pixels, the noise in grey levels, and the share of colour kept.
CAMERAS = ((900, 0.8, 1.5, 1.0), (640, 0.9, 2.5, 0.5))
NARROW_FIELDS = (3.0, 6.0)  # their radii in disc radii: about 20 to 40 degrees
LABEL_COVERAGE = 64  # of 255, so that thin vessels survive shrinking

# Lengths are pixels at DRIVE's scale.
CORE, MIN_REACH = 0.6, 1.5  # a label counts within this share of a vessel's radius, or this far
LABEL_WEIGHT, SURE_LENGTH = (
    8.0,
    15.0,
)  # a shorter segment lies within its junctions, and counts less
LABELLED = 0.3  # the share of a segment below which the labeller drew no vessel there
PRESENT = 0.65  # a kind's share against the other's, above which it is there as well
UNLABELLED_WEIGHT = 0.3  # labellers miss faint vessels
UPSTREAM_WEIGHT = 4.0  # against a flow towards the disc


@dataclass(frozen=True, eq=False)
class Example:
    cues: Cues
    agreement: Array  # (2S, 3, 3) the log-likelihood of the labels, in each state
    middles: Array  # (S, 2) in disc radii from its centre


def poorer_copies(
    sample: Sample, model: Segmenter, rng: np.random.Generator
) -> Iterator[tuple[Segmentation, Disc, Mask]]:
    """For each of CAMERAS, the arguments of `example`."""
    assert sample.artery_vein is not None
    (photograph, fov), labels = load_photograph(sample), read_artery_vein(sample.artery_vein)
    for diameter, blur, noise, colour in CAMERAS:
        frame = Frame.around(fov, (0, diameter))
        small = frame.to_working(photograph)
        copy = cv2.GaussianBlur(small.astype(np.float32), (0, 0), blur)
        one_hue = copy[..., 1:2] * (copy.mean(axis=(0, 1)) / copy[..., 1].mean())
        copy = colour * copy + (1 - colour) * one_hue + rng.normal(0, noise, copy.shape)
        found = model.segment(copy.clip(0, 255).astype(np.uint8), frame.mask_to_working(fov))
        disc = locate(found.frame.to_working(small), found).disc
        yield found.quantised(), disc, frame.coverage(labels) > LABEL_COVERAGE


def narrowed(found: Segmentation, disc: Disc, rng: np.random.Generator) -> Segmentation:
    """The maps within a narrow field around the disc, whose rim cuts through trunks."""
    radius = round(rng.uniform(*NARROW_FIELDS) * disc.radius)
    field = np.zeros(found.fov.shape, np.uint8)
    cv2.circle(field, (round(disc.x), round(disc.y)), radius, 1, cv2.FILLED)
    fov = found.fov & field.view(bool)
    return replace(found, fov=fov, probability=found.probability * found.frame.mask_to_working(fov))


def example(found: Segmentation, disc: Disc, artery_vein: Mask) -> Example:
    """`disc` and the (H, W, 2) labels are in the photograph's pixels."""
    maps = Maps.of(found, disc.to_working(found.frame))
    labels = found.frame.coverage(artery_vein)[:, :: -1 if maps.mirrored else 1] > LABEL_COVERAGE
    graph = layered_graph(maps)
    cues, paths = gather_cues(graph, maps), graph.paths
    middles = paths.points[paths.starts + paths.lengths // 2] - (maps.disc.y, maps.disc.x)
    agreement = _kind_agreement(graph, labels, cues.solid) + _flow_agreement(
        graph, labels, maps.disc
    )
    return Example(cues, agreement, middles / maps.disc.radius)


def _kind_agreement(graph: SkeletonGraph, labels: Mask, solid: Mask) -> Array:
    paths = graph.paths
    reach = np.maximum(CORE * paths.along(graph.radius), MIN_REACH * graph.scale)
    shares = [paths.mean(paths.along(distance_map(~labels[..., k])) <= reach) for k in range(2)]
    most = np.maximum(*shares)
    artery, vein = (share / np.maximum(most, LABELLED) - PRESENT for share in shares)
    present = np.arange(len(Flow)) != Flow.ABSENT
    agreement = artery[:, None, None] * present[:, None] + vein[:, None, None] * present
    agreement[(most < LABELLED) & ~solid] *= UNLABELLED_WEIGHT
    agreement[(most < LABELLED) & solid] = -UNLABELLED_WEIGHT * (present[:, None] & present)
    weight = LABEL_WEIGHT * np.minimum(paths.lengths / graph.scale / SURE_LENGTH, 1)
    return np.repeat(agreement * weight[:, None, None], 2, axis=0)


def _flow_agreement(graph: SkeletonGraph, labels: Mask, disc: Disc) -> Array:
    """Along its own kind's labels, a vessel leads ever further from the disc."""
    paths, upstream = graph.paths, []
    inner = paths.points[paths.inside(graph.clear_of_junction)]
    for layer in range(2):
        way = _ways_from_disc(labels[..., layer], disc)[tuple(inner.T)]
        with np.errstate(invalid="ignore"):  # both ends may be out of reach
            gain = np.nan_to_num(at_far_end(way) - way, posinf=0, neginf=0) / paths.end_lengths
        flows = np.zeros((len(gain), len(Flow)))
        flows[:, Flow.ARRIVES], flows[:, Flow.LEAVES] = gain.clip(0, 1), (-gain).clip(0, 1)
        upstream.append(flows)
    return np.asarray(-UPSTREAM_WEIGHT * (upstream[0][:, :, None] + upstream[1][:, None, :]))


def _ways_from_disc(vessels: Mask, disc: Disc) -> Array:
    """(h, w) the length of the way along the vessels; infinite where there is none."""
    passable = cv2.dilate(vessels.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    pixels = np.argwhere(passable)
    starts = pixels[disc.distance(pixels) <= disc.radius]
    if not len(starts):
        return np.full(vessels.shape, np.inf)
    return np.asarray(MCP_Geometric(np.where(passable, 1.0, np.inf)).find_costs(starts)[0])
