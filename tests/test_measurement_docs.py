"""The manual's lists follow from the declarations."""

import re
from pathlib import Path

from vesseltrace.measures.declared import PARTS, REGIONAL, SUMMARY, image_columns
from vesseltrace.measures.regions import REGIONS

PAGE = (Path(__file__).parents[1] / "docs/measurements.md").read_text(encoding="utf-8")


def quantities_table():
    tables = {
        "summary": [measurement.quantity for measurement in SUMMARY],
        "regions": [measurement.quantity for measurement in REGIONAL],
        **PARTS,
    }
    lines = ["| Quantity | Unit | Definition | Tables |", "|---|---|---|---|"]
    for quantity in dict.fromkeys(quantity for own in tables.values() for quantity in own):
        unit = quantity.unit.ending() and f"`{quantity.unit.ending()}`"
        within = ", ".join(name for name, own in tables.items() if quantity in own)
        lines.append(f"| `{quantity.name}` | {unit} | {quantity.definition} | {within} |")
    return "\n".join(lines) + "\n\n"


def test_the_list_of_quantities():
    assert quantities_table() in PAGE, f"The table should read:\n{quantities_table()}"


def test_every_region_is_described():
    assert {region.name for region in REGIONS} <= set(re.findall(r"`(\w+)`", PAGE))


def test_every_column_is_listed():
    for column in image_columns(scaled=False):
        assert column.name.endswith("_dd") or f"`{column.name}`" in PAGE
