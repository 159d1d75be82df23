"""CSV files in which text stays text, and accents show in Excel."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from math import isnan
from pathlib import Path
from typing import BinaryIO

FORMULA = re.compile(r"[\t\r]|\s*[-+=@－＋＝＠]")
# These start like formulas and are none: a signed number, or signs alone, as in a grade of ++.
NO_FORMULA = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?|[-+]+")
NEEDS_QUOTES = re.compile(r'[,"\r\n]')
REMEMBERED_CELLS = 4096  # names, kinds, reasons and small numbers come again and again
LINE_END = "\r\n"
BLOCK_BYTES = 2**20


def write_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]], path: Path) -> None:
    """For a table that fits in memory."""
    listed = list(rows)  # a column at a time is quicker, as rows are short and many
    by_column = [_cells([name, *[row.get(name) for row in listed]]) for name in columns]
    write_lines(["".join(map(_line, zip(*by_column, strict=True)))], path)


def table_lines(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    return csv_lines(chain([columns], (map(row.get, columns) for row in rows)))


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return (_line(_cells(row)) for row in rows)


def as_typed(cell: str) -> str:
    """Without the apostrophe that `csv_lines` put before it."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def write_lines(lines: Iterable[str], path: Path) -> None:
    with table_file(path) as write:
        for line in lines:
            write(line)


@contextmanager
def table_file(path: Path) -> Iterator[Callable[[str], None]]:
    """Yield a function that adds text to the file, in UTF-8.

    Excel reads UTF-8 only after a byte order mark, which other programs may take for a part of the
    first column's name. So only a table with characters beyond ASCII gets one.
    """
    is_ascii = True

    def write(text: str) -> None:
        nonlocal is_ascii
        encoded = text.encode(errors="backslashreplace")
        if is_ascii and not encoded.isascii():
            is_ascii = False
            _put_first(codecs.BOM_UTF8, file)
        file.write(encoded)

    with path.open("w+b") as file:
        yield write


def _put_first(start: bytes, file: BinaryIO) -> None:
    """Move the content up to make room, a block at a time from its end, and go to the new end."""
    length = file.tell()
    for offset in reversed(range(0, length, BLOCK_BYTES)):
        file.seek(offset)
        block = file.read(min(BLOCK_BYTES, length - offset))
        file.seek(offset + len(start))
        file.write(block)
    file.seek(0)
    file.write(start)
    file.seek(0, io.SEEK_END)


def _line(cells: Sequence[str]) -> str:
    """A lone empty cell is quoted, or the line would be taken for none."""
    return (",".join(cells) or '""' * len(cells)) + LINE_END


def _cells(values: Iterable[object]) -> list[str]:
    # Most cells are numbers, and a call for each would double the time.
    return [
        f"{cell:.6g}" if type(cell) is float and cell == cell else _cell(cell) for cell in values
    ]


def _is_formula(text: str) -> bool:
    return bool(FORMULA.match(text)) and not NO_FORMULA.fullmatch(text)


@lru_cache(maxsize=REMEMBERED_CELLS, typed=True)
def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.6g}"
    text = "" if value is None else str(value)
    if isinstance(value, str) and _is_formula(text):
        text = f"'{text}"
    return '"{}"'.format(text.replace('"', '""')) if NEEDS_QUOTES.search(text) else text
