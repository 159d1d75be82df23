"""`eye.npz`: an eye as compressed arrays and one JSON document. It reloads to identical numbers."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo
from zlib import error as DeflateError

import numpy as np

from vesseltrace import stored
from vesseltrace.arrays import Array, Mask
from vesseltrace.errors import InputError
from vesseltrace.eye.corrections import Edit
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc, Landmarks
from vesseltrace.eye.segmentation import UNDECIDED, Segmentation, maps_of_levels
from vesseltrace.eye.state import Eye, Facts, Origin, Prediction

STATE_FILE = "eye.npz"
DOCUMENT = "eye.json"
QUICK = 1  # zlib's level; higher ones take several times as long for a tenth less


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
    points = np.concatenate([np.zeros((0, 2), int), *(segment.points for segment in segments)])
    kinds = found.kind_levels
    arrays = {
        "fov": np.packbits(found.fov),
        "given": None if found.given is None else np.packbits(found.given),
        "probability": found.vessel_levels,
        "kinds": None if kinds is None else kinds[found.vessel_levels > 0].T,
        "shade": prediction.shade,
        "steps": np.diff(points, axis=0, prepend=0).astype(np.int16, casting="same_kind"),
        "widths": np.concatenate([np.zeros(0, np.float32), *(s.widths for s in segments)]),
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=QUICK) as archive:
        archive.writestr(ZipInfo(DOCUMENT), stored.to_json(state), ZIP_DEFLATED, QUICK)
        for name, array in arrays.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w") as entry:
                    np.save(entry, np.ascontiguousarray(array), allow_pickle=False)


def read_eye(path: Path) -> Eye:
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        state = stored.load(EyeState, path, arrays[DOCUMENT])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except InputError:
        raise
    except (BadZipFile, DeflateError, EOFError, KeyError, ValueError):
        raise InputError(f"{path}: not an eye that vesseltrace stored, or damaged") from None
    prediction = Prediction(
        _segmentation(state.frame, arrays), arrays["shade"], state.landmarks, state.scores
    )
    return Eye(prediction, _forest(state, arrays), state.facts, state.edits, state.origin)


def _segmentation(frame: Frame, arrays: dict[str, Array]) -> Segmentation:
    def mask(bits: Array) -> Mask:
        height, width = frame.photograph_shape
        return np.unpackbits(bits, count=height * width).reshape(height, width).view(bool)

    levels, kinds = arrays["probability"], None
    if "kinds" in arrays:
        kinds = np.full((*frame.shape, 2), UNDECIDED, np.uint8)
        kinds[levels > 0] = arrays["kinds"].T
    given = mask(arrays["given"]) if "given" in arrays else None
    return Segmentation(frame, mask(arrays["fov"]), *maps_of_levels(levels, kinds), given)


def _forest(state: EyeState, arrays: dict[str, Array]) -> Forest:
    points, widths = arrays["steps"].cumsum(axis=0, dtype=int), arrays["widths"]
    segments, start = [], 0
    for count, *description in state.segments:
        own = slice(start, start + count)
        segments.append(Segment(points[own], widths[own], *description))  # type: ignore[arg-type]
        start += count
    return Forest(state.root, tuple(segments))
