"""One eye for the page: as the disk has it now, with corrections that its files don't yet show."""

import threading
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import simplejpeg

from vesseltrace.analysis.result import Analysis
from vesseltrace.data.images import read_photograph
from vesseltrace.errors import InputError, Ungradable
from vesseltrace.eye.state_file import STATE_FILE
from vesseltrace.measures.declared import image_columns
from vesseltrace.review.drawing import drawing
from vesseltrace.study.listing import Listed, Listing
from vesseltrace.study.records import Record, stamp
from vesseltrace.study.rows import EyeRow
from vesseltrace.study.staleness import statements_key
from vesseltrace.study.study import Study

REMEMBERED = 4  # the eye in view, the next, and two to go back to
JPEG_QUALITY = 97  # the view of local contrast would show a lower one's blocks
NO_STATE = "To correct its vessels, analyse the photograph again: no eye is stored for it."
OTHER_VERSION = (
    "Another version measured these numbers, so they may not match the drawing. "
    "vesseltrace measure brings them up to date."
)


class Eyes:
    def __init__(self, study: Study, listing: Listing) -> None:
        self.study, self.listing = study, listing
        self._recent: dict[object, Analysis] = {}
        self._lock = threading.Lock()

    def describe(self, row: EyeRow, known: Analysis | None = None) -> dict[str, object]:
        """All that the page shows of an eye. `known` saves measuring it, if it is still true."""
        editable = (self.study.path / row.folder / STATE_FILE).exists()
        record, analysis, note = row.record, None, NO_STATE * bool(row.record.measurements)
        if editable:
            try:
                record, analysis, note = self._measured(row, known)
            except InputError as error:
                editable, note = False, str(error)
        photograph = record.find_photograph(self.study.path)
        if photograph and not any(record.size):  # version 1 noted none for what it refused
            with suppress(InputError):
                record = replace(record, size=read_photograph(photograph).shape[1::-1])
        row = EyeRow.of(self.study.path, row.folder, record, self.listing.manifest)
        return {
            "row": Listed.of(row),
            "pixels": record.pixels,
            "history": [asdict(entry) for entry in row.history.entries],
            "editable": editable,
            "note": note,
            "hasPhotograph": photograph is not None,
            "drawing": analysis and drawing(analysis),
            "measurements": _labelled(row.measurements),
        }

    def analysis(self, row: EyeRow, known: Analysis | None = None) -> Analysis:
        edits = row.history.edits(row.record.pixels)
        state = stamp(self.study.path / row.folder / STATE_FILE)
        key = (row.folder, state, statements_key(row.record.description, edits))
        known = known or self._recent.get(key)
        if known is None or known.eye.edits != edits:  # another tab may have been quicker
            known = self.study.analysis(row.folder, photograph=False)
        with self._lock:
            self._recent = dict([*self._recent.items(), (key, known)][-REMEMBERED:])
        return known

    def _measured(self, row: EyeRow, known: Analysis | None) -> tuple[Record, Analysis | None, str]:
        """The record as it will be once it has caught up with the edits, the eye, and a note."""
        record = row.record
        statements = statements_key(record.description, row.history.edits(record.pixels))
        try:
            analysis = self.analysis(row, known)
            fresh = _with_numbers(record, analysis)
        except Ungradable as refusal:
            analysis = None
            fresh = replace(record, status="failed", reason=str(refusal), measurements={})
        if record.statements != statements:
            return replace(fresh, statements=statements), analysis, ""
        return record, analysis, OTHER_VERSION * (fresh.measurements != record.measurements)


def as_jpeg(photograph: Path) -> bytes:
    """Its pixels alone: browsers read few formats, and a header may name a patient."""
    pixels = read_photograph(photograph).copy(order="C")
    return simplejpeg.encode_jpeg(pixels, JPEG_QUALITY, colorsubsampling="444")


def _with_numbers(record: Record, analysis: Analysis) -> Record:
    scale = analysis.eye.facts.um_per_pixel
    return replace(
        record,
        status=analysis.status,
        reason="; ".join(analysis.warnings),
        measurements=({"um_per_pixel": scale} if scale else {}) | analysis.measurements.image,
    )


def _labelled(values: dict[str, object]) -> list[tuple[str, object, str]]:
    """The label, value and unit of each measurement, in micrometres if it has them."""
    best = {}
    for column in image_columns(scaled=True):
        if values.get(column.name) is not None and column.ruler != "dd":
            best[column.measurement] = (column.label, values[column.name], column.unit)
    return list(best.values())
