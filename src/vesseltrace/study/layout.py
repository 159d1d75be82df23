"""What lies where in a study's folder, and the locks that let several programs share it."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from vesseltrace.errors import InputError
from vesseltrace.export.keeping import KEPT
from vesseltrace.files import remove

MANIFEST, ADDED_COLUMNS = "study.json", "_added_columns.json"
SUMMARY, REGIONS, PAGE, METHODS = "summary.csv", "regions.csv", "index.html", "methods.md"
SUMMARY_PARQUET, REGIONS_PARQUET = "summary.parquet", "regions.parquet"
LEAN_VIEWS = (SUMMARY, SUMMARY_PARQUET, PAGE, METHODS)
VIEWS = (*LEAN_VIEWS, REGIONS, REGIONS_PARQUET)  # the files that are made from all eyes together
CORRECTIONS, WORK = "_corrections", ".work"
RESERVED_NAMES = (MANIFEST, ADDED_COLUMNS, *VIEWS, CORRECTIONS, KEPT)
EYE_LOCKS = 1024  # shared out by name: a lock file for each eye would outnumber its lean files


def names_in(folder: Path) -> Iterator[str]:
    """In no order, and none if it is no folder. `Path.iterdir` would hold them all in memory."""
    if folder.is_dir():
        with os.scandir(folder) as entries:
            yield from (entry.name for entry in entries)


@contextmanager
def run_lock(study: Path) -> Iterator[None]:
    """Held by whoever adds or drops eyes, so that two runs never hand out one folder."""
    study.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(study / ".lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"{study}: another run is using this folder") from None
    with held:
        yield


def corrections_lock(study: Path) -> BaseFileLock:
    """Held to change corrections. It is no eye's lock, so a click never waits for a run."""
    (study / WORK).mkdir(exist_ok=True)
    return FileLock(study / WORK / "corrections.lock")


@contextmanager
def workspace(study: Path, eye: str | None) -> Iterator[Path]:
    """Lock one eye, or with None the tables, and yield an empty folder to prepare files in."""
    name = "tables" if eye is None else zlib.crc32(eye.encode(errors="replace")) % EYE_LOCKS
    folder = study / WORK / str(name)
    folder.parent.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):
        remove(folder)  # a killed run's
        folder.mkdir()
        try:
            yield folder
        finally:
            remove(folder)
