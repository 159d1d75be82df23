"""Finding the photographs of a study, and what its sheet says about each."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vesseltrace.data.layouts import IMAGE_ENDING, image_name
from vesseltrace.data.sheets import Row, read_sheet
from vesseltrace.errors import InputError
from vesseltrace.study.records import is_result_folder

NUMBERS = ("um_per_pixel", "disc_x", "disc_y", "disc_radius")
MASKS = ("vessels", "artery_vein", "fov")
# Anything else in a folder is tried as a picture, so that none is passed over in silence.
NOT_A_PICTURE = re.compile(
    r"dicomdir|readme|licen[sc]e|.*\.(txt|md|rst|[ct]sv|xlsx?|ods|docx?|pdf|json|xml|ya?ml|html"
    r"|log|ini|db|py|r|m|sh|ipynb|onnx|swc|xmp|md5)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Input:
    shown: str  # the path as the user gave it
    path: Path  # absolute
    numbers: dict[str, float] = field(default_factory=dict)
    masks: dict[str, Path] = field(default_factory=dict)


def find_inputs(paths: Sequence[Path], out: Path, sheet: Path | None) -> list[Input]:
    rows = read_sheet(sheet, ("image", *NUMBERS, *MASKS), ("image",)) if sheet else []
    masks = {mask.resolve() for row in rows for column in MASKS if (mask := row.path(column))}
    found: dict[Path, str] = {}
    for given in paths:
        # A missing file is an input too, and gets its row.
        for path in _walk(given, out.resolve()) if given.is_dir() else [given]:
            if path == given or not masks or path.resolve() not in masks:
                found.setdefault(path.parent.resolve() / path.name, str(path))
    if not any(os.path.lexists(path) for path in found):
        raise InputError(f"{', '.join(map(str, paths))}: no photographs there")
    described = _match_rows(rows, list(found))
    return [
        _describe(shown, path, described[path]) if path in described else Input(shown, path)
        for path, shown in found.items()
    ]


def _walk(top: Path, out: Path) -> Iterator[Path]:
    """In name order, through links, but not into results of this or an earlier run."""
    seen, unreadable = {out, top.resolve()}, list[OSError]()
    for folder, subfolders, names in os.walk(top, onerror=unreadable.append, followlinks=True):
        kept = []
        for name in sorted(subfolders):
            real = Path(folder, name).resolve()
            if (
                real not in seen
                and not name.startswith((".", "__MACOSX"))
                and not is_result_folder(real)
            ):
                seen.add(real)
                kept.append(name)
        subfolders[:] = kept
        for path in (Path(folder, name) for name in sorted(names)):
            hidden = path.name.startswith(("._", ".partial-")) or (
                path.name.startswith(".") and not IMAGE_ENDING.search(path.name)
            )
            if not hidden and not NOT_A_PICTURE.fullmatch(path.name):
                yield path
    yield from (Path(error.filename) for error in unreadable)


def folded(text: str) -> str:
    """As a file system that ignores letter case and the encoding of accents would see it."""
    return unicodedata.normalize("NFC", text).casefold()


def _match_rows(rows: list[Row], paths: list[Path]) -> dict[Path, Row]:
    """A row names its image by a path from the sheet, or by the end of its path or its name."""
    by_ending: dict[str, list[Path]] = {}
    for path in paths if rows else []:
        endings = {"/".join(path.parts[-count:]) for count in range(1, len(path.parts))}
        for ending in endings | {image_name(path)}:
            by_ending.setdefault(folded(ending), []).append(path)
    known, matched = set(paths), dict[Path, Row]()
    for row in rows:
        name = row.cells["image"].replace("\\", "/")
        beside = (row.sheet.parent / name).parent.resolve() / Path(name).name
        meant = [beside] if beside in known else by_ending.get(folded(name.removeprefix("./")), [])
        if not meant:
            raise row.error(f"{name} is none of the photographs")
        if len(meant) > 1:
            raise row.error(f"{name} could be {meant[0]} or {meant[1]}; give its folder too")
        if meant[0] in matched and matched[meant[0]].cells != row.cells:
            raise row.error(f"{name} is also on line {matched[meant[0]].line}")
        matched[meant[0]] = row
    return matched


def _describe(shown: str, path: Path, row: Row) -> Input:
    numbers = {column: value for column in NUMBERS if (value := row.number(column)) is not None}
    if (
        ("disc_x" in numbers) != ("disc_y" in numbers)
        or "disc_radius" in numbers
        and "disc_x" not in numbers
    ):
        raise row.error("a disc needs both disc_x and disc_y")
    if numbers.get("disc_radius", 1) <= 0:
        raise row.error("disc_radius must be above zero")
    if not 0.3 <= numbers.get("um_per_pixel", 1) <= 300:
        raise row.error("um_per_pixel is in micrometres, usually 2 to 25; this is not")
    masks = {column: mask.resolve() for column in MASKS if (mask := row.path(column))}
    return Input(shown, path, numbers, masks)
