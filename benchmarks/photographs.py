"""The commands for a study. "Each further" leaves out the start, and includes the tables.

The photographs of 12 megapixels are HRF's, enlarged to 4288 by 2848 and saved as JPEG.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from benchmarks.commands import timed
from benchmarks.timing import Row, frangi_time, samples
from vesseltrace.data.images import read_photograph
from vesseltrace.export.pictures import write_picture

LARGE, LARGE_QUALITY = (4288, 2848), 95
COUNTS = {"DRIVE": 40, "HRF": 12, "12 megapixels": 12}
ANALYZE = ("analyze", "--jobs", 1, "--out")


def lay_out(home: Path) -> None:
    """A folder for each size."""
    for name, count in COUNTS.items():
        (home / name).mkdir()
        chosen = samples("HRF") if name != "DRIVE" else [*samples(name, "training"), *samples(name)]
        for sample in chosen[:count]:
            if name in ("DRIVE", "HRF"):
                shutil.copy(sample.image, home / name)
            else:
                large = cv2.resize(
                    read_photograph(sample.image), LARGE, None, 0, 0, cv2.INTER_CUBIC
                )
                write_picture(large, home / name / f"{sample.name}.jpg", LARGE_QUALITY)


def frangi_now() -> float:
    """A busy machine's speed drifts, so the yardstick is taken just before and after."""
    return frangi_time.__wrapped__()


def further(home: Path, name: str, *options: str) -> Iterator[Row]:
    what, out = " ".join((name, *options)), home / "studies" / "".join((name, *options))
    first = timed(f"{what}: one", home, *ANALYZE, f"{out}1", min((home / name).iterdir()), *options)
    before = frangi_now()
    whole = timed(f"{what}: {COUNTS[name]}", home, *ANALYZE, out, name, *options)
    seconds = (whole["CPU s"] - first["CPU s"]) / (COUNTS[name] - 1)
    eyes = [record.parent for record in out.glob("*/result.json")]
    sizes = [sum(file.stat().st_size for file in eye.iterdir()) / 1e3 for eye in eyes]
    yield from (first, whole)
    yield {
        "what": f"{what}: each further",
        "CPU s": seconds,
        "x frangi": 2 * seconds / (before + frangi_now()),
        "kB": sum(sizes) / len(sizes),
        "most kB": max(sizes),
        "files": len(list(eyes[0].iterdir())),
    }


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        home, one = Path(folder), samples("DRIVE")[0].image
        lay_out(home)
        yield {"what": "frangi", "CPU s": frangi_time()}
        yield timed("--help", home, "--help")
        cold = {"NUMBA_CACHE_DIR": f"{folder}/numba"}
        yield timed("the first photograph after installing", home, *ANALYZE, "a", one, **cold)
        timed("filling the usual cache", home, *ANALYZE, "b", one)
        for name in COUNTS:
            yield from further(home, name)
            yield from further(home, name, "--lean")
        yield timed("DRIVE: nothing to do", home, *ANALYZE, "studies/DRIVE", "DRIVE")
        yield timed("DRIVE: two workers", home, "analyze", "DRIVE", "--out", "c", "--jobs", 2)
        export = ("export", "studies/DRIVE--lean", "--jobs", 1, "--out")
        yield timed("DRIVE --lean: export the segments", home, *export, "d", "--table", "segments")
        (home / "c.json").write_text(json.dumps({"analyze": {"photographs": "DRIVE", "shards": 2}}))
        sharded = ("reproduce", "--", "analyze", "--configfile", "c.json")
        yield timed("DRIVE: the workflow's target, in two shards", home, *sharded)
