"""Ways to watch a run: a picture, a stepper, an animation and a live page.

None of them changes the model that it is given.
"""

from .animation import animate
from .explorer import Explorer, explore
from .live import page, serve
from .playback import picture
from .stepper import Stepper

__all__ = ["Explorer", "Stepper", "animate", "explore", "page", "picture", "serve"]
