"""Files on demand: an eye's whole folder, or one long table, from what a study has stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeVar

from vesseltrace.errors import InputError
from vesseltrace.export.keeping import keep_copy
from vesseltrace.export.spreadsheet import table_file
from vesseltrace.files import PARTIAL_PREFIX, checksum, move, naming_errors
from vesseltrace.study.long_tables import TABLES, column_types, header, lines_of_eye
from vesseltrace.study.pool import TASKS_A_WORKER, worker_pool
from vesseltrace.study.rows import EyeRow

if TYPE_CHECKING:
    from vesseltrace.study.study import Study

Result = TypeVar("Result")
AT_A_TIME = 32  # eyes for each worker; their results wait in memory for their turn


def check_tables(names: Iterable[str]) -> None:
    for name in names:
        if name not in TABLES:
            raise InputError(f"no table {name!r}; there are {', '.join(TABLES)}")


def export_folders(study: "Study", rows: Iterable[EyeRow], out: Path, jobs: int) -> int:
    """Returns how many were written."""
    return sum(1 for _ in _each(partial(_save, study, out), rows, jobs))


def export_tables(
    study: Path, rows: Iterable[EyeRow], names: Sequence[str], out: Path, jobs: int
) -> int:
    """Write each as CSV and as Parquet. Returns how many eyes they hold."""
    from vesseltrace.export.parquet import write_parquet

    out.mkdir(parents=True, exist_ok=True)
    with naming_errors(out), TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=out) as folder:
        count = gather_tables(study, rows, names, Path(folder), jobs)
        for name in names:
            table = Path(folder, f"{name}.csv")
            write_parquet(table, column_types(name), table.with_suffix(".parquet"))
            for new in (table, table.with_suffix(".parquet")):
                if (out / new.name).exists() and checksum(out / new.name) != checksum(new):
                    keep_copy(out, out / new.name, "is written anew")
                move(new, out / new.name)
    return count


def gather_tables(
    study: Path, rows: Iterable[EyeRow], names: Sequence[str], folder: Path, jobs: int
) -> int:
    """Write `<name>.csv` into an empty folder. Returns how many eyes have lines there."""
    count = 0
    with ExitStack() as stack:
        writers = [stack.enter_context(table_file(folder / f"{name}.csv")) for name in names]
        for write, name in zip(writers, names, strict=True):
            write(header(name))
        for texts in _each(partial(lines_of_eye, study, names), rows, jobs):
            count += any(texts)
            for write, text in zip(writers, texts, strict=True):
                write(text)
    return count


def _save(study: "Study", out: Path, row: EyeRow) -> None:
    study.analysis(row.folder).save(out / row.folder)


def _each(work: Callable[[EyeRow], Result], rows: Iterable[EyeRow], jobs: int) -> Iterator[Result]:
    """The results in the order of the rows."""
    rows = iter(rows)
    batch = list(islice(rows, AT_A_TIME * jobs))
    workers = min(jobs, len(batch) // TASKS_A_WORKER)
    with ExitStack() as stack:
        apply = stack.enter_context(worker_pool(workers)).map if workers > 1 else map
        while batch:
            yield from apply(work, batch)
            batch = list(islice(rows, AT_A_TIME * jobs))
