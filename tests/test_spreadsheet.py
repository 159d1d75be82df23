import codecs
import csv
import io

import numpy as np
import pandas as pd

from vesseltrace.export import spreadsheet
from vesseltrace.export.spreadsheet import write_csv


def test_an_ascii_table_is_plain_csv(tmp_path):
    write_csv(["image", "avr"], [{"image": "a", "avr": 2 / 3}, {"image": "b"}], tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == b"image,avr\r\na,0.666667\r\nb,\r\n"


def test_an_accent_in_any_row_is_marked_as_utf8_for_excel(tmp_path):
    names = ["a"] * 1000 + ["Zoë"]
    write_csv(["image"], ({"image": name} for name in names), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"image\r\n")
    assert pd.read_csv(tmp_path / "t.csv")["image"].tolist() == names


def test_signed_numbers_stay_as_typed_and_formulas_become_text(tmp_path):
    plain = ["-1.5", "+2.25", "-0,75", "-", "++", "007", "a=b", "'=1"]
    formulas = ["=1+1", "-1+2", "+A1", "@SUM(A1)", " =1", "\t1", "\n=1", "-1.5\n=1"]
    write_csv(["=x"], [{"=x": cell} for cell in plain + formulas], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=x", *plain, *(f"'{formula}" for formula in formulas)]


def test_a_late_accent_puts_the_mark_before_all_that_was_written(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "BLOCK_BYTES", 7)
    lines = [*(f"{number}\r\n" for number in range(50)), "Zoë\r\n", "é\r\n"]
    spreadsheet.write_lines(lines, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes() == "".join(lines).encode("utf-8-sig")


def test_any_text_is_quoted_as_the_standard_library_does_it():
    random = np.random.default_rng(0)
    for width in random.integers(1, 4, 500):
        row = ["".join(random.choice(list('a,"\n\r ;é'), random.integers(4))) for _ in range(width)]
        expected = io.StringIO()
        csv.writer(expected).writerow(f"'{c}" if c.startswith("\r") else c for c in row)
        assert list(spreadsheet.csv_lines([row])) == [expected.getvalue()]
