"""Files as each format version wrote them, from the synthetic demo. They are never edited."""

import json

import pytest
import yaml
from runs import ROOT, configured

import vesseltrace as api
from vesseltrace.data.images import read_photograph
from vesseltrace.data.synthetic import draw_eye
from vesseltrace.export.graph_files import graph_json

VERSIONS = sorted((ROOT / "tests/stored").iterdir())
each_version = pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)


@each_version
@pytest.mark.parametrize("name", ["dense_crf", "high_recall"])
def test_a_stored_model_still_finds_vessels(folder, name):
    eye = draw_eye(192, seed=77)
    found = api.load_model(folder / f"{name}.json").segment(eye.photograph, eye.fov).vessels
    truth = eye.artery_vein.any(axis=2)
    assert 2 * (found & truth).sum() / (found.sum() + truth.sum()) > 0.75


def test_a_crf_of_version_one_predicts_as_it_did():
    """The map is what release 0.1.0 gave, by plain mean field."""
    eye, model = draw_eye(192, seed=77), api.load_model(VERSIONS[0] / "dense_crf.json")
    found = model.segment(eye.photograph, eye.fov).probability
    then = read_photograph(VERSIONS[0] / "dense_crf_map.png")[..., 0]
    assert 255 * found == pytest.approx(then, abs=0.6)


@each_version
def test_a_stored_graph_opens_whole(folder):
    written = json.loads((folder / "graph.json").read_text())
    again = json.loads(graph_json(api.load(folder / "graph.json")))
    assert written["nodes"] and all(
        again[key] == written[key] for key in ("disc", "nodes", "edges")
    )


@each_version
def test_a_stored_configuration_is_valid(folder):
    assert configured(yaml.safe_load((folder / "config.yaml").read_text())).seed == 0


def test_a_newer_format_is_refused_clearly(tmp_path):
    text = (VERSIONS[0] / "dense_crf.json").read_text()
    (tmp_path / "new.json").write_text(text.replace('"version": 1', '"version": 99'))
    with pytest.raises(api.InputError, match="new.json: format version 99 needs a newer"):
        api.load_model(tmp_path / "new.json")
