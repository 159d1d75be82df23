"""From values to rows: in each unit, and empty with the reason where they can't be trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.eye.doubts import Basis, Doubts
from vesseltrace.measures import quantities as q
from vesseltrace.measures.declared import (
    NOT_MEASURED,
    REGIONAL,
    VALUE_COLUMNS,
    Column,
    Measurement,
    image_columns,
    part_columns,
)
from vesseltrace.measures.regions import Region
from vesseltrace.measures.units import Ruler
from vesseltrace.measures.values import Missing, Row, Table, Value, Values


@dataclass(frozen=True)
class Tabulator:
    """What one eye's tables need besides its values."""

    disc_diameter: float  # in pixels
    um_per_pixel: float | None
    doubts: Doubts
    hidden: Mapping[Region, str]  # the regions too little in view, each with its reason

    @property
    def scaled(self) -> bool:
        return self.um_per_pixel is not None

    def image_row(self, values: Values) -> Row:
        columns = image_columns(self.scaled)
        cells = [self._cell(values, column.measurement, column.ruler) for column in columns]
        reasons = [cell.reason if isinstance(cell, Missing) else "" for cell in cells]
        row: Row = {
            column.name: None if reason else cell
            for column, cell, reason in zip(columns, cells, reasons, strict=True)
        }
        return row | {NOT_MEASURED: _explained(columns, reasons)}

    def regional_rows(self, values: Values) -> list[Row]:
        rows = []
        for measurement, names, rulers in _regional_layout(self.scaled):
            row = names.copy()
            for ruler in rulers:
                cell = self._cell(values, measurement, ruler)
                if isinstance(cell, Missing):
                    row[NOT_MEASURED] = cell.reason
                    break
                row[VALUE_COLUMNS[ruler]] = cell
            rows.append(row)
        return rows

    def part_rows(self, name: str, table: Table) -> list[Row]:
        columns = part_columns(name, self.scaled)
        doubts = [self._doubt(column.measurement, column.ruler) for column in columns]
        cells = [
            self._cells(table[column.measurement.quantity], column, doubt)
            for column, doubt in zip(columns, doubts, strict=True)
        ]
        reasons = [
            doubt or column.measurement.quantity.lacking
            for column, doubt in zip(columns, doubts, strict=True)
        ]

        @cache  # few rows differ in which cells are empty
        def explained(*empty: bool) -> str:
            return _explained(columns, [why * gap for why, gap in zip(reasons, empty, strict=True)])

        notes = map(explained, *([cell is None for cell in column] for column in cells))
        header = [*(column.name for column in columns), NOT_MEASURED]
        return [dict(zip(header, row, strict=True)) for row in zip(*cells, notes, strict=True)]

    def _doubt(self, measurement: Measurement, ruler: Ruler) -> str:
        for basis in _bases(measurement, ruler):
            if basis in self.doubts:
                return self.doubts[basis]
        return "" if measurement.quantity is q.VISIBLE else self.hidden.get(measurement.region, "")

    def _pixel(self, ruler: Ruler) -> float:
        """A pixel's length by a ruler."""
        if ruler is Ruler.PIXEL:
            return 1.0
        return 1 / self.disc_diameter if ruler is Ruler.DISC else self.um_per_pixel or np.nan

    def _cell(self, values: Values, measurement: Measurement, ruler: Ruler) -> Value:
        if doubt := self._doubt(measurement, ruler):
            return Missing(doubt)
        value, unit = values[measurement], measurement.quantity.unit
        if isinstance(value, str | Missing):
            return value
        if value is None or value != value:
            return Missing(measurement.quantity.lacking)
        return int(value) if unit.whole else float(value * self._pixel(ruler) ** unit.power)

    def _cells(self, values: Array | Sequence[Value], column: Column, doubt: str) -> list[Value]:
        unit = column.measurement.quantity.unit
        if doubt:
            return [None] * len(values)
        if not isinstance(values, np.ndarray):
            return list(values)
        if unit.power:
            values = values * self._pixel(column.ruler) ** unit.power
        if unit.whole:
            return [int(value) if value == value else None for value in values.tolist()]
        return [value if value == value else None for value in values.tolist()]


@cache
def _bases(measurement: Measurement, ruler: Ruler) -> tuple[Basis, ...]:
    return measurement.rests_on + ((Basis.DISC,) if ruler is Ruler.DISC else ())


@cache
def _regional_layout(scaled: bool) -> list[tuple[Measurement, Row, tuple[Ruler, ...]]]:
    """Each row of the long table before it has values, and the rulers that fill it."""
    layout = []
    for measurement in REGIONAL:
        quantity, region, kind = measurement
        names: Row = {
            "region": region.name,
            "kind": kind.value if kind else "all",
            "quantity": quantity.name,
            "unit": quantity.unit.ending(),
            **dict.fromkeys(VALUE_COLUMNS.values()),
            NOT_MEASURED: "",
        }
        # The disc comes last, as only its ruler can be doubted while the value stands.
        rulers = sorted(quantity.unit.rulers(scaled), key=lambda ruler: ruler is Ruler.DISC)
        layout.append((measurement, names, tuple(rulers)))
    return layout


def _explained(columns: Sequence[Column], reasons: Sequence[str]) -> str:
    """Each reason once, after the columns that it leaves empty."""
    gaps: dict[str, list[str]] = {}
    for column, reason in zip(columns, reasons, strict=True):
        if reason:
            gaps.setdefault(reason, []).append(column.name)
    return "; ".join(f"{', '.join(names)}: {reason}" for reason, names in gaps.items())
