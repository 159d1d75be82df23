"""A sheet: a table with a row for each image, in known columns and the user's own."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vesseltrace.data.sheet_columns import SCALE, known_columns, own_columns, refuse_other_scale
from vesseltrace.data.tables import Line, Table, column_name, line_error, read_table
from vesseltrace.errors import InputError
from vesseltrace.on_disk.spool import Spool

log = logging.getLogger(__name__)

MAX_BYTES = 100_000_000  # 500 bytes for each of 200,000 photographs; more is no sheet
BLANKS = ("", "na", "n/a", "nan", "null", "none", "-", "#n/a")
# No photograph is wider, so 275.125 pixels can't mean 275,125, while 1.121 can mean 1,121.
MAX_COORDINATE = 20_000
# Columns that hold words, so that bare digits there are a number's lost decimals.
HOLDS_WORDS = re.compile(
    r"(.*_)?(note|comment|remark|description|info|text|reason|camera|device|diagnosis)s?|"
)


@dataclass(frozen=True)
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


def read_sheet(path: Path, columns: Collection[str], required: Collection[str]) -> Spool[Row]:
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
    lines = Spool(_lines_with_data(table))
    if not lines:
        raise InputError(f"{path}: no rows below the header")
    own = {
        position: name
        for position, name in own_columns(table.header, known).items()
        if table.header[position] or any(_cell(line, position) for line in lines)
    }
    if SCALE in columns and SCALE not in known.values():
        for position, name in own.items():
            refuse_other_scale(path, name, (_cell(line, position) for line in lines))
    commas = _DecimalCommas(table.header, known, lines) if table.separator == "," else None
    if commas:
        _warn_of_whole_scale(path, table.header, known, (x for x in lines if not commas.cut(x)))
    rows = Spool[Row]()
    for line in lines:
        filled = {at: name for at, name in known.items() if _cell(line, at).lower() not in BLANKS}
        row = Row(
            path,
            line.number,
            {name: line.cells[position] for position, name in filled.items()},
            table.separator,
            {name: _cell(line, position) for position, name in own.items()},
            {name: line.values[position] for position, name in filled.items() if line.values},
            commas.cut(line) if commas else {},
        )
        if "image" not in row.cells:
            raise row.error("the image is empty")
        rows.append(row)
    return rows


def _cell(line: Line, position: int) -> str:
    return line.cells[position] if position < len(line.cells) else ""


def _lines_with_data(table: Table) -> Iterator[Line]:
    """Without comments, and without the header where pasted tables repeat it."""
    names = [column_name(cell) for cell in table.header]
    return (
        line
        for line in table.lines
        if not line.cells[0].startswith("# ")
        and not all(column_name(_cell(line, at)) == name for at, name in enumerate(names))
    )


def _warn_of_whole_scale(
    path: Path, header: Sequence[str], known: dict[int, str], lines: Iterable[Line]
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


class _DecimalCommas:
    """Tells where a comma that separates two cells may have been a decimal comma.

    `21,5` is two numbers under `um_per_pixel,age`. It is doubtful where the second column holds
    words, or where the row is longer than the header.
    """

    def __init__(self, header: Sequence[str], known: dict[int, str], lines: Iterable[Line]) -> None:
        self.known = known
        names = [*map(column_name, header), ""]
        self.following = {position: names[position + 1] for position in known}
        filled, words, lengths = Counter[int](), Counter[int](), set[int]()
        for line in lines:
            lengths.add(len(line.cells))
            for position in known:
                if (cell := _cell(line, position + 1)).lower() not in BLANKS:
                    filled[position] += 1
                    words[position] += not re.search(r"\d", cell)
        self.usual_length = max(len(header), min(lengths))
        self.before_words = {
            position
            for position, following in self.following.items()
            if HOLDS_WORDS.fullmatch(following) or words[position] >= filled[position] / 2
        }

    def cut(self, line: Line) -> dict[str, str]:
        """By known column, the digits after such a comma."""
        cut, is_long = {}, len(line.cells) > self.usual_length
        for position, column in self.known.items():
            digits = _cell(line, position + 1)
            no_flag = self.following[position] == "exclude" and digits not in ("0", "1")
            doubtful = position in self.before_words or no_flag or is_long
            if doubtful and digits.isdecimal() and line.cells[position].isdecimal():
                cut[column] = digits
        return cut
