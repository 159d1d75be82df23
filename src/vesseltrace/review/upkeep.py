"""The work behind the page: watching the study, and writing what follows from corrections.

A correction is on the disk before it gets here. All that is written here can be made again.
"""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from vesseltrace.on_disk.keyed import DiskDict
from vesseltrace.on_disk.spool import Spool
from vesseltrace.study.history import corrected_eyes
from vesseltrace.study.listing import Listing
from vesseltrace.study.patching import patch_tables
from vesseltrace.study.study import Study
from vesseltrace.study.tables import missing_views, write_tables

log = logging.getLogger(__name__)

TICK_SECONDS = 0.1
PAUSE_SECONDS = 3.0  # after an edit, as writing an eye's files would slow the next edit
RETRY_SECONDS = 5.0
SCAN_SHARE = 0.03  # of the time, for looking at the disk
MIN_SCAN_GAP, MAX_SCAN_GAP = 2.0, 120.0  # seconds
SMALL_STUDY = 300  # eyes; all its tables are written in about a second


class Upkeep:
    def __init__(self, study: Study, listing: Listing) -> None:
        self.study, self.listing = study, listing
        self.listed = threading.Event()  # set once the listing can be shown
        self._problems = {"reading": "", "writing": ""}
        self._due = DiskDict[str, float]()  # by folder, when to write it
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, daemon=True)

    @property
    def problem(self) -> str:
        """Why the tables are behind, if that is more than a matter of time."""
        return self._problems["writing"] or self._problems["reading"]

    def start(self) -> None:
        for folder in self._corrected():  # an earlier review may have been killed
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
            self.listed.wait()
            self._write(Spool(self._due))
        lacking = missing_views(self.study.path)
        if lacking and self._corrected():
            log.warning("Writing %s. Ctrl+C leaves that to the next run.", ", ".join(lacking))
            write_tables(self.study.path)

    def _corrected(self) -> Spool[str]:
        """Of a read-only study, none: it can be looked at, and nothing is tried on it."""
        return corrected_eyes(self.study.path) if os.access(self.study.path, os.W_OK) else Spool()

    def _keep_watching(self) -> None:
        self.listing.load()
        if len(self.listing) > SMALL_STUDY:  # it is shown at once, and checked meanwhile
            self._attempt("reading", partial(self.listing.refresh, corrected_eyes(self.study.path)))
            self.listed.set()
        seconds = self._scan()
        self.listed.set()
        with suppress(OSError):  # it is only a cache
            self.listing.save()
        while not self._stopping.wait(min(max(seconds / SCAN_SHARE, MIN_SCAN_GAP), MAX_SCAN_GAP)):
            seconds = self._scan()

    def _scan(self) -> float:
        """Returns the seconds that it took."""
        started = time.monotonic()
        self._attempt("reading", self.listing.refresh)
        return time.monotonic() - started

    def _keep_writing(self) -> None:
        while not self._stopping.wait(TICK_SECONDS):
            now = time.monotonic()
            ready = self.listed.is_set() and self._due_before(now)
            if not ready:
                continue
            if not self._attempt("writing", partial(self._write, ready)):
                self._stopping.wait(RETRY_SECONDS)
                continue
            for folder in ready:
                with self._lock:
                    if self._due[folder] < now:  # or else it has changed again meanwhile
                        del self._due[folder]

    def _due_before(self, moment: float) -> Spool[str]:
        return Spool(folder for folder, due in self._due.items() if due < moment)

    def _write(self, folders: Spool[str]) -> None:
        self.study.update_eyes(folders)
        self.listing.refresh(folders)
        is_large = len(self.listing) > SMALL_STUDY
        if not (is_large and patch_tables(self.listing, folders)):
            write_tables(self.study.path)

    def _attempt(self, job: str, work: Callable[[], None]) -> bool:
        """No failure ends the upkeep: a full disk may be cleared, and a spreadsheet closed."""
        try:
            work()
        except Exception as error:
            problem = str(error) or repr(error)
            if problem != self._problems[job]:
                log.warning("the tables are not up to date: %s", problem)
        else:
            problem = ""
        self._problems[job] = problem
        return not problem
