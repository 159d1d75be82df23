"""The files for one photograph, the same from the workflow and from `analyze`.

They go into a folder that the caller then moves into place. Each function returns the names
of the files that it wrote.
"""

from pathlib import Path

import numpy as np

from vesseltrace.arrays import Photograph
from vesseltrace.export.graph_files import graph_json, swc
from vesseltrace.export.pictures import artery_vein_picture, preview, tree_overlay, write_picture
from vesseltrace.export.spreadsheet import write_csv
from vesseltrace.eye.forest import Tracing
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Eye
from vesseltrace.eye.state_file import STATE_FILE, write_eye
from vesseltrace.measures.retina import Measurements

PREVIEW = "preview.jpg"
LEAN_BYTES = 285_000  # with its record and its rows of the tables, a lean eye stays under 300 kB
LEAN_SIDES, LEAN_QUALITY = (640, 480, 320), 70  # trunks and the disc can still be judged in these


def write_image_folder(
    photograph: Photograph | None, eye: Eye, found: Segmentation, tracing: Tracing, folder: Path
) -> list[str]:
    """`found` and `tracing` are the eye's, with its corrections applied."""
    if photograph is None:
        photograph = np.zeros((*found.fov.shape, 3), np.uint8)
    pictures = {
        "vessels.png": found.vessels,
        "probability.png": found.grey,
        "fov.png": found.fov,
        "trees.png": tracing.trees,
        "overlay.jpg": tree_overlay(photograph, found.vessels, tracing.trees, tracing.forest.disc),
    }
    if tracing.kinds is not None:
        pictures["av.png"] = artery_vein_picture(tracing.kinds)
    texts = {
        "graph.json": graph_json(tracing.forest),
        "trees.swc": swc(tracing.forest, eye.facts.um_per_pixel),
    }
    folder.mkdir(parents=True, exist_ok=True)
    write_eye(eye, folder / STATE_FILE)
    for name, picture in pictures.items():
        write_picture(picture, folder / name)
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [STATE_FILE, *pictures, *texts]


def write_preview(photograph: Photograph | None, folder: Path) -> list[str]:
    if photograph is None:
        return []
    write_picture(preview(photograph), folder / PREVIEW)
    return [PREVIEW]


def write_lean_folder(photograph: Photograph | None, eye: Eye | None, folder: Path) -> None:
    """Into an empty folder: the stored eye, and the largest preview that there is then room for."""
    room = LEAN_BYTES
    if eye is not None:
        write_eye(eye, folder / STATE_FILE)
        room -= (folder / STATE_FILE).stat().st_size
    if photograph is None:
        return
    for side in LEAN_SIDES:
        photograph = preview(photograph, side)
        write_picture(photograph, folder / PREVIEW, LEAN_QUALITY)
        if (folder / PREVIEW).stat().st_size <= room:
            return


def write_tables(measurements: Measurements, folder: Path) -> list[str]:
    for name, rows in measurements.tables().items():
        write_csv(measurements.columns(name), rows, folder / f"{name}.csv")
    return [f"{name}.csv" for name in measurements.tables()]
