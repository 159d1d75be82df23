"""The files for one photograph, the same from the workflow and from `analyze`."""

from pathlib import Path

from vesseltrace.arrays import Photograph
from vesseltrace.export.graph_files import graph_json, swc
from vesseltrace.export.pictures import artery_vein_picture, tree_overlay, write_picture
from vesseltrace.eye.forest import Tracing
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.files import atomic


def write_image_folder(
    photograph: Photograph,
    found: Segmentation,
    tracing: Tracing,
    folder: Path,
    um_per_pixel: float | None = None,
) -> list[str]:
    """Returns the names of the files written."""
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
        "trees.swc": swc(tracing.forest, um_per_pixel),
    }
    for name, picture in pictures.items():
        with atomic(folder / name) as partial:
            write_picture(picture, partial)
    for name, text in texts.items():
        with atomic(folder / name) as partial:
            partial.write_text(text)
    return [*pictures, *texts]
