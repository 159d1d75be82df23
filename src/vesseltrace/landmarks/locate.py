"""An eye's landmarks, from its photograph."""

from vesseltrace.arrays import Photograph
from vesseltrace.eye.landmarks import Disc, Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.landmarks.disc import find_disc, fit_radius


def locate(
    working: Photograph, found: Segmentation, disc_centre: tuple[float, float] | None = None
) -> Landmarks:
    """`working` is the photograph in `found.frame`. The centre (x, y) is in the photograph."""
    frame, fov = found.frame, found.working_fov
    if disc_centre is None:
        disc = find_disc(working, fov, found.probability > 0.5, frame.diameter)
    else:
        disc = fit_radius(working, fov, Disc(*disc_centre, 1.0).to_working(frame), frame.diameter)
    return Landmarks(disc.to_photograph(frame))
