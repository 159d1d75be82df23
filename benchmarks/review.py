"""Reviewing the synthetic study of the suite `scale`, at its largest size, in Chromium.

Corrections are timed on its real eye, and on that photograph enlarged to 12 megapixels.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import psutil
import skimage.data
from playwright.sync_api import Page, sync_playwright

from benchmarks.scale import SIZES, grow
from benchmarks.timing import Row
from vesseltrace import analyze_files
from vesseltrace.export.pictures import write_picture

PATIENCE_MS = 600_000
SET_DISC = "set its disc, which traces anew"
# The median counts, since one go may meet the browser's collection of garbage.
REPEATS = {SET_DISC: 7}
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def add_large_eye(home: Path) -> None:
    """Which also writes the study's tables."""
    large = cv2.resize(skimage.data.retina(), (3464, 3464), interpolation=cv2.INTER_CUBIC)
    write_picture(large, home / "large.jpg")
    analyze_files(home / "large.jpg", home / "study", lean=True, jobs=1)


def timed(what: str, work: Callable[[], object], server: int) -> Row:
    """The CPU time is that of the server and the browser together, and then the server's part."""

    def cpu() -> dict[int, float]:
        children = psutil.Process().children(recursive=True)
        return {child.pid: sum(child.cpu_times()[:2]) for child in children}

    started, used = time.perf_counter(), cpu()
    work()
    spent = {pid: total - used.get(pid, 0) for pid, total in cpu().items()}
    seconds = time.perf_counter() - started
    return {"what": what, "s": seconds, "CPU s": sum(spent.values()), "server's": spent[server]}


def steps(page: Page, link: str, study: Path) -> dict[str, Callable[[], object]]:
    def opened(address: str) -> None:
        page.goto(address)
        page.wait_for_selector("[role=option]")

    def saved(key: str) -> None:
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.keyboard.press(key)
        page.wait_for_selector("#saving:has-text('Saved')")

    def real_eye() -> None:
        page.keyboard.press("Enter")
        page.wait_for_selector("#trunks button")
        page.wait_for_selector("#photograph image.loaded[href^=blob]")

    def in_table() -> None:
        while (study / "summary.csv").stat().st_mtime < (study / "_corrections").stat().st_mtime:
            time.sleep(0.05)

    return {
        "from the link to the list": lambda: opened(link),
        "reload": lambda: (page.reload(), page.wait_for_selector("[role=option]")),
        "next eye": lambda: page.keyboard.press("ArrowDown"),
        "sort by AVR": lambda: page.select_option("#order", "AVR, lowest"),
        "the whole study": lambda: page.keyboard.press("m"),
        "group by age": lambda: page.select_option("#grouping", "age"),
        "first filter": lambda: (page.click("text=Eyes"), page.fill("#filter", "100")),
        "later filter": lambda: page.fill("#filter", "retina"),
        "first eye with a picture": real_eye,
        "swap a trunk's kind": lambda: (page.keyboard.press("t"), saved("s")),
        "accept": lambda: saved("Enter"),
        "then until summary.csv shows it": in_table,
        "open the eye of 12 megapixels": lambda: (page.fill("#filter", "large"), real_eye()),
        "swap a trunk's kind there": lambda: (page.keyboard.press("t"), saved("s")),
        "remove a vessel there": lambda: (page.keyboard.press("t"), saved("x")),
        SET_DISC: lambda: (page.keyboard.type("d."), saved("Enter")),
        "open index.html": lambda: opened((study / "index.html").as_uri()),
    }


def review(study: Path) -> Iterator[Row]:
    command = [sys.executable, "-m", "vesseltrace", "review", str(study), "--no-browser"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE_MS)
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        try:
            link = server.stdout.readline().split()[-1]
            for what, step in steps(page, link, study).items():
                goes = [
                    timed(what, lambda s=step: (s(), page.evaluate(PAINTED)), server.pid)
                    for _ in range(REPEATS.get(what, 1))
                ]
                row = sorted(goes, key=itemgetter("CPU s"))[len(goes) // 2]
                yield row | {"server MB": psutil.Process(server.pid).memory_info().rss / 2**20}
        finally:
            server.kill()  # the study is thrown away, so its other tables need no writing
            browser.close()


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        grow(home, 0, SIZES[-1])
        add_large_eye(home)
        yield from review(home / "study")
