"""Filling the HTML templates. Every value is escaped unless it is marked as markup."""

from base64 import b64encode
from pathlib import Path

import jinja2


def render(template: Path, path: Path, /, **values: object) -> None:
    _load(template).stream(values).dump(str(path), encoding="utf-8", errors="backslashreplace")


def rendered(template: Path, /, **values: object) -> str:
    return _load(template).render(values)


def _load(template: Path) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=jinja2.select_autoescape(disabled_extensions=["md.jinja"], default=True),
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["embedded"] = _embedded
    return environment.get_template(template.name)


def _embedded(picture: Path) -> str:
    kind = "jpeg" if picture.suffix == ".jpg" else "png"
    return f"data:image/{kind};base64,{b64encode(picture.read_bytes()).decode()}"
