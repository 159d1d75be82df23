"""From what a user gives `analyze` to a task for each eye of the study."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from pathlib import Path

from vesseltrace.data.sheets import Row
from vesseltrace.errors import InputError
from vesseltrace.on_disk.keyed import DiskDict, DiskSet
from vesseltrace.on_disk.spool import Spool
from vesseltrace.study.finding import find_photographs
from vesseltrace.study.folders import Known, assign_folders, known_eyes
from vesseltrace.study.matching import match_rows
from vesseltrace.study.records import read_record
from vesseltrace.study.sheet import (
    Description,
    describe,
    mask_files,
    read_study_sheet,
    real_path,
)
from vesseltrace.study.staleness import Model, current_code
from vesseltrace.study.tasks import Photo, Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    tasks: Spool[Task]
    given: Spool[str]  # the folders of the photographs that this run names
    absent: int  # photographs of the study that should be among them, and are not there

    def pending(self) -> Spool[Task]:
        return Spool(task for task in self.tasks if not task.is_done())


def plan_study(
    paths: Sequence[Path], study: Path, model: Path, sheet: Path | None, lean: bool = False
) -> Plan:
    """Reads only. Eyes from earlier runs get tasks too, in case the sheet names them."""
    study, rows = real_path(study), read_study_sheet(sheet) if sheet else Spool[Row]()
    masks = DiskSet(mask for row in rows for mask in mask_files(row).values())
    protected, known = _by_eye(masks, study), known_eyes(study)
    found = _photographs(paths, masks, known)
    folders = assign_folders(study, found, known)
    given = Spool(name for _, name in folders)
    earlier = _earlier(known, given)
    absent = _absent(paths, chain(earlier, (path for path, name in folders if name in known)))
    if not absent and not any(os.path.lexists(path) for path in found):
        raise InputError(f"{', '.join(map(str, paths))}: no photographs there")

    named = match_rows(rows, found, earlier)
    chosen, code = Model.at(model), current_code()
    sheet_name = str(real_path(sheet)) if sheet else ""

    def task(path: Path, name: str) -> Task:
        is_kept = path in earlier or (path in absent and name in known)
        photo = None if is_kept else Photo(path, found[path], chosen, lean)
        description = describe(row, sheet_name) if (row := named.get(path)) else None
        if photo and description is None:
            description = _unnamed(study, known.get(name), sheet_name)
        folder = study / name
        return Task(folder, code, photo, description, protected.get(folder, ()))

    tasks = Spool(starmap(task, chain(earlier.items(), folders)))
    return Plan(tasks, given, len(absent))


def _by_eye(masks: Iterable[Path], study: Path) -> DiskDict[Path, tuple[str, ...]]:
    """The names of those that lie in a folder of the study, by that folder."""
    names = DiskDict[Path, tuple[str, ...]]()
    for mask in masks:
        if mask.parent.parent == study:
            names[mask.parent] = tuple(sorted((*names.get(mask.parent, ()), mask.name)))
    return names


def _photographs(
    paths: Sequence[Path], masks: Iterable[Path], known: DiskDict[str, Known]
) -> DiskDict[Path, str]:
    """Without masks, an earlier sheet's too, or a folder of the study's that is offline."""
    earlier_masks = (mask for eye in known.values() for mask in eye.masks)
    found = find_photographs(paths, DiskSet(chain(masks, earlier_masks)))
    if no_files := Spool(path for path in found if not os.path.isfile(path)):  # noqa: PTH113
        homes = DiskSet(Path(eye.source).parent for eye in known.values())
        places = DiskSet(place for home in homes for place in (home, *home.parents))
        for path in no_files:
            if real_path(path) in places:
                del found[path]
    return found


def _earlier(known: DiskDict[str, Known], given: Iterable[str]) -> DiskDict[Path, str]:
    """The photographs of the study that this run doesn't name, with their folders."""
    claimed = DiskSet(given if known else ())
    others = (eye for eye in known.values() if eye.folder not in claimed)
    return DiskDict((Path(eye.source), eye.folder) for eye in others)


def _absent(given: Sequence[Path], sources: Iterable[Path]) -> DiskSet[Path]:
    """Those of `sources` that `given` would lead to if they were there."""
    tops = {real_path(path) for path in given}
    gone = (source for source in sources if not os.path.exists(source))  # noqa: PTH110
    return DiskSet(source for source in gone if tops & {real_path(source), *source.parents})


def _unnamed(study: Path, eye: Known | None, sheet: str) -> Description:
    """For a photograph of this run that the sheet, if there is one, doesn't name."""
    record = read_record(study / eye.folder) if eye and eye.sheet not in ("", sheet) else None
    return record.description.without_sheet() if record else Description()
