"""Files as each format version wrote them, from the synthetic demo. They are never edited."""

import json

import pytest
import yaml
from runs import ROOT, configured

import vesseltrace as api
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
