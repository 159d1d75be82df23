"""CPU time on a DRIVE photograph, against `skimage.filters.frangi` on its green band."""

from collections.abc import Iterator
from functools import partial
from pkgutil import iter_modules

from benchmarks.timing import Row, against_frangi, eye, frangi_time
from vesseltrace.features import families
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import compute_family
from vesseltrace.learning.plans import PAPER_FEATURES

SETTINGS = Preprocessing(540, 25)


def papers_features() -> None:
    _, fov, band = preprocess(*eye(), SETTINGS)
    for family in PAPER_FEATURES.families:
        compute_family(family, band, fov)


def rows() -> Iterator[Row]:
    yield {"what": "frangi", "ms": 1e3 * frangi_time(), "x frangi": 1.0}
    yield against_frangi("preprocessing and the paper's four families", papers_features, "<= 0.3")
    yield against_frangi("preprocessing", partial(preprocess, *eye(), SETTINGS))
    yield against_frangi("preprocessing, HRF", partial(preprocess, *eye("HRF"), SETTINGS))
    _, fov, band = preprocess(*eye(), SETTINGS)
    for module in iter_modules(families.__path__):
        yield against_frangi(module.name, partial(compute_family, module.name, band, fov))
