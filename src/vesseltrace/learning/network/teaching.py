"""Labels that a model makes for its successor, from photographs that lack them.

The teacher takes more views than a user's run does, and the tracer carries its kinds along whole
trees. What remains in doubt teaches nothing.
"""

from dataclasses import replace

import cv2
import numpy as np

from vesseltrace.arrays import Array, Mask, Photograph
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.locate import locate
from vesseltrace.learning.network.examples import Labels
from vesseltrace.segmentation.base import sigmoid
from vesseltrace.segmentation.network import COARSE, FLIPS, Network, field_calibres
from vesseltrace.tracing.painting import paint
from vesseltrace.tracing.tracers import trace

ZOOMS = (0.87, 1.0, 1.15)  # of the teacher's coarse views, each mirrored in another way
SURE = 0.8  # the tracer's confidence in a segment's kind, above which that kind is taught
NEAR = 0.004  # of the FOV's diameter: how far apart two outlines of one vessel may lie


def teach(
    teacher: Network, photograph: Photograph, fov: Mask, drawn: Mask | None, lesions: Mask | None
) -> tuple[Labels, float]:
    """The labels, and the FOV's diameter in vessel calibres.

    `drawn` holds the vessels that a person marked, and `lesions` the haemorrhages and exudates.
    """
    model = teacher.model
    assert model.coarse is not None
    # The smallest working size is the quickest, and these labels serve a yet coarser view.
    smallest = (model.diameters[0],) * 2
    quick = replace(model, diameters=smallest, thresholds=(model.thresholds[0],) * 2)
    found = teacher.with_model(replace(quick, views=1, coarse=None)).segment(photograph, fov)
    field = field_calibres(found.probability > 0.5, found.frame.diameter)

    views = []
    for zoom, flip in zip(ZOOMS, FLIPS, strict=False):
        frame = Frame.around(fov, (zoom * field * model.coarse.calibre,) * 2)
        logits = teacher.logits(photograph, fov, frame, COARSE, [flip])
        views.append(cv2.resize(np.dstack([*logits[1:]]), found.frame.shape[::-1]))
    found = replace(found, kinds=sigmoid(np.mean(views, axis=0)))
    forest = trace(found, locate(found.frame.to_working(photograph), found).disc)
    in_tree, kinds = sure_kinds(forest, found)
    reach = max(1, round(NEAR * found.frame.diameter * found.frame.pixel_size))
    vessels, unknown = settled_vessels(found.vessels, in_tree, drawn, lesions, reach)
    return Labels(vessels, kinds & vessels[..., None], unknown), field


def sure_kinds(forest: Forest, found: Segmentation) -> tuple[Mask, Array]:
    """At the photograph's size: the pixels of trees, and (H, W, 2) those of a sure kind."""
    # With a tree for each segment, the painting says which segment a pixel belongs to.
    apart = tuple(replace(s, tree=number) for number, s in enumerate(forest.segments, start=1))
    owner, codes = paint(replace(forest, segments=apart), found)
    in_tree = np.array([False, *(s.tree > 0 for s in forest.segments)])[owner]
    sure = np.array([False, *((s.kind_confidence or 0) > SURE for s in forest.segments)])[owner]
    codes = sure * (np.uint8(0) if codes is None else codes)
    return in_tree, np.dstack([codes & kind.code > 0 for kind in Kind])


def settled_vessels(
    found: Mask, in_tree: Mask, drawn: Mask | None, lesions: Mask | None, reach: int
) -> tuple[Mask, Mask]:
    """The pixels that count as vessel, and those that stay unknown.

    People miss thin vessels and differ in how wide they draw. So a person's label says where
    vessels are, and the teacher how wide. `reach` is in pixels.
    """
    if drawn is None:
        vessels, unknown = found, np.zeros_like(found)
    else:
        vessels = np.where(_near(found, reach), found & _near(drawn, reach), drawn)
        unknown = found & ~vessels & in_tree
    if lesions is not None:
        # A lesion's outline may take in a vessel that runs through it.
        unknown = np.where(lesions, vessels & in_tree, unknown)
        vessels = vessels & ~lesions
    return vessels, unknown


def _near(mask: Mask, reach: int) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    return np.asarray(cv2.dilate(mask.view(np.uint8), disc).view(bool))
