"""Vessel trees: what a tracer returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc


@dataclass(frozen=True, eq=False)
class Segment:
    points: Array  # (n, 2) centreline as (row, column), leading away from the parent
    widths: Array  # (n,)
    tree: int  # from 1; 0 for a segment that reaches no root
    parent: int | None  # index of a segment earlier in the forest
    kind: Kind | None = None
    kind_confidence: float | None = None  # the probability that `kind` is right


@dataclass(frozen=True, eq=False)
class Lines:
    """Centrelines laid end to end, so that one operation serves them all."""

    points: Array  # (N, 2)
    widths: Array  # (N,)
    bounds: Array  # (S + 1,) where each one starts, and the last one stops

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> "Lines":
        return cls(
            np.concatenate([np.zeros((0, 2), int), *(segment.points for segment in segments)]),
            np.concatenate([np.zeros(0, np.float32), *(segment.widths for segment in segments)]),
            np.cumsum([0, *(len(segment.points) for segment in segments)]),
        )

    @property
    def sizes(self) -> Array:
        return np.diff(self.bounds)

    @cached_property
    def owners(self) -> Array:
        """(N,) each point's line."""
        return np.repeat(np.arange(len(self.bounds) - 1), self.sizes)

    def medians(self, values: Array) -> Array:
        """(S,) each line's median of its points' values."""
        # Complex numbers sort by their real part first.
        ordered = np.sort(self.owners + 1j * values).imag.astype(values.dtype)
        middles = self.bounds[:-1] + self.bounds[1:]
        return np.asarray((ordered[(middles - 1) // 2] + ordered[middles // 2]) / 2)

    @cached_property
    def slices(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.bounds.tolist())]


@dataclass(frozen=True, eq=False)
class Forest:
    """A tracer's forest is in whole working pixels; a measured one is in the photograph's."""

    disc: Disc
    segments: tuple[Segment, ...]

    @cached_property
    def lines(self) -> Lines:
        return Lines.of(self.segments)

    def redrawn(self, disc: Disc, lines: Lines) -> "Forest":
        """The same trees, with another centreline for each segment."""
        segments = (
            Segment(
                lines.points[own], lines.widths[own], s.tree, s.parent, s.kind, s.kind_confidence
            )
            for s, own in zip(self.segments, lines.slices, strict=True)
        )
        return Forest(disc, tuple(segments))

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.segments]
        for index, segment in enumerate(self.segments):
            if segment.parent is not None:
                children[segment.parent].append(index)
        return children


@dataclass(frozen=True, eq=False)
class Tracing:
    """A measured forest and its pixels, at the photograph's size."""

    forest: Forest
    trees: Array  # (H, W) uint16, 0 for none
    kinds: Array | None  # (H, W) uint8 of `Kind.code`: 1 artery, 2 vein, 3 both
