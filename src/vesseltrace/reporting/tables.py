"""A result table, as CSV and as Markdown."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from vesseltrace.export.spreadsheet import write_csv


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    rows: pd.DataFrame
    data: str  # what it was measured on; each file says so, as it may be synthetic

    @classmethod
    def missing(cls, title: str, reason: str, data: str) -> "Table":
        return cls(title, "", pd.DataFrame({"not available": [reason]}), data)

    def write(self, csv: Path, md: Path) -> None:
        rows = self.rows.assign(data=self.data)
        write_csv(list(rows.columns), rows.to_dict("records"), csv)
        md.write_text(self.markdown(), encoding="utf-8")

    def markdown(self) -> str:
        """A column `x_sd` is shown with `x`, as mean ± SD."""
        cells = self.rows.astype(object).map(_text)
        for column in [name for name in cells if f"{name}_sd" in cells]:
            spread = cells.pop(f"{column}_sd")
            cells[column] += (" ± " + spread).where(spread != "", "")
        lines = [list(map(_text, cells.columns)), ["---"] * cells.shape[1], *cells.to_numpy()]
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"### {self.title} ({self.data})\n\n{self.caption}\n\n{body}\n"


def _text(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.{4 if abs(value) < 10 else 1}f}"
    return re.sub(r"([\\|`*<>\[\]&]|\b_|_\b)", r"\\\1", " ".join(str(value).split()))
