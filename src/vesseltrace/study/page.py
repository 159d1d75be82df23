"""The page for checking a study by eye: `index.html` with its rows, or served without them."""

from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from vesseltrace.export.colours import TREE_COLOURS
from vesseltrace.export.pages import render, rendered
from vesseltrace.measures.regions import ZONE_B, ZONE_C
from vesseltrace.study.headlines import HEADLINES
from vesseltrace.study.listing import Listed

WEB = Path(__file__).with_name("web")
TEMPLATE = WEB / "index.html"


def write_page(rows: Iterable[str], path: Path) -> None:
    """`rows` are a listing's."""
    inert = (row.replace("<", "\\u003c") for row in rows)  # so that no name can end the script
    render(TEMPLATE, path, **_contents(served=False), rows=inert, nonce="")


def served_page(nonce: str) -> str:
    """`nonce` marks its scripts as those that the browser may run."""
    return rendered(TEMPLATE, **_contents(served=True), rows=(), nonce=nonce)


def _contents(served: bool) -> dict[str, object]:
    settings = {
        "served": served,
        "fields": Listed._fields,
        "headlines": [headline._asdict() for headline in HEADLINES],
        "zones": {"b": ZONE_B.radii, "c": ZONE_C.radii},
        "treeColours": [f"#{bytes(colour).hex()}" for colour in TREE_COLOURS],
    }
    return {"served": served, "settings": settings, "modules": _modules()}


def _modules() -> dict[str, str]:
    """The scripts as addresses that hold them, since a page on disk may import no file."""
    return {
        path.stem: f"data:text/javascript;base64,{b64encode(path.read_bytes()).decode()}"
        for path in sorted(WEB.glob("*.js"))
    }
