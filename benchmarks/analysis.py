"""The Python API and its parts. The yardstick is always frangi on the DRIVE photograph."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, against_frangi, samples
from vesseltrace import analyze
from vesseltrace.data.images import read_photograph
from vesseltrace.landmarks.fov import find_fov


def whole(path: Path, folder: str) -> None:
    analyze(path).save(folder)


def rows() -> Iterator[Row]:
    for name, target in (("DRIVE", "<= 1"), ("HRF", "<= 4")):
        path = samples(name)[4].image
        result = analyze(path)
        with TemporaryDirectory() as folder:
            yield against_frangi(
                f"{name}: reading to the last file", partial(whole, path, folder), target
            )
            for part, work in {
                "reading": partial(read_photograph, path),
                "FOV": partial(find_fov, result.photograph),
                "writing": partial(result.save, folder),
            }.items():
                yield against_frangi(f"{name}: {part}", work)
