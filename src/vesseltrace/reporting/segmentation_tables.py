"""The tables of pixel scores, with the papers' own beside them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from vesseltrace.evaluation.results import PixelScores
from vesseltrace.evaluation.statistics import paired_comparison
from vesseltrace.reporting.tables import Table

OBSERVER = "second_observer"
NO_LABELS = "the data set has no test labels"
Scores = Mapping[str, PixelScores]


def per_image(scores: Scores, data: str) -> Table:
    """A row for each method and image. Here and below, `data` names the data set."""
    title = "Scores of each test image"
    rows = [
        {"method": method, "image": image} | values
        for method, result in scores.items()
        for image, values in result.images.items()
    ]
    if not rows:
        return Table.missing(title, NO_LABELS, data)
    return Table(title, "Inside the FOV, against the first observer.", pd.DataFrame(rows), data)


def summary(scores: Scores, data: str) -> Table:
    """A row for each method."""
    title = "Segmentation"
    if not scores:
        return Table.missing(title, NO_LABELS, data)
    rows = []
    for method, result in scores.items():
        row: dict[str, object] = {"method": method}
        for metric, values in pd.DataFrame(result.images.values()).items():
            row |= {str(metric): values.mean(), f"{metric}_sd": values.std()}
        rows.append(row)
    caption = "Mean ± SD over the test images, inside the FOV, against the first observer."
    return Table(title, caption, pd.DataFrame(rows), data)


def beside_published(
    title: str, ours: Table, published: pd.DataFrame, methods: list[str], columns: list[str]
) -> Table:
    """`published` is empty for any data set but DRIVE."""
    parts = [published.assign(source="published")]
    if "method" in ours.rows:
        parts.append(ours.rows[ours.rows["method"].isin(methods)].assign(source="this run"))
    rows = pd.concat(parts).reindex(columns=["method", "source", *columns])
    if rows.empty:
        return Table.missing(title, "this run scored none of the paper's methods", ours.data)
    caption = "Published rows are copied from the paper." if len(published) else "No reproduction."
    return Table(title, caption, rows.reset_index(drop=True), ours.data)


def orlando_table(ours: Table, published: pd.DataFrame) -> Table:
    """`ours` is the `summary`."""
    return beside_published(
        "Orlando & Blaschko, Table 1",
        ours,
        published[published["table"] == "orlando_1"],
        ["unary", "local_crf", "dense_crf", "paper_features", "plain_mean_field", OBSERVER],
        ["se", "se_sd", "sp", "sp_sd"],
    )


def de_table(ours: Table, published: pd.DataFrame) -> Table:
    """`ours` is the `summary`. The paper calls Se recall."""
    table = beside_published(
        "De et al., Table 1",
        ours,
        published[published["table"] == "de_1"],
        ["bankhead", "soares", "high_recall"],
        ["precision", "se", "f1", "accuracy"],
    )
    return Table(
        table.title, table.caption, table.rows.rename(columns={"se": "recall"}), table.data
    )


def against_observer(scores: Scores, data: str) -> Table:
    """Each method's Se, Sp and F1 less the second observer's, with paired tests."""
    title = "Against the second observer"
    if OBSERVER not in scores:
        return Table.missing(title, "the test images have no second observer", data)
    rows = [
        {"method": method, "metric": metric} | _compare(result, scores[OBSERVER], metric)
        for method, result in scores.items()
        for metric in ("se", "sp", "f1")
        if method != OBSERVER
    ]
    caption = (
        "Method less observer, paired by image, with a 95% bootstrap interval. The p-values are "
        "two-sided and not corrected for multiple tests."
    )
    return Table(title, caption, pd.DataFrame(rows), data)


def matched_specificity(matched: Scores, data: str) -> Table:
    """What a pairwise term adds to Se, once Sp is the same for all."""
    title = "At matched specificity"
    if not {"unary", "dense_crf"} <= set(matched):
        return Table.missing(title, "needs test labels, and the methods unary and dense_crf", data)
    rows = {
        method: {"method": method, **{metric: result.mean(metric) for metric in ("sp", "se", "f1")}}
        | {f"se_{k}": v for k, v in _compare(result, matched["unary"], "se").items()}
        for method, result in matched.items()
    }
    gain, low, high = (
        rows["dense_crf"][f"se_{k}"] for k in ("difference", "ci95_low", "ci95_high")
    )
    caption = (
        "Each model's bias is shifted until its mean test specificity is the dense CRF's; "
        "differences are from the unary model. The dense pairwise term is worth "
        f"{gain:+.4f} in sensitivity (95% interval {low:+.4f} to {high:+.4f}). The rest of the gap "
        "between the unshifted models is a move along the ROC curve."
    )
    return Table(title, caption, pd.DataFrame(rows.values()), data)


def _compare(first: PixelScores, second: PixelScores, metric: str) -> dict[str, float]:
    return paired_comparison(np.array(first.values(metric)), np.array(second.values(metric)))
