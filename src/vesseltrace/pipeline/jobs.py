"""The `params` and `resources` of a rule that calls a step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from vesseltrace.code_hash import Reference, code_hash
from vesseltrace.data.landmark_folders import LandmarkSample
from vesseltrace.data.samples import Sample
from vesseltrace.files import checksum, digest

Wildcards = Any
HEADROOM = 1.5  # on measured memory
SLOW_NODE = 4  # on measured time


@dataclass(frozen=True)
class ByContent:
    """A setting that holds paths. A job depends on what is in the files, not where or how old."""

    value: Sequence[Sample | LandmarkSample] | Path

    def fingerprint(self) -> str:
        if isinstance(self.value, Path):
            return _checksum(self.value)[:16]
        values = (value for sample in self.value for value in vars(sample).values())
        fields = (f for value in values for f in (value if isinstance(value, tuple) else [value]))
        # The demo's paths are relative: a rule makes those files, and Snakemake tracks them.
        return digest(
            _checksum(f) if isinstance(f, Path) and f.is_absolute() else str(f) for f in fields
        )


_checksum = cache(checksum)


def step(
    name: str,
    settings: Callable[[Wildcards], Mapping[str, Any]] = lambda wildcards: {},
    also: Callable[[Wildcards], Reference] | None = None,
    reads: Sequence[Path] = (),
) -> dict[str, Callable[..., str]]:
    """Call `vesseltrace.steps.<name>` with the settings, inputs and outputs as keywords.

    Snakemake reruns a job when `spec` changes; it doesn't track `call`, which takes the inputs.
    `also` names code that the step imports by name, and `reads` its files in the package.
    """
    module, function = f"vesseltrace.steps.{name}".rsplit(".", 1)

    def spec(wildcards: Wildcards) -> str:
        roots = [(module, function), *([also(wildcards)] if also else [])]
        tracked = {
            key: value.fingerprint() if isinstance(value, ByContent) else value
            for key, value in settings(wildcards).items()
        }
        code = digest([code_hash(*roots), *reads])
        return to_json({"step": name, "code": code, "settings": tracked}).decode()

    def call(wildcards: Wildcards, input: Any, output: Any, threads: int) -> str:
        arguments = {
            key: value.value if isinstance(value, ByContent) else value
            for key, value in settings(wildcards).items()
        }
        inputs = {key: value for key, value in input.items() if value}
        job = {
            "arguments": arguments | inputs,
            "inputs": list(input),
            "outputs": dict(output.items()),
            "threads": threads,
        }
        return to_json(job).decode()

    return {"spec": spec, "call": call}


def templates(*pages: str) -> list[Path]:
    """The package's files behind a page, for `step`'s `reads`."""
    package = Path(__file__).parents[1]
    return [*(package / page for page in pages), package / "export" / "base.css"]


def needs(
    mb: tuple[float, float], seconds: tuple[float, float], size: Callable[[Wildcards], float]
) -> dict[str, Callable[..., int]]:
    """Each pair is measured as (fixed, for one unit of `size`). A retry asks for a multiple."""

    def mem_mb(wildcards: Wildcards, attempt: int) -> int:
        return ceil(HEADROOM * (mb[0] + mb[1] * size(wildcards))) * attempt

    def runtime(wildcards: Wildcards, attempt: int) -> int:
        return (2 + ceil(SLOW_NODE * (seconds[0] + seconds[1] * size(wildcards)) / 60)) * attempt

    return {"mem_mb": mem_mb, "runtime": runtime}
