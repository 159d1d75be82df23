"""The general model's measurements against the same ones from reference labels, on DRIVE's test
half, over the eyes that are ok. Both use one disc, and both take widths from the light. Bias and
limits are in percent of the reference's mean."""

from collections.abc import Iterator

import pandas as pd

from benchmarks.timing import Row, samples
from vesseltrace import analyze
from vesseltrace.evaluation.statistics import agreement

COLUMNS = (
    "vessel_density_fraction",
    "vessel_fractal_dimension",
    "vessel_calibre_px",
    "vessel_length_px",
    "vessel_tortuosity_arc_chord_ratio",
    "vessel_squared_curvature_per_square_px",
    "vessel_tortuosity_density_per_px",
    "vessel_branching_angle_deg",
    "artery_tortuosity_arc_chord_ratio",
    "artery_squared_curvature_per_square_px",
    "artery_tortuosity_density_per_px",
    "crae_zone_b_px",
    "crve_zone_b_px",
    "avr_zone_b_ratio",
    "pooled_avr_zone_c_ratio",
)


def compare(
    ours: list[Row], theirs: list[Row], columns: tuple[str, ...] = COLUMNS
) -> Iterator[Row]:
    first, second = (pd.DataFrame(rows)[list(columns)].astype(float) for rows in (ours, theirs))
    for column in columns:
        found = agreement(first[column].to_numpy(), second[column].to_numpy())
        percent = {k: round(100 * found[k] / second[column].mean(), 1) for k in list(found)[2:]}
        yield {"measurement": column, "n": found["n"], "icc": round(found["icc"], 2)} | percent


def rows() -> Iterator[Row]:
    ours, reference = [], []
    for sample in samples("DRIVE"):
        found = analyze(sample.image)
        if found.status == "ok":
            labelled = analyze(sample.image, artery_vein=sample.artery_vein, disc=found.disc)
            ours.append(found.measurements.image)
            reference.append(labelled.measurements.image)
    yield from compare(ours, reference)
