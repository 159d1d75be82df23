"""`result.json`: whose folder this is, what made its files, and its row of the summary."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vesseltrace import stored
from vesseltrace.files import atomic

RECORD = "result.json"


@dataclass(frozen=True)
class Record:
    source: str  # the photograph's absolute path
    checksum: str = ""  # of the photograph
    fingerprint: str = ""  # of all that shapes the result; empty while it is being made
    status: str = "failed"
    reason: str = "the run was interrupted"
    model: str = ""
    size: tuple[int, int] = (0, 0)  # width, height
    measurements: dict[str, Any] = field(default_factory=dict)
    files: dict[str, int] = field(default_factory=dict)  # their sizes in bytes


def read_record(folder: Path) -> Record | None:
    try:
        content = json.loads((folder / RECORD).read_bytes())
        if content.pop("format") != stored.header("Record")["format"]:
            return None
        del content["version"]
        return Record(**content)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def is_result_folder(folder: Path) -> bool:
    return read_record(folder) is not None


def write_record(record: Record, folder: Path) -> None:
    """A new folder appears with its record in it, so that it is never taken for the user's."""
    text = json.dumps(stored.header("Record") | vars(record), indent=1)
    if folder.exists():
        with atomic(folder / RECORD) as partial:
            partial.write_text(text)
    else:
        with atomic(folder) as partial:
            partial.mkdir()
            (partial / RECORD).write_text(text)
