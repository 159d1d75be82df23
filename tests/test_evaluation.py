import numpy as np
import pytest
from sklearn import metrics

from vesseltrace.data.images import read_mask
from vesseltrace.data.layouts import recognise
from vesseltrace.data.loading import load_label
from vesseltrace.evaluation.connectivity import connectivity_scores
from vesseltrace.evaluation.pixels import overlap_scores, roc
from vesseltrace.evaluation.statistics import agreement, paired_comparison
from vesseltrace.evaluation.trees import reference_trees
from vesseltrace.eye.landmarks import Disc


def test_scores_equal_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random(5000) < 0.2
    scores = (truth + rng.normal(size=5000)).round(1)  # with ties
    found = scores > 0.6
    assert overlap_scores(found, truth) == pytest.approx(
        {
            "se": metrics.recall_score(truth, found),
            "sp": metrics.recall_score(~truth, ~found),
            "precision": metrics.precision_score(truth, found),
            "f1": metrics.f1_score(truth, found),
            "mcc": metrics.matthews_corrcoef(truth, found),
            "accuracy": metrics.accuracy_score(truth, found),
        }
    )
    assert roc(scores, truth)[0] == pytest.approx(metrics.roc_auc_score(truth, scores))


def test_a_gap_shows_in_cl_dice_and_components():
    truth = np.zeros((9, 104), bool)
    truth[4, 2:102] = True
    found = truth & (np.abs(np.arange(104) - 51.5) > 10)
    assert connectivity_scores(found, truth) == pytest.approx(
        {"cl_dice": 1.6 / 1.8, "components": 2}
    )


def test_the_paired_test_equals_students_sleep_data():
    differences = np.array([1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4])
    found = paired_comparison(differences + np.arange(10), np.arange(10))
    assert found["p_t_test"] == pytest.approx(0.002833, abs=1e-6)
    assert 0.8 < found["ci95_low"] < found["difference"] < found["ci95_high"] < 2.5


def test_icc_counts_a_constant_offset_against_agreement():
    rng = np.random.default_rng(0)
    true = rng.normal(0, 2, 50_000)
    found = agreement(true + rng.normal(size=len(true)) + 2, true + rng.normal(size=len(true)))
    assert found["icc"] == pytest.approx(
        4 / (4 + 1 + 2), abs=0.01
    )  # true / (true + error + offset)
    assert found["upper_limit"] == pytest.approx(2 + 1.96 * 2**0.5, abs=0.05)


def test_trees_from_artery_vein_labels_are_the_drawn_trees(eye):
    derived = reference_trees(
        eye.artery_vein, Disc(eye.disc[1], eye.disc[0], eye.disc[2]), scale=0.6
    )
    both = (derived > 0) & (eye.trees > 0)
    assert both.sum() > 0.98 * np.count_nonzero(eye.trees)
    assert metrics.adjusted_rand_score(derived[both], eye.trees[both]) > 0.99


@pytest.mark.parametrize(
    ("source", "se", "sp"), [("observer", 0.7760, 0.9725), ("paper", 0.7851, 0.9673)]
)
def test_published_drive_figures(real_data, source, se, sp):
    scores = []
    for sample in recognise(real_data / "DRIVE").part("test"):
        paper = real_data / "DRIVE_PAPER_MASKS" / f"{sample.name}.png"
        found, fov = (
            read_mask(paper if source == "paper" else sample.second_label),
            read_mask(sample.fov),
        )
        scores.append(overlap_scores(found[fov], load_label(sample)[fov]))
    means = [np.mean([score[name] for score in scores]) for name in ("se", "sp")]
    assert means == pytest.approx([se, sp], abs=5e-5)
