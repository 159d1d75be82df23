"""`_added_columns.json`, which may have cells for every eye, read and written a piece at a time."""

import json
import re
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from pathlib import Path

from pydantic import TypeAdapter

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.on_disk.keyed import DiskDict

# In the layout of `stored.to_json`, the first and the last line of one eye's cells.
EYE_START, EYE_END = re.compile(rb'  ".*": {\r?\n'), re.compile(rb"  },?\r?\n")
ENDING = "}\n}\n"  # of the cells, and of the document
EYES_A_PIECE = 128  # are parsed together, which is quicker
CELLS = TypeAdapter(dict[str, dict[str, str]])


@dataclass(frozen=True)
class AddedColumns:
    names: tuple[str, ...] = ()
    # By folder, then by name.
    cells: MutableMapping[str, dict[str, str]] = field(default_factory=dict)


def save_added(added: AddedColumns, path: Path) -> None:
    """The file is what `stored.save` would write."""
    with path.open("w", encoding="utf-8") as file:
        file.write(stored.to_json(AddedColumns(added.names)).removesuffix(ENDING))
        comma = ""
        for folder, cells in added.cells.items():
            indented = json.dumps(cells, indent=1).replace("\n", "\n  ")
            file.write(f"{comma}\n  {json.dumps(folder)}: {indented}")
            comma = ","
        file.write(f"\n {ENDING}" if comma else ENDING)


def load_added(path: Path) -> AddedColumns:
    """A file in another layout is read whole, as is a damaged one for its message."""
    try:
        return _load_by_eye(path)
    except (InputError, OSError, ValueError):
        added = stored.load(AddedColumns, path)
        return replace(added, cells=DiskDict(added.cells.items()))


def _load_by_eye(path: Path) -> AddedColumns:
    rest = list[bytes]()
    with path.open("rb") as lines:
        cells = DiskDict(_cells_in(_eyes_in(lines, rest)))
    added = stored.load(AddedColumns, path, b"".join(rest))
    cells.update(added.cells)
    return replace(added, cells=cells)


def _eyes_in(lines: Iterator[bytes], rest: list[bytes]) -> Iterator[bytes]:
    """The text of each eye's entry. Other lines are added to `rest`."""
    for line in lines:
        if EYE_START.fullmatch(line):
            inside = takewhile(lambda line: not EYE_END.fullmatch(line), lines)
            yield b"".join([line, *inside, b"}"])
        else:
            rest.append(line)


def _cells_in(eyes: Iterator[bytes]) -> Iterator[tuple[str, dict[str, str]]]:
    while entries := b",".join(islice(eyes, EYES_A_PIECE)):
        yield from CELLS.validate_python(json.loads(b"{%b}" % entries)).items()
