"""Which quantity is measured in which region, of which vessels, and the columns that follow."""

from functools import cache
from itertools import product
from typing import NamedTuple

from vesseltrace.eye.doubts import Basis
from vesseltrace.eye.kinds import Kind
from vesseltrace.measures import quantities as q
from vesseltrace.measures.quantities import Quantity
from vesseltrace.measures.regions import (
    FIELDS,
    REGIONS,
    WHOLE,
    ZONE_B,
    ZONE_B_SIDES,
    ZONE_C,
    ZONES,
    Region,
)
from vesseltrace.measures.units import Ruler

KINDS = (None, *Kind)  # None is all vessels
EQUIVALENTS = {Kind.ARTERY: "crae", Kind.VEIN: "crve", None: ""}
NOT_MEASURED = "not_measured"  # the last column of every table: why its empty cells are empty


class Measurement(NamedTuple):
    quantity: Quantity
    region: Region = WHOLE
    kind: Kind | None = None

    @property
    def rests_on(self) -> tuple[Basis, ...]:
        of_kind = (Basis.KINDS,) if self.kind else ()
        return (*of_kind, *self.quantity.rests_on, *self.region.rests_on)


class Column(NamedTuple):
    name: str
    label: str  # for a reader, without the unit
    unit: str  # its symbol; empty for a pure number
    measurement: Measurement
    ruler: Ruler


def _each(
    quantities: tuple[Quantity, ...],
    regions: tuple[Region, ...] = (WHOLE,),
    kinds: tuple[Kind | None, ...] = (None,),
) -> list[Measurement]:
    return [Measurement(what, where, of) for where, of, what in product(regions, kinds, quantities)]


_BOTH = tuple(Kind)
_DENSITIES = (q.DENSITY, q.CALIBRE_DENSITY)
_CURVES = (q.LENGTH, q.CALIBRE, q.ARC_CHORD, q.CURVATURE, q.TORTUOSITY_DENSITY)
_BRANCHES = (q.LENGTH, q.CALIBRE, q.SLENDERNESS, *_CURVES[2:], q.BRANCHING_ANGLE, q.STRAHLER)
_COUNTS = (q.INFLECTIONS, q.BIFURCATIONS)
_LANDMARKS = (q.DISC_X, q.DISC_Y, q.DISC_RADIUS, q.DISC_CONFIDENCE, q.FOVEA_X, q.FOVEA_Y)

SUMMARY = (
    *_each((q.SIDE,)),
    *_each((q.KNUDTSON, q.KNUDTSON_ERROR, q.TRUNK_COUNT), (ZONE_B,), _BOTH),
    *_each((q.AVR, q.AVR_ERROR, q.VISIBLE), (ZONE_B,)),
    *_each((q.KNUDTSON, q.TRUNK_COUNT, q.POOLED_CALIBRE), (ZONE_C,), _BOTH),
    *_each((q.AVR, q.POOLED_AVR, q.VISIBLE), (ZONE_C,)),
    *_each((*_DENSITIES, q.FRACTAL, q.TREE_COUNT, *_BRANCHES), kinds=KINDS),
    *_each((q.FOV_DIAMETER, *_LANDMARKS, q.DISC_FOVEA_DISTANCE)),
)
_REGIONAL = (
    *_each((q.VISIBLE,), tuple(region for region in REGIONS if region.bounded)),
    *_each((q.AREA,), FIELDS),
    *_each((*_DENSITIES, q.FRACTAL, q.SPARSITY, *_CURVES, *_COUNTS), FIELDS, KINDS),
    *_each((q.BRANCHING_ANGLE,), FIELDS, KINDS),
    *_each((q.WHOLE_VESSEL_ARC_CHORD,), kinds=KINDS),
    *_each((q.ARCADE_ANGLE,), kinds=_BOTH),
    *_each((q.KNUDTSON, q.KNUDTSON_ERROR, q.TRUNK_COUNT, q.HUBBARD), ZONES, _BOTH),
    *_each((q.POOLED_CALIBRE,), ZONES, _BOTH),
    *_each((q.AVR, q.AVR_ERROR, q.HUBBARD_AVR, q.POOLED_AVR), ZONES),
    *_each((q.KNUDTSON, q.TRUNK_COUNT), ZONE_B_SIDES, _BOTH),
    *_each((q.AVR,), ZONE_B_SIDES),
)
REGIONAL = tuple(sorted(_REGIONAL, key=lambda m: (REGIONS.index(m.region), KINDS.index(m.kind))))

# The tables with a row for each part of an eye.
PARTS: dict[str, tuple[Quantity, ...]] = {
    "trees": (q.TREE, q.KIND, q.SEGMENT_COUNT, *_BRANCHES, *_COUNTS),
    "segments": (
        *(q.SEGMENT, q.TREE, q.PARENT, q.KIND, q.KIND_CONFIDENCE, q.VESSEL),
        *(*_BRANCHES, q.INFLECTIONS),
    ),
    "vessels": (q.VESSEL, q.TREE, q.KIND, q.SEGMENT_COUNT, *_CURVES, q.INFLECTIONS),
    "profiles": (q.VESSEL, q.DISTANCE, q.X, q.Y, q.WIDTH),
    "trunks": (
        *(q.ZONE, q.SEGMENT, q.TREE, q.X, q.Y, q.KIND, q.KIND_CONFIDENCE, q.WIDTH),
        *(q.TEMPORAL, q.IN_EQUIVALENT, q.IN_AVR, q.AVR_IF_SWAPPED),
    ),
}
# The long table's column for a value by each ruler.
VALUE_COLUMNS = {Ruler.PIXEL: "value", Ruler.DISC: "value_dd", Ruler.MICROMETRE: "value_um"}


@cache
def image_columns(scaled: bool) -> tuple[Column, ...]:
    """A photograph's measurements in the order of a summary; `scaled` adds those in micrometres.

    Those in disc diameters come after all those in pixels, and those in micrometres last.
    """
    return tuple(
        _summary_column(measurement, ruler)
        for ruler in Ruler
        for measurement in SUMMARY
        if ruler in measurement.quantity.unit.rulers(scaled)
        and (measurement.quantity, ruler) != (q.DISC_RADIUS, Ruler.DISC)  # always one half
    )


@cache
def part_columns(table: str, scaled: bool) -> tuple[Column, ...]:
    return tuple(
        Column(
            _joined(quantity.name, quantity.unit.ending(ruler)),
            quantity.label,
            quantity.unit.symbol(ruler),
            Measurement(quantity),
            ruler,
        )
        for quantity in PARTS[table]
        for ruler in quantity.unit.rulers(scaled)
    )


def table_columns(table: str, scaled: bool) -> list[str]:
    """The header of one of `Measurements.tables()`."""
    if table == "regions":
        return ["region", "kind", "quantity", "unit", *VALUE_COLUMNS.values(), NOT_MEASURED]
    return [*(column.name for column in part_columns(table, scaled)), NOT_MEASURED]


def _summary_column(measurement: Measurement, ruler: Ruler) -> Column:
    quantity, region, kind = measurement
    stem = quantity.column.format(
        kind=kind or "vessel",
        equivalent=EQUIVALENTS[kind],
        name=quantity.name,
        region="" if region is WHOLE else region.name,
    )
    label = quantity.label.format(equivalent=EQUIVALENTS[kind].upper())
    if "{kind}" in quantity.column:
        label = f"{kind or 'vessel'} {label}"
    label = ", ".join(filter(None, (label[0].upper() + label[1:], region.label)))
    name = _joined(stem.strip("_"), quantity.unit.ending(ruler))
    return Column(name, label, quantity.unit.symbol(ruler), measurement, ruler)


def _joined(stem: str, ending: str) -> str:
    return f"{stem}_{ending}" if ending else stem
