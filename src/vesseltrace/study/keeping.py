"""Copies of files that are about to be replaced and could not be made again."""

import logging
import shutil
from pathlib import Path

from vesseltrace.files import atomic, checksum
from vesseltrace.study.layout import KEPT

log = logging.getLogger(__name__)


def keep_copy(study: Path, path: Path, why: str | None = None) -> None:
    """The copy is named by its content, so none ever replaces another. `why` is told the user."""
    name = f"{path.stem}-{checksum(path)[:8]}{path.suffix}"
    copy = study / KEPT / path.parent.relative_to(study) / name
    if not copy.exists():
        with atomic(copy) as partial:
            shutil.copy2(path, partial)
        if why:
            log.warning("%s %s; it is kept as %s", path, why, copy)
