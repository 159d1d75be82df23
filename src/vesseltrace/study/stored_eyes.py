"""An eye as a study holds it now: its stored state, under the sheet's facts and the corrections."""

from pathlib import Path

from vesseltrace.analysis.result import with_statements
from vesseltrace.errors import InputError
from vesseltrace.eye.state import Eye
from vesseltrace.eye.state_file import STATE_FILE, read_eye
from vesseltrace.study.history import History
from vesseltrace.study.records import Record


def current_eye(folder: Path, record: Record, history: History) -> Eye:
    if not (folder / STATE_FILE).exists():
        cause = record.failure.cause if record.failure else record.reason
        advice = "analyse its photograph again first" if record.measurements else cause
        raise InputError(f"{folder.name}: has no stored eye; {advice}")
    eye = read_eye(folder / STATE_FILE)
    facts = record.description.facts.over(eye.origin.file_facts)
    return with_statements(eye, facts, history.edits(eye.origin.pixels))
