"""Reviewing a synthetic study of 200,000 photographs in Chromium. It needs 4 GB of disk.

One eye is real: the CC0 photograph, at 1411 pixels. The rest are copies of its record with other
names and numbers, and have no pictures.
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.timing import Row
from vesseltrace import analyze_files
from vesseltrace.study.headlines import HEADLINES
from vesseltrace.study.tables import write_tables

EYES = 200_000
PATIENCE_MS = 600_000
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def synthetic_study(study: Path, count: int) -> None:
    analyze_files(str(files("skimage.data") / "retina.jpg"), study, jobs=1)
    record = json.loads((study / "retina/result.json").read_text())
    varied = [name for line in HEADLINES for name in (line.column, line.error)]
    real = {name: value for name in varied if (value := record["measurements"].get(name))}
    rng = np.random.default_rng(0)
    for number in range(1, count):
        name = f"{1_000_000 + number // 2}_{('left', 'right')[number % 2]}"
        factors = rng.lognormal(0, 0.08, len(real))
        record["measurements"] |= dict(zip(real, factors * list(real.values()), strict=True))
        record["description"]["own"] = {"site": f"site {number % 5}", "age": str(40 + number % 41)}
        record |= {"source": f"/absent/{name}.png", "shown": f"biobank/{name}.png"}
        (study / name).mkdir()
        (study / name / "result.json").write_text(json.dumps(record))
    write_tables(study)


def timed(what: str, work: Callable[[], object], program: psutil.Process) -> Row:
    """The CPU time is that of the server and the browser together."""

    def cpu() -> dict[int, float]:
        return {child.pid: sum(child.cpu_times()[:2]) for child in program.children(recursive=True)}

    started, used = time.perf_counter(), cpu()
    work()
    seconds = sum(total - used.get(pid, 0) for pid, total in cpu().items())
    return {"what": what, "s": time.perf_counter() - started, "CPU s": seconds}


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
                yield timed(what, lambda s=step: (s(), page.evaluate(PAINTED)), psutil.Process())
        finally:
            server.kill()  # the study is thrown away, so its other tables need no writing
            browser.close()


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        synthetic_study(Path(folder), EYES)
        yield from review(Path(folder))
