"""`_added_columns.json`, which may have cells for every eye, read and written a piece at a time."""

import json
import re
from collections.abc import MutableMapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from pydantic import TypeAdapter

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.on_disk.keyed import DiskDict

# In the layout of `stored.to_json`, the first and the last line of one eye's cells.
EYE_START, EYE_END = re.compile(rb'  ".*": {\r?\n'), re.compile(rb"  },?\r?\n")
ENDING = "}\n}\n"  # of the cells, and of the document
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
    cells, rest = DiskDict[str, dict[str, str]](), list[bytes]()
    with path.open("rb") as lines:
        for line in lines:
            if EYE_START.fullmatch(line):
                inside = b"".join(takewhile(lambda line: not EYE_END.fullmatch(line), lines))
                cells.update(CELLS.validate_python(json.loads(b"{%b%b}}" % (line, inside))))
            else:
                rest.append(line)
    added = stored.load(AddedColumns, path, b"".join(rest))
    cells.update(added.cells)
    return replace(added, cells=cells)
