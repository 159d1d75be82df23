"""Seeded sequences of runs, edits, corrections, kills and missing photographs.

After each step, every byte that the user wrote is still in the study. After each finished run,
every row has the numbers that `analyze` gives afresh for what the user last said about that eye.
"""

import random
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data
from runs import save
from studies import by_folder, contents, on_a_trunk, resave_summary

import vesseltrace as api

NAMES = "ab"
COMPARED = ("artery_density_fraction", "vessel_length_px", "vessel_length_um", "disc_x_pixel")


class Killed(BaseException):
    pass


@cache
def picture(turns):
    return np.rot90(
        cv2.resize(skimage.data.retina(), (420, 420), interpolation=cv2.INTER_AREA), turns
    )


@cache
def fresh(turns, scale=None, edits=()):
    if edits:
        return fresh(turns, scale).corrected(*edits)
    return api.analyze(picture(turns), um_per_pixel=scale)


class User:
    """Acts on a study, and remembers what it should hold."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.storage = random.Random(-seed - 1)
        self.turns = {"a": 0, "b": 2}  # which picture each file holds
        self.analysed = {}  # which picture each row should be of
        self.scales, self.grades = {}, {}
        self.edits = {}  # by name and picture
        self.written = {}  # the bytes of each file, as the user last left it
        for name, turns in self.turns.items():
            save(picture(turns), Path(f"in/{name}.png"))

    def is_lean(self):
        return self.storage.random() < 0.3

    def name(self):
        return self.random.choice(NAMES)

    def run(self):
        rows = [f"{name}.png,{self.scales.get(name, '')}" for name in NAMES]
        Path("sheet.csv").write_text("\n".join(["image,um_per_pixel", *rows]))
        api.analyze_files("in", "study", sheet="sheet.csv", lean=self.is_lean(), jobs=1)
        if Path("in").exists():
            self.analysed = dict(self.turns)
        self.check_rows()

    def killed(self, action):
        """Stop it just before one of its renames, each of which is a step that it can't undo."""
        left, rename = self.random.randrange(45), Path.replace

        def counted(path, target):
            nonlocal left
            if (left := left - 1) < 0:
                raise Killed
            return rename(path, target)

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            patch.setattr(Path, "replace", counted)
            action()

    def killed_run(self):
        self.scales[self.name()] = self.random.choice([5.0, 8.0])
        self.killed(self.run)

    def replace_photograph(self):
        if Path("in").exists():
            name = self.name()
            self.turns[name] ^= 1
            save(picture(self.turns[name]), Path(f"in/{name}.png"))
            self.killed(self.run)
            self.run()

    def toggle_drive(self):
        shutil.move(*(("in", "offline") if Path("in").exists() else ("offline", "in")))

    def correct(self):
        name = self.name()
        key = name, self.analysed[name]
        result = fresh(key[1], None, self.edits.get(key, ()))
        moved_disc = api.SetDisc(result.disc.x + 3, result.disc.y)
        edit = self.random.choice([api.SetKind(*on_a_trunk(result), "artery"), moved_disc])
        if any(isinstance(e, api.SetKind) for e in self.edits.get(key, ())):
            edit = api.SetFovea(200, self.random.randrange(200, 220))
        study = api.open_study("study")
        study.correct(name, edit, update=False)
        self.edits[key] = (*self.edits.get(key, ()), edit)
        self.killed(study.update)

    def edit_file(self):
        folder = Path("study", self.name())
        path = self.random.choice(
            [*sorted(folder.iterdir()), folder / "notes.txt", Path("study/methods.md")]
        )
        old = path.read_bytes() if path.exists() else b""
        if path.name == "eye.npz":
            return
        # White space keeps JSON valid, and a picture's decoder doesn't read this far.
        self.write(path, old + bytes(self.random.choices(b" \n\t", k=12)))

    def add_column(self):
        path = Path("study/summary.csv")
        self.grades = {name: f"0{self.random.randrange(999)}" for name in NAMES}
        resave_summary(path.parent, lambda row: row | {"grade": self.grades[row["folder"]]})
        self.write(path, path.read_bytes())

    def write(self, path, content):
        """What the user overwrites is no loss of ours."""
        if path in self.written and self.written[path][-1] not in contents(Path("study/_kept")):
            self.written[path].pop()
        path.write_bytes(content)
        self.written.setdefault(path, []).append(content)

    def check_bytes(self):
        held = contents(Path("study"))
        for path, versions in self.written.items():
            assert all(content in held for content in versions), path

    def check_rows(self):
        rows = by_folder(Path("study"))
        assert rows.keys() == self.analysed.keys()
        for name, turns in self.analysed.items():
            result = fresh(turns, self.scales.get(name), self.edits.get((name, turns), ()))
            assert rows[name]["status"] != "failed" and rows[name].get("grade") == self.grades.get(
                name
            )
            for column in COMPARED:
                value = result.measurements.image.get(column)
                assert rows[name].get(column, "") == ("" if value is None else f"{value:.6g}")
            users = {path.name for path in self.written if path.parent.name == name}
            assert set(filter(None, rows[name]["edited_files"].split(", "))) <= users


ACTIONS = ["run", "killed_run", "replace_photograph", "toggle_drive", "correct", "add_column"]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_no_byte_is_lost_and_no_row_is_stale(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user = User(seed)
    user.run()
    for action in [*user.random.sample(2 * [*ACTIONS, *["edit_file"] * 3], 18), "run"]:
        getattr(user, action)()
        user.check_bytes()
