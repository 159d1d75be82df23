"""Which photograph each row of a study's sheet means."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

from vesseltrace.data.layouts import image_name
from vesseltrace.data.sheets import Row
from vesseltrace.on_disk.keyed import DiskDict
from vesseltrace.on_disk.spool import Spool
from vesseltrace.study.sheet import folded, real_path


def match_rows(rows: Spool[Row], *groups: Collection[Path]) -> DiskDict[Path, Row]:
    """Match each row to a photograph, of the first group that has one of its name."""
    lengths = {_ending(_name(row)).count("/") + 1 for row in rows}
    indices = [_index_by_ending(paths, lengths) for paths in groups if rows]
    matched, real_folder = DiskDict[Path, Row](), lru_cache(real_path)
    for row in rows:
        name = _name(row)
        typed, ending = row.sheet.parent / name, _ending(name)
        beside = real_folder(typed.parent) / typed.name  # its `source_path`
        if any(beside in paths for paths in groups):
            meant = [beside]
        else:
            meant = next((paths for index in indices if (paths := index.get(ending))), [])
        if not meant:
            raise row.error(f"{name} is none of the photographs")
        if len(meant) > 1:
            raise row.error(f"{name} could be {meant[0]} or {meant[1]}; give its folder too")
        other = matched.setdefault(meant[0], row)
        if (other.cells, other.own) != (row.cells, row.own):
            raise row.error(f"{name} is also on line {other.line}")
    return matched


def _name(row: Row) -> str:
    return row.cells["image"].replace("\\", "/")


def _ending(name: str) -> str:
    return folded(name.removeprefix("./"))


def _index_by_ending(paths: Iterable[Path], lengths: set[int]) -> DiskDict[str, list[Path]]:
    """A row may name its photograph by any end of its path, or without the file's ending.

    Only ends of these `lengths`, in parts, are indexed. Two paths show that one is ambiguous.
    """
    index = DiskDict[str, list[Path]]()
    for path in paths:
        endings = ["/".join(path.parts[-count:]) for count in lengths if count < len(path.parts)]
        for ending in {*map(folded, (*endings, image_name(path)))}:
            if (alike := index.setdefault(ending, [path])) != [path] and len(alike) == 1:
                index[ending] = [*alike, path]
    return index
