"""Which folder is a photograph's: the one that it had, even before a move, or a new one."""

import os
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from pathvalidate import sanitize_filename

from vesseltrace.data.layouts import image_name
from vesseltrace.eye.state_file import STATE_FILE
from vesseltrace.files import checksum, digest
from vesseltrace.study.history import history_path
from vesseltrace.study.layout import RESERVED_NAMES
from vesseltrace.study.records import read_records
from vesseltrace.study.sheet import folded, source_path

MAX_NAME_BYTES = 200  # file systems allow 255, and a hash and an ending may be added


@dataclass(frozen=True, slots=True)
class Known:
    """What planning needs of a record. A biobank's records would not all fit in memory."""

    folder: str
    source: str
    relative: str
    checksum: str
    masks: tuple[Path, ...]
    sheet: str


def known_eyes(study: Path) -> list[Known]:
    return [
        Known(
            name,
            record.source,
            record.relative,
            record.checksum,
            tuple(record.description.masks.values()),
            sys.intern(record.description.sheet),
        )
        for name, record in read_records(study)
        if record.source
    ]


def assign_folders(
    study: Path, photographs: Collection[Path], known: Collection[Known]
) -> dict[Path, str]:
    by_source = {eye.source: eye.folder for eye in known}
    folders = {path: by_source.pop(str(path)) for path in photographs if str(path) in by_source}
    unclaimed = [eye for eye in known if eye.source in by_source]
    folders |= _moved(study, [path for path in photographs if path not in folders], unclaimed)
    newcomers = {path: _plain_name(path) for path in photographs if path not in folders}
    return folders | _new_folders(study, newcomers, {eye.folder for eye in known})


def _moved(study: Path, photographs: list[Path], unclaimed: list[Known]) -> dict[Path, str]:
    """A photograph is an earlier one if two things agree: its place beside the study, its content,
    and that the earlier one is gone. It must have kept its name."""
    if not photographs:
        return {}
    by_place = {str(source_path(study / eye.relative)): eye for eye in unclaimed if eye.relative}
    by_content: dict[tuple[str, str], list[Known]] = {}
    for eye in unclaimed:
        if not os.path.lexists(eye.source):
            by_content.setdefault((Path(eye.source).name, eye.checksum), []).append(eye)
    names = {name for name, _ in by_content}

    folders: dict[Path, str] = {}
    for path in photographs:
        there = by_place.get(str(path))
        if there and (not os.path.lexists(there.source) or _content(path) == there.checksum):
            folders[path] = there.folder
    taken = set(folders.values())
    for path in photographs:
        if path not in folders and path.name in names:
            alike = by_content.get((path.name, _content(path)), [])
            if free := [eye for eye in alike if eye.folder not in taken]:
                folders[path] = max(free, key=lambda eye: _shared_ending(eye, path)).folder
                taken.add(folders[path])
    return folders


def _new_folders(study: Path, names: Mapping[Path, str], owned: set[str]) -> dict[Path, str]:
    """A folder is named after its photograph. Where that is taken, a hash of the path is added."""
    present = [path.name for path in study.iterdir()] if study.is_dir() else []
    # An eye's folder whose record is lost goes back to the photograph of its name.
    orphans = {n for n in present if n not in owned and os.path.lexists(study / n / STATE_FILE)}
    others = {*present, *RESERVED_NAMES} - orphans
    uses = Counter(map(folded, [*names.values(), *others]))
    folders = {}
    for path, name in names.items():
        hashed = _hashed(name, path, others)
        was_hashed = hashed in orphans or history_path(study, hashed).exists()
        folders[path] = name if uses[folded(name)] == 1 and not was_hashed else hashed
    return folders


def _hashed(name: str, path: Path, taken: set[str]) -> str:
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
