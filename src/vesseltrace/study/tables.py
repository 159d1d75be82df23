"""The tables and pages at a study's top. They are views of its eyes, and can be made again."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.export.keeping import keep_copy
from vesseltrace.export.spreadsheet import LINE_END, csv_lines, write_csv, write_lines
from vesseltrace.files import checksum, naming_errors
from vesseltrace.measures.declared import table_columns
from vesseltrace.study.added_columns import added_columns, store_added_columns
from vesseltrace.study.layout import MANIFEST, METHODS, PAGE, REGIONS, SUMMARY, workspace
from vesseltrace.study.listing import current_listing
from vesseltrace.study.manifest import Manifest, read_manifest, write_manifest
from vesseltrace.study.methods import Tally, write_methods
from vesseltrace.study.page import write_page
from vesseltrace.study.records import read_records
from vesseltrace.study.rows import EyeRow, Summary

VIEWS = (SUMMARY, REGIONS, PAGE, METHODS)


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


def write_tables(study: Path) -> dict[str, str]:
    """Returns each folder's status."""
    with naming_errors(study), workspace(study, None) as staged:
        summary, tally, statuses = read_summary(study), Tally(), {}
        regional: list[tuple[str, str, Path]] = []
        store_added_columns(summary.added, study)

        def cells() -> Iterator[dict[str, object]]:
            for row in summary:
                tally.add(row)
                statuses[row.folder] = row.status
                if table := eye_table(study, row, "regions"):
                    regional.append((row.image, row.folder, table))
                yield summary.cells(row)

        write_csv(summary.columns, cells(), staged / SUMMARY)
        write_lines(_region_lines(regional), staged / REGIONS)
        listing = current_listing(study)
        listing.save()
        write_page(listing.rows(), staged / PAGE)
        write_methods(tally, staged / METHODS)
        columns = [name for name in summary.columns if name not in summary.from_user.values()]
        after = replace(summary.manifest, columns=tuple(columns), measured=tuple(summary.measured))
        replace_views(staged, study, summary.manifest, after)
    return statuses


def eye_table(study: Path, row: EyeRow, name: str) -> Path | None:
    """One of an eye's own tables, as vesseltrace wrote it, if its numbers may be used."""
    path = study / row.folder / row.record.own_name(f"{name}.csv")
    return path if row.measurements and path.is_file() else None


def _region_lines(tables: list[tuple[str, str, Path]]) -> Iterator[str]:
    """Every eye's long table, one below the other. It is copied by lines, as it has millions."""
    yield from csv_lines([("image", "folder", *table_columns("regions", scaled=True))])
    for image, folder, table in tables:
        (name,) = (line.removesuffix(LINE_END) for line in csv_lines([(image, folder)]))
        lines = table.read_text(encoding="utf-8-sig", errors="replace").splitlines()[1:]
        yield "".join(f"{name},{line}{LINE_END}" for line in lines)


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
            keep_copy(
                study, study / name, "was changed and is made again" if before.checksums else None
            )
        if new is None:
            (study / name).unlink(missing_ok=True)
        elif old != new:
            (staged / name).replace(study / name)
    write_manifest(after, study)
