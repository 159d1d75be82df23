"""Each summary column's ICC(2,1) between two photographs of one eye, and between a photograph and
its mirrored or shrunk copy, on the reporting half of REPEATS, over the eyes that are ok. Scatter is
one photograph's standard deviation within an eye, in percent of the mean."""

from collections.abc import Iterator

import numpy as np

from benchmarks.repeats import SHRINK, Pair, eyes, icc, mirrored, pairs, shown, shrunk
from benchmarks.timing import Row
from vesseltrace.measures import quantities as q
from vesseltrace.measures.declared import image_columns
from vesseltrace.measures.units import Ruler, Unit

SINGLE_EYE = 0.8  # the ICC below which over a fifth of the variance between eyes is noise
# These describe the photograph, and are not expected to repeat.
FRAMING = (q.SIDE, q.FOV_DIAMETER, q.DISC_CONFIDENCE, q.VISIBLE, q.KNUDTSON_ERROR, q.AVR_ERROR)


def values(of: list[Pair], column: str) -> np.ndarray:
    return np.array([[take.image[column] for take in pair] for pair in of], float)


def rows() -> Iterator[Row]:
    real, flipped, small = (pairs("reporting", change) for change in (None, mirrored, shrunk))
    names = {(column.measurement, column.ruler): column.name for column in image_columns(False)}
    for (measurement, ruler), name in names.items():
        quantity = measurement.quantity
        if ruler is Ruler.DISC or quantity in FRAMING or quantity.unit is Unit.COORDINATE:
            continue
        found, in_discs = values(real, name), names.get((measurement, Ruler.DISC))
        scatter = np.sqrt(np.nanmean(np.diff(found) ** 2) / 2) / np.nanmean(found)
        yield {
            "Column": f"`{name}`",
            "Pairs": int(np.isfinite(found).all(axis=1).sum()),
            "ICC": shown(icc(found)),
            "Scatter": shown(100 * scatter, 1),
            "ICC in `dd`": shown(icc(values(real, in_discs))) if in_discs else "",
            "Mirrored": shown(icc(values(flipped, name))),
            "Shrunk": shown(icc(values(small, name) / [1, SHRINK**quantity.unit.power])),
            "For one eye": "yes" if round(icc(found), 2) >= SINGLE_EYE else "no",
        }
    yield {"Column": f"Pairs that are ok, of {len(eyes('reporting'))}", "Pairs": len(real)}
