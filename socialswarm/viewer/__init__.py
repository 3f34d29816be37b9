"""Ways to watch a run: a picture, a stepper, an animation, a live page and an explorer.

None of them changes the model that it is given.
"""

from .animation import animate
from .display import picture
from .explorer import Explorer, explore
from .server import serve
from .stepper import Stepper, page

__all__ = ["Explorer", "Stepper", "animate", "explore", "page", "picture", "serve"]
