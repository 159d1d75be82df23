"""The Python API and its parts. The yardstick is always frangi on the DRIVE photograph."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, against_frangi, samples
from vesseltrace import analyze, load_model
from vesseltrace.analysis.result import measured, traced
from vesseltrace.analysis.stages import predict
from vesseltrace.data.images import read_photograph
from vesseltrace.landmarks.fov import find_fov


def parts(path: Path, folder: Path) -> dict[str, Callable[[], object]]:
    result, model = analyze(path), load_model("general")
    photograph, eye, fov = result.photograph, result.eye, result.segmentation.fov
    found = model.segment(photograph, fov)
    return {
        "from reading to the last file": lambda: analyze(path).save(folder),
        "reading and the FOV": lambda: find_fov(read_photograph(path)),
        "the general model": lambda: model.segment(photograph, fov),
        "landmarks, quality and shade": lambda: predict(photograph, found),
        "tracing": lambda: traced(eye.prediction, eye.facts),
        "measuring": lambda: measured(eye),
        "writing": lambda: result.save(folder),
    }


def rows() -> Iterator[Row]:
    for name in ("DRIVE", "HRF"):
        with TemporaryDirectory() as folder:
            for part, work in parts(samples(name)[4].image, Path(folder)).items():
                yield against_frangi(f"{name}: {part}", work)
