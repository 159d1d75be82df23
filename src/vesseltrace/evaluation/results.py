"""The scores of one method on one test set, as they are cached."""

from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class PixelScores:
    """Overlap and connectivity of a method's masks."""

    method: str
    images: dict[str, dict[str, float]]  # by image, then by metric
    roc: list[float]  # mean Se at pixels.FALSE_POSITIVE_RATES; empty for a plain mask

    def values(self, metric: str) -> list[float]:
        return [scores[metric] for scores in self.images.values()]

    def mean(self, metric: str) -> float:
        return fmean(self.values(metric))


@dataclass(frozen=True)
class TreeCounts:
    """Reference centreline pixels, and traced segments that lie on reference trees."""

    centreline: int
    covered: int
    right_tree: int
    right_kind: int | None
    segments: int
    right_segments: int


@dataclass(frozen=True)
class TracingScores:
    """Of each tracer, on the masks of one method."""

    method: str
    tracers: dict[str, dict[str, TreeCounts]]  # by tracer, then by image
