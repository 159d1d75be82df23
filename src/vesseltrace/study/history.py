"""Each eye's corrections: the user's own data, which no run writes to."""

import getpass
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

from vesseltrace import stored
from vesseltrace.eye.corrections import Correction, Edit, Verdict
from vesseltrace.files import atomic
from vesseltrace.on_disk.spool import Spool, in_order
from vesseltrace.study.layout import CORRECTIONS, names_in


@dataclass(frozen=True)
class Entry:
    correction: Correction
    who: str
    when: str  # ISO 8601, in UTC
    pixels: str  # `Record.pixels` of the photograph that it was made on, if that could be read

    def fits(self, pixels: str) -> bool:
        return self.pixels in ("", pixels) or not pixels


@dataclass(frozen=True)
class History:
    entries: tuple[Entry, ...] = ()
    undone: tuple[Entry, ...] = ()

    def edits(self, pixels: str) -> tuple[Edit, ...]:
        fitting = (entry.correction for entry in self.entries if entry.fits(pixels))
        return tuple(correction for correction in fitting if isinstance(correction, Edit))

    def verdict(self, pixels: str) -> Verdict | None:
        fitting = [entry.correction for entry in self.entries if entry.fits(pixels)]
        return next((c for c in reversed(fitting) if isinstance(c, Verdict)), None)

    def with_more(
        self, corrections: Sequence[Correction], pixels: str, who: str | None
    ) -> "History":
        when = datetime.now(UTC).isoformat(timespec="seconds")
        added = (Entry(correction, who or _user(), when, pixels) for correction in corrections)
        return replace(self, entries=(*self.entries, *added))

    def without_last(self) -> "History":
        return History(self.entries[:-1], (*self.undone, *self.entries[-1:]))


def history_path(study: Path, eye: str) -> Path:
    return study / CORRECTIONS / f"{eye}.json"


def corrected_eyes(study: Path) -> Spool[str]:
    names = (name for name in names_in(study / CORRECTIONS) if fnmatch(name, "[!.]*.json"))
    return Spool(in_order(Path(name).stem for name in names))


def read_history(study: Path, eye: str) -> History:
    path = history_path(study, eye)
    return stored.load(History, path) if path.exists() else History()


def write_history(history: History, study: Path, eye: str) -> None:
    """Returns once it is on the disk: unlike a result, it can't be made again."""
    with atomic(history_path(study, eye)) as partial, partial.open("w") as file:
        file.write(stored.to_json(history))
        file.flush()
        os.fsync(file.fileno())


def _user() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "unknown"
