"""An eye on Matplotlib axes, for a notebook."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Patch

from vesseltrace.arrays import Mask, Photograph
from vesseltrace.eye.forest import Tracing
from vesseltrace.eye.kinds import BOTH_KINDS, Kind
from vesseltrace.eye.landmarks import Landmarks

KIND_COLOURS = {
    Kind.ARTERY.code: ("artery", (255, 40, 40)),
    Kind.VEIN.code: ("vein", (40, 110, 255)),
    BOTH_KINDS: ("both", (40, 220, 90)),
}
VESSEL_COLOUR = {1: ("vessel", (255, 255, 255))}
RINGS = {1: "disc", 2: "", 3: "zone B", 5: "zone C"}  # disc radii, and what ends there
DIMMED = 0.6  # so that a red artery stands out from a red fundus


def plot_eye(
    photograph: Photograph | None,
    vessels: Mask,
    tracing: Tracing,
    landmarks: Landmarks,
    axes: Axes | None = None,
) -> Axes:
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(figsize=(7, 7), layout="constrained")[1]
    picture = np.zeros((*vessels.shape, 3), np.uint8)
    if photograph is not None:
        picture[:] = photograph * np.float32(DIMMED)
    codes, colours = (
        (vessels, VESSEL_COLOUR) if tracing.kinds is None else (tracing.kinds, KIND_COLOURS)
    )
    for code, (_, colour) in colours.items():
        picture[codes == code] = colour
    axes.imshow(picture)
    axes.set_autoscale_on(False)

    disc = landmarks.disc
    for radii, name in RINGS.items():
        style = "-" if radii == 1 else "--"
        ring = Circle((disc.x, disc.y), radii * disc.radius, fill=False, color="white", ls=style)
        axes.add_patch(ring)
        axes.annotate(
            name, (disc.x, disc.y - radii * disc.radius), color="white", ha="center", va="top"
        )
    if fovea := landmarks.fovea:
        axes.plot(fovea.x, fovea.y, "w+", markersize=12)
        axes.annotate(
            "fovea", (fovea.x, fovea.y), (8, 8), textcoords="offset points", color="white"
        )
    patches = [
        Patch(color=f"#{bytes(colour).hex()}", label=name) for name, colour in colours.values()
    ]
    axes.legend(handles=patches, loc="lower right")
    return axes
