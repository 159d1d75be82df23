"""Synthetic faults, to be laid on real photographs. Lengths are shares of the FOV's diameter."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.frame import fov_diameter
from vesseltrace.eye.landmarks import Disc


@dataclass(frozen=True)
class Shot:
    photograph: Photograph
    fov: Mask
    disc: Disc

    @property
    def diameter(self) -> float:
        return fov_diameter(self.fov)

    @property
    def middle(self) -> Array:
        return np.argwhere(self.fov).mean(axis=0)[::-1]

    def distance(self, point: Array) -> Array:
        rows, columns = np.indices(self.fov.shape)
        return np.hypot(columns - point[0], rows - point[1])[..., None] / self.diameter

    def inside(self, pixels: Array) -> Photograph:
        return np.where(self.fov[..., None], _bytes(pixels), self.photograph)


def _bytes(pixels: Array) -> Photograph:
    return pixels.round().clip(0, 255).astype(np.uint8)


def crop(shot: Shot, centre: Array, radius: float) -> Photograph:
    """What a narrower camera would show. `centre` (x, y) and `radius` are in pixels."""
    side = round(2.06 * radius)
    shift = np.column_stack([np.eye(2), np.round(side / 2 - centre)])
    narrow = shot.photograph * (shot.distance(centre) * shot.diameter < radius)
    return cv2.warpAffine(narrow, shift, (side, side))


def without_disc(shot: Shot) -> Photograph:
    """The largest round field that ends just short of the disc's rim."""
    disc = np.array([shot.disc.x, shot.disc.y])
    offset = np.linalg.norm(shot.middle - disc)
    radius = (offset + shot.diameter / 2 - 1.2 * shot.disc.radius) / 2
    way = (shot.middle - disc) / offset
    return crop(shot, disc + way * (1.2 * shot.disc.radius + radius), radius)


def _exposed(shot: Shot, green: float) -> Photograph:
    return shot.inside(shot.photograph * (green / np.median(shot.photograph[..., 1][shot.fov])))


def _blurred(shot: Shot, sigma: float) -> Photograph:
    return shot.inside(cv2.GaussianBlur(shot.photograph, (0, 0), sigma * shot.diameter))


def _hazy(shot: Shot, share: float) -> Photograph:
    return shot.inside((1 - share) * shot.photograph + share * np.array([190, 150, 120]))


def _noisy(shot: Shot, sigma: float) -> Photograph:
    """The noise is as strong at any resolution."""
    noise = np.random.default_rng(0).normal(0, sigma * shot.diameter / 540, shot.photograph.shape)
    return shot.inside(shot.photograph + noise)


def _shadow(shot: Shot, light: float) -> Photograph:
    """Its edge crosses the disc's surroundings."""
    below = (np.indices(shot.fov.shape)[0] - shot.disc.y - shot.disc.radius) / shot.diameter
    return shot.inside(shot.photograph * np.interp(below, (0, 0.03), (1, light))[..., None])


def _flare(shot: Shot) -> Photograph:
    rim = np.exp(-(((shot.distance(shot.middle) - 0.5) / 0.06) ** 2))
    side = ((np.indices(shot.fov.shape)[1] - shot.middle[0]) / shot.diameter * 2).clip(0, 1)
    return _bytes(shot.photograph + rim * side[..., None] * (200, 190, 160))


def _label(shot: Shot) -> Photograph:
    labelled = shot.photograph.copy()
    right, bottom = (shot.middle - shot.diameter * np.array([0.2, 0.36])).astype(int)
    labelled[: max(bottom, 10), :right] = 255
    return labelled


def _shrunk(shot: Shot, diameter: int) -> Photograph:
    zoom = diameter / shot.diameter
    return cv2.resize(shot.photograph, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)


def _compressed(shot: Shot, quality: int) -> Photograph:
    _, file = cv2.imencode(".jpg", shot.photograph[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    return cv2.imdecode(file, cv2.IMREAD_COLOR_RGB)


FAULTS: dict[str, Callable[[Shot], Photograph]] = {
    "no disc": without_disc,
    "red and blue swapped": lambda shot: shot.photograph[..., ::-1].copy(),
    "stereo pair": lambda shot: np.hstack([shot.photograph] * 2),
    "montage of four": lambda shot: np.tile(shot.photograph, (2, 2, 1)),
    "bright vessels": lambda shot: shot.inside(220.0 - shot.photograph[..., [1, 1, 1]]),
    "no colour": lambda shot: shot.photograph[..., [1, 1, 1]].copy(),
    "overexposed": lambda shot: _exposed(shot, 235),
    "underexposed": lambda shot: _exposed(shot, 8),
    "blurred": lambda shot: _blurred(shot, 0.006),
    "hazy": lambda shot: _hazy(shot, 0.8),
    "noisy": lambda shot: _noisy(shot, 20),
    "shadow's edge": lambda shot: _shadow(shot, 0.15),
    "300 pixels across": lambda shot: _shrunk(shot, 300),
    "JPEG quality 8": lambda shot: _compressed(shot, 8),
}
# These should give the clean photograph's numbers, or else be flagged.
BLEMISHES: dict[str, Callable[[Shot], Photograph]] = {
    "flare": _flare,
    "label": _label,
    "bright": lambda shot: _exposed(shot, 180),
    "dim": lambda shot: _exposed(shot, 25),
    "soft": lambda shot: _blurred(shot, 0.003),
    "slightly hazy": lambda shot: _hazy(shot, 0.5),
    "slightly noisy": lambda shot: _noisy(shot, 8),
    "light shadow": lambda shot: _shadow(shot, 0.45),
}
