"""From a mask to trees. The large input is ten copies of a DRIVE mask, joined into one graph."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import Row, against_frangi, eye, samples
from vesseltrace import load_model
from vesseltrace.data.loading import load_label
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.locate import locate
from vesseltrace.tracing.layered_tracer import Options, layered_graph, trace_layers
from vesseltrace.tracing.potts_tracer import trace_potts
from vesseltrace.tracing.tracers import trace


def rows() -> Iterator[Row]:
    photograph, fov = eye()
    label = load_label(samples("DRIVE")[4])
    found = load_model("general").segment(photograph, fov)
    full = locate(found.frame.to_working(photograph), found).disc
    yield against_frangi(
        "paper's tracer", lambda: trace(Segmentation.from_mask(label, fov), full), "<= 0.15"
    )
    yield against_frangi("layered tracer", lambda: trace(found, full))
    disc = full.to_working(found.frame)
    for copies in (1, 10):
        probability, kinds = (
            np.tile(found.probability, (1, copies)),
            np.tile(found.kinds, (1, copies, 1)),
        )
        probability[200:203] = probability[350:353] = 1

        def layered(probability=probability, kinds=kinds):
            graph = layered_graph(probability, disc, 1, bridges=True)
            return trace_layers(
                graph, probability, kinds, np.ones(len(graph.pairs)), disc, Options()
            )

        for name, work in (
            ("paper's", partial(trace_potts, probability > 0.5, disc, 1)),
            ("layered", layered),
        ):
            yield against_frangi(f"{name} graph alone, {len(work().segments)} segments", work)
