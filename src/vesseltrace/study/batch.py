"""A study's photographs, on all cores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from filelock import FileLock, Timeout
from joblib import Parallel, cpu_count, delayed, parallel_config
from rich.console import Console
from rich.progress import track

from vesseltrace.errors import InputError
from vesseltrace.files import atomic
from vesseltrace.segmentation.models import load_model, model_path
from vesseltrace.study.inputs import find_inputs
from vesseltrace.study.plan import OWN_FILES, Task, plan_tasks
from vesseltrace.study.summary import FIRST_COLUMNS, write_summary

StrPath = str | PathLike[str]
IMAGES_A_WORKER = 3  # starting a process takes about as long as this many photographs


def analyze_files(
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    model: str | Path = "general",
    sheet: StrPath | None = None,
    jobs: int | None = None,
    progress: bool = False,
) -> Counter[str]:
    """What `vesseltrace analyze` does. Returns how many photographs have each status."""
    given = [paths] if isinstance(paths, str | PathLike) else list(paths)
    out, model = Path(out), model_path(model).resolve()
    inputs = find_inputs([Path(path) for path in given], out, Path(sheet) if sheet else None)
    _refuse_to_overwrite(out)
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / ".lock", timeout=0):
            tasks = plan_tasks(inputs, out.resolve(), model)
            run_tasks(tasks, jobs or cpu_count(), progress)
            with atomic(out / "summary.csv") as csv, atomic(out / "index.html") as page:
                return write_summary(tasks, csv, page)
    except Timeout:
        raise InputError(f"{out}: another run is using this folder") from None


def run_tasks(tasks: Sequence[Task], jobs: int, progress: bool = False) -> None:
    pending = [task for task in tasks if not task.is_done()]
    if not pending:
        return
    load_model(pending[0].model)  # a bad model is one error, not one for each photograph
    console = Console(stderr=True)
    workers = max(1, min(jobs, len(pending) // IMAGES_A_WORKER))
    with parallel_config("loky", inner_max_num_threads=1):
        pool = Parallel(workers, return_as="generator_unordered", batch_size=1)
        finished = pool(delayed(_run)(task, workers > 1) for task in pending)
        for _ in track(finished, "Analysing", len(pending), console=console, disable=not progress):
            pass


def _run(task: Task, one_thread: bool) -> None:
    import cv2

    from vesseltrace.study.worker import run_task

    if one_thread:
        cv2.setNumThreads(1)
    run_task(task)


def _refuse_to_overwrite(out: Path) -> None:
    marks = (",".join(FIRST_COLUMNS).encode(), b'name="generator" content="vesseltrace"')
    for name, mark in zip(OWN_FILES, marks, strict=True):
        if (out / name).exists():
            with (out / name).open("rb") as file:
                if mark not in file.read(400):
                    raise InputError(
                        f"{out / name}: not as vesseltrace wrote it, so it won't be overwritten; "
                        "move it or choose another --out"
                    )
