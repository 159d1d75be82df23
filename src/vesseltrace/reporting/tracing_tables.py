"""The tables of tracing scores."""

from collections.abc import Iterable, Sequence
from itertools import islice

import pandas as pd

from vesseltrace.evaluation.results import TracingScores, TreeCounts
from vesseltrace.reporting.tables import Table

NO_LABELS = "trees were traced, but scoring them needs artery/vein labels of the test images (av)"


def summary(scores: Sequence[TracingScores], data: str) -> Table:
    """A row for each tracer on each method's masks."""
    title = "Tracing"
    rows = [
        {"masks": result.method, "tracer": tracer} | _pooled(images.values())
        for result in scores
        for tracer, images in result.tracers.items()
    ]
    if not rows:
        return Table.missing(title, NO_LABELS, data)
    caption = (
        "Pooled over the test images. Coverage is the share of the reference centrelines with a "
        "vessel nearby; tree and A/V accuracy are shares of that length. Unassigned is wrong. "
        "Segments that lie mostly off the reference trees are not counted. The tracer 'paper' is "
        "De et al.'s."
    )
    return Table(title, caption, pd.DataFrame(rows), data)


def per_image(scores: Sequence[TracingScores], data: str) -> Table:
    """For each method's masks, the rows of its first tracer."""
    title = "Tracing of each test image"
    rows = [
        {"masks": result.method, "tracer": tracer, "image": image} | _pooled([counts])
        for result in scores
        for tracer, images in islice(result.tracers.items(), 1)
        for image, counts in images.items()
    ]
    if not rows:
        return Table.missing(title, NO_LABELS, data)
    return Table(title, "By the tracer that made the predictions.", pd.DataFrame(rows), data)


def de_table(ours: Table, published: pd.DataFrame) -> Table:
    """`ours` is the `summary`."""
    title = "De et al., Table 2"
    columns = ["source", "segments", "right_segments", "segment_accuracy"]
    if "tracer" not in ours.rows:
        return Table.missing(title, NO_LABELS, ours.data)
    theirs = published[published["table"] == "de_2"].assign(
        source="published", segment_accuracy=lambda rows: rows["right_segments"] / rows["segments"]
    )
    own = ours.rows.query("masks == 'high_recall' and tracer == 'paper'").assign(source="this run")
    caption = "The paper scored against its authors' own tree labels, which are another reference."
    rows = pd.concat([theirs, own])[columns].reset_index(drop=True)
    if rows.empty:
        return Table.missing(title, "this run didn't trace the masks of high_recall", ours.data)
    return Table(title, caption, rows, ours.data)


def _pooled(images: Iterable[TreeCounts]) -> dict[str, object]:
    total = pd.DataFrame(map(vars, images), dtype=float).sum(min_count=1)
    covered = max(total["covered"], 1)
    return {
        "segments": total["segments"],
        "right_segments": total["right_segments"],
        "segment_accuracy": total["right_segments"] / max(total["segments"], 1),
        "coverage": total["covered"] / max(total["centreline"], 1),
        "tree_accuracy": total["right_tree"] / covered,
        "av_accuracy": total["right_kind"] / covered,
    }
