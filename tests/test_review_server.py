"""The review's server: what it refuses, and that it loses nothing."""

import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import cv2
import numpy as np
import psutil
import pytest
from browser import PATIENCE, eventually
from reviews import (
    AVR,
    actions,
    add_copies,
    copy_of,
    history,
    make_study,
    reviewing,
    row_once,
    swap_of,
)
from runs import ROOT, save, vesseltrace
from studies import by_folder, on_a_trunk, resave_summary, summary

from vesseltrace import Accept, Reject, SetKind, analyze_files, open_study
from vesseltrace.review.upkeep import SMALL_STUDY
from vesseltrace.study.layout import VIEWS
from vesseltrace.study.listing import current_listing
from vesseltrace.study.patching import patch_tables
from vesseltrace.study.tables import write_tables

ACCEPT = {"action": "accept"}
# The command, killed as it is about to put the second file of this name in its place.
DYING = """
import os, pathlib, signal, sys
from vesseltrace.cli import main
name, replace, seen = sys.argv.pop(1), pathlib.Path.replace, []
def dying(self, target):
    seen.append(target.name)
    if seen.count(name) == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(self, target)
pathlib.Path.replace = dying
main()
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory, retina):
    return make_study(tmp_path_factory.mktemp("review"), retina)


@pytest.fixture
def study(original, tmp_path):
    return copy_of(original, tmp_path)


@pytest.fixture(scope="module")
def server(original, tmp_path_factory):
    """Shared. The tests that use it leave no correction on `a`."""
    with reviewing(copy_of(original, tmp_path_factory.mktemp("served"))) as running:
        yield running


def test_it_listens_on_the_loopback_address_alone(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert [tuple(one.laddr) for one in sockets if one.status == "LISTEN"] == [
        ("127.0.0.1", server.port)
    ]


@pytest.mark.parametrize("path", ["", "listing", "summary.csv", "eyes/a", "eyes/a/photograph"])
def test_only_the_holder_of_the_link_is_answered(server, path):
    assert server.ask(path).status == 200
    for start in ("/", "/wrong/", server.path[:-2] + "/", server.path[:-1] + "x/", "/%C3%A9/"):
        assert server.ask(start + path).status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Host": "example.test@localhost"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(server, headers):
    assert server.ask("summary.csv", **headers).status in (400, 403)
    assert server.correct(ACCEPT, **headers).status in (400, 403)
    assert not history(server.study)


def test_a_tunnel_may_have_another_port_and_a_notebook_may_link_to_the_page(server):
    assert server.ask("listing", Host="localhost:1", Origin="http://localhost:1").status == 200
    assert server.ask("", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document").status == 200


def test_nothing_but_the_study_is_served(server):
    home = server.study.parent
    (home / "outside").mkdir()
    shutil.copy(server.study / "a/result.json", home / "outside")
    (server.study / "a/av.png").unlink()
    (server.study / "a/av.png").symlink_to(home / "sheet.csv")
    assert server.ask("eyes/a/pictures/preview.jpg").status == 200
    for path in (
        "../sheet.csv",
        "a/result.json",
        "eyes/../photograph",
        "eyes/..%2Foutside",
        "eyes/a/pictures/result.json",
        "eyes/a/pictures/..%2F..%2F..%2Fsheet.csv",
        "eyes/a/pictures/av.png",
    ):
        assert server.ask(path).status == 404, path


def test_a_bad_correction_is_refused_with_its_cause(server):
    for correction, cause in (
        ({"action": "reject", "reason": " "}, "needs a reason"),
        ({"action": "paint"}, "paint"),
        ({"action": "cut", "x": float("nan"), "y": 1}, "must be a number"),
        ({"action": "cut", "x": 1, "y": 1}, "no traced vessel"),
    ):
        answer = server.correct(correction)
        assert answer.status in (400, 409) and cause in json.loads(answer.body)["error"]
    assert server.correct(ACCEPT, Content_Type="text/plain").status == 415
    replaced = server.ask("eyes/a/corrections", {"correction": ACCEPT, "pixels": "another's"})
    assert b"has been replaced" in replaced.body
    assert not history(server.study)


def test_the_photograph_comes_whole(server, retina):
    served = cv2.imdecode(np.frombuffer(server.ask("eyes/a/photograph").body, np.uint8), 1)
    assert np.abs(served[..., ::-1].astype(int) - retina).mean() < 1


def test_two_tabs_lose_nothing_and_undo_only_what_they_have_seen(server):
    verdicts = [{"action": "reject", "reason": f"tab {number}"} for number in range(6)]
    with ThreadPoolExecutor(3) as tabs:
        answers = list(tabs.map(lambda verdict: server.correct(verdict, "portrait"), verdicts))
    entries = history(server.study, "portrait")
    assert [answer.status for answer in answers] == [200] * 6
    assert sorted((entry["correction"] for entry in entries), key=str) == verdicts
    assert server.ask("eyes/portrait/undo", {"entry": entries[0]}).status == 409
    assert server.ask("eyes/portrait/undo", {"entry": entries[-1]}).status == 200
    assert history(server.study, "portrait") == entries[:-1]


def test_a_row_never_shows_numbers_from_before_its_correction(study):
    opened, before = open_study(study), by_folder(study)["a"]
    opened.correct("a", SetKind(*on_a_trunk(opened.analysis("a")), "artery"), update=False)
    write_tables(study)
    lagging = by_folder(study)["a"]
    assert (lagging["status"], lagging["review"], lagging[AVR]) == ("warning", "corrected", "")
    opened.update()
    assert by_folder(study)["a"]["artery_length_px"] not in ("", before["artery_length_px"])


def test_patched_tables_are_those_that_a_whole_writing_gives(study):
    awkward = {"note": 'two\r\nlines, "quoted", é', "status": "007"}

    def change(number, record):
        record["description"]["own"] = awkward
        record["shown"] = f'one, "name"\nfor {number // 2}'

    add_copies(study, 4, change)
    write_tables(study)
    resave_summary(study, lambda row: row | {"mine": f"of {row['folder']}"})
    opened = open_study(study)
    opened.correct("copy001", Reject("=dark,\nvery"), update=False)
    assert not patch_tables(current_listing(study), ["copy001"])  # the summary has been edited
    write_tables(study)
    opened.undo("copy001", update=False)
    opened.correct("copy002", Reject("=dark,\nvery"), update=False)
    opened.correct("portrait", Accept(), update=False)
    assert patch_tables(current_listing(study), ["copy001", "copy002", "portrait"])
    patched = {name: (study / name).read_bytes() for name in VIEWS if (study / name).exists()}
    assert list(patched) == ["summary.csv", "index.html"]
    write_tables(study)
    assert patched == {name: (study / name).read_bytes() for name in patched}
    assert by_folder(study)["copy002"]["mine"] == "of copy002"


def test_the_listing_follows_the_disk_and_outlives_a_damaged_cache(study):
    listing = current_listing(study)
    listing.save()
    revision, rows, _ = listing.changes_since(None)
    open_study(study).correct("a", Accept(), update=False)
    shutil.rmtree(study / "portrait")
    listing.refresh()
    _, (changed,), gone = listing.changes_since(revision)
    assert '"accepted"' in changed and [*gone] == ["portrait"] and len([*rows]) == 4
    assert [*current_listing(study).rows()] == [*listing.rows()]
    (study / ".work/listing.jsonl").write_text('{"cut')
    assert [*current_listing(study).rows()] == [*listing.rows()]


@pytest.mark.slow
def test_a_kill_during_a_save_loses_nothing_that_was_shown_as_saved(study):
    with reviewing(study, [sys.executable, "-c", DYING, "a.json"]) as dying:
        saved = json.loads(dying.correct(swap_of(dying.eye()["drawing"]["trunks"][0])).body)
        with pytest.raises(ConnectionError):
            dying.correct({"action": "reject", "reason": "never answered"})
        assert dying.process.wait(PATIENCE) == -signal.SIGKILL
    assert actions(study) == ["set_kind"]

    # The next one dies while it writes that eye's files, and the third catches up.
    open_study(study).correct(
        "a", SetKind(*on_a_trunk(open_study(study).analysis("a")), "vein"), update=False
    )
    with reviewing(study, [sys.executable, "-c", DYING, "result.json"]) as dying:
        assert dying.process.wait(PATIENCE) == -signal.SIGKILL
    with reviewing(study) as server:
        row = row_once(study, "a", "corrected")
        assert server.eye()["history"][0] == saved["history"][0]
    expected = open_study(study).analysis("a").measurements.image["artery_length_px"]
    assert float(row["artery_length_px"]) == pytest.approx(expected, rel=1e-5)
    assert not row["edited_files"]


@pytest.mark.slow
def test_an_analyze_meanwhile_loses_nothing_and_its_eyes_appear(study, retina):
    home = study.parent
    save(retina[::-1], home / "in/later.png")
    (home / "sheet.csv").write_text("image,um_per_pixel\na.png,10\n")
    with reviewing(study) as server, ThreadPoolExecutor(1) as other:
        trunks = server.eye()["drawing"]["trunks"][:3]
        run = other.submit(analyze_files, home / "in", study, sheet=home / "sheet.csv", jobs=1)
        assert [server.correct(swap_of(trunk)).status for trunk in trunks] == [200] * 3
        run.result()
        eventually(lambda: b"later.png" in server.ask("listing?since=0").body)
        server.stop()
    rows, expected = by_folder(study), open_study(study).analysis("a").measurements.image
    assert actions(study) == ["set_kind"] * 3 and "later" in rows
    assert (rows["a"]["review"], rows["a"]["um_per_pixel"]) == ("corrected", "10")
    assert float(rows["a"]["vein_length_um"]) == pytest.approx(expected["vein_length_um"], rel=1e-5)


@pytest.mark.slow
def test_a_large_study_gets_its_row_at_once_and_its_other_tables_at_the_end(study):
    add_copies(study, SMALL_STUDY)
    write_tables(study)
    with reviewing(study) as server:
        server.correct({"action": "reject", "reason": "dark"})
        assert row_once(study, "a", "rejected")[AVR] == ""
        assert not (study / "regions.csv").exists()
        server.stop()
    regions = (study / "regions.csv").read_text()
    assert "zone_b" in regions and "in/a.png" not in regions
    assert len(summary(study)) == SMALL_STUDY + 4 and (study / "methods.md").exists()


@pytest.mark.slow
def test_a_study_of_version_1_can_be_decided_on_and_the_browser_gets_a_ticket(tmp_path):
    study = shutil.copytree(ROOT / "tests/stored/1/study", tmp_path / "study")
    before, browser = by_folder(study), tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/opened"\n')
    browser.chmod(0o755)
    with reviewing(study, options=(), env=os.environ | {"BROWSER": str(browser)}) as server:
        opened = tmp_path / "opened"
        ticket = urlsplit(eventually(lambda: opened.exists() and opened.read_text().strip())).path
        assert server.path not in ticket
        assert server.ask(ticket).getheader("Location") == server.path
        assert server.ask(ticket).status == 403

        eye = server.eye("left")
        assert not eye["editable"] and not eye["hasPhotograph"] and "again" in eye["note"]
        assert server.ask("eyes/left/pictures/av.png").status == 200
        assert server.correct({"action": "set_fovea", "x": 9, "y": 9}, "left").status == 409
        assert server.correct(ACCEPT, "left").status == 200
        taken = vesseltrace("review", study, "--port", server.port, "--no-browser", check=False)
        assert taken.returncode == 2 and f"port {server.port}: Address already" in taken.text
        server.stop()
    after = by_folder(study)["left"]
    assert after["review"] == "accepted" and before["left"].items() <= after.items()
