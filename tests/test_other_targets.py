"""The targets beyond the default run. They need the `train` extra."""

import numpy as np
import pandas as pd
import pytest
from runs import ONE_MODEL, TINY, configured, finished_jobs, reproduce, save, write_drive

import vesseltrace as api
from vesseltrace.data.synthetic import draw_eye
from vesseltrace.eye.frame import Frame
from vesseltrace.learning.network.examples import Labels, make_example
from vesseltrace.learning.network.recipe import Recipe
from vesseltrace.learning.operating_point import kind_accuracy, kind_centrelines
from vesseltrace.runtime import open_session
from vesseltrace.segmentation.network import Blend

pytestmark = pytest.mark.slow
RECIPE = {"steps": 250, "batch": 2, "patch": 96}


def write_sheet(folder):
    lines = ["image,label,split"]
    for number in range(4):
        eye = draw_eye(200, 50 + number)
        save(eye.photograph, folder / f"own/{number}.jpg")
        save(eye.artery_vein.any(axis=2).view(np.uint8), folder / f"own/{number} label.png")
        lines.append(f"{number}.jpg,{number} label.png,{'train' if number else 'test'}")
    (folder / "own/clinic.csv").write_text("\n".join(lines))


def test_a_resumed_training_equals_an_unbroken_one_and_its_export(eye, tmp_path):
    import torch

    from vesseltrace.learning.network.architecture import VesselNet
    from vesseltrace.learning.network.export import from_onnx, to_onnx
    from vesseltrace.learning.network.loop import Schedule, Trainer
    from vesseltrace.learning.network.training import patch_loss, train

    labels = Labels(eye.artery_vein.any(axis=2), eye.artery_vein)
    frame = Frame.around(eye.fov, (200, 200))
    make_example(eye.photograph, eye.fov, labels, frame, 200).save(tmp_path / "example")
    shares = {tmp_path / "example": 1}
    settings = {"steps": 6, "batch": 2, "patch": 64, "narrow_fields": 0.5, "uneven_red": 0.5}
    recipe = Recipe(**configured({}).general.recipe.model_dump() | settings, seed=0)
    torch.manual_seed(0)
    broken = Trainer(VesselNet(), patch_loss(shares, recipe), Schedule(6, recipe.learning_rate, 0))
    for _ in range(3):
        broken.advance()
    broken.save(tmp_path / "resumed.npz")
    resumed, whole = (
        train(shares, recipe, tmp_path / f"{name}.npz") for name in ("resumed", "whole")
    )
    batch = torch.randn(1, 3, 48, 80)
    expected = whole(batch).detach().numpy()
    assert np.array_equal(resumed(batch).detach().numpy(), expected)
    exported = to_onnx(whole)
    applied = open_session(exported).run(None, {"contrast": batch.numpy()})[0]
    assert applied == pytest.approx(expected, abs=1e-3)
    widened = from_onnx(exported)
    widened.widen()
    assert all(weight.requires_grad for weight in widened.parameters())
    assert widened(batch).detach().numpy() == pytest.approx(expected, abs=1e-3)


def test_the_network_target(tmp_path):
    short = RECIPE | {"steps": 100}
    network = {"recipe": short, "coarse": {"recipe": short, "calibre": 5}}
    reproduce(tmp_path, TINY | {"network": network}, "network")
    results = tmp_path / "results/demo"
    assert pd.read_csv(results / "network/tables/segmentation.csv")["f1"][0] > 0.8
    layered = pd.read_csv(results / "network/tables/tracing.csv").set_index("tracer").loc["layered"]
    assert layered["av_accuracy"] > 0.7
    assert api.load(results / "predictions/network/04_test/av.png")[..., 2].any()


def test_a_general_model_from_vessel_labels_alone_claims_no_kinds(tmp_path):
    write_sheet(tmp_path)
    general = {
        "data": "own/clinic.csv",
        "recipe": RECIPE,
        "diameters": [190],
        "working_diameters": [150, 190],
    }
    reproduce(tmp_path, {"general": general}, "general")
    found = api.analyze(
        tmp_path / "own/0.jpg", model=tmp_path / "results/general/models/general.onnx"
    )
    assert found.vessels.any() and found.tracing.kinds is None


def test_a_general_model_learns_kinds_and_teaches_them_to_itself(tmp_path):
    write_sheet(tmp_path)
    for number in range(4):
        artery, vein = np.moveaxis(draw_eye(200, 50 + number).artery_vein, 2, 0)
        colours = np.dstack([artery & ~vein, artery & vein, vein & ~artery])
        save(colours * np.uint8(255), tmp_path / f"av/{number}.png")
        save(draw_eye(200, 60 + number).photograph, tmp_path / f"more/images/{number}.png")
    save(np.eye(200, dtype=np.uint8) * 255, tmp_path / "more/haemorrhages/1.png")
    coarse = {
        "recipe": RECIPE | {"steps": 60},
        "rounds": [{"photographs": 3, "steps": 20, "narrow_fields": 0.5, "uneven_red": 0.5}],
        "calibre": 5,
        "labelled_calibres": [5],
    }
    general = {
        "data": "own/clinic.csv",
        "more_data": "more",
        "recipe": RECIPE | {"steps": 100},
        "diameters": [190],
        "working_diameters": [190],
        "coarse": coarse,
    }
    run = (tmp_path, {"av": "av", "general": general}, "general", "--cores", "1")
    reproduce(*run)
    results = tmp_path / "results/general"
    assert len(list((results / "cache/examples/round_1/more").glob("*/"))) == 3
    model, eye = api.load_model(results / "models/general.onnx"), draw_eye(200, 99)
    assert model.model.trained_on == "CLINIC, MORE"
    coarse_alone = model.look(eye.photograph, eye.fov).blended(Blend(1, 0, 1))
    assert kind_accuracy(coarse_alone, kind_centrelines(eye.artery_vein, coarse_alone.frame)) > 0.7
    assert not finished_jobs(reproduce(*run).text)


def test_models_are_scored_across_data_sets(tmp_path):
    write_drive(tmp_path / "DRIVE")
    write_sheet(tmp_path)
    reproduce(
        tmp_path, ONE_MODEL | {"data": ["DRIVE", "own/clinic.csv"]}, "tables/cross_dataset.csv"
    )
    table = pd.read_csv(tmp_path / "results/tables/cross_dataset.csv")
    assert len(set(zip(table["trained_on"], table["tested_on"], strict=True))) == 4
    assert table["f1"].nunique() == 4 and table["f1"].min() > 0.5
    assert api.load(tmp_path / "results/clinic/selection/unary/round_1.json").target is None


def test_shards_give_the_summary_of_analyze(tmp_path, retina):
    for number in range(3):
        save(np.rot90(retina, number), tmp_path / f"study/{number}.png")
    config = {"analyze": {"photographs": "study", "shards": 2}}
    reproduce(tmp_path, config, "analyze")
    api.analyze_files(tmp_path / "study", tmp_path / "direct")
    sharded = tmp_path / "results/analysis/summary.csv"
    assert sharded.read_text() == (tmp_path / "direct/summary.csv").read_text()
    assert not finished_jobs(reproduce(tmp_path, config, "analyze").text)
    (tmp_path / "study/1.png").write_text("damaged")
    reproduce(tmp_path, config, "analyze")
    assert pd.read_csv(sharded)["status"].tolist() == ["ok", "failed", "ok"]
