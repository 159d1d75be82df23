"""Planning and the tables, in synthetic lean studies of growing size, with a sheet.

The largest needs 3 GB of disk.
One eye is real: the CC0 photograph, at 1411 pixels. The rest are copies of its record with other
names and numbers; their photographs are empty files, and they have no stored state.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Row
from vesseltrace import analyze_files
from vesseltrace.study.headlines import HEADLINES
from vesseltrace.study.records import read_record, stamp, write_record
from vesseltrace.study.sheet import Description

SIZES = json.loads(os.environ.get("VESSELTRACE_SIZES", "[2000, 20000, 200000]"))
PROGRAM = """
import os
from pathlib import Path
from vesseltrace.segmentation.models import model_path
from vesseltrace.study.batch import analyze_files, plan_study, write_tables
photographs, sheet = [Path("biobank")], Path("sheet.csv")
study, model, started = Path("study"), model_path("general").resolve(), os.times()
{}
peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(os.times().user - started.user, os.times().system - started.system, int(peak) / 1024)
"""
PLAN = "pending = plan_study(photographs, {}, model, sheet, lean=True).pending(); assert {}"
STEPS = {
    "planning a first run": PLAN.format("Path('new')", "pending"),
    "planning a rerun": PLAN.format("study", "not pending"),
    "the tables and the page": "write_tables(study)",
    "a whole idle analyze": "analyze_files(photographs, study, sheet=sheet, lean=True)",
}
AFTER_A_MOVE = "photographs = [Path('moved')]; " + PLAN.format("study", "pending")


def grow(home: Path, first: int, count: int) -> None:
    """Make `home/study` hold `count` eyes, of which it has `first`, with their sheet."""
    study, photographs, sheet = home / "study", home / "biobank", home / "sheet.csv"
    if not first:
        analyze_files(str(files("skimage.data") / "retina.jpg"), study, lean=True, jobs=1)
        photographs.mkdir()
        sheet.write_text("image,site,age\n")
    real, rng = read_record(study / "retina"), np.random.default_rng(first)
    varied = [name for line in HEADLINES for name in (line.column, line.error)]
    values = {name: value for name in varied if (value := real.measurements.get(name))}
    with sheet.open("a") as rows:
        for number in range(max(first, 1), count):
            photograph = photographs / f"{1_000_000 + number // 2}_{'LR'[number % 2]}.png"
            photograph.touch()
            own = {"site": f"site {number % 5}", "age": str(40 + number % 41)}
            rows.write(",".join([photograph.name, *own.values()]) + "\n")
            drawn = rng.lognormal(0, 0.08, len(values)) * list(values.values())
            record = replace(
                real,
                source=str(photograph),
                shown=f"biobank/{photograph.name}",
                relative=f"../biobank/{photograph.name}",
                stamp=stamp(photograph),
                description=Description(own=own, sheet=str(sheet)),
                measurements=real.measurements | dict(zip(values, drawn.tolist(), strict=True)),
                files={},
            )
            write_record(record, study / photograph.stem)


def steps(home: Path, count: int) -> Iterator[Row]:
    """Each in a process of its own, for its peak memory. The tables are written from cold."""
    (home / "study/.work/listing.jsonl").unlink(missing_ok=True)
    for name, code in STEPS.items():
        yield measured(name, code, home, count)
    moved = (home / "biobank").rename(home / "moved")
    try:
        yield measured("planning after a move", AFTER_A_MOVE, home, count)
    finally:
        moved.rename(home / "biobank")


def measured(name: str, code: str, home: Path, count: int) -> Row:
    command = [sys.executable, "-c", PROGRAM.format(code)]
    user, system, peak = map(float, subprocess.check_output(command, cwd=home).split())
    return {
        "what": name,
        "photographs": count,
        "CPU s": user + system,
        "ms each": 1e3 * (user + system) / count,
        "of which system": 1e3 * system / count,  # it rises once files no longer stay in its cache
        "MB": peak,
    }


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for first, count in zip([0, *SIZES], SIZES, strict=False):
            grow(Path(folder).resolve(), first, count)
            yield from steps(Path(folder), count)
