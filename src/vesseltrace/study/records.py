"""`result.json`: whose folder this is, what made its files, and its row of the summary."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.export.keeping import keep_copy
from vesseltrace.eye.state_file import STATE_FILE
from vesseltrace.files import atomic, checksum, digest
from vesseltrace.study.layout import names_in
from vesseltrace.study.sheet import Description

RECORD = "result.json"
SEAL = re.compile(r'"seal": "(\w*)"\s*}\s*$')
Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class Failure:
    """Of the latest attempt. Any earlier result is still there."""

    stage: Literal["predict", "measure"]
    cause: str


@dataclass(frozen=True)
class Record:
    # The photograph
    source: str  # its absolute path; empty where the record could not be read
    shown: str = ""  # its path as the user gave it
    relative: str = ""  # its path from the study, for when both are moved
    description: Description = Description()
    checksum: str = ""
    stamp: Stamp = (0, 0, 0)  # while its size and times are these, so is its checksum
    pixels: str = ""  # a digest that saving it with other metadata doesn't change

    # The result
    status: str = "failed"
    reason: str = "the run was interrupted"
    model: str = ""
    model_checksum: str = ""
    made_by: str = ""  # the version of vesseltrace
    size: tuple[int, int] = (0, 0)  # width, height
    measurements: dict[str, Any] = field(default_factory=dict)
    prediction: str = ""  # a digest of all that shaped the prediction
    statements: str = ""  # of the sheet's cells and the corrections behind it
    fingerprint: str = ""  # of all that shapes it
    failure: Failure | None = None

    # Its files
    lean: bool = False  # whether they are only the stored eye and a small preview
    files: dict[str, int] = field(default_factory=dict)  # their sizes in bytes
    checksums: dict[str, str] = field(default_factory=dict)  # version 1 has none
    pending: tuple[str, ...] = ()  # checksums of files that a run was about to put here
    users_files: tuple[str, ...] = ()  # names that the user has taken over
    seal: str = ""  # a digest of this file, which shows whether a person has edited it

    def own_name(self, name: str) -> str:
        """The name under which vesseltrace's own version of a file lies."""
        while name in self.users_files:
            name = beside(name)
        return name

    def find_photograph(self, study: Path) -> Path | None:
        """The file that the result was made from, if it is at hand and unchanged."""
        for path in (Path(self.source), study / self.relative):
            with suppress(OSError):
                if path.is_file() and self.checksum_of(path) == self.checksum:
                    return path
        return None

    def checksum_of(self, photograph: Path) -> str:
        return self.checksum if stamp(photograph) == self.stamp else checksum(photograph)


def beside(name: str) -> str:
    """Our file's name, where the user's holds the usual one."""
    stem, ending = name.rsplit(".", 1)
    return f"{stem}.computed.{ending}"


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_record(folder: Path) -> Record | None:
    """None if this is no eye's folder. Raises `NewerFormat`."""
    path = folder / RECORD
    try:
        return stored.load(Record, path)
    except stored.NewerFormat:
        raise
    except InputError as error:
        if os.path.lexists(path) and _holds_results(folder):
            return Record("", folder.name, reason=f"{error}; analyse its photograph again")
        return None


def read_records(study: Path) -> Iterator[tuple[str, Record]]:
    """With the names of their folders, in no order."""
    for name in names_in(study):
        if not name.startswith(".") and (record := read_record(study / name)):
            yield name, record


def is_result_folder(folder: Path) -> bool:
    """Whichever version or interface wrote it."""
    try:
        return _holds_results(folder) or read_record(folder) is not None
    except stored.NewerFormat:
        return True


def write_record(record: Record, folder: Path) -> None:
    """A new folder appears with its record in it, so that it is never taken for the user's."""
    path, text = folder / RECORD, _sealed(stored.to_json(replace(record, seal="")))
    if not folder.exists():
        with atomic(folder) as partial:
            partial.mkdir()
            (partial / RECORD).write_text(text)
        return
    if path.exists() and not is_sealed(path):
        keep_copy(folder.parent, path)
    with atomic(path) as partial:
        partial.write_text(text)


def is_sealed(path: Path) -> bool:
    text = path.read_text(errors="replace")
    return bool(text) and text == _sealed(text)


def _sealed(text: str) -> str:
    """With a seal that is the digest of all the rest. Empty if it has no place for one."""
    seal = SEAL.search(text)
    if seal is None:
        return ""
    before, after = text[: seal.start(1)], text[seal.end(1) :]
    return before + digest([before + after]) + after


def _holds_results(folder: Path) -> bool:
    def has(name: str) -> bool:
        return os.path.lexists(folder / name)

    return has(STATE_FILE) or (has("graph.json") and has("trees.swc"))
