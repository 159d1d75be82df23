"""What the layered tracer sees of an eye, in the working frame."""

from dataclasses import dataclass, replace

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.levels import log_odds_at
from vesseltrace.eye.segmentation import Segmentation

DRIVE_DISC_RADIUS = 41.5
FIELD_RATIOS = (0.6, 2.5)  # of the disc's share of the FOV to DRIVE's: fields of 75 to 18 degrees
SEEN_DISC = 0.5  # the confidence below which the disc's radius is a guess


def eye_scale(frame: Frame, disc: Disc) -> float:
    """Working pixels to one of DRIVE's, by the size of the eye rather than that of its picture."""
    if disc.confidence < SEEN_DISC:
        return frame.scale
    return float(np.clip(disc.radius / DRIVE_DISC_RADIUS, *np.multiply(FIELD_RATIOS, frame.scale)))


@dataclass(frozen=True, eq=False)
class Maps:
    """Mirrored where needed so that the disc lies in the left half.

    Thinning and ties favour one side. This way a mirrored eye gives exactly the mirrored forest.
    """

    probability: Array  # (h, w)
    kinds: Array  # (h, w, 2), never mirrored: `kind_odds` reads few of its pixels
    fov: Mask
    disc: Disc
    scale: float
    mirrored: bool

    @classmethod
    def of(cls, found: Segmentation, disc: Disc) -> "Maps":
        if found.kinds is None:
            raise ValueError("the layered tracer needs artery and vein probabilities")
        last_column = found.frame.shape[1] - 1
        mirrored = disc.x > last_column / 2
        columns = slice(None, None, -1 if mirrored else 1)
        return cls(
            np.ascontiguousarray(found.probability[:, columns]),
            found.kinds,
            found.working_fov[:, columns],
            replace(disc, x=last_column - disc.x) if mirrored else disc,
            eye_scale(found.frame, disc),
            mirrored,
        )

    def pixels(self, points: Array) -> Array:
        """(n, 2) the nearest pixels."""
        nearest = np.rint(points).astype(int)
        for places, size in zip(nearest.T, self.fov.shape, strict=True):
            places.clip(0, size - 1, out=places)
        return nearest

    def kind_odds(self, points: Array) -> tuple[Array, Array]:
        """At each point, the log-odds of artery against vein, and those of both being there."""
        rows, columns = self.pixels(points).T
        width = self.fov.shape[1]
        columns = width - 1 - columns if self.mirrored else columns
        artery, vein = log_odds_at(self.kinds, rows * width + columns)
        return (artery - vein) / 2, np.minimum(artery, vein)

    def to_working(self, forest: Forest, disc: Disc) -> Forest:
        """Undo the mirroring. `disc` is the one that the maps were made with."""
        if not self.mirrored:
            return forest
        corner = (0, self.probability.shape[1] - 1)
        points = corner + forest.lines.points * (1, -1)
        return forest.redrawn(disc, replace(forest.lines, points=points))
