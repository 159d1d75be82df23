"""JSON that names its format and that format's version. All of it is read here."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from vesseltrace.errors import InputError

Document = dict[str, Any]
Stored = TypeVar("Stored")
PREFIX = "vesseltrace."


def _record_2(record: Document) -> Document:
    """Only one release wrote version 1, which did not name it."""
    return record | {"made_by": "0.1.0"}


def _crf_2(crf: Document) -> Document:
    """Version 1 knew only plain mean field, and its weights were fitted with it."""
    kernels = crf["structure"]["kernels"] | {"inference": "plain"}
    return crf | {"structure": crf["structure"] | {"kernels": kernels}}


# For each format, the steps from version 1 to 2, from 2 to 3, and so on. So a format's version is
# one more than its steps. Each released version has a sample in tests/stored.
MIGRATIONS: dict[str, list[Callable[[Document], Document]]] = {
    "Record": [_record_2],
    "CrfModel": [_crf_2],
    "CandidateResult": [_crf_2],
    # Version 2 may hold a second network, which a reader of version 1 would not feed.
    "NetworkModel": [lambda content: content | {"coarse": None}],
}


class NewerFormat(InputError):
    """The file is whole and is ours, so it must be neither replaced nor taken for a user's."""


def version(kind: str) -> int:
    return 1 + len(MIGRATIONS.get(kind, ()))


def header(kind: str) -> Document:
    return {"format": PREFIX + kind, "version": version(kind)}


def to_json(value: object, indent: int | None = 1) -> str:
    """Without an indent it is several times quicker."""
    content = _adapter(type(value)).dump_python(value, mode="json")
    return json.dumps(header(type(value).__name__) | content, indent=indent) + "\n"


def save(value: object, path: Path) -> None:
    path.write_text(to_json(value), encoding="utf-8")


def read_document(path: Path, text: str | bytes | None = None) -> tuple[str, Document]:
    """The kind of a file, or of `text` taken from it, and its content in today's version."""
    try:
        content = json.loads(path.read_bytes() if text is None else text)
        kind, found = content["format"].split(PREFIX)[1], int(content["version"])
        for migrate in MIGRATIONS.get(kind, [])[found - 1 :]:
            content = migrate(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{path}: not a file that vesseltrace wrote, or damaged") from None
    if found > version(kind):
        raise NewerFormat(f"{path}: format version {found} needs a newer vesseltrace")
    return kind, content


def load(kind: type[Stored], path: Path, text: str | bytes | None = None) -> Stored:
    found, content = read_document(path, text)
    if found != kind.__name__:
        raise InputError(f"{path}: holds a {found}, not a {kind.__name__}")
    try:
        return _adapter(kind).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _new_adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(_new_adapter)  # making one takes milliseconds
