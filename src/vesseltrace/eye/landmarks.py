"""The optic disc, the fovea and the side of an eye."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.frame import Frame

Side = Literal["left", "right"]


@dataclass(frozen=True)
class Disc:
    """The optic disc as a circle, in pixels. x is the column and y the row."""

    x: float
    y: float
    radius: float
    confidence: float = 1.0  # from 0 to 1; near 0 this is a guess, and no disc is in view

    def distance(self, points: Array) -> Array:
        """From the centre to each (row, column)."""
        return np.asarray(np.hypot(points[..., 0] - self.y, points[..., 1] - self.x))

    def to_working(self, frame: Frame) -> "Disc":
        y, x = frame.points_to_working(np.array([self.y, self.x])).tolist()
        return replace(self, x=x, y=y, radius=self.radius / frame.pixel_size)

    def to_photograph(self, frame: Frame) -> "Disc":
        y, x = frame.points_to_photograph(np.array([self.y, self.x])).tolist()
        return replace(self, x=x, y=y, radius=self.radius * frame.pixel_size)


@dataclass(frozen=True)
class Fovea:
    x: float
    y: float
    confidence: float = 1.0


@dataclass(frozen=True)
class Landmarks:
    """In the photograph's pixels. What a user states has a confidence of 1."""

    disc: Disc
    fovea: Fovea | None = None
    side: Side | None = None
    rim_spread: float = 0.0  # how far the rim of the disc that was found is uncertain, in radii
    second_disc: float = 0.0  # the confidence of another disc, as in a stereo pair
