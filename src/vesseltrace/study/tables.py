"""The tables and pages at a study's top. They are views of its eyes, and can be made again."""

import os
from dataclasses import replace
from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.export.keeping import keep_copy
from vesseltrace.export.spreadsheet import csv_lines, table_file
from vesseltrace.files import checksum, move, naming_errors
from vesseltrace.on_disk.keyed import DiskDict
from vesseltrace.study.added_columns import added_columns, store_added_columns
from vesseltrace.study.layout import (
    LEAN_VIEWS,
    MANIFEST,
    METHODS,
    PAGE,
    REGIONS,
    REGIONS_PARQUET,
    SUMMARY,
    SUMMARY_PARQUET,
    VIEWS,
    workspace,
)
from vesseltrace.study.listing import current_listing
from vesseltrace.study.long_tables import column_types, header, lines_of_eye
from vesseltrace.study.manifest import Manifest, read_manifest, write_manifest
from vesseltrace.study.methods import Tally, write_methods
from vesseltrace.study.page import write_page
from vesseltrace.study.records import read_records
from vesseltrace.study.rows import Summary


def is_study(folder: Path) -> bool:
    return (folder / MANIFEST).exists() or next(read_records(folder), None) is not None


def claim_folder(study: Path) -> None:
    """Make sure, before any work is done, that the tables can be written at its end."""
    if not is_study(study):
        for name in VIEWS:
            if os.path.lexists(study / name):
                raise InputError(
                    f"{study / name}: not vesseltrace's, so it won't be overwritten; "
                    "move it or choose another --out"
                )
    with workspace(study, None):
        manifest = read_manifest(study)
        store_added_columns(added_columns(study, manifest), study)
        write_manifest(manifest, study)


def read_summary(study: Path) -> Summary:
    manifest = read_manifest(study)
    return Summary(study, manifest, added_columns(study, manifest))


def write_tables(study: Path) -> DiskDict[str, str]:
    """Returns each folder's status."""
    from vesseltrace.export.parquet import write_parquet

    with naming_errors(study), workspace(study, None) as staged:
        summary = read_summary(study)
        store_added_columns(summary.added, study)
        tally, statuses = _write_rows(summary, staged)
        write_parquet(staged / SUMMARY, summary.types, staged / SUMMARY_PARQUET)
        if not summary.has_lean_eyes:
            write_parquet(staged / REGIONS, column_types("regions"), staged / REGIONS_PARQUET)
        listing = current_listing(study)
        listing.save()
        write_page(listing.rows(), staged / PAGE)
        write_methods(tally, staged / METHODS)
        columns = [name for name in summary.columns if name not in summary.from_user.values()]
        after = replace(
            summary.manifest,
            columns=tuple(columns),
            measured=tuple(summary.measured),
            lean=summary.has_lean_eyes,
        )
        replace_views(staged, study, summary.manifest, after)
    return statuses


def _write_rows(summary: Summary, staged: Path) -> tuple[Tally, DiskDict[str, str]]:
    """In one pass. Regions are left out if any eye is lean, as its lines would outweigh it."""
    tally, statuses, columns = Tally(), DiskDict[str, str](), summary.columns
    with table_file(staged / SUMMARY) as to_summary, table_file(staged / REGIONS) as to_regions:
        to_summary(*csv_lines([columns]))
        to_regions(header("regions"))
        for row in summary:
            tally.add(row)
            statuses[row.folder] = row.status
            to_summary(*csv_lines([map(summary.cells(row).get, columns)]))
            if not summary.has_lean_eyes:
                to_regions(*lines_of_eye(summary.study, ["regions"], row))
    if summary.has_lean_eyes:
        (staged / REGIONS).unlink()
    return tally, statuses


def missing_views(study: Path) -> list[str]:
    is_lean = (study / MANIFEST).exists() and read_manifest(study).lean
    return [name for name in (LEAN_VIEWS if is_lean else VIEWS) if not (study / name).exists()]


def replace_views(staged: Path, study: Path, before: Manifest, after: Manifest) -> None:
    """Put the staged views in place. The others would be stale, and go first.

    Until all is done, the manifest vouches for the old ones and the new.
    """
    made = {name: checksum(staged / name) for name in VIEWS if (staged / name).exists()}
    after = replace(after, checksums=tuple(made.values()))
    both = replace(
        after,
        checksums=before.checksums + after.checksums,
        columns=tuple(dict.fromkeys(before.columns + after.columns)),
    )
    write_manifest(both, study)
    for name, new in (dict.fromkeys(name for name in VIEWS if name not in made) | made).items():
        old = checksum(study / name) if (study / name).exists() else None
        if old and old not in both.checksums:
            may_be_ours = not before.checksums and name in (SUMMARY, PAGE)  # of version 0.1.0
            keep_copy(study, study / name, None if may_be_ours else "was changed and is made again")
        if new is None:
            (study / name).unlink(missing_ok=True)
        elif old != new:
            move(staged / name, study / name)
    write_manifest(after, study)
