"""From a mask to trees. The large input is ten copies of a DRIVE mask, joined into one graph."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import Row, against_frangi, eye, samples
from vesseltrace import load_model
from vesseltrace.data.loading import load_label
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.locate import locate
from vesseltrace.tracing.painting import paint
from vesseltrace.tracing.tracers import LayeredTracer, PottsTracer, trace


def rows() -> Iterator[Row]:
    photograph, fov = eye()
    label = load_label(samples("DRIVE")[4])
    found = load_model("general").segment(photograph, fov)
    full = locate(found.frame.to_working(photograph), found).disc
    yield against_frangi(
        "paper's tracer", lambda: trace(Segmentation.from_mask(label, fov), full), "<= 0.15"
    )
    yield against_frangi("layered tracer and painting", lambda: paint(trace(found, full), found))
    disc = full.to_working(found.frame)
    for copies in (1, 10):
        probability = np.tile(found.probability, (1, copies))
        probability[200:203] = probability[350:353] = 1
        shape = probability.shape
        frame = Frame(shape, (0, 0, *shape[::-1]), shape, found.frame.diameter)
        kinds = np.tile(found.kinds, (1, copies, 1))
        wide = Segmentation(frame, np.ones(shape, bool), probability, kinds)
        for name, tracer in (("paper's", PottsTracer()), ("layered", LayeredTracer())):
            work = partial(tracer.forest, wide, disc)
            yield against_frangi(f"{name} tracer, {len(work().segments)} segments", work)
