"""What a study's sheet says about each photograph."""

import os
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path

from vesseltrace.data.sheets import Row, read_sheet
from vesseltrace.eye.landmarks import Disc, Fovea, Side
from vesseltrace.eye.state import Facts
from vesseltrace.files import checksum, digest
from vesseltrace.on_disk.spool import Spool

NUMBERS = ("um_per_pixel", "disc_x", "disc_y", "disc_radius", "fovea_x", "fovea_y")
MASKS = ("vessels", "artery_vein", "fov")
SCALES = (0.3, 300)  # micrometres a pixel; outside them, the unit is surely another
SIDES: dict[str, Side] = {
    **dict.fromkeys(("left", "left eye", "l", "le", "os"), "left"),
    **dict.fromkeys(("right", "right eye", "r", "re", "od"), "right"),
}
YES = ("yes", "y", "x", "true", "1", "1.0", "1,0")
# With the FALSE of spreadsheets in other languages, which would otherwise pass for a reason.
NO = ("", "no", "n", "f", "false", "0", "0.0", "0,0", "falsch", "faux", "falso", "onwaar")


@dataclass(frozen=True)
class Description:
    """One row of a sheet."""

    facts: Facts = Facts()
    disc_centre: tuple[float, float] | None = None  # x and y, where no radius was given
    masks: dict[str, Path] = field(default_factory=dict)
    mask_checksums: dict[str, str] = field(default_factory=dict)
    excluded: str = ""  # the reason
    own: dict[str, str] = field(default_factory=dict)
    sheet: str = ""

    def prediction_inputs(self) -> str:
        """A digest of the cells that can be applied only with the photograph at hand."""
        return digest([repr(self.disc_centre), repr(sorted(self.mask_checksums.items()))])

    def without_sheet(self) -> "Description":
        """A forgotten sheet must not bring an excluded photograph back, nor unname it."""
        return replace(self, facts=Facts(), disc_centre=None, masks={}, mask_checksums={})


def read_study_sheet(path: Path) -> Spool[Row]:
    return read_sheet(path, ("image", *NUMBERS, *MASKS, "eye", "exclude"), ("image",))


def mask_files(row: Row) -> dict[str, Path]:
    """By column."""
    return {column: real_path(mask) for column in MASKS if (mask := row.path(column))}


def folded(text: str) -> str:
    """As a file system that ignores letter case and the encoding of accents would see it."""
    return unicodedata.normalize("NFC", text).casefold()


def real_path(path: Path) -> Path:
    """`Path.resolve` would raise on a link that leads to itself."""
    return Path(os.path.realpath(path))


def source_path(path: Path) -> Path:
    """How a study knows a photograph: absolute, and under its own name even if it is a link."""
    return real_path(path.parent) / path.name


def describe(row: Row, sheet: str) -> Description:
    """`sheet` is the real path of the row's."""
    scale, radius = row.number("um_per_pixel"), row.number("disc_radius")
    centre, fovea = _point(row, "disc"), _point(row, "fovea")
    if scale is not None and not SCALES[0] <= scale <= SCALES[1]:
        raise row.error("um_per_pixel is in micrometres, usually 2 to 25; this is not")
    if radius is not None and centre is None:
        raise row.error("a disc needs both disc_x and disc_y")
    if radius is not None and radius <= 0:
        raise row.error("disc_radius must be above zero")
    disc = Disc(*centre, radius) if centre and radius else None
    masks = mask_files(row)
    return Description(
        Facts(scale, disc, Fovea(*fovea) if fovea else None, _side(row)),
        None if disc else centre,
        masks,
        {column: checksum(mask) for column, mask in masks.items()},
        _exclusion(row),
        row.own,
        sheet,
    )


def _point(row: Row, name: str) -> tuple[float, float] | None:
    x, y = row.number(f"{name}_x"), row.number(f"{name}_y")
    if x is None and y is None:
        return None
    if x is None or y is None:
        raise row.error(f"a {name} needs both {name}_x and {name}_y")
    return x, y


def _side(row: Row) -> Side | None:
    if "eye" not in row.cells:
        return None
    if side := SIDES.get(row.cells["eye"].casefold().replace(".", "")):
        return side
    raise row.error(f"eye {row.cells['eye']!r} is not left or right (or L, R, OS, OD)")


def _exclusion(row: Row) -> str:
    text = row.cells.get("exclude", "")
    if text.casefold() in NO:
        return ""
    return "excluded in the sheet" + ("" if text.casefold() in YES else f": {text}")
