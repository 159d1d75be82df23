"""A table's header and rows as text, from a file as people type it or a spreadsheet saves it."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vesseltrace.data.workbooks import read_workbook
from vesseltrace.errors import InputError

SEPARATORS = ",;\t|"
WORKBOOK_ENDINGS = (".xlsx", ".xlsm")
HEADER_WITHIN = 1000  # lines; a title and notes may stand above it
UNCLOSED_QUOTE = "a quote opens here and isn't closed, so the rows below would be lost"


class Line(NamedTuple):
    number: int  # where it starts in the file, from 1
    cells: list[str]  # there may be fewer than the header has, or more that are empty
    values: Sequence[object] = ()  # what a workbook stores behind each cell's text


@dataclass(frozen=True)
class Table:
    header: list[str]  # as typed
    separator: str  # empty for a workbook
    lines: Iterator[Line]  # those below the header that aren't empty


def read_table(path: Path, required: Collection[str]) -> Table:
    """The table below the first line that names the required columns, in any letter case.

    A text file is read as `lines` is consumed, so that too may raise InputError.
    """
    if path.suffix.lower() in WORKBOOK_ENDINGS:
        return _workbook_table(path, required)
    headers: dict[str, Line] = {}
    for separator in SEPARATORS:
        with suppress(_QuoteError):  # under the wrong separator, quotes needn't pair up
            if header := _find_header(_text_lines(path, separator), required):
                headers[separator] = header
    if not headers:
        raise _no_header(path, required)
    separator = max(headers, key=lambda separator: len(headers[separator].cells))
    header = headers[separator]
    lines = _text_lines(path, separator, width=len(header.cells))
    return Table(header.cells, separator, _below(header, lines, path))


def column_name(cell: str) -> str:
    """The name that a header cell stands for: `µm per Pixel` is `um_per_pixel`."""
    text = unicodedata.normalize("NFKC", cell).casefold().replace("μ", "u")
    return re.sub(r"[\W_]+", "_", text).strip("_")


def line_error(path: Path, number: int, cause: str) -> InputError:
    word = "row" if path.suffix.lower() in WORKBOOK_ENDINGS else "line"
    return InputError(f"{path}, {word} {number}: {cause}")


class _QuoteError(InputError):
    pass


def _workbook_table(path: Path, required: Collection[str]) -> Table:
    tables = {}
    for name, rows in read_workbook(path).items():
        lines = [
            Line(number, [cell.text for cell in row], [cell.value for cell in row])
            for number, row in enumerate(rows, start=1)
        ]
        if header := _find_header(lines, required):
            tables[name] = Table(header.cells, "", _below(header, lines, path))
    if not tables:
        raise _no_header(path, required)
    if len(tables) > 1:
        raise InputError(
            f"{path}: the worksheets {' and '.join(map(repr, tables))} each hold a table with "
            f"the columns {', '.join(required)}; join them, or hide all but one"
        )
    return tables.popitem()[1]


def _text_lines(path: Path, separator: str, width: int = 0) -> Iterator[Line]:
    typed: list[str] = []  # the current row's lines: a quoted cell may hold line breaks

    def remembered(file: Iterable[str]) -> Iterator[str]:
        for text in file:
            typed.append(text)
            yield text

    number = 1
    try:
        with path.open(encoding="utf-8-sig") as file:
            for cells in csv.reader(remembered(file), delimiter=separator, skipinitialspace=True):
                if len(typed) > 1:
                    _check_quotes(typed, separator, width)
                yield Line(number, [cell.strip() for cell in cells])
                number += len(typed)
                typed.clear()
    except csv.Error as error:
        cause = UNCLOSED_QUOTE if len(typed) > 1 else str(error)
        raise _QuoteError(str(line_error(path, number, cause))) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8' or .xlsx") from None


def _check_quotes(typed: list[str], separator: str, width: int) -> None:
    """Raise csv.Error unless these lines are one row, with a line break in a quoted cell."""
    list(csv.reader(typed, delimiter=separator, skipinitialspace=True, strict=True))
    # Two stray quotes, such as ditto marks, pair up. They show by joining rows that are whole.
    if typed[0].count(separator) == typed[-1].count(separator) == width - 1:
        raise csv.Error


def _find_header(lines: Iterable[Line], required: Collection[str]) -> Line | None:
    names = {column_name(name) for name in required}
    for line in islice(lines, HEADER_WITHIN):
        if names <= {column_name(cell) for cell in line.cells}:
            return line
    return None


def _below(header: Line, lines: Iterable[Line], path: Path) -> Iterator[Line]:
    for line in lines:
        if line.number <= header.number or not any(line.cells):
            continue
        if any(line.cells[len(header.cells) :]):
            cause = "more cells than the header has; put a cell with a comma in quotes"
            raise line_error(path, line.number, cause)
        yield line


def _no_header(path: Path, required: Collection[str]) -> InputError:
    return InputError(f"{path}: no header line with the columns {', '.join(required)}")
