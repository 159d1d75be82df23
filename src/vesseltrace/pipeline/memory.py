"""Keeping the jobs that run side by side on one machine within its memory."""

import io
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any

import psutil

# Where the control groups of version 2 and of version 1 keep a group's limit.
LIMIT_FILES = (("sys/fs/cgroup", "memory.max"), ("sys/fs/cgroup/memory", "memory.limit_in_bytes"))


def limit_local_memory(workflow: Any) -> None:
    """Snakemake heeds the rules' `mem_mb` only under a total, and by itself it sets none.

    A total from `--resources` stands. A cluster places jobs itself.
    """
    is_given = any(name in workflow.global_resources for name in ("mem", "mem_mb", "mem_mib"))
    if workflow.is_main_process and not is_given and _is_local(workflow):
        workflow.register_resource("mem_mb", available_mb())


def _is_local(workflow: Any) -> bool:
    if workflow.nodes is None:  # every cluster needs `--jobs`, but a local run may have it too
        return True
    # While the Snakefile is read, the workflow doesn't know its executor yet.
    from snakemake.cli import parse_args

    with redirect_stderr(io.StringIO()), suppress(SystemExit):  # under the API, argv is another's
        return parse_args(sys.argv[1:])[1].executor in (None, "local")
    return False


def available_mb(root: Path = Path("/")) -> int:
    """The free memory, or less inside a container or a cluster's allocation."""
    return min([psutil.virtual_memory().available, *_group_limits(root)]) // 10**6


def _group_limits(root: Path) -> Iterator[int]:
    """In bytes, of this process's control groups on Linux and of the groups above them."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, file = LIMIT_FILES[bool(controllers)]
        group = Path(name.lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # absent, or "max"
                yield int((root / mount / folder / file).read_text())
