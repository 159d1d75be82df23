"""What the layered tracer knows of each segment's ends, and of the ends that meet.

No cue depends on which way up the picture is, and lengths are in the eye's own scale. Only the
`lean` tells arteries from veins. Each cue is shifted and scaled to lie within about -2 and 2; the
fitted weights absorb those numbers, so a change to any of them needs a new fit.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from vesseltrace.arrays import Array, Mask
from vesseltrace.percentiles import percentile
from vesseltrace.tracing.junctions import Junctions
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.pixel_paths import at_far_end
from vesseltrace.tracing.skeleton import SkeletonGraph, unit

# Lengths are pixels at DRIVE's scale.
SHORT_SPAN, LONG_SPAN = 6.0, 20.0  # over which an end's direction and width are taken
BULK_BLUR = 2.0  # a blurred map tells thin vessels' widths apart, which a distance map can't
TRUNK_PERCENTILE = 90  # widths count against the eye's own trunks, as masks are drawn differently
ROOT_REACH = 6.0  # beyond the disc's rim
RIM_REACH = 6.0  # a vessel may come into the picture this close to its rim
STATED_ODDS = 4.75  # of at most 5; resampling takes a little from a thin vessel's label
STATED_SHARE = 0.6  # of a segment's points; its ends lie in other vessels

Columns = dict[str, Array]


@dataclass(frozen=True, eq=False)
class Cues:
    junctions: Junctions
    ends: Array  # (2S, cues)
    end_names: list[str]
    pairs: Array  # (P, cues), for `junctions.pairs`
    lean: Array  # (S,) the maps' mean log-odds of artery against vein
    contrast: Array  # (N,) at each point, the lean of the half at `to_half` less the other half's
    stated: Mask  # (S, 2) whether a person's labels put an artery there, and a vein
    solid: Mask  # (S,) whether a segment lies mostly inside the mask
    distances: Array  # (2S,) from the disc's centre
    rooted: Mask  # (2S,) the ends at the disc's rim


def gather_cues(graph: SkeletonGraph, maps: Maps) -> Cues:
    paths, junctions = graph.paths, Junctions(graph.meetings)
    vessel = paths.along(maps.probability)
    lean, both = maps.kind_odds(paths.points)
    shape = _shape(graph, maps, vessel)
    halves = [maps.kind_odds(paths.points + side * graph.to_half)[0] for side in (1, -1)]
    ends = shape | _place(graph, maps) | _company(graph, junctions, shape["bulk"])
    ends |= _doubling(graph, halves, both)
    distances = maps.disc.distance(paths.tips)
    return Cues(
        junctions,
        ends=_table(ends),
        end_names=list(ends),
        pairs=_table(_meeting(graph, junctions, shape)),
        lean=paths.mean(lean * vessel) / np.maximum(paths.mean(vessel), 0.5),
        contrast=halves[0] - halves[1],
        stated=np.any([_stated(graph, odds) for odds in (lean, *halves)], axis=0),
        solid=paths.mean(vessel > 0.5) > 0.5,
        distances=distances,
        rooted=distances <= maps.disc.radius + ROOT_REACH * graph.scale,
    )


def _stated(graph: SkeletonGraph, lean: Array) -> Mask:
    """A person's labels come as the surest values that a map can hold."""
    shares = [graph.paths.mean(sign * lean >= STATED_ODDS) for sign in (1, -1)]
    return np.column_stack(shares) >= STATED_SHARE


def _shape(graph: SkeletonGraph, maps: Maps, vessel: Array) -> Columns:
    """The vessel at each end."""
    paths, clear = graph.paths, graph.clear_of_junction
    bulk = paths.along(cv2.GaussianBlur(maps.probability, (0, 0), BULK_BLUR * graph.scale))

    def against_trunks(widths: Array) -> Array:
        near_end = paths.mean_between(widths, clear, clear + LONG_SPAN * graph.scale)
        return np.asarray(near_end / (percentile(widths, TRUNK_PERCENTILE) + 1e-6))

    return {
        "bulk": 3 * np.minimum(against_trunks(bulk), 1.5) - 1.5,
        "radius": 2 * np.log(against_trunks(paths.along(graph.radius))) + 1,
        "length": np.log(paths.end_lengths / graph.scale / LONG_SPAN),
        "faintness": 3 * np.repeat(paths.mean(np.maximum(1 - 2 * vessel, 0)), 2),
        "faintness of the tip": 2 * paths.mean_between(1 - vessel, 0, SHORT_SPAN * graph.scale),
        "leaf": at_far_end(graph.degree) == 1,
    }


def _place(graph: SkeletonGraph, maps: Maps) -> Columns:
    """Where each end lies in the eye."""
    tips, disc, inward = graph.paths.tips, maps.disc, graph.inward()
    distance = disc.distance(tips)
    gain, beyond_rim = at_far_end(distance) - distance, np.maximum(distance - disc.radius, 0)
    ahead = np.rint(tips + RIM_REACH * graph.scale * inward).astype(int)
    in_frame = maps.pixels(ahead)
    return {
        "leads outwards": gain / graph.paths.end_lengths,
        "way gained": np.tanh(gain / disc.radius),
        "starts outwards": -_dot(inward, unit(tips - (disc.y, disc.x))),
        "distance": np.log(np.maximum(distance, 1) / disc.radius).clip(-1, 3) - 1,
        "at the disc": 2 * np.exp(-beyond_rim / (SHORT_SPAN * graph.scale)),
        "at the picture's rim": ~maps.fov[tuple(in_frame.T)] | (ahead != in_frame).any(axis=1),
    }


def _company(graph: SkeletonGraph, junctions: Junctions, bulk: Array) -> Columns:
    """What each end meets."""
    widest_other = np.full(len(bulk), -2.0)
    np.maximum.at(widest_other, junctions.pairs[:, 0], bulk[junctions.pairs[:, 1]])
    return {
        "widening": at_far_end(bulk) - bulk,
        "widest met": widest_other,
        "widest met at the far end": at_far_end(widest_other),
        "terminal": graph.degree == 1,
        "no fork": graph.degree == 2,
        "crossing": graph.degree > 3,
        "no fork at the far end": at_far_end(graph.degree) == 2,
    }


def _doubling(graph: SkeletonGraph, halves: list[Array], both: Array) -> Columns:
    """Signs that a segment holds both kinds."""
    one, other = (np.tanh(half / 2) for half in halves)
    return {
        "overlap": 3 * np.repeat(graph.paths.mean(expit(both)), 2),
        "halves differ": 2 * np.repeat(np.abs(graph.paths.mean(one - other)), 2),
    }


def _meeting(graph: SkeletonGraph, junctions: Junctions, shape: Columns) -> Columns:
    """For each pair, the way from its first end into its second."""
    first, second = junctions.pairs.T
    short, long = graph.inward(SHORT_SPAN), graph.inward(LONG_SPAN)
    clear = graph.paths.points[graph.paths.inside(graph.clear_of_junction + graph.scale)]
    chord = (clear[second] - clear[first]) / graph.scale
    widening = shape["bulk"][second] - shape["bulk"][first]
    turn = _angle(long[first], -long[second])
    least_turn = np.full(len(graph.junction), np.pi)
    np.minimum.at(least_turn, first, turn)
    return {
        **{f"first's {name}": values[first] for name, values in shape.items()},
        **{f"second's {name}": values[second] for name, values in shape.items()},
        "widening": 2 * widening,
        "mismatch": 2 * np.abs(widening),
        "turn": 2 * (turn - 1),
        "close turn": 2 * (_angle(short[first], -short[second]) - 1),
        "turn into the junction": 2 * _angle(short[first], unit(chord)) - 1,
        "turn out of it": 2 * _angle(-short[second], unit(chord)) - 1,
        "way across it": np.log1p(np.hypot(*chord.T)) - 2,
        "first has a straighter way": turn - least_turn[first],
        "second has a straighter way": turn - least_turn[second],
        "no fork": graph.degree[first] == 2,
        "crossing": graph.degree[first] > 3,
    }


def _table(columns: Columns) -> Array:
    return np.column_stack(list(columns.values()))


def _dot(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", one, other))


def _angle(one: Array, other: Array) -> Array:
    return np.asarray(np.arccos(_dot(one, other).clip(-1, 1)))
