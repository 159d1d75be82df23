"""`analyze` in shards, for a cluster."""

from dataclasses import dataclass
from pathlib import Path

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.study.batch import analyze_files, run_tasks
from vesseltrace.study.inputs import find_inputs
from vesseltrace.study.plan import Task, plan_tasks
from vesseltrace.study.summary import write_summary


@dataclass(frozen=True)
class Plan:
    tasks: list[Task]


def plan(
    photographs: list[Path], model: Path, sheet: Path | None, results: Path, state: str, out: Path
) -> None:
    """`state` stands for the inputs and the code, so that a change of either plans anew."""
    inputs = find_inputs(photographs, results, sheet)
    stored.save(Plan(plan_tasks(inputs, results / "analysis", model)), out)


def shard(plan: Path, number: int, shards: int, out: Path) -> None:
    tasks = stored.load(Plan, plan).tasks[number::shards]
    run_tasks(tasks, jobs=1)
    out.write_text("".join(f"{task.folder.name}\n" for task in tasks), encoding="utf-8")


def merge(plan: Path, csv: Path, page: Path) -> None:
    print(dict(write_summary(stored.load(Plan, plan).tasks, csv, page)))


def example(state: str, out: Path) -> None:
    """scikit-image's CC0 photograph of a healthy left eye."""
    from importlib.resources import files

    counts = analyze_files(str(files("skimage.data") / "retina.jpg"), out, jobs=1)
    if counts["failed"]:
        raise InputError(f"the example failed: {(out / 'summary.csv').read_text()}")
