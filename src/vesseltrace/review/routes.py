"""What the page may ask for. Nothing else on the disk can be reached."""

import json
import secrets
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

import cv2
from flask import Flask, abort, request, send_file
from pydantic import BaseModel, ValidationError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from vesseltrace.analysis.result import Analysis
from vesseltrace.errors import InputError
from vesseltrace.eye.corrections import Correction, Edit
from vesseltrace.review.eyes import Eyes, as_jpeg
from vesseltrace.review.upkeep import Upkeep
from vesseltrace.study.history import Entry
from vesseltrace.study.layout import SUMMARY
from vesseltrace.study.listing import PICTURES
from vesseltrace.study.page import served_page
from vesseltrace.study.rows import EyeRow

LISTING_WAIT_SECONDS = 0.5  # before the page is told how far the reading has come
ROWS_A_PIECE = 500
HEADERS = {
    "Cache-Control": "no-store",  # no patient's photograph stays behind in the browser's files
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; connect-src 'self'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class Change(BaseModel):
    correction: Correction
    pixels: str  # of the photograph that the page showed
    who: str = ""


class Undoing(BaseModel):
    entry: Entry


class Routes:
    def __init__(self, upkeep: Upkeep) -> None:
        self.upkeep, self.study, self.listing = upkeep, upkeep.study, upkeep.listing
        self.eyes = Eyes(self.study, self.listing)

    def application(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.json.sort_keys = False  # type: ignore[attr-defined]
        app.get("/")(self.page)
        app.get("/listing")(self.changes)
        app.get(f"/{SUMMARY}")(self.summary)
        app.get("/eyes/<folder>")(self.eye)
        app.get("/eyes/<folder>/photograph")(self.photograph)
        app.get("/eyes/<folder>/mask")(self.mask)
        app.get("/eyes/<folder>/pictures/<name>")(self.picture)
        app.post("/eyes/<folder>/corrections")(self.correct)
        app.post("/eyes/<folder>/undo")(self.undo)
        for kind in (HTTPException, InputError, OSError, ValidationError):
            app.register_error_handler(kind, _refusal)
        app.after_request(_with_headers)
        return app

    def page(self) -> tuple[str, dict[str, str]]:
        nonce = secrets.token_urlsafe()
        return served_page(nonce), {"Content-Security-Policy": POLICY.format(nonce)}

    def changes(self) -> Response | dict[str, int]:
        """The rows that have changed since a revision, or all of them."""
        if not self.upkeep.listed.wait(LISTING_WAIT_SECONDS):
            return {"reading": len(self.listing)}
        revision, rows, gone = self.listing.changes_since(request.args.get("since", type=int))
        state = {
            "name": self.study.path.name,
            "revision": revision,
            "gone": list(gone),
            "problem": self.upkeep.problem,
        }
        return Response(_in_pieces(state, rows), mimetype="application/json")

    def summary(self) -> Response:
        return self._send(self.study.path / SUMMARY)

    def eye(self, folder: str) -> dict[str, object]:
        return self.eyes.describe(self._row(folder))

    def photograph(self, folder: str) -> Response:
        path = self._row(folder).record.find_photograph(self.study.path) or abort(404)
        return Response(as_jpeg(path), mimetype="image/jpeg")

    def mask(self, folder: str) -> Response:
        vessels = self.eyes.analysis(self._row(folder)).vessels.view("uint8") * 255
        return Response(cv2.imencode(".png", vessels)[1].tobytes(), mimetype="image/png")

    def picture(self, folder: str, name: str) -> Response:
        if name not in map(self._row(folder).record.own_name, PICTURES):
            abort(404)
        return self._send(self.study.path / folder / name)

    def correct(self, folder: str) -> dict[str, object]:
        """Answers once the correction is on the disk."""
        change = Change.model_validate(request.get_json())
        if change.pixels != self._row(folder).record.pixels:
            raise InputError("its photograph has been replaced meanwhile; look at it again")
        who = change.who.strip() or None
        analysis = self.study.correct(folder, change.correction, who=who, update=False)
        return self._after_change(folder, isinstance(change.correction, Edit), analysis)

    def undo(self, folder: str) -> dict[str, object]:
        """The page names the entry, so that it never takes back one that it has not shown."""
        entry = Undoing.model_validate(request.get_json()).entry
        self.study.undo(self._row(folder).folder, update=False, only=entry)
        return self._after_change(folder, more_may_follow=True)

    def _after_change(
        self, folder: str, more_may_follow: bool, analysis: Analysis | None = None
    ) -> dict[str, object]:
        self.upkeep.changed(folder, more_may_follow)
        self.listing.refresh([folder])
        return self.eyes.describe(self._row(folder), analysis)

    def _row(self, folder: str) -> EyeRow:
        self.upkeep.listed.wait()
        row = self.listing.read(folder) if folder in self.listing else None
        return row or abort(404, "it is not in the study")

    def _send(self, path: Path) -> Response:
        """A link in the study must not lead out of it."""
        if not (path.is_file() and path.resolve().is_relative_to(self.study.path)):
            abort(404)
        return send_file(path)


def _in_pieces(state: Mapping[str, object], rows: Iterator[str]) -> Iterator[str]:
    """One JSON object, of which a biobank's would be too large to copy."""
    yield f'{{"state":{json.dumps(state)},"rows":['
    comma = ""
    while piece := ",".join(islice(rows, ROWS_A_PIECE)):
        yield comma + piece
        comma = ","
    yield "]}"


def _refusal(error: Exception) -> tuple[dict[str, str], int]:
    match error:
        case HTTPException():
            return {"error": str(error.description)}, error.code or 500
        case ValidationError():
            return {"error": error.errors()[0]["msg"]}, 400
    return {"error": str(error)}, 409 if isinstance(error, InputError) else 500


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response
