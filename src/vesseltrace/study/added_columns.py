"""Columns that a user adds to `summary.csv`. They are stored, and written back each time."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.files import atomic, checksum
from vesseltrace.study.layout import ADDED_COLUMNS, SUMMARY
from vesseltrace.study.manifest import Manifest, summary_rows
from vesseltrace.study.records import read_records


@dataclass(frozen=True)
class AddedColumns:
    names: tuple[str, ...] = ()
    cells: dict[str, dict[str, str]] = field(default_factory=dict)  # by folder, then by name


def added_columns(study: Path, manifest: Manifest) -> AddedColumns:
    """Those stored, with whatever the user has done to `summary.csv` since."""
    path, summary = study / ADDED_COLUMNS, study / SUMMARY
    added = stored.load(AddedColumns, path) if path.exists() else AddedColumns()
    if not summary.exists() or checksum(summary) in manifest.checksums:
        return added
    folders, by_image = _folders(study, manifest)
    seen, cells, ours = dict[str, None](), dict(added.cells), set(manifest.columns)
    names = added.names  # they stay if the summary has no rows left
    try:
        for row in summary_rows(study, ours):
            own = {name: cell for name, cell in row.items() if name not in ours}
            seen |= dict.fromkeys(own)
            names = tuple(seen)
            # A spreadsheet turns the folder 007 into 7, but leaves 007.jpg alone.
            folder = by_image.get(row["image"], row["folder"])
            if folder in folders:
                cells[folder] = {name: cell for name, cell in own.items() if cell}
    except InputError as error:
        raise InputError(
            f"{error}. It is not as vesseltrace wrote it, so it won't be overwritten: "
            "mend it, or move it away"
        ) from None
    return AddedColumns(names, {folder: own for folder, own in cells.items() if own})


def store_added_columns(added: AddedColumns, study: Path) -> None:
    if added.names or (study / ADDED_COLUMNS).exists():
        with atomic(study / ADDED_COLUMNS) as partial:
            stored.save(added, partial)


def _folders(study: Path, manifest: Manifest) -> tuple[set[str], dict[str, str]]:
    """All folders, and by `image` those whose image is the only one of its name."""
    images = {name: r.shown or manifest.images.get(name, "") for name, r in read_records(study)}
    uses = Counter(images.values())
    return set(images), {image: name for name, image in images.items() if uses[image] == 1}
