"""What the page knows of every eye.

Reading a biobank's records takes minutes, so the rows are cached, each with the sizes and times of
the files that it was made from.
"""

import json
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from vesseltrace import __version__
from vesseltrace.files import atomic, digest
from vesseltrace.on_disk.keyed import DiskDict
from vesseltrace.on_disk.spool import Spool, in_order
from vesseltrace.study.headlines import AVR, gaps_in_words, headline_values
from vesseltrace.study.layout import CORRECTIONS, WORK
from vesseltrace.study.manifest import Manifest, read_manifest
from vesseltrace.study.records import RECORD, read_record
from vesseltrace.study.rows import EyeRow

CACHE = "listing.jsonl"
PICTURES = ("preview.jpg", "av.png", "overlay.jpg", "vessels.png")
# An AVR's standard error is far below 1, so each of these outranks every error.
NO_AVR_DOUBT, STATUS_DOUBTS = 1.0, {"warning": 2.0, "failed": 4.0}
EXCLUDED_DOUBT = -1.0


class Listed(NamedTuple):
    """An eye's row on the page."""

    image: str
    folder: str
    status: str
    reason: str
    review: str
    decided: bool  # accepted or rejected; one that is only corrected is still under review
    doubt: float  # orders the queue. A verdict doesn't change it, so no row jumps
    values: list[list[float] | None]  # of the headlines
    gaps: list[str]
    side: str
    own: dict[str, str]  # the sheet's cells
    size: tuple[int, int]
    disc: list[float] | None  # x, y, radius
    fovea: list[float] | None
    pictures: str  # the names of those in its folder, with spaces between them

    @classmethod
    def of(cls, row: EyeRow) -> "Listed":
        record, values = row.record, row.measurements
        return cls(
            row.image,
            row.folder,
            row.status,
            row.reason,
            row.review,
            row.history.verdict(record.pixels) is not None,
            _doubt(row),
            headline_values(values),
            gaps_in_words(values),
            record.description.facts.side or record.measurements.get("eye") or "",
            record.description.own,
            record.size,
            _place(record.measurements, "disc_x_pixel", "disc_y_pixel", "disc_radius_px"),
            _place(record.measurements, "fovea_x_pixel", "fovea_y_pixel"),
            " ".join(name for name in map(record.own_name, PICTURES) if name in record.files),
        )


class Listing:
    """The rows as JSON, by folder. Several threads may use it."""

    def __init__(self, study: Path) -> None:
        self.study = study
        self._rows = DiskDict[str, tuple[str, str]]()  # the files' stamp, and the row
        self._changes = Spool[str]()  # a folder for each change, oldest first
        self._saved = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, folder: str) -> bool:
        return folder in self._rows

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.study)

    def load(self) -> None:
        """Start from the cache, if there is a sound one. `refresh` must follow."""
        with suppress(OSError, ValueError), (self.study / WORK / CACHE).open("rb") as file:
            if file.readline().decode() == f"{_cache_key()}\n":
                lines = (json.loads(line) for line in file)
                self._rows = DiskDict((folder, (stamp, row)) for folder, stamp, row in lines)

    def save(self) -> None:
        with self._lock:
            revision = len(self._changes)
        if revision > self._saved:
            with atomic(self.study / WORK / CACHE) as partial, partial.open("wb") as file:
                file.write(f"{_cache_key()}\n".encode())
                for folder, (stamp, row) in in_order(self._rows.items()):  # quicker to load
                    file.write(f"{json.dumps([folder, stamp, row])}\n".encode())
            self._saved = revision

    def refresh(self, folders: Iterable[str] | None = None) -> None:
        """Read the eyes again whose files have changed, of these or of all."""
        if folders is not None:
            for folder in folders:
                self._refresh(folder)
            return
        with os.scandir(self.study) as entries:
            met = sum(self._refresh(entry.name) for entry in entries if entry.name[0] != ".")
        if met != len(self):  # some folders are gone
            self.refresh(self._rows)

    def rows(self) -> Iterator[str]:
        return in_order(row for _, row in self._rows.values())

    def changes_since(self, revision: int | None) -> tuple[int, Iterator[str], Spool[str]]:
        """Today's revision, the rows that differ from an earlier one, and the folders now gone.

        A row that changes meanwhile may come again the next time.
        """
        with self._lock:
            today = len(self._changes)
            changed = () if revision is None else in_order(self._changes.between(revision, today))
        rows, gone = Spool[str](), Spool[str]()
        for folder, _ in groupby(changed):
            if entry := self._rows.get(folder):
                rows.append(entry[1])
            else:
                gone.append(folder)
        return today, self.rows() if revision is None else in_order(rows), gone

    def read(self, folder: str) -> EyeRow | None:
        record = read_record(self.study / folder)
        return EyeRow.of(self.study, folder, record, self.manifest) if record else None

    def _refresh(self, folder: str) -> bool:
        """Whether it has a row."""
        with self._lock:
            # Before reading, so that a change meanwhile is seen next time. Text, as paths are slow.
            stamp = _stamp(f"{self.study}/{folder}/{RECORD}")
            stamp += stamp and _stamp(f"{self.study}/{CORRECTIONS}/{folder}.json")
            if stamp == self._rows.get(folder, ("",))[0]:
                return bool(stamp)
            if row := self.read(folder):
                self._rows[folder] = stamp, json.dumps(Listed.of(row), separators=(",", ":"))
            elif self._rows.pop(folder, None) is None:
                return False
            self._changes.append(folder)
            return row is not None


def current_listing(study: Path) -> Listing:
    listing = Listing(study)
    listing.load()
    listing.refresh()
    return listing


@cache
def _cache_key() -> str:
    sources = [Path(__file__).with_name(f"{name}.py") for name in ("listing", "headlines", "rows")]
    return digest([__version__, *sources])


def _stamp(path: str) -> str:
    """Files are replaced whole, so the inode tells two apart that were written in one tick."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns};"


def _doubt(row: EyeRow) -> float:
    values = row.record.measurements
    if row.status == "excluded":
        return EXCLUDED_DOUBT
    status = "failed" if row.status == "failed" else row.record.status
    error = NO_AVR_DOUBT if values.get(AVR.column) is None else values.get(AVR.error) or 0.0
    return round(STATUS_DOUBTS.get(status, 0.0) + error, 5)


def _place(values: Mapping[str, Any], *columns: str) -> list[float] | None:
    found = [values[column] for column in columns if values.get(column) is not None]
    return [round(value, 1) for value in found] if len(found) == len(columns) else None
