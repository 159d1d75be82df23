"""`summary.csv` and `index.html`, streamed from the records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from vesseltrace.export.pages import render
from vesseltrace.export.spreadsheet import write_csv
from vesseltrace.study.plan import Task
from vesseltrace.study.records import Record, read_record

FIRST_COLUMNS = ("image", "status", "reason", "folder", "model")
PAGE_COLUMNS = {
    "vessel_density_fraction": "Density",
    "vessel_fractal_dimension": "Fractal dimension",
    "vessel_tortuosity_arc_chord_ratio": "Arc / chord",
    "crae_zone_b_px": "CRAE (px)",
    "crve_zone_b_px": "CRVE (px)",
    "avr_zone_b_ratio": "AVR",
    "disc_confidence": "Disc confidence",
}


def write_summary(tasks: Sequence[Task], csv: Path, page: Path) -> Counter[str]:
    """Returns how many photographs have each status."""
    counts: Counter[str] = Counter()
    measured: list[str] = []
    for _, record in _records(tasks):
        counts[record.status] += 1
        measured = max(measured, list(record.measurements), key=len)

    def row(task: Task, record: Record) -> dict[str, object]:
        first = (task.input.shown, record.status, record.reason, task.folder.name, record.model)
        cells = dict(zip(FIRST_COLUMNS, first, strict=True)) | record.measurements
        if record.measurements and len(record.measurements) < len(measured):
            gaps = (cells["not_measured"], "um_per_pixel, all columns in um: no scale was given")
            cells["not_measured"] = "; ".join(filter(None, gaps))
        return cells

    def page_row(task: Task, record: Record) -> list[object]:
        values = record.measurements
        numbers = [
            values.get(name)
            for name in (*PAGE_COLUMNS, "disc_x_pixel", "disc_y_pixel", "disc_radius_px")
        ]
        texts = [task.input.shown, record.status, record.reason, task.folder.name]
        rounded = [None if number is None else round(number, 4) for number in numbers]
        return [
            *texts,
            rounded,
            record.size,
            "av.png" in record.files,
            values.get("not_measured", ""),
        ]

    write_csv([*FIRST_COLUMNS, *measured], (row(*pair) for pair in _records(tasks)), csv)
    rows = (page_row(*pair) for pair in _records(tasks))
    render(
        Path(__file__).with_name("index.html"),
        page,
        rows=rows,
        counts=counts,
        columns=list(PAGE_COLUMNS.values()),
    )
    return counts


def _records(tasks: Sequence[Task]) -> Iterator[tuple[Task, Record]]:
    for task in tasks:
        yield task, read_record(task.folder) or Record(str(task.input.path))
