"""A study's and an eye's tables as DataFrames."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from vesseltrace.errors import InputError
from vesseltrace.export.spreadsheet import as_typed
from vesseltrace.study.exporting import check_tables, gather_tables
from vesseltrace.study.records import read_record
from vesseltrace.study.tables import read_summary


def summary_frame(study: Path) -> pd.DataFrame:
    """The user's own columns stay text, so that a participant 007 is not the number 7."""
    summary = read_summary(study)
    frame = pd.DataFrame(
        (_encodable(summary.cells(row)) for row in summary), columns=summary.columns
    )
    empty = [column for column in summary.measured if frame[column].isna().all()]
    return frame.astype(dict.fromkeys(empty, float))


def _encodable(cells: dict[str, object]) -> dict[str, object]:
    """A file's name need not be Unicode, and pandas' text must be. It is escaped as in the CSV."""
    return {
        name: cell.encode(errors="backslashreplace").decode() if isinstance(cell, str) else cell
        for name, cell in cells.items()
    }


def long_frame(study: Path, name: str) -> pd.DataFrame:
    """One of each eye's tables, for all eyes."""
    check_tables([name])
    with TemporaryDirectory() as folder:
        if not gather_tables(study, read_summary(study), [name], Path(folder), jobs=1):
            raise InputError(f"{study}: no eye has a table {name!r}")
        names = dict.fromkeys(("image", "folder"), as_typed)
        return pd.read_csv(Path(folder, f"{name}.csv"), converters=names)


def folder_frames(folder: Path) -> dict[str, pd.DataFrame]:
    """Each table of an image folder by name, and its row of the summary as `image`."""
    frames = {path.stem: pd.read_csv(path) for path in sorted(folder.glob("*.csv"))}
    if record := read_record(folder):
        frames["image"] = pd.DataFrame([record.measurements])
    return frames
