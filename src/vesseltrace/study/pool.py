"""Running tasks on several cores. A worker that dies costs one photograph at the most."""

import os
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from typing import Any

from rich.console import Console
from rich.progress import track

from vesseltrace.study.tasks import Task
from vesseltrace.threads import VARIABLES
from vesseltrace.tuning import tune_process

TASKS_A_WORKER = 3  # starting a process takes about as long as this many photographs
QUEUED_A_WORKER = 2  # so that none waits; each of them is a suspect if a worker dies
WATCH_SECONDS = 0.2
DIED = "its process died twice, perhaps for lack of memory"


def run_tasks(tasks: Sequence[Task], jobs: int, progress: bool = False) -> None:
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


def _here(tasks: Sequence[Task]) -> Generator[Task, None, None]:
    for task in tasks:
        _run(task)
        yield task


def _in_workers(tasks: Sequence[Task], workers: int) -> Generator[Task, None, None]:
    """When a worker dies, the tasks under way are tried one at a time, to find the cause."""
    from vesseltrace.study.worker import record_failure

    waiting = deque(tasks)
    while waiting:
        suspects = yield from _until_one_dies(waiting, workers, QUEUED_A_WORKER * workers)
        while suspects:
            for culprit in (yield from _until_one_dies(suspects, workers=1, queued=1)):
                record_failure(culprit, DIED)
                yield culprit


def _until_one_dies(
    waiting: deque[Task], workers: int, queued: int
) -> Generator[Task, None, deque[Task]]:
    """Take tasks from `waiting` and yield those finished. Returns those that a death cut off."""
    pool = worker_pool(workers)
    running: dict[Future[None], Task] = {}
    try:
        while waiting or running:
            while waiting and len(running) < queued:
                future = pool.submit(_run, waiting[0])
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                yield running.pop(future)
    except BrokenProcessPool:
        pass
    finally:
        pool.shutdown(kill_workers=bool(running))
    return deque(running.values())


def _run(task: Task) -> None:
    from vesseltrace.study.worker import run_task

    run_task(task)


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
