"""A place for caches where neither the install nor the home folder can be written to."""

import os
import stat
import sys
import tempfile
from pathlib import Path


def is_writable(folder: Path) -> bool:
    """Whether a file can be made there. The folder is made if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def fallback_cache() -> Path | None:
    """A lasting folder among the temporary files, or None unless it is this user's alone.

    A cache holds code that will be run, so nobody else may be able to write there.
    """
    try:
        if sys.platform == "win32":  # where each user has a temporary folder of their own
            return Path(tempfile.gettempdir(), "vesseltrace")
        folder = Path(tempfile.gettempdir(), f"vesseltrace-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    is_private = found.st_uid == os.getuid() and not found.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return folder if is_private and stat.S_ISDIR(found.st_mode) else None
