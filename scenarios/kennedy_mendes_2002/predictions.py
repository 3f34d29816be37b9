"""Models fitted on one part of the survey, and judged on the graphs and functions held out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

import socialswarm as ss

from .scores import NAMES
from .survey import EVERY_DIGIT, FLOW_MEASURES, GRAPH_MEASURES, UNSEEN, Survey

MEASURES = GRAPH_MEASURES + FLOW_MEASURES
MODELS = {
    "k alone": ["k"],
    "graph measures": GRAPH_MEASURES,
    "flow measures": FLOW_MEASURES,
    "both": MEASURES,
}
SEEN, NOT_SEEN = "the paper's five", "the four unseen"
OUTCOMES = {SEEN: NAMES, NOT_SEEN: [function.name for function in UNSEEN]}
OUTCOMES |= {name: [name] for name in [EVERY_DIGIT, *NAMES, *OUTCOMES[NOT_SEEN]]}


@dataclass(frozen=True)
class Predictions:
    """Every interval comes from drawing the held-out graphs again, with the model fixed."""

    survey: Survey
    resamples: int

    @cached_property
    def fitting(self) -> pd.DataFrame:
        outcomes = self.survey.fitting
        return outcomes.assign(**{SEEN: outcomes[NAMES].mean(axis=1)}).join(self.survey.measures)

    @cached_property
    def testing(self) -> pd.DataFrame:
        means = {name: self.repeats(name).mean(axis=1) for name in OUTCOMES}
        return pd.DataFrame(means).join(self.survey.measures)

    def repeats(self, outcome: str) -> pd.DataFrame:
        """A row a held-out graph, and a column for each independent measurement of it."""
        return self.survey.testing[OUTCOMES[outcome]].mean(axis=1).unstack("trial")

    def predict(self, features: list[str], outcome: str = SEEN) -> pd.Series:
        return ss.studies.Predictor(self.fitting, features, outcome).predict(self.testing)

    def most_promising(self, count: int) -> pd.Index:
        """The graphs of the fitted part that the fullest model expects most of."""
        model = ss.studies.Predictor(self.fitting, MEASURES, SEEN)
        return model.predict(self.fitting).nsmallest(count).index

    @cached_property
    def best_measure(self) -> str:
        """The one that predicts best alone. It is chosen without the held-out graphs."""
        table = self.fitting
        errors = {
            m: (ss.studies.cross_validate(table, m, SEEN) - table[SEEN]).var() for m in MEASURES
        }
        return min(errors, key=errors.get)

    @cached_property
    def models(self) -> pd.DataFrame:
        """Each set of measures; and all of them where a graph's whole family was not fitted on."""
        predicted = {name: self.predict(features) for name, features in MODELS.items()}
        predicted["both, family held out"] = pd.concat(
            ss.studies.Predictor(
                self.fitting[self.fitting["family"] != family], MEASURES, SEEN
            ).predict(rows)
            for family, rows in self.testing.groupby("family")
        )
        gains = [
            ("graph measures", "k alone"),
            ("both", "graph measures"),
            ("both", "flow measures"),
        ]
        return self._judge(predicted, SEEN, gains)

    @cached_property
    def measures(self) -> pd.DataFrame:
        """Each measure alone, and what it adds to k."""
        others = [name for name in MEASURES if name != "k"]
        predicted = {name: self.predict([name]) for name in MEASURES}
        predicted |= {f"k and {name}": self.predict(["k", name]) for name in others}
        judged = self._judge(predicted, SEEN, [(f"k and {name}", "k") for name in others])
        gains = judged.loc[[f"k and {name} over k" for name in others]].set_axis(others)
        gains = gains.filter(like="R²").rename(columns=lambda c: c.replace("R²", "R² added to k"))
        return judged.loc[MEASURES].filter(like="R²").join(gains).sort_values("R²", ascending=False)

    @cached_property
    def functions(self) -> pd.DataFrame:
        """For each of the paper's functions, a model of its own."""
        judged = (
            self._judge({name: self.predict(MEASURES, name)}, name)
            for name in [*NAMES, EVERY_DIGIT]
        )
        return pd.concat(judged).drop(columns=["r", "r_low", "r_high"])

    @cached_property
    def transfer(self) -> pd.DataFrame:
        """By outcome and model: how predictions for the paper's five go with each outcome."""
        predicted = {name: self.predict(features) for name, features in MODELS.items()}
        return pd.concat({name: self._judge(predicted, name) for name in OUTCOMES})

    @cached_property
    def probe_ceilings(self) -> pd.DataFrame:
        """How much of each flow measure's variation among the held-out graphs is not noise."""
        probes = self.survey.probes.unstack("trial").loc[self.testing.index]
        values = probes.to_numpy().reshape(len(probes), len(FLOW_MEASURES), -1)

        def ceilings(rows: np.ndarray) -> dict[str, float]:
            return {
                name: ss.studies.noise_ceiling(values[rows, i])
                for i, name in enumerate(FLOW_MEASURES)
            }

        return self._bootstrap(ceilings)

    def _judge(
        self, predicted: dict[str, pd.Series], outcome: str, gains: list[tuple[str, str]] = ()
    ) -> pd.DataFrame:
        """A row a prediction, and one for each gain in R² of a prediction over another."""
        repeats = self.repeats(outcome).to_numpy()
        guesses = pd.DataFrame(predicted).loc[self.testing.index].to_numpy()

        def accuracy(rows: np.ndarray) -> dict[tuple[str, str], float]:
            y, x = repeats[rows].mean(axis=1, keepdims=True), guesses[rows]
            ceiling = ss.studies.noise_ceiling(repeats[rows])
            r_squared = dict(
                zip(predicted, 1 - np.square(y - x).mean(axis=0) / y.var(), strict=True)
            )
            r = np.corrcoef(y, x, rowvar=False)[0, 1:]
            found = {(f"{a} over {b}", "R²"): r_squared[a] - r_squared[b] for a, b in gains}
            for name, correlation in zip(predicted, r, strict=True):
                share = r_squared[name] / ceiling if ceiling > 0 else np.nan
                found |= {(name, "R²"): r_squared[name], (name, "ceiling"): ceiling}
                found |= {(name, "share of ceiling"): share, (name, "r"): correlation}
            return found

        with np.errstate(divide="ignore", invalid="ignore"):  # all trials may tie
            table = self._bootstrap(accuracy).unstack()
        table.columns = [name + end.removeprefix("value") for end, name in table.columns]
        columns = [
            c + end
            for c in ("R²", "ceiling", "share of ceiling", "r")
            for end in ("", "_low", "_high")
        ]
        return table.loc[[*predicted, *(f"{a} over {b}" for a, b in gains)], columns]

    def _bootstrap(self, statistic) -> pd.DataFrame:
        rows = pd.DataFrame({"row": range(len(self.testing))})
        return ss.studies.bootstrap(
            rows, lambda t: statistic(t["row"]), resamples=self.resamples, arrays=True
        )
