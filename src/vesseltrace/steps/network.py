"""Training the networks, and fitting what is stored with them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from vesseltrace.data.samples import Sample
from vesseltrace.files import digest
from vesseltrace.learning.network import lessons
from vesseltrace.learning.network.packing import with_coarse, with_settings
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


def train(examples: Path, recipe: Recipe, code: str, out: Path, start: Path | None = None) -> None:
    """From `start`'s fine network, or from random weights."""
    out.write_bytes(_trained(lessons.shares(examples), recipe, code, out.parent, start))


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
    before, alone = Network.load(start), Network.load(fine)
    shares = lessons.shares(examples, taught, labelled_share)
    part = COARSE if before.model.coarse else FINE
    coarse = _trained(shares, recipe, code, out.parent, start, part, wide=True)
    model = replace(alone.model, views=fine_views, coarse=view)
    out.write_bytes(with_settings(with_coarse(alone.onnx, coarse), model))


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


def _trained(
    shares: Mapping[Path, float],
    recipe: Recipe,
    code: str,
    folder: Path,
    start: Path | None = None,
    part: str = FINE,
    wide: bool = False,
) -> bytes:
    """The checkpoint is named by all that shapes it, so a changed run never resumes an old one."""
    from vesseltrace.learning.network import export, training  # only these need PyTorch

    files = [file for example in shares for file in sorted(example.iterdir())]
    settings = repr((recipe, list(shares.values()), part, wide))
    checkpoint = folder / f"checkpoint_{digest([code, settings, start or '', *files])}.npz"
    weights = start.read_bytes() if start else None
    return export.to_onnx(training.train(shares, recipe, checkpoint, weights, part, wide))


def _grouped(samples: list[Sample], groups: list[str]) -> dict[str, list[Sample]]:
    grouped: dict[str, list[Sample]] = {}
    for sample, group in zip(samples, groups, strict=True):
        grouped.setdefault(group, []).append(sample)
    return grouped
