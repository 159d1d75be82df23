"""One of each eye's tables, such as `segments`, for many eyes, one below the other."""

import csv
import logging
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.export.spreadsheet import LINE_END, csv_lines, table_lines
from vesseltrace.measures.declared import PARTS, table_columns
from vesseltrace.study.rows import EyeRow

log = logging.getLogger(__name__)

TABLES = (*PARTS, "regions")
TEXTS = ("image", "folder", "region", "zone", "kind", "quantity", "unit", "not_measured")
WHOLE_NUMBERS = ("segment", "tree", "parent", "vessel", "temporal", "in_equivalent", "in_avr")
WHOLE_ENDINGS = ("_count", "_order")


def column_types(table: str) -> dict[str, type]:
    """Those in micrometres are always among them, since some eyes may have a scale."""

    def kind(name: str) -> type:
        is_whole = name in WHOLE_NUMBERS or name.endswith(WHOLE_ENDINGS)
        return str if name in TEXTS else int if is_whole else float

    return {name: kind(name) for name in ("image", "folder", *table_columns(table, scaled=True))}


def header(table: str) -> str:
    return next(csv_lines([column_types(table)]))


def lines_of_eye(study: Path, tables: Sequence[str], row: EyeRow) -> list[str]:
    """For each table, this eye's lines of CSV as one text.

    They come from its files. Where it keeps none, or a person has changed one, it is measured.
    """
    if not row.measurements:
        return [""] * len(tables)
    texts = [_own_file(study, row, table) for table in tables]
    if None in texts and row.record.statements:  # an eye of version 0.1.0 has only its files
        texts = _measured_again(study, row, tables)
    return [_named(row, table, text or "") for table, text in zip(tables, texts, strict=True)]


def _own_file(study: Path, row: EyeRow, table: str) -> str | None:
    record = row.record
    name = record.own_name(f"{table}.csv")
    try:
        content = (study / row.folder / name).read_bytes() if name in record.files else None
    except FileNotFoundError:
        return None
    if content is None or record.checksums.get(name) not in (None, sha256(content).hexdigest()):
        return None
    return content.decode("utf-8-sig", errors="replace")


def _measured_again(study: Path, row: EyeRow, tables: Sequence[str]) -> list[str | None]:
    from vesseltrace.analysis.result import measured
    from vesseltrace.study.stored_eyes import current_eye

    try:
        found = measured(current_eye(study / row.folder, row.record, row.history)).measurements
    except InputError as error:
        log.warning("%s is left out of %s: %s", row.image, ", ".join(tables), error)
        return [None] * len(tables)
    return ["".join(table_lines(found.columns(name), found.tables()[name])) for name in tables]


def _named(row: EyeRow, table: str, text: str) -> str:
    """Without the header, and under the long table's columns."""
    lines, columns = text.splitlines(), table_columns(table, scaled=True)
    if lines[:1] == [",".join(columns)]:  # then no line need be parsed, of a biobank's millions
        name = next(csv_lines([(row.image, row.folder)])).removesuffix(LINE_END)
        return "".join([f"{name},{line}{LINE_END}" for line in lines[1:]])
    cells = ((row.image, row.folder, *map(own.get, columns)) for own in csv.DictReader(lines))
    return "".join(csv_lines(cells))
