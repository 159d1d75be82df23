"""Vessel trees: what a tracer returns."""

from dataclasses import dataclass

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
class Forest:
    """A tracer's forest is in whole working pixels; a measured one is in the photograph's."""

    disc: Disc
    segments: tuple[Segment, ...]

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
