"""Telling a sheet's known columns from the user's own, and both from misspellings."""

import re
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from vesseltrace.data.tables import column_name
from vesseltrace.errors import InputError

SCALE = "um_per_pixel"
_PIXEL, _LENGTH = "(pixels?|pix|px)", "([umnc]m|microns?|(micro|milli)met(er|re)s?)"
MEANS_A_SCALE = re.compile(
    rf"((image|{_PIXEL}|{_LENGTH})_?)?(scale|scaling|resolution|calibration)(_?factor)?"
    rf"(_(in_)?{_LENGTH}.*)?"
    rf"|(.*_)?{_PIXEL}_?(size|spacing|pitch|(per_?)?{_LENGTH})(_.*)?"
    rf"|(.*_)?{_LENGTH}_?(per_?)?{_PIXEL}(_.*)?"
    r"|mpp"
)
# Words that leave a name's meaning as it is: `optic_disc_centre_x` is `disc_x`.
FILLERS = {"optic", "centre", "center", "pixel", "pixels", "px", "mask", "file", "path"}
SYNONYMS = {"disk": "disc", "r": "radius", "rad": "radius"}
# Taken for the user's own, this column would let one subject into both splits.
OTHER_NAMES = {"subject_id": "subject"}
# difflib's ratio. One wrong letter in six scores 0.83, and `fovea` against `fov` 0.75.
MISSPELT_FROM = 0.82


def known_columns(path: Path, header: Sequence[str], columns: Collection[str]) -> dict[int, str]:
    """Which of `columns` stands at each position. A cell that nearly names one is refused."""
    by_letters = {column.replace("_", ""): column for column in columns}
    known: dict[int, str] = {}
    for position, cell in enumerate(header):
        if column := by_letters.get(column_name(cell).replace("_", "")):
            if column in known.values():
                raise InputError(f"{path}: the column {column} appears twice")
            known[position] = column
    absent = [column for column in columns if column not in known.values()]
    for position, cell in enumerate(header):
        name = column_name(cell)
        if position in known or MEANS_A_SCALE.fullmatch(name):
            continue
        likeness = {column: _likeness(name, column) for column in absent}
        if max(likeness.values(), default=0) >= MISSPELT_FROM:
            raise InputError(
                f"{path}: unknown column {cell!r}; did you mean "
                f"{max(likeness, key=likeness.__getitem__)!r}? If it is your own, rename it"
            )
    return known


def own_columns(header: Sequence[str], known: Collection[int]) -> dict[int, str]:
    """The other headers as typed. An empty or repeated one gets its position, counted from 1."""
    own: dict[int, str] = {}
    for position, cell in enumerate(header):
        if position not in known:
            name = cell or f"column_{position + 1}"
            while name in own.values():
                name += f"_{position + 1}"
            own[position] = name
    return own


def refuse_other_scale(path: Path, header_cell: str, cells: Iterable[str]) -> None:
    """For a sheet without `um_per_pixel`: a scale under another name must not go unused."""
    is_quantity = re.compile(r"[\d.,]+(e-?\d+)?\D*", re.IGNORECASE).fullmatch  # not 3504x2336
    if MEANS_A_SCALE.fullmatch(column_name(header_cell)) and any(map(is_quantity, cells)):
        raise InputError(
            f"{path}: the column {header_cell!r} looks like a scale, but only {SCALE!r} is read "
            "as one: give micrometres per pixel under that name. If it is no scale, rename it"
        )


def _likeness(name: str, column: str) -> float:
    """From 0 to 1, how much `name` looks like an attempt at `column`."""
    wanted = column.split("_")
    words = [
        SYNONYMS.get(word, word)
        for word in OTHER_NAMES.get(name, name).split("_")
        if word in wanted or word not in FILLERS
    ]
    if sorted("".join(words)) == sorted("".join(wanted)):  # swapped letters or words
        return 1
    if set(words) < set(wanted) or set(words) > set(wanted):  # `fovea`, `eye_colour`
        return 0
    return SequenceMatcher(None, "_".join(words), column).ratio()
