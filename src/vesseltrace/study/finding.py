"""Finding the photographs in the files and folders that a user names."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from vesseltrace.data.layouts import IMAGE_ENDING
from vesseltrace.export.keeping import KEPT
from vesseltrace.files import PARTIAL_PREFIX
from vesseltrace.study.layout import MANIFEST
from vesseltrace.study.records import is_result_folder
from vesseltrace.study.sheet import real_path, source_path

# Anything else in a folder is tried as a picture, so that none is passed over in silence.
NOT_A_PICTURE = re.compile(
    r"dicomdir|readme|licen[sc]e|.*\.(txt|md|rst|[ct]sv|xls[xm]?|ods|docx?|pdf|json|xml|ya?ml|html"
    r"|log|ini|db|py|r|m|sh|ipynb|onnx|npz|parquet|swc|xmp|md5)",
    re.IGNORECASE,
)


def find_photographs(paths: Sequence[Path], masks: Collection[Path]) -> dict[Path, str]:
    """Each one's `source_path`, and its path as the user gave it. `masks` are passed over.

    A named file that is missing is listed too.
    """
    found: dict[Path, str] = {}
    for given in paths:
        for path in _walk(given) if os.path.isdir(given) else [given]:  # noqa: PTH112
            if path == given or not masks or real_path(path) not in masks:
                found.setdefault(source_path(path), str(path))
    return found


def _walk(top: Path) -> Iterator[Path]:
    """In name order, through links, but not into results."""
    seen, unreadable = {real_path(top)}, list[OSError]()
    for folder, subfolders, names in os.walk(top, onerror=unreadable.append, followlinks=True):
        wanted = []
        for name in sorted(subfolders):
            real = real_path(Path(folder, name))
            is_ours = (name == KEPT and MANIFEST in names) or is_result_folder(real)
            if real not in seen and not is_ours and not name.startswith((".", "__MACOSX")):
                seen.add(real)
                wanted.append(name)
        subfolders[:] = wanted
        yield from (Path(folder, name) for name in sorted(names) if _may_be_a_picture(name))
    yield from (Path(error.filename) for error in unreadable)


def _may_be_a_picture(name: str) -> bool:
    hidden = name.startswith(".") and not IMAGE_ENDING.search(name)
    return not (hidden or name.startswith(("._", PARTIAL_PREFIX)) or NOT_A_PICTURE.fullmatch(name))
