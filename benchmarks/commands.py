"""Whole commands: CPU time, time by the clock, and the largest process's memory."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row

COMMAND = [sys.executable, "-m", "vesseltrace"]
# A child's peak memory starts from its parent's, so a small process stands between.
GO_BETWEEN = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print([status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024])
"""


def timed(what: str, folder: Path, *arguments: object, **environment: str) -> Row:
    started = time.perf_counter()
    command = [sys.executable, "-c", GO_BETWEEN, *COMMAND, *map(str, arguments)]
    answer = subprocess.check_output(command, cwd=folder, env=os.environ | environment)
    status, seconds, megabytes = json.loads(answer)
    if status:
        sys.exit(f"failed: {arguments}")
    return {"what": what, "CPU s": seconds, "s": time.perf_counter() - started, "MB": megabytes}


def rows() -> Iterator[Row]:
    """The papers' workflow. The suite `photographs` has the commands for a study."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield timed("workflow: the demo", folder, "reproduce")
        yield timed("workflow: the demo, nothing to do", folder, "reproduce")
        (folder / "results/demo/report.html").unlink()
        yield timed("workflow: the demo's report alone", folder, "reproduce")
        yield timed(
            "inspect a model",
            folder,
            "inspect",
            "results/demo/models/dense_crf.json",
            "--out",
            "m.png",
        )
