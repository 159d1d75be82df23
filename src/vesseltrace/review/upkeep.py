"""The work behind the page: watching the study, and writing what follows from corrections.

A correction is on the disk before it gets here. All that is written here can be made again.
"""

import logging
import threading
import time
from collections.abc import Collection
from contextlib import suppress

from vesseltrace.errors import InputError
from vesseltrace.study.history import corrected_eyes
from vesseltrace.study.listing import Listing
from vesseltrace.study.patching import patch_tables
from vesseltrace.study.study import Study
from vesseltrace.study.tables import VIEWS, write_tables

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
PAUSE_SECONDS = 1.5  # after an edit, as writing an eye's files would hold up the next edit of it
RETRY_SECONDS = 5.0
SCAN_SECONDS, SCAN_SHARE = 2.0, 0.03  # between looks at the disk, and the most time they may take
SMALL_STUDY = 300  # eyes; all its tables are written in about a second


class Upkeep:
    def __init__(self, study: Study, listing: Listing) -> None:
        self.study, self.listing = study, listing
        self.listed = threading.Event()  # set once the listing holds the whole study
        self.problem = ""  # why the tables are behind
        self._due: dict[str, float] = {}  # by folder, when to write it
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)

    @property
    def is_behind(self) -> bool:
        return bool(self._due)

    def start(self) -> None:
        for folder in corrected_eyes(self.study.path):  # an earlier review may have been killed
            self.changed(folder)
        threading.Thread(target=self._keep_watching, daemon=True).start()
        self._writer.start()

    def changed(self, folder: str, more_may_follow: bool = False) -> None:
        with self._lock:
            self._due[folder] = time.monotonic() + PAUSE_SECONDS * more_may_follow

    def stop(self) -> None:
        """Returns when the study's files show every correction."""
        self._stopping.set()
        self._writer.join()
        if self._due:
            self._write(list(self._due))
        lacking = [name for name in VIEWS if not (self.study.path / name).exists()]
        if lacking and corrected_eyes(self.study.path):
            log.warning("Writing %s. Ctrl+C leaves that to the next run.", " and ".join(lacking))
            write_tables(self.study.path)

    def _keep_watching(self) -> None:
        self.listing.load()
        while not self._stopping.is_set():
            started = time.monotonic()
            try:
                self.listing.refresh()
            except (InputError, OSError) as error:
                self._report(error)
            if not self.listed.is_set():
                self.listed.set()
                with suppress(OSError):  # a study may be read-only
                    self.listing.save()
            self._stopping.wait(max(SCAN_SECONDS, (time.monotonic() - started) / SCAN_SHARE))

    def _keep_writing(self) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            with self._lock:
                ready = {name: due for name, due in self._due.items() if due <= time.monotonic()}
            if not (ready and self.listed.is_set()):
                continue
            try:
                self._write(ready)
            except Exception as error:  # a full disk may be cleared, and a spreadsheet closed
                self._report(error)
                self._stopping.wait(RETRY_SECONDS)
                continue
            with self._lock:
                self._due = {name: due for name, due in self._due.items() if ready.get(name) != due}
            self.problem = ""

    def _write(self, folders: Collection[str]) -> None:
        self.study.update_eyes(folders)
        self.listing.refresh(folders)
        is_large = self.listed.is_set() and len(self.listing) > SMALL_STUDY
        if not (is_large and patch_tables(self.listing, folders)):
            write_tables(self.study.path)

    def _report(self, error: Exception) -> None:
        if str(error) != self.problem:
            log.warning("the tables are not up to date: %s", error)
        self.problem = str(error)
