"""Bringing a few rows of a large study's tables up to date, without reading its other eyes."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator

from vesseltrace.export.spreadsheet import as_typed, csv_lines, write_lines
from vesseltrace.files import checksum, naming_errors
from vesseltrace.on_disk.keyed import DiskDict
from vesseltrace.study.added_columns import added_columns
from vesseltrace.study.layout import PAGE, SUMMARY, workspace
from vesseltrace.study.listing import Listing
from vesseltrace.study.manifest import FIRST_COLUMNS, read_manifest
from vesseltrace.study.page import write_page
from vesseltrace.study.rows import Summary
from vesseltrace.study.tables import replace_views

FOLDER = FIRST_COLUMNS.index("folder")
START_HASHES = 2**15  # few rows match by chance, and a set of all hashes is still small


def patch_tables(listing: Listing, folders: Collection[str]) -> bool:
    """Write these eyes' rows into `summary.csv` and the page.

    The other views need every eye, so they are removed until `write_tables` makes them again.

    Returns
    -------
    bool
        False, with nothing changed, where this takes `write_tables`: the summary has been edited,
        or lacks a row or a column.
    """
    study, path = listing.study, listing.study / SUMMARY
    with naming_errors(study), workspace(study, None) as staged:
        manifest = read_manifest(study)
        if not path.exists() or (before := checksum(path)) not in manifest.checksums:
            return False
        summary = Summary(study, manifest, added_columns(study, manifest), only=folders)
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = _whole_rows(file)
            first = next(rows)
            header = [as_typed(name) for name in _cells(first)]
            if not set(summary.columns) <= set(header):
                return False
            waiting = DiskDict(
                (row.folder, next(csv_lines([map(summary.cells(row).get, header)])))
                for row in summary
            )
            write_lines(_patched(first, rows, waiting), staged / SUMMARY)
        if waiting:
            return False
        if checksum(staged / SUMMARY) != before:
            listing.refresh(folders)
            write_page(listing.rows(), staged / PAGE)
            replace_views(staged, study, manifest, manifest)
    return True


def _patched(header: str, rows: Iterable[str], waiting: DiskDict[str, str]) -> Iterator[str]:
    """Takes each new row out of `waiting` as it finds its place."""
    starts = set(map(_start, waiting.values()))  # few rows need to be parsed
    yield header
    for row in rows:
        if _start(row) in starts:
            row = waiting.pop(as_typed(_cells(row)[FOLDER]), row)
        yield row


def _start(row: str) -> int:
    """A short hash of its first cell."""
    return hash(row.partition(",")[0]) % START_HASHES


def _whole_rows(lines: Iterable[str]) -> Iterator[str]:
    """A quoted cell may hold line breaks."""
    row = ""
    for line in lines:
        row += line
        if row.count('"') % 2 == 0:
            yield row
            row = ""


def _cells(row: str) -> list[str]:
    return next(csv.reader(io.StringIO(row, newline="")))
