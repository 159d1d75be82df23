"""A dictionary and a set that lie in a temporary SQLite database."""

import os
import pickle
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, MutableMapping, MutableSet
from itertools import chain, pairwise, starmap
from pathlib import Path
from typing import Any, TypeVar

from vesseltrace.on_disk.failures import NoRoom
from vesseltrace.on_disk.spool import in_order

Key = TypeVar("Key", bound=str | Path)
Value = TypeVar("Value")
CACHE_KILOBYTES = 256  # for each collection; the system's own cache does the rest
PAGE_ITEMS = 128  # are fetched together in a loop
SETUP = f"""
    PRAGMA cache_size = -{CACHE_KILOBYTES};
    PRAGMA journal_mode = MEMORY;
    CREATE TABLE items (key BLOB UNIQUE, value BLOB, pickled_key BLOB);
"""
INSERT = "INSERT INTO items VALUES (?, ?, ?) ON CONFLICT (key) DO "
REPLACING, KEEPING = "UPDATE SET value = excluded.value", "NOTHING"


class DiskDict(MutableMapping[Key, Value]):
    """As a `dict` whose keys are all texts or all paths, in the order that they came.

    It may be changed during a loop over it, and by several threads.
    """

    def __init__(self, items: Iterable[tuple[Key, Value]] = ()) -> None:
        database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, database.close).atexit = False  # as for a spool
        self._cursor = database.executescript(SETUP)
        self._lock = threading.RLock()
        self._was_added_to = False  # many never are, and then a look-up costs nothing
        self._fill(items)

    def __len__(self) -> int:
        return self._run("SELECT count(*) FROM items")[0][0]

    def __bool__(self) -> bool:
        return self._was_added_to and bool(self._run("SELECT 1 FROM items LIMIT 1"))

    def __contains__(self, key: Any) -> bool:
        return bool(self._at(key, "SELECT 1"))

    def __getitem__(self, key: Key) -> Value:
        if found := self._at(key, "SELECT value"):
            return pickle.loads(found[0][0])
        raise KeyError(key)

    def __setitem__(self, key: Key, value: Value) -> None:
        self._insert(key, value, if_present=REPLACING)

    def setdefault(self, key: Key, default: Value) -> Value:
        return default if self._insert(key, default, if_present=KEEPING) else self[key]

    def __delitem__(self, key: Key) -> None:
        if key not in self:
            raise KeyError(key)
        self._at(key, "DELETE")

    def __iter__(self) -> Iterator[Key]:
        return (pickle.loads(key) for _, key in self._scan("pickled_key"))

    # The inherited views would look up each key.
    def values(self) -> Iterator[Value]:  # type: ignore[override]
        return (pickle.loads(value) for _, value in self._scan("value"))

    def items(self) -> Iterator[tuple[Key, Value]]:  # type: ignore[override]
        rows = self._scan("pickled_key, value")
        return ((pickle.loads(key), pickle.loads(value)) for _, key, value in rows)

    def _fill(self, items: Iterable[tuple[Key, Value]]) -> None:
        """In one transaction, which is twice as quick as one for each item."""
        rows = starmap(_row, items)
        if first := next(rows, None):
            self._was_added_to = True
            try:
                self._cursor.execute("BEGIN")
                self._cursor.executemany(INSERT + REPLACING, chain([first], rows))
                self._cursor.execute("COMMIT")
            except sqlite3.OperationalError as error:
                raise NoRoom(str(error)) from None

    def _insert(self, key: Key, value: Value, if_present: str) -> bool:
        """Whether that changed anything."""
        with self._lock:
            self._was_added_to = True
            self._run(INSERT + if_present, *_row(key, value))
            return self._cursor.rowcount > 0

    def _at(self, key: Key, action: str) -> list[Any]:
        if not self._was_added_to:
            return []
        return self._run(f"{action} FROM items WHERE key = ?", _encoded(key))

    def _scan(self, columns: str) -> Iterator[Any]:
        query = f"SELECT rowid, {columns} FROM items WHERE rowid > ? ORDER BY rowid LIMIT ?"
        last = 0
        while rows := self._run(query, last, PAGE_ITEMS):
            yield from rows
            last = rows[-1][0]

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._cursor.execute(statement, values).fetchall()
        except sqlite3.OperationalError as error:
            raise NoRoom(str(error)) from None


class DiskSet(MutableSet[Key]):
    """The keys of a `DiskDict`."""

    def __init__(self, keys: Iterable[Key] = ()) -> None:
        self._keys = DiskDict((key, None) for key in keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def add(self, key: Key) -> None:
        self._keys[key] = None

    def update(self, keys: Iterable[Key]) -> None:
        for key in keys:
            self.add(key)

    def discard(self, key: Key) -> None:
        self._keys.pop(key, None)


def repeated(texts: Iterable[str]) -> DiskSet[str]:
    """Those that come more than once."""
    return DiskSet(text for text, following in pairwise(in_order(texts)) if text == following)


def _row(key: str | Path, value: object) -> tuple[bytes, bytes, bytes]:
    return _encoded(key), pickle.dumps(value), pickle.dumps(key)


def _encoded(key: str | Path) -> bytes:
    """A file's name need not be Unicode. On Windows, paths are equal in any letter case."""
    text = key if isinstance(key, str) else os.path.normcase(key)
    return text.encode(errors="surrogatepass")
