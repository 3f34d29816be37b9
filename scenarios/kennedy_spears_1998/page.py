"""The report, section by section."""

from collections.abc import Sequence

import socialswarm as ss

from . import claims, drawings, published, tables
from .design import GAS, READINGS, SEED, SUGGESTIONS, swarm_name
from .runs import Runs
from .suggestions import of_the_suggestions
from .verdicts import verdicts


def report(swept: Runs, settings: Sequence[tuple[str, float]], tried: Runs) -> ss.Report:
    """`swept` holds the GAs and a swarm for each of the settings; `tried` the suggestions."""
    page = ss.Report("Kennedy and Spears 1998: the binary swarm and three GAs")
    readings = {name: tables.with_swarm(swept, *how) for name, how in READINGS.items()}
    page.text(
        "Three genetic algorithms (GA_c: crossover only, GA_m: mutation only, GA: both) and the "
        f"binary particle swarm (PS) each ran once on {swept.table['trial'].nunique()} random "
        f"problems for each number of peaks P and of bits L, from seed {SEED}. The paper names no "
        "neighborhood, and both readings here use a ring: “as printed” with its Vmax of 2, and "
        "“as it fits” with 4. Brackets and bands are 95% intervals."
    )
    _curves(page, swept)
    _verdicts(page, readings)
    _statistics(page, readings)
    _sweep(page, swept, settings)
    _suggestions(page, tried)
    return page


def _curves(page: ss.Report, swept: Runs) -> None:
    swarms = {swarm_name(*how): f"PS {name}" for name, how in READINGS.items()}
    runs = swept.only({name: name for name in GAS} | swarms)
    page.heading("Figures 1 to 4")
    page.figure(
        "figures-1-to-4",
        drawings.figures_1_to_4(runs),
        "Mean best-so-far fitness in the four cells. L = 20 is shown up to 6,000 evaluations.",
    )
    page.table(
        "outcomes",
        tables.outcomes(runs, ["L", "P", "algorithm"]),
        "In the mean evaluations to the optimum, a failure counts as 20,000. Area is the mean of "
        "the best-so-far fitness at 1,000, 2,000, … 20,000 evaluations.",
    )


def _verdicts(page: ss.Report, readings: dict[str, Runs]) -> None:
    table = verdicts({name: claims.of_the_paper(runs) for name, runs in readings.items()})
    page.heading("The paper's claims")
    page.text(
        "A claim holds if its whole interval meets the test, does not hold if none of it does, and "
        "otherwise we cannot tell. Intervals of shares are Clopper and Pearson's; the others come "
        "from the jackknife over problems. “Every run” is read as over 95% of runs, and “almost "
        "never” as under 20%. Where a claim covers several cells or rivals, the least favorable "
        "one decides."
    )
    for name in readings:
        counts = ", ".join(f"{verdict} {n}" for verdict, n in table[name].value_counts().items())
        page.text(f"Of {len(table)} claims, {name}: {counts}.")
    page.table("verdicts", table)


def _statistics(page: ss.Report, readings: dict[str, Runs]) -> None:
    page.heading("Repeated-measures MANOVA")
    page.table(
        "manova",
        tables.manova(readings),
        "Rao's F for Wilks' lambda on the 20 differences of the 21 measurements. The intervals "
        "show our sampling error; the published values have as much again.",
    )
    page.heading("The appendix: F over time")
    f = {name: runs.f_estimate(lambda r: r.f_over_time) for name, runs in readings.items()}
    page.figure(
        "f-over-time",
        drawings.f_over_time(f),
        "Each effect's F at each measurement, on a square-root scale.",
    )
    effects = published.APPENDIX.columns
    for name in reversed(f):
        for part, some in {"Main effects": effects[:3], "Interactions": effects[3:]}.items():
            caption = f"{part}, with the swarm {name}."
            page.table(f"appendix {name}, {part}", tables.appendix(f[name], some), caption)
    page.text("Algorithm × P at 12,000 is printed as 49.73; the last column shows it is 19.73.")


def _sweep(page: ss.Report, swept: Runs, settings: Sequence[tuple[str, float]]) -> None:
    table = tables.sweep(swept, settings)
    page.heading("Why two readings: Vmax and neighborhood")
    page.text(
        "No bit is ever surer than 1 / (1 + exp(−Vmax)). At Vmax 2 that is 0.881, so even a "
        "particle that knows a 100-bit peak draws it once in 325,000 tries, and a run has 20,000. "
        "At Vmax 4 it draws it once in 6."
    )
    page.figure(
        "sweep",
        drawings.sweep(table, tables.SWEEP_MARKS),
        "The share of runs at L = 100 that find the optimum, and the appendix's F with that swarm "
        "as PS. F at 2,000 is too high where the swarm starts too fast, and F at 20,000 where it "
        "ends too low. All points share the same GA runs.",
    )
    page.table("sweep", table, "The shares and the final fitness are at L = 100, over both P.")


def _suggestions(page: ss.Report, tried: Runs) -> None:
    page.heading("The paper's closing suggestions")
    page.text(
        "Each changes GA_m, and runs at L = 100 on both P. “falling” takes the mutation rate from "
        "0.001 to 0.0001 over the run; “shift” also raises the crossover rate from 0 to 0.6. No "
        "swarm takes part, so the verdicts are the same under both readings."
    )
    page.table("suggestion verdicts", verdicts({"verdict": of_the_suggestions(tried)}))
    panels = {
        "mutation rates": ["GA_m", "1/L", "0.02/L", "falling"],
        "elitism": ["GA_m", *(name for name in SUGGESTIONS if "elite" in name)],
        "from mutation to crossover": [*GAS, "shift"],
    }
    page.figure("suggestions", drawings.suggestions(tried, panels), "Over both P, at L = 100.")
    page.table("suggestion outcomes", tables.outcomes(tried, ["algorithm"]))
