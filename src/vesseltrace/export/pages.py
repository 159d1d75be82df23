"""Filling the HTML templates. Every value is escaped unless it is marked as markup."""

from base64 import b64encode
from pathlib import Path

import jinja2


def render(template: Path, path: Path, /, **values: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=jinja2.select_autoescape(disabled_extensions=["md.jinja"], default=True),
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["embedded"] = _embedded
    stream = environment.get_template(template.name).stream(values)
    stream.dump(str(path), encoding="utf-8", errors="backslashreplace")


def _embedded(picture: Path) -> str:
    kind = "jpeg" if picture.suffix == ".jpg" else "png"
    return f"data:image/{kind};base64,{b64encode(picture.read_bytes()).decode()}"
