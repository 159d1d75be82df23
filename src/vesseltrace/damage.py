"""Setting aside a run's damaged files, so that their jobs run again.

Jobs write atomically, but a broken copy or a power cut can still leave a file cut short.
"""

import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

ENDING = ".damaged"


def recorded_outputs(results: Path) -> Iterator[Path]:
    """The jobs' records, and what they say was written. Any other file may be the user's."""
    for record in results.glob("*/logs/**/[!.]*.json"):
        if text := record.read_bytes():  # Snakemake leaves an empty one for a job that failed
            yield record
            with suppress(ValueError, KeyError, TypeError):
                yield from (results / output for output in json.loads(text)["outputs"])


def set_aside_damaged(paths: Iterable[Path], read_all: bool = False) -> list[Path]:
    """Rename the NumPy archives and JSON files that can't be opened, and return them.

    `read_all` also verifies each archive's checksums, which takes as long as reading it.
    """
    damaged = [path for path in dict.fromkeys(paths) if _is_damaged(path, read_all)]
    for path in damaged:
        with suppress(FileNotFoundError):  # a job beside this one was first
            path.replace(path.with_name(path.name + ENDING))
    return damaged


def _is_damaged(path: Path, read_all: bool) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".npz":
            with zipfile.ZipFile(path) as archive:
                return read_all and archive.testzip() is not None
    except OSError:  # absent or out of reach, which says nothing about its content
        return False
    except (ValueError, EOFError, zipfile.BadZipFile):
        return True
    return False
