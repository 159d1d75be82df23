"""Bringing one eye's folder up to date, redoing only the stages that are stale."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import cv2

from vesseltrace import __version__
from vesseltrace.analysis.predicting import open_model, predict_by_model, predict_with_masks
from vesseltrace.analysis.result import Analysis, measured, traced, with_statements
from vesseltrace.analysis.single import file_facts
from vesseltrace.arrays import Photograph
from vesseltrace.data.images import read_photograph
from vesseltrace.errors import InputError, Ungradable
from vesseltrace.export.image_folder import PREVIEW, write_lean_folder, write_preview
from vesseltrace.eye.corrections import Edit
from vesseltrace.eye.state import Eye, Origin, Prediction
from vesseltrace.eye.state_file import STATE_FILE, read_eye, write_eye
from vesseltrace.files import checksum, digest, naming_errors
from vesseltrace.stored import NewerFormat
from vesseltrace.study.history import History, read_history
from vesseltrace.study.layout import workspace
from vesseltrace.study.records import Failure, Record, read_record, stamp, write_record
from vesseltrace.study.result_files import install
from vesseltrace.study.staleness import fingerprint, prediction_key, statements_key
from vesseltrace.study.tasks import Photo, Task

PIXEL_STEP = 16  # between the pixels that a digest is taken of; stored corrections depend on it
NEEDS_PHOTOGRAPH = (
    "the sheet's masks or disc centre are not applied: give the photograph to analyze again"
)


def run_task(task: Task) -> None:
    """A fault of the photograph goes into its record. A fault in writing stops the run."""
    with naming_errors(task.folder), workspace(task.folder.parent, task.folder.name) as staged:
        if (record := _filed(task)) is None:
            return
        if task.has_current_result(record):  # only its name or the user's own cells are new
            write_record(record, task.folder)
            return
        work = _Work(task, record)
        try:
            has_result = work.compute()
        except NewerFormat:
            raise
        except Exception as error:  # one bad photograph must not end a study
            write_record(replace(record, failure=work.failure(error)), task.folder)
            return
        if has_result:
            work.write(staged)
            install(staged, task.folder, record, work.record, task.protected)
        else:
            write_record(record, task.folder)


def record_failure(task: Task, cause: str) -> None:
    with workspace(task.folder.parent, task.folder.name):
        if record := _filed(task):
            write_record(replace(record, failure=Failure("predict", cause)), task.folder)


def _filed(task: Task) -> Record | None:
    """The stored record, under this run's name and row for the photograph."""
    record, photo = read_record(task.folder), task.photo
    if photo:
        record = replace(record or Record(""), source=str(photo.path), shown=photo.shown)
        if not record.made_by:  # a row without a result still says what was tried
            model = photo.model
            record = replace(
                record, made_by=__version__, model=model.path.name, model_checksum=model.checksum
            )
        with suppress(ValueError):  # on Windows, another drive has no relative path
            record = replace(record, relative=os.path.relpath(photo.path, task.folder.parent))
    if record is None or not record.source:
        return None
    users_files = tuple(sorted({*record.users_files, *task.protected}))
    return replace(
        record, description=task.description or record.description, users_files=users_files
    )


def _pixel_digest(photograph: Photograph) -> str:
    """Of a sample, since two photographs differ nearly everywhere."""
    return digest([repr(photograph.shape), photograph[::PIXEL_STEP, ::PIXEL_STEP].tobytes().hex()])


class _Work:
    """The stages for one eye. `compute` writes nothing, so a failure changes no file."""

    def __init__(self, task: Task, record: Record) -> None:
        self.task, self.record = task, record
        self.photograph: Photograph | None = None
        self.eye: Eye | None = None
        self.analysis: Analysis | None = None
        self.has_prediction = False
        self.history: History | None = None

    def compute(self) -> bool:
        """Whether there is a new result, which may be that the picture is refused."""
        task, origin = self.task, Origin()
        stored_eye = self._stored_eye()
        try:
            if task.photo:
                origin, prediction = self._read(task.photo, stored_eye)
                prediction = prediction or self._predict(task.photo)
            elif stored_eye:
                origin, prediction = stored_eye.origin, stored_eye.prediction
            else:
                return False
            self.has_prediction = True
            self._trace(origin, prediction, stored_eye)
            self._measure()
        except Ungradable as refusal:
            self.record = replace(
                self.record, status="failed", reason=str(refusal), measurements={}
            )
        self._note_origin(origin)
        return True

    def failure(self, error: Exception) -> Failure:
        known = isinstance(error, InputError | OSError)
        cause = str(error) if known else f"unexpected {type(error).__name__}: {error}"
        stage: Literal["predict", "measure"] = "measure" if self.has_prediction else "predict"
        return Failure(stage, cause.removeprefix(f"{self.record.source}: "))

    def write(self, staged: Path) -> None:
        preview = None if self.photograph is not None else self._picture_at_hand()
        if self.record.lean:
            write_lean_folder(self.photograph, self.eye, staged)
        elif self.analysis:
            picture = self.photograph
            if preview:
                picture = cv2.resize(read_photograph(preview), self.record.size)
            replace(self.analysis, photograph=picture).write(staged)
        else:  # refused; the picture lets a person check that, and the eye lets them correct it
            write_preview(self.photograph, staged)
            if self.eye:
                write_eye(self.eye, staged / STATE_FILE)
        if preview:
            shutil.copyfile(preview, staged / PREVIEW)

    def _stored_eye(self) -> Eye | None:
        try:
            return read_eye(self.task.folder / STATE_FILE)
        except NewerFormat:
            raise
        except InputError:
            if self.task.photo is None and self.record.measurements and self.record.statements:
                raise
            return None

    def _read(self, photo: Photo, stored_eye: Eye | None) -> tuple[Origin, Prediction | None]:
        """The stored prediction too, if it is still the right one."""
        if not photo.path.is_file():
            raise InputError("no such file, or not one that can be read")
        description, before = self.record.description, stamp(photo.path)
        content = self.record.checksum_of(photo.path)
        self.record = replace(self.record, stamp=before)
        self.photograph = read_photograph(photo.path)
        self.record = replace(self.record, size=self.photograph.shape[1::-1])
        key = prediction_key(content, photo.model, description, self.task.code)
        if stored_eye and stored_eye.origin.prediction == key:
            return stored_eye.origin, stored_eye.prediction
        own_masks = {"vessels", "artery_vein"} & description.masks.keys()
        origin = Origin(
            checksum=content,
            pixels=_pixel_digest(self.photograph),
            model="own masks" if own_masks else photo.model.path.name,
            model_checksum=photo.model.checksum,
            file_facts=file_facts(photo.path),
            inputs=description.prediction_inputs(),
            prediction=key,
        )
        return origin, None

    def _predict(self, photo: Photo) -> Prediction:
        assert self.photograph is not None
        segmenter, row = open_model(photo.model.path), self.record.description
        if row.masks:
            return predict_with_masks(self.photograph, segmenter, row.disc_centre, **row.masks)
        return predict_by_model(self.photograph, segmenter, row.disc_centre)

    def _trace(self, origin: Origin, prediction: Prediction, stored_eye: Eye | None) -> None:
        facts = self.record.description.facts.over(origin.file_facts)
        edits, origin = self._edits(origin), replace(origin, tracer=self.task.code.trace)
        if stored_eye and stored_eye.origin == origin:
            self.eye = with_statements(stored_eye, facts, edits)
        else:
            self.eye = replace(traced(prediction, facts, edits), origin=origin)

    def _measure(self) -> None:
        assert self.eye is not None
        self.analysis = measured(self.eye)
        warnings, scale = list(self.analysis.warnings), self.eye.facts.um_per_pixel
        if self.eye.origin.inputs != self.record.description.prediction_inputs():
            warnings.append(NEEDS_PHOTOGRAPH)
        self.record = replace(
            self.record,
            status="warning" if warnings else "ok",
            reason="; ".join(warnings),
            size=self.analysis.vessels.shape[::-1],
            measurements=({"um_per_pixel": scale} if scale else {})
            | self.analysis.measurements.image,
        )

    def _note_origin(self, origin: Origin) -> None:
        record, statements = (
            self.record,
            statements_key(self.record.description, self._edits(origin)),
        )
        # Measuring a stored eye again doesn't mend a photograph that could not be read.
        unread = not self.task.photo and record.failure and record.failure.stage == "predict"
        self.record = replace(
            record,
            checksum=origin.checksum,
            stamp=record.stamp
            if self.task.photo or origin.checksum == record.checksum
            else (0, 0, 0),
            pixels=origin.pixels,
            model=origin.model,
            model_checksum=origin.model_checksum,
            made_by=__version__,
            lean=self.task.photo.lean if self.task.photo else record.lean,
            prediction=origin.prediction,
            statements=statements,
            fingerprint=fingerprint(origin.prediction, statements, self.task.code),
            failure=record.failure if unread else None,
        )

    def _edits(self, origin: Origin) -> tuple[Edit, ...]:
        """Read once, since a person may be correcting the eye meanwhile."""
        self.history = self.history or read_history(self.task.folder.parent, self.task.folder.name)
        return self.history.edits(origin.pixels)

    def _picture_at_hand(self) -> Path | None:
        """The preview; or None with the photograph read, if that is at hand and of any use."""
        preview = self._own_preview()
        if preview and self.record.lean:
            return preview
        if path := self.record.find_photograph(self.task.folder.parent):
            self.photograph = read_photograph(path)
            return None
        return preview

    def _own_preview(self) -> Path | None:
        name = self.record.own_name(PREVIEW)
        path, ours = (
            self.task.folder / name,
            (self.record.checksums.get(name), *self.record.pending),
        )
        return path if path.is_file() and checksum(path) in ours else None
