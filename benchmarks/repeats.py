"""Two photographs of each of many eyes, split by participant into a half to tune on and a half
that only reports."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
import pandas as pd

from benchmarks.timing import data
from vesseltrace import InputError, analyze
from vesseltrace.arrays import Photograph
from vesseltrace.data.images import read_photograph
from vesseltrace.evaluation.statistics import agreement
from vesseltrace.measures.retina import Measurements

SHRINK, JPEG_QUALITY = 0.6, 85
FEWEST_PAIRS = 10  # for an ICC
Pair = tuple[Measurements, Measurements]


def shrunk(photograph: Photograph) -> Photograph:
    small = cv2.resize(photograph, None, fx=SHRINK, fy=SHRINK, interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)


def mirrored(photograph: Photograph) -> Photograph:
    return np.ascontiguousarray(photograph[:, ::-1])


@cache
def eyes(half: str) -> list[tuple[str, str]]:
    """The two files of each eye in the `tuning` or the `reporting` half."""
    sheet = pd.read_csv(data() / "REPEATS/sheet.csv").sort_values("take")
    participants = sorted(set(sheet["participant"]))[("tuning", "reporting").index(half) :: 2]
    own = sheet[sheet["participant"].isin(participants)]
    return [tuple(takes) for _, takes in own.groupby(["participant", "eye"])["image"]]


@cache
def measured(name: str, change: Callable[[Photograph], Photograph] | None) -> Measurements | None:
    """None unless the status is `ok`."""
    photograph = read_photograph(data() / "REPEATS/images" / name)
    try:
        result = analyze(change(photograph) if change else photograph)
    except InputError:
        return None
    return result.measurements if result.status == "ok" else None


def pairs(half: str, change: Callable[[Photograph], Photograph] | None = None) -> list[Pair]:
    """Each eye's first photograph with its second, or with a changed copy, if both are `ok`."""
    both = (
        (measured(first, None), measured(first if change else second, change))
        for first, second in eyes(half)
    )
    return [(first, second) for first, second in both if first and second]


def icc(values: np.ndarray) -> float:
    """Of (n, 2) values; NaN where too few pairs have both, or they never vary."""
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < FEWEST_PAIRS or np.ptp(values) == 0:
        return np.nan
    return agreement(*values.T)["icc"]


def shown(number: float, decimals: int = 2) -> str:
    return "" if np.isnan(number) else f"{number:.{decimals}f}"
