"""A hash of the code that a function can reach: how a workflow and a study tell what is stale.

It follows names from definition to definition across the package, and ignores comments,
docstrings and layout.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vesseltrace.files import digest

PACKAGE = "vesseltrace"
SOURCE = Path(__file__).parents[1]
Reference = tuple[str, str | None]  # a module, and one of its names or None for them all


@dataclass(frozen=True)
class _Module:
    definitions: dict[str, list[ast.stmt]]  # under "" is what binds no name, and so always runs
    imports: dict[str, Reference]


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
    if not name.startswith(PACKAGE):
        return "import", []
    module = _parse(name, source)
    if member is None:
        return "", [(name, member) for member in module.definitions]
    if member in module.imports:
        return "", [module.imports[member]]
    statements = module.definitions.get(member, [])
    further: list[Reference] = [(name, "")]
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Name):
            further.append((name, node.id))
        further += [target for _, target in _imported(node, source)]
    return "\n".join(map(ast.unparse, statements)), further


@cache
def _parse(name: str, source: Path) -> _Module:
    path = _file(name, source)
    assert path is not None, name
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        documented = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    module = _Module({}, {})
    for statement in tree.body:
        if imports := dict(_imported(statement, source)):
            module.imports.update(imports)
        else:
            for bound in _bound_names(statement) or [""]:
                module.definitions.setdefault(bound, []).append(statement)
    return module


def _file(module: str, source: Path) -> Path | None:
    base = source.joinpath(*module.split("."))
    return next((p for p in (base.with_suffix(".py"), base / "__init__.py") if p.is_file()), None)


def _imported(node: ast.AST, source: Path) -> Iterator[tuple[str, Reference]]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield alias.asname or alias.name.split(".")[0], (alias.name, None)
    elif isinstance(node, ast.ImportFrom) and node.module:
        for alias in node.names:
            whole = f"{node.module}.{alias.name}"
            is_module = whole.startswith(PACKAGE) and _file(whole, source)
            yield (
                alias.asname or alias.name,
                (whole, None) if is_module else (node.module, alias.name),
            )


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return [node.id for node in names if isinstance(node.ctx, ast.Store)]
    return []
