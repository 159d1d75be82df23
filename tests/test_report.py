"""The report of the demo, in a browser: on a laptop, on a phone, and on paper."""

import re
from datetime import UTC, datetime

from browser import open_page
from runs import ROOT
from test_verdicts import PUBLISHED, scores

from vesseltrace.learning.plans import PAPER_FEATURES
from vesseltrace.reporting.claims import Evidence, claims
from vesseltrace.steps import report

A4_TEXT_WIDTH = 703  # CSS pixels between the margins
CUT_OFF = """[...document.querySelectorAll("main table, main pre, main img, .claim")]
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || e.scrollWidth > e.clientWidth + 1)
    .map(e => e.outerHTML.slice(0, 200))"""


def test_the_report_stands_alone_and_fits_each_medium(demo):
    with open_page(demo / "demo/report.html") as (page, requests):
        text = page.inner_text("main")
        assert "synthetic" in page.inner_text(".banner") and len(requests) == 1
        assert page.inner_text("#command").startswith("vesseltrace reproduce -- --configfile")
        assert str(datetime.now(UTC).year) in text
        for words in ("Orlando JI", "De J", "RITE", "Dense CRF, tuned", "One root", "accepted"):
            assert words in text
        assert not re.search(r"\b0\.0000\b|\bnan\b", page.text_content("main"))

        assert page.evaluate(
            "[...document.querySelectorAll('main img')].every(i => i.naturalWidth)"
        )
        assert page.locator("figure img").count() == 8
        assert re.search(r"F1 0\.\d+, .* tree accuracy", page.inner_text("figcaption"))
        thumbnail = page.locator("figure img").first
        thumbnail.click()
        assert (
            page.locator("dialog img").bounding_box()["width"]
            > 2 * thumbnail.bounding_box()["width"]
        )
        page.keyboard.press("Escape")

        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.evaluate(CUT_OFF) == []
        assert page.is_visible("#configuration") and not page.is_visible("nav")


def test_verdicts_are_on_screen_on_a_phone(demo, tmp_path):
    """The demo reproduces nothing, so its report is written again with made-up claims."""
    figures = demo / "demo/figures"
    tables = [path for path in (demo / "demo/tables").iterdir() if path.stem != "claims"]
    evidence = Evidence(
        {"dense_crf": scores("dense_crf", se=0.75, sp=0.97)}, {}, {}, PAPER_FEATURES
    )
    claims(PUBLISHED, evidence, "made up").write(
        *(own := [tmp_path / f"claims.{e}" for e in ("csv", "md")])
    )
    report.write(
        *("made up", "", True, "dense_crf", "high_recall", [], ROOT / "docs/departures.md", [], {}),
        *(demo / "demo/logs", tables + own, list(figures.glob("*.png")), figures / "gallery"),
        out=tmp_path / "report.html",
    )
    with open_page(tmp_path / "report.html") as (page, _):
        page.set_viewport_size({"width": 390, "height": 800})
        verdicts = page.locator(".verdict").all()
        assert [v.inner_text() for v in verdicts[:2]] == ["not reproduced", "reproduced"]
        assert all(box["x"] + box["width"] <= 390 for box in (v.bounding_box() for v in verdicts))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
