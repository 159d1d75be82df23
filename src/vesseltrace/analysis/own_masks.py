"""A user's own masks in place of the model's maps.

A mask has lost the fractions of pixels that the maps hold. So an edited copy of the model's own
mask replaces the maps only where it differs, and a mask that comes back unchanged changes nothing.
"""

from dataclasses import replace

import cv2
import numpy as np

from vesseltrace.analysis.mask_reading import OwnMasks
from vesseltrace.arrays import Array, Mask
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.tracing.painting import paint
from vesseltrace.tracing.tracers import trace

# A person's own drawing overlaps the model's mask by a Dice of 0.85 at the most.
EDITED_COPY_DICE = 0.93
MIN_SEEN = 0.3  # of a mask's pixels that the model must find, for its kinds to mean anything
FRINGE = np.ones((5, 5), np.uint8)  # working pixels that an edit reaches beyond itself


def with_own_vessels(found: Segmentation, masks: OwnMasks) -> tuple[Segmentation, bool]:
    """The maps for these vessels, and whether the mask is an edited copy of the model's."""
    # Rounded, as the mask that the user started from was. A vessel that they add needs all kinds.
    found = replace(found.quantised(), kinds=found.kinds)
    mask, frame = masks.vessels & found.fov, found.frame
    shared, drawn = np.count_nonzero(mask & found.vessels), np.count_nonzero(mask)
    if 2 * shared > EDITED_COPY_DICE * (drawn + np.count_nonzero(found.vessels)):
        changed = mask ^ found.vessels
        if not changed.any():
            return found, True
        own = Segmentation.from_mask(mask, found.fov, frame=frame)
        probability = np.where(_around(changed, found), own.probability, found.probability)
        return replace(found, probability=probability, given=masks.vessels), True

    own = Segmentation.from_mask(masks.vessels, found.fov, masks.layers)
    if found.kinds is None or shared <= MIN_SEEN * drawn:
        return own, False
    kinds = cv2.resize(found.kinds, own.frame.shape[::-1], interpolation=cv2.INTER_LINEAR)
    if masks.layers is not None:
        return _with_labels(replace(own, kinds=kinds), masks.layers), False
    return replace(own, kinds=kinds), False


def with_own_kinds(
    found: Segmentation, unedited: Segmentation, layers: Array, disc: Disc
) -> Segmentation:
    """For an edited copy: the labels replace the model's kinds in each tree that was touched.

    `found` has the user's vessels, and `unedited` the model's.
    """
    if found.kinds is None:
        return _with_labels(found, layers)
    trees, painted = paint(trace(found, disc), found)
    codes = layers.view(np.uint8) @ np.array([kind.code for kind in Kind], np.uint8)
    changed = (codes != painted) & (codes > 0) & found.vessels
    if changed.any() and found.given is not None:
        # A label that the user left as it was says nothing, even where their edit sways the tracer.
        unedited = unedited.quantised()
        changed &= codes != paint(trace(unedited, disc), unedited)[1]
    if not changed.any():
        return found
    touched = np.bincount(trees[changed], minlength=trees.max() + 1) > 0
    return _with_labels(found, layers & touched.take(trees)[..., None])


def _with_labels(found: Segmentation, layers: Array) -> Segmentation:
    labelled = layers[..., 0] | layers[..., 1]
    kinds = Segmentation.from_mask(labelled, found.fov, layers, found.frame).kinds
    if found.kinds is not None and kinds is not None:
        kinds = np.where(found.frame.coverage(labelled)[..., None] > 0, kinds, found.kinds)
    return replace(found, kinds=kinds).quantised()


def _around(mask: Mask, found: Segmentation) -> Mask:
    return cv2.dilate(found.frame.coverage(mask), FRINGE) > 0
