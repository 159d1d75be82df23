"""Giving each photograph a folder of its own, and knowing when that folder is up to date."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vesseltrace.data.layouts import image_name
from vesseltrace.files import checksum, digest
from vesseltrace.study.inputs import Input, folded
from vesseltrace.study.records import Record, read_record

OWN_FILES = ("summary.csv", "index.html")
MAX_NAME_BYTES = 200


@dataclass(frozen=True)
class Task:
    input: Input
    folder: Path
    model: Path
    recipe: str  # a digest of the model and the code

    def fingerprint(self, photograph_checksum: str) -> str:
        masks = [part for name, path in self.input.masks.items() for part in (name, path)]
        return digest([self.recipe, photograph_checksum, repr(self.input.numbers), *masks])

    def is_done(self) -> bool:
        """Failures are always tried again: their cause may lie outside the file."""
        record = read_record(self.folder)
        if record is None or record.status == "failed" or record.source != str(self.input.path):
            return False
        try:
            whole = all(
                (self.folder / n).stat().st_size == size for n, size in record.files.items()
            )
            return whole and record.fingerprint == self.fingerprint(checksum(self.input.path))
        except OSError:
            return False


def plan_tasks(inputs: Sequence[Input], out: Path, model: Path) -> list[Task]:
    """A folder is named after its photograph. Where that is taken, a hash of the path is added."""
    recipe = digest([model, package_digest()])
    names = [_plain_name(item.path) for item in inputs]
    uses = Counter(map(folded, [*names, *OWN_FILES]))
    tasks, taken = [], set()
    for item, name in zip(inputs, names, strict=True):
        record, hashed = read_record(out / name), f"{name}-{digest([str(item.path)])[:8]}"
        is_free = uses[folded(name)] == 1 and not os.path.lexists(out / name)
        is_mine = record is not None and _belongs(record, item) and folded(name) not in taken
        chosen = name if is_mine or (is_free and not (out / hashed).exists()) else hashed
        taken.add(folded(chosen))
        tasks.append(Task(item, out / chosen, model, recipe))
    return tasks


@cache
def package_digest() -> str:
    return digest(sorted(Path(__file__).parents[1].rglob("*.py")))


def _plain_name(path: Path) -> str:
    name = image_name(path).encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore")
    return re.sub(r"^\.+|[\\?]", "_", name) or "_"


def _belongs(record: Record, item: Input) -> bool:
    """Also where the study has been moved."""
    if record.source == str(item.path):
        return True
    moved = not Path(record.source).exists() and item.path.is_file()
    return moved and record.checksum == checksum(item.path)
