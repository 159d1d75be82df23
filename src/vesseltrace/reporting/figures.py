"""The plots of a run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from vesseltrace.arrays import Array
from vesseltrace.crf.fit import Fit
from vesseltrace.evaluation.pixels import FALSE_POSITIVE_RATES
from vesseltrace.evaluation.results import PixelScores
from vesseltrace.eye.forest import Forest
from vesseltrace.learning.searches import Round, cost
from vesseltrace.reporting.names import method_name
from vesseltrace.reporting.selection_tables import distinctions, outcomes

OBSERVER = "second_observer"


def new_figure(title: str, width: float, height: float) -> Figure:
    """An empty figure. Sizes are in inches."""
    figure = Figure(figsize=(width, height), layout="constrained")
    figure.suptitle(title, parse_math=False)
    return figure


def save_figure(figure: Figure, *paths: Path) -> None:
    """Without a date, so that the same run gives the same files."""
    for path in paths:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else {}
        figure.savefig(path, dpi=120, metadata=undated)


def notice(text: str) -> Figure:
    """Stands in for a figure that this run can't draw."""
    return new_figure(text, 7, 0.5)


def scatter(scores: Mapping[str, PixelScores], published: pd.DataFrame, data: str) -> Figure:
    """Orlando & Blaschko's Figure 2."""
    figure = new_figure(f"Sensitivity and specificity ({data})", 8.5, 5.5)
    axes = figure.subplots()
    # Names beside the points would overlap, so the published ones are letters in the legend.
    theirs = published[published["table"] == "orlando_1"]
    for letter, row in zip(ascii_uppercase, theirs.itertuples(), strict=False):
        label = f"{method_name(row.method)} (published)"
        axes.plot(
            row.sp,
            row.se,
            marker=rf"$\mathrm{{{letter}}}$",
            ls="",
            color="0.3",
            mew=0,
            ms=8,
            label=label,
        )
    for method, result in scores.items():
        marker = "k*" if method == OBSERVER else "D"
        point = result.mean("sp"), result.mean("se")
        axes.plot(*point, marker, markersize=7, alpha=0.75, label=method_name(method))
    axes.set(xlabel="Specificity", ylabel="Sensitivity")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right center", frameon=False, fontsize=8)
    return figure


def roc_curves(scores: Mapping[str, PixelScores], data: str) -> Figure:
    """A plain mask has no curve, and shows as its point alone."""
    figure = new_figure(f"Mean ROC curves, with operating points ({data})", 8.5, 5.5)
    axes = figure.subplots()
    for method, result in scores.items():
        point = (1 - result.mean("sp"), result.mean("se"))
        if result.roc:
            label = f"{method_name(method)} (AUC {result.mean('auc'):.3f})"
            (line,) = axes.plot(FALSE_POSITIVE_RATES, result.roc, linewidth=1.2, label=label)
            axes.plot(*point, "o", color=line.get_color())
        else:
            axes.plot(*point, "k*", markersize=10, label=method_name(method))
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", xlim=(0, 0.12), ylim=(0.5, 1))
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right", frameon=False)
    return figure


def panels(rows: Sequence[Mapping[str, Array]], title: str) -> Figure:
    """A grid of titled pictures."""
    figure = new_figure(title, 3 * max(map(len, rows)), 3.1 * len(rows) + 0.3)
    grid = figure.subplots(len(rows), max(map(len, rows)), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for pictures, line in zip(rows, grid, strict=True):
        for (name, picture), axes in zip(pictures.items(), line, strict=False):
            axes.imshow(picture, cmap="gray", interpolation_stage="rgba")
            axes.set_title(name, size=9, parse_math=False)
    return figure


def selection_grid(searches: Sequence[Round], data: str) -> Figure:
    """A heat map for each round: its candidates by C, with its best marked."""
    rounds = [(last, outcome) for last in searches for outcome in outcomes(last)]
    rounds = [r for r in rounds if len({trial.slug for trial in r[1].trials}) > 1] or rounds
    columns = min(3, len(rounds))
    lines = -(-len(rounds) // columns)
    title = (
        f"Selection criterion; lower is better ({data})\nEach round's best: ★ accepted, ✕ rejected"
    )
    figure = new_figure(title, 4.4 * columns, 3.2 * lines + 0.3)
    for place, (last, outcome) in enumerate(rounds, start=1):
        names = distinctions(outcome.trials)
        cells = [(names[t.slug], t.c, cost(t, last.target)) for t in outcome.trials]
        grid = pd.DataFrame(cells).pivot(index=0, columns=1, values=2)
        axes = figure.add_subplot(lines, columns, place)
        image = axes.imshow(grid, cmap="viridis_r", aspect="auto", vmax=np.quantile(grid, 0.9))
        row, column = np.unravel_index(grid.to_numpy().argmin(), grid.shape)
        axes.plot(column, row, "*" if outcome.accepted else "X", color="crimson", markersize=11)
        axes.set_xticks(range(grid.shape[1]), [f"{c:g}" for c in grid.columns], size=7)
        axes.set_yticks(range(len(grid)), grid.index, size=7)
        axes.set_title(f"{method_name(last.search)}, round {outcome.number}", size=9)
        axes.set_xlabel("C", size=8)
        figure.colorbar(image).ax.tick_params(labelsize=7)
    return figure


def convergence(fits: Mapping[str, Fit], data: str) -> Figure:
    """The duality gap of each named fit, round by round."""
    figure = new_figure(f"Convergence of the structured SVM ({data})", 11, 3.6)
    _draw_gaps(figure.subplots(), fits)
    return figure


def model(weights: Mapping[str, float], fit: Fit, title: str) -> Figure:
    """A CRF's named weights, beside its convergence."""
    figure = new_figure(title, 11, max(3.5, 1 + 0.22 * len(weights)))
    bars, gaps = figure.subplots(1, 2)
    bars.barh(list(weights), list(weights.values()))
    bars.invert_yaxis()
    bars.set_xlabel("Weight, vessel less background")
    _draw_gaps(gaps, {"this model": fit})
    return figure


def forest(traced: Forest, title: str) -> Figure:
    """The centrelines in a colour for each tree, and the disc."""
    figure = new_figure(title, 7, 7)
    axes = figure.subplots()
    for segment in traced.segments:
        colour = f"C{segment.tree % 10}" if segment.tree else "0.8"
        axes.plot(*segment.points.T[::-1], "--" if segment.kind == "vein" else "-", color=colour)
    axes.add_patch(Circle((traced.disc.x, traced.disc.y), traced.disc.radius, fill=False))
    axes.set(aspect="equal", xlabel="x (px); veins are dashed", ylabel="y (px)")
    axes.invert_yaxis()
    return figure


def _draw_gaps(axes: Axes, fits: Mapping[str, Fit]) -> None:
    for name, fit in fits.items():
        gap = (1 - np.array(fit.lower_bounds) / fit.objectives).clip(1e-5)
        label = f"{method_name(name)}, C = {fit.c:g}: {fit.stopped}"
        axes.semilogy(np.arange(1, len(gap) + 1), gap, ".-", label=label)
    axes.set(xlabel="Round of inference at this C", ylabel="Relative duality gap")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.25)
    axes.legend(frameon=False, fontsize=8)
