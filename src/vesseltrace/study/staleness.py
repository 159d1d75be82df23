"""What each stage's result was made from, and so whether it must be made again."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

from vesseltrace.code_hash import code_hash
from vesseltrace.eye.corrections import Edit
from vesseltrace.files import atomic, checksum, digest
from vesseltrace.study.sheet import Description

PACKAGE = Path(__file__).parents[1]
REMEMBERED = PACKAGE / "__pycache__" / "stages.json"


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
    """Parsing the package takes longer than a photograph does, so the answer is kept on disk."""
    sources = digest(sorted([*PACKAGE.rglob("*.py"), *_weights("landmarks"), *_weights("tracer")]))
    with suppress(OSError, ValueError, LookupError, TypeError):
        return Code(*json.loads(REMEMBERED.read_bytes())[sources])
    code = _parsed_code()
    with suppress(OSError), atomic(REMEMBERED) as partial:  # the install may be read-only
        partial.write_text(json.dumps({sources: astuple(code)}), encoding="ascii")
    return code


def _weights(name: str) -> list[Path]:
    return sorted((PACKAGE / "models").glob(f"{name}*"))


def _parsed_code() -> Code:
    def reachable(*names: str, weights: str = "") -> str:
        roots = [f"vesseltrace.{name}".rpartition(".")[::2] for name in names]
        return digest([code_hash(*roots), *(_weights(weights) if weights else [])])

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
