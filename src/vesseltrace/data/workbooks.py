"""The cells of an Excel workbook."""

import warnings
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

from vesseltrace.data.cell_formats import displayed
from vesseltrace.errors import InputError

# A workbook is held in memory whole. Both limits stand for about 1 GB.
MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 3_000_000


class Cell(NamedTuple):
    text: str  # as displayed
    value: object  # as stored: a number keeps the digits that its format hides


def read_workbook(path: Path) -> dict[str, list[list[Cell]]]:
    """The rows of each visible worksheet, by its name."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise _too_large(path)
        worksheets = _load(path, results=False)
        formulas = [
            (name, cell.coordinate)
            for name, worksheet in worksheets.items()
            for row in worksheet.iter_rows()
            for cell in row
            if cell.data_type == "f"
        ]
        if formulas:
            worksheets = _load(path, results=True)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except Exception:  # the zip and XML parsers raise many types
        raise InputError(f"{path}: not an .xlsx workbook, or damaged, or encrypted") from None
    for name, coordinate in formulas:
        cell = worksheets[name][coordinate]
        if cell.value is None and cell.data_type == "n":
            raise InputError(
                f"{path}: the formula in {name}!{coordinate} has no stored result; "
                "open the workbook in a spreadsheet and save it"
            )
    return {name: _rows(worksheet) for name, worksheet in worksheets.items()}


def _load(path: Path, results: bool) -> dict[str, Any]:
    """With `results`, a formula's cell holds what the spreadsheet last computed."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        workbook = openpyxl.load_workbook(path, data_only=results, keep_links=False)
    visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    if sum(sheet.max_row * sheet.max_column for sheet in visible) > MAX_CELLS:
        raise _too_large(path)
    return {sheet.title: sheet for sheet in visible}


def _rows(worksheet: Any) -> list[list[Cell]]:
    rows = [
        [Cell(displayed(cell.value, cell.number_format).strip(), cell.value) for cell in row]
        for row in worksheet.iter_rows()
    ]
    # A cell that is merged over several rows holds for each of them.
    for merged in worksheet.merged_cells.ranges:
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    return rows


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path}: over the limit for a workbook of {MAX_CELLS // 10**6} million cells or "
        f"{MAX_UNPACKED_BYTES // 10**6} MB unpacked; save it as 'CSV UTF-8'"
    )
