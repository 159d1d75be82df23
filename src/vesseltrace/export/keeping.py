"""Copies of files that are about to be replaced and could not be made again."""

import logging
import shutil
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from vesseltrace.eye.state_file import STATE_FILE
from vesseltrace.files import atomic, checksum, move

log = logging.getLogger(__name__)
KEPT = "_kept"


def keep_copy(top: Path, path: Path, why: str | None = None) -> None:
    """Copy a file below `top` into `top`'s folder of kept files. `why` is told to the user.

    The copy is named by its content, so none ever replaces another.
    """
    name = f"{path.stem}-{checksum(path)[:8]}{path.suffix}"
    copy = top / KEPT / path.parent.relative_to(top) / name
    if not copy.exists():
        with atomic(copy) as partial:
            shutil.copy2(path, partial)
        if why:
            log.warning("%s %s; it is kept as %s", path, why, copy)


def move_keeping_edits(staged: Path, folder: Path) -> None:
    """Move an image folder's files into `folder`, which may hold an earlier, edited one.

    Outside a study there is no record, so the stored eye's ZIP comment lists the checksums.
    """
    new = {path.name: checksum(path) for path in staged.iterdir() if path.name != STATE_FILE}
    ours = {*_listed_checksums(folder / STATE_FILE), *new.values()}
    for name in new:
        if (folder / name).is_file() and checksum(folder / name) not in ours:
            keep_copy(folder, folder / name, "was changed and is written anew")
    with ZipFile(staged / STATE_FILE, "a") as archive:
        archive.comment = " ".join(sorted(new.values())).encode()
    for name in (*new, STATE_FILE):
        move(staged / name, folder / name)


def _listed_checksums(state_file: Path) -> list[str]:
    try:
        with ZipFile(state_file) as archive:
            return archive.comment.decode(errors="replace").split()
    except (OSError, BadZipFile):
        return []
