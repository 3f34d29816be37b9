"""Which names are public. The site's API reference and the test of docstrings both read this."""

import inspect
from functools import cached_property

import socialswarm as ss

# Members that other parts of the package call, and users do not. They may change in any release.
INTERNAL = {
    "AdaptiveRandom": "redraw",
    "Event": "apply check labels settings step",
    "Family": "adopt make members same",
    "GeneticAlgorithm": "check check_budget kind own_code rates",
    "Optimizer": "check check_budget kind own_code",
    "Problem": "cost costs data formula point put_x0",
    "Recording": "adjacency_at blocks costs first_heard found_in graphs_during guides ids moves_in "
    "voices_of without_last",
    "Rule": "built_in check for_problem",
    "Schedule": "first_graph",
    "Swarm": "amounts attentions check check_budget check_graph effects everyone_hears_the_best "
    "keeps_offers kind many_voices own_code role rules",
    "SwarmModel": "discover draws edge_draws evaluate hear next_step",
    "VectorRule": "checked_move first_state",
}

# Classes that users are given and never call, so their constructors need no description.
GIVEN = {
    "CausalSpread",
    "Difference",
    "Explorer",
    "PaperTable",
    "Particle",
    "Result",
    "Results",
    "Situation",
    "Trace",
}


def public_names(module=ss):
    """Give everything in the `__all__` of the package and of its modules, by its shortest name."""
    listed = {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    names = {name: it for name, it in listed.items() if not inspect.ismodule(it)}
    for inner in filter(inspect.ismodule, listed.values()):
        known = set(map(id, names.values()))
        names |= {name: it for name, it in public_names(inner).items() if id(it) not in known}
    return names


def public_members(cls):
    """Give a class's public methods and properties, less those that a public base describes."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("socialswarm")]
    members = {
        name
        for base in ours
        for name, it in vars(base).items()
        if inspect.isroutine(it) or isinstance(it, property | cached_property)
    }
    for base in ours:
        members -= set(INTERNAL.get(base.__name__, "").split())
        if base is not cls and base.__name__ in ss.__all__:
            members -= set(dir(base))
    return sorted(name for name in members if not name.startswith("_"))
