"""`index.html`, to check a study by eye."""

from collections import Counter
from pathlib import Path

from vesseltrace.export.pages import render
from vesseltrace.study.rows import EyeRow, Summary

COLUMNS = {
    "vessel_density_fraction": "Density",
    "vessel_fractal_dimension": "Fractal dimension",
    "vessel_tortuosity_arc_chord_ratio": "Arc / chord",
    "crae_zone_b_px": "CRAE (px)",
    "crve_zone_b_px": "CRVE (px)",
    "avr_zone_b_ratio": "AVR",
    "disc_confidence": "Disc confidence",
}


def write_page(summary: Summary, counts: Counter[str], path: Path) -> None:
    template, rows = Path(__file__).with_name("index.html"), map(_cells, summary)
    render(template, path, rows=rows, counts=counts, columns=list(COLUMNS.values()))


def _cells(row: EyeRow) -> list[object]:
    values, names = row.measurements, (*COLUMNS, "disc_x_pixel", "disc_y_pixel", "disc_radius_px")
    numbers = [values.get(name) for name in names]
    has_kinds, gaps = "av.png" in row.record.files, values.get("not_measured", "")
    return [
        row.image,
        row.status,
        row.reason,
        row.folder,
        numbers,
        row.record.size,
        has_kinds,
        gaps,
    ]
