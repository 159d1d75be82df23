"""An eye as a value: all that measuring it needs, without its photograph."""

from dataclasses import dataclass

from vesseltrace.arrays import Array
from vesseltrace.eye.corrections import Edit
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.landmarks import Disc, Fovea, Landmarks, Side
from vesseltrace.eye.segmentation import Segmentation


@dataclass(frozen=True, eq=False)
class Prediction:
    """All that is taken from the photograph, already rounded as it is stored."""

    segmentation: Segmentation
    shade: Array  # (h, w) uint8: the light across the vessels, which widths are measured on
    landmarks: Landmarks
    scores: dict[str, float]  # of the picture's quality


@dataclass(frozen=True)
class Facts:
    """What the user or the file states about a photograph. It wins over what is predicted."""

    um_per_pixel: float | None = None
    disc: Disc | None = None
    fovea: Fovea | None = None
    side: Side | None = None

    def over(self, weaker: "Facts") -> "Facts":
        """These, with their gaps filled from `weaker`."""
        return Facts(**{name: own or getattr(weaker, name) for name, own in vars(self).items()})


@dataclass(frozen=True)
class Origin:
    """What a study made an eye from. The last three are digests."""

    checksum: str = ""  # of the photograph's file
    pixels: str = ""  # of its pixels alone
    model: str = ""
    model_checksum: str = ""
    file_facts: Facts = Facts()
    inputs: str = ""  # the user's masks and disc centre
    prediction: str = ""  # all that shaped the prediction
    tracer: str = ""


@dataclass(frozen=True, eq=False)
class Eye:
    prediction: Prediction
    forest: Forest  # the tracer's, in the working frame, before any vessel is corrected
    facts: Facts = Facts()
    edits: tuple[Edit, ...] = ()
    origin: Origin = Origin()
