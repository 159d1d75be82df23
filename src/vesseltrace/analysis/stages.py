"""What each stage makes of the values before it. Only `predict` sees the photograph."""

from dataclasses import replace

from vesseltrace.arrays import Photograph
from vesseltrace.eye.forest import Forest, Tracing
from vesseltrace.eye.landmarks import Landmarks
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.eye.state import Eye, Prediction
from vesseltrace.landmarks.locate import Locator, Point, locate
from vesseltrace.measures.centreline import refine
from vesseltrace.measures.retina import Measurements, measure
from vesseltrace.measures.shade import vessel_shade
from vesseltrace.quality.picture import picture_scores
from vesseltrace.quality.rules import Assessment, assess
from vesseltrace.tracing.painting import paint


def predict(
    photograph: Photograph,
    found: Segmentation,
    disc_centre: Point | None = None,
    locator: Locator = locate,
) -> Prediction:
    """Add to a segmenter's maps all else that needs the photograph."""
    working = found.frame.to_working(photograph) if found.picture is None else found.picture
    found = found.quantised()
    landmarks = locator(working, found, disc_centre)
    scores = picture_scores(photograph, working, found, landmarks.disc)
    return Prediction(found, vessel_shade(working, found), landmarks, scores)


def full_size(prediction: Prediction, forest: Forest) -> Tracing:
    """Paint a tracer's forest, and measure its centrelines and widths."""
    found = prediction.segmentation
    trees, kinds = paint(forest, found)
    return Tracing(refine(forest, found, prediction.shade, kinds), trees, kinds)


def measure_eye(
    eye: Eye, landmarks: Landmarks, um_per_pixel: float | None
) -> tuple[Tracing, Assessment, Measurements]:
    """`landmarks` are the predicted ones, overruled by what the user states."""
    tracing = full_size(eye.prediction, eye.forest)
    assessment = assess(eye.prediction, landmarks, tracing.forest)
    values = measure(eye.prediction, tracing, landmarks, um_per_pixel, assessment.doubts)
    return tracing, assessment, replace(values, image=assessment.scores | values.image)
