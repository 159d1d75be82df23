"""Trying CRFs on the training images, and training the chosen one."""

import logging
from base64 import b64encode
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vesseltrace import stored
from vesseltrace.data.samples import Sample
from vesseltrace.eye.frame import Frame
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.learning.candidates import Candidate
from vesseltrace.learning.crf_training import Learner, try_candidate
from vesseltrace.learning.labelled_image import LabelledImage, Original
from vesseltrace.learning.searches import Round
from vesseltrace.segmentation.crf import CrfModel, compute_channels
from vesseltrace.segmentation.network import Network


def candidate(
    slug: str,
    preprocessed: Path,
    labels: Path,
    features: list[Path],
    samples: list[Sample],
    preprocessing: Preprocessing,
    validation: list[str],
    learner: Learner,
    thinning: int,
    out: Path,
    network: Path | None = None,
) -> None:
    """Fit one candidate on the training images that `validation` doesn't name, and score it."""
    tried = Candidate.from_slug(slug)
    sources = _Sources(preprocessed, labels, features, samples, preprocessing, network)
    stored.save(try_candidate(tried, *sources.split(tried, validation), learner, thinning), out)


def train(
    selection: Path,
    preprocessed: Path,
    labels: Path,
    features: list[Path],
    samples: list[Sample],
    preprocessing: Preprocessing,
    validation: list[str],
    learner: Learner,
    trained_on: str,
    out: Path,
    network: Path | None = None,
) -> None:
    """Fit the chosen candidate at its C on all pixels. A tuned one has its offset chosen again."""
    choice = stored.load(Round, selection).choice
    assert choice is not None
    chosen, learner = choice.candidate, replace(learner, c=(choice.c,))
    sources = _Sources(preprocessed, labels, features, samples, preprocessing, network)
    result = try_candidate(chosen, *sources.split(chosen, validation), learner)
    (fit,), (trial,) = result.fits, result.trials
    logging.getLogger(__name__).info("On the validation images: %s", trial)
    embedded = b64encode(network.read_bytes()).decode() if network else None
    settings = chosen.preprocessing(preprocessing)
    stored.save(CrfModel(settings, result.structure, fit, trial.offset, trained_on, embedded), out)


@dataclass(frozen=True)
class _Sources:
    """The caches of the training images, and for a tuned candidate the `samples` behind them."""

    preprocessed: Path
    labels: Path
    features: list[Path]
    samples: list[Sample]
    preprocessing: Preprocessing
    network: Path | None

    def split(
        self, candidate: Candidate, validation: list[str]
    ) -> tuple[list[LabelledImage], list[LabelledImage]]:
        """To train on, and to validate on. No other job would read another scale's features, so
        those are computed here."""
        settings = candidate.preprocessing(self.preprocessing)
        if candidate.scale:
            network = Network.load(self.network) if self.network else None
            images = {
                sample.name: _computed(sample, candidate.families, settings, network)
                for sample in self.samples
            }
        else:
            images = _cached(self.preprocessed, self.labels, self.features)
        originals = {s.name: _original(s, settings) for s in self.samples if s.name in validation}
        held_out = [replace(images.pop(name), original=originals.get(name)) for name in validation]
        return list(images.values()), held_out


def _cached(preprocessed: Path, labels: Path, features: list[Path]) -> dict[str, LabelledImage]:
    families = {path.stem: np.load(path) for path in features}
    with np.load(preprocessed) as images, np.load(labels) as truth:
        return {
            name: LabelledImage(
                {family: archive[name] for family, archive in families.items()},
                images[f"{name}/fov"],
                truth[name],
            )
            for name in truth
        }


def _computed(
    sample: Sample, families: list[str], preprocessing: Preprocessing, network: Network | None
) -> LabelledImage:
    from vesseltrace.data.loading import load_label, load_photograph

    photograph, fov = load_photograph(sample)
    frame, inside, band = preprocess(photograph, fov, preprocessing)
    found = network.segment(photograph, fov) if network else None
    channels = compute_channels(families, frame, inside, band, found)
    return LabelledImage(channels, inside, frame.mask_to_working(load_label(sample)))


def _original(sample: Sample, preprocessing: Preprocessing) -> Original:
    from vesseltrace.data.loading import load_label, load_photograph

    fov = load_photograph(sample)[1]
    return Original(Frame.around(fov, (preprocessing.diameter,) * 2), fov, load_label(sample))
