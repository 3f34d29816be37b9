"""What each column of a study's report means, in the words shown under its table."""

_TIME = (
    "The median number of {} to meet the criterion. It is ∞ if half the trials or more never "
    "did. Lower is better."
)
_EXPECTED = (
    "The mean number of {} to meet the criterion, if every failure is followed by a restart. "
    "It is ∞ if no trial met it. Lower is better."
)

RANKING = {
    "rank": "Its place by wins; 1 is best. The brackets hold the places that it could truly have.",
    "wins": "How many of the other algorithms it beats: its trials end better than theirs more "
    "often than not. A draw counts half.",
    "effect": "The chance that its trial ends better than another algorithm's on the same "
    "problem. 0.5 is even, and higher is better.",
    "share_first": "How often it comes first when the trials are resampled at random. 1 is always.",
}
COMPARISONS = {
    "effect": "The chance that a trial of the first ends better than one of the second on the "
    "same problem. 0.5 is even.",
    "p_value": "How often chance alone would give so large a difference.",
    "p_holm": "The p-value, corrected for the number of tests in this table (Holm's method).",
    "better": "The winner, where the corrected p-value is under 0.05.",
}
OUTCOMES = {
    "n": "The number of trials.",
    "median_best_value": "The middle one of the trials' best values at the end of the budget.",
    "versus_leader": "Whether it ends better or worse than the overall leader on this problem, by "
    "a test on the trials' ranks. Unclear means that the difference could be chance.",
    "p_holm": "How often chance alone would give so large a difference, corrected for the number "
    "of tests (Holm's method). Under 0.05 counts as clear.",
    "no_value": "Trials that never found a finite value. They count as the worst.",
    "proportion": "The share of trials that met the criterion. Higher is better.",
    **{f"median_{unit}": _TIME.format(unit) for unit in ("iterations", "evaluations")},
    **{f"expected_{unit}": _EXPECTED.format(unit) for unit in ("iterations", "evaluations")},
}
MISSING = {
    "planned": "The trials that the study asks for.",
    "finished": "Those that have a result.",
    "failed": "Those that raised an error.",
}
GRAPHS = {
    "particles": "The number of nodes, one particle on each.",
    "edges": "The number of links.",
    "k": "The mean number of neighbors that a particle hears.",
    "sdk": "The standard deviation of that number. It is 0 if all have as many, and large if "
    "there are hubs.",
    "C": "Clustering: how many neighbors two linked particles have in common, on average.",
    "sdC": "The standard deviation of the particles' clustering.",
    "mean_path_length": "The mean number of links on the shortest path between two particles. It "
    "is ∞ if some cannot reach each other.",
    "diameter": "The longest of those shortest paths.",
    "algebraic_connectivity": "How hard the network is to cut in two: the second eigenvalue of "
    "its Laplacian. It is 0 if the network is already in pieces.",
}
INFLUENCE = {
    "ancestry_share": "Its share of the credit for the final best: the part of that best's "
    "ancestry that it discovered.",
    "discovery_share": "Of the discoveries that particles made by following another, the share "
    "that followed it.",
    "share": "Its share of all following, whether or not that led to a discovery.",
    "discoveries_guided": "The discoveries that others made by following it.",
    "followed": "How often another particle followed it.",
    "followed_self": "How often it followed its own best.",
    "degree": "The number of particles that can hear it.",
    "closeness": "How near it is to the others in the network. Higher is more central.",
}
FLOW = {
    "spread_speed": "How fast the discoveries behind the final best reached the other particles: "
    "the mean of 1 / delay. 1 is at once, and 0 is never.",
    "catch_up_speed": "How fast the others became as good as each new best of the swarm, by any "
    "means, on the same scale.",
    "influence_gini": "How unequally the particles were followed: 0 if all alike, and near 1 if "
    "only one was.",
    "unused_edge_share": "The share of links along which nobody ever followed a neighbor.",
    "leader_changes": "How often the swarm's best passed from one particle to another.",
    "interaction_diversity": "How well the network of who followed whom holds together as its "
    "least used links are dropped, from 0 to 1 (Oliveira and others, 2016).",
    "final_diversity": "The particles' mean distance from their center at the end. Near 0, the "
    "swarm has converged.",
}
