"""The few measurements that the page shows for every eye, and in words why one is missing."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from vesseltrace.measures.declared import NOT_MEASURED

COLUMN = r"(?:eye|[a-z]+_\w+)"
GAP_COLUMNS = re.compile(rf"(?:^|; )({COLUMN}(?:, {COLUMN})*): ")  # before each reason for a gap
GAPS_NAMED = 3  # more would not fit a line of the panel


class Headline(NamedTuple):
    column: str
    label: str
    unit: str
    decimals: int
    error: str = ""  # the column of its standard error


def _equivalent(name: str, ending: str, unit: str, decimals: int) -> Headline:
    error = f"{name}_zone_b_standard_error_{ending}"
    return Headline(f"{name}_zone_b_{ending}", name.upper(), unit, decimals, error)


AVR = Headline("avr_zone_b_ratio", "AVR", "", 3, "avr_zone_b_standard_error_ratio")
# Of two with one label, the page prefers the first that an eye has.
HEADLINES = (
    _equivalent("crae", "um", "µm", 1),
    _equivalent("crae", "px", "px", 2),
    _equivalent("crve", "um", "µm", 1),
    _equivalent("crve", "px", "px", 2),
    AVR,
    Headline("vessel_density_fraction", "Density", "", 4),
    Headline("vessel_fractal_dimension", "Fractal dimension", "", 3),
    Headline("vessel_tortuosity_arc_chord_ratio", "Arc / chord", "", 4),
)


def headline_values(values: Mapping[str, Any]) -> list[list[float] | None]:
    """For each headline, its value and any error. They are rounded once, here, as shown."""
    return [
        [round(values[name], decimals) for name in (column, error) if values.get(name) is not None]
        if values.get(column) is not None
        else None
        for column, _, _, decimals, error in HEADLINES
    ]


def gaps_in_words(values: Mapping[str, Any]) -> list[str]:
    """A short line for each reason that leaves columns empty."""
    parts = GAP_COLUMNS.split(values.get(NOT_MEASURED) or "")[1:]
    lines = []
    for joined, reason in zip(parts[::2], parts[1::2], strict=True):
        columns = joined.split(", ")
        lost = [headline for headline in HEADLINES if headline.column in columns]
        labels = ", ".join(list(dict.fromkeys(line.label for line in lost))[:GAPS_NAMED])
        count = f"{len(columns)} column{'s' * (len(columns) > 1)}"
        lines.append(f"{reason} ({count}, with {labels})" if labels else f"{reason} ({count})")
    return lines
