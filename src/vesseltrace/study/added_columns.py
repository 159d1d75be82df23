"""Columns that a user adds to `summary.csv`. They are stored, and written back each time."""

from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.files import atomic, checksum
from vesseltrace.on_disk.keyed import DiskDict, repeated
from vesseltrace.study.added_file import AddedColumns, load_added, save_added
from vesseltrace.study.layout import ADDED_COLUMNS, SUMMARY
from vesseltrace.study.manifest import Manifest, summary_rows
from vesseltrace.study.records import read_records


def added_columns(study: Path, manifest: Manifest) -> AddedColumns:
    """Those stored, with whatever the user has done to `summary.csv` since."""
    path, summary = study / ADDED_COLUMNS, study / SUMMARY
    added = load_added(path) if path.exists() else AddedColumns(cells=DiskDict())
    if not summary.exists() or checksum(summary) in manifest.checksums:
        return added
    images = _images(study, manifest)
    by_image = _by_image(images)
    seen, cells, ours = dict[str, None](), added.cells, set(manifest.columns)
    names = added.names  # they stay if the summary has no rows left
    try:
        for row in summary_rows(study, ours):
            own = {name: cell for name, cell in row.items() if name not in ours}
            seen |= dict.fromkeys(own)
            names = tuple(seen)
            # A spreadsheet turns the folder 007 into 7, but leaves 007.jpg alone.
            folder = by_image.get(row["image"], row["folder"])
            if folder in images:
                cells[folder] = {name: cell for name, cell in own.items() if cell}
    except InputError as error:
        raise InputError(
            f"{error}. It is not as vesseltrace wrote it, so it won't be overwritten: "
            "mend it, or move it away"
        ) from None
    return AddedColumns(names, DiskDict((folder, own) for folder, own in cells.items() if own))


def store_added_columns(added: AddedColumns, study: Path) -> None:
    if added.names or (study / ADDED_COLUMNS).exists():
        with atomic(study / ADDED_COLUMNS) as partial:
            save_added(added, partial)


def _images(study: Path, manifest: Manifest) -> DiskDict[str, str]:
    """Each folder's `image`."""
    records = read_records(study)
    return DiskDict((name, r.shown or manifest.images.get(name, "")) for name, r in records)


def _by_image(images: DiskDict[str, str]) -> DiskDict[str, str]:
    """The folders whose image is the only one of its name."""
    shared = repeated(images.values())
    return DiskDict((image, name) for name, image in images.items() if image not in shared)
