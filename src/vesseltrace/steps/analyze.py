"""`analyze` in shards, for a cluster.

The study is no rule's output, since Snakemake deletes a job's outputs before it starts.
"""

from collections import Counter
from itertools import islice
from pathlib import Path

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.on_disk.spool import Spool
from vesseltrace.study.batch import analyze_files, planned
from vesseltrace.study.pool import run_tasks
from vesseltrace.study.tables import write_tables
from vesseltrace.study.tasks import Task
from vesseltrace.tuning import tune_process


def plan(
    photographs: list[Path],
    model: Path,
    sheet: Path | None,
    lean: bool,
    study: Path,
    turn: str,
    out: Path,
) -> None:
    """`turn` changes whenever the study has work to do, and so makes Snakemake plan anew.

    `out` gets a line of JSON for each task, so that a shard parses only its own.
    """
    with planned(photographs, study, model, sheet, lean) as whole:
        lines = (stored.to_json(task, indent=None) for task in whole.pending())
        with out.open("w", encoding="ascii") as file:
            file.writelines(lines)


def shard(plan: Path, number: int, shards: int, out: Path) -> None:
    tune_process()
    with plan.open("rb") as file:
        tasks = Spool(stored.load(Task, plan, line) for line in islice(file, number, None, shards))
    run_tasks(Spool(task for task in tasks if not task.is_done()), jobs=1)
    with out.open("w", encoding="utf-8") as file:
        file.writelines(f"{task.folder.name}\n" for task in tasks)


def merge(study: Path, out: Path) -> None:
    counts = Counter(write_tables(study).values())
    out.write_text("".join(f"{count} {status}\n" for status, count in counts.items()))


def example(state: str, out: Path) -> None:
    """scikit-image's CC0 photograph of a healthy left eye."""
    from importlib.resources import files

    counts = analyze_files(str(files("skimage.data") / "retina.jpg"), out, jobs=1)
    if counts["failed"]:
        raise InputError(f"the example failed: {(out / 'summary.csv').read_text()}")
