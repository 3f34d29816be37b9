"""Runs as GIF files."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from .. import checks
from . import display
from .drawing.picture import reduced
from .drawing.style import Scale
from .playback import Models, side_by_side

MOST_MODELS, MOST_STEPS = 4, 1000


def animate(
    models: Models,
    path: str | os.PathLike[str],
    steps: int = 40,
    *,
    fps: float = 3,
    coordinates: tuple[int, int] | None = None,
    contours: bool = True,
) -> Path:
    """Save the next steps of a model as a GIF, a frame a step. The model stays where it is.

    Parameters
    ----------
    models : SwarmModel or dict of SwarmModel
        One model, or up to four by name to show side by side, on one problem. Give them one seed,
        and swarms of one size start alike and draw the same random numbers.
    path : str or path
        The file to write, which ends in .gif.
    steps : int
        How many steps to take, up to 1,000.
    fps : float
        Frames a second. The last frame is held for a while.
    coordinates : (int, int), optional
        The two coordinates to show. By default, the first two that are not fixed.
    contours : bool
        False leaves the landscape blank.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Examples
    --------
    >>> import socialswarm as ss, tempfile
    >>> model = ss.SwarmModel(ss.Swarm(ss.topologies.ring(5)), ss.problems.sphere(2), seed=1)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ss.viewer.animate(model, f"{folder}/ring.gif", steps=2).name
    'ring.gif'
    """
    path, fps = Path(path), checks.number("fps", fps, 0.1, 50)
    steps = checks.whole("steps", steps, 1, MOST_STEPS)
    if path.suffix.lower() != ".gif":
        raise ValueError(f"path must end in .gif; got {str(path)!r}")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"path must be in a folder that exists; got {str(path)!r}")
    named = side_by_side(models, steps, MOST_MODELS)
    runs, copies = list(named.values()), {name: run.model for name, run in named.items()}
    picture = display.blank(copies, coordinates=coordinates, contours=contours)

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
