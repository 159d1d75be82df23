"""Training the high-recall segmenter."""

from pathlib import Path

import numpy as np

from vesseltrace import stored
from vesseltrace.data.loading import load_label, load_photograph
from vesseltrace.data.samples import Sample
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.learning.high_recall_training import fit_mixture, tune_merge
from vesseltrace.segmentation.high_recall import (
    Evidence,
    HighRecallModel,
    soares_features,
    soares_log_odds,
    wavelet_score,
)


def train(
    training: list[Sample],
    preprocessing: Preprocessing,
    components: int,
    samples: int,
    recall: float,
    seed: int,
    trained_on: str,
    high_recall: Path,
    soares: Path,
    bankhead: Path,
) -> None:
    """Fit the mixtures and the merge, and store a model for the merge and for each of its parts."""
    images = []
    for sample in training:
        photograph, fov = load_photograph(sample)
        frame, inside, band = preprocess(photograph, fov, preprocessing)
        wavelet = wavelet_score(frame.to_working(photograph), inside)
        label = frame.mask_to_working(load_label(sample))
        images.append((soares_features(band, inside), wavelet, inside, label))
    pixels = np.concatenate([features.T for features, *_ in images])
    truth = np.concatenate([label[inside] for *_, inside, label in images])
    vessel, background = (
        fit_mixture(pixels[members], members.mean(), components, samples, seed)
        for members in (truth, ~truth)
    )
    evidence = [
        (Evidence(inside, soares_log_odds(features, inside, vessel, background), wavelet), label)
        for features, wavelet, inside, label in images
    ]
    parts = (preprocessing, vessel, background, tune_merge(evidence, recall), trained_on)
    stored.save(HighRecallModel(*parts, "high_recall"), high_recall)
    stored.save(HighRecallModel(*parts, "soares"), soares)
    stored.save(HighRecallModel(*parts, "bankhead"), bankhead)
