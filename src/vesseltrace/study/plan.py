"""From what a user gives `analyze` to a task for each eye of the study."""

import logging
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.study.finding import find_photographs
from vesseltrace.study.folders import Known, assign_folders, known_eyes
from vesseltrace.study.records import read_record
from vesseltrace.study.sheet import (
    Description,
    describe,
    mask_files,
    match_rows,
    read_study_sheet,
    real_path,
)
from vesseltrace.study.spool import Spool
from vesseltrace.study.staleness import Model, current_code
from vesseltrace.study.tasks import Photo, Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    tasks: Spool[Task]
    given: list[str]  # the folders of the photographs that this run names
    absent: int  # photographs of the study that should be among them, and are not there

    def pending(self) -> Spool[Task]:
        return Spool(task for task in self.tasks if not task.is_done())


def plan_study(
    paths: Sequence[Path], study: Path, model: Path, sheet: Path | None, lean: bool = False
) -> Plan:
    """Reads only. Eyes from earlier runs get tasks too, in case the sheet names them."""
    study, rows = real_path(study), read_study_sheet(sheet) if sheet else []
    masks, known = mask_files(rows), {eye.folder: eye for eye in known_eyes(study)}
    found = _photographs(paths, masks, known.values())
    folders = assign_folders(study, found, known.values())
    earlier = {Path(known[name].source): name for name in known.keys() - folders.values()}
    absent = _absent(paths, [*earlier, *(path for path in found if folders[path] in known)])
    if not absent and not any(os.path.lexists(path) for path in found):
        raise InputError(f"{', '.join(map(str, paths))}: no photographs there")

    named = match_rows(rows, found.keys(), earlier.keys())
    protected: dict[Path, list[str]] = {}
    for mask in sorted(masks):
        protected.setdefault(mask.parent, []).append(mask.name)
    chosen, code = Model.at(model), current_code()
    sheet_name = str(real_path(sheet)) if sheet else None

    def task(path: Path, name: str) -> Task:
        is_kept = path in earlier or (path in absent and name in known)
        photo = None if is_kept else Photo(path, found[path], chosen, lean)
        description = describe(named[path]) if path in named else None
        if photo and description is None:
            description = _unnamed(study, known.get(name), sheet_name)
        return Task(study / name, code, photo, description, tuple(protected.get(study / name, ())))

    tasks = Spool(starmap(task, chain(earlier.items(), folders.items())))
    return Plan(tasks, list(folders.values()), len(absent))


def _photographs(
    paths: Sequence[Path], masks: set[Path], known: Collection[Known]
) -> dict[Path, str]:
    """Without masks, an earlier sheet's too, or a folder of the study's that is offline."""
    found = find_photographs(paths, masks | {mask for eye in known for mask in eye.masks})
    homes = map(Path, {os.path.dirname(eye.source) for eye in known})  # noqa: PTH120
    places = {place for home in homes for place in (home, *home.parents)}
    return {path: shown for path, shown in found.items() if real_path(path) not in places}


def _absent(given: Sequence[Path], sources: Sequence[Path]) -> set[Path]:
    """Those of `sources` that `given` would lead to if they were there."""
    tops = {real_path(path) for path in given}
    gone = (source for source in sources if not os.path.exists(source))  # noqa: PTH110
    return {source for source in gone if tops & {real_path(source), *source.parents}}


def _unnamed(study: Path, eye: Known | None, sheet: str | None) -> Description:
    """For a photograph of this run that the sheet, if there is one, doesn't name."""
    record = read_record(study / eye.folder) if eye and eye.sheet not in ("", sheet) else None
    return record.description.without_sheet() if record else Description()
