"""The central retinal equivalents of each zone, and the table of the trunks behind them."""

import numpy as np

from vesseltrace.eye.kinds import Kind
from vesseltrace.measures import quantities as q
from vesseltrace.measures.declared import PARTS, Measurement
from vesseltrace.measures.formulas import LARGEST, hubbard
from vesseltrace.measures.grid import Outline
from vesseltrace.measures.quantities import Quantity
from vesseltrace.measures.regions import ZONE_B, ZONE_B_SIDES, ZONES, Region
from vesseltrace.measures.trunks import Trunk, find_trunks, knudtson_values
from vesseltrace.measures.uncertainty import if_swapped, standard_errors
from vesseltrace.measures.values import Missing, Table, Value, Values
from vesseltrace.measures.vessels import Vessels

FEWEST, FEWEST_ON_A_SIDE = 3, 2  # trunks of a kind
NO_SCALE = "no scale was given"


def equivalents(
    vessels: Vessels, outlines: dict[Region, Outline], um_per_pixel: float | None
) -> tuple[Values, Table]:
    values: Values = {}
    rows: list[dict[Quantity, Value]] = []
    for zone in ZONES:
        trunks = find_trunks(vessels, zone.radii)
        swapped = if_swapped(trunks)
        errors = standard_errors(vessels, zone.radii, trunks, swapped)
        own = _knudtson(trunks, zone) | _hubbard(trunks, zone, um_per_pixel)
        own |= _three(q.KNUDTSON_ERROR, q.AVR_ERROR, zone, *errors.tolist())
        values |= own | _too_few(own, trunks, zone, FEWEST) | _pooled(vessels, zone)
        for trunk, avr in zip(trunks, swapped[:, 2].tolist(), strict=True):
            rows.append(_row(vessels, trunk, trunks, zone, outlines) | {q.AVR_IF_SWAPPED: avr})
        for side in ZONE_B_SIDES:
            if zone is ZONE_B and side in outlines:
                facing = [trunk for trunk in trunks if outlines[side].faces(trunk.point)]
                own = _knudtson(facing, side)
                values |= own | _too_few(own, facing, side, FEWEST_ON_A_SIDE)
    table = {quantity: [row[quantity] for row in rows] for quantity in PARTS["trunks"]}
    return values, table | {of: np.array(table[of], float) for of in (q.WIDTH, q.AVR_IF_SWAPPED)}


def _three(
    of_kind: Quantity, ratio: Quantity, region: Region, artery: Value, vein: Value, both: Value
) -> Values:
    return {
        Measurement(of_kind, region, Kind.ARTERY): artery,
        Measurement(of_kind, region, Kind.VEIN): vein,
        Measurement(ratio, region): both,
    }


def _widest(trunks: list[Trunk], kind: Kind) -> list[Trunk]:
    return [trunk for trunk in trunks if trunk.kind is kind][:LARGEST]


def _knudtson(trunks: list[Trunk], region: Region) -> Values:
    counts: Values = {
        Measurement(q.TRUNK_COUNT, region, kind): len(_widest(trunks, kind)) for kind in Kind
    }
    return counts | _three(q.KNUDTSON, q.AVR, region, *knudtson_values(trunks))


def _hubbard(trunks: list[Trunk], zone: Region, um_per_pixel: float | None) -> Values:
    if um_per_pixel is None:
        return _three(q.HUBBARD, q.HUBBARD_AVR, zone, *[Missing(NO_SCALE)] * 3)

    def equivalent(kind: Kind, count: int) -> float:
        widths = [trunk.width * um_per_pixel for trunk in _widest(trunks, kind)[:count]]
        return hubbard(widths, kind) / um_per_pixel

    both = min(len(_widest(trunks, kind)) for kind in Kind)
    crae, crve = (equivalent(kind, LARGEST) for kind in Kind)
    avr = equivalent(Kind.ARTERY, both) / equivalent(Kind.VEIN, both)
    return _three(q.HUBBARD, q.HUBBARD_AVR, zone, crae, crve, avr)


def _too_few(values: Values, trunks: list[Trunk], region: Region, fewest: int) -> Values:
    """The reason, for those of `values` that need a kind with too few trunks."""
    return {
        measurement: Missing(f"fewer than {fewest} {kind} trunks in {region.label}")
        for kind in Kind
        if len(_widest(trunks, kind)) < fewest
        for measurement in values
        if measurement.kind in (kind, None) and measurement.quantity is not q.TRUNK_COUNT
    }


def _pooled(vessels: Vessels, zone: Region) -> Values:
    """No trunk is chosen, so nothing jumps when a branching or a doubtful kind falls otherwise."""
    inner, outer = zone.radii
    radii = vessels.radii.clip(inner, outer)
    circles = np.abs(np.diff(radii, append=0)) * (vessels.steps != 0) / (outer - inner)
    squares = circles * vessels.filled_widths**2
    artery, vein = (
        float(np.sqrt(squares @ vessels.probabilities(kind)[vessels.segment])) or np.nan
        for kind in Kind
    )
    return _three(q.POOLED_CALIBRE, q.POOLED_AVR, zone, artery, vein, artery / vein)


def _row(
    vessels: Vessels,
    trunk: Trunk,
    trunks: list[Trunk],
    zone: Region,
    outlines: dict[Region, Outline],
) -> dict[Quantity, Value]:
    segment, temporal = vessels.forest.segments[trunk.segment], outlines.get(ZONE_B_SIDES[0])
    own, others = _widest(trunks, trunk.kind), _widest(trunks, trunk.kind.other)
    enough = len(own) >= FEWEST
    return {
        q.ZONE: zone.name,
        q.SEGMENT: trunk.segment,
        q.TREE: segment.tree,
        q.X: trunk.point.real,
        q.Y: trunk.point.imag,
        q.KIND: trunk.kind,
        q.KIND_CONFIDENCE: segment.kind_confidence,
        q.WIDTH: trunk.width,
        q.TEMPORAL: None if temporal is None else int(temporal.faces(trunk.point)),
        q.IN_EQUIVALENT: int(enough and trunk in own),
        q.IN_AVR: int(enough and len(others) >= FEWEST and trunk in own[: len(others)]),
    }
