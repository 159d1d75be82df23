"""The page in real browsers, through to the table on the disk."""

import json
import shutil
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
from browser import LAPTOP, chromium, eventually, firefox_page, page_in
from reviews import (
    AVR,
    DECOMPOSED,
    HOSTILE,
    actions,
    add_copies,
    copy_of,
    history,
    make_study,
    reviewing,
    row_once,
)
from studies import by_folder, on_a_trunk

from vesseltrace import open_study
from vesseltrace.study.tables import write_tables

COPIES, OUTLIER = 160, 7
LONG = "a very long folder/" * 6 + "{}/" + "and a very long name " * 3 + ".png"
SELECTED = "[aria-selected=true]"
TABLET = {"viewport": {"width": 820, "height": 1100}, "has_touch": True, "is_mobile": True}

CRAE = "crae_zone_b_um"


@pytest.fixture(scope="module")
def original(tmp_path_factory, retina):
    return make_study(tmp_path_factory.mktemp("page"), retina)


@pytest.fixture(scope="module")
def many(original, tmp_path_factory):
    """The address of `index.html` for more eyes than a page of the list holds."""

    def change(number, record):
        values = record["measurements"]
        values[AVR] = 1.5 if number == OUTLIER else 0.608483 + number / 1000
        values["avr_zone_b_standard_error_ratio"] = 0.9 if number == 50 else 0.01
        record["description"]["own"] = {"age": str(40 + number % 40)}
        if number in (1, 2):
            record["shown"] = LONG.format(number)
        if number == 3:
            values |= {AVR: None, "not_measured": f"{AVR}, avr_zone_c_ratio: few; so: none"}

    study = copy_of(original, tmp_path_factory.mktemp("many"))
    add_copies(study, COPIES, change)
    for name in ("preview.jpg", "vessels.png"):
        shutil.copy(study / "a" / name, study / "copy004")
    record = json.loads((study / "copy004/result.json").read_text())
    del record["files"]["av.png"]  # as from a model without kinds
    (study / "copy004/result.json").write_text(json.dumps(record))
    write_tables(study)
    return (study / "index.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def text(page, selector):
    return page.evaluate(f"document.querySelector({selector!r})?.textContent") or ""


def box(page, selector):
    return page.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")


def on_screen(page, x, y):
    """Of a place in the photograph."""
    matrix = "document.querySelector('#photograph').getScreenCTM()"
    place = page.evaluate(f"new DOMPoint({x}, {y}).matrixTransform({matrix}).toJSON()")
    return place["x"], place["y"]


def zoom(page):
    return page.evaluate("document.querySelector('#photograph').getScreenCTM().a")


def stage(page):
    """Its pixels, as RGB."""
    pixels = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    edge = {name: round(value) for name, value in box(page, "#stage").items()}
    return pixels[edge["top"] : edge["bottom"], edge["left"] : edge["right"], ::-1].astype(int)


def vein_pixels(page):
    red, _, blue = stage(page).transpose(2, 0, 1)
    return (blue - red > 90).sum()


def test_the_page_on_disk_shows_the_doubtful_first_and_text_as_text(browser, many):
    with page_in(browser, many, offline=True) as (page, requests):
        assert page.locator("#list .image").all_inner_texts()[:4] == [
            f"in/{HOSTILE}.jpg",
            "in/portrait.jpg",
            "copy003.png",  # has no AVR
            "copy050.png",  # has the largest error
        ]
        page.keyboard.press("ArrowRight")
        assert "fundus" in text(page, "#standing")
        eventually(lambda: stage(page).mean() > 40)  # the refused picture can be seen
        page.keyboard.press("ArrowRight")
        assert text(page, "#gaps") == "Not measuredFew; so: none (2 columns, with AVR)"
        assert "no picture" in eventually(lambda: text(page, "#notice"))
        assert stage(page)[:300].max() == 255 and stage(page).mean() < 5  # rings, and no icon

        for typed in (" zoe NEE ", "Zoë née Müller.png\t", DECOMPOSED):
            page.fill("#filter", typed)
            assert page.locator("#list .image").all_inner_texts() == [f"in/{DECOMPOSED}.png"]
        page.fill("#filter", "very long")
        assert page.locator("#list .image").all_inner_texts() == [LONG.format(n) for n in (1, 2)]
        assert page.evaluate("list.scrollWidth <= list.clientWidth")
        page.fill("#filter", "in/a.png")
        assert "</script><img" in text(page, "#standing") and page.locator("img").count() == 0
        page.fill("#filter", "copy000")
        assert "AVR0.608± 0.010" in text(page, "#numbers") and "µm" in text(page, "#numbers")
        assert box(page, "#numbers")["right"] <= LAPTOP["width"]
        assert page.locator("[data-command=accept]").count() == 0
        assert all(url.startswith(("file:", "data:")) for url in requests)


def test_the_place_is_kept_and_an_outlier_opens(browser, many):
    with page_in(browser, many + "#eye=copy140") as (page, _):
        for act in (
            lambda: page.select_option("#order", "AVR, highest"),
            lambda: (page.fill("#filter", "copy1"), page.fill("#filter", "")),
            page.reload,
        ):
            act()
            assert text(page, "#name") == text(page, f"{SELECTED} .image") == "copy140.png"
            row, outer = box(page, SELECTED), box(page, "#list")
            assert outer["top"] - 1 <= row["top"] < row["bottom"] <= outer["bottom"] + 1
        page.keyboard.press("ArrowLeft")
        assert text(page, "#name") == "copy141.png"

        page.keyboard.press("m")
        page.select_option("#grouping", "age")
        chart = page.locator("#charts section", has=page.locator("h2:text-is('AVR')"))
        bands = ["40 to 49", "50 to 59", "60 to 69", "70 to 79", "(empty)"]
        assert chart.locator(".group").all_text_contents() == bands
        median = np.median([0.608483 + n / 1000 for n in range(COPIES) if n % 40 >= 30])
        shown = chart.locator("text:has-text('70 to 79')").text_content().split()[-1]
        assert float(shown) == pytest.approx(median, abs=0.001)
        chart.locator(".outlier").click()
        assert page.inner_text("#name") == f"copy{OUTLIER:03}.png"


@pytest.mark.slow
def test_layers_and_views_differ_and_zoom_is_bounded(browser, many):
    with page_in(browser, many + "#eye=a") as (page, _):
        eventually(lambda: vein_pixels(page) > 2000)
        assert all(word in text(page, "#legend") for word in ("artery", "vein", "zone B"))
        seen = [stage(page)]
        for key in "o23]4zeg":
            page.keyboard.press(key)
            eventually(lambda: all((stage(page) != earlier).any() for earlier in seen))
            seen.append(stage(page))
        assert np.ptp(seen[-1], axis=2).max() <= 1  # red-free is grey

        fitting = zoom(page)
        page.mouse.move(*on_screen(page, 300, 300))
        for _ in range(10):
            page.mouse.wheel(0, -4)  # a light stroke on a trackpad
        assert eventually(lambda: zoom(page) > fitting) and zoom(page) < 1.2 * fitting
        for delta, limit in ((-500, 24 * fitting), (500, fitting)):
            page.locator("#stage").evaluate(
                "(stage, deltaY) => { for (let n = 0; n < 300; n++)"
                " stage.dispatchEvent(new WheelEvent('wheel', { deltaY })) }",
                delta,
            )
            eventually(lambda limit=limit: zoom(page) == pytest.approx(limit, rel=1e-4))

    with page_in(browser, many + "#eye=copy004") as (page, _):
        assert "vessel pixels" in text(page, "#legend")
        eventually(lambda: (np.diff(stage(page)[..., :2]) > 80).sum() > 2000)  # they are green


@pytest.mark.slow
def test_on_a_tablet_a_swipe_scrolls_and_a_pinch_zooms(browser, many):
    with page_in(browser, many + "#eye=a", **TABLET) as (page, _):
        screen = page.context.new_cdp_session(page)

        def touch(fingers_at):
            for step in range(9):
                fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(fingers_at(step))]
                kind = "touchMove" if step else "touchStart"
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        assert page.evaluate("document.documentElement.scrollWidth") == 820
        eventually(lambda: vein_pixels(page) > 2000)
        fitting = zoom(page)
        touch(lambda step: [(400, 500 - 15 * step)])
        eventually(lambda: page.evaluate("scrollY") > 50)
        assert zoom(page) == fitting
        touch(lambda step: [(350 - 10 * step, 300), (450 + 10 * step, 300)])
        eventually(lambda: zoom(page) > 2 * fitting)


@pytest.fixture(params=["chromium", "firefox"])
def open_tab(request):
    @contextmanager
    def in_chromium(address):
        with page_in(request.getfixturevalue("browser"), address) as (page, requests):
            yield page
        assert all(url.startswith((address.split("#")[0], "data:", "blob:")) for url in requests)

    return in_chromium if request.param == "chromium" else firefox_page


def wait_for_history(page, count):
    eventually(lambda: page.evaluate("document.querySelectorAll('#history li').length") == count)


def wait_for_eye(page, name):
    enabled = "!document.querySelector('[data-command=accept]').disabled"
    eventually(lambda: text(page, "#name") == name and page.evaluate(enabled))


@pytest.mark.slow
def test_each_correction_reaches_the_table(open_tab, original, tmp_path):
    study = copy_of(original, tmp_path)
    first, before = open_study(study).analysis("a"), by_folder(study)["a"]
    with reviewing(study) as server, open_tab(server.link + "#eye=a") as page:

        def saved(*keys):
            count = len(history(study))
            for key in keys:
                page.keyboard.press(key) if isinstance(key, str) else page.mouse.click(*key)
            wait_for_history(page, count + (-1 if keys == ("u",) else 1))
            return history(study)[-1]["correction"]

        wait_for_eye(page, "in/a.png")
        veins = eventually(lambda: vein_pixels(page))
        who = box(page, "#who")
        page.mouse.click(who["x"] + 9, who["y"] + 9)
        page.keyboard.type("grader 1")
        page.keyboard.press("Enter")

        page.mouse.move(*on_screen(page, *on_a_trunk(first)))
        assert saved("Shift+A").items() >= {"kind": "artery", "whole_tree": True}.items()
        eventually(lambda: vein_pixels(page) < 0.9 * veins)
        row = row_once(study, "a", "corrected")
        assert float(row["vein_length_px"]) < 0.9 * float(before["vein_length_px"])
        assert row["reviewed_by"] == "grader 1" and row["reviewed_at"]
        assert row[CRAE] != before[CRAE] and f"CRAE{float(row[CRAE]):.1f}" in text(page, "#numbers")

        artery = on_screen(page, *on_a_trunk(first, "artery"))
        page.mouse.move(0, 0)
        assert saved("x", artery)["action"] == "remove_vessel"
        saved("u")
        assert saved(artery, "c")["action"] == "cut"
        page.mouse.move(0, 0)
        trunk = server.eye()["drawing"]["trunks"][0]
        assert saved("t", "s")["kind"] != trunk["kind"]
        assert saved("t", "j", on_screen(page, first.disc.x, first.disc.y))["action"] == "join"
        assert saved("f", on_screen(page, 310, 290))["action"] == "set_fovea"
        page.mouse.move(0, 0)
        disc = saved("d", "ArrowRight", ".", "Enter")
        assert disc["x"] > first.disc.x and disc["radius"] > first.disc.radius

        page.keyboard.press("Enter")
        eventually(lambda: text(page, "#name") != "in/a.png")
        following = text(page, "#name")
        wait_for_eye(page, following)
        page.keyboard.press("r")
        page.keyboard.type("cataract")
        page.keyboard.press("Enter")
        eventually(lambda: text(page, "#progress span") == "2 of 4 reviewed")
        server.stop()

    rows = {row["image"]: row for row in by_folder(study).values()}
    assert actions(study)[-1] == "accept" and rows["in/a.png"]["review"] == "corrected"
    assert float(rows["in/a.png"]["disc_radius_px"]) == pytest.approx(disc["radius"], rel=1e-5)
    assert float(rows["in/a.png"]["fovea_x_pixel"]) == pytest.approx(310, abs=1.5)
    assert [rows[following][name] for name in ("status", "reason")] == ["rejected", "cataract"]


@pytest.mark.slow
def test_tabs_follow_each_other_and_a_failed_save_says_so(browser, original, tmp_path):
    study = copy_of(original, tmp_path)
    shutil.rmtree(tmp_path / "in")
    for path in [*study.glob("*/*.png"), *study.glob("*/*.csv")]:
        path.unlink()  # the stored eye is enough
    record = json.loads((study / "a/result.json").read_text())
    (study / "a/result.json").write_text(json.dumps(record | {"source": "/absent/a.png"}))
    with (
        reviewing(study) as server,
        page_in(browser, server.link + "#eye=a") as (one, _),
        page_in(browser, server.link + "#eye=a") as (other, _),
    ):
        for page in (one, other):
            assert "not at hand" in eventually(lambda page=page: text(page, "#notice"))
        eventually(lambda: vein_pixels(one) > 2000)
        (study / "_corrections").write_text("in the way")
        one.keyboard.press("Enter")
        assert "Not saved" in eventually(lambda: text(one, "#failure"))
        assert text(one, "#name") == "in/a.png" and text(one, "#saving") == "Not saved"

        (study / "_corrections").unlink()
        one.keyboard.press("Enter")
        wait_for_history(other, 1)
        row_once(study, "a", "accepted")
        assert text(one, "#name") != "in/a.png" and not text(one, "#failure")
        one.keyboard.press("u")  # takes back the verdict, and returns to its eye
        wait_for_eye(one, "in/a.png")
        wait_for_history(other, 0)
        row_once(study, "a", "")

        server.stop()
        one.keyboard.press("Enter")
        assert "does not answer" in eventually(lambda: text(one, "#failure"))
