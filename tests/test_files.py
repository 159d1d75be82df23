"""Replacing a file that another program holds, as happens on Windows."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from vesseltrace import files


@pytest.mark.parametrize("refusals", [2, 99])
def test_a_held_file_is_waited_for_and_then_named(refusals, tmp_path, monkeypatch):
    table, rename, tries = tmp_path / "summary.csv", Path.replace, iter(range(100))
    table.write_text("old")

    def held(source, target):
        if next(tries) < refusals:
            raise PermissionError(13, "Access is denied", str(source))
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(files, "PAUSES", (0, 0, 0))
    try:
        with files.atomic(table) as partial:
            partial.write_text("new")
    except PermissionError as error:
        assert "close it there" in str(error) and error.filename == str(table)
    assert table.read_text() == ("new" if refusals == 2 else "old")
    assert list(tmp_path.iterdir()) == [table]
