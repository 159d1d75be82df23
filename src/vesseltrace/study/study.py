"""A study in Python: its tables, its eyes, and correcting them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from vesseltrace.analysis.result import Analysis, corrected, measured
from vesseltrace.data.images import read_photograph
from vesseltrace.errors import InputError
from vesseltrace.eye.corrections import Correction, Edit, Verdict
from vesseltrace.on_disk.spool import Spool
from vesseltrace.study.dropping import drop_eye
from vesseltrace.study.exporting import check_tables, export_folders, export_tables
from vesseltrace.study.history import Entry, History, corrected_eyes, read_history, write_history
from vesseltrace.study.layout import corrections_lock, run_lock
from vesseltrace.study.manifest import read_manifest
from vesseltrace.study.pool import run_tasks
from vesseltrace.study.records import Record, is_result_folder, read_record, read_records
from vesseltrace.study.rows import EyeRow
from vesseltrace.study.sheet import folded, source_path
from vesseltrace.study.staleness import current_code
from vesseltrace.study.stored_eyes import current_eye
from vesseltrace.study.tables import claim_folder, is_study, read_summary, write_tables
from vesseltrace.study.tasks import Task
from vesseltrace.threads import usable_cores

if TYPE_CHECKING:
    from pandas import DataFrame

Name = str | PathLike[str]


def open_study(folder: str | PathLike[str]) -> "Study":
    """Open a folder that `analyze` has written to. Opening changes nothing in it.

    Parameters
    ----------
    folder : path
        The `--out` of `vesseltrace analyze`, of this version or an earlier one.

    Raises
    ------
    InputError
        If it holds no study.
    """
    if not is_study(Path(folder)):
        raise InputError(f"{folder}: holds no study; `vesseltrace analyze --out` makes one")
    return Study(Path(folder).resolve())


class Study:
    """An eye is named by its `folder` or its `image` in the summary, or by its file's name."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __repr__(self) -> str:
        return f"<Study at {self.path}>"

    def table(self, name: str = "summary") -> "DataFrame":
        """One of the study's tables.

        Parameters
        ----------
        name : str
            `summary`, or one of each eye's tables, such as `segments`, for all eyes together.
            Lean eyes are measured again for those.

        Returns
        -------
        DataFrame
            Your own columns stay text.
        """
        from vesseltrace.study.frames import long_frame, summary_frame

        return summary_frame(self.path) if name == "summary" else long_frame(self.path, name)

    def export(
        self, out: Name, *names: Name, tables: Sequence[str] = (), jobs: int | None = None
    ) -> int:
        """Write files that a lean study doesn't keep. No network runs, and the study is unchanged.

        Parameters
        ----------
        out : path
            A folder other than the study's.
        *names : str
            The eyes; by default all that have numbers.
        tables : sequence of str
            Such as `["segments"]`: each is written for those eyes together, as CSV and as Parquet.
            Without any, each eye gets a folder with all of its files.
        jobs : int, optional
            Cores to use; by default all.

        Returns
        -------
        int
            The number of eyes written.
        """
        out, tables = Path(out), [tables] if isinstance(tables, str) else [*dict.fromkeys(tables)]
        check_tables(tables)
        if is_study(out) or is_result_folder(out):
            raise InputError(f"{out}: holds a study's own files; export to another folder")
        rows = self._rows(names)
        if tables:
            return export_tables(self.path, rows, tables, out, jobs or usable_cores())
        # A named eye is tried whatever its status, so that it is written or the user is told why.
        wanted = (row for row in rows if names or row.measurements)
        return export_folders(self, wanted, out, jobs or usable_cores())

    def analysis(self, name: Name, photograph: bool = True) -> Analysis:
        """An eye with its corrections, measured from its stored state: no network runs.

        Parameters
        ----------
        name : str
            The eye.
        photograph : bool
            Whether to read that too, if it is at hand, for `plot` and `save`.
        """
        folder, record = self._find(name)
        eye = current_eye(self.path / folder, record, read_history(self.path, folder))
        path = record.find_photograph(self.path) if photograph else None
        return measured(eye, read_photograph(path) if path else None)

    def corrections(self, name: Name) -> History:
        """An eye's corrections. Each of the `entries` has its `correction`, `who` and `when`."""
        return read_history(self.path, self._find(name)[0])

    def correct(
        self, name: Name, *corrections: Correction, who: str | None = None, update: bool = True
    ) -> Analysis | None:
        """Store corrections for an eye, and return it as measured with them.

        Parameters
        ----------
        name : str
            The eye.
        *corrections : SetKind, RemoveVessel, Cut, Join, SetDisc, SetFovea, Accept or Reject
            If one doesn't fit, `InputError` is raised and none is stored.
        who : str, optional
            Recorded with them. By default your user name.
        update : bool
            Whether to write the eye's files and the study's tables now. In a loop over many
            eyes, pass False, and call `update` at the end.

        Returns
        -------
        Analysis or None
            None if they only accept or reject, which needs no measuring.
        """
        if strays := [c for c in corrections if not isinstance(c, Edit | Verdict)]:
            raise InputError(f"{strays[0]!r} is not a correction")
        folder, result = self._find(name)[0], None
        with corrections_lock(self.path):
            record, history = self._find(folder)[1], read_history(self.path, folder)
            if edits := [edit for edit in corrections if isinstance(edit, Edit)]:
                result = corrected(current_eye(self.path / folder, record, history), edits)
            write_history(history.with_more(corrections, record.pixels, who), self.path, folder)
        if update:
            self.update()
        return result

    def undo(self, name: Name, update: bool = True, only: Entry | None = None) -> None:
        """Take back an eye's latest correction.

        Parameters
        ----------
        name : str
            The eye.
        update : bool
            As for `correct`.
        only : Entry, optional
            Raise `InputError` unless this is the latest, as someone else may have added one.
        """
        folder = self._find(name)[0]
        with corrections_lock(self.path):
            history = read_history(self.path, folder)
            if not history.entries:
                raise InputError(f"{name}: has no correction to undo")
            if only not in (None, history.entries[-1]):
                raise InputError(f"{name}: was changed elsewhere meanwhile, so nothing is undone")
            write_history(history.without_last(), self.path, folder)
        if update:
            self.update()

    def update(self) -> None:
        """Bring the corrected eyes' files, and the tables, up to date with the corrections."""
        self.update_eyes(corrected_eyes(self.path))
        write_tables(self.path)

    def update_eyes(self, folders: Iterable[str]) -> None:
        """The first half of `update`, for these eyes alone. It leaves the study's tables."""
        tasks = (Task(self.path / folder, current_code()) for folder in folders)
        run_tasks(Spool(task for task in tasks if not task.is_done()), jobs=1)

    def measure(self, jobs: int | None = None, progress: bool = False) -> Counter[str]:
        """Measure each stored eye again that another version measured. Needs no photograph.

        Parameters
        ----------
        jobs : int, optional
            Cores to use; by default all.
        progress : bool
            Whether to show a progress bar.

        Returns
        -------
        Counter
            How many eyes have each status.
        """
        with run_lock(self.path):
            claim_folder(self.path)
            tasks = (
                Task(self.path / folder, current_code(), remeasure=True)
                for folder, _ in read_records(self.path)
            )
            pending = Spool(task for task in tasks if not task.is_done())
            run_tasks(pending, jobs or usable_cores(), progress)
            return Counter(write_tables(self.path).values())

    def drop(self, *names: Name) -> None:
        """Take photographs out of the study, and delete their results.

        Parameters
        ----------
        *names : str
            The eyes. Their corrections, and files of your own in their folders, move to `_kept`.
        """
        with run_lock(self.path):
            folders = [self._find(name)[0] for name in names]
            claim_folder(self.path)
            for folder in dict.fromkeys(folders):
                with corrections_lock(self.path):
                    drop_eye(self.path, folder)
            self.update()

    def _rows(self, names: Sequence[Name]) -> Iterable[EyeRow]:
        if not names:
            return read_summary(self.path)
        found, manifest = dict(map(self._find, names)), read_manifest(self.path)
        return [EyeRow.of(self.path, folder, record, manifest) for folder, record in found.items()]

    def _find(self, name: Name) -> tuple[str, Record]:
        text = str(name)
        is_plain = Path(text).name == text and not text.startswith(".")
        if is_plain and (record := read_record(self.path / text)):
            return text, record
        images, path = read_manifest(self.path).images, str(source_path(Path(text)))
        exact, alike = Spool[tuple[str, Record]](), Spool[tuple[str, Record]]()
        for folder, record in read_records(self.path):
            if text == (record.shown or images.get(folder)) or path == record.source:
                exact.append((folder, record))
            elif folded(Path(record.source).name) == folded(text):
                alike.append((folder, record))
        found = exact or alike
        if not found:
            raise InputError(f"{text}: is none of the photographs of {self.path}")
        if len(found) > 1:
            folders = " or ".join(nsmallest(3, (folder for folder, _ in found)))
            raise InputError(f"{text}: could be {folders}; give the folder's name")
        return next(iter(found))
