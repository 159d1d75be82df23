"""Keeping Snakemake itself idle while it waits for local jobs."""

from typing import Any


def stop_polling(workflow: Any) -> None:
    """Take the limit on jobs a second off a local run. It is there to spare a cluster's scheduler.

    With that limit, Snakemake 9 sets a timer whenever it wakes, also when a timer woke it. So each
    finished job adds a wake-up a second for good, and each works out all ready jobs' params again.
    No option turns the limit off.
    """
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
