"""A measured eye. Fresh, reloaded and corrected eyes all get their numbers here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from vesseltrace.analysis.landmark_edits import check_disc, check_fovea, stated_landmarks
from vesseltrace.analysis.stages import measure_eye
from vesseltrace.analysis.vessel_edits import apply_vessel_edits
from vesseltrace.arrays import Mask, Photograph
from vesseltrace.errors import InputError
from vesseltrace.export.image_folder import write_image_folder, write_preview, write_tables
from vesseltrace.export.keeping import move_keeping_edits
from vesseltrace.eye.corrections import Edit, Misfit, VesselEdit
from vesseltrace.eye.forest import Forest, Tracing
from vesseltrace.eye.landmarks import Disc, Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Eye, Facts, Prediction
from vesseltrace.files import PARTIAL_PREFIX, naming_errors
from vesseltrace.measures.retina import Measurements
from vesseltrace.tracing.tracers import trace

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Analysis:
    """The result for one photograph. Arrays and coordinates are at the photograph's size.

    Attributes
    ----------
    measurements : Measurements
        `measurements.image` is the photograph's row of a summary.
    segmentation : Segmentation
        The maps, with `grey` and `fov`. `vessels` is its mask, as (H, W) bool.
    landmarks : Landmarks
        The disc, the fovea and the side of the eye.
    tracing : Tracing
        The centrelines with their widths, and pictures of the trees and the kinds.
    warnings : tuple of str
        Why the `status` is not "ok".
    """

    photograph: Photograph | None  # None where only the stored eye was at hand
    eye: Eye
    segmentation: Segmentation
    landmarks: Landmarks
    tracing: Tracing
    measurements: Measurements
    warnings: tuple[str, ...]
    misfits: tuple[Misfit, ...]  # corrections that could not be applied; each is a warning too

    @property
    def status(self) -> Literal["ok", "warning"]:
        return "warning" if self.warnings else "ok"

    @property
    def vessels(self) -> Mask:
        return self.segmentation.vessels

    @property
    def disc(self) -> Disc:
        return self.landmarks.disc

    def corrected(self, *edits: Edit) -> "Analysis":
        """This eye with further corrections, measured again without the network.

        Parameters
        ----------
        *edits : SetKind, RemoveVessel, Cut, Join, SetDisc or SetFovea
            They apply in order, after those that it has.

        Raises
        ------
        InputError
            If one of them doesn't fit, such as a place where no vessel is.
        """
        return corrected(self.eye, edits, self.photograph)

    def table(self, name: str) -> "DataFrame":
        """One of the eye's tables.

        Parameters
        ----------
        name : str
            `image`, with one row; or `regions`, `trees`, `segments`, `vessels`, `profiles` or
            `trunks`.
        """
        from pandas import DataFrame

        tables = {"image": [self.measurements.image]} | self.measurements.tables()
        if name not in tables:
            raise InputError(f"no table {name!r}; there are {', '.join(tables)}")
        return DataFrame(
            tables[name], columns=None if name == "image" else self.measurements.columns(name)
        )

    def plot(self, axes: "Axes | None" = None) -> "Axes":
        """Draw the arteries, veins, disc, zones and fovea over the photograph.

        Parameters
        ----------
        axes : matplotlib.axes.Axes, optional
            By default those of a new figure. They are returned.
        """
        from vesseltrace.export.plot import plot_eye

        return plot_eye(self.photograph, self.vessels, self.tracing, self.landmarks, axes)

    def save(self, folder: str | PathLike[str]) -> list[str]:
        """Write the image folder.

        Parameters
        ----------
        folder : path
            A file there that a person has changed is first copied to the subfolder `_kept`.

        Returns
        -------
        list of str
            The names of the files.
        """
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with naming_errors(folder), TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=folder) as staged:
            names = self.write(Path(staged))
            move_keeping_edits(Path(staged), folder)
        return names

    def write(self, folder: Path) -> list[str]:
        """As `save`, into an empty folder."""
        return [
            *write_image_folder(self.photograph, self.eye, self.segmentation, self.tracing, folder),
            *write_preview(self.photograph, folder),
            *write_tables(self.measurements, folder),
        ]

    def __repr__(self) -> str:
        height, width = self.vessels.shape
        avr = self.measurements.image["avr_zone_b_ratio"]
        parts = [
            f"{width}x{height}",
            f"{len(self.measurements.trees)} trees",
            "no AVR" if avr is None else f"AVR {avr:.3f}",
            "; ".join(self.warnings) or "ok",
        ]
        return f"<Analysis: {', '.join(parts)}>"


def traced(prediction: Prediction, facts: Facts, edits: tuple[Edit, ...] = ()) -> Eye:
    """The trace stage, from the disc as the user has it."""
    disc = _checked_disc(prediction, facts, edits)
    return Eye(prediction, trace(prediction.segmentation, disc), facts, edits)


def with_statements(
    eye: Eye, facts: Facts | None = None, edits: tuple[Edit, ...] | None = None
) -> Eye:
    """The eye under other facts or edits. It is traced again only if its disc has moved."""
    eye = replace(eye, facts=facts or eye.facts, edits=eye.edits if edits is None else edits)
    disc = _checked_disc(eye.prediction, eye.facts, eye.edits)
    if disc.to_working(eye.prediction.segmentation.frame) == eye.forest.disc:
        return eye
    return replace(eye, forest=trace(eye.prediction.segmentation, disc))


def measured(eye: Eye, photograph: Photograph | None = None) -> Analysis:
    """The measure stage. The photograph is only carried along, for pictures."""
    landmarks, misfits = stated_landmarks(eye.prediction, eye.facts, eye.edits)
    found, forest, vessel_misfits = _edited(eye)
    edited = replace(eye, prediction=replace(eye.prediction, segmentation=found), forest=forest)
    tracing, assessment, values = measure_eye(edited, landmarks, eye.facts.um_per_pixel)
    misfits += vessel_misfits
    warnings = (*assessment.warnings, *map(str, misfits))
    return Analysis(photograph, eye, found, landmarks, tracing, values, warnings, tuple(misfits))


def corrected(eye: Eye, edits: Sequence[Edit], photograph: Photograph | None = None) -> Analysis:
    """Measure with further edits, all of which must fit."""
    if strays := [edit for edit in edits if not isinstance(edit, Edit)]:
        raise InputError(f"{strays[0]!r} is no edit; an eye is accepted or rejected in a study")
    new = [replace(edit) for edit in edits]  # copies, to tell them from earlier, equal edits
    result = measured(with_statements(eye, edits=(*eye.edits, *new)), photograph)
    for misfit in result.misfits:
        if any(misfit.edit is edit for edit in new):
            raise InputError(str(misfit))
    return result


def _edited(eye: Eye) -> tuple[Segmentation, Forest, list[Misfit]]:
    edits = [edit for edit in eye.edits if isinstance(edit, VesselEdit)]
    return apply_vessel_edits(eye.prediction.segmentation, eye.forest, edits)


def _checked_disc(prediction: Prediction, facts: Facts, edits: tuple[Edit, ...]) -> Disc:
    shape = prediction.segmentation.frame.photograph_shape
    if facts.disc:
        check_disc(facts.disc, shape)
    if facts.fovea:
        check_fovea(facts.fovea, shape)
    return stated_landmarks(prediction, facts, edits)[0].disc
