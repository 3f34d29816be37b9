import functools

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import socialswarm as ss

GRAPHS = {"ring": ss.Swarm(nx.cycle_graph(6)), "star": ss.Swarm(nx.star_graph(5))}
SPHERE, F6 = ss.problems.sphere(3), ss.problems.schaffer_f6()


def study(algorithms=GRAPHS, problems=(SPHERE, F6), **options):
    return ss.Study(algorithms, problems, **({"trials": 4, "iterations": 30, "seed": 1} | options))


def unseeded():
    center = np.random.default_rng().random()
    return ss.Problem(lambda x: abs(x[0] - center), [(0, 1)])


def test_every_engine_gives_the_same_rows_and_each_is_a_run():
    first, *others = (study(run_on=200).run(engine=e) for e in ("numpy", "compiled", "agents"))
    for other in others:
        pd.testing.assert_frame_equal(first.table, other.table, check_exact=True)
        pd.testing.assert_frame_equal(first.curves, other.curves, check_exact=True)
    assert set(first.table.stop_reason) == {"criterion", "iterations"}
    for row in first.table.itertuples():
        problem = SPHERE if row.problem == SPHERE.name else F6
        alone = ss.run(GRAPHS[row.algorithm], problem, 30, seed=row.seed, run_on=200)
        assert (row.best_value, row.success) == (alone.best_value, alone.success)
        assert row.iterations_to_criterion == alone.iterations_to_criterion
        assert first.curves.loc[row.trial_id].tolist() == alone.curve.tolist()
        assert np.array_equal(first.positions[row.trial_id], alone.best_position)


@pytest.mark.parametrize("budget", [{"iterations": 30}, {"iterations": None, "evaluations": 100}])
def test_any_row_replays_as_agents_to_the_identical_value(budget):
    results = study(run_on=300, factors={"order": ["synchronous", "shuffled"]}, **budget).run()
    for row in results.table.itertuples():
        model = results.replay(row.trial_id)
        assert model.iteration == 0
        for _ in range(row.iterations):
            model.step()
        assert (model.best_value, model.evaluations) == (row.best_value, row.evaluations)
    with pytest.raises(KeyError, match="ids read like"):
        results.replay(0)


def test_adding_to_a_study_leaves_its_rows_as_they_were():
    family = ss.GraphFamily(nx.gnp_random_graph, n=6, p=[0.5])
    wider = ss.GraphFamily(nx.gnp_random_graph, n=6, p=[0.9, 0.5])
    small = study({"star": GRAPHS["star"], "gnp": family}, [F6], trials=2).run().table
    large = study({"gnp": wider, **GRAPHS}).run().table.set_index("trial_id")
    pd.testing.assert_frame_equal(large.loc[small.trial_id].reset_index()[small.columns], small)


def test_paired_trials_share_seeds_and_unpaired_do_not():
    assert study().run().table.seed.nunique() == 8
    unpaired = study(paired=False).run()
    assert (unpaired.table.seed.nunique(), unpaired.paired) == (16, False)


def test_factors_are_crossed_and_become_columns():
    factors = {"include_self": [True, False], "rule.phi": [2, 2.05], "vmax": [None, 15.5]}
    results = study(problems=[SPHERE], trials=1, factors=factors).run()
    table = results.table
    assert len(table.drop_duplicates(["graph", *factors])) == len(table) == 16
    assert table.best_value.nunique() == 16
    swarm = results.replay(table.trial_id.iloc[-1]).swarm
    assert (swarm.include_self, swarm.rule.phi, swarm.vmax) == (False, 2.05, 15.5)
    assert table.iloc[-1][["graph", *factors]].tolist() == ["star", False, 2.05, "15.5"]


def test_a_graph_family_gives_each_replicate_a_graph_with_its_measures():
    family = ss.GraphFamily(nx.connected_watts_strogatz_graph, n=12, k=4, p=[0.3, 1])
    results = study({"ws": family}, trials=6, repeats=2).run()
    table = results.table
    assert table.graph_id.nunique() == 6
    assert table.groupby(["p", "replicate", "graph_id"]).size().tolist() == [4] * 6
    for row in table.itertuples():
        graph = results.graph(row.trial_id)
        assert row.mean_path_length == pytest.approx(nx.average_shortest_path_length(graph))
        assert nx.utils.graphs_equal(
            graph, nx.Graph(results.replay(row.trial_id).graph, name=graph.name)
        )
    assert (table.graph_k == table.k).all()


def test_a_generator_may_change_the_graph_that_it_is_given():
    lattice = ss.topologies.ring(20, 4)
    table = study({"s": ss.GraphFamily(nx.double_edge_swap, G=lattice, nswap=3)}).run().table
    assert table.graph_id.nunique() == 4
    assert nx.utils.graphs_equal(lattice, ss.topologies.ring(20, 4))


def test_names_depend_on_neither_keyword_order_nor_memory_addresses():
    def names(**parameters):
        family = ss.GraphFamily(nx.watts_strogatz_graph, n=9, **parameters)
        factors = {"rewire": [functools.partial(lambda now, k: None, k=1)]}
        return [condition.name for condition in study({"w": family}, factors=factors).algorithms]

    assert names(k=[2], p=[0.1]) == names(p=[0.1], k=[2])
    assert "0x" not in names(k=[2], p=0)[0]


def test_a_study_does_not_change():
    with pytest.raises(AttributeError, match="make another with trials="):
        study().trials = 5


def test_algorithms_that_met_different_problems_are_not_pooled():
    results = study().run()
    results.table = results.table.query("algorithm == 'ring' or problem == 'sphere-3'")
    for statistic in (results.rank, results.summary, results.ecdf, results.expected_running_time):
        with pytest.raises(ValueError, match="differ in their share of trials"):
            statistic()
    assert len(results.summary(["algorithm", "problem"])) == 3
    assert "ranking" not in results.report().tables


def test_all_algorithms_meet_the_same_instances_of_a_problem_family():
    binary = {name: swarm.replace(rule=ss.Binary()) for name, swarm in GRAPHS.items()}
    family = ss.ProblemFamily(ss.problems.peaks, bits=[8, 80], peaks=3)
    results = study(binary, [family], paired=False).run()
    table = results.table.assign(
        instance=[results.replay(t).problem.name for t in results.table.trial_id]
    )
    assert (table.groupby(["bits", "trial"]).instance.nunique() == 1).all()
    assert table.instance.nunique() == 8
    assert set(table.peaks) == {3}


@pytest.mark.parametrize(
    "algorithm",
    [
        ss.GeneticAlgorithm(10, mutation_rate=0.02),
        ss.Swarm(nx.cycle_graph(10), ss.Binary(), order="shuffled"),
    ],
)
def test_curves_by_evaluation_are_exact_in_the_middle_of_a_generation(algorithm):
    peaks, values = ss.problems.peaks(30, 3, 1), []
    problem = peaks.replace(
        function=lambda x: values.append(peaks(x)) or values[-1],
        vectorized=False,
        reset=lambda: None,
    )
    options = {"iterations": None, "evaluations": 205, "checkpoints": range(1, 206), "trials": 3}
    one_by_one = study({"a": algorithm}, [problem], **options).run().curves
    assert np.array_equal(one_by_one, np.maximum.accumulate(np.reshape(values, (3, 205)), axis=1))
    assert one_by_one.equals(study({"a": algorithm}, [peaks], **options).run().curves)


def test_flow_measures_are_those_of_each_trials_trace():
    own = {"discoveries": lambda trace: len(trace.discoveries)}
    for flow in (True, own):
        row = study(flow=flow, run_on=100).run().table.iloc[-1]
        trace = ss.run(GRAPHS["star"], F6, 30, seed=row.seed, trace=True).trace
        for name, measure in (ss.flow.MEASURES if flow is True else own).items():
            np.testing.assert_equal(row[name], measure(trace))


def test_swarms_of_different_sizes_are_ranked_only_at_equal_evaluations():
    sizes = {"small": nx.cycle_graph(5), "large": nx.cycle_graph(50)}
    unequal = study(sizes).run()
    for statistic in (unequal.rank, unequal.summary, unequal.ecdf, unequal.expected_running_time):
        with pytest.raises(ValueError, match="evaluations="):
            statistic()
    assert len(unequal.expected_running_time(unit="evaluations")) == 2
    results = study(sizes, iterations=None, evaluations=333).run()
    assert set(results.table.evaluations) == {333}
    assert "median_evaluations" in results.summary()


def test_one_trial_raises_and_the_others_finish():
    good = study(problems=[SPHERE], trials=30).run()
    cursed = good.positions["star/sphere-3/17"]

    def function(x):
        if (x == cursed).all(axis=1).any():
            raise OSError("license server is down")
        return SPHERE.function(x)

    with pytest.warns(UserWarning, match="1 of 60 trials failed, such as 'star/sphere-3/17'"):
        results = study(problems=[SPHERE.replace(function=function)], trials=30).run()
    assert results.failures.error.tolist() == ["OSError: license server is down"]
    others = good.table[good.table.trial_id != "star/sphere-3/17"].reset_index(drop=True)
    pd.testing.assert_frame_equal(results.table, others.drop(columns="optimum"))


def test_when_every_trial_raises_the_error_reaches_the_user():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        study(problems=[ss.Problem(lambda x: 1 // 0, [(0, 1)])]).run()


def test_a_problem_without_a_criterion_has_no_success():
    table = study(problems=[SPHERE.replace(criterion=None)]).run().table
    assert table.success.isna().all()
    assert table.iterations_to_criterion.isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 0}, "trials must be"),
        ({"algorithms": {}}, "at least one name"),
        ({"algorithms": [GRAPHS["ring"]]}, "must map"),
        ({"algorithms": {"a": "ring"}}, "algorithm 'a' must be a Swarm"),
        ({"problems": []}, "at least one problem"),
        ({"problems": [SPHERE, SPHERE]}, "2 problems are named 'sphere-3'"),
        ({"problems": [ss.problems.peaks(4, 2, 1)]}, "moves real vectors"),
        ({"factors": {"ordr": ["shuffled"]}}, "swarm setting must be one of"),
        ({"factors": {"order": "shuffled"}}, "list of levels"),
        ({"factors": {"vmax": iter([1, 2])}}, "list of levels"),
        ({"algorithms": {"a": ss.GraphFamily(lambda: nx.gnp_random_graph(30, 0.5))}}, "seed"),
        ({"factors": ["order"]}, "must map settings"),
        ({"problems": [ss.ProblemFamily(unseeded)]}, "needs a parameter seed"),
        ({"factors": {"rule.w": [1]}}, "'rule.chi', 'rule.phi'"),
        ({"checkpoints": [31]}, "at most 30"),
        ({"flow": ["speeed"]}, "flow measure must be one of"),
        ({"flow": {"seed": len}}, "column 'seed' already"),
        (
            {
                "algorithms": {"a": GRAPHS["ring"], "a/b": GRAPHS["ring"]},
                "problems": {"b/c": F6, "c": F6},
            },
            "share the ids",
        ),
    ],
)
def test_bad_designs(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        study(**options)


@pytest.mark.parametrize("options", [{"jobs": 0}, {"engine": "fast"}, {"executor": 2}])
def test_bad_ways_to_run(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        study().run(**options)


def test_a_study_past_memory_is_refused():
    with pytest.raises(MemoryError, match="GB"):
        study(trials=10**12)
