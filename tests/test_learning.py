import re
from dataclasses import replace
from itertools import product

import cvxpy
import numpy as np
import pytest
from sklearn.svm import LinearSVC

from benchmarks import optimality
from benchmarks.learner import LEARNER, labelled_images
from vesseltrace.crf.energy import Field, make_pairwise, split_weights
from vesseltrace.crf.pairwise import Kernels, NoPairwise
from vesseltrace.data.synthetic import draw_eye
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import compute_family
from vesseltrace.learning import searches
from vesseltrace.learning.candidates import Candidate, Scale, Trial, Tuning
from vesseltrace.learning.crf_training import try_candidate
from vesseltrace.learning.labelled_field import LabelledField
from vesseltrace.learning.labelled_image import LabelledImage
from vesseltrace.learning.operating_point import THRESHOLDS, OperatingPoint, operating_point
from vesseltrace.learning.plans import PAPER_FEATURES
from vesseltrace.learning.ssvm import StructuredSvm
from vesseltrace.reporting.selection_tables import outcomes

LINES = Candidate(("intensity", "line"), ("ridge",))


def test_without_kernels_the_optimum_is_a_linear_svm():
    rng = np.random.default_rng(0)
    truth = rng.random(1200) < 0.3
    features = (rng.normal(size=(3, 1200)) + np.outer([1.5, 0.5, 0], truth)).astype("f")
    examples = [
        LabelledField(Field(features[:, part], 1.0, NoPairwise()), truth[part], 1, True)
        for part in np.split(np.arange(1200), 3)
    ]
    svm = StructuredSvm(examples, nonnegative=0)
    for c in (1, 100):
        fit = svm.fit(c, tolerance=1e-6, max_iterations=500)
        # The two classes' weights are opposite at the optimum, which doubles the effective C.
        known = LinearSVC(C=2 * c / 1200, loss="hinge", tol=1e-8, max_iter=10**6).fit(
            features.T, truth
        )
        unary, bias, _ = split_weights(np.array(fit.weights), 3)
        assert fit.stopped == "converged"
        assert [*unary, bias] == pytest.approx([*known.coef_[0], *known.intercept_], abs=0.01)


@pytest.mark.parametrize("solver", ["clarabel", "cvxpy"])
@pytest.mark.parametrize("smooth", [True, False])
def test_with_a_kernel_the_optimum_is_that_of_all_constraints(smooth, solver):
    rng, fov = np.random.default_rng(1), np.ones((2, 4), bool)
    truth = np.array([1, 1, 0, 0, 1, 1, 0, 0] if smooth else [1, 0, 1, 0, 0, 1, 0, 1], bool)
    pairwise = make_pairwise(
        "graph_cut", fov, 3.0 * smooth * truth[None].astype("f"), Kernels(0, (1.0,), "none", 0)
    )
    example = LabelledField(
        Field((truth + rng.normal(size=(1, 8))).astype("f"), 1, pairwise), truth, 2, True
    )
    weights, slack = cvxpy.Variable(5), cvxpy.Variable()
    labellings = np.array(list(product([False, True], repeat=8)))
    gaps = np.array([example.joint_feature(truth) - example.joint_feature(y) for y in labellings])
    losses = 2 * (truth & ~labellings).sum(axis=1) + (labellings & ~truth).sum(axis=1)
    objective = cvxpy.Minimize(cvxpy.sum_squares(weights) / 2 + 20 * slack / 8)
    optimum = cvxpy.Problem(objective, [gaps @ weights >= losses - slack, weights[4] >= 0]).solve(
        "CLARABEL"
    )
    fit = StructuredSvm([example], 1, solver).fit(20, 1e-5, 500)
    assert fit.objectives[-1] == pytest.approx(optimum, rel=1e-4)
    assert fit.weights[4] > 0.1 if smooth else fit.weights[4] == 0
    assert StructuredSvm([example], nonnegative=1).fit(20, 1e-9, 2).stopped == "iteration limit"


def drawn_images(size, count):
    images = []
    for seed in range(count):
        eye = draw_eye(size, seed)
        frame, fov, band = preprocess(eye.photograph, eye.fov, Preprocessing(0.94 * size, 25))
        band += np.random.default_rng(seed).normal(0, 6, band.shape).astype("f")  # so that it errs
        channels = {name: compute_family(name, band, fov) for name in LINES.families}
        images.append(LabelledImage(channels, fov, frame.mask_to_working(eye.artery_vein.any(2))))
    return images


@pytest.fixture(scope="module")
def drawn():
    return drawn_images(240, 4)


@pytest.mark.parametrize("tuning", [None, Tuning(5)])
def test_an_exact_cut_confirms_convergence(drawn, tuning):
    crops = [optimality.cropped(image, np.s_[100:126, 70:96]) for image in drawn]
    rises = optimality.rises(
        crops, replace(LINES, tuning=tuning), (100, 1000), optimality.exact_cut
    )
    assert min(rises) > -0.002 and max(rises) < 0.01


def test_an_exact_cut_refutes_plain_mean_field(drawn):
    crops = [optimality.cropped(image, np.s_[100:126, 70:96]) for image in drawn]
    assert (
        optimality.rises(crops, replace(LINES, plain=True), (100,), optimality.exact_cut)[0] > 0.05
    )


def test_other_starts_confirm_convergence_on_real_images(real_data):
    images = labelled_images()[:3]
    assert (
        max(optimality.rises(images, PAPER_FEATURES, (100, 1000), optimality.other_starts)) < 0.01
    )


@pytest.mark.parametrize(
    "candidate", [LINES, replace(LINES, local=True), replace(LINES, tuning=Tuning(5))]
)
def test_a_thinned_fit_scores_as_the_whole_one(drawn, candidate):
    learner = replace(LEARNER, c=(1000,))
    whole, thinned = (try_candidate(candidate, drawn[:3], drawn[3:], learner, n) for n in (1, 3))
    assert thinned.fits != whole.fits
    assert thinned.trials[0].f1 == pytest.approx(whole.trials[0].f1, abs=0.02)


@pytest.mark.parametrize(("patience", "size", "rounds"), [(0, 1, 2), (1, 3, 5), (2, 3, 6)])
def test_patience_carries_selection_over_a_round_without_gain(patience, size, rounds):
    f1, history = [0.5, 0.49, 0.7, 0.6, 0.6, 0.6, 0.9], []

    def state():
        search = searches.forward(Candidate(()), "unary", "abcdefg", None, 0.01, patience)
        return searches.replay("unary", search, history, None)

    while state().pending:
        history.append(tuple(Trial(s, 1, 0, 0, 0, f1[len(history)]) for s in state().pending))
    assert (len(state().choice.candidate.unary), len(history)) == (size, rounds)
    accepted = [outcome.accepted for outcome in outcomes(state())]
    assert accepted == [True] * size + [False] * (rounds - size)


def test_tuning_keeps_what_each_round_gained():
    grid = searches.TuningGrid(
        ("a", "b"), ("a", "b"), (1, 2), (None, 5), ("symmetric",), (0.5, 1, 2), (25, 45), 25
    )
    wanted = Candidate(("a", "b"), ("b",), tuning=Tuning(5, "symmetric", 2, Scale(0.5, 45)))

    def trial(slug):
        parts = (re.split("[,/]", text) for text in (slug, wanted.slug))
        return Trial(slug, 1, 0, 0, 0, len(set(next(parts)) & set(next(parts))))

    def state():
        return searches.replay("tuned", searches.tune(grid), history, None)

    history = []
    while state().pending:
        history.append(tuple(map(trial, state().pending)))
    assert state().choice.candidate == wanted
    assert [len(trials) for trials in history] == [2, 2, 2, 3, 2]
    assert wanted.preprocessing(Preprocessing(540, 25, True)) == Preprocessing(270, 45, True)


def test_forward_selection_stops_when_nothing_improves():
    gains, history = {"a": 0.1, "b": 0.4, "c": -0.05}, []

    def trial(slug):
        return Trial(slug, 1, 0, 0, 0, sum(gains[f] for f in Candidate.from_slug(slug).unary))

    def state():
        search = searches.forward(Candidate(()), "unary", list(gains), None, 0.01)
        return searches.replay("unary", search, history, None)

    while state().pending:
        history.append(tuple(map(trial, state().pending)))
    assert [len(trials) for trials in history] == [3, 2, 1]
    assert state().choice.candidate.unary == ("a", "b")


@pytest.mark.parametrize(
    "kind",
    [{}, {"local": True}, {"plain": True}]
    + [{"tuning": t} for t in (Tuning(), Tuning(2.5, "none", 1.5), Tuning(scale=Scale(0.75, 45)))],
)
def test_a_slug_names_its_candidate(kind):
    candidate = Candidate(("gabor", "line"), ("zana",), **kind)
    assert Candidate.from_slug(candidate.slug) == candidate


def test_the_cheapest_good_diameter_and_a_threshold_between_the_sets():
    def peaked(at, heights):
        return np.array(heights)[:, None] - 10 * (THRESHOLDS - at) ** 2

    curves = {"own": peaked(0.2, [0.801, 0.7, 0.8]), "other": peaked(0.6, [0.8] * 3)}
    assert operating_point(curves, "own", [900, 500, 700]) == OperatingPoint(700, 0.3)
