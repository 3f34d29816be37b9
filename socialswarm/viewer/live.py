"""The live page, in a notebook or from a server on this computer."""

import os
import socket
import warnings
import webbrowser
from typing import Any

from .. import checks
from ..agents import SwarmModel
from .extras import require

HOST = "127.0.0.1"


def page(model: SwarmModel | None = None, **options: Any) -> Any:
    """The live page as a widget for a notebook.

    With a model, it steps a fork, and Reset goes back to the model as it is now. With none, it has
    menus for the topology, problem, rule and seed. `options` are `coordinates` and `contours`.
    """
    require("view", "The live page")
    from .components import Embedded, source

    return Embedded.widget(start=source(model, options))  # type: ignore[attr-defined]


def serve(
    model: SwarmModel | None = None, *, port: int = 8765, open_browser: bool = True, **options: Any
) -> None:
    """Serve `page(model)` on 127.0.0.1 until interrupted. Port 0 takes any that is free.

    All that the page loads comes from installed packages, and Solara's telemetry is off.
    """
    port = checks.whole("port", port, 0, 65535)
    open_browser = checks.flag("open_browser", open_browser)
    require("view", "The live page")
    import IPython
    import uvicorn

    if hasattr(IPython.get_ipython(), "kernel"):
        raise RuntimeError("serve is for scripts; in a notebook, show ss.viewer.page(model)")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise OSError(f"cannot listen on port {port} ({why}); choose another port") from None
    with listener, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Cookies with samesite=none")  # it falls back to "lax"
        app = _application(model, options)
        address = f"http://{HOST}:{listener.getsockname()[1]}"
        print(f"The live page is at {address} (Ctrl+C stops it)", flush=True)
        if open_browser:
            webbrowser.open(address)
        try:
            uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
        except KeyboardInterrupt:
            return


def _application(model: SwarmModel | None, options: dict[str, Any]) -> Any:
    import solara.server.settings as settings
    import solara.settings

    settings.telemetry.mixpanel_enable = False
    settings.main.mode, settings.theme.show_banner = "production", False
    solara.settings.assets.proxy = True

    import solara.server.app
    import solara.server.starlette as server
    from starlette.applications import Starlette
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.routing import Mount
    from starlette.staticfiles import StaticFiles

    from . import components

    components.served = components.Page(components.source(model, options))
    solara.server.app.apps["__default__"] = solara.server.app.AppScript(
        f"{components.__name__}:served"
    )
    # Solara's own route would download a file that is not installed.
    installed = Mount("/_solara/cdn", StaticFiles(directory=settings.assets.proxy_cache_dir))
    local = Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    return Starlette(
        routes=[installed, *server.routes],
        middleware=[local, *server.middleware],
        lifespan=server.lifespan,
    )
