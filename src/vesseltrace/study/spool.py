"""A list that lies in a temporary file, so that a biobank's tasks take no memory."""

import pickle
import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

Item = TypeVar("Item")
IN_MEMORY_BYTES = 2**20  # a study of a thousand photographs needs no file


class Spool(Generic[Item]):
    """Only this process can reach the file, so its pickles are its own."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._file, self._count = SpooledTemporaryFile(IN_MEMORY_BYTES), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for item in items:
            pickle.dump(item, self._file)
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        place = 0
        for _ in range(self._count):
            self._file.seek(place)  # another loop may have read meanwhile
            item, place = pickle.load(self._file), self._file.tell()
            yield item
