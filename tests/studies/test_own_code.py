"""Edited code is never mixed with old rows, and unchanged code resumes."""

import json
import os

import networkx as nx
import numpy as np
import pytest

import socialswarm as ss

SCRIPT = """
from dataclasses import dataclass
import functools
import networkx as nx
import numpy as np
import socialswarm as ss

CAPACITY, LIMIT, WINDOW = 400, 2, 5
weights = np.arange(10) * 17
calls, cache = [], {}

def penalty(x):
    "Keep away from the middle."
    return 100 * sum(abs(v) < LIMIT for v in x)  # a comment

class Packing:
    def __init__(self):
        self.count, self.prices = 0, {"each": 3, "kinds": {"a", "b", "c"}}

    def __call__(self, x, scale=1.0):
        self.count += 1
        calls.append(1)
        if x.tobytes() not in cache:
            cache[x.tobytes()] = np.sum(x * x) + penalty(x)
        over = abs(x) @ weights > CAPACITY
        extra = float(open("data.txt").read()) if x[0] < -3 else 0
        return scale * cache[x.tobytes()] + over * self.prices["each"] + extra

@dataclass(frozen=True)
class Pull(ss.Rule):
    def velocity(self, x, v, p, g, r, t):
        return 0.7 * v + 1.5 * r[0] * (p - x) + 1.5 * r[1] * (g - x)

class Shy(ss.Particle):
    threshold = 1e9

    def move(self):
        if self.position[9] < self.threshold:  # it needs ten dimensions
            super().move()

def rewire(now):
    if now.iteration == 15:
        return nx.star_graph(4)

def window(trace):
    return trace.informants[-WINDOW:, 0].mean()

ring = ss.Swarm(nx.cycle_graph(5))
algorithms = {
    "rule": ring.replace(rule=Pull()),
    "particle": ring.replace(particle=Shy),
    "rewire": ring.replace(rewire=rewire),
}
function = functools.partial(Packing(), scale=2.0)
problem = ss.Problem(function, [(-5, 5)] * 10, criterion=0, name="packing")
def study(trials):
    return ss.Study(algorithms, [problem], trials, 10, run_on=20, seed=1, flow={"w": window})
"""


def defined(*edits):
    text, names = SCRIPT, {"__name__": "__main__"}
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    exec(compile(text, "<cell>", "exec"), names)
    return names


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.txt").write_text("1")
    defined()["study"](2).run(tmp_path / "out")
    return tmp_path / "out"


def without_fingerprints(folder):
    record = json.loads((folder / "study.json").read_text())
    del record["code"], record["planned"]
    record["settings"]["own_flow_behavior"] = {"w": "1.5"}
    record["algorithms"]["rule"]["own_code_behavior"] = "0123456789abcdef"
    (folder / "study.json").write_text(json.dumps(record))


pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("= 400, 2", "= 500, 2", r"problem 'packing' .*CAPACITY \(from 400 to 500\)"),
        ("= 400, 2", "= 400, 1", r"penalty.LIMIT \(from 2 to 1\)"),
        ("* 17", "* 18", "weights"),
        ('"each": 3', '"each": 4', r"prices.each \(from 3 to 4\)"),
        ("scale=2.0", "scale=3.0", "objective.scale"),
        ("100 * sum", "101 * sum", "the code of objective.*penalty"),
        ("0.7 * v", "0.71 * v", "algorithm 'rule' .*the code of rule.Pull.velocity"),
        ("1e9", "1e8", "algorithm 'particle' .*particle.threshold"),
        ("== 15", "== 16", "algorithm 'rewire' .*the code of rewire"),
        ("2, 5\n", "2, 6\n", "flow measure 'w' .*WINDOW"),
        (":, 0].mean", ":, 1].mean", "flow measure 'w' .*the code of"),
    ],
)
def test_an_edit_is_refused_by_name(folder, old, new, named):
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    with pytest.raises(ValueError, match=named):
        defined((old, new))["study"](3).run(folder)
    assert before == {path: path.read_bytes() for path in folder.glob("*.*")}


def test_a_changed_data_file_is_refused(folder):
    (folder.parent / "data.txt").write_text("2")
    with pytest.raises(ValueError, match=r"problem 'packing' has changed .*\[data\.txt\]"):
        defined()["study"](3).run(folder)


def test_a_change_that_no_fingerprint_shows_is_found_by_a_stored_trial(tmp_path, monkeypatch):
    def knapsack(x):
        return x.sum() if x.sum() <= int(os.environ["CAPACITY"]) else 0

    swarm, problem = ss.Swarm(nx.cycle_graph(5), ss.Binary()), ss.Problem(knapsack, bits=40)
    study = ss.Study({"a": swarm}, [problem.replace(maximize=True)], 2, 30, seed=1)
    monkeypatch.setenv("CAPACITY", "26")
    study.run(tmp_path)
    monkeypatch.setenv("CAPACITY", "30")
    with pytest.raises(ValueError, match=r"objective of 'knapsack' has changed: .* was run again"):
        study.run(tmp_path)


@pytest.mark.parametrize(
    ("old", "new"), [("= 400, 2", "= 400, 1"), ("0.7 * v", "0.6 * v"), ("2, 5\n", "2, 9\n")]
)
def test_a_folder_without_fingerprints_is_checked_by_its_trials(folder, old, new):
    without_fingerprints(folder)
    with pytest.raises(ValueError, match="has changed"):
        defined((old, new))["study"](3).run(folder)
    assert len(defined()["study"](3).run(folder)) == 9


def test_comments_and_layout_do_not_matter_in_a_new_process(folder, python):
    edited = (
        SCRIPT.replace("# a comment", "# another")
        .replace("Keep away from", "Avoid")
        .replace("def rewire", "\n\nunused = 3\ndef rewire")
        .replace("return nx.star_graph(4)", "return nx.star_graph(\n            4\n        )")
    )
    for trials, salt in ((3, "1"), (4, "2")):
        count = python(f"{edited}\nprint(len(study({trials}).run('out')))", PYTHONHASHSEED=salt)
        assert count == str(3 * trials)


def test_counters_and_caches_do_not_matter_in_a_notebook(folder):
    names = defined()
    for trials in (3, 4):
        ss.run(names["ring"], names["problem"], 5)
        results = names["study"](trials).run(folder)
    assert results.table.equals(defined()["study"](4).run().table)


def test_following_the_advice_accepts_a_harmless_edit_and_no_other(folder):
    prints = ("def rewire(now):", "def rewire(now):\n    print(end='')")
    with pytest.raises(ValueError, match=r"harmless=\['rewire'\]"):
        defined(prints)["study"](3).run(folder)
    assert len(defined(prints)["study"](3).run(folder, harmless=["rewire"])) == 9
    assert len(defined(prints)["study"](4).run(folder)) == 12
    with pytest.raises(ValueError, match=r"rule.* was run again"):
        defined(prints, ("0.7 *", "0.2 *"))["study"](5).run(folder, harmless=["rule.Pull.velocity"])


def test_a_replay_asks_for_the_code_again_and_checks_it(folder):
    results, names = ss.load_results(folder), defined()
    function, rule = names["function"], names["Pull"]()
    model = results.replay("rule/packing/1", function, rule=rule)
    for _ in range(10):
        model.step()
    assert model.best_value == results.table.best_value[1]
    for objective, code, message in [
        (function, {}, "own code again: rule="),
        (None, {"rule": rule}, "give the function partial again"),
        (function, {"rule": defined(("0.7", "0.6"))["Pull"]()}, "rule.Pull.velocity"),
        (defined(("400, 2", "400, 1"))["function"], {"rule": rule}, r"LIMIT \(from 2 to 1\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            results.replay("rule/packing/1", objective, **code)


def test_a_replay_from_memory_is_checked_too():
    offset = 0
    problem = ss.Problem(lambda x: x @ x + offset, [(0, 1)], name="p")
    results = ss.Study({"a": nx.cycle_graph(5)}, [problem], 1, 5).run()
    offset = 7
    with pytest.raises(ValueError, match=r"offset \(from 0 to 7\)"):
        results.replay("a/p/0")


def test_a_change_in_a_later_instance_of_a_family_is_refused(tmp_path):
    def study(extra):
        made = iter(range(99))

        def family(seed):
            k = extra * next(made)
            return ss.Problem(lambda x: x @ x + k, [(0, 1)])

        return ss.Study({"a": nx.cycle_graph(5)}, [ss.ProblemFamily(family)], 3, 5, seed=1)

    study(0).run(tmp_path)
    with pytest.raises(ValueError, match=r"objective.k \(from 0 to 1\)"):
        study(1).run(tmp_path)


def test_a_function_of_matrix_products_resumes_although_it_rounds_by_batch(tmp_path):
    matrix = np.random.default_rng(1).normal(size=(7, 7))
    problem = ss.Problem(lambda x: ((x @ matrix - 1) ** 2).sum(1), [(-5, 5)] * 7, vectorized=True)
    for trials in (5, 6):
        study = ss.Study({"a": nx.complete_graph(9)}, [problem], trials, 1500, seed=1)
        assert len(study.run(tmp_path)) == trials


def test_without_fingerprints_an_edit_that_acts_while_running_on_is_refused(tmp_path):
    def study(step):
        swarm = ss.Swarm(
            nx.cycle_graph(6),
            rewire=lambda now: now.graph.clear_edges() if now.iteration == step else None,
        )
        return ss.Study({"rule": swarm}, [ss.problems.sphere(3)], 8, 10, run_on=70, seed=1)

    assert set(study(50).run(tmp_path).table.stop_reason) == {"criterion", "iterations"}
    without_fingerprints(tmp_path)
    with pytest.raises(ValueError, match="the rewire of 'rule' has changed"):
        study(40).run(tmp_path)
