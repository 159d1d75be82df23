"""`eye.npz`: an eye as compressed arrays and one JSON document. It reloads to identical numbers."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo
from zlib import error as DeflateError

import numpy as np

from vesseltrace import stored
from vesseltrace.arrays import Array
from vesseltrace.errors import InputError
from vesseltrace.eye import packing
from vesseltrace.eye.corrections import Edit
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc, Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Eye, Facts, Origin, Prediction

STATE_FILE = "eye.npz"
DOCUMENT = "eye.json"


@dataclass(frozen=True)
class EyeState:
    """All of an eye but its arrays."""

    origin: Origin
    facts: Facts
    edits: tuple[Edit, ...]
    frame: Frame
    landmarks: Landmarks
    scores: dict[str, float]
    root: Disc  # that the forest was traced from, in the working frame
    # For each segment: its number of points, tree, parent, kind, and the kind's confidence.
    segments: list[tuple[int, int, int | None, Kind | None, float | None]]


def write_eye(eye: Eye, path: Path) -> None:
    """The same eye gives the same bytes."""
    prediction, found, segments = eye.prediction, eye.prediction.segmentation, eye.forest.segments
    state = EyeState(
        eye.origin,
        eye.facts,
        eye.edits,
        found.frame,
        prediction.landmarks,
        prediction.scores,
        eye.forest.disc,
        [(len(s.points), s.tree, s.parent, s.kind, s.kind_confidence) for s in segments],
    )
    points, widths = eye.forest.lines.points, eye.forest.lines.widths
    sizes, size_of_point = np.unique(widths, return_inverse=True)  # a distance map has few values
    ranks, steps = found.rounded
    arrays = {
        "fov": packing.pack_mask(found.fov),
        "given": None if found.given is None else packing.pack_mask(found.given),
        "vessel_ranks": packing.pack_picture(ranks),
        "kind_steps": None if steps is None else packing.pack_series(steps),
        "shade": packing.pack_patches(prediction.shade),
        "points": packing.pack_series(points.T.astype(np.int16, casting="same_kind")),
        "widths": packing.pack_array(sizes),
        "width_of_point": packing.pack_array(size_of_point.astype(np.min_scalar_type(len(sizes)))),
    }
    with ZipFile(path, "w") as archive:
        archive.writestr(ZipInfo(DOCUMENT), stored.to_json(state, indent=None), ZIP_DEFLATED)
        for name, array in arrays.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w") as entry:
                    np.save(entry, array, allow_pickle=False)


def read_eye(path: Path) -> Eye:
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        state = stored.load(EyeState, path, arrays[DOCUMENT])
        found, forest = _segmentation(state.frame, arrays), _forest(state, arrays)
        shade = packing.unpack_patches(arrays["shade"])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except InputError:
        raise
    except (BadZipFile, DeflateError, EOFError, KeyError, ValueError, *packing.ERRORS):
        raise InputError(f"{path}: not an eye that vesseltrace stored, or damaged") from None
    prediction = Prediction(found, shade, state.landmarks, state.scores)
    return Eye(prediction, forest, state.facts, state.edits, state.origin)


def _segmentation(frame: Frame, arrays: dict[str, Array]) -> Segmentation:
    width = frame.photograph_shape[1]
    return Segmentation.from_rounded(
        frame,
        fov=packing.unpack_mask(arrays["fov"], width),
        ranks=packing.unpack_picture(arrays["vessel_ranks"]),
        steps=packing.unpack_series(arrays["kind_steps"]) if "kind_steps" in arrays else None,
        given=packing.unpack_mask(arrays["given"], width) if "given" in arrays else None,
    )


def _forest(state: EyeState, arrays: dict[str, Array]) -> Forest:
    points = np.ascontiguousarray(packing.unpack_series(arrays["points"]).T, int)
    widths = packing.unpack_array(arrays["widths"])[packing.unpack_array(arrays["width_of_point"])]
    segments, start = [], 0
    for count, *description in state.segments:
        own = slice(start, start + count)
        segments.append(Segment(points[own], widths[own], *description))  # type: ignore[arg-type]
        start += count
    return Forest(state.root, tuple(segments))
