"""Overruling predicted landmarks with what a person states."""

from collections.abc import Sequence
from dataclasses import replace

from vesseltrace.errors import InputError
from vesseltrace.eye.corrections import Edit, Misfit, SetDisc, SetFovea
from vesseltrace.eye.landmarks import Disc, Fovea, Landmarks
from vesseltrace.eye.state import Facts, Prediction

Shape = tuple[int, int]


def stated_landmarks(
    prediction: Prediction, facts: Facts, edits: Sequence[Edit]
) -> tuple[Landmarks, list[Misfit]]:
    """An edit wins over a fact, and a fact over the prediction."""
    predicted, shape = prediction.landmarks, prediction.segmentation.frame.photograph_shape
    disc, fovea, misfits = facts.disc or predicted.disc, facts.fovea or predicted.fovea, []
    for edit in edits:
        try:
            if isinstance(edit, SetDisc):
                disc = check_disc(Disc(edit.x, edit.y, edit.radius or disc.radius), shape)
            elif isinstance(edit, SetFovea):
                fovea = check_fovea(Fovea(edit.x, edit.y), shape)
        except InputError as error:
            misfits.append(Misfit(edit, str(error)))
    return replace(predicted, disc=disc, fovea=fovea, side=facts.side or predicted.side), misfits


def check_disc(disc: Disc, shape: Shape) -> Disc:
    """A disc may be cut by the picture's edge, but must reach into it."""
    height, width = shape
    reaches_in = _within(disc.x, disc.y, shape, margin=disc.radius)
    if not (reaches_in and 0 < 2 * disc.radius < max(shape)):
        raise InputError(f"the disc at x {disc.x:g}, y {disc.y:g} does not fit {width}x{height}")
    return disc


def check_fovea(fovea: Fovea, shape: Shape) -> Fovea:
    """The fovea lies outside a narrow picture of the disc, though not far."""
    height, width = shape
    if not _within(fovea.x, fovea.y, shape, margin=max(shape) / 2):
        raise InputError(f"the fovea at x {fovea.x:g}, y {fovea.y:g} does not fit {width}x{height}")
    return fovea


def _within(x: float, y: float, shape: Shape, margin: float) -> bool:
    return -margin <= x <= shape[1] + margin and -margin <= y <= shape[0] + margin
