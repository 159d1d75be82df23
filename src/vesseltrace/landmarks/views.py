"""What the landmark network sees: small square views, of the whole eye or of the disc."""

from dataclasses import dataclass

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.frame import Frame

SIDE = 128  # of a view, in pixels
STRIDE = 4  # view pixels to one cell of the network's maps
CELLS = SIDE // STRIDE
CLOSE_UP = 4.6  # the side of a view of the disc, in disc radii
SOURCE_DIAMETER = 512.0  # views are cut from a copy whose field of view is this wide
BACKGROUND_STEP, BACKGROUND_SIGMA = 8, 18  # in view pixels; wide enough to leave the disc bright
FAINTEST = 0.01  # contrast, in log intensity, below which a channel holds only noise
DISC, FOVEA, OUTLINE, LEFT = range(4)  # the network's maps


@dataclass(frozen=True)
class Source:
    """A small copy of a photograph. Its fourth channel is 255 where the retina shows."""

    pixels: Array
    frame: Frame

    @classmethod
    def of(cls, photograph: Photograph, fov: Mask) -> "Source":
        frame = Frame.around(fov, (SOURCE_DIAMETER, SOURCE_DIAMETER))
        # The outermost pixels show the aperture rather than the retina.
        inside = cv2.erode(frame.coverage(fov), np.ones((7, 7)), borderValue=0)
        return cls(cv2.merge([frame.to_working(photograph), inside]), frame)

    def from_photograph(self, point: Array) -> Array:
        return self.frame.points_to_working(np.asarray(point)[::-1])[::-1]

    def to_photograph(self, points: Array) -> Array:
        return self.frame.points_to_photograph(points[..., ::-1])[..., ::-1]


@dataclass(frozen=True)
class Window:
    """Where a view lies in its source. Points are (x, y)."""

    centre: Array
    axes: Array  # (2, 2): its columns are the view's two sides, as vectors in the source

    @classmethod
    def square(cls, centre: Array, side: float) -> "Window":
        return cls(centre, side * np.eye(2))

    def cut(self, image: Array, size: int = SIDE) -> Array:
        """Sampled at twice the size and averaged, so that thin vessels don't alias."""
        step = self.axes / (2 * size)
        matrix = np.column_stack([step, self.centre - step.sum(axis=1) * (size - 0.5)])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        fine = cv2.warpAffine(image, matrix, (2 * size, 2 * size), flags=flags)
        return cv2.resize(fine, (size, size), interpolation=cv2.INTER_AREA)

    @property
    def cell_size(self) -> float:
        """Source pixels to one cell of the network's maps."""
        return float(np.sqrt(abs(np.linalg.det(self.axes)))) / CELLS

    def to_source(self, cells: Array) -> Array:
        return np.asarray(self.centre + ((cells + 0.5) / CELLS - 0.5) @ self.axes.T)

    def to_cells(self, point: Array) -> Array:
        return np.asarray((np.linalg.solve(self.axes, point - self.centre) + 0.5) * CELLS - 0.5)


def contrast(view: Array) -> Array:
    """The network's input, which varies little with exposure, tint and the aperture's shape.

    Parameters
    ----------
    view : (SIDE, SIDE, 4) uint8
        Red, green, blue, and 255 where the retina shows.

    Returns
    -------
    (SIDE, SIDE, 3) float32
        Log intensity less its local mean, each channel in units of its own spread; 0 outside.
    """
    inside = (view[..., 3] == 255).view(np.uint8)
    colour = cv2.cvtColor(view, cv2.COLOR_RGBA2RGB)
    offset = 0.2 * max(cv2.mean(colour, inside)) + 1  # keeps the noise of dark regions down
    log = cv2.copyTo(cv2.LUT(colour, np.log(np.arange(256) + offset, dtype=np.float32)), inside)

    def smooth(image: Array) -> Array:
        small = cv2.resize(image, (SIDE // BACKGROUND_STEP,) * 2, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(small, (0, 0), BACKGROUND_SIGMA / BACKGROUND_STEP)

    background = smooth(log) / (smooth(inside.astype(np.float32))[..., None] + np.float32(1e-6))
    detail = cv2.copyTo(log - cv2.resize(background, (SIDE, SIDE)), inside)
    spread = np.array(cv2.mean(np.abs(detail), inside)[:3]) + FAINTEST
    return np.asarray(np.arcsinh(cv2.transform(detail, np.diag(1 / spread))))
