"""Taking an eye out of a study."""

import logging
import uuid
from contextlib import suppress
from pathlib import Path

from vesseltrace.export.keeping import KEPT, keep_copy
from vesseltrace.study.added_columns import added_columns, store_added_columns
from vesseltrace.study.history import history_path
from vesseltrace.study.layout import workspace
from vesseltrace.study.manifest import read_manifest
from vesseltrace.study.records import RECORD, is_sealed, read_record
from vesseltrace.study.result_files import remove_own

log = logging.getLogger(__name__)


def drop_eye(study: Path, name: str) -> None:
    """Delete what vesseltrace can vouch for as its own, and keep the rest."""
    folder, corrections = study / name, history_path(study, name)
    with workspace(study, name):
        record = read_record(folder)
        assert record is not None
        if corrections.exists():
            keep_copy(study, corrections, "is no longer used")
        # Out of the study in one step, so that a killed run leaves the eye whole or gone.
        kept = study / KEPT / name / f"dropped-{uuid.uuid4().hex[:8]}"
        kept.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(kept)
        corrections.unlink(missing_ok=True)
        ours = {*record.checksums.values(), *record.pending}
        remove_own(kept, record.files.keys() - set(record.users_files), ours)
        if is_sealed(kept / RECORD):
            (kept / RECORD).unlink()
        for emptied in (kept, kept.parent, study / KEPT):
            with suppress(OSError):
                emptied.rmdir()
        if kept.parent.exists():
            log.warning(
                "%s holds files of the dropped %s that are yours to delete", kept.parent, name
            )
    with workspace(study, None):
        added = added_columns(study, read_manifest(study))
        added.cells.pop(name, None)
        store_added_columns(added, study)
