"""Finding the photographs in the files and folders that a user names."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from vesseltrace.data.layouts import IMAGE_ENDING
from vesseltrace.export.keeping import KEPT
from vesseltrace.files import PARTIAL_PREFIX
from vesseltrace.on_disk.failures import NoRoom
from vesseltrace.on_disk.keyed import DiskDict, DiskSet
from vesseltrace.on_disk.spool import Spool, in_order
from vesseltrace.study.layout import MANIFEST
from vesseltrace.study.records import is_result_folder
from vesseltrace.study.sheet import real_path, source_path

# Anything else in a folder is tried as a picture, so that none is passed over in silence.
NOT_A_PICTURE = re.compile(
    r"dicomdir|readme|licen[sc]e|.*\.(txt|md|rst|[ct]sv|xls[xm]?|ods|docx?|pdf|json|xml|ya?ml|html"
    r"|log|ini|db|py|r|m|sh|ipynb|onnx|npz|parquet|swc|xmp|md5)",
    re.IGNORECASE,
)


def find_photographs(paths: Sequence[Path], masks: Collection[Path]) -> DiskDict[Path, str]:
    """Each one's `source_path`, and its path as the user gave it. `masks` are passed over.

    A named file that is missing is listed too.
    """
    found = DiskDict[Path, str]()
    for given in paths:
        is_folder = os.path.isdir(given)  # noqa: PTH112
        for path, source in _walk(given) if is_folder else [(given, source_path(given))]:
            if path == given or not masks or real_path(path) not in masks:
                found.setdefault(source, str(path))
    return found


def _walk(top: Path) -> Iterator[tuple[Path, Path]]:
    """Each file with its `source_path`: in name order, through links, but not into results.

    Folders that can't be read come last. `os.walk` would hold all of a folder's names in memory.
    """
    unreadable = Spool[Path]()
    yield from _below(top, DiskSet([real_path(top)]), unreadable)
    yield from ((folder, source_path(folder)) for folder in unreadable)


def _below(
    folder: Path, seen: DiskSet[Path], unreadable: Spool[Path]
) -> Iterator[tuple[Path, Path]]:
    try:
        subfolders, files = _contents(folder)
    except NoRoom:
        raise
    except OSError:
        unreadable.append(folder)
        return
    wanted, home = Spool[str](), real_path(folder)
    for name in in_order(subfolders):
        real = real_path(folder / name)
        is_ours = (name == KEPT and MANIFEST in files) or is_result_folder(real)
        if real not in seen and not is_ours and not name.startswith((".", "__MACOSX")):
            seen.add(real)
            wanted.append(name)
    for name in in_order(filter(_may_be_a_picture, files)):
        yield folder / name, home / name
    for name in wanted:
        yield from _below(folder / name, seen, unreadable)


def _contents(folder: Path) -> tuple[Spool[str], Spool[str]]:
    """The names of its folders, and of all else."""
    subfolders, files = Spool[str](), Spool[str]()
    with os.scandir(folder) as entries:
        for entry in entries:
            (subfolders if _is_folder(entry) else files).append(entry.name)
    return subfolders, files


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that leads to itself
        return False


def _may_be_a_picture(name: str) -> bool:
    hidden = name.startswith(".") and not IMAGE_ENDING.search(name)
    return not (hidden or name.startswith(("._", PARTIAL_PREFIX)) or NOT_A_PICTURE.fullmatch(name))
