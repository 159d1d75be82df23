"""CSV files in which text stays text, and accents show in Excel."""

import codecs
import csv
import io
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from math import isnan
from pathlib import Path
from tempfile import SpooledTemporaryFile

FORMULA = re.compile(r"[\t\r]|\s*[-+=@－＋＝＠]")
# These start like formulas and are none: a signed number, or signs alone, as in a grade of ++.
NO_FORMULA = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+")
IN_MEMORY_BYTES = 10_000_000  # a longer table waits in a temporary file


def write_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]], path: Path) -> None:
    """Write UTF-8. Text that a spreadsheet would run as a formula gets a leading apostrophe.

    Excel reads UTF-8 only after a byte order mark, which other programs may take for a part of the
    first column's name. So only a table with characters beyond ASCII gets one.
    """
    line = io.StringIO()
    writer = csv.writer(line)
    is_ascii = True
    with SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(path.parent)) as body:
        for cells in chain([columns], (map(row.get, columns) for row in rows)):
            writer.writerow(map(_cell, cells))
            encoded = line.getvalue().encode(errors="backslashreplace")
            is_ascii = is_ascii and encoded.isascii()
            body.write(encoded)
            line.seek(0)
            line.truncate()
        body.seek(0)
        with path.open("wb") as file:
            file.write(b"" if is_ascii else codecs.BOM_UTF8)
            shutil.copyfileobj(body, file)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.6g}"
    if isinstance(value, str) and FORMULA.match(value) and not NO_FORMULA.fullmatch(value):
        return f"'{value}"
    return value
