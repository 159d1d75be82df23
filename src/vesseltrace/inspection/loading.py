"""Any artifact as a Python object, and the record of the job that made it."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vesseltrace import stored
from vesseltrace.analysis.result import measured
from vesseltrace.data.images import read_photograph, read_picture
from vesseltrace.data.layouts import IMAGE_ENDING
from vesseltrace.errors import InputError
from vesseltrace.evaluation.results import PixelScores, TracingScores
from vesseltrace.export.graph_files import read_graph
from vesseltrace.eye.state_file import STATE_FILE, read_eye
from vesseltrace.learning.crf_training import CandidateResult
from vesseltrace.learning.searches import Round, Target
from vesseltrace.reporting.job_records import job_records
from vesseltrace.segmentation.crf import CrfModel
from vesseltrace.segmentation.high_recall import HighRecallModel
from vesseltrace.segmentation.network import Network
from vesseltrace.study.added_file import AddedColumns
from vesseltrace.study.frames import folder_frames
from vesseltrace.study.history import History
from vesseltrace.study.layout import REGIONS
from vesseltrace.study.manifest import Manifest
from vesseltrace.study.records import RECORD, Record, is_result_folder
from vesseltrace.study.study import open_study

DOCUMENTS = (
    CandidateResult,
    CrfModel,
    AddedColumns,
    HighRecallModel,
    History,
    Manifest,
    PixelScores,
    Record,
    Round,
    Target,
    TracingScores,
)


def load(path: str | PathLike[str]) -> Any:
    """Open any file or folder that vesseltrace wrote.

    Returns
    -------
    object
        An `Analysis` for `eye.npz`, and a dict of DataFrames for a study or an image folder.
        Otherwise a dict of arrays, a picture's array, a table's DataFrame, or a dataclass.

    Raises
    ------
    InputError
        If it is absent, damaged, or of no known kind.
    """
    path = Path(path)
    if path.is_dir():
        return _tables(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        return _load(path)
    except InputError:
        raise
    except Exception as error:  # each reader has its own errors
        raise InputError(f"{path}: can't be read: {error}") from None


def provenance(path: str | PathLike[str]) -> dict[str, Any] | None:
    """The step, settings, code hash, time and memory behind a file in a results folder."""
    path = Path(path).resolve()
    if (path.parent / RECORD).is_file():
        record = stored.load(Record, path.parent / RECORD)
        names = ("source", "checksum", "model", "model_checksum", "made_by", "fingerprint")
        return {"step": "analyze"} | {name: getattr(record, name) for name in names}
    lineage = {path, *path.parents}
    for folder in path.parents:
        is_results = (folder.parent / ".snakemake").is_dir()
        for made in job_records(folder / "logs") if is_results else ():
            if any(folder.parent / output in lineage for output in made["outputs"]):
                return made
    return None


def _tables(folder: Path) -> dict[str, pd.DataFrame]:
    if is_result_folder(folder):
        return folder_frames(folder)
    study = open_study(folder)
    regions = {"regions": pd.read_csv(folder / REGIONS)} if (folder / REGIONS).exists() else {}
    return {"summary": study.table()} | regions


def _load(path: Path) -> Any:
    if path.name == STATE_FILE:
        return measured(read_eye(path))
    match path.suffix.lower():
        case ".npz":
            with np.load(path) as archive:
                return dict(archive)
        case ".onnx":
            return Network.load(path)
        case ".csv":
            return pd.read_csv(path)
        case ".parquet":
            return pd.read_parquet(path)
        case ".swc":
            names = ["id", "type", "x", "y", "z", "radius", "parent"]
            return pd.read_csv(path, sep=" ", comment="#", names=names)
        case ".md" | ".html" | ".log" | ".jsonl":
            return path.read_text(encoding="utf-8")
        case ".json":
            kind = stored.read_document(path)[0]
            if kind == "Forest":
                return read_graph(path)
            return stored.load({known.__name__: known for known in DOCUMENTS}[kind], path)
    if path.name == "trees.png":  # numbers, which must not be scaled like light
        return read_picture(path)
    if IMAGE_ENDING.search(path.name):
        return read_photograph(path)
    raise InputError(f"{path}: not a kind of file that can be inspected")
