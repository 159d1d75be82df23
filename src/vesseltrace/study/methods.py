"""`methods.md`: a paragraph for a paper, which says only what holds for this study."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from vesseltrace.export.pages import render
from vesseltrace.study.rows import CHECKSUM_DIGITS, EyeRow


@dataclass
class Tally:
    statuses: Counter[str] = field(default_factory=Counter)
    reviews: Counter[str] = field(default_factory=Counter)
    makers: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # version, model, hash
    scaled: int = 0
    with_avr: int = 0
    given_discs: int = 0

    def add(self, row: EyeRow) -> None:
        record, values = row.record, row.measurements
        self.statuses[row.status] += 1
        self.reviews[row.review] += 1
        if values and row.status != "failed":
            self.makers[record.made_by, record.model, record.model_checksum[:CHECKSUM_DIGITS]] += 1
            self.scaled += "um_per_pixel" in values
            self.with_avr += values.get("avr_zone_b_ratio") is not None
            self.given_discs += bool(
                record.description.facts.disc or record.description.disc_centre
            )


def write_methods(tally: Tally, path: Path) -> None:
    measured = tally.makers.total()
    render(Path(__file__).with_name("methods.md.jinja"), path, measured=measured, **vars(tally))
