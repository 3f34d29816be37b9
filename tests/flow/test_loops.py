import dataclasses
import os
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

import socialswarm as ss
from socialswarm.flow import MEASURES, loops

LOOPS = [
    each
    for name, module in sys.modules.items()
    if name.startswith("socialswarm.flow.")
    for each in vars(module).values()
    if isinstance(each, loops.Loop)
]
ADD_UP = """
import numpy as np
from socialswarm.flow.loops import Loop

@Loop
def add_up(values):
    total = 0
    for value in values:
        total += value
    return total

print(add_up(np.full(9, 100, np.int8), rounds=10**9), len(add_up._compiled))
"""


def python(*arguments, **environment):
    env = os.environ | environment
    done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def compile_loops(patch, compiled):
    patch.setattr(loops.Loop, "_worth_compiling", lambda *_: compiled)
    for loop in LOOPS:
        patch.setattr(loop, "_compiled", {})
        patch.setattr(loop, "_spent", defaultdict(float))


@pytest.mark.parametrize("rule", [ss.Constriction(), ss.FullyInformed(weights="fitness")])
def test_compiled_loops_give_the_same_bits_as_python(rule, monkeypatch):
    swarm = ss.Swarm(ss.topologies.ring(40), rule, order="shuffled", rewire=ss.AdaptiveRandom())
    trace = ss.run(swarm, ss.problems.rastrigin(3), 24, seed=1, trace=True, engine="numpy").trace
    answers = []
    for compiled in (False, True):
        compile_loops(monkeypatch, compiled)
        fresh = dataclasses.replace(trace)
        numbers = [measure(fresh) for measure in MEASURES.values()]
        numbers += [fresh.interaction_diversity(window=5), fresh.tie_strength(window=5)]
        answers.append([*numbers, *fresh.influence().to_numpy(float).ravel(), *fresh.takeover()])
        assert all(bool(loop._compiled) == compiled for loop in LOOPS)
    assert answers[0] == answers[1]


def test_a_compiled_loop_refuses_an_index_out_of_range(by_hand, monkeypatch):
    compile_loops(monkeypatch, True)
    broken = dataclasses.replace(by_hand, informants=np.full_like(by_hand.informants, 99))
    with pytest.raises(IndexError):
        broken.influence_graph()


def test_one_small_run_with_its_tables_does_not_load_numba():
    code = """
import sys, socialswarm as ss
swarm = ss.Swarm(ss.topologies.von_neumann(20), ss.FullyInformed())
trace = ss.run(swarm, ss.problems.sphere(30), 1000, seed=1, trace=True, engine="numpy").trace
trace.discoveries, trace.influence(), trace.ancestry(), trace.cascade(0), trace.leaders
[measure(trace) for measure in ss.flow.MEASURES.values()]
print("numba" in sys.modules)
"""
    assert python("-c", code) == ["False"]


def test_a_damaged_cache_is_cleared_and_none_is_needed(tmp_path):
    script, cache = tmp_path / "script.py", tmp_path / "cache"
    script.write_text(ADD_UP)
    assert python(script, NUMBA_CACHE_DIR=str(cache)) == ["900", "1"]
    (file,) = cache.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:100])
    assert python(script, NUMBA_CACHE_DIR=str(cache)) == ["900", "1"]
    assert not file.exists()
    assert python("-c", ADD_UP) == ["900", "1"]  # as in a read-only install, Numba finds no folder
