"""A stand-in for a 30-degree camera of good resolution: every second photograph of HRF, cut to a
field around the disc. ICC(2,1) with its shrunk copy, and with the values from experts' labels. The
model has learnt from most of these labels, so that column flatters it."""

from collections.abc import Iterator

import numpy as np

from benchmarks.fields import narrow_field
from benchmarks.repeats import SHRINK, icc, shown, shrunk
from benchmarks.timing import Row, samples
from vesseltrace import analyze
from vesseltrace.data.images import read_artery_vein
from vesseltrace.data.loading import load_photograph

DEGREES = 30
COLUMNS = (
    "crae_zone_b_px",
    "crve_zone_b_px",
    "avr_zone_b_ratio",
    "vessel_density_fraction",
    "vessel_tortuosity_arc_chord_ratio",
    "artery_tortuosity_arc_chord_ratio",
)


def rows() -> Iterator[Row]:
    eyes = []
    for sample in (samples("HRF", "training") + samples("HRF"))[::2]:
        photograph, fov = load_photograph(sample)
        picture, inside, frame = narrow_field(photograph, fov, analyze(photograph).disc, DEGREES)
        labels = frame.mask_to_working(read_artery_vein(sample.artery_vein) & inside[..., None])
        found = analyze(picture)
        others = analyze(shrunk(picture)), analyze(picture, artery_vein=labels, disc=found.disc)
        eyes.append([result.measurements.image for result in (found, *others)])
    for column in COLUMNS:
        values = np.array([[image[column] for image in eye] for eye in eyes], float)
        values[:, 1] /= SHRINK if column.endswith("_px") else 1
        yield {
            "Column": f"`{column}`",
            "Eyes": int(np.isfinite(values).all(axis=1).sum()),
            "Shrunk": shown(icc(values[:, [0, 1]])),
            "Change": f"{np.nanmean(values[:, 1] / values[:, 0] - 1):+.1%}",
            "Labels": shown(icc(values[:, [0, 2]])),
        }
