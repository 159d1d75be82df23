"""Folders of photographs with whichever labels of the disc, the fovea and the side they have."""

import re
from dataclasses import dataclass
from pathlib import Path

from vesseltrace.data.layouts import image_files, image_name
from vesseltrace.data.sheets import Row, read_sheet
from vesseltrace.errors import InputError

POINTS = ("disc_x", "disc_y", "fovea_x", "fovea_y")
CHASE_PHOTOGRAPH = re.compile(r"image_\d\d([lr])", re.IGNORECASE)
HELD_OUT = 5  # a labelled photograph whose number is a multiple of this is never trained on

Point = tuple[float, float]


@dataclass(frozen=True)
class LandmarkSample:
    """Points are (x, y) in the photograph's pixels."""

    image: Path
    camera: str
    disc_mask: Path | None = None
    disc: Point | None = None
    fovea: Point | None = None
    left: bool | None = None
    held_out: bool = False


def read_landmark_folder(folder: Path) -> list[LandmarkSample]:
    """The photographs in `images/`, with masks from `disc/` and centres from `points.csv`.

    CHASE_DB1 has no such subfolder, and its names give the side of the eye.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: is no folder")
    if not (folder / "images").is_dir():
        chase = [
            LandmarkSample(path, folder.name, left=match[1].lower() == "l")
            for path in image_files(folder)
            if (match := CHASE_PHOTOGRAPH.fullmatch(image_name(path)))
        ]
        if not chase:
            raise InputError(f"{folder}: has no subfolder `images`")
        return chase
    masks, rows = {}, {}
    if (folder / "disc").is_dir():
        masks = {image_name(path): path for path in image_files(folder / "disc")}
    if (folder / "points.csv").exists():
        table = read_sheet(folder / "points.csv", ("image", *POINTS, "same_as"), ("image", *POINTS))
        rows = {row.cells["image"]: row for row in table}
    samples = []
    for path in image_files(folder / "images"):
        mask, row = masks.get(image_name(path)), rows.get(path.name)
        disc, fovea = (_point(row, name) if row else None for name in ("disc", "fovea"))
        held_out = bool(mask or row) and _number(_original(path.name, rows)) % HELD_OUT == 0
        samples.append(LandmarkSample(path, folder.name, mask, disc, fovea, held_out=held_out))
    return samples


def _point(row: Row, name: str) -> Point | None:
    x, y = row.number(f"{name}_x"), row.number(f"{name}_y")
    return None if x is None or y is None else (x, y)


def _original(name: str, rows: dict[str, Row]) -> str:
    """The first photograph of this eye, so that look-alikes fall on one side of the split."""
    for _ in rows:  # a bound, since a sheet may go round in a circle
        if name not in rows or "same_as" not in rows[name].cells:
            break
        name = rows[name].cells["same_as"]
    return name


def _number(name: str) -> int:
    """The last number in a name; 1 if there is none."""
    return int(["1", *re.findall(r"\d+", image_name(Path(name)))][-1])
