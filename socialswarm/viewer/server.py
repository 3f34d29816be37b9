"""The live page, served on this computer."""

import json
import os
import threading
import webbrowser
from contextlib import suppress
from functools import lru_cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .. import checks
from .playback import Models
from .player import Player

HOST = "127.0.0.1"
MOST_TABS = 8  # that keep their runs; the one unused longest starts anew
FILES = {
    "/": ("page.html", "text/html"),
    "/controls.js": ("controls.js", "text/javascript"),
    "/controls.css": ("controls.css", "text/css"),
}


def serve(
    model: Models | None = None, *, port: int = 8765, open_browser: bool = True, **options: Any
) -> None:
    """Serve the live page on 127.0.0.1 until interrupted. It needs no internet.

    Parameters
    ----------
    model : SwarmModel or dict of SwarmModel, optional
        One model, or up to three by name. With none, the page has menus that make one.
    port : int
        Where to listen. 0 takes any port that is free.
    open_browser : bool
        Whether to open the page in a browser.
    **options
        `steps`, `coordinates` and `contours`, as in `page`.

    Examples
    --------
    >>> import socialswarm as ss
    >>> ss.viewer.serve(open_browser=False)  # doctest: +SKIP
    The live page is at http://127.0.0.1:8765 (Ctrl+C stops it)
    """
    port = checks.whole("port", port, 0, 65535)
    open_browser = checks.flag("open_browser", open_browser)
    player = Player(model, **options)
    try:
        server = _Server(port, player)
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise OSError(f"cannot listen on port {port} ({why}); choose another port") from None
    with server, suppress(KeyboardInterrupt):
        address = f"http://{HOST}:{server.server_port}"
        print(f"The live page is at {address} (Ctrl+C stops it)", flush=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
    server.turn.acquire()  # a step under way gives the global generators back, and none follows


class _Server(ThreadingHTTPServer):
    """Keeps a player for each browser tab, and lets one work at a time."""

    def __init__(self, port: int, player: Player) -> None:
        super().__init__((HOST, port), _Handler)
        self.player_of = lru_cache(MOST_TABS)(lambda tab: player.twin())
        self.turn = threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        if self.path in FILES:
            name, kind = FILES[self.path]
            self._reply(Path(__file__).with_name(name).read_bytes(), kind)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        # Another site's page cannot send JSON here, nor get round that by taking this address.
        host = self.headers.get("Host", "").partition(":")[0]
        if host not in (HOST, "localhost") or self.headers.get_content_type() != "application/json":
            return self.send_error(HTTPStatus.FORBIDDEN)
        try:
            request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            return self.send_error(HTTPStatus.BAD_REQUEST)
        with self.server.turn:
            frame = self.server.player_of(self.path).answer(request)
        self._reply(json.dumps(frame).encode(), "application/json")

    def _reply(self, body: bytes, kind: str) -> None:
        with suppress(ConnectionError):  # the tab was closed
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet."""
