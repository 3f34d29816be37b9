"""Runs groups of learners on a family of landscapes, and keeps their curves."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import estimates
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import socialswarm as ss

SEED, STEPS = 1, 200
CHECKPOINTS = [0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 70, 100, 140, 200]
Group = tuple[str, str]  # how its members learn, and their network


@dataclass
class Runs:
    """All groups meet the same landscapes from the same starts, so their runs are paired."""

    family: ss.ProblemFamily
    landscapes: int
    folder: Path
    jobs: int
    evaluations: int | None = None  # the budget, in place of STEPS
    curves: dict[tuple[str, Group], pd.DataFrame] = field(default_factory=dict, init=False)

    def study(self, name: str, groups: dict[Group, Any], **more: Any) -> ss.Results:
        """Run the trials that the folder `name` lacks, and give the results."""
        named = {" on ".join(group): swarm for group, swarm in groups.items()}
        more |= {"evaluations": self.evaluations} if self.evaluations else {"iterations": STEPS}
        study = ss.Study(
            named, [self.family], self.landscapes, seed=SEED, graph_measures=False, **more
        )
        print(f"{self.folder / name}: {len(study):,} trials", flush=True)
        return study.run(self.folder / name, jobs=self.jobs)

    def add(self, name: str, groups: dict[Group, Any]) -> None:
        """Run some groups, and keep each one's "mean_value", "distinct" and "best" over time."""
        tracks = ["mean_value", "distinct"]
        checkpoints = [self.evaluations] if self.evaluations else CHECKPOINTS
        results = self.study(name, groups, track=tracks, checkpoints=checkpoints)
        for track in [*tracks, None]:
            curves = results.curves_by(track=track)
            self.curves |= {(track or "best", g): curves[" on ".join(g)] for g in groups}

    def at(self, group: Group, measure: str = "mean_value", step: int | None = None) -> np.ndarray:
        """A value for each landscape; by default that at the end."""
        curves = self.curves[measure, group]
        return curves[curves.columns[-1] if step is None else step].to_numpy()

    def lead(self, one: Group, other: Group, *what: Any) -> estimates.Estimate:
        """How far one group is above another, in the measure and step that `at` takes."""
        return estimates.mean(self.at(one, *what) - self.at(other, *what))

    def draw(self, ax: Axes, groups: dict[str, Group], measure: str = "mean_value") -> None:
        """Draw the groups' mean curves under their labels, with 95% bands."""
        for label, group in groups.items():
            curves = self.curves[measure, group]
            middle, low, high = np.transpose([estimates.mean(curves[step]) for step in curves])
            ax.plot(curves.columns, middle, label=label)
            ax.fill_between(curves.columns, low, high, alpha=0.2, linewidth=0)
        ax.set(xlabel="step", xlim=(0, STEPS))
        ax.set_xscale("function", functions=(np.log1p, np.expm1))
        ticks = [0, 1, 2, 5, 10, 20, 50, STEPS]
        ax.set_xticks(ticks, map(str, ticks))
