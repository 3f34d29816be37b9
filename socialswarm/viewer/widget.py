"""A player's controls as a Jupyter widget."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from .player import Player

try:
    import traitlets
    from anywidget import AnyWidget
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'these controls need anywidget. In the project\'s folder: pip install ".[view]"',
        name=error.name,
    ) from None


class Controls(AnyWidget):
    """Passes the browser's requests to a player, and its frames back."""

    _esm = Path(__file__).with_name("controls.js").read_text("utf-8")
    _css = Path(__file__).with_name("controls.css").read_text("utf-8")
    frame = traitlets.Dict().tag(sync=True)

    def __init__(self, player: Player) -> None:
        super().__init__(frame=player.frame())
        self.player, self._cells = player, None
        with suppress(RuntimeError):  # outside a kernel
            self._cells = asyncio.get_running_loop()
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        # A kernel may take messages in a second thread. Steps must wait for any running cell,
        # because they borrow the global random generators.
        if self._cells is None:
            self._answer(message)
        else:
            self._cells.call_soon_threadsafe(self._answer, message)

    def _answer(self, message: dict[str, Any]) -> None:
        self.frame = self.player.answer(message["request"]) | {"id": message["id"]}
