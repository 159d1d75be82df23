"""Checksums, and writing files so that a reader, or a crash, never meets half of one."""

import errno
import hashlib
import shutil
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL_PREFIX = ".partial-"
PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0)  # seconds; a reader or a virus scanner lets go within these


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(parts: Iterable[Path | str]) -> str:
    """One short hash of texts and of the contents of files."""
    texts = (checksum(part) if isinstance(part, Path) else part for part in parts)
    return hashlib.sha256("\0".join(texts).encode(errors="surrogateescape")).hexdigest()[:16]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a unique name beside `path` for a file or folder, and rename it on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{PARTIAL_PREFIX}{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        with naming_errors(path):
            yield partial
            if partial.is_dir():
                remove(path)
            move(partial, path)
    finally:
        remove(partial)


def move(source: Path, target: Path) -> None:
    """Rename, in place of any file there. Windows refuses that while a program has it open."""
    for pause in PAUSES if sys.platform == "win32" else ():
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    try:
        source.replace(target)
    except PermissionError as error:
        cause = f"{error.strerror}. If another program has it open, close it there, and try again"
        raise PermissionError(error.errno, cause, str(target)) from None


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """A full disk's error names no file, or only a temporary one. Make it name `path`."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
