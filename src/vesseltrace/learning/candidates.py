"""The points of the selection grid."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vesseltrace.crf.pairwise import Normalisation

if TYPE_CHECKING:  # the Snakefile reads this module, and shouldn't wait for numba
    from vesseltrace.features.preprocess import Preprocessing


@dataclass(frozen=True)
class Scale:
    """Preprocessing other than the configuration's."""

    zoom: float  # the working size, as a share of the configured diameter
    background_window: int  # in working pixels

    @property
    def slug(self) -> str:
        return f"{float(self.zoom)},{self.background_window}"

    @classmethod
    def from_slug(cls, slug: str) -> "Scale":
        zoom, window = slug.split(",")
        return cls(float(zoom), int(window))


@dataclass(frozen=True)
class Tuning:
    """Settings that the paper fixes. A tuned candidate also has its operating point chosen."""

    position_bandwidth: float | None = None  # None is the median rule
    normalisation: Normalisation = "symmetric"
    vessel_weight: float = 1.0
    scale: Scale | None = None

    @property
    def slug(self) -> str:
        bandwidth = float(self.position_bandwidth) if self.position_bandwidth else "median"
        slug = f"{bandwidth},{self.normalisation},{float(self.vessel_weight)}"
        return f"{slug},{self.scale.slug}" if self.scale else slug

    @classmethod
    def from_slug(cls, slug: str) -> "Tuning":
        bandwidth, normalisation, weight, *scale = slug.split(",", 3)
        return cls(
            None if bandwidth == "median" else float(bandwidth),
            "none" if normalisation == "none" else "symmetric",
            float(weight),
            Scale.from_slug(*scale) if scale else None,
        )


@dataclass(frozen=True)
class Candidate:
    """The families of a CRF's two terms. It is at most one of local, plain and tuned."""

    unary: tuple[str, ...]
    pairwise: tuple[str, ...] = ()
    local: bool = False  # on four neighbours, and solved by a graph cut
    tuning: Tuning | None = None
    plain: bool = False  # by plain mean field, whatever the learner's own inference

    @property
    def families(self) -> list[str]:
        return sorted({*self.unary, *self.pairwise})

    @property
    def scale(self) -> Scale | None:
        return self.tuning.scale if self.tuning else None

    def preprocessing(self, configured: "Preprocessing") -> "Preprocessing":
        if (scale := self.scale) is None:
            return configured
        diameter = configured.diameter * scale.zoom
        return replace(configured, diameter=diameter, background_window=scale.background_window)

    @property
    def slug(self) -> str:
        """Its path among the results, such as `dense/gabor+line/zana`."""
        if self.tuning:
            kind = f"tuned,{self.tuning.slug}"
        else:
            kind = "local" if self.local else "plain" if self.plain else "dense"
        lists = ("+".join(sorted(families)) or "none" for families in (self.unary, self.pairwise))
        return "/".join([kind, *lists])

    @classmethod
    def from_slug(cls, slug: str) -> "Candidate":
        head, *lists = slug.split("/")
        unary, pairwise = (() if names == "none" else tuple(names.split("+")) for names in lists)
        kind, _, settings = head.partition(",")
        tuning = Tuning.from_slug(settings) if kind == "tuned" else None
        return cls(unary, pairwise, kind == "local", tuning, kind == "plain")


@dataclass(frozen=True)
class Trial:
    """A candidate at one C, with its mean scores on the validation images."""

    slug: str
    c: float
    offset: float
    se: float
    sp: float
    f1: float

    @property
    def candidate(self) -> Candidate:
        return Candidate.from_slug(self.slug)
