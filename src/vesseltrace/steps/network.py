"""Training the networks, and fitting what is stored with them."""

from dataclasses import replace
from pathlib import Path

from vesseltrace.data.samples import Sample
from vesseltrace.learning.network import lessons
from vesseltrace.learning.network.course import Course, StoredNetwork
from vesseltrace.learning.network.packing import with_coarse, with_fine, with_settings
from vesseltrace.learning.network.recipe import Recipe
from vesseltrace.learning.operating_point import best_blend, blend_scores, working_range
from vesseltrace.reporting.tables import Table
from vesseltrace.segmentation.network import COARSE, FINE, CoarseView, Network, NetworkModel


def fine_examples(samples: list[Sample], diameters: list[float], out: Path) -> None:
    lessons.write_fine(samples, diameters, out)


def coarse_examples(samples: list[Sample], calibres: list[float], out: Path) -> None:
    lessons.write_coarse(samples, calibres, out)


def taught_examples(teacher: Path, samples: list[Sample], out: Path) -> None:
    lessons.write_taught(Network.load(teacher), samples, out)


def unlabelled_examples(samples: list[Sample], diameters: list[float], out: Path) -> None:
    lessons.write_unlabelled(samples, diameters, out)


def train(
    examples: Path,
    recipe: Recipe,
    widths: list[int],
    code: str,
    out: Path,
    start: Path | None = None,
) -> None:
    """From `start`'s fine network, or from random weights in a network of these `widths`."""
    course = Course(
        lessons.shares(examples), recipe, StoredNetwork(start, FINE) if start else widths
    )
    out.write_bytes(course.run(out.parent, code))


def train_coarse(
    fine: Path,
    start: Path,
    examples: Path,
    recipe: Recipe,
    view: CoarseView,
    fine_views: int,
    code: str,
    out: Path,
    taught: tuple[Path, ...] = (),
    labelled_share: float = 1.0,
) -> None:
    """Go on from `start`'s coarse network, or from its fine one. `out` is a whole model."""
    part = COARSE if Network.load(start).model.coarse else FINE
    shares = lessons.shares(examples, taught, labelled_share)
    coarse = Course(shares, recipe, StoredNetwork(start, part), wide=True).run(out.parent, code)
    alone = Network.load(fine)
    model = replace(alone.model, views=fine_views, coarse=view)
    out.write_bytes(with_settings(with_coarse(alone.onnx, coarse), model))


def slim(
    model: Path,
    examples: Path,
    labelled_share: float,
    recipe: Recipe,
    widths: list[int],
    code: str,
    out: Path,
    unlabelled: tuple[Path, ...] = (),
) -> None:
    """`model`, with a fine network of these `widths` that has learnt to answer as its own does."""
    shares = lessons.shares(examples, unlabelled, labelled_share)
    course = Course(shares, recipe, widths, teacher=StoredNetwork(model, FINE))
    out.write_bytes(with_fine(model.read_bytes(), course.run(out.parent, code)))


def calibrate(
    weights: Path,
    validation: list[Sample],
    groups: list[str],
    diameters: list[float],
    views: int,
    classifies: bool,
    trained_on: str,
    out: Path,
    csv: Path,
    md: Path,
) -> None:
    """`groups` names each validation image's data set."""
    network = Network(weights.read_bytes(), NetworkModel((0, 0), (0.5, 0.5), views, False))
    low, high, scores = working_range(network, _grouped(validation, groups), diameters)
    ends = ((low.diameter, high.diameter), (low.threshold, high.threshold))
    out.write_bytes(with_settings(network.onnx, NetworkModel(*ends, views, classifies, trained_on)))
    caption = f"Validation F1 at each working FOV diameter. Chosen: {ends[0]}, at {ends[1]}."
    Table("Working size and threshold", caption, scores, trained_on).write(csv, md)


def blend(
    model: Path,
    validation: list[Sample],
    groups: list[str],
    trained_on: str,
    out: Path,
    csv: Path,
    md: Path,
) -> None:
    """Choose the coarse network's shares. `groups` names each validation image's data set."""
    network, title = Network.load(model), "The coarse network's share"
    view = network.model.coarse
    if view is None:
        out.write_bytes(network.onnx)
        reason = "without artery/vein labels there is no coarse network"
        Table.missing(title, reason, trained_on).write(csv, md)
        return
    scores = blend_scores(network, _grouped(validation, groups))
    chosen = best_blend(scores)
    settings = replace(network.model, coarse=replace(view, blend=chosen), trained_on=trained_on)
    out.write_bytes(with_settings(network.onnx, settings))
    caption = (
        f"Validation scores before tracing. Chosen: {chosen.vessel_share} for vessels, at an "
        f"offset of {chosen.vessel_offset}, and {chosen.kind_share} for their kinds."
    )
    Table(title, caption, scores, trained_on).write(csv, md)


def _grouped(samples: list[Sample], groups: list[str]) -> dict[str, list[Sample]]:
    grouped: dict[str, list[Sample]] = {}
    for sample, group in zip(samples, groups, strict=True):
        grouped.setdefault(group, []).append(sample)
    return grouped
