"""The shipped landmark network on photographs that it was not trained on. Narrow fields are crops
of IDRiD's through a synthetic aperture. A landmark that is not found counts as a miss."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.repeats import SHRINK, eyes, icc, mirrored, shrunk
from benchmarks.spoiling import Shot, crop, without_disc
from benchmarks.timing import Row, against_frangi, data, eye
from vesseltrace.arrays import Array, Photograph
from vesseltrace.data.images import read_mask, read_photograph
from vesseltrace.data.landmark_folders import LandmarkSample, read_landmark_folder
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.fov import find_fov
from vesseltrace.landmarks.locate import locate
from vesseltrace.landmarks.search import FOVEA_OFFSET, SEEN

NARROW = 4.7  # the radius of a field of about 30 degrees, in disc radii


def _scene(photograph: Photograph) -> tuple[Photograph, Segmentation]:
    fov = find_fov(photograph)
    frame = Frame.around(fov, (540, 1080))
    return frame.to_working(photograph), Segmentation(frame, fov, np.zeros(frame.shape, np.float32))


def found_in(photograph: Photograph) -> Landmarks:
    return locate(*_scene(np.ascontiguousarray(photograph)))


def _share(what: str, hits: list[bool]) -> Row:
    return {"what": what, "count": len(hits), "result": float(np.mean(hits))}


def _near(found: Landmarks, centre: Array, reach: float) -> bool:
    return found.disc.confidence >= SEEN and bool(found.disc.distance(centre[::-1]) < reach)


def _outlined(name: str, samples: list[LandmarkSample]) -> Iterator[Row]:
    centred, ratios = [], []
    for sample in samples:
        found, mask = found_in(read_photograph(sample.image)), read_mask(sample.disc_mask)
        radius = np.sqrt(mask.sum() / np.pi)
        centred.append(_near(found, np.argwhere(mask).mean(axis=0)[::-1], radius / 2))
        ratios.append(found.disc.radius / radius)
    yield _share(f"{name}: centre within half a radius", centred)
    yield _share(f"{name}: radius within 5%", [abs(ratio - 1) < 0.05 for ratio in ratios])
    yield {"what": f"{name}: median radius over the true", "result": np.median(ratios)}


def _marked(samples: list[LandmarkSample]) -> Iterator[Row]:
    """These have no outline, so the radius is taken from the distance between disc and fovea."""
    hits: dict[str, list[bool]] = {}
    for sample in samples:
        photograph = read_photograph(sample.image)
        disc, fovea = np.array(sample.disc), np.array(sample.fovea)
        found, radius = found_in(photograph), np.linalg.norm(fovea - disc) / FOVEA_OFFSET[0]
        side, seen = "left" if fovea[0] > disc[0] else "right", found.fovea
        shot = Shot(photograph, find_fov(photograph), found.disc)
        narrow = found_in(crop(shot, disc, NARROW * radius))
        for what, hit in {
            "centre within half a radius": _near(found, disc, radius / 2),
            "fovea within one radius": bool(seen and np.hypot(*fovea - (seen.x, seen.y)) < radius),
            "side": found.side == side,
            "narrow field, radius within 5% of the whole one's": (
                abs(narrow.disc.radius / found.disc.radius - 1) < 0.05
            ),
            "narrow field, side": narrow.side == side,
            "crop without the disc, none found": found_in(without_disc(shot)).disc.confidence
            < SEEN,
        }.items():
            hits.setdefault(what, []).append(hit)
    yield from (_share(f"IDRiD, marked: {what}", results) for what, results in hits.items())


def _repeats() -> Iterator[Row]:
    sheet = pd.read_csv(data() / "REPEATS/sheet.csv", index_col="image")
    sides, radii = [], []
    for names in eyes("reporting"):
        first, second = (read_photograph(data() / "REPEATS/images" / name) for name in names)
        found = [found_in(picture) for picture in (first, second, mirrored(first), shrunk(first))]
        sides += [one.side == sheet["eye"][name] for one, name in zip(found, names, strict=False)]
        radii.append([one.disc.radius if one.disc.confidence >= SEEN else np.nan for one in found])
    yield _share("REPEATS: side", sides)
    table = np.array(radii) / (1, 1, 1, SHRINK)
    for column, what in enumerate(("second photograph", "mirrored", "shrunk"), start=1):
        pairs = table[:, [0, column]]
        count = int(np.isfinite(pairs).all(axis=1).sum())
        yield {"what": f"REPEATS: radius ICC, {what}", "count": count, "result": icc(pairs)}


def rows() -> Iterator[Row]:
    outlined, marked = (
        [sample for sample in read_landmark_folder(data() / "IDRiD" / name) if sample.held_out]
        for name in ("outlined", "marked")
    )
    yield from _outlined("IDRiD, outlined", outlined)
    yield from _marked(marked)
    for part in ("training", "test"):
        drive = [
            replace(sample, disc_mask=data() / "DRIVE_DISC" / f"{sample.image.stem}.png")
            for sample in read_landmark_folder(data() / "DRIVE" / part)
        ]
        yield from _outlined(f"DRIVE, {part} half", drive)
    yield from _repeats()
    scene = _scene(eye()[0])
    yield {
        "what": "CPU time, x frangi",
        "result": against_frangi("", lambda: locate(*scene))["x frangi"],
    }
