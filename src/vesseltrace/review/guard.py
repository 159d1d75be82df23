"""Who may talk to the server: the holder of the link, from the page itself."""

import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.exceptions import Forbidden
from werkzeug.utils import redirect

# With any port, since a tunnel's end may have another than ours.
LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")


class Guard:
    """Puts an application under a secret path.

    A cookie would not do: browsers send it to every port of a host, and so to other users' servers.
    """

    def __init__(self, application: WSGIApplication) -> None:
        self.application = application
        self.key = secrets.token_urlsafe(24)
        self._ticket: str | None = None

    def ticket(self) -> str:
        """A path that leads to the key once. Other users can read a browser's command line."""
        self._ticket = secrets.token_urlsafe(24)
        return self._ticket

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if answer := self._turn_away(Request(environ)):
            return answer(environ, start)
        environ["SCRIPT_NAME"] = f"/{self.key}"
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(environ["SCRIPT_NAME"])
        return self.application(environ, start)

    def _turn_away(self, request: Request) -> Response | Forbidden | None:
        host, secret = request.headers.get("Host", ""), request.path.split("/")[1]
        if not _is_local(host):
            return Forbidden("Open this page as 127.0.0.1 or localhost.")
        if not _is_own(request, origin=f"http://{host}"):
            return Forbidden("Other sites may not use this page.")
        if self._ticket and _same(secret, self._ticket):
            self._ticket = None
            return redirect(f"/{self.key}/")
        if not _same(secret, self.key):
            return Forbidden("Open the whole link that vesseltrace review printed this time.")
        return None


def _is_local(host: str) -> bool:
    try:
        return "@" not in host and urlsplit(f"//{host}").hostname in LOCAL_HOSTS
    except ValueError:
        return False


def _is_own(request: Request, origin: str) -> bool:
    """Another site may link to the page, and do nothing else."""
    headers = request.headers
    follows_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    from_here = headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    return headers.get("Origin", origin) == origin and (from_here or follows_link)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
