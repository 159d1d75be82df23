"""A lean study keeps three files of each eye, and gives the others on demand. Parquet tables."""

import shutil
import sys
from pathlib import Path

import cv2
import pandas as pd
import pyarrow.parquet
import pytest
import skimage.data
from runs import save, vesseltrace
from studies import on_a_trunk, summary

from vesseltrace import InputError, Reject, SetKind, analyze_files, open_study
from vesseltrace.segmentation.network import Network
from vesseltrace.study.tables import missing_views

KEPT = {"eye.npz", "preview.jpg", "result.json"}
SHEET = 'image,participant,note,um_per_pixel\na.png,007,=1+1,20\nb.png,NA,"Zoë, on\ntwo lines",\n'


@pytest.fixture(scope="module")
def first_runs(tmp_path_factory, retina):
    home = tmp_path_factory.mktemp("lean")
    save(retina, home / "in/a.png")
    save(retina[:, ::-1], home / "in/b.png")
    (home / "sheet.csv").write_text(SHEET, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        for name in ("lean", "full"):
            assert run(name, lean=name == "lean") == {"ok": 2}
    return home


@pytest.fixture
def copies(first_runs, tmp_path, monkeypatch):
    """The same two photographs as the studies `lean` and `full`. No network runs again."""
    shutil.copytree(first_runs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Network, "segment", None)


def run(out, **options):
    return analyze_files("in", out, sheet="sheet.csv", jobs=1, **options)


def files(folder, without=("result.json", "eye.npz")):
    return {p.name: p.read_bytes() for p in Path(folder).iterdir() if p.name not in without}


def test_a_lean_study_has_the_same_numbers_in_three_files(copies):
    assert summary(Path("lean")) == summary(Path("full"))
    assert files("lean/a", without=()).keys() == KEPT
    assert not list(Path("lean").glob("regions.*")) and not missing_views(Path("lean"))


def test_twelve_megapixels_take_under_300_kilobytes(tmp_path):
    save(cv2.resize(skimage.data.retina(), (3464, 3464)), tmp_path / "large.jpg")
    vesseltrace("analyze", tmp_path / "large.jpg", "--lean", "--out", tmp_path / "study")
    kept = files(tmp_path / "study/large", without=())
    assert kept.keys() == KEPT and sum(map(len, kept.values())) < 300_000


def test_any_file_comes_on_demand(copies):
    assert open_study("lean").export("one", "a.png") == 1
    assert files("one/a") == files("full/a") and not Path("one/b").exists()
    for name in ("lean", "full"):
        vesseltrace("export", name, "--table", "segments", "--table", "regions", "--out", name * 2)
    assert files("leanlean") == files("fullfull")
    assert files("leanlean")["regions.csv"] == Path("full/regions.csv").read_bytes()
    segments = open_study("lean").table("segments")
    pd.testing.assert_frame_equal(
        pd.read_parquet("leanlean/segments.parquet"), segments, check_dtype=False
    )
    assert segments.groupby("folder")["length_um"].count().to_dict() == {
        "a": len(pd.read_csv("full/a/segments.csv")),
        "b": 0,
    }


def test_an_export_overwrites_nothing_and_leaves_rejected_eyes_out(copies):
    study = open_study("lean")
    for out in ("lean", "full", "lean/a"):
        with pytest.raises(InputError, match="another folder"):
            study.export(out)
    with pytest.raises(InputError, match="no table 'twigs'; there are trees"):
        study.export("out", tables=["twigs"])
    study.correct("b", Reject("blurred"))
    Path("out").mkdir()
    Path("out/trunks.csv").write_text("mine")
    assert study.export("out", tables=["trunks"]) == 1
    assert set(pd.read_csv("out/trunks.csv")["folder"]) == {"a"}
    assert list(files("out/_kept").values()) == [b"mine"]


def test_a_lean_eye_is_corrected_without_its_photograph_and_stays_lean(copies):
    shutil.rmtree("in")
    before, preview = summary(Path("lean"))[0], Path("lean/a/preview.jpg").read_bytes()
    for name in ("lean", "full"):
        study = open_study(name)
        study.correct("a", SetKind(*on_a_trunk(study.analysis("a")), "artery"))
    lean, full = (summary(Path(name))[0] | {"reviewed_at": ""} for name in ("lean", "full"))
    assert lean == full and lean["artery_length_px"] != before["artery_length_px"]
    assert files("lean/a") == {"preview.jpg": preview}


def test_a_rerun_turns_one_kind_of_study_into_the_other_and_keeps_the_users_files(copies):
    run("lean")
    assert files("lean/a") == files("full/a") and Path("lean/regions.parquet").exists()
    Path("full/a/trees.csv").write_text("mine")
    run("full", lean=True)
    assert files("full/a", without=KEPT) == {"trees.csv": b"mine"}
    assert not list(Path("full").glob("regions.*")) and not Path("full/_kept").exists()
    run("full")
    assert Path("full/a/trees.csv").read_text() == "mine"


def test_parquet_holds_the_csv_with_types_and_text_as_typed(copies):
    table = pyarrow.parquet.read_table("full/summary.parquet").to_pydict()
    assert table["participant"] == ["007", "NA"] and table["note"] == ["=1+1", "Zoë, on\ntwo lines"]
    assert table["um_per_pixel"] == [20.0, None]
    assert isinstance(table["vessel_tree_count"][0], int)
    rows = summary(Path("full"))
    assert list(table) == list(rows[0])
    assert table["avr_zone_b_ratio"] == [float(row["avr_zone_b_ratio"]) for row in rows]
    regions = pd.read_parquet("full/regions.parquet")
    pd.testing.assert_frame_equal(regions, pd.read_csv("full/regions.csv"), check_dtype=False)


def test_an_eyes_edited_or_deleted_table_does_not_reach_the_studys(copies):
    before = Path("full/regions.csv").read_bytes()
    Path("full/a/regions.csv").write_text("my own notes\non this eye")
    Path("full/b/regions.csv").unlink()
    open_study("full").update()
    assert Path("full/regions.csv").read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_unicode_is_escaped_alike_in_all_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a\udce9.jpg").write_text("no picture")
    analyze_files("a\udce9.jpg", "study", jobs=1)
    study = open_study("study")
    for table in (study.table(), pd.read_parquet("study/summary.parquet")):
        assert table["image"].tolist() == [summary(Path("study"))[0]["image"]] == [r"a\udce9.jpg"]
    with pytest.raises(InputError, match="has no stored eye; not an image"):
        study.export("out", "a\udce9.jpg")
