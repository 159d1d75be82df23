"""Which folder is a photograph's: the one that it had, even before a move, or a new one."""

import os
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pathvalidate import sanitize_filename

from vesseltrace.data.layouts import image_name
from vesseltrace.eye.state_file import STATE_FILE
from vesseltrace.files import checksum, digest
from vesseltrace.on_disk.keyed import DiskDict, DiskSet, repeated
from vesseltrace.on_disk.spool import Spool
from vesseltrace.study.history import history_path
from vesseltrace.study.layout import RESERVED_NAMES, names_in
from vesseltrace.study.records import read_records
from vesseltrace.study.sheet import folded, source_path

MAX_NAME_BYTES = 200  # file systems allow 255, and a hash and an ending may be added


class Known(NamedTuple):
    """What planning needs of a record."""

    folder: str
    source: str
    relative: str
    checksum: str
    masks: tuple[Path, ...]
    sheet: str


def known_eyes(study: Path) -> DiskDict[str, Known]:
    """By folder."""
    known = DiskDict[str, Known]()
    for name, record in read_records(study):
        if record.source:
            masks, sheet = tuple(record.description.masks.values()), record.description.sheet
            known[name] = Known(name, record.source, record.relative, record.checksum, masks, sheet)
    return known


def assign_folders(
    study: Path, photographs: Iterable[Path], known: Mapping[str, Known]
) -> Spool[tuple[Path, str]]:
    """Each photograph with its folder: first those that stayed, then the moved, then the new."""
    by_source = DiskDict((eye.source, eye.folder) for eye in known.values())
    folders, strangers = Spool[tuple[Path, str]](), Spool[Path]()
    for path in photographs:
        if folder := by_source.pop(str(path), None):
            folders.append((path, folder))
        else:
            strangers.append(path)
    if strangers:
        unclaimed = Spool(eye for eye in known.values() if eye.source in by_source)
        moved = _moved(study, strangers, unclaimed)
        folders.extend(moved.items())
        newcomers = Spool((path, _plain_name(path)) for path in strangers if path not in moved)
        folders.extend(_new_folders(study, newcomers, known))
    return folders


def _moved(study: Path, photographs: Spool[Path], unclaimed: Spool[Known]) -> DiskDict[Path, str]:
    """A photograph is an earlier one if two things agree: its place beside the study, its content,
    and that the earlier one is gone. It must have kept its name."""
    by_place = DiskDict(
        (str(source_path(study / eye.relative)), eye) for eye in unclaimed if eye.relative
    )
    folders, taken = DiskDict[Path, str](), DiskSet[str]()
    for path in photographs:
        there = by_place.get(str(path))
        if there and (not os.path.lexists(there.source) or _content(path) == there.checksum):
            folders[path] = there.folder
            taken.add(there.folder)

    by_content, names = DiskDict[str, list[Known]](), DiskSet[str]()
    for eye in unclaimed:
        if eye.folder not in taken and not os.path.lexists(eye.source):
            name = Path(eye.source).name
            names.add(name)
            key = f"{name}/{eye.checksum}"
            by_content[key] = [*by_content.get(key, []), eye]
    for path in photographs:
        if path.name in names and path not in folders:
            alike = by_content.get(f"{path.name}/{_content(path)}", [])
            if free := [eye for eye in alike if eye.folder not in taken]:
                folders[path] = folder = max(free, key=lambda eye: _shared_ending(eye, path)).folder
                taken.add(folder)
    return folders


def _new_folders(
    study: Path, names: Spool[tuple[Path, str]], owned: Container[str]
) -> Iterator[tuple[Path, str]]:
    """A folder is named after its photograph. Where that is taken, a hash of the path is added."""
    # An eye's folder whose record is lost goes back to the photograph of its name.
    orphans, others = DiskSet[str](), DiskSet[str](RESERVED_NAMES)
    for name in names_in(study) if names else ():
        if name not in owned and os.path.lexists(study / name / STATE_FILE):
            orphans.add(name)
            others.discard(name)
        else:
            others.add(name)
    clashing = repeated(map(folded, chain((name for _, name in names), others)))
    for path, name in names:
        hashed = _hashed(name, path, others)
        was_hashed = hashed in orphans or history_path(study, hashed).exists()
        yield path, hashed if was_hashed or folded(name) in clashing else name


def _hashed(name: str, path: Path, taken: Container[str]) -> str:
    suffix = digest([str(path)])
    while f"{name}-{suffix[:8]}" in taken:  # by a photograph that has since moved from this path
        suffix = digest([suffix])
    return f"{name}-{suffix[:8]}"


def _plain_name(path: Path) -> str:
    """One that Windows allows too, since studies are copied between machines."""
    name = image_name(path).encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore")
    name = sanitize_filename(name, replacement_text="_", platform="universal").rstrip(". ")
    return f"_{name.lstrip('.')}" if name.startswith(".") or not name else name


def _content(path: Path) -> str:
    try:
        return checksum(path) if path.is_file() else "unreadable"
    except OSError:
        return "unreadable"


def _shared_ending(eye: Known, path: Path) -> int:
    return len(os.path.commonprefix([Path(eye.source).parts[::-1], path.parts[::-1]]))
