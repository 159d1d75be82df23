"""A forest as whole vessels: each runs through its branchings, along the widest daughter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.kinds import Kind
from vesseltrace.measures import curves

HEADING_STEP = 5.0  # pixels at DRIVE's scale
END_POINTS = 5  # over which the heading at a segment's end is taken
MAX_TURN = np.radians(70)  # a sharper corner at a junction is the tracer's, and ends a vessel


@dataclass(frozen=True, eq=False)
class Vessels:
    """All centrelines laid end to end, vessel by vessel, so that a segment, a whole vessel and
    any stretch of one are each a range of points."""

    forest: Forest
    scale: float  # the forest's pixels to one of DRIVE's
    chains: list[list[int]]  # each vessel's segments, leading away from the disc
    calibres: Array  # of each segment; NaN if it has none
    points: Array  # (n,) complex: x + iy
    widths: Array  # (n,), 0 where there is none
    segment: Array  # (n,): each point's
    starts: Array  # of each segment's points
    stops: Array

    @classmethod
    def of(cls, forest: Forest, scale: float) -> "Vessels":
        segments, lines = forest.segments, forest.lines
        sizes, firsts = lines.sizes, lines.bounds[:-1]
        points, widths = lines.points, np.fmax(lines.widths, 0, dtype=float)
        calibres = curves.calibres(widths, firsts, firsts + sizes)
        points, lasts = points[:, 1] + 1j * points[:, 0], firsts + sizes - 1
        setting_out = points[np.minimum(firsts + END_POINTS, lasts)] - points[firsts]
        arriving = points[lasts] - points[np.maximum(lasts - END_POINTS, firsts)]
        parents = [segment.parent or 0 for segment in segments]
        chains = _chains(forest, calibres, np.abs(np.angle(setting_out * arriving[parents].conj())))
        order = np.array([index for chain in chains for index in chain], np.intp)
        starts = np.empty_like(sizes)
        starts[order] = sizes[order].cumsum() - sizes[order]
        segment = np.repeat(order, sizes[order])
        source = np.arange(len(segment)) + (firsts - starts)[segment]
        points, widths = points[source], widths[source]
        return cls(forest, scale, chains, calibres, points, widths, segment, starts, starts + sizes)

    @cached_property
    def vessel(self) -> Array:
        """Each segment's."""
        numbers = np.empty_like(self.starts)
        for number, chain in enumerate(self.chains):
            for index in chain:
                numbers[index] = number
        return numbers

    @cached_property
    def extents(self) -> tuple[Array, Array]:
        """The starts and stops of the whole vessels' points."""
        firsts, lasts = ([chain[end] for chain in self.chains] for end in (0, -1))
        return self.starts[firsts], self.stops[lasts]

    @cached_property
    def steps(self) -> Array:
        """From each point to the next, as complex numbers; 0 at a vessel's end."""
        steps = np.diff(self.points, append=0)
        steps[self.extents[1] - 1] = 0
        return steps

    @cached_property
    def arc(self) -> Array:
        """The length of all centreline before each point."""
        return np.concatenate([[0], np.abs(self.steps).cumsum()])[:-1]

    @cached_property
    def filled_widths(self) -> Array:
        """`widths` with each gap bridged along its vessel; 0 on a vessel that has none."""
        return curves.bridged(self.widths, self.vessel[self.segment])

    @cached_property
    def from_disc(self) -> Array:
        """Each point less the disc's centre."""
        return self.points - complex(self.forest.disc.x, self.forest.disc.y)

    @cached_property
    def radii(self) -> Array:
        """Each point's distance from the disc's centre, in disc radii."""
        return np.asarray(np.abs(self.from_disc) / self.forest.disc.radius)

    @cached_property
    def codes(self) -> Array:
        """Each segment's `Kind.code`, or 0."""
        return np.array([s.kind.code if s.kind else 0 for s in self.forest.segments], np.intp)

    @cached_property
    def trees(self) -> Array:
        """Each segment's."""
        return np.array([segment.tree for segment in self.forest.segments], np.intp)

    @cached_property
    def parents(self) -> Array:
        """Each segment's, or -1."""
        return np.array([-1 if s.parent is None else s.parent for s in self.forest.segments], int)

    @cached_property
    def confidences(self) -> Array:
        """That each segment's kind is right; 1 where the tracer doesn't say."""
        said = np.array([segment.kind_confidence for segment in self.forest.segments], float)
        return np.asarray(np.nan_to_num(said, nan=1.0))

    def probabilities(self, kind: Kind) -> Array:
        """That each segment is of this kind."""
        other = (self.codes == kind.other.code) * (1 - self.confidences)
        return np.where(self.codes == kind.code, self.confidences, other)

    def lengths(self, starts: Array, stops: Array) -> Array:
        return np.asarray(self.arc[stops - 1] - self.arc[starts])

    def crossings(self, radius: float) -> Array:
        """The points after which a vessel passes a circle about the disc, in either direction."""
        outside = self.radii >= radius
        return np.flatnonzero((outside[:-1] != outside[1:]) & (self.steps[:-1] != 0))


def _chains(forest: Forest, calibres: Array, turns: Array) -> list[list[int]]:
    """`turns` holds each segment's change of heading from its parent's."""
    children, widths, bends = forest.children(), np.nan_to_num(calibres).tolist(), turns.tolist()
    heirs: dict[int, int] = {}
    for index in reversed(range(len(children))):
        if onward := [child for child in children[index] if bends[child] < MAX_TURN]:
            heirs[index] = max(onward, key=lambda child: (widths[child], -bends[child]))
            # A stub between two branchings is as wide as what it leads to.
            widths[index] = widths[index] or widths[heirs[index]]
    chains, inherited = [], set(heirs.values())
    for index in range(len(children)):
        if index not in inherited:
            chains.append([index])
            while chains[-1][-1] in heirs:
                chains[-1].append(heirs[chains[-1][-1]])
    return chains
