"""The work for one eye, and whether any is left."""

import os
from dataclasses import dataclass
from pathlib import Path

from vesseltrace.errors import InputError
from vesseltrace.study.history import read_history
from vesseltrace.study.records import RECORD, Record, is_sealed, read_record
from vesseltrace.study.sheet import Description
from vesseltrace.study.staleness import Code, Model, fingerprint, prediction_key, statements_key


@dataclass(frozen=True)
class Photo:
    """A photograph that this run was given, and the model to analyse it with."""

    path: Path
    shown: str
    model: Model
    lean: bool = False  # whether to keep only what review and measuring again need


@dataclass(frozen=True)
class Task:
    folder: Path
    code: Code
    photo: Photo | None = None  # without it, the stored eye is all there is to work from
    description: Description | None = None  # None keeps the stored one
    protected: tuple[str, ...] = ()  # files in the folder that the sheet names as masks
    remeasure: bool = False  # without the photograph too, if other code measured the eye

    def is_done(self) -> bool:
        record = read_record(self.folder)
        if record is None:
            return self.photo is None
        return self._is_filed_as(record) and self.has_current_result(record)

    def has_current_result(self, record: Record) -> bool:
        """Failures are always tried again: their cause may lie outside the file."""
        if record.description.excluded:
            return True
        try:
            edits = read_history(self.folder.parent, self.folder.name).edits(record.pixels)
            statements = statements_key(record.description, edits)
            if self.photo is None:
                return self._stored_eye_is_measured(record, statements)
            content = record.checksum_of(self.photo.path)
            prediction = prediction_key(content, self.photo.model, record.description, self.code)
            current = record.fingerprint == fingerprint(prediction, statements, self.code)
            as_asked = record.lean == self.photo.lean
            return current and as_asked and not record.failure and self._is_whole(record)
        except (InputError, OSError):
            return False

    def _stored_eye_is_measured(self, record: Record, statements: str) -> bool:
        """An absent photograph keeps its numbers, unless the user has said something new."""
        if record.pending or (record.failure and record.failure.stage == "measure"):
            return False
        if not record.statements:  # it never had a stored eye
            return True
        if self.remeasure:
            return record.fingerprint == fingerprint(record.prediction, statements, self.code)
        return record.statements == statements

    def _is_filed_as(self, record: Record) -> bool:
        if self.photo and (record.source, record.shown) != (str(self.photo.path), self.photo.shown):
            return False
        described = self.description in (None, record.description)
        return described and set(self.protected) <= set(record.users_files)

    def _is_whole(self, record: Record) -> bool:
        sizes = record.files.items()
        return (
            not record.pending
            and all((self.folder / name).stat().st_size == size for name, size in sizes)
            and all(os.path.lexists(self.folder / name) for name in record.users_files)
            and is_sealed(self.folder / RECORD)
        )
