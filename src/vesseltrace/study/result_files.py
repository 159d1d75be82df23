"""Putting a new result in an eye's folder without losing a byte that a person wrote there.

A file is ours to replace only if the record vouches for its checksum. One that the user has
changed stays as it is, and ours goes beside it.
"""

import logging
import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from vesseltrace.data.images import read_picture
from vesseltrace.errors import InputError
from vesseltrace.export.keeping import keep_copy
from vesseltrace.eye.state_file import STATE_FILE
from vesseltrace.files import checksum, move
from vesseltrace.study.records import RECORD, Record, beside, write_record

log = logging.getLogger(__name__)


def install(
    staged: Path, folder: Path, earlier: Record, result: Record, protected: Collection[str]
) -> None:
    """Move the files of `staged` into `folder`, and make `result` its record.

    At any moment of this, a killed run leaves a record that tells our files from the user's.
    """
    # The stored eye goes first: all else can be made again from it.
    new = sorted(staged.iterdir(), key=lambda path: (path.name != STATE_FILE, path.name))
    checksums = {path.name: checksum(path) for path in new}
    ours = {*earlier.checksums.values(), *earlier.pending}
    users = {name for name in (*earlier.users_files, *protected) if os.path.lexists(folder / name)}
    if _cannot_be_made_again(earlier, result):
        ours |= _set_aside(folder, earlier, checksums, users)

    targets = {}
    for path in new:
        name = path.name
        while name in users or not _may_replace(folder / name, path, ours):
            if name not in users:
                log.warning("%s is yours and stays; ours is %s", folder / name, beside(name))
            users.add(name)
            name = beside(name)
        targets[name] = path
    users_files = tuple(sorted(users))
    pending = tuple(sorted({*ours, *checksums.values()}))
    leftovers = earlier.files | {name: 0 for name in targets if name not in earlier.files}
    write_record(
        replace(earlier, files=leftovers, pending=pending, users_files=users_files), folder
    )

    sizes = {name: path.stat().st_size for name, path in targets.items()}
    for name, path in targets.items():
        move(path, folder / name)
    remove_own(folder, earlier.files.keys() - targets.keys() - users, ours)
    by_target = {name: checksums[path.name] for name, path in targets.items()}
    done = replace(result, files=sizes, checksums=by_target, pending=(), users_files=users_files)
    write_record(done, folder)


def remove_own(folder: Path, names: Collection[str], ours: Collection[str]) -> None:
    """Those of the named files whose checksum is among `ours`."""
    for path in _plain_files(folder, names):
        if checksum(path) in ours:
            path.unlink()


def _cannot_be_made_again(earlier: Record, result: Record) -> bool:
    """Its photograph has been replaced, this version refuses it, or another version made it."""
    has_no_checksums = not earlier.checksums and not earlier.pending
    lost = earlier.pixels != result.pixels or not result.measurements
    return has_no_checksums or (bool(earlier.measurements) and lost)


def _set_aside(folder: Path, earlier: Record, new: Collection[str], users: set[str]) -> set[str]:
    """Keep a copy of the earlier result. Returns the checksums of what may now be replaced.

    Without checksums, a file that has kept its size is taken for ours, as is any of our names
    where the record is lost. If that is wrong, the copy holds the user's work.
    """
    replaceable = set()
    names = {*(earlier.files or new), *([RECORD] if earlier.measurements else [])}
    for path in _plain_files(folder, names - users):
        if earlier.files.get(path.name) in (None, path.stat().st_size):
            keep_copy(folder.parent, path)
            if not earlier.checksums:
                replaceable.add(checksum(path))
    return replaceable


def _may_replace(path: Path, new: Path, ours: set[str]) -> bool:
    if not os.path.lexists(path):
        return True
    if path.is_symlink() or not path.is_file():
        return False
    if checksum(path) in {*ours, checksum(new)}:
        return True
    if _is_damaged(path, new):
        keep_copy(path.parents[1], path, "was damaged and is made again")
        return True
    return False


def _is_damaged(path: Path, new: Path) -> bool:
    if path.name == STATE_FILE or new.read_bytes().startswith(path.read_bytes()):
        return True
    try:
        if path.suffix in (".png", ".jpg"):
            read_picture(path)
    except InputError:
        return True
    return False


def _plain_files(folder: Path, names: Collection[str]) -> list[Path]:
    """Only from the folder itself, whatever a record says."""
    inside = folder.iterdir() if folder.is_dir() else ()
    return [
        path for path in inside if path.name in names and path.is_file() and not path.is_symlink()
    ]
