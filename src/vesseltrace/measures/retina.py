"""All measurements of one photograph."""

from dataclasses import dataclass, replace
from math import hypot

from vesseltrace.eye.doubts import Basis, Doubts
from vesseltrace.eye.forest import Tracing
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.state import Prediction
from vesseltrace.measures import quantities as q
from vesseltrace.measures.courses import along_vessels, arcade_angles
from vesseltrace.measures.coverage import coverage
from vesseltrace.measures.declared import KINDS, PARTS, Measurement, table_columns
from vesseltrace.measures.equivalents import equivalents
from vesseltrace.measures.grid import Grid, outlines
from vesseltrace.measures.regions import REGIONS, Region
from vesseltrace.measures.segments import by_region, measure_segments, segment_table, tree_table
from vesseltrace.measures.tables import Tabulator
from vesseltrace.measures.values import Row, Table, Value, Values
from vesseltrace.measures.vessels import Vessels

MIN_VISIBLE = 0.4  # of a region; a macula-centred photograph often cuts off half of a zone


@dataclass(frozen=True)
class Measurements:
    """Rows by column name. None is a value that the row's `not_measured` gives the reason for.

    Attributes
    ----------
    image
        The photograph's row of a summary.
    trees, segments, vessels
        A row for each tree, each segment, and each whole vessel of some length.
    profiles
        The widths along those vessels.
    trunks
        The vessels behind CRAE, CRVE and AVR.
    regions
        A row for each quantity, region and kind of vessel.
    scaled
        Whether there are values in micrometres.
    """

    image: Row
    trees: list[Row]
    segments: list[Row]
    vessels: list[Row]
    profiles: list[Row]
    trunks: list[Row]
    regions: list[Row]
    scaled: bool

    def tables(self) -> dict[str, list[Row]]:
        """Those that a photograph's folder holds, by name."""
        return {name: getattr(self, name) for name in (*PARTS, "regions")}

    def columns(self, table: str) -> list[str]:
        """The header of one of `tables()`, which holds when it has no rows."""
        return table_columns(table, self.scaled)


def measure(
    prediction: Prediction,
    tracing: Tracing,
    landmarks: Landmarks,
    um_per_pixel: float | None,
    doubts: Doubts,
) -> Measurements:
    """Measure a traced eye. What rests on one of the `doubts` is left empty, with that reason."""
    found, frame = prediction.segmentation, prediction.segmentation.frame
    forest = replace(tracing.forest, disc=landmarks.disc)
    vessels = Vessels.of(forest, frame.scale * frame.pixel_size)
    grid = Grid(frame.box, found.fov, outlines(landmarks, um_per_pixel))

    segments = measure_segments(vessels)
    trees = tree_table(vessels, segments)
    of_vessels, vessel_table, profiles = along_vessels(vessels)
    of_trunks, trunks = equivalents(vessels, grid.outlines, um_per_pixel)
    values = coverage(grid, found.vessels, tracing.kinds)
    values |= by_region(vessels, segments, grid) | of_vessels | of_trunks | _tree_counts(trees)
    values |= arcade_angles(vessels, landmarks) | _of_landmarks(landmarks)
    values[Measurement(q.FOV_DIAMETER)] = frame.diameter * frame.pixel_size

    doubts = _lacking(tracing, grid) | dict(doubts)
    tabulator = Tabulator(2 * landmarks.disc.radius, um_per_pixel, doubts, _hidden(values))
    return Measurements(
        image=tabulator.image_row(values),
        trees=tabulator.part_rows("trees", trees),
        segments=tabulator.part_rows("segments", segment_table(vessels, segments)),
        vessels=tabulator.part_rows("vessels", vessel_table),
        profiles=tabulator.part_rows("profiles", profiles),
        trunks=[] if Basis.DISC in doubts else tabulator.part_rows("trunks", trunks),
        regions=tabulator.regional_rows(values),
        scaled=tabulator.scaled,
    )


def _tree_counts(trees: Table) -> Values:
    return {
        Measurement(q.TREE_COUNT, kind=kind): sum(kind in (None, own) for own in trees[q.KIND])
        for kind in KINDS
    }


def _of_landmarks(landmarks: Landmarks) -> Values:
    disc, fovea = landmarks.disc, landmarks.fovea
    values: dict[q.Quantity, Value] = {
        q.SIDE: landmarks.side,
        q.DISC_X: disc.x,
        q.DISC_Y: disc.y,
        q.DISC_RADIUS: disc.radius,
        q.DISC_CONFIDENCE: disc.confidence,
        q.FOVEA_X: fovea.x if fovea else None,
        q.FOVEA_Y: fovea.y if fovea else None,
        q.DISC_FOVEA_DISTANCE: hypot(fovea.x - disc.x, fovea.y - disc.y) if fovea else None,
    }
    return {Measurement(quantity): value for quantity, value in values.items()}


def _lacking(tracing: Tracing, grid: Grid) -> dict[Basis, str]:
    """What is not there at all, as if it were doubted."""
    lacking = {}
    if tracing.kinds is None:
        lacking[Basis.KINDS] = q.KIND.lacking
    if len(grid.outlines) < len(REGIONS):
        lacking[Basis.FOVEA] = "no fovea was found"
    return lacking


def _hidden(values: Values) -> dict[Region, str]:
    hidden = {}
    for region in REGIONS:
        visible = values.get(Measurement(q.VISIBLE, region))
        if isinstance(visible, float) and visible < MIN_VISIBLE:
            hidden[region] = f"under {MIN_VISIBLE:.0%} of {region.label} is in the picture"
    return hidden
