"""From what a user gives `analyze` to a task for each eye of the study."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.study.finding import find_photographs
from vesseltrace.study.folders import Known, assign_folders, known_eyes
from vesseltrace.study.sheet import Description, describe, mask_files, read_study_sheet, real_path
from vesseltrace.study.staleness import Model, current_code
from vesseltrace.study.tasks import Photo, Task

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    tasks: list[Task]
    given: list[str]  # the folders of the photographs that this run names
    absent: int  # photographs of the study that should be among them, and are not there


def plan_study(
    paths: Sequence[Path], study: Path, model: Path, sheet: Path | None, lean: bool = False
) -> Plan:
    """Reads only. Eyes from earlier runs get tasks too, in case the sheet names them."""
    study, rows = real_path(study), read_study_sheet(sheet) if sheet else []
    masks, known = mask_files(rows), {eye.folder: eye for eye in known_eyes(study)}
    # The masks of an earlier sheet are no photographs either.
    earlier_masks = {mask for eye in known.values() for mask in eye.description.masks.values()}
    found = find_photographs(paths, masks | earlier_masks)
    places = {place for eye in known.values() for place in eye.source.parents}
    found = {path: shown for path, shown in found.items() if real_path(path) not in places}
    folders = assign_folders(study, found, known.values())
    earlier = {known[name].source: name for name in known.keys() - folders.values()}
    absent = _absent(paths, [*earlier, *(path for path in found if folders[path] in known)])
    if not absent and not any(os.path.lexists(path) for path in found):
        raise InputError(f"{', '.join(map(str, paths))}: no photographs there")

    described = describe(rows, list(found), list(earlier))
    protected: dict[Path, list[str]] = {}
    for mask in sorted(masks):
        protected.setdefault(mask.parent, []).append(mask.name)
    chosen, code, tasks = Model.at(model), current_code(), []
    sheet_name = str(real_path(sheet)) if sheet else None
    for path, name in (earlier | folders).items():
        is_kept = path in earlier or (path in absent and name in known)
        photo = None if is_kept else Photo(path, found[path], chosen, lean)
        description = described.get(path)
        if photo and description is None:
            description = _unnamed(known.get(name), sheet_name)
        own_masks = tuple(protected.get(study / name, ()))
        tasks.append(Task(study / name, code, photo, description, own_masks))
    return Plan(tasks, [folders[path] for path in found], len(absent))


def _absent(given: Sequence[Path], sources: Sequence[Path]) -> set[Path]:
    """Those of `sources` that `given` would lead to if they were there."""
    tops = {real_path(path) for path in given}
    gone = (source for source in sources if not os.path.exists(source))  # noqa: PTH110
    return {source for source in gone if tops & {real_path(source), *source.parents}}


def _unnamed(eye: Known | None, sheet: str | None) -> Description:
    """For a photograph of this run that the sheet, if there is one, doesn't name."""
    if eye is None or eye.description.sheet == sheet:
        return Description()
    return eye.description.without_sheet()
