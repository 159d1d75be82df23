"""A list that lies in a temporary file, and sorting by way of one."""

import heapq
import pickle
import weakref
from array import array
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar

from vesseltrace.on_disk.failures import NoRoom

Item = TypeVar("Item")
Sortable = TypeVar("Sortable", bound=str | tuple[Any, ...])
IN_MEMORY_BYTES = 2**18  # a study of some hundred photographs needs no file
PAGE_ITEMS = 64  # are pickled together, which is quicker and stores once what they share
RUN_ITEMS = 4096  # are sorted in memory; merging then holds a page of each run


class Spool(Collection[Item]):
    """It is added to at its end, and read in order. One thread may use it at a time."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close).atexit = False  # a daemon thread may still read
        self._offsets = array("q", [0])  # of each page in the file, and of its end
        self._last_page: list[Item] = []
        self.extend(items)

    def __len__(self) -> int:
        return (len(self._offsets) - 1) * PAGE_ITEMS + len(self._last_page)

    def __iter__(self) -> Iterator[Item]:
        return self.between(0, len(self))

    def __contains__(self, item: object) -> bool:
        return any(item == other for other in self)

    def between(self, start: int, stop: int) -> Iterator[Item]:
        """Those at the places in `range(start, stop)`."""
        start, stop = max(start, 0), min(stop, len(self))
        for first in range(start - start % PAGE_ITEMS, stop, PAGE_ITEMS):
            yield from self._page(first // PAGE_ITEMS)[max(start - first, 0) : stop - first]

    def append(self, item: Item) -> None:
        if len(self._last_page) == PAGE_ITEMS:
            self._store_last_page()
        self._last_page.append(item)

    def extend(self, items: Iterable[Item]) -> None:
        for item in items:
            self.append(item)

    def _page(self, number: int) -> list[Item]:
        if number == len(self._offsets) - 1:
            return self._last_page
        start, end = self._offsets[number : number + 2]
        self._file.seek(start)
        return pickle.loads(self._file.read(end - start))

    def _store_last_page(self) -> None:
        try:
            self._file.seek(self._offsets[-1])
            self._file.write(pickle.dumps(self._last_page))
            self._file.flush()
        except OSError as error:
            raise NoRoom(str(error)) from None
        self._offsets.append(self._file.tell())
        self._last_page = []


def in_order(items: Iterable[Sortable]) -> Iterator[Sortable]:
    """As `sorted`. All items have been taken when it returns."""
    items, runs = iter(items), Spool[Sortable]()
    while run := sorted(islice(items, RUN_ITEMS)):
        runs.extend(run)
    starts = range(0, len(runs), RUN_ITEMS)
    return iter(heapq.merge(*(runs.between(start, start + RUN_ITEMS) for start in starts)))
