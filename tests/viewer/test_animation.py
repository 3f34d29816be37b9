import numpy as np
import pytest
from PIL import Image, ImageSequence

import socialswarm as ss


def frames(path):
    with Image.open(path) as gif:
        return [
            (np.asarray(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]


def test_two_topologies_on_one_seed_start_alike_and_part(make, tmp_path):
    models = {"ring": make(ss.topologies.ring(9)), "star": make(ss.topologies.star(9))}
    images, durations = zip(
        *frames(ss.viewer.animate(models, tmp_path / "a.gif", 3, fps=5)), strict=True
    )
    assert durations == (200, 200, 200, 1700)
    assert [model.iteration for model in models.values()] == [0, 0]

    def unlike(image):
        """How many pixels differ between the two landscapes."""
        left, right = (image[355:550, x : x + 195].astype(int) for x in (70, 360))
        return np.count_nonzero(abs(left - right).max(axis=2) > 60)

    assert unlike(images[0]) == 0
    assert unlike(images[-1]) > 100


def test_bits_and_a_budget_that_ends_early(make, tmp_path):
    problem = ss.problems.peaks(50, 2, seed=1)
    model = make(problem=problem, rule=ss.Binary(), evaluations=15)
    assert len(frames(ss.viewer.animate(model, tmp_path / "bits.gif", 10))) == 3


def test_refusals_write_nothing(make, tmp_path):
    gif = tmp_path / "a.gif"
    for arguments, error, message in [
        ((make(), tmp_path / "a.mp4"), ValueError, "end in .gif"),
        ((make(), tmp_path / "no" / "a.gif"), FileNotFoundError, "folder that exists"),
        ((make(), gif, 10**6), ValueError, "at most 1,000"),
        (({}, gif), ValueError, "number of models"),
        (([make()], gif), TypeError, "SwarmModel"),
        (({1: make(), 2: make(steps=1)}, gif), ValueError, "at iteration 1"),
        (({1: make(), 2: make(problem=ss.problems.ackley(2))}, gif), ValueError, "ackley"),
    ]:
        with pytest.raises(error, match=message):
            ss.viewer.animate(*arguments)
    assert not list(tmp_path.iterdir())
