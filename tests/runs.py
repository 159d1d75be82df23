"""Running the real command, on small data."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from vesseltrace.config import validate_config
from vesseltrace.data.synthetic import draw_eye

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "vesseltrace"]
TINY = {
    "families": ["line", "ridge"],
    "learner": {"c": [10, 1000]},
    "tuning": {
        "vessel_weights": [1.5],
        "position_bandwidths": [5],
        "normalisations": ["symmetric"],
        "pairwise": ["ridge"],
        "c": [1000],
        "zooms": [0.8],
        "background_windows": [],
    },
    "high_recall": {"components": 3, "samples": 3000},
    "demo": {"size": 192, "training": 3, "test": 2},
}
ONE_MODEL = {
    "methods": ["unary"],
    "selection": {"unary": ["line"]},
    "learner": {"c": [100]},
    "preprocess": {"diameter": 150},
}


def vesseltrace(*arguments, check=True, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )
    done.text = done.stdout + done.stderr
    assert not check or done.returncode == 0, done.text
    return done


def reproduce_arguments(folder, config, *arguments):
    (folder / "config.json").write_text(json.dumps(config))
    return ["reproduce", "--", "--configfile", "config.json", "--scheduler", "greedy", *arguments]


def reproduce(folder, config, *arguments, **options):
    return vesseltrace(*reproduce_arguments(folder, config, *arguments), cwd=folder, **options)


def merged(defaults, changes):
    if not isinstance(defaults, dict):
        return changes
    return defaults | {key: merged(defaults.get(key), value) for key, value in changes.items()}


def configured(changes):
    """The defaults with a user's changes, validated."""
    defaults = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    return validate_config(merged(defaults, changes))


def finished_jobs(text):
    """The first output of each job that a run finished."""
    return {
        line.split("] ", 1)[1] for line in text.splitlines() if line[:1] == "[" and "/" in line[:6]
    }


def tables(results):
    found = {path.name: path.read_text() for path in results.glob("*/tables/*.csv")}
    assert found
    return found


def write_drive(root, test_labels=True):
    """Synthetic images under DRIVE's names."""
    for number in (1, 2, 21, 22, 23):
        part, eye = "test" if number < 21 else "training", draw_eye(160, number)
        files = {
            f"images/{number:02}_{part}.tif": eye.photograph,
            f"mask/{number:02}_{part}_mask.gif": eye.fov,
        }
        if test_labels or part == "training":
            files[f"1st_manual/{number:02}_manual1.gif"] = eye.artery_vein.any(axis=2)
        if test_labels and part == "test":
            files[f"2nd_manual/{number:02}_manual2.gif"] = eye.second_opinion
        for name, pixels in files.items():
            save(pixels, root / part / name)
    return root


def save(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels * np.uint8(255) if pixels.dtype == bool else pixels).save(
        path, **options
    )
    return path
