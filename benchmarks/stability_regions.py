"""The ICC(2,1) of the long table's values between two photographs of one eye, on the reporting half
of REPEATS: the median over the kinds of vessel and the regions of each family."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks.repeats import icc, pairs, shown
from benchmarks.timing import Row
from vesseltrace.measures import regions
from vesseltrace.measures.declared import REGIONAL

FAMILIES = {
    "Whole": (regions.WHOLE,),
    "Zone B": (regions.ZONE_B,),
    "Its sides": regions.ZONE_B_SIDES,
    "Zone C": (regions.ZONE_C,),
    "Hemifields": regions.HEMIFIELDS,
    "Quadrants": regions.QUADRANTS,
    "ETDRS grid": regions.ETDRS[:1],
    "Its fields": regions.ETDRS[1:],
}


def rows() -> Iterator[Row]:
    takes = [[[row["value"] for row in take.regions] for take in two] for two in pairs("reporting")]
    family = {region: name for name, members in FAMILIES.items() for region in members}
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (quantity, region, _), values in zip(REGIONAL, np.array(takes, float).T, strict=True):
        if not np.isnan(agreement := icc(values.T)):
            found[quantity.name][family[region]].append(agreement)
    for name, iccs in found.items():
        medians = {of: shown(np.median(iccs[of])) if of in iccs else "" for of in FAMILIES}
        yield {"Quantity": f"`{name}`"} | medians
