"""The working frame: the FOV's bounding box, resampled to a set FOV diameter."""

from dataclasses import dataclass

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask

DRIVE_DIAMETER = 540.0  # the papers' lengths are pixels at this FOV diameter
CLOSE_ENOUGH = 0.03  # resampling blurs, so a smaller change of scale is not worth it


def fov_diameter(fov: Mask) -> float:
    """The diameter of the enclosing circle, which holds where the frame cuts the FOV off."""
    contours, _ = cv2.findContours(fov.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return 2 * cv2.minEnclosingCircle(np.concatenate(contours))[1] + 1


@dataclass(frozen=True)
class Frame:
    """Maps between a photograph's pixels and working pixels."""

    photograph_shape: tuple[int, int]
    box: tuple[int, int, int, int]  # left, top, width, height in the photograph
    shape: tuple[int, int]
    diameter: float  # of the FOV, in working pixels

    @classmethod
    def around(cls, fov: Mask, diameters: tuple[float, float] = (DRIVE_DIAMETER,) * 2) -> "Frame":
        """The frame whose FOV diameter is the photograph's own, clipped to `diameters`."""
        left, top, width, height = cv2.boundingRect(fov.view(np.uint8))
        own = fov_diameter(fov)
        zoom = float(np.clip(own, *diameters)) / own
        if abs(zoom - 1) < CLOSE_ENOUGH:
            zoom = 1.0
        shape = (max(1, round(height * zoom)), max(1, round(width * zoom)))
        return cls((fov.shape[0], fov.shape[1]), (left, top, width, height), shape, own * zoom)

    def within(self, diameter: float) -> "Frame":
        """A frame at another FOV diameter, whose photograph is this frame's working picture."""
        height, width = self.shape
        zoom = diameter / self.diameter
        shape = (max(1, round(height * zoom)), max(1, round(width * zoom)))
        return Frame(self.shape, (0, 0, width, height), shape, diameter)

    @property
    def pixel_size(self) -> float:
        """Photograph pixels to one working pixel."""
        return (self.box[2] + self.box[3]) / sum(self.shape)

    @property
    def scale(self) -> float:
        """Working pixels to one of DRIVE's."""
        return self.diameter / DRIVE_DIAMETER

    @property
    def window(self) -> tuple[slice, slice]:
        left, top, width, height = self.box
        return slice(top, top + height), slice(left, left + width)

    def to_working(self, image: Array) -> Array:
        from vesseltrace.shrinking import shrunk  # planning a study needs frames, but not numba

        if self.pixel_size >= 1:
            return shrunk(image[self.window], self.shape)
        return cv2.resize(image[self.window], self.shape[::-1], interpolation=cv2.INTER_CUBIC)

    def coverage(self, mask: Array) -> Array:
        """How much of each working pixel the mask covers, from 0 to 255."""
        return self.to_working(mask.view(np.uint8) * np.uint8(255))

    def mask_to_working(self, mask: Mask) -> Mask:
        return self.coverage(mask) > 127

    def fov_to_working(self, fov: Mask) -> Mask:
        """As `mask_to_working`, and far quicker for a mask without thin parts."""
        if self.pixel_size < 2:
            return self.mask_to_working(fov)
        return cv2.resize(fov.view(np.uint8)[self.window], self.shape[::-1]).view(bool)

    def to_photograph(self, image: Array, method: int = cv2.INTER_LINEAR) -> Array:
        """Resample to the photograph's size, with zeros outside the box."""
        full = np.zeros(self.photograph_shape + image.shape[2:], image.dtype)
        cv2.resize(image, self.box[2:], full[self.window], interpolation=method)
        return full

    def points_to_photograph(self, points: Array) -> Array:
        left, top, width, height = self.box
        return (points + 0.5) * (np.array([height, width]) / self.shape) - 0.5 + (top, left)

    def points_to_working(self, points: Array) -> Array:
        left, top, width, height = self.box
        return (points - (top, left) + 0.5) * (np.array(self.shape) / (height, width)) - 0.5
