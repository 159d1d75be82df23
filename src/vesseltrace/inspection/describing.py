"""An artifact in words and as a figure."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from vesseltrace.analysis.result import Analysis
from vesseltrace.arrays import Array
from vesseltrace.errors import InputError
from vesseltrace.evaluation.results import PixelScores, TracingScores
from vesseltrace.eye.forest import Forest
from vesseltrace.features.registry import channel_names
from vesseltrace.learning.crf_training import CandidateResult
from vesseltrace.learning.searches import Round
from vesseltrace.reporting import figures, selection_tables, tracing_tables
from vesseltrace.segmentation.crf import CrfModel
from vesseltrace.segmentation.high_recall import HighRecallModel
from vesseltrace.segmentation.network import Network

Description = tuple[str, Figure | None]


def describe(artifact: Any, path: Path, image: str | None = None) -> Description:
    """`image` picks the one to draw from an archive of many."""
    title = path.name
    match artifact:
        case Analysis():
            figure = Figure(figsize=(7, 7), layout="constrained")
            artifact.plot(figure.subplots())
            return f"{artifact!r}\n{artifact.table('image').T.to_string(header=False)}", figure
        case dict() if path.is_dir():
            return "\n".join(f"{name}: {len(rows)} rows" for name, rows in artifact.items()), None
        case dict():
            return _archive(artifact, path, image)
        case np.ndarray():
            text = (
                f"Picture, {artifact.shape} {artifact.dtype}, {artifact.min()} to {artifact.max()}"
            )
            return text, figures.panels([{"": artifact}], title)
        case CrfModel():
            weights, fit = artifact.named_weights(), artifact.fit
            text = (
                f"CRF trained on {artifact.trained_on}\n{artifact.structure}\n"
                f"C = {fit.c:g}, {fit.stopped} after {len(fit.objectives)} rounds; "
                f"offset {artifact.offset:g}\n{pd.Series(weights).to_string()}"
            )
            return text, figures.model(weights, fit, title)
        case CandidateResult():
            trials = pd.DataFrame(map(vars, artifact.trials)).drop(columns="slug")
            trials["stopped"] = [fit.stopped for fit in artifact.fits]
            fits = {f"fit {number}": fit for number, fit in enumerate(artifact.fits, start=1)}
            return f"Candidate: {artifact.structure}\n{_text(trials)}", figures.convergence(
                fits, title
            )
        case Round():
            state = (
                f"Chosen: {artifact.choice}"
                if artifact.choice
                else "Next: " + ", ".join(artifact.pending)
            )
            if not artifact.history:
                return f"Start of the search {artifact.search}\n{state}", None
            rows = selection_tables.history([artifact], title).rows
            text = (
                f"Search {artifact.search}\n{_text(rows[rows['round'] == len(artifact.history)])}"
            )
            return f"{text}\n{state}", figures.selection_grid([artifact], title)
        case Forest():
            trees = {segment.tree for segment in artifact.segments} - {0}
            text = (
                f"Graph of {len(artifact.segments)} segments in {len(trees)} trees\n{artifact.disc}"
            )
            return text, figures.forest(artifact, title)
        case PixelScores():
            text = f"Scores of {artifact.method}\n{pd.DataFrame(artifact.images).T.to_string()}"
            return text, figures.roc_curves({artifact.method: artifact}, title)
        case TracingScores():
            return _text(tracing_tables.summary([artifact], title).rows), None
        case HighRecallModel():
            text = f"{artifact.output} trained on {artifact.trained_on}\n{artifact.merge}"
            return f"{text}\n{len(artifact.vessel.weights)} Gaussians a class", None
        case Network():
            return f"Network of {len(artifact.onnx) / 1e6:.1f} MB\n{artifact.model}", None
        case pd.DataFrame():
            return _text(artifact), None
        case str():
            return f"Text of {len(artifact.splitlines())} lines", None
    return "\n".join(f"{name}: {value}" for name, value in vars(artifact).items()), None


def _text(rows: pd.DataFrame) -> str:
    return str(rows.to_string(index=False, max_rows=100, float_format="{:.4g}".format))


def _archive(arrays: dict[str, Array], path: Path, image: str | None) -> Description:
    names = list(dict.fromkeys(key.split("/")[0] for key in arrays))
    if image is not None and image not in names:
        raise InputError(f"{path}: holds no image {image}, only {', '.join(names)}")
    own = {key: array for key, array in arrays.items() if key.split("/")[0] == (image or names[0])}
    lines = [f"Arrays of {len(names)} images: {', '.join(names)}"]
    lines += [f"{key}: {array.shape} {array.dtype}" for key, array in own.items()]
    planes: dict[str, Array] = {}
    for key, array in own.items():
        if array.ndim == 2:
            planes[key] = array
        elif key.endswith("/kinds"):
            planes |= {"artery": array[..., 0], "vein": array[..., 1]}
        elif array.ndim == 3:
            labels = (
                channel_names(path.stem) if path.parent.name == "features" else range(len(array))
            )
            lines.append(f"Channels: {', '.join(map(str, labels))}")
            planes |= dict(zip(map(str, labels), array.clip(-3, 5), strict=True))
    named = [(name, plane.astype(np.float32)) for name, plane in planes.items()]
    rows = [dict(named[start : start + 4]) for start in range(0, len(named), 4)]
    return "\n".join(lines), figures.panels(
        rows, f"{path.name}: {image or names[0]}"
    ) if rows else None
