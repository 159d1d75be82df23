"""Set-up and annealed mean field, against pydensecrf on the same energy."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import Row, cpu_time, eye
from vesseltrace.arrays import Array
from vesseltrace.crf.energy import Engine, flatten, make_pairwise
from vesseltrace.crf.pairwise import Kernels
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import compute_family

CASES = (  # photograph, FOV diameter, θp, kernels, target
    ("DRIVE", 540, 239, 1, ">= 20"),
    ("DRIVE", 540, 5, 1, ">= 3"),
    ("DRIVE", 540, 239, 2, ""),
    ("HRF", 1850, 819, 1, ""),
    ("HRF", 1850, 5, 1, ""),
)


def solve(engine: Engine, fov: Array, unary: Array, features: Array, kernels: Kernels) -> Array:
    return make_pairwise(engine, fov, features, kernels).infer(unary, np.ones(len(features))) > 0


def rows() -> Iterator[Row]:
    for name, diameter, bandwidth, count, target in CASES:
        _, fov, band = preprocess(*eye(name), Preprocessing(diameter, 25))
        maps = flatten([compute_family(f, band, fov)[:1] for f in ("line", "saleh", "ridge")], fov)
        kernels = Kernels(bandwidth, (0.68, 0.4)[:count], "symmetric", 10)
        problem = (fov, 1.5 * maps[0] - 1.5, maps[1 : 1 + count].clip(-8, 8), kernels)
        ours, theirs = (partial(solve, engine, *problem) for engine in ("grid", "pydensecrf"))
        fast, slow = cpu_time(ours, 9), cpu_time(theirs, 3)
        yield {
            "pixels": int(fov.sum()),
            "θp": bandwidth,
            "kernels": count,
            "grid ms": 1e3 * fast,
            "pydensecrf ms": 1e3 * slow,
            "times faster": slow / fast,
            "target": target,
            "labels equal": (ours() == theirs()).mean(),
            "graph cut ms": 1e3 * cpu_time(partial(solve, "graph_cut", *problem), 3),
        }
