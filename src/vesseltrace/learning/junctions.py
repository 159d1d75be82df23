"""Fitting the layered tracer's junction model to artery/vein labels."""

from collections.abc import Iterable

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from vesseltrace.arrays import Array
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.tracing.layered_tracer import layered_graph
from vesseltrace.tracing.links import link_cues


def fit_link_weights(labelled: Iterable[tuple[Segmentation, Disc, Array]]) -> tuple[float, ...]:
    """Each eye comes with its full-size (H, W, 2) labels. Segments of one kind link."""
    cues, same = [], []
    for found, disc, artery_vein in labelled:
        assert found.kinds is not None
        frame = found.frame
        graph = layered_graph(found.probability, disc.to_working(frame), frame.scale, bridges=True)
        layers = graph.along(cv2.blur(found.frame.coverage(artery_vein), (3, 3))).astype(float)
        lean = graph.mean(np.sign(layers[:, 0] - layers[:, 1]))[graph.pairs // 2]
        clear = (np.abs(lean) > 0.3).all(axis=1)
        cues.append(link_cues(graph, found.kinds, found.probability)[clear])
        same.append(lean[clear].prod(axis=1) > 0)
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    return tuple(model.fit(np.concatenate(cues), np.concatenate(same)).coef_[0].tolist())
