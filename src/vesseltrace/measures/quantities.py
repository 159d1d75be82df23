"""Every quantity, with its unit, its definition and what it rests on.

The manual's list of quantities is made from this file.
"""

from dataclasses import dataclass

from vesseltrace.eye.doubts import Basis
from vesseltrace.measures.units import Unit


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    unit: Unit
    label: str
    definition: str
    rests_on: tuple[Basis, ...] = (Basis.VESSELS,)
    lacking: str = "no vessel here allows it"  # why there is no value, where nothing is doubted
    # In a summary, without the unit. {equivalent} is crae or crve.
    column: str = "{kind}_{name}_{region}"


def _of_picture(
    name: str, unit: Unit, label: str, definition: str, *rests_on: Basis, lacking: str = ""
) -> Quantity:
    return Quantity(name, unit, label, definition, rests_on, lacking, column="{region}_{name}")


_WIDTHS = (Basis.VESSELS, Basis.WIDTHS)
_TREES = (Basis.VESSELS, Basis.DISC)
_TRUNKS = (Basis.VESSELS, Basis.WIDTHS, Basis.KINDS, Basis.DISC)
_SHORT = "too short for tortuosity"

FOV_DIAMETER = _of_picture(
    "fov_diameter", Unit.LENGTH, "FOV diameter", "Of the circle around the field of view"
)
DISC_X = _of_picture("disc_x", Unit.COORDINATE, "disc x", "The centre's column", Basis.DISC)
DISC_Y = _of_picture("disc_y", Unit.COORDINATE, "disc y", "The centre's row", Basis.DISC)
DISC_RADIUS = _of_picture(
    "disc_radius", Unit.LENGTH, "disc radius", "Of the circle that stands for the disc", Basis.DISC
)
DISC_CONFIDENCE = _of_picture(
    "disc_confidence", Unit.NONE, "disc confidence", "From 0 to 1; 1 for a disc that you state"
)
FOVEA_X = _of_picture("fovea_x", Unit.COORDINATE, "fovea x", "Its column", Basis.FOVEA)
FOVEA_Y = _of_picture("fovea_y", Unit.COORDINATE, "fovea y", "Its row", Basis.FOVEA)
SIDE = _of_picture("eye", Unit.NONE, "eye", "`left` or `right`", lacking="the side is not known")
DISC_FOVEA_DISTANCE = _of_picture(
    "disc_fovea_distance",
    Unit.LENGTH,
    "disc-fovea distance",
    "From centre to centre",
    Basis.DISC,
    Basis.FOVEA,
)
VISIBLE = _of_picture(
    "visible", Unit.FRACTION, "share in view", "The share of a region that is in the FOV"
)
AREA = _of_picture("area", Unit.AREA, "area in view", "Of the part of a region that is in the FOV")

DENSITY = Quantity(
    "density",
    Unit.FRACTION,
    "density",
    "Vessel pixels over FOV pixels. An overlap counts for both kinds",
)
CALIBRE_DENSITY = Quantity(
    "calibre_density",
    Unit.FRACTION,
    "density by calibre",
    "Σ length × calibre of the segments, over the area in view. Unlike `density`, it doesn't "
    "depend on how wide the mask is drawn",
    _WIDTHS,
)
FRACTAL = Quantity(
    "fractal",
    Unit.DIMENSION,
    "fractal dimension",
    "Box counting, in which any vessel pixel makes a box count: minus the slope of log count on "
    "log size. Sizes double from 1/256 of the FOV's longer side to 1/4, or to 1/32 in a region",
)
SPARSITY = Quantity(
    "sparsity",
    Unit.LENGTH,
    "sparsity",
    "The mean distance to the nearest vessel, between the smallest of those boxes",
)
TREE_COUNT = Quantity("tree", Unit.COUNT, "trees", "Trees that leave the disc", _TREES)
LENGTH = Quantity(
    "length",
    Unit.LENGTH,
    "length",
    "Arc length *L* of the centreline outside the disc, with bridged gaps. A stretch that carries "
    "two trees counts in both. Summed over segments",
)
CALIBRE = Quantity(
    "calibre",
    Unit.LENGTH,
    "calibre",
    "The mean of the middle half of a segment's widths. Over segments, the mean by length",
    _WIDTHS,
    "too few clear cross-sections",
)
SLENDERNESS = Quantity(
    "length_to_diameter",
    Unit.RATIO,
    "length / diameter",
    "*L* over calibre. Over segments, the mean",
    _WIDTHS,
    CALIBRE.lacking,
)
ARC_CHORD = Quantity(
    "tortuosity_arc_chord",
    Unit.RATIO,
    "arc / chord",
    "*L* over the distance between the ends; 1 if straight",
    lacking=_SHORT,
)
CURVATURE = Quantity(
    "squared_curvature",
    Unit.PER_AREA,
    "squared curvature",
    "∫κ² d*s* / *L* (Hart et al. 1999)",
    lacking=_SHORT,
)
TORTUOSITY_DENSITY = Quantity(
    "tortuosity_density",
    Unit.PER_LENGTH,
    "tortuosity density",
    "(*n* − 1)/*n* · Σ(arc*ᵢ*/chord*ᵢ* − 1) / *L*, over the *n* turns between inflections "
    "(Grisan et al. 2008)",
    lacking=_SHORT,
)
INFLECTIONS = Quantity(
    "inflection",
    Unit.COUNT,
    "inflections",
    "Places where the heading turns back by at least 10°. Summed over segments",
    lacking=_SHORT,
)
WHOLE_VESSEL_ARC_CHORD = Quantity(
    "full_length_arc_chord",
    Unit.RATIO,
    "arc / chord of whole vessels",
    "Arc over chord of each row of `vessels.csv`, summed up as the other tortuosities are",
    _TREES,
)
BIFURCATIONS = Quantity(
    "bifurcation", Unit.COUNT, "bifurcations", "Segments of a tree that end in a fork", _TREES
)
BRANCHING_ANGLE = Quantity(
    "branching_angle",
    Unit.DEGREES,
    "branching angle",
    "Between lines fitted to the two daughters, from where they have parted. Over segments, a mean "
    "in which short daughters and angles under 25° or over 110° count less",
    _TREES,
    "no clear bifurcation with two daughters long enough",
)
STRAHLER = Quantity(
    "strahler",
    Unit.ORDER,
    "Strahler order",
    "1 at a leaf; the children's highest, plus 1 if two share it. Over segments, the maximum",
    _TREES,
    "in no tree",
)
ARCADE_ANGLE = Quantity(
    "arcade_angle",
    Unit.DEGREES,
    "temporal arcade angle",
    "At the disc's centre, between the widest temporal vessel above the disc-fovea axis and the "
    "widest below it; the median over 5 circles from 0.67 to 0.79 of the way to the fovea",
    (*_TRUNKS, Basis.FOVEA),
    "an arcade is not in the picture",
)

KNUDTSON = Quantity(
    "knudtson_equivalent",
    Unit.LENGTH,
    "{equivalent}",
    "CRAE and CRVE (Knudtson et al. 2003): of the six widest trunks, join the widest and narrowest "
    "as *k*·√(*w₁*² + *w₂*²), round by round. *k* is 0.88 for arteries and 0.95 for veins",
    _TRUNKS,
    column="{equivalent}_{region}",
)
KNUDTSON_ERROR = Quantity(
    "knudtson_standard_error",
    Unit.LENGTH,
    "standard error of {equivalent}",
    "See [standard errors](#standard-errors)",
    _TRUNKS,
    column="{equivalent}_{region}_standard_error",
)
TRUNK_COUNT = Quantity(
    "trunk",
    Unit.COUNT,
    "trunks in {equivalent}",
    "The trunks that entered the equivalent, at most six",
    _TRUNKS,
    column="{equivalent}_{region}_vessel",
)
AVR = Quantity(
    "avr",
    Unit.RATIO,
    "AVR",
    "CRAE over CRVE, each from as many of its widest trunks as the kind with fewer has",
    _TRUNKS,
    column="{name}_{region}",
)
AVR_ERROR = Quantity(
    "avr_standard_error",
    Unit.RATIO,
    "standard error of AVR",
    KNUDTSON_ERROR.definition,
    _TRUNKS,
    column="avr_{region}_standard_error",
)
HUBBARD = Quantity(
    "hubbard_equivalent",
    Unit.LENGTH,
    "Hubbard's {equivalent}",
    "The same trunks and rounds, with *w₁* ≤ *w₂* in µm joined as "
    "√(0.87*w₁*² + 1.01*w₂*² − 0.22*w₁w₂* − 10.76) for arteries and "
    "√(0.72*w₁*² + 0.91*w₂*² + 450.05) for veins. Needs a scale",
    _TRUNKS,
    "the trunks are too narrow for Hubbard's formula at this scale",
)
HUBBARD_AVR = Quantity(
    "hubbard_avr",
    Unit.RATIO,
    "Hubbard's AVR",
    "As `avr`, from Hubbard's equivalents",
    _TRUNKS,
    HUBBARD.lacking,
)
POOLED_CALIBRE = Quantity(
    "pooled_calibre",
    Unit.LENGTH,
    "pooled calibre",
    "√Σ*pw*² over all vessels that cross a circle about the disc, with the sum averaged over the "
    "zone's circles. *p* is the probability that the vessel is of this kind",
    _TRUNKS,
)
POOLED_AVR = Quantity(
    "pooled_avr",
    Unit.RATIO,
    "pooled AVR",
    "The arteries' pooled calibre over the veins'",
    _TRUNKS,
    column="{name}_{region}",
)

# Only in the tables of an eye's parts.
SEGMENT = Quantity("segment", Unit.NONE, "segment", "Its `id` in `graph.json`", ())
VESSEL = Quantity("vessel", Unit.NONE, "vessel", "The whole vessel's number", ())
TREE = Quantity("tree", Unit.NONE, "tree", "As in `trees.png`; 0 if it reaches no root", ())
PARENT = Quantity("parent", Unit.NONE, "parent", "The segment that it leaves", (), "has no parent")
KIND = Quantity(
    "kind",
    Unit.NONE,
    "kind",
    "`artery` or `vein`",
    (),
    "arteries and veins are not told apart by this model or mask",
)
KIND_CONFIDENCE = Quantity(
    "kind_confidence",
    Unit.NONE,
    "kind confidence",
    "The probability that the kind is right; 1 where you set it",
    (),
    "the tracer gives none",
)
SEGMENT_COUNT = Quantity("segment", Unit.COUNT, "segments", "In the tree or vessel", ())
ZONE = Quantity("zone", Unit.NONE, "zone", "`zone_b` or `zone_c`", ())
X = Quantity("x", Unit.COORDINATE, "x", "The column of a point on the centreline", ())
Y = Quantity("y", Unit.COORDINATE, "y", "Its row", ())
WIDTH = Quantity(
    "width", Unit.LENGTH, "width", "The calibre of the stretch about that point", _WIDTHS
)
DISTANCE = Quantity("distance", Unit.LENGTH, "distance", "Along the vessel, from its start")
TEMPORAL = Quantity(
    "temporal", Unit.NONE, "temporal", "1 for a temporal trunk, 0 for a nasal one", (Basis.FOVEA,)
)
IN_EQUIVALENT = Quantity(
    "in_equivalent", Unit.NONE, "in CRAE or CRVE", "1 if the trunk entered its CRAE or CRVE", ()
)
IN_AVR = Quantity("in_avr", Unit.NONE, "in AVR", "1 if the trunk entered the AVR", ())
AVR_IF_SWAPPED = Quantity(
    "avr_if_swapped",
    Unit.RATIO,
    "AVR if of the other kind",
    "The AVR if this trunk alone were of the other kind",
    _TRUNKS,
    "too few trunks",
)
