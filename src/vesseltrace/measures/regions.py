"""The parts of the retina that are measured on their own: rings and sectors about a landmark."""

from dataclasses import dataclass
from math import inf

from vesseltrace.eye.doubts import Basis

TEMPORAL, SUPERIOR, NASAL, INFERIOR = 0, 90, 180, 270  # bearings, in degrees
# The arcades leave the disc almost at a right angle to the axis, and must count as temporal.
TEMPORAL_SPREAD = 100


@dataclass(frozen=True, eq=False)
class Region:
    """About the disc, radii are in disc radii and the bearing 0 points at the fovea. About the
    fovea, radii are in millimetres and the bearing 0 is horizontal, away from the disc."""

    name: str
    label: str
    centre: Basis | None = Basis.DISC
    radii: tuple[float, float] = (0, inf)
    bearing: float = 0
    spread: float = 180  # degrees to either side of the bearing

    @property
    def rests_on(self) -> tuple[Basis, ...]:
        if self.centre is None:
            return ()
        if self.centre is Basis.DISC and self.spread == 180:
            return (Basis.DISC,)
        return (Basis.DISC, Basis.FOVEA)

    @property
    def bounded(self) -> bool:
        return self.radii[1] < inf


WHOLE = Region("whole", "", centre=None)
ZONE_B = Region("zone_b", "zone B", radii=(2, 3))
ZONE_C = Region("zone_c", "zone C", radii=(2, 5))
ZONES = (ZONE_B, ZONE_C)
ZONE_B_SIDES = tuple(
    Region(f"zone_b_{side}", f"{side} zone B", Basis.DISC, ZONE_B.radii, bearing, spread)
    for side, bearing, spread in (
        ("temporal", TEMPORAL, TEMPORAL_SPREAD),
        ("nasal", NASAL, 180 - TEMPORAL_SPREAD),
    )
)
HEMIFIELDS = tuple(
    Region(side, f"the {side} hemifield", bearing=bearing, spread=90)
    for side, bearing in (("superior", SUPERIOR), ("inferior", INFERIOR))
)
QUADRANTS = tuple(
    Region(name, f"the {name} quadrant", bearing=45 + 90 * turn, spread=45)
    for turn, name in enumerate(("superotemporal", "superonasal", "inferonasal", "inferotemporal"))
)
ETDRS = (
    Region("etdrs", "the ETDRS grid", Basis.FOVEA, (0, 3)),
    Region("etdrs_centre", "the ETDRS centre", Basis.FOVEA, (0, 0.5)),
    *(
        Region(
            f"etdrs_{ring}_{side}",
            f"the {ring} {side} ETDRS field",
            Basis.FOVEA,
            radii,
            bearing,
            45,
        )
        for ring, radii in (("inner", (0.5, 1.5)), ("outer", (1.5, 3)))
        for side, bearing in (
            ("temporal", TEMPORAL),
            ("superior", SUPERIOR),
            ("nasal", NASAL),
            ("inferior", INFERIOR),
        )
    ),
)
FIELDS = (WHOLE, *ZONES, *HEMIFIELDS, *QUADRANTS, *ETDRS)  # those with vessels' totals and means
REGIONS = (*FIELDS, *ZONE_B_SIDES)  # a field has the same index in both
