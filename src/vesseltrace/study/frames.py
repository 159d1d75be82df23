"""A study's and an eye's tables as DataFrames."""

from pathlib import Path

import pandas as pd

from vesseltrace.errors import InputError
from vesseltrace.study.records import read_record
from vesseltrace.study.tables import eye_table, read_summary


def study_frame(study: Path, name: str) -> pd.DataFrame:
    """The user's own columns stay text, so that a participant 007 is not the number 7."""
    summary = read_summary(study)
    if name == "summary":
        frame = pd.DataFrame(map(summary.cells, summary), columns=summary.columns)
        empty = [column for column in summary.measured if frame[column].isna().all()]
        return frame.astype(dict.fromkeys(empty, float))
    tables = {
        (row.image, row.folder): pd.read_csv(path)
        for row in summary
        if (path := eye_table(study, row, name))
    }
    if not tables:
        raise InputError(f"{study}: no eye has a table {name!r}")
    joined = pd.concat(tables, names=["image", "folder"])
    return joined.reset_index(["image", "folder"]).reset_index(drop=True)


def folder_frames(folder: Path) -> dict[str, pd.DataFrame]:
    """Each table of an image folder by name, and its row of the summary as `image`."""
    frames = {path.stem: pd.read_csv(path) for path in sorted(folder.glob("*.csv"))}
    if record := read_record(folder):
        frames["image"] = pd.DataFrame([record.measurements])
    return frames
