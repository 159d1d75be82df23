"""`vesseltrace analyze`: adding photographs to a study, and bringing it up to date."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from vesseltrace.segmentation.models import model_path
from vesseltrace.study.layout import MANIFEST, run_lock
from vesseltrace.study.plan import Plan, plan_study
from vesseltrace.study.pool import run_tasks
from vesseltrace.study.tables import claim_folder, write_tables
from vesseltrace.threads import usable_cores

log = logging.getLogger(__name__)
StrPath = str | PathLike[str]


def analyze_files(
    paths: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    model: str | Path = "general",
    sheet: StrPath | None = None,
    lean: bool = False,
    jobs: int | None = None,
    progress: bool = False,
) -> Counter[str]:
    """Analyse photographs into a study, as `vesseltrace analyze` does.

    Parameters
    ----------
    paths : path or paths
        Files, and folders to search.
    out : path
        The study's folder. One that exists is added to.
    model : str or path
        The name of a shipped model, or a model's file.
    sheet : path, optional
        A CSV file or workbook with a row for each photograph that has something to say.
    lean : bool
        Whether to keep, of these photographs, only what review and measuring again need.
    jobs : int, optional
        Cores to use; by default all.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    Counter
        How many of these photographs have each status.
    """
    given = [Path(p) for p in ([paths] if isinstance(paths, str | PathLike) else paths)]
    study, model = Path(out), model_path(model).resolve()
    with planned(given, study, model, Path(sheet) if sheet else None, lean) as plan:
        try:
            run_tasks(plan.pending(), jobs or usable_cores(), progress)
        except KeyboardInterrupt:
            write_tables(study)  # they must not show the earlier numbers of what has been redone
            raise
        statuses = write_tables(study)
    return Counter(statuses[folder] for folder in plan.given)


@contextmanager
def planned(
    paths: list[Path], study: Path, model: Path, sheet: Path | None, lean: bool
) -> Iterator[Plan]:
    """The plan, with the study locked for it. Bad input doesn't leave a new, empty study behind."""
    plan = None if study.exists() else plan_study(paths, study, model, sheet, lean)
    with run_lock(study):
        if plan is None or (study / MANIFEST).exists():
            plan = plan_study(paths, study, model, sheet, lean)
        claim_folder(study)
        if plan.absent:
            log.warning(
                "%d of the study's photographs are absent, and keep their rows", plan.absent
            )
        yield plan
