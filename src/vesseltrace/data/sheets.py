"""A sheet: a table with a row for each image, in known columns and the user's own."""

import logging
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vesseltrace.data.sheet_columns import SCALE, known_columns, own_columns, refuse_other_scale
from vesseltrace.data.tables import Line, Table, column_name, line_error, read_table
from vesseltrace.errors import InputError

log = logging.getLogger(__name__)

_NONE: dict[str, Any] = {}  # one for all rows, which may be a biobank's
MAX_BYTES = 100_000_000  # 500 bytes for each of 200,000 photographs; more is no sheet
BLANKS = ("", "na", "n/a", "nan", "null", "none", "-", "#n/a")
# No photograph is wider, so 275.125 pixels can't mean 275,125, while 1.121 can mean 1,121.
MAX_COORDINATE = 20_000
# Columns that hold words, so that bare digits there are a number's lost decimals.
HOLDS_WORDS = re.compile(
    r"(.*_)?(note|comment|remark|description|info|text|reason|camera|device|diagnosis)s?|"
)


@dataclass(frozen=True, slots=True)
class Row:
    sheet: Path
    line: int
    cells: dict[str, str]  # the known columns; only those that are filled
    separator: str  # empty for a workbook
    own: dict[str, str] = field(default_factory=dict)  # the user's columns, all as typed
    # By known column: a workbook's value, and the digits that a decimal comma may have cut off.
    stored: dict[str, object] = field(default_factory=dict)
    cut_decimals: dict[str, str] = field(default_factory=dict)

    def error(self, cause: str) -> InputError:
        return line_error(self.sheet, self.line, cause)

    def path(self, column: str) -> Path | None:
        """An existing file; a relative path starts at the sheet's folder."""
        if column not in self.cells:
            return None
        try:
            path = self.sheet.parent / Path(self.cells[column].replace("\\", "/")).expanduser()
            exists = path.is_file()
        except (OSError, RuntimeError) as error:  # too long a name, or ~ of no user
            raise self.error(f"{column} {self.cells[column]!r} is no path: {error}") from None
        if not exists:
            raise self.error(f"{column} {path} does not exist")
        return path

    def number(self, column: str) -> float | None:
        """The scale, or a number of pixels, with a decimal point or comma."""
        if column not in self.cells:
            return None
        text = unicodedata.normalize("NFKC", self.cells[column])  # full-width digits, thin spaces
        value = self.stored.get(column, text)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return float(value)
        if not isinstance(value, str):
            raise self.error(f"{column} {text!r} is not stored as a number; is it a date?")
        if decimals := self.cut_decimals.get(column):
            raise self.error(
                f"{column} {f'{text},{decimals}'!r} is ambiguous, as commas separate the cells: "
                f"write {text}.{decimals}, or {text}.0 if {decimals} is the next cell"
            )
        if self._could_be_thousands(column, text):
            whole, rest = text[:-4], text[-3:]
            raise self.error(
                f"{column} {text!r} is ambiguous: write {whole}{rest} or {whole}.{rest}0"
            )
        if grouped := re.fullmatch(r"\d{1,3}([,.](?=.*[,.])|[\s'’])\d{3}(?!\1)([,.]\d*)?", text):
            text = text.replace(grouped[1], "")
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", text):
            raise self.error(f"{column} {text!r} is not a plain number")
        return float(text.replace(",", "."))

    def _could_be_thousands(self, column: str, text: str) -> bool:
        """Whether the one mark in a cell such as 1.121 or 1,121 might group thousands."""
        parts = re.fullmatch(r"([1-9]\d{0,2})([.,])(\d{3})", text)
        if not parts:
            return False
        fits_grouped = column != SCALE and int(parts[1] + parts[3]) < MAX_COORDINATE
        # Spreadsheets use semicolons where the comma is the decimal mark.
        if parts[2] == ",":
            return fits_grouped or self.separator != ";"
        return fits_grouped and self.separator != ","


def read_sheet(path: Path, columns: Collection[str], required: Collection[str]) -> list[Row]:
    """The rows of a CSV file or workbook, below the first line that names the required columns.

    Parameters
    ----------
    path : Path
    columns : collection of str
        Those that are read. Others are the user's own, unless one looks like a misspelling.
    required : collection of str
        Those by which the header is recognised.

    Raises
    ------
    InputError
        With the line, for a sheet that can't be read without guessing.
    """
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_BYTES // 10**6} MB for a sheet")
    table = read_table(path, required)
    known = known_columns(path, table.header, columns)
    lines = _lines_with_data(table)
    if not lines:
        raise InputError(f"{path}: no rows below the header")
    own = {
        position: name
        for position, name in own_columns(table.header, known).items()
        if table.header[position] or any(_cell(line, position) for line in lines)
    }
    if SCALE in columns and SCALE not in known.values():
        for position, name in own.items():
            refuse_other_scale(path, name, [_cell(line, position) for line in lines])
    cut = _cut_decimals(table.header, known, lines) if table.separator == "," else {}
    if table.separator == ",":
        _warn_of_whole_scale(path, table.header, known, [x for x in lines if x.number not in cut])
    rows = []
    for line in lines:
        filled = {at: name for at, name in known.items() if _cell(line, at).lower() not in BLANKS}
        row = Row(
            path,
            line.number,
            {name: line.cells[position] for position, name in filled.items()},
            table.separator,
            {name: _cell(line, position) for position, name in own.items()},
            {name: line.values[position] for position, name in filled.items() if line.values}
            or _NONE,
            cut.get(line.number, _NONE),
        )
        if "image" not in row.cells:
            raise row.error("the image is empty")
        rows.append(row)
    return rows


def _cell(line: Line, position: int) -> str:
    return line.cells[position] if position < len(line.cells) else ""


def _lines_with_data(table: Table) -> list[Line]:
    """Without comments, and without the header where pasted tables repeat it."""
    names = [column_name(cell) for cell in table.header]
    return [
        line
        for line in table.lines
        if not line.cells[0].startswith("# ")
        and not all(column_name(_cell(line, at)) == name for at, name in enumerate(names))
    ]


def _warn_of_whole_scale(
    path: Path, header: Sequence[str], known: dict[int, str], lines: Sequence[Line]
) -> None:
    """Before a column of numbers, `21,5` may well be two cells. Say once that it is read so."""
    at = next((position for position, column in known.items() if column == SCALE), None)
    if at is None or at + 1 == len(header) or known.get(at + 1) == "exclude":
        return
    for line in lines:
        whole, digits = _cell(line, at), _cell(line, at + 1)
        if whole.isdecimal() and digits.isdecimal():
            remark = (
                f"{SCALE} is read as {whole}, and {header[at + 1]} as {digits}. If you meant "
                f"{whole}.{digits}, write that; if not, {whole}.0 ends this warning"
            )
            log.warning("%s", line_error(path, line.number, remark))
            return


def _cut_decimals(
    header: Sequence[str], known: dict[int, str], lines: Sequence[Line]
) -> dict[int, dict[str, str]]:
    """By line and known column, the digits after a comma that may have been a decimal comma.

    `21,5` is two numbers under `um_per_pixel,age`. It is doubtful where the second column holds
    words, or where the row is longer than the header.
    """
    cut: dict[int, dict[str, str]] = {}
    for position, column in known.items():
        following = column_name(header[position + 1]) if position + 1 < len(header) else ""
        cells = [_cell(line, position + 1) for line in lines]
        filled = [cell for cell in cells if cell.lower() not in BLANKS]
        words = sum(not re.search(r"\d", cell) for cell in filled)
        holds_words = HOLDS_WORDS.fullmatch(following) or words >= len(filled) / 2
        usual_length = max(len(header), min(len(line.cells) for line in lines))
        for line, digits in zip(lines, cells, strict=True):
            no_flag = following == "exclude" and digits not in ("0", "1")
            doubtful = holds_words or no_flag or len(line.cells) > usual_length
            if doubtful and digits.isdecimal() and line.cells[position].isdecimal():
                cut.setdefault(line.number, {})[column] = digits
    return cut
