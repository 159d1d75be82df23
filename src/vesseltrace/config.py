"""The workflow's settings. Their defaults and meanings are in config/config.yaml."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from vesseltrace.errors import InputError


def _known_family(name: str) -> str:
    modules = (Path(__file__).parent / "features" / "families").glob("[!_]*.py")
    known = sorted([module.stem for module in modules] + ["network"])
    if name not in known:
        raise ValueError(f"no feature family {name!r}; there are {', '.join(known)}")
    return name


def _as_list(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def _odd(value: int) -> int:
    if value % 2 == 0:
        raise ValueError("must be odd")
    return value


Method = Literal["unary", "local_crf", "dense_crf", "dense_crf_tuned", "high_recall", "network"]
Share = Annotated[float, Field(gt=0, lt=1)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Calibre = Annotated[float, Field(ge=2, le=14)]
Views = Literal[1, 2, 4]
Diameter = Annotated[float, Field(ge=64, le=2000)]
Bandwidth = Annotated[float, Field(ge=1)]
Window = Annotated[int, Field(ge=3, le=255), AfterValidator(_odd)]
Zoom = Annotated[float, Field(ge=0.25, le=4)]
Filled = Field(min_length=1)
Family = Annotated[str, AfterValidator(_known_family)]
Families = Annotated[list[Family], Filled, BeforeValidator(_as_list), AfterValidator(_distinct)]
AbsolutePath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
Paths = Annotated[list[AbsolutePath], BeforeValidator(_as_list)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Preprocess(Section):
    diameter: Diameter
    background_window: Window
    relative: bool | None


class Learner(Section):
    engine: Literal["grid", "pydensecrf"]
    inference: Literal["annealed", "plain"]
    steps: PositiveInt
    solver: Literal["clarabel", "cvxpy"]
    bias: PositiveFloat
    c: Annotated[list[PositiveFloat], Filled]
    tolerance: Share
    max_iterations: PositiveInt


class Selection(Section):
    unary: Families | None
    pairwise: Families | None
    min_gain: Annotated[float, Field(ge=0, lt=1)]
    thinning: Annotated[int, Field(ge=1, le=8)]


class Tuning(Section):
    c: Annotated[list[PositiveFloat], Filled]
    vessel_weights: Annotated[list[PositiveFloat], Filled]
    position_bandwidths: Annotated[list[Bandwidth | None], Filled]
    normalisations: Annotated[list[Literal["symmetric", "none"]], Filled]
    pairwise: Families
    zooms: Annotated[list[Zoom], BeforeValidator(_as_list)]
    background_windows: Annotated[list[Window], BeforeValidator(_as_list)]


class HighRecall(Section):
    components: PositiveInt
    samples: PositiveInt
    recall: Share


class Recipe(Section):
    steps: PositiveInt
    batch: Annotated[int, Field(ge=2)]
    patch: Annotated[int, Field(ge=32, multiple_of=16)]
    learning_rate: PositiveFloat
    other_cameras: Fraction
    margin: Annotated[float, Field(ge=0, le=0.5)]
    narrow_fields: Fraction
    uneven_red: Fraction
    kind_weight: NonNegativeFloat


class Round(Section):
    photographs: PositiveInt | None
    steps: PositiveInt
    narrow_fields: Fraction
    uneven_red: Fraction


class Coarse(Section):
    recipe: Recipe
    calibre: Calibre
    labelled_calibres: Annotated[list[Calibre], Filled, AfterValidator(_distinct)]
    views: Views
    fine_views: Views


class SelfTaught(Coarse):
    rounds: list[Round]
    labelled_share: Share


class Network(Section):
    recipe: Recipe
    validation_share: Share
    diameters: Annotated[list[Diameter], Filled, AfterValidator(_distinct)]
    views: Views


class OwnNetwork(Network):
    start: Literal["general"] | AbsolutePath | None
    coarse: Coarse
    crf_min_gain: NonNegativeFloat


class General(Network):
    data: Paths
    more_data: Paths
    validation: AbsolutePath | None
    working_diameters: Annotated[list[Diameter], Filled]
    coarse: SelfTaught


class Landmarks(Section):
    data: Paths
    rounds: Annotated[list[PositiveInt], Filled, BeforeValidator(_as_list)]
    batch: Annotated[int, Field(ge=2)]
    learning_rate: PositiveFloat


class Analyze(Section):
    photographs: Paths
    model: str
    sheet: AbsolutePath | None
    lean: bool
    shards: PositiveInt


class Demo(Section):
    size: Annotated[int, Field(ge=128, le=2000)]
    training: Annotated[int, Field(ge=2, le=50)]
    test: Annotated[int, Field(ge=1, le=49)]


class Config(Section):
    data: Paths
    av: Paths
    out: AbsolutePath
    seed: NonNegativeInt
    validation_share: Share
    methods: Annotated[list[Method], Filled, BeforeValidator(_as_list), AfterValidator(_distinct)]
    preprocess: Preprocess
    families: Families
    learner: Learner
    selection: Selection
    tuning: Tuning
    high_recall: HighRecall
    network: OwnNetwork
    general: General
    landmarks: Landmarks
    analyze: Analyze
    demo: Demo

    @model_validator(mode="after")
    def _labels_need_photographs(self) -> Self:
        if self.av and not (self.data or self.general.data):
            raise ValueError("av is given without data")
        return self


def validate_config(values: Mapping[str, Any]) -> Config:
    """Relative paths start at the current folder."""
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = "\n".join(_describe(problem, values) for problem in error.errors())
        raise InputError(f"the configuration is not valid:\n{problems}") from None


def _describe(problem: Any, values: Mapping[str, Any]) -> str:
    where, message = problem["loc"], problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        for key in where[:-1]:
            values = values[key]
        meant = get_close_matches(where[-1].lower(), [str(k) for k in values if k != where[-1]], 1)
        message = "unknown key" + (f"; did you mean {meant[0]!r}?" if meant else "")
    return f"  {'.'.join(map(str, where)) or 'config'}: {message}"
