"""An eye's row of the summary, from its record, its corrections and the user's columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from vesseltrace.errors import InputError
from vesseltrace.eye.corrections import Reject
from vesseltrace.on_disk.spool import Spool, in_order
from vesseltrace.study.added_file import AddedColumns
from vesseltrace.study.history import History, read_history
from vesseltrace.study.manifest import FIRST_COLUMNS, Manifest
from vesseltrace.study.records import Record, read_record, read_records
from vesseltrace.study.staleness import statements_key

STATUSES = ("ok", "warning", "failed", "rejected", "excluded")
LAST_COLUMNS = ("review", "reviewed_by", "reviewed_at", "edited_files", "version", "model_checksum")
TEXT_MEASUREMENTS = ("eye", "centred_on", "not_measured")  # also where all their cells are empty
NO_SCALE = "um_per_pixel, all columns in um: no scale was given"
EARLIER_NUMBERS = "the numbers and files are those of the last run that worked"
NOT_YET_MEASURED = "not yet measured with its latest corrections; vesseltrace measure does that"
CHECKSUM_DIGITS = 16  # enough to tell any two models apart, and few enough to quote


@dataclass(frozen=True)
class EyeRow:
    folder: str
    image: str
    record: Record
    history: History
    status: str
    reason: str

    @classmethod
    def of(cls, study: Path, folder: str, record: Record, manifest: Manifest) -> "EyeRow":
        image = record.shown or manifest.images.get(folder, record.source)
        try:
            history = read_history(study, folder)
        except InputError as error:
            return cls(
                folder, image, replace(record, measurements={}), History(), "failed", str(error)
            )
        return cls(folder, image, record, history, *_standing(record, history))

    @property
    def measurements(self) -> dict[str, object]:
        withheld = self.status in ("rejected", "excluded") or _lags(self.record, self.history)
        return {} if withheld else self.record.measurements

    @property
    def review(self) -> str:
        """Empty, `accepted`, `corrected` or `rejected`."""
        verdict = self.history.verdict(self.record.pixels)
        if isinstance(verdict, Reject):
            return "rejected"
        return (
            "corrected" if self.history.edits(self.record.pixels) else "accepted" if verdict else ""
        )


class _Place(NamedTuple):
    """These sort as the rows do."""

    directory: tuple[str, ...]
    photograph: str
    folder: str
    own_columns: tuple[str, ...]  # of its sheet


class Summary:
    """The study's rows, read from the disk as they are needed, in the order of the photographs.

    With `only`, it holds just those folders, under the measurements of the summary on the disk.
    """

    def __init__(
        self,
        study: Path,
        manifest: Manifest,
        added: AddedColumns,
        only: Iterable[str] | None = None,
    ) -> None:
        self.study, self.manifest, self.added = study, manifest, added
        places, shapes = Spool[_Place](), dict[tuple[str, ...], None]()
        self._seen: set[tuple[str, type]] = set()  # each measurement, with the types of its values
        self.has_lean_eyes, records = False, read_records(study)
        if only is not None:
            records = ((name, found) for name in only if (found := read_record(study / name)))
            shapes[manifest.measured] = None
        for folder, record in records:
            source, own = Path(record.source), tuple(record.description.own)
            places.append(_Place(source.parent.parts, source.name, folder, own))
            values = record.measurements
            shapes[tuple(values)] = None
            self._seen.update(zip(values, map(type, values.values()), strict=True))
            self.has_lean_eyes |= record.lean
            if record.description.facts.side:
                shapes["eye",] = None
        self._places = Spool(in_order(places))
        longest_first = sorted(shapes, key=lambda shape: (-len(shape), shape))
        self.measured = list(dict.fromkeys(name for shape in longest_first for name in shape))
        ours = {*FIRST_COLUMNS, *self.measured, *LAST_COLUMNS}
        # By the name in the sheet, the name in the summary.
        self.from_sheet = {
            name: f"sheet_{name}" if name.casefold() in ours else name
            for place in self._places
            for name in place.own_columns
        }
        taken = ours | set(self.from_sheet.values())
        self.from_user = {name: f"added_{name}" if name in taken else name for name in added.names}

    @property
    def types(self) -> dict[str, type]:
        """Of each column. The user's own stay text, so that a participant 007 is not 7."""

        def measured(name: str) -> type:
            if name in TEXT_MEASUREMENTS or (name, str) in self._seen:
                return str
            return int if (name, int) in self._seen and (name, float) not in self._seen else float

        return dict.fromkeys(self.columns, str) | {name: measured(name) for name in self.measured}

    @property
    def columns(self) -> list[str]:
        own = [*self.from_sheet.values(), *self.from_user.values()]
        return [*FIRST_COLUMNS, *own, *self.measured, *LAST_COLUMNS]

    def __iter__(self) -> Iterator[EyeRow]:
        for place in self._places:
            if record := read_record(self.study / place.folder):
                yield EyeRow.of(self.study, place.folder, record, self.manifest)

    def cells(self, row: EyeRow) -> dict[str, object]:
        record, typed = row.record, self.added.cells.get(row.folder, {})
        first = (row.image, row.status, row.reason, row.folder, record.model)
        cells: dict[str, object] = dict(zip(FIRST_COLUMNS, first, strict=True))
        cells |= {self.from_sheet.get(n, n): cell for n, cell in record.description.own.items()}
        cells |= {column: typed.get(name, "") for name, column in self.from_user.items()}
        cells |= row.measurements
        if row.measurements and "um_per_pixel" in self.measured and "um_per_pixel" not in cells:
            gaps = (str(cells["not_measured"]), NO_SCALE)
            cells["not_measured"] = "; ".join(filter(None, gaps))
        if side := record.description.facts.side:
            cells["eye"] = side  # also where the photograph has no numbers
        latest = row.history.entries[-1] if row.review else None
        last = (
            row.review,
            latest.who if latest else "",
            latest.when if latest else "",
            ", ".join(record.users_files),
            record.made_by,
            record.model_checksum[:CHECKSUM_DIGITS],
        )
        return cells | dict(zip(LAST_COLUMNS, last, strict=True))


def _lags(record: Record, history: History) -> bool:
    """Whether its numbers are from before its latest correction, or from before an undo."""
    if record.failure or not (record.statements and (history.entries or history.undone)):
        return False
    return record.statements != statements_key(record.description, history.edits(record.pixels))


def _standing(record: Record, history: History) -> tuple[str, str]:
    """The status, and its reason."""
    verdict = history.verdict(record.pixels)
    if record.description.excluded:
        return "excluded", record.description.excluded
    if isinstance(verdict, Reject):
        return "rejected", verdict.reason
    if record.failure:
        return "failed", record.failure.cause + f"; {EARLIER_NUMBERS}" * bool(record.measurements)
    if _lags(record, history):
        return "warning", NOT_YET_MEASURED
    if strays := sum(not entry.fits(record.pixels) for entry in history.entries):
        note = f"corrections made on an earlier photograph of this name are not applied ({strays})"
        status = "warning" if record.status == "ok" else record.status
        return status, "; ".join(filter(None, (record.reason, note)))
    return record.status, record.reason
