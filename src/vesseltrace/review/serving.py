"""Starting and stopping the server."""

import logging
import threading
import webbrowser
from pathlib import Path

from waitress import create_server

from vesseltrace.errors import InputError
from vesseltrace.review.guard import Guard
from vesseltrace.review.routes import Routes
from vesseltrace.review.upkeep import Upkeep
from vesseltrace.study.listing import Listing
from vesseltrace.study.study import open_study

HOST = "127.0.0.1"
THREADS = 8  # a browser opens six connections
MAX_REQUEST_BYTES = 100_000  # a correction takes a few hundred
# Waitress would put a larger answer, such as a photograph, in a temporary file.
IN_MEMORY_BYTES = 1_000_000_000
UNSENT_BYTES = 2**20  # beyond these, an answer in pieces waits for the browser


def serve(folder: Path, port: int, open_browser: bool) -> None:
    """Print the link, and serve the study until an interrupt."""
    study = open_study(folder)
    upkeep = Upkeep(study, Listing(study.path))
    guard = Guard(Routes(upkeep).application())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a busy moment is no news
    try:
        server = create_server(
            guard,
            host=HOST,
            port=port,
            threads=THREADS,
            max_request_body_size=MAX_REQUEST_BYTES,
            outbuf_overflow=IN_MEMORY_BYTES,
            outbuf_high_watermark=UNSENT_BYTES,
        )
    except OSError as error:
        raise InputError(f"port {port}: {error.strerror}; --port 0 picks a free one") from None
    address = f"http://{HOST}:{server.effective_port}"
    upkeep.start()
    try:
        print(f"Review at {address}/{guard.key}/")
        print("Whoever has this link can see and correct the study. Ctrl+C stops.", flush=True)
        if open_browser:
            link = f"{address}/{guard.ticket()}"
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        server.run()  # returns on an interrupt
    finally:
        server.close()
        upkeep.stop()
