"""The central retinal artery and vein equivalents (Knudtson et al. 2003)."""

from collections.abc import Sequence
from math import hypot

import numpy as np

from vesseltrace.arrays import Mask
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.measures import curves
from vesseltrace.measures.values import Missing, Value

ZONES = {"b": (2.0, 3.0), "c": (2.0, 5.0)}  # disc radii from its centre
BRANCHING = {Kind.ARTERY: 0.88, Kind.VEIN: 0.95}
LARGEST, FEWEST = 6, 3
MIN_VISIBLE = 0.4
MIN_SPAN = 0.25  # disc radii that a vessel must run within the zone


def knudtson(calibres: Sequence[float], kind: Kind) -> float:
    """Join the widest of the six largest with the narrowest, round by round, until one is left."""
    widths = sorted(calibres)[-LARGEST:]
    while len(widths) > 1:
        half = len(widths) // 2
        joined = [BRANCHING[kind] * hypot(widths[i], widths[-1 - i]) for i in range(half)]
        widths = sorted(joined + widths[half : len(widths) - half])
    return widths[0]


def zone_measures(forest: Forest, fov: Mask, zone: str, obstacle: str | None) -> dict[str, Value]:
    """`obstacle` says why equivalents can't be had at all, if so."""
    visible = _visible_share(forest.disc, fov, ZONES[zone])
    if visible < MIN_VISIBLE:
        obstacle = obstacle or f"under {MIN_VISIBLE:.0%} of zone {zone.upper()} is in the picture"
    values: dict[str, Value] = {f"zone_{zone}_visible_fraction": visible}
    equivalents: list[Value] = []
    for kind, name in zip(Kind, ("crae", "crve"), strict=True):
        calibres = _trunk_calibres(forest, kind, ZONES[zone])
        if obstacle or len(calibres) < FEWEST:
            few = f"fewer than {FEWEST} {kind} trunks in zone {zone.upper()}"
            equivalents.append(Missing(obstacle or few))
        else:
            equivalents.append(knudtson(calibres, kind))
        values[f"{name}_zone_{zone}_px"] = equivalents[-1]
        used = min(len(calibres), LARGEST)
        values[f"{name}_zone_{zone}_vessel_count"] = Missing(obstacle) if obstacle else used
    crae, crve = equivalents
    ratio = (
        crae if isinstance(crae, Missing) else crve if isinstance(crve, Missing) else crae / crve
    )
    return values | {f"avr_zone_{zone}_ratio": ratio}


def _trunk_calibres(forest: Forest, kind: Kind, zone: tuple[float, float]) -> list[float]:
    """Each vessel once: its first stretch in the zone that can be measured, and no branch of it."""
    calibres: list[float] = []
    measured: set[int | None] = set()
    for index, segment in enumerate(forest.segments):
        if segment.parent in measured:
            measured.add(index)
        elif segment.kind == kind and segment.tree:
            radii = forest.disc.distance(segment.points) / forest.disc.radius
            within = (radii >= zone[0]) & (radii <= zone[1]) & (segment.widths > 0)
            calibre = curves.calibre(segment.widths[within])
            if not isinstance(calibre, Missing) and np.ptp(radii[within]) >= MIN_SPAN:
                calibres.append(calibre)
                measured.add(index)
    return calibres


def _visible_share(disc: Disc, fov: Mask, zone: tuple[float, float]) -> float:
    radii = disc.radius * np.sqrt(np.linspace(zone[0] ** 2, zone[1] ** 2, 12))[:, None]
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    rows = np.rint(disc.y + radii * np.sin(angles)).astype(int)
    columns = np.rint(disc.x + radii * np.cos(angles)).astype(int)
    framed = (rows >= 0) & (rows < fov.shape[0]) & (columns >= 0) & (columns < fov.shape[1])
    return float(fov[rows[framed], columns[framed]].sum() / rows.size)
