"""Run one job: `python -m vesseltrace.steps SPEC RECORD`, with the call as JSON on stdin.

Outputs are written under temporary names and renamed together. RECORD says what made them.
"""

import gc
import json
import logging
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from pydantic import validate_call

from vesseltrace import __version__
from vesseltrace.damage import set_aside_damaged
from vesseltrace.errors import InputError
from vesseltrace.files import atomic
from vesseltrace.threads import limit_threads


def main() -> None:
    """Import the step, check its arguments against its annotations, and call it."""
    started = time.monotonic()
    spec, record, call = json.loads(sys.argv[1]), Path(sys.argv[2]), json.load(sys.stdin)
    limit_threads(call["threads"])
    os.environ["MPLBACKEND"] = "agg"
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("vesseltrace").setLevel(logging.INFO)
    module, function = f"vesseltrace.steps.{spec['step']}".rsplit(".", 1)
    gc.disable()  # imports make many objects and no garbage
    step = validate_call(getattr(import_module(module), function))
    gc.freeze()
    gc.enable()
    with _naming_damaged(call["inputs"]), ExitStack() as renames:
        partial_record = renames.enter_context(atomic(record))
        outputs = {
            name: renames.enter_context(atomic(Path(path)))
            for name, path in call["outputs"].items()
        }
        step(**call["arguments"], **outputs)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        made = {
            "outputs": list(call["outputs"].values()),
            "vesseltrace": __version__,
            "seconds": round(time.monotonic() - started, 2),
            "cpu_seconds": round(time.process_time(), 2),
            "peak_mb": round(peak / (2**20 if sys.platform == "darwin" else 2**10)),
        }
        partial_record.write_text(json.dumps(spec | made, indent=1))


@contextmanager
def _naming_damaged(inputs: list[str]) -> Iterator[None]:
    """Damage inside an archive shows only on reading it, as an error that names no file."""
    try:
        yield
    except Exception:
        archives = (Path(path).absolute() for path in inputs if path.endswith(".npz"))
        if damaged := set_aside_damaged(archives, read_all=True):
            names = ", ".join(map(str, damaged))
            raise InputError(f"{names}: damaged; the same command now makes it again") from None
        raise


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(f"error: {error}")
    gc.freeze()  # or Python would search all that was imported for garbage, just to exit
