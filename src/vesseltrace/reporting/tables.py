"""A result table: as CSV for programs, and as Markdown for people."""

import re
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from vesseltrace.export.spreadsheet import write_csv
from vesseltrace.reporting.names import METHOD_COLUMNS, column_title, method_name

DECIMALS, DECIMALS_FROM_TEN = 4, 1


@dataclass(frozen=True)
class Table:
    """Rows with the words that a reader needs beside them."""

    title: str
    caption: str
    rows: pd.DataFrame
    data: str  # what it was measured on; each file says so, as it may be synthetic
    turned: bool = False  # in Markdown, each row is a column: for few rows with many cells

    @classmethod
    def missing(cls, title: str, reason: str, data: str) -> "Table":
        return cls(title, "", pd.DataFrame({"not available": [reason]}), data)

    def write(self, csv: Path, md: Path) -> None:
        rows = self.rows.assign(data=self.data)
        write_csv(list(rows.columns), rows.to_dict("records"), csv)
        md.write_text(self.markdown(), encoding="utf-8")

    def markdown(self) -> str:
        """A column `x_sd` is shown with `x`, as mean ± SD. Columns without a value are left out."""
        rows, columns = self.rows, []
        for name in rows.dropna(axis="columns", how="all"):
            if name.endswith("_sd") and name.removesuffix("_sd") in rows:
                continue
            values = rows[name].map(method_name) if name in METHOD_COLUMNS else rows[name]
            spreads = rows.get(f"{name}_sd", [None] * len(rows))
            decimals = _decimals([*values, *spreads])
            cells = (
                " ± ".join(filter(None, (_text(value, decimals), _text(spread, decimals))))
                for value, spread in zip(values, spreads, strict=True)
            )
            columns.append([_text(column_title(name), 0), *cells])
        columns = columns or [["No rows"]]
        head, *lines = columns if self.turned else map(list, zip(*columns, strict=True))
        body = "\n".join(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *lines))
        return f"### {self.title} ({self.data})\n\n{self.caption}\n\n{body}\n"


def _decimals(values: list[object]) -> int:
    """One number for a whole column: as few as show its values exactly, up to a limit."""
    numbers = np.array([v for v in values if isinstance(v, Real) and not pd.isna(v)], float)
    most = DECIMALS_FROM_TEN if (np.abs(numbers) >= 10).any() else DECIMALS
    exact = (n for n in range(most) if np.allclose(numbers, numbers.round(n), rtol=1e-9, atol=0))
    return next(exact, most)


def _text(value: object, decimals: int) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real):
        number, least = float(value), 10.0**-decimals
        if number == 0:
            return "0"
        if abs(number) < least / 2:
            return f"\\< {least:.{decimals}f}" if number > 0 else f"\\> {-least:.{decimals}f}"
        return f"{number:.{decimals}f}"
    return re.sub(r"([\\|`*<>\[\]&]|\b_|_\b)", r"\\\1", " ".join(str(value).split()))
