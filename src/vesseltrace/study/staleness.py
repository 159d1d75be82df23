"""What each stage's result was made from, and so whether it must be made again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vesseltrace.code_hash import code_hash
from vesseltrace.eye.corrections import Edit
from vesseltrace.files import checksum, digest
from vesseltrace.study.sheet import Description

SHIPPED = Path(__file__).parents[1] / "models"


@dataclass(frozen=True)
class Model:
    path: Path
    checksum: str

    @classmethod
    def at(cls, path: Path) -> "Model":
        return cls(path, checksum(path))


@dataclass(frozen=True)
class Code:
    """Digests of the code that each stage can reach, and of the weights that it ships with."""

    predict: str
    masks: str
    trace: str
    measure: str


@cache
def current_code() -> Code:
    def reachable(*names: str, weights: str = "") -> str:
        roots = [f"vesseltrace.{name}".rpartition(".")[::2] for name in names]
        files = sorted(SHIPPED.glob(f"{weights}*")) if weights else []
        return digest([code_hash(*roots), *files])

    return Code(
        reachable(
            "analysis.predicting.predict_by_model",
            "analysis.predicting.open_model",
            "analysis.single.file_facts",
            "data.images.read_photograph",
            weights="landmarks",
        ),
        reachable("analysis.predicting.predict_with_masks", weights="tracer"),
        reachable("analysis.result.traced", weights="tracer"),
        reachable("analysis.result.measured"),
    )


def prediction_key(photograph: str, model: Model, description: Description, code: Code) -> str:
    """`photograph` is its checksum."""
    masks = code.masks if description.masks else ""
    return digest(
        [photograph, model.checksum, description.prediction_inputs(), code.predict, masks]
    )


def statements_key(description: Description, edits: Sequence[Edit]) -> str:
    return digest([repr(description.facts), description.prediction_inputs(), repr(tuple(edits))])


def fingerprint(prediction: str, statements: str, code: Code) -> str:
    return digest([prediction, statements, code.trace, code.measure])
