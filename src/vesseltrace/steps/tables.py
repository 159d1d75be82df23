"""Writing the result tables. The outputs of a table are named `<table>_csv` and `<table>_md`."""

from pathlib import Path

import pandas as pd

from vesseltrace import stored
from vesseltrace.evaluation.results import PixelScores, TracingScores
from vesseltrace.learning.searches import Round
from vesseltrace.reporting import segmentation_tables, selection_tables, tracing_tables
from vesseltrace.reporting.claims import Evidence, claims
from vesseltrace.reporting.tables import Table

Paths = tuple[Path, ...]


def load_scores(paths: Paths) -> dict[str, PixelScores]:
    """By method."""
    return {result.method: result for result in (stored.load(PixelScores, path) for path in paths)}


def load_published(path: Path, is_drive: bool) -> pd.DataFrame:
    """The papers' figures say nothing about other data."""
    return pd.read_csv(path).head(None if is_drive else 0)


def segmentation(
    data: str, published: Path, is_drive: bool, scores: Paths = (), matched: Paths = (), **out: Path
) -> None:
    """The tables of pixel scores. `matched` holds those at the dense CRF's specificity."""
    results, papers = load_scores(scores), load_published(published, is_drive)
    summary = segmentation_tables.summary(results, data)
    tables = {
        "segmentation": summary,
        "per_image": segmentation_tables.per_image(results, data),
        "orlando_table1": segmentation_tables.orlando_table(summary, papers),
        "de_table1": segmentation_tables.de_table(summary, papers),
        "second_observer": segmentation_tables.against_observer(results, data),
        "matched_specificity": segmentation_tables.matched_specificity(load_scores(matched), data),
    }
    _write(tables, out)


def tracing(data: str, published: Path, is_drive: bool, scores: Paths = (), **out: Path) -> None:
    """The tables of tree scores."""
    results = [stored.load(TracingScores, path) for path in scores]
    summary = tracing_tables.summary(results, data)
    tables = {
        "tracing": summary,
        "tracing_per_image": tracing_tables.per_image(results, data),
        "de_table2": tracing_tables.de_table(summary, load_published(published, is_drive)),
    }
    _write(tables, out)


def selection(
    data: str,
    is_drive: bool,
    min_gain: float,
    searches: Paths = (),
    scores: Paths = (),
    **out: Path,
) -> None:
    """The tables of model selection. `searches` holds the last round of each search."""
    last = [stored.load(Round, path) for path in searches]
    tables = {
        "selection_history": selection_tables.history(last, data),
        "selection_rounds": selection_tables.rounds(last, min_gain, data),
        "chosen_models": selection_tables.choices(last, load_scores(scores), data, is_drive),
    }
    _write(tables, out)


def verdicts(
    data: str,
    published: Path,
    is_drive: bool,
    scores: Paths = (),
    matched: Paths = (),
    traced: Paths = (),
    selected: Path | None = None,
    **out: Path,
) -> None:
    """`selected` is the dense CRF's last round, if forward selection chose its features."""
    choice = stored.load(Round, selected).choice if selected else None
    trees = (stored.load(TracingScores, path) for path in traced)
    evidence = Evidence(
        load_scores(scores),
        load_scores(matched),
        {result.method: result for result in trees},
        choice.candidate if choice else None,
    )
    _write({"claims": claims(load_published(published, is_drive), evidence, data)}, out)


def cross_dataset(pairs: list[tuple[str, str]], scores: Paths, **out: Path) -> None:
    """`pairs` names the training and the test set of each score."""
    rows = []
    for (source, target), path in zip(pairs, scores, strict=True):
        result = stored.load(PixelScores, path)
        means = {metric: result.mean(metric) for metric in ("se", "sp", "f1", "mcc", "auc")}
        rows.append({"method": result.method, "trained_on": source, "tested_on": target} | means)
    caption = "Means over each set's test images. No model is adjusted to the set it is tested on."
    _write(
        {"cross_dataset": Table("Across data sets", caption, pd.DataFrame(rows), "several sets")},
        out,
    )


def _write(tables: dict[str, Table], out: dict[str, Path]) -> None:
    for name, table in tables.items():
        table.write(out[f"{name}_csv"], out[f"{name}_md"])
