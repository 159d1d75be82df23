"""Running tasks on several cores. A worker that dies costs one photograph at the most."""

import gc
import os
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from rich.console import Console
from rich.progress import track

from vesseltrace.on_disk.spool import Spool
from vesseltrace.study.tasks import Task
from vesseltrace.threads import VARIABLES
from vesseltrace.tuning import tune_process

TASKS_A_WORKER = 3  # starting a process takes about as long as this many photographs
QUEUED_A_WORKER = 2  # so that none waits; each of them is a suspect if a worker dies
WATCH_SECONDS = 0.2  # a worker outlives its parent by less than one photograph
DIED = "its process died twice, perhaps for lack of memory"


def run_tasks(tasks: Spool[Task], jobs: int, progress: bool = False) -> None:
    if not tasks:
        return
    if photo := next((task.photo for task in tasks if task.photo), None):
        from vesseltrace.analysis.predicting import open_model

        open_model(photo.model.path)  # a bad model is one error, not one for each photograph
    workers = min(jobs, len(tasks) // TASKS_A_WORKER)
    with closing(_in_workers(tasks, workers) if workers > 1 else _here(tasks)) as finished:
        console = Console(stderr=True)
        for _ in track(finished, "Analysing", len(tasks), console=console, disable=not progress):
            pass


def worker_pool(workers: int) -> Any:
    """An executor whose processes use one thread each, and end with this one."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        workers,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env=dict.fromkeys(VARIABLES, "1"),
    )


def _here(tasks: Iterable[Task]) -> Generator[Task, None, None]:
    for task in tasks:
        _run(task)
        yield task


def _in_workers(tasks: Iterable[Task], workers: int) -> Generator[Task, None, None]:
    """When a worker dies, the tasks under way are tried one at a time, to find the cause."""
    from vesseltrace.study.worker import record_failure

    waiting = iter(tasks)
    while cut_off := (yield from _until_one_dies(waiting, workers, QUEUED_A_WORKER * workers)):
        for suspect in cut_off:
            if (yield from _until_one_dies(iter([suspect]), workers=1, queued=1)):
                record_failure(suspect, DIED)
                yield suspect


def _until_one_dies(
    waiting: Iterator[Task], workers: int, queued: int
) -> Generator[Task, None, list[Task]]:
    """Take tasks from `waiting` and yield those finished. Returns those that a death cut off."""
    pool = worker_pool(workers)
    running: dict[Future[None], Task] = {}
    unsent: list[Task] = []
    try:
        while (unsent := list(islice(waiting, queued - len(running)))) or running:
            while unsent:
                future = pool.submit(_run, unsent[0])
                running[future] = unsent.pop(0)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                yield running.pop(future)
    except BrokenProcessPool:
        pass
    finally:
        pool.shutdown(kill_workers=bool(running))
    return [*running.values(), *unsent]


def _run(task: Task) -> None:
    from vesseltrace.study.worker import run_task

    run_task(task)
    gc.collect(1)  # a decoder's cycles may hold a whole photograph; old objects are passed over


def _start_worker(parent: int) -> None:
    tune_process()
    _follow(parent)


def _follow(parent: int) -> None:
    """End this worker with its parent, however that ends."""
    import psutil

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
