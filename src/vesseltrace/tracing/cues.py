"""What the layered tracer knows of each segment's end, and of each two ends that meet.

No cue changes under mirroring or turning, lengths are in the eye's own scale, and none tells an
artery from a vein: that is the `lean` alone.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import KIND_STEP, UNDECIDED, Segmentation
from vesseltrace.tracing.junctions import Junctions
from vesseltrace.tracing.skeleton import SkeletonGraph, unit

# Lengths are pixels at DRIVE's scale.
SHORT_SPAN, LONG_SPAN = 6.0, 20.0  # over which an end's direction and width are taken
BULK_BLUR = 2.0  # a blurred map tells thin vessels' widths apart, which a distance map can't
TRUNK_QUANTILE = 0.9  # widths count against the eye's own trunks, since masks are drawn differently
RIM_REACH = 6.0  # a vessel may come into the picture this close to its rim
STATED_ODDS = 4.75  # of at most 5; resampling takes a little from a thin vessel's label
STATED_SHARE = 0.6  # of a segment's points; its ends lie in other vessels


@dataclass(frozen=True, eq=False)
class Cues:
    junctions: Junctions
    ends: Array  # (2S, cues)
    pairs: Array  # (P, cues), for `junctions.pairs`
    lean: Array  # (S,) the maps' mean log-odds of artery against vein
    stated: Array  # (S,) 1 or -1 where a person has labelled it artery or vein, or else 0
    solid: Mask  # (S,) whether a segment lies mostly inside the mask
    distances: Array  # (2S,) from the disc's centre


def kind_odds(found: Segmentation, points: Array) -> tuple[Array, Array]:
    """At each point, the log-odds of artery against vein, and those of both being there."""
    assert found.kind_levels is not None
    levels = found.kind_levels[points[:, 0], points[:, 1]]
    artery, vein = (levels.T.astype(float) - UNDECIDED) * KIND_STEP
    return (artery - vein) / 2, np.minimum(artery, vein)


def gather_cues(graph: SkeletonGraph, found: Segmentation, disc: Disc) -> Cues:
    paths, junctions = graph.paths, Junctions(graph.meetings)
    vessel = paths.along(found.probability)
    lean, _ = kind_odds(found, paths.points)
    shape = _shape_cues(graph, found, vessel)
    return Cues(
        junctions,
        np.column_stack([shape, *_place_cues(graph, junctions, shape, found, disc)]),
        _pair_cues(graph, junctions, shape),
        paths.mean(lean * vessel) / np.maximum(paths.mean(vessel), 0.5),
        _stated(graph, lean),
        paths.mean(vessel > 0.5) > 0.5,
        disc.distance(paths.tips),
    )


def _stated(graph: SkeletonGraph, lean: Array) -> Array:
    """A person's labels come as the surest values that a map can hold."""
    share = graph.paths.mean(np.sign(lean) * (np.abs(lean) >= STATED_ODDS))
    return np.asarray(np.sign(share) * (np.abs(share) >= STATED_SHARE))


def _shape_cues(graph: SkeletonGraph, found: Segmentation, vessel: Array) -> Array:
    """(2S, cues) of the vessel at each end. The first is its width."""
    paths, clear = graph.paths, graph.clear_of_junction
    bulk = paths.along(cv2.GaussianBlur(found.probability, (0, 0), BULK_BLUR * graph.scale))

    def width_near_end(widths: Array) -> Array:
        near = paths.mean_between(widths, clear, clear + LONG_SPAN * graph.scale)
        return np.asarray(near / (np.quantile(widths, TRUNK_QUANTILE) + 1e-6))

    return np.column_stack(
        [
            3 * np.minimum(width_near_end(bulk), 1.5) - 1.5,
            2 * np.log(width_near_end(paths.along(graph.radius))) + 1,
            np.log(paths.end_lengths / graph.scale / LONG_SPAN),
            3 * np.repeat(paths.mean(np.maximum(1 - 2 * vessel, 0)), 2),  # faintness
            2 * paths.mean_between(1 - vessel, 0, SHORT_SPAN * graph.scale),
            graph.degree[np.arange(len(clear)) ^ 1] == 1,  # a leaf
        ]
    )


def _place_cues(
    graph: SkeletonGraph, junctions: Junctions, shape: Array, found: Segmentation, disc: Disc
) -> list[Array]:
    """Each (2S,): where an end lies in the eye, and among its neighbours."""
    paths, far = graph.paths, np.arange(len(shape)) ^ 1
    distance = disc.distance(paths.tips)
    outward = unit(paths.tips - (disc.y, disc.x))
    ahead = paths.tips + RIM_REACH * graph.scale * graph.inward()
    rows, columns = np.rint(ahead).astype(int).T + 1
    fov = np.pad(found.working_fov, 1)
    width, widest_other = shape[:, 0], np.full(len(shape), -2.0)
    np.maximum.at(widest_other, junctions.pairs[:, 0], width[junctions.pairs[:, 1]])
    both = kind_odds(found, paths.points)[1]
    return [
        (distance[far] - distance) / paths.end_lengths,  # how directly it leads from the disc
        np.tanh((distance[far] - distance) / disc.radius),
        -np.einsum("ij,ij->i", graph.inward(), outward),
        np.log(distance / disc.radius).clip(-1, 3) - 1,
        2 * np.exp(-np.maximum(distance - disc.radius, 0) / (SHORT_SPAN * graph.scale)),
        ~fov[rows.clip(0, fov.shape[0] - 1), columns.clip(0, fov.shape[1] - 1)],
        width[far] - width,
        widest_other,
        widest_other[far],
        np.repeat(paths.mean(1 / (1 + np.exp(-both))), 2) * 3,
        graph.degree == 1,
        graph.degree == 2,
        graph.degree > 3,
        graph.degree[far] == 2,
    ]


def _pair_cues(graph: SkeletonGraph, junctions: Junctions, shape: Array) -> Array:
    first, second = junctions.pairs.T
    short, long = graph.inward(SHORT_SPAN), graph.inward(LONG_SPAN)
    clear = graph.paths.points[graph.paths.inside(graph.clear_of_junction + graph.scale)]
    chord = (clear[second] - clear[first]) / graph.scale

    def angle(one: Array, other: Array) -> Array:
        return np.asarray(np.arccos(np.einsum("ij,ij->i", one, other).clip(-1, 1)))

    turn = angle(long[first], -long[second])
    least_turn = np.full(len(shape), np.pi)
    np.minimum.at(least_turn, first, turn)
    return np.column_stack(
        [
            shape[first],
            shape[second],
            2 * (shape[second, 0] - shape[first, 0]),
            2 * np.abs(shape[second, 0] - shape[first, 0]),
            2 * (turn - 1),
            2 * (angle(short[first], -short[second]) - 1),
            2 * angle(short[first], unit(chord)) - 1,
            2 * angle(-short[second], unit(chord)) - 1,
            np.log1p(np.hypot(*chord.T)) - 2,
            turn - least_turn[first],
            turn - least_turn[second],
            graph.degree[first] == 2,
            graph.degree[first] > 3,
        ]
    )
