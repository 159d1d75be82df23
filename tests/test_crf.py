from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from vesseltrace.crf.energy import Field, flatten, make_pairwise
from vesseltrace.crf.grid import BilateralGrid
from vesseltrace.crf.pairwise import Kernels, median_distance
from vesseltrace.features.preprocess import Preprocessing, preprocess
from vesseltrace.features.registry import compute_family

RNG = np.random.default_rng(0)
FOV = np.hypot(*(np.indices((34, 38)) - 17)) < 18
FEATURES = RNG.normal(size=(2, FOV.sum())).astype("f")


def kernel_matrix(feature, position_bandwidth, bandwidth, normalisation=None):
    points = np.column_stack([np.argwhere(FOV) / position_bandwidth, feature / bandwidth])
    kernel = np.exp(-cdist(points, points, "sqeuclidean") / 2)
    sums = kernel.sum(axis=1)
    return (
        kernel
        / {None: 1, "none": sums.mean(), "symmetric": np.sqrt(np.outer(sums, sums))}[normalisation]
    )


@pytest.mark.parametrize("position_bandwidth", [2.5, 5, 16])  # 16 is the median rule's
def test_the_filter_equals_the_sum_over_all_pairs(position_bandwidth):
    values = RNG.random(FOV.sum()).astype("f")
    grid = BilateralGrid(FOV, FEATURES[0], position_bandwidth, 0.8)
    expected = (kernel_matrix(FEATURES[0], position_bandwidth, 0.8) @ values)[grid.order]
    error = grid.filter(values[grid.order], np.empty_like(values)) / expected - 1
    assert np.abs(error).mean() < 0.04


@pytest.mark.parametrize("normalisation", ["symmetric", "none"])
@pytest.mark.parametrize("engine", ["grid", "pydensecrf"])
def test_the_joint_feature_is_minus_the_energy_of_eq_1(engine, normalisation):
    unary, labels = RNG.normal(size=(3, FOV.sum())).astype("f"), FEATURES.sum(axis=0) > 0.7
    pairwise = make_pairwise(engine, FOV, FEATURES, Kernels(6, (0.8, 1.5), normalisation, 10))
    found = Field(unary, 2.0, pairwise).joint_feature(labels)
    expected = sum(np.kron([not y, y], x) for x, y in zip(unary.T, labels, strict=True))
    assert found[:8] == pytest.approx([*expected, 2 * (~labels).sum(), 2 * labels.sum()], abs=1e-3)
    differ = np.triu(labels[:, None] != labels)
    kernels = [
        kernel_matrix(f, 6, b, normalisation) for f, b in zip(FEATURES, (0.8, 1.5), strict=True)
    ]
    tolerance = 0.02 if engine == "grid" else 0.05
    assert found[8:] == pytest.approx([-kernel[differ].sum() for kernel in kernels], rel=tolerance)


@pytest.mark.parametrize("engine", ["grid", "pydensecrf"])
def test_the_messages_are_the_kernel_times_the_spins(engine):
    labels = FEATURES.sum(axis=0) > 0.7
    pairwise = make_pairwise(engine, FOV, FEATURES, Kernels(6, (0.8, 1.5), "symmetric", 10))
    for found, feature, width in zip(pairwise.messages(labels), FEATURES, (0.8, 1.5), strict=True):
        expected = kernel_matrix(feature, 6, width, "symmetric") @ (2.0 * labels - 1)
        assert np.abs(found - expected).mean() < 0.02


def test_plain_mean_field_with_two_kernels_equals_dense_updates():
    unary, weights = (FEATURES[0] + RNG.normal(size=FOV.sum())).astype("f"), np.array([1.0, 0.7])
    kernels = [
        kernel_matrix(f, 6, b, "symmetric") for f, b in zip(FEATURES, (0.8, 1.5), strict=True)
    ]
    expected = unary
    for _ in range(10):
        expected = unary + np.tensordot(weights, kernels, 1) @ np.tanh(expected / 2)
    pairwise = make_pairwise(
        "grid", FOV, FEATURES, Kernels(6, (0.8, 1.5), "symmetric", 10, "plain")
    )
    assert np.abs(pairwise.infer(unary, weights) - expected).mean() < 0.01


def test_annealing_finds_the_least_energy_of_all_labellings_and_plain_mean_field_does_not():
    fov, hits = np.ones((3, 4), bool), {"annealed": 0, "plain": 0}
    labellings = np.array(list(product([False, True], repeat=fov.size)))
    for seed in range(8):
        unary, feature = np.random.default_rng(seed).normal(size=(2, fov.size)).astype("f")
        for inference in hits:
            kernels = Kernels(5, (2.0,), "symmetric", 10, inference)
            pairwise = make_pairwise("grid", fov, feature[None], kernels)
            energies = [pairwise.disagreement(y)[0] - (unary - 0.5) @ y for y in labellings]
            found = pairwise.infer(unary - 0.5, np.ones(1)) > 0
            hits[inference] += np.array_equal(found, labellings[np.argmin(energies)])
    assert hits["annealed"] >= 7 and hits["plain"] <= 4


@pytest.mark.parametrize("inference", ["annealed", "plain"])
@pytest.mark.parametrize("position_bandwidth", [5, 130])
def test_labels_equal_pydensecrf(eye, position_bandwidth, inference):
    _, fov, band = preprocess(eye.photograph, eye.fov, Preprocessing(300, 25))
    strength, feature = (
        flatten([compute_family(f, band, fov)[:1]], fov) for f in ("line", "saleh")
    )
    unary = 2 * strength[0] - 1.5
    kernels = Kernels(position_bandwidth, (0.6,), "symmetric", 10, inference)
    ours, theirs = (
        make_pairwise(engine, fov, feature, kernels).infer(unary, np.array([1.5])) > 0
        for engine in ("grid", "pydensecrf")
    )
    assert (ours == theirs).mean() >= (0.998 if inference == "plain" else 0.995)
    assert (ours != (unary > 0)).mean() > 0.008  # so the pairwise term mattered


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.floats(0.05, 3))
def test_graph_cut_equals_enumeration(seed, weight):
    rng = np.random.default_rng(seed)
    fov = np.ones((3, 4), bool)
    fov[rng.integers(3), rng.integers(4)] = False
    unary, feature = rng.normal(size=(2, 11)).astype("f")
    neighbours = np.triu(cdist(np.argwhere(fov), np.argwhere(fov)) == 1)
    kernel = neighbours * np.exp(-((feature[:, None] - feature) ** 2) / 2)

    def energy(labels):
        return weight * kernel[labels[:, None] != labels].sum() - unary[labels].sum()

    pairwise = make_pairwise("graph_cut", fov, feature[None], Kernels(0, (1.0,), "none", 0))
    found = pairwise.infer(unary, np.array([weight])) > 0
    least = min(map(energy, np.array(list(product([False, True], repeat=11)))))
    assert energy(found) == pytest.approx(least, abs=1e-5)
    assert weight * pairwise.disagreement(found)[0] - unary[found].sum() == pytest.approx(
        least, abs=1e-4
    )


def test_the_median_rule_equals_the_median_of_all_pairs():
    points = np.argwhere(FOV)
    assert median_distance([points]) == pytest.approx(np.median(pdist(points)), rel=0.02)
