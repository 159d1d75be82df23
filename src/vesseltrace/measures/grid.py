"""A square grid over the FOV, whose cells know their regions and how much vessel they hold."""

from cmath import phase
from dataclasses import dataclass
from functools import cached_property
from math import ceil, cos, pi, radians, sin

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.doubts import Basis
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.jit import compiled
from vesseltrace.measures.regions import REGIONS, Region

CELLS = 256  # along the FOV's longer side, so that resolution matters little
DISC_FOVEA_MM = 4.75  # a typical eye's, which sizes the ETDRS grid where there is no scale


@dataclass(frozen=True)
class Outline:
    """A region as it lies in one photograph. Points are complex: x + iy."""

    centre: complex
    inner: float
    outer: float
    direction: complex  # of the bearing, of length 1
    spread: float  # radians

    @property
    def area(self) -> float:
        return (self.outer**2 - self.inner**2) * self.spread

    def faces(self, point: complex) -> bool:
        """Whether a point lies within the spread of the bearing, at whatever distance."""
        return abs(phase((point - self.centre) / self.direction)) <= self.spread


def outlines(landmarks: Landmarks, um_per_pixel: float | None) -> dict[Region, Outline]:
    """Without a fovea, only the regions that need none."""
    disc = complex(landmarks.disc.x, landmarks.disc.y)
    fovea = complex(landmarks.fovea.x, landmarks.fovea.y) if landmarks.fovea else disc
    distance = abs(fovea - disc)
    sideways = 1 if fovea.real >= disc.real else -1
    found = {}
    for region in REGIONS:
        if Basis.FOVEA in region.rests_on and not distance:
            continue
        if region.centre is Basis.FOVEA:
            centre, axis = fovea, complex(sideways)
            unit = 1000 / um_per_pixel if um_per_pixel else distance / DISC_FOVEA_MM
        else:
            centre, unit = disc, landmarks.disc.radius
            axis = (fovea - disc) / distance if distance else 1
        # Superior is up in the photograph for either eye, and y points down.
        turn = complex(cos(radians(region.bearing)), -sideways * sin(radians(region.bearing)))
        inner, outer = (unit * radius for radius in region.radii)
        found[region] = Outline(centre, inner, outer, axis * turn, radians(region.spread))
    return found


@dataclass(frozen=True, eq=False)
class Grid:
    """Centred on the FOV's box, so that a mirrored picture meets the same cells."""

    box: tuple[int, int, int, int]  # left, top, width, height in the photograph
    fov: Mask
    outlines: dict[Region, Outline]

    @property
    def cell(self) -> float:
        """A cell's side, in the photograph's pixels."""
        return max(self.box[2:]) / CELLS

    @property
    def corner(self) -> complex:
        left, top, width, height = self.box
        side = max(width, height)
        return complex(left + (width - side - 1) / 2, top + (height - side - 1) / 2)

    @cached_property
    def regions(self) -> Array:
        """(CELLS, CELLS) uint32, with bit i set in the cells of REGIONS[i]."""
        bits = np.zeros((CELLS, CELLS), np.uint32)
        for region, outline in self.outlines.items():
            centre = (outline.centre - self.corner) / self.cell - (0.5 + 0.5j)
            least_cosine = cos(outline.spread) if outline.spread < pi else -2.0
            radii = outline.inner / self.cell, outline.outer / self.cell
            _mark(bits, REGIONS.index(region), centre, *radii, outline.direction, least_cosine)
        return bits

    @cached_property
    def in_view(self) -> Array:
        """(CELLS, CELLS): each cell's area within the FOV."""
        return self.areas(self.fov)

    @cached_property
    def areas_in_view(self) -> Array:
        """Of each of REGIONS."""
        return totals(self.regions, self.in_view)

    def regions_at(self, points: Array) -> Array:
        """The bits at each (row, column) of the photograph."""
        cells = (points - (self.corner.imag, self.corner.real)) / self.cell
        rows, columns = cells.astype(np.intp).clip(0, CELLS - 1).T
        return np.asarray(self.regions[rows, columns])

    def areas(self, mask: Array, bits: int = 1) -> Array:
        """(CELLS, CELLS): how many pixels with any of these bits are centred in each cell."""
        left, top, width, height = self.box
        image, parts = mask.view(np.uint8), ceil(1 / self.cell)
        if parts > 1:  # pixels larger than cells are cut up, or some cells would get none
            image = cv2.resize(image, None, fx=parts, fy=parts, interpolation=cv2.INTER_NEAREST)
        side = parts * max(width, height)

        def borders(start: int, size: int) -> Array:
            within = np.ceil(np.arange(CELLS + 1) * side / CELLS - (side - size + 1) / 2)
            return np.asarray(start + within.clip(0, size), np.intp)

        rows, columns = borders(parts * top, parts * height), borders(parts * left, parts * width)
        return _counts(np.ascontiguousarray(image), bits, rows, columns) / parts**2


def totals(bits: Array, values: Array) -> Array:
    """For each of REGIONS, the sum of `values` over the cells whose `bits` have it."""
    return _totals(bits.ravel(), values.ravel().astype(float, copy=False), np.zeros(len(REGIONS)))


@compiled
def _counts(image: Array, bits: int, rows: Array, columns: Array) -> Array:
    """Between each two `rows` and `columns`. An integral image would take ten times as long."""
    wanted = np.uint8(bits)  # bytes against bytes vectorise best
    counts, band = np.zeros((len(rows) - 1, len(columns) - 1)), np.empty(image.shape[1], np.uint16)
    for down in range(len(counts)):
        band[:] = 0
        for row in range(rows[down], rows[down + 1]):
            line = image[row]
            for column in range(len(band)):
                band[column] += line[column] & wanted != 0
        for across in range(counts.shape[1]):
            for column in range(columns[across], columns[across + 1]):
                counts[down, across] += band[column]
    return counts


@compiled
def _totals(bits: Array, values: Array, sums: Array) -> Array:
    run = 0.0  # neighbouring cells mostly share their regions, and are added up first
    for cell in range(len(bits)):
        run += values[cell]
        if (cell == len(bits) - 1 or bits[cell + 1] != bits[cell]) and run:
            for region in range(len(sums)):
                sums[region] += run * (bits[cell] >> region & 1)
            run = 0.0
    return sums


@compiled
def _mark(
    bits: Array,
    bit: int,
    centre: complex,
    inner: float,
    outer: float,
    direction: complex,
    least_cosine: float,
) -> None:
    flag = np.uint32(1 << bit)
    for row in range(bits.shape[0]):
        y = row - centre.imag
        if abs(y) <= outer:
            for column in range(bits.shape[1]):
                x = column - centre.real
                radius = np.sqrt(x * x + y * y)
                ahead = x * direction.real + y * direction.imag >= least_cosine * radius
                bits[row, column] |= flag * ((radius >= inner) & (radius < outer) & ahead)
