"""Runs as GIF files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .. import checks
from ..agents import SwarmModel
from . import display
from .drawing.picture import reduced
from .drawing.style import Scale
from .playback import Playback, checked

MOST_MODELS, MOST_STEPS = 4, 1000


def animate(
    models: SwarmModel | Mapping[Any, SwarmModel],
    path: str | os.PathLike[str],
    steps: int = 40,
    *,
    fps: float = 3,
    coordinates: tuple[int, int] | None = None,
    contours: bool = True,
) -> Path:
    """Save the next steps of a model as a GIF, a frame a step. The model stays where it is.

    Args:
        models: One, or up to four by name to show side by side, on one problem. Give them one
            seed, and swarms of one size start alike and draw the same random numbers.
        path: The file to write, which ends in .gif.
        fps: Frames a second. The last frame is held for a while.
        coordinates: As in `picture`, and so is `contours`.
    """
    named = models if isinstance(models, Mapping) else {display.title(checked(models)): models}
    path, fps = Path(path), checks.number("fps", fps, 0.1, 50)
    steps = checks.whole("steps", steps, 1, MOST_STEPS)
    checks.whole("the number of models", len(named), 1, MOST_MODELS)
    if path.suffix.lower() != ".gif":
        raise ValueError(f"path must end in .gif; got {str(path)!r}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"path must be in a folder that exists; got {str(path)!r}")
    runs = [Playback(model, steps) for model in named.values()]
    starts = [f"{run.model.problem!r} at iteration {run.first}" for run in runs]
    if len(set(starts)) > 1:
        raise ValueError(f"models side by side must share a problem and an iteration; got {starts}")
    picture = display.picture(named, coordinates=coordinates, contours=contours)

    first, last = runs[0].first, max(run.reach(run.last) for run in runs)
    curves = [display.curve(run.model) for run in runs]
    values = np.concatenate([now.best_values for run in runs for now in run.snapshots])
    scale = Scale(values, runs[0].model.problem.maximize)  # so a color means one value throughout

    def frame(t: int) -> Image.Image:
        return picture.draw([run.snapshot(t) for run in runs], curves, scale=scale)

    # With one palette for all frames, the file holds only what changes between them.
    samples = np.vstack([np.asarray(frame(t)) for t in (first, min(first + 2, last), last)])
    palette = reduced(Image.fromarray(samples), 96)
    opening, *rest = (
        frame(t).quantize(palette=palette, dither=Image.Dither.NONE) for t in range(first, last + 1)
    )
    durations = [1000 / fps] * len(rest) + [1000 / fps + 1500]
    opening.save(
        path,
        save_all=True,
        append_images=rest,
        duration=durations if rest else durations[0],
        loop=0,
    )
    return path
