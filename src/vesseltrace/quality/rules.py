"""Which of an eye's values can be trusted. docs/quality.md says how the limits were set."""

from dataclasses import dataclass
from math import inf

from vesseltrace.errors import Ungradable
from vesseltrace.eye.doubts import Basis, Doubts
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.state import Prediction
from vesseltrace.landmarks.search import SEEN, WELL_SEEN
from vesseltrace.quality.picture import NO_COLOUR
from vesseltrace.quality.refusals import SEVERAL_FIELDS, ULTRA_WIDE
from vesseltrace.quality.scores import STATED, centred_on, eye_scores

VESSELS, WIDTHS, KINDS, DISC = Basis.VESSELS, Basis.WIDTHS, Basis.KINDS, Basis.DISC
MEASURED = ("resolution", "field_in_discs", "disc_confidence")  # have columns as measurements
DIGITS = 4
NO_FUNDUS_CLUTTER = 0.1  # in a picture without a disc


@dataclass(frozen=True)
class Rule:
    """A score outside its limits puts `doubts` in doubt. With none, the picture is refused."""

    score: str
    reason: str
    doubts: tuple[Basis, ...] = ()
    low: float = -inf
    high: float = inf

    def is_broken(self, scores: dict[str, float]) -> bool:
        return not self.low <= scores[self.score] <= self.high


NO_VESSELS = "ungradable or not a fundus photograph: almost no vessels can be seen"
NO_DISC = Rule("disc_confidence", "no optic disc in view, or this is no fundus", (DISC,), low=SEEN)

# Causes come before their effects, since a value that is left empty gives the first reason.
PICTURE_RULES = (  # these don't apply to a user's own mask
    Rule("vessel_length", NO_VESSELS, low=2.0),
    Rule("contrast", NO_VESSELS, low=0.003),
    Rule(
        "colourfulness",
        "no colour (a red-free, scanning-laser or autofluorescence picture), so arteries "
        "can't be told from veins",
        (KINDS,),
        low=NO_COLOUR,
    ),
    Rule("resolution", "low resolution", (WIDTHS,), low=380),
    Rule("overexposed", "overexposed", (VESSELS,), high=0.15),
    Rule("overexposed_near_disc", "overexposed around the disc", (WIDTHS, KINDS), high=0.15),
    Rule("brightness", "underexposed", (VESSELS,), low=12),
    Rule("shadow", "much of the retina is in shadow", (VESSELS,), high=0.25),
    Rule("shadow_near_disc", "a shadow lies beside the disc", (WIDTHS, KINDS), high=0.35),
    Rule("shadow_edge", "the sharp edge of a shadow or reflection", (VESSELS,), high=20),
    Rule("blockiness", "compressed too much: JPEG's blocks show", (VESSELS,), high=5),
    Rule("grain", "noisy, or no fundus", (VESSELS,), high=0.035),
    Rule("focus", "out of focus, and perhaps ungradable", (VESSELS,), low=0.19),
    Rule("contrast", "hazy or blurred, and perhaps ungradable", (VESSELS,), low=0.015),
    Rule(
        "clutter",
        "much strong detail besides vessels: lesions, artefacts, or no fundus",
        (VESSELS,),
        high=0.08,
    ),
    Rule("vessel_length", "few vessels were found; perhaps ungradable", (VESSELS,), low=5),
)
DISC_RULES = (  # these apply to a disc that was found, and not stated
    Rule("second_disc", f"two optic discs, as in {SEVERAL_FIELDS}", high=WELL_SEEN),
    Rule("field_in_discs", ULTRA_WIDE, high=15),
    Rule(
        "field_in_discs",
        "a wide field, as of an infant's camera: the disc is too small for its vessels' widths",
        (WIDTHS, KINDS),
        high=11,
    ),
    Rule(
        "field_in_discs",
        "the optic disc fills the field, or atrophy was taken for it",
        (DISC,),
        low=2.8,
    ),
    Rule("disc_rim_spread", "the optic disc's rim is unclear, as with atrophy", (DISC,), high=0.12),
)
UNTRACED = Rule("traced", "many vessels could not be traced to the disc", (VESSELS,), low=0.65)


@dataclass(frozen=True)
class Assessment:
    scores: dict[str, float | str]  # by column name
    warnings: tuple[str, ...]
    doubts: Doubts


def assess(prediction: Prediction, landmarks: Landmarks, forest: Forest) -> Assessment:
    """Score an eye, and say what is in doubt. Raises `Ungradable` if nothing can be measured.

    `landmarks` are the predicted ones, overruled by what the user states. They and `forest` are in
    the photograph's pixels.
    """
    scores = eye_scores(prediction, landmarks, forest)
    own_mask, has_disc = prediction.segmentation.given is not None, not NO_DISC.is_broken(scores)
    if not own_mask and not has_disc and scores["clutter"] > NO_FUNDUS_CLUTTER:
        raise Ungradable("not a fundus photograph: it has no optic disc, and too much other detail")
    found_disc = has_disc and landmarks.disc.confidence < STATED
    bridges_gaps = prediction.segmentation.kinds is not None  # the paper's tracer leaves far more
    rules = [
        *(DISC_RULES if found_disc else ()),
        *(() if own_mask else PICTURE_RULES),
        *(() if has_disc else (NO_DISC,)),
        *((UNTRACED,) if has_disc and bridges_gaps and not own_mask else ()),
    ]
    doubts: dict[Basis, str] = {}
    warnings = []
    for rule in (rule for rule in rules if rule.is_broken(scores)):
        if not rule.doubts:
            raise Ungradable(rule.reason)
        warnings.append(rule.reason)
        doubts = dict.fromkeys(rule.doubts, rule.reason) | doubts
    seen = prediction.landmarks.side
    if seen and landmarks.side != seen:
        warnings.append(f"given as a {landmarks.side} eye, but the picture shows a {seen} eye")
    columns = {f"quality_{k}": round(v, DIGITS) for k, v in scores.items() if k not in MEASURED}
    centre = centred_on(prediction.segmentation, landmarks, has_disc)
    return Assessment({"centred_on": centre, **columns}, tuple(warnings), doubts)
