"""A hash of the code that a function can reach: how a workflow and a study tell what is stale.

It follows names from definition to definition across the package, and ignores comments,
docstrings, layout and the package's version number.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from vesseltrace.files import digest

PACKAGE = "vesseltrace"
SOURCE = Path(__file__).parents[1]
Reference = tuple[str, str | None]  # a module, and one of its names or None for them all
VERSION = (PACKAGE, "__version__")  # a release that changes no step makes nothing stale


@dataclass(frozen=True)
class _Module:
    definitions: dict[str, list[ast.stmt]]  # under "" is what binds no name, and so always runs
    imports: dict[str, list[Reference]]  # by the name that they bind; under "*", whole modules
    package: str  # where its relative imports start


@cache
def code_hash(*roots: Reference, source: Path = SOURCE) -> str:
    seen: dict[Reference, str] = {}
    pending = list(roots)
    while pending:
        reference = pending.pop()
        if reference not in seen:
            seen[reference], further = _definition(reference, source)
            pending += further
    return digest(sorted(f"{reference} {text}" for reference, text in seen.items() if text))


@cache
def _definition(reference: Reference, source: Path) -> tuple[str, list[Reference]]:
    """The normalised text behind a name, and the names that it uses."""
    name, member = reference
    if not _is_ours(name):
        return "import", []
    if reference == VERSION:
        return "", []
    module = _parse(name, source)
    if member is None:
        return "", [(name, member) for member in (*module.definitions, *module.imports)]
    statements = module.definitions.get(member, [])
    further = [(name, ""), (name, "*"), *module.imports.get(member, [])]
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Name):
            further.append((name, node.id))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            further += [target for _, target in _imported(node, module.package, source)]
    return "\n".join(map(_text, statements)), further


def _text(node: object) -> str:
    """Like `ast.dump`, but without the empty fields that each new Python adds, or docstrings."""
    if isinstance(node, list):
        return ",".join(_text(item) for item in node if not _is_docstring(item))
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = ((name, _text(value)) for name, value in ast.iter_fields(node) if value is not None)
    return f"{type(node).__name__}({' '.join(f'{name}={text}' for name, text in fields if text)})"


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == PACKAGE


@cache
def _parse(name: str, source: Path) -> _Module:
    path = _file(name, source)
    assert path is not None, name
    module = _Module({}, {}, name if path.stem == "__init__" else name.rpartition(".")[0])
    for statement in ast.parse(path.read_bytes()).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for bound, target in _imported(statement, module.package, source):
                module.imports.setdefault(bound, []).append(target)
        elif not _is_docstring(statement) and not _is_for_type_checkers(statement):
            for bound in _bound_names(statement) or [""]:
                module.definitions.setdefault(bound, []).append(statement)
    return module


def _file(module: str, source: Path) -> Path | None:
    base = source.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


def _is_for_type_checkers(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If) or statement.orelse:
        return False
    return ast.unparse(statement.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING")


def _imported(
    node: ast.Import | ast.ImportFrom, package: str, source: Path
) -> Iterator[tuple[str, Reference]]:
    """Each name that an import binds, and what it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield alias.asname or alias.name.split(".")[0], (alias.name, None)
        return
    origin = resolve_name("." * node.level + (node.module or ""), package)
    for alias in node.names:
        bound, whole = alias.asname or alias.name, f"{origin}.{alias.name}"
        if bound == "*":
            yield bound, (origin, None)
        elif _is_ours(whole) and _file(whole, source):
            yield bound, (whole, None)
        else:
            yield bound, (origin, alias.name)


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return [node.id for node in names if isinstance(node.ctx, ast.Store)]
    return []
