"""NumPy archives of per-image arrays, written one image at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import Segmentation


def write_archive(arrays: Iterable[tuple[str, Array]], path: Path) -> None:
    """Like `numpy.savez`, without holding all arrays in memory."""
    with ZipFile(path, "w") as archive:
        for key, array in arrays:
            with archive.open(f"{key}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)


def image_names(archive: Iterable[str]) -> list[str]:
    """From keys of the form `<image>` or `<image>/<array>`."""
    return list(dict.fromkeys(key.split("/")[0] for key in archive))


def segmentation_arrays(name: str, found: Segmentation) -> Iterator[tuple[str, Array]]:
    """One image's entries, which `read_segmentation` reads."""
    yield f"{name}/probability", found.probability
    yield f"{name}/frame", np.array([*found.frame.box, found.frame.diameter])
    if found.kinds is not None:
        yield f"{name}/kinds", found.kinds


def read_segmentation(path: Path, name: str, fov: Mask) -> Segmentation:
    """One image's, given its FOV at the photograph's size."""
    with np.load(path) as archive:
        probability, kinds = archive[f"{name}/probability"], archive.get(f"{name}/kinds")
        *box, diameter = archive[f"{name}/frame"].tolist()
    left, top, width, height = map(int, box)
    shape = (fov.shape[0], fov.shape[1])
    frame = Frame(shape, (left, top, width, height), probability.shape, diameter)
    return Segmentation(frame, fov, probability, kinds)
