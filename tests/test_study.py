"""A study adds up, redoes only what is stale, and loses nothing of the user's."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from dicom_files import write_dicom
from runs import ROOT, save
from studies import by_folder, contents, on_a_trunk, resave_summary, stamps, summary

import vesseltrace as api
from vesseltrace import InputError, analyze_files, open_study
from vesseltrace.files import checksum
from vesseltrace.segmentation.models import model_path
from vesseltrace.segmentation.network import Network
from vesseltrace.study import staleness

DENSITY = "vessel_density_fraction"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory, retina):
    home = tmp_path_factory.mktemp("first")
    save(retina, home / "in/a.png")
    save(retina[:, ::-1], home / "in/b.png")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        assert analyze_files("in", "study", jobs=1) == {"ok": 2}
    return home


@pytest.fixture
def out(first_run, tmp_path, monkeypatch):
    """A finished study of `in/a.png` and `in/b.png`, copied with them to the current folder."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    assert run() == {"ok": 2}
    return Path("study")


@pytest.fixture
def no_network(monkeypatch):
    def refuse(*arguments):
        raise AssertionError("the network ran")

    return lambda: monkeypatch.setattr(Network, "segment", refuse)


def run(paths="in", sheet=None, **options):
    if sheet:
        Path("sheet.csv").write_text(sheet, encoding="utf-8")
    return analyze_files(paths, "study", sheet=sheet and "sheet.csv", jobs=1, **options)


def test_a_copied_study_keeps_its_folders_and_rows(out, first_run):
    assert summary(out) == summary(first_run / "study")
    assert not (out / "_kept").exists()


def test_each_row_says_what_made_it(out):
    row = summary(out)[0]
    assert row["version"] == api.__version__
    assert row["model_checksum"] == checksum(model_path("general"))[:16]
    methods = (out / "methods.md").read_text()
    assert f"measured in 2 photographs with vesseltrace {api.__version__}" in methods
    assert row["model_checksum"] in methods


def test_a_rerun_redoes_only_what_changed(out, retina):
    before = stamps(out)
    run()
    assert stamps(out) == before
    save(retina[::-1], Path("in/a.png"))
    earlier = (out / "a/eye.npz").read_bytes()
    run()
    assert stamps(out)["a"] != before["a"] and stamps(out)["b"] == before["b"]
    assert earlier in contents(out / "_kept")  # its photograph is gone, so it can't be made again


def test_a_note_in_the_sheet_or_another_spelling_of_the_path_redoes_nothing(out):
    before = stamps(out)
    run(Path("in").resolve(), sheet="image,comment\na.png,blinked\n")
    assert stamps(out) == before and summary(out)[0]["comment"] == "blinked"


def test_a_scale_needs_neither_network_nor_photograph(out, no_network):
    no_network()
    Path("in/b.png").unlink()
    run(sheet="Image;µm per pixel\nb.png;7,5\n")
    a, b = summary(out)
    assert float(b["crae_zone_b_um"]) == pytest.approx(7.5 * float(b["crae_zone_b_px"]), rel=1e-5)
    assert a["crae_zone_b_um"] == "" and "no scale" in a["not_measured"]


def test_new_measuring_code_runs_no_network(out, no_network, monkeypatch):
    no_network()
    before, rows = stamps(out), summary(out)
    newer = staleness.Code(**vars(staleness.current_code()) | {"measure": "newer"})
    for module in ("plan", "study"):
        monkeypatch.setattr(f"vesseltrace.study.{module}.current_code", lambda: newer)
    Path("in/b.png").unlink()
    run()
    assert stamps(out)["a"] != before["a"] and stamps(out)["b"] == before["b"]
    assert open_study(out).measure(jobs=1) == {"ok": 2}
    assert stamps(out)["b"] != before["b"] and summary(out) == rows


def test_another_model_replaces_the_result(out):
    run("in/a.png", model="dense_crf")
    assert not (out / "a/av.png").exists()
    assert [row["model"] for row in summary(out)] == ["dense_crf.json", "general.onnx"]
    assert "; n = 1) and vesseltrace" in (out / "methods.md").read_text()


def test_a_later_batch_adds_rows_and_takes_no_other_folder(out, retina):
    before = by_folder(out)
    shutil.move("in", "offline")
    save(retina[::-1], Path("later/a.png"))
    assert run("later") == {"ok": 1}
    rows = by_folder(out)
    assert len(rows) == 3 and all(rows[name] == before[name] for name in before)


@pytest.mark.parametrize("given", ["in", ["in/a.png", "in/b.png"]])
@pytest.mark.parametrize("drive", ["gone", "empty", "dangling links"])
def test_an_offline_drive_wipes_nothing(out, given, drive):
    rows, files = summary(out), contents(out)
    shutil.rmtree("in")
    if drive != "gone":
        Path("in").mkdir()
    for name in "ab" * (drive == "dangling links"):
        Path(f"in/{name}.png").symlink_to(f"/no/such/drive/{name}.png")
    assert not run(given)["failed"]
    assert summary(out) == rows and contents(out) == files


def test_moved_photographs_keep_their_folders(out, no_network):
    no_network()
    shutil.move("in", "elsewhere")
    run("elsewhere")
    assert [(r["folder"], r["image"]) for r in summary(out)] == [
        ("a", "elsewhere/a.png"),
        ("b", "elsewhere/b.png"),
    ]


def test_a_failed_retry_keeps_the_earlier_result(out):
    before, photograph = summary(out)[0], Path("in/a.png").read_bytes()
    files = {path.read_bytes() for path in out.glob("a/*") if path.name != "result.json"}
    Path("in/a.png").write_text("damaged")
    assert run() == {"ok": 1, "failed": 1}
    row = summary(out)[0]
    assert "not an image" in row["reason"] and "last run that worked" in row["reason"]
    assert row[DENSITY] == before[DENSITY] and files <= contents(out / "a")
    Path("in/a.png").write_bytes(photograph)
    run()
    assert summary(out)[0] == before


def test_a_refused_picture_has_no_numbers_but_can_be_seen(out):
    earlier = (out / "a/graph.json").read_bytes()
    save(np.full((300, 300, 3), 90, np.uint8), Path("in/a.png"))
    assert run()["failed"] == 1
    assert summary(out)[0][DENSITY] == "" and earlier in contents(out / "_kept")
    assert {path.name for path in (out / "a").iterdir()} == {"preview.jpg", "result.json"}


@pytest.mark.parametrize("named", [True, False])
def test_an_edited_picture_stays_where_it_is(out, named):
    path, before = out / "a/av.png", summary(out)[0]
    cv2.imwrite(path, cv2.imread(path)[..., ::-1])  # every artery is now a vein
    edited = path.read_bytes()
    sheet = "image,um_per_pixel,artery_vein\na.png,5," + "study/a/av.png" * named
    for _ in range(2):
        run(sheet=sheet)
        row = summary(out)[0]
        assert path.read_bytes() == edited and row["edited_files"] == "av.png"
        expected = before["vein_density_fraction" if named else "artery_density_fraction"]
        assert float(row["artery_density_fraction"]) == pytest.approx(float(expected), rel=0.03)
    assert (out / "a/av.computed.png").exists()
    path.unlink()
    run()
    assert summary(out)[0] == before and not (out / "a/av.computed.png").exists()


def test_an_edit_of_equal_size_is_not_lost(out):
    path = out / "a/segments.csv"
    path.write_bytes(edited := path.read_bytes().replace(b"vein", b"VEIN"))
    run(sheet="image,um_per_pixel\na.png,5")
    assert path.read_bytes() == edited
    assert "calibre_um" in open_study(out).table("segments")


@pytest.mark.parametrize("name", ["vessels.png", "graph.json", "eye.npz", "result.json"])
def test_a_cut_or_deleted_file_is_made_again(out, name):
    path, rows = out / "a" / name, summary(out)
    whole = contents(out / "a") - {(out / "a/result.json").read_bytes()}
    for damage in (lambda: path.write_bytes(path.read_bytes()[:200]), path.unlink):
        damage()
        run()
        assert whole <= contents(out / "a") and summary(out) == rows


@pytest.mark.parametrize("delimiter", ",;")
def test_a_column_added_to_the_summary_stays(out, retina, delimiter):
    resave_summary(out, lambda row: row | {"Grade é": f"0{row['folder']}", DENSITY: "9"}, delimiter)
    edited = (out / "summary.csv").read_bytes()
    save(retina, Path("in/0.png"))
    for _ in range(2):
        run()
        assert [row["Grade é"] for row in summary(out)] == ["", "0a", "0b"]
        assert float(summary(out)[1][DENSITY]) < 1 and edited in contents(out / "_kept")
        (out / "summary.csv").unlink()
    run()
    resave_summary(out, lambda row: {k: v for k, v in row.items() if k != "Grade é"})
    run()
    assert "Grade é" not in summary(out)[0]


@pytest.mark.parametrize("name", ["summary.csv", "index.html", "methods.md"])
def test_a_folders_own_file_is_not_overwritten(tmp_path, retina, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        analyze_files(save(retina, tmp_path / "a.png"), tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_the_sheets_own_columns_and_exclusions(out, no_network):
    no_network()
    Path("in/c.png").write_text("never read")
    sheet = (
        "image,Participant,refraction,status,exclude,eye\n"
        "a.png,007,-1.50,case,no,OS\nb.png,=A1,NA,control,withdrew consent,R\nc.png,1e3,,,x,\n"
    )
    for given in (sheet, None):  # a forgotten sheet brings nobody back
        assert run(sheet=given) == {"ok": 1, "excluded": 2}
        a, b, c = summary(out)
        assert [a["Participant"], a["refraction"], a["sheet_status"]] == ["007", "-1.50", "case"]
        assert [b["Participant"], b["refraction"], c["Participant"]] == ["'=A1", "NA", "1e3"]
        assert c["version"] == api.__version__ and c["model_checksum"] == a["model_checksum"]
        assert "withdrew consent" in b["reason"] and b[DENSITY] == ""
        assert b["eye"] == "right" or not given
    assert open_study(out).table()["Participant"].tolist() == ["007", "=A1", "1e3"]
    assert "We excluded 2" in (out / "methods.md").read_text()
    assert run(["in/a.png", "in/b.png"], sheet="image,visit\na.png,2\n") == {"ok": 2}


def test_a_dicom_files_scale_yields_to_the_sheets(out, retina):
    write_dicom(retina, Path("in/c.dcm"), PixelSpacing=[0.025, 0.025], ImageLaterality="L")
    run()
    assert by_folder(out)["c"]["um_per_pixel"] == "25"
    run(sheet="image,um_per_pixel\nc.dcm,20")
    assert by_folder(out)["c"]["um_per_pixel"] == "20"


def test_dropping_deletes_results_and_keeps_the_users_files(out):
    study = open_study(out)
    (out / "a/notes.txt").write_text("mine")
    study.correct("a", api.Reject("cataract"))
    corrections = (out / "_corrections/a.json").read_bytes()
    with pytest.raises(InputError, match="c.png: is none"):
        study.drop("a.png", "c.png")
    study.drop("a.png", "in/b.png")
    assert summary(out) == [] and contents(out / "_kept") == {b"mine", corrections}
    assert run() == {"ok": 2}


def test_corrections_reach_the_table_and_outlive_a_model(out, no_network, tmp_path):
    study, before = open_study(out), summary(out)[0]
    x, y = on_a_trunk(study.analysis("a"))
    study.correct("a", api.SetKind(x, y, "artery", whole_tree=True), who="A. Grader")
    study.correct("b", api.Reject("=cataract"))
    a, b = summary(out)
    assert float(a["artery_density_fraction"]) > 1.1 * float(before["artery_density_fraction"])
    assert (a["review"], a["reviewed_by"]) == ("corrected", "A. Grader")
    assert (b["status"], b["reason"], b[DENSITY]) == ("rejected", "'=cataract", "")
    assert cv2.imread(out / "a/av.png")[round(y), round(x)].tolist() == [0, 0, 255]

    stored = (out / "_corrections/a.json").read_bytes()
    run("in/a.png", model="dense_crf")
    assert "'set kind' at x" in summary(out)[0]["reason"]
    run()
    assert summary(out)[0] == a and (out / "_corrections/a.json").read_bytes() == stored

    no_network()
    shutil.rmtree("in")
    study.undo("a")
    study.correct("b", api.Accept())
    assert summary(out)[0] == before and summary(out)[1]["review"] == "accepted"
    assert cv2.imread(out / "a/overlay.jpg").mean() > 20  # drawn on the preview


def test_corrections_are_not_applied_to_another_photograph(out, retina):
    open_study(out).correct("a", api.SetDisc(100, 100), api.Accept())
    save(retina[::-1], Path("in/a.png"))
    run()
    row = summary(out)[0]
    assert row["review"] == "" and row["disc_x_pixel"] != "100"
    assert row["status"] == "warning" and "earlier photograph" in row["reason"]


def test_a_study_and_a_folder_as_data_frames(out):
    assert set(api.load(out)) == {"summary", "regions"}
    frame, folder = open_study(out).table("segments"), api.load(out / "a")
    own = frame[frame["folder"] == "a"]
    assert own["length_px"].tolist() == folder["segments"]["length_px"].tolist()
    assert folder["image"][DENSITY][0] == pytest.approx(
        pd.read_csv(out / "summary.csv")[DENSITY][0], 1e-5
    )


def test_a_study_of_version_1_opens_with_every_row_as_it_was(tmp_path, retina, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out = Path(shutil.copytree(ROOT / "tests/stored/1/study", "study"))
    resave_summary(out, lambda row: row | {"grade": "02"})
    rows, files = by_folder(out), contents(out)
    assert open_study(out).table()["image"].tolist() == [row["image"] for row in rows.values()]
    assert contents(out) == files

    run(save(retina, Path("new/left.png")))
    open_study(out).measure(jobs=1)
    now = by_folder(out)
    assert len(now) == 4 and now["left"]["version"] == "0.1.0"
    assert all(row.items() <= now[name].items() for name, row in rows.items())

    run(shutil.copy(ROOT / "tests/stored/1/left.jpg", "."))
    assert by_folder(out)["left"]["version"] == api.__version__ and len(summary(out)) == 4
    assert by_folder(out)["left"]["edited_files"] == "" and files <= contents(out)


def test_retyped_headers_and_a_trailing_separator_add_no_columns(out):
    before = summary(out)
    resave_summary(
        out, lambda row: {n.replace("_", " ").title(): c for n, c in row.items()} | {"": ""}
    )
    run()
    assert summary(out) == before
