"""The live page's menus, and the models that a set of choices describes."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import networkx as nx

from .. import problems, topologies
from ..agents import SwarmModel
from ..swarm import Imitation, Rule, Swarm, rules

Choices = dict[str, str]

NONE, SAME, ALL = "none", "the same", "all"
PROBLEMS: dict[str, Callable[[], problems.Problem]] = {
    **{
        f"{make.__name__}, {d}-D": partial(make, d)
        for d in (2, 30)
        for make in (problems.sphere, problems.rastrigin, problems.griewank, problems.rosenbrock)
    },
    "schaffer f6, 2-D": problems.schaffer_f6,
    "ackley, 2-D": partial(problems.ackley, 2),
    "schwefel, 2-D": partial(problems.schwefel, 2),
    **{f"20 peaks, {bits} bits": partial(problems.peaks, bits, 20, seed=1) for bits in (20, 100)},
    **{f"NK, 15 bits, K = {k}": partial(problems.nk, 15, k, seed=1) for k in (0, 7)},
}
RULES: dict[str, Rule] = {name: make() for name, make in rules.RULES.items()}
RULES["Imitation, most common"] = Imitation("common")


class Menu(NamedTuple):
    """A menu on the page. One with no options is a box to type in."""

    label: str
    hint: str
    default: str
    options: list[str]


MENUS = {
    "network": Menu("Network", "Who can hear whom", "ring", list(topologies.NAMED)),
    "beside": Menu(
        "Beside it", "A second network, from the same start", NONE, [NONE, *topologies.NAMED]
    ),
    "particles": Menu(
        "Particles", "The size of the swarm", "20", ["5", "9", "12", "20", "30", "50", "100", "200"]
    ),
    "problem": Menu("Problem", "What the swarm searches", "rastrigin, 2-D", list(PROBLEMS)),
    "rule": Menu("Rule", "How a particle moves", "Constriction", list(RULES)),
    "seed": Menu("Seed", "The same seed gives the same run", "1", []),
    "role": Menu("Rule of particle 0", "Another rule for one particle", SAME, [SAME, *RULES]),
    "delay": Menu("Delay", "The steps by which news is late", "0", ["0", "1", "3", "10"]),
    "link_failure": Menu(
        "Link failure", "The chance that a link fails in a step", "0", ["0", "0.1", "0.3", "0.7"]
    ),
    "noise": Menu("Noise", "How much a position heard is blurred", "0", ["0", "0.01", "0.1"]),
    "attention": Menu(
        "Attention", "How many neighbors a particle hears in a step", ALL, [ALL, "1", "2", "3"]
    ),
}
DEFAULTS = {name: menu.default for name, menu in MENUS.items()}
FOR_BITS = {"problem": "NK, 15 bits, K = 7", "rule": "Binary"}


def choose(choices: Choices, name: str, value: str) -> Choices:
    """Change one choice, and any that must follow: rules for bits go with problems of bits."""
    choices = choices | {name: value}
    on_bits = {
        "problem": PROBLEMS[choices["problem"]]().bits is not None,
        **{menu: RULES[choices[menu]].binary for menu in ("rule", "role") if choices[menu] != SAME},
    }
    bits = on_bits.get(name, on_bits["problem"])
    fitting = DEFAULTS | (FOR_BITS if bits else {})
    return choices | {menu: fitting[menu] for menu in on_bits if on_bits[menu] != bits}


def models(choices: Choices) -> dict[str, SwarmModel]:
    """Make a model for each network chosen. Errors use the menus' own words."""
    seed = choices["seed"].strip()
    if not (seed.isdecimal() and len(seed) <= 18):
        raise ValueError(f"Seed must be a whole number of up to 18 digits, not “{seed}”.")
    settings: dict[str, Any] = {
        "delay": int(choices["delay"]),
        "link_failure": float(choices["link_failure"]),
        "noise": float(choices["noise"]),
        "attention": None if choices["attention"] == ALL else int(choices["attention"]),
        "roles": None if choices["role"] == SAME else {0: RULES[choices["role"]]},
    }
    problem, rule = PROBLEMS[choices["problem"]](), RULES[choices["rule"]]
    return {
        name: SwarmModel(
            Swarm(_network(name, choices["particles"]), rule, **settings), problem, int(seed)
        )
        for name in (choices["network"], choices["beside"])
        if name != NONE
    }


def _network(name: str, particles: str) -> nx.Graph:
    def make(size: str) -> nx.Graph | None:
        try:
            return topologies.NAMED[name](int(size))
        except ValueError:
            return None

    if (graph := make(particles)) is None:
        sizes = [size for size in MENUS["particles"].options if make(size) is not None]
        raise ValueError(
            f"There is no {name} network of {particles} particles. "
            f"Set Particles to one of {', '.join(sizes)}."
        )
    return graph
