"""`study.json`: which of the files and columns at a study's top are vesseltrace's own."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from vesseltrace import stored
from vesseltrace.data.tables import column_name, read_table
from vesseltrace.errors import InputError
from vesseltrace.export.spreadsheet import as_typed
from vesseltrace.files import atomic
from vesseltrace.study.layout import MANIFEST, SUMMARY
from vesseltrace.study.records import read_records

FIRST_COLUMNS = ("image", "status", "reason", "folder", "model")


@dataclass(frozen=True)
class Manifest:
    checksums: tuple[str, ...] = ()  # of the tables and pages as they were written
    columns: tuple[str, ...] = ()  # of the summary, likewise
    # By folder, the `image` of records of version 1, which only their summary held.
    images: dict[str, str] = field(default_factory=dict)
    measured: tuple[str, ...] = ()  # those of `columns` that hold measurements
    lean: bool = False  # whether any eye is, so that there is no table of regions


def read_manifest(study: Path) -> Manifest:
    """A study of version 1 has none, so it is made from what such a study holds."""
    if (study / MANIFEST).exists():
        return stored.load(Manifest, study / MANIFEST)
    columns = dict.fromkeys(FIRST_COLUMNS)
    for _, record in read_records(study):
        columns |= dict.fromkeys(record.measurements)
    images = {}
    with suppress(InputError):  # then the photographs' absolute paths stand in
        for row in summary_rows(study):
            images[row["folder"]] = row["image"]
    return Manifest((), tuple(columns), images)


def write_manifest(manifest: Manifest, study: Path) -> None:
    with atomic(study / MANIFEST) as partial:
        stored.save(manifest, partial)


def summary_rows(study: Path, ours: Collection[str] = FIRST_COLUMNS) -> Iterator[dict[str, str]]:
    """As text, however a spreadsheet has saved them since. `ours` are the columns once written."""
    table = read_table(study / SUMMARY, ("image", "status", "folder"))
    names = [name or f"column_{place}" for place, name in enumerate(table.header, start=1)]
    # A person may have retyped our headers in other letters.
    retyped = {column_name(name): name for name in {*FIRST_COLUMNS, *ours} - set(names)}
    header = [name if name in ours else retyped.pop(column_name(name), name) for name in names]
    unnamed = {name for name, typed in zip(header, table.header, strict=True) if not typed}
    for line in table.lines:
        row = dict(zip_longest(header, line.cells[: len(header)], fillvalue=""))
        row = {name: cell for name, cell in row.items() if cell or name not in unnamed}
        yield row | {name: as_typed(row[name]) for name in ("image", "folder")}
