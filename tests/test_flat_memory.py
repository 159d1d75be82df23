"""No command keeps an object in memory for each photograph. The studies are synthetic."""

import gc
import logging
import os
import sys
from functools import partial
from pathlib import Path

import pytest
from studies import resave_summary

from benchmarks.scale import grow
from vesseltrace import Accept, analyze_files, open_study
from vesseltrace.export.spreadsheet import _cell
from vesseltrace.on_disk import keyed, spool
from vesseltrace.review import routes
from vesseltrace.review import upkeep as upkeep_module
from vesseltrace.review.routes import Routes
from vesseltrace.review.upkeep import Upkeep
from vesseltrace.segmentation.models import model_path
from vesseltrace.study import added_file, exporting, patching
from vesseltrace.study.history import History, write_history
from vesseltrace.study.listing import current_listing
from vesseltrace.study.plan import plan_study

SMALL, LARGE = 30, 150
OBJECTS_A_PHOTOGRAPH = 0.5  # a list of their names alone would be 1


def planning(home, photographs, study):
    plan_study([photographs], study, model_path("general"), home / "sheet.csv", lean=True).pending()


def after_a_move(home):
    moved = (home / "biobank").rename(home / "moved")
    planning(home, moved, home / "study")
    moved.rename(home / "biobank")


def reviewing(home):
    """Each eye has a verdict, which a review catches up with."""
    upkeep = Upkeep(open_study(home / "study"), current_listing(home / "study"))
    upkeep.start()
    upkeep.listed.wait()
    for _ in Routes(upkeep).application().test_client().get("/listing").response:
        os.stat(home)  # noqa: PTH116
    upkeep.stop()


COMMANDS = {
    "a first plan": lambda home: planning(home, home / "biobank", home / "new"),
    "a move": after_a_move,
    "analyze": lambda home: analyze_files("biobank", "study", sheet="sheet.csv", lean=True),
    "measure": lambda home: open_study("study").measure(jobs=1),
    "export": lambda home: open_study("study").export("long", tables=["trunks"], jobs=1),
    "review": reviewing,
}


def live_objects():
    """Without two caches that are bounded, but far above these sizes."""
    _cell.cache_clear()
    sys._clear_type_cache()
    gc.collect()
    return sys.getallocatedblocks()


def most_objects(command, home):
    """Counted as files are looked at. Unlike bytes, objects aren't hidden by a large buffer."""
    most = 0

    def counting(look, *arguments, **options):
        nonlocal most
        most = max(most, live_objects())
        return look(*arguments, **options)

    gc.freeze()  # so that collecting is quick
    before = live_objects()
    try:
        with pytest.MonkeyPatch.context() as patch:
            for name in ("stat", "lstat"):
                patch.setattr(os, name, partial(counting, getattr(os, name)))
            command(home)
    finally:
        gc.unfreeze()
    return most - before


def accept_all_and_add_a_column(study):
    def change(row):
        write_history(History().with_more([Accept()], "", "grader"), study, row["folder"])
        return row | {"mine": f"of {row['folder']}"}

    open_study(study).update()
    resave_summary(study, change)


def test_memory_does_not_grow_with_the_study(tmp_path, monkeypatch, caplog):
    for module, name, size in (
        (spool, "PAGE_ITEMS", 2),
        (spool, "RUN_ITEMS", 25),
        (keyed, "PAGE_ITEMS", 4),
        (added_file, "EYES_A_PIECE", 4),
        (exporting, "AT_A_TIME", 4),
        (patching, "START_HASHES", 4),
        (routes, "ROWS_A_PIECE", 4),
        (upkeep_module, "SMALL_STUDY", 4),
    ):
        monkeypatch.setattr(module, name, size)
    caplog.set_level(logging.ERROR, "vesseltrace")  # pytest would keep a warning for each eye
    monkeypatch.chdir(tmp_path)
    home, counts = Path.cwd(), {}
    # The first round loads what is needed.
    for first, size in ((0, 5), (5, SMALL), (SMALL, LARGE)):
        grow(home, first, size)
        accept_all_and_add_a_column(home / "study")
        counts[size] = {name: most_objects(run, home) for name, run in COMMANDS.items()}
    growth = {
        name: (counts[LARGE][name] - counts[SMALL][name]) / (LARGE - SMALL) for name in COMMANDS
    }
    assert max(growth.values()) < OBJECTS_A_PHOTOGRAPH, growth
