"""CSV files in which text stays text, and accents show in Excel."""

import codecs
import csv
import io
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import isnan
from pathlib import Path
from tempfile import SpooledTemporaryFile

FORMULA = re.compile(r"[\t\r]|\s*[-+=@－＋＝＠]")
# These start like formulas and are none: a signed number, or signs alone, as in a grade of ++.
NO_FORMULA = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+")
LINE_END = "\r\n"
IN_MEMORY_BYTES = 10_000_000  # a longer table waits in a temporary file


def write_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]], path: Path) -> None:
    write_lines(csv_lines(chain([columns], (map(row.get, columns) for row in rows))), path)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    line = io.StringIO()
    writer = csv.writer(line, lineterminator=LINE_END)
    for cells in rows:
        writer.writerow(map(_cell, cells))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def as_typed(cell: str) -> str:
    """Without the apostrophe that `csv_lines` put before it."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def write_lines(lines: Iterable[str], path: Path) -> None:
    """Write UTF-8.

    Excel reads UTF-8 only after a byte order mark, which other programs may take for a part of the
    first column's name. So only a table with characters beyond ASCII gets one.
    """
    is_ascii = True
    with SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(path.parent)) as body:
        for line in lines:
            encoded = line.encode(errors="backslashreplace")
            is_ascii = is_ascii and encoded.isascii()
            body.write(encoded)
        body.seek(0)
        with path.open("wb") as file:
            file.write(b"" if is_ascii else codecs.BOM_UTF8)
            shutil.copyfileobj(body, file)


def _is_formula(text: str) -> bool:
    return bool(FORMULA.match(text)) and not NO_FORMULA.fullmatch(text)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.6g}"
    if isinstance(value, str) and _is_formula(value):
        return f"'{value}"
    return value
