"""One whole run on the synthetic set, and what can be done with its results."""

import json

import numpy as np
import pandas as pd
import pytest
from runs import TINY, finished_jobs, reproduce, vesseltrace

import vesseltrace as api
from vesseltrace.data.images import read_mask
from vesseltrace.inspection.describing import describe
from vesseltrace.learning.candidates import Scale

METHODS = ("unary", "local_crf", "dense_crf", "dense_crf_tuned", "high_recall")


@pytest.mark.parametrize("method", METHODS)
def test_the_table_holds_the_scores_of_the_written_masks(demo, method):
    f1 = []
    for name in ("04_test", "05_test"):
        folder = demo / "demo/predictions" / method / name
        found, truth = (
            read_mask(folder / "vessels.png"),
            read_mask(demo / f"demo/photographs/{name}_label.png"),
        )
        f1.append(2 * (found & truth).sum() / (found.sum() + truth.sum()))
        trees = api.load(folder / "trees.png")
        assert trees.dtype == np.uint16 and trees.any() and not trees[~found].any()
        assert {"x", "y", "radius"} <= set(json.loads((folder / "graph.json").read_text())["disc"])
    table = pd.read_csv(demo / "demo/tables/segmentation.csv", index_col="method")
    assert table.loc[method, "f1"] == pytest.approx(np.mean(f1), abs=1e-5)
    assert np.mean(f1) > 0.7


def test_every_table_says_that_it_is_synthetic(demo):
    for path in (demo / "demo/tables").iterdir():
        assert "synthetic" in path.read_text(), path
    assert "reproduces nothing" in (demo / "demo/tables/claims.md").read_text()


def test_the_retrained_model_is_the_one_that_was_selected(demo):
    last = max((demo / "demo/selection/dense_crf").iterdir())
    choice = api.load(last).choice
    tried = api.load(demo / f"demo/selection/candidates/{choice.slug}.json")
    model = api.load(demo / "demo/models/dense_crf.json")
    assert (model.structure, model.fit.c) == (tried.structure, choice.c)


def test_the_tuned_model_has_the_working_size_that_was_chosen(demo):
    last = api.load(max((demo / "demo/selection/dense_crf_tuned").iterdir()))
    assert {trial.candidate.scale for trial in last.history[-1]} == {None, Scale(0.8, 25)}
    model = api.load(demo / "demo/models/dense_crf_tuned.json")
    zoom = 0.8 if last.choice.candidate.scale else 1
    assert model.preprocessing.diameter == pytest.approx(zoom * 0.94 * 192)


def test_both_kinds_of_mean_field_are_reported(demo):
    table = pd.read_csv(demo / "demo/tables/matched_specificity.csv", index_col="method")
    for method, inference in (("dense_crf", "annealed"), ("plain_mean_field", "plain")):
        assert (
            api.load(demo / f"demo/models/{method}.json").structure.kernels.inference == inference
        )
        assert table.loc[method, "f1"] > 0.7


def test_a_rerun_does_nothing(demo):
    done = reproduce(demo.parent, TINY)
    assert "Nothing to be done" in done.text and not finished_jobs(done.text)


def test_every_artifact_can_be_inspected(demo):
    paths = [
        p
        for p in (demo / "demo").rglob("[!.]*")
        if p.is_file() and p.suffix not in (".pdf", ".txt")
    ]
    kinds = {
        (p.parent.name, p.suffix) if p.suffix != ".json" else p: p
        for p in paths
        if "logs" not in p.parts
    }
    for path in kinds.values():
        assert describe(api.load(path), path)[0]
        assert api.provenance(path)["code"], path


def test_inspect_names_weights_and_settings(demo, tmp_path):
    text = vesseltrace(
        "inspect", demo / "demo/models/dense_crf.json", "--out", tmp_path / "a.png"
    ).text
    assert "pairwise " in text and "'tolerance': 0.001" in text
    assert api.load(tmp_path / "a.png").std() > 0


@pytest.mark.parametrize("model", ["dense_crf", "high_recall"])
def test_a_model_of_the_run_gives_its_masks_through_the_api(demo, model):
    files = demo / "demo/photographs"
    found = api.analyze(
        files / "04_test.png",
        model=demo / f"demo/models/{model}.json",
        fov=files / "04_test_fov.png",
    )
    assert np.array_equal(
        found.vessels, read_mask(demo / f"demo/predictions/{model}/04_test/vessels.png")
    )


def test_the_example_photograph_is_analysed(demo):
    assert pd.read_csv(demo / "example/analysis/summary.csv")["status"].tolist() == ["ok"]
