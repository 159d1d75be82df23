"""Drawing the figures. The outputs of a figure are named `<figure>_png` and `<figure>_pdf`."""

from pathlib import Path

from matplotlib.figure import Figure

from vesseltrace import stored
from vesseltrace.data.images import read_mask, read_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.export.pictures import preview, segmentation_errors, write_picture
from vesseltrace.learning.searches import Round
from vesseltrace.reporting import figures
from vesseltrace.reporting.gallery import PICTURES
from vesseltrace.reporting.names import method_name
from vesseltrace.segmentation.crf import CrfModel
from vesseltrace.steps.segment import segmented
from vesseltrace.steps.tables import Paths, load_published, load_scores

THUMBNAIL = 640  # pixels; the report shows them smaller until they are clicked
DRIVE_EXAMPLES = ("08_test", "19_test")  # an eye with lesions, and one without


def scores(data: str, published: Path, is_drive: bool, results: Paths = (), **out: Path) -> None:
    """The scatter of Se against Sp, and the ROC curves."""
    found = load_scores(results)
    if not found:
        _save(dict.fromkeys(("scatter", "roc"), figures.notice("No test labels to score by")), out)
        return
    scatter = figures.scatter(found, load_published(published, is_drive), data)
    _save({"scatter": scatter, "roc": figures.roc_curves(found, data)}, out)


def training(data: str, searches: Paths = (), models: Paths = (), **out: Path) -> None:
    """The grid of selection, and the convergence of the chosen models."""
    if not searches:
        _save(
            dict.fromkeys(("selection", "convergence"), figures.notice("No CRF was trained")), out
        )
        return
    grid = figures.selection_grid([stored.load(Round, path) for path in searches], data)
    fits = {path.stem: stored.load(CrfModel, path).fit for path in models}
    _save({"selection": grid, "convergence": figures.convergence(fits, data)}, out)


def pictures(
    data: str,
    samples: list[Sample],
    segmenter: str,
    segmentations: Path,
    folders: Path,
    gallery: Path,
    errors: Path | None = None,
    **out: Path,
) -> None:
    """Orlando & Blaschko's Figure 1, De et al.'s Figures 7 and 8, and thumbnails of every image."""
    examples, masks, trees = _examples(samples), [], []
    for sample, photograph, found in segmented(samples, segmenter, segmentations):
        overlay = read_photograph(folders / sample.name / "overlay.jpg")
        labels = {"First observer": sample.label, "Second observer": sample.second_label}
        drawn = {name: read_mask(path) for name, path in labels.items() if path}
        thumbnails = {"trees": overlay}
        if errors and (path := errors / f"{sample.name}.png").exists():
            thumbnails["reference"] = read_photograph(errors / f"{sample.name}_reference.jpg")
            thumbnails["tracing_errors"] = read_photograph(path)
        if sample in examples:
            masks.append({sample.name: photograph, **drawn, method_name(segmenter): found.vessels})
            titled = {PICTURES[name][0]: picture for name, picture in thumbnails.items()}
            trees.append({sample.name: photograph} | titled)
        if sample.label:
            thumbnails["errors"] = segmentation_errors(found.vessels, drawn["First observer"])
        (gallery / sample.name).mkdir(parents=True)
        for name, picture in thumbnails.items():
            write_picture(preview(picture, THUMBNAIL), gallery / sample.name / f"{name}.jpg")
    segmented_figure = figures.panels(masks, f"Example segmentations ({data})")
    title = f"Trees on the masks of {method_name(folders.name)} ({data})"
    _save({"examples": segmented_figure, "tracing": figures.panels(trees, title)}, out)


def _examples(samples: list[Sample]) -> list[Sample]:
    by_name = {sample.name: sample for sample in samples}
    return [by_name[name] for name in DRIVE_EXAMPLES if name in by_name] or samples[:2]


def _save(drawn: dict[str, Figure], out: dict[str, Path]) -> None:
    for name, figure in drawn.items():
        figures.save_figure(figure, out[f"{name}_png"], out[f"{name}_pdf"])
