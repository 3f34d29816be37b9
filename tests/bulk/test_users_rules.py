"""A user's rule gives one result in every engine, or is refused with the reason."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

import socialswarm as ss

RING, SPHERE = ss.topologies.ring(6), ss.problems.sphere(3)


def rule_with(velocity):
    return dataclass(frozen=True)(type("Own", (ss.Rule,), {"velocity": velocity}))()


def vector_rule_with(move):
    return dataclass(frozen=True)(type("Own", (ss.VectorRule,), {"move": move}))()


def best(rule, engine, steps=40):
    return ss.run(ss.Swarm(RING, rule), SPHERE, steps, seed=1, engine=engine).best_value


@pytest.mark.parametrize(
    "velocity",
    [
        lambda self, x, v, p, g, r, t: (g - x) / (1 + np.linalg.norm(v)),
        lambda self, x, v, p, g, r, t: v if t < 500 else v - v.mean(),
        lambda self, x, v, p, g, r, t: v if np.abs(v).max() < 1e4 else v / np.abs(v).max(),
        lambda self, x, v, p, g, r, t: v * r[0][0],
        lambda self, x, v, p, g, r, t: v / len(x),
        lambda self, x, v, p, g, r, t: v * np.random.default_rng().random(),
    ],
)
def test_a_rule_that_is_not_coordinate_wise_is_sent_to_the_second_level(velocity):
    with pytest.raises(TypeError, match=r"subclass ss\.VectorRule"):
        ss.Swarm(RING, rule_with(velocity))


def fade(t):
    return math.exp(-t / 500)


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (rule_with(lambda self, x, v, p, g, r, t: np.exp(-t / 500) * v + (g - x)), "calls np.exp"),
        (rule_with(lambda self, x, v, p, g, r, t: fade(t) * v + (g - x)), "calls math.exp"),
        (rule_with(lambda self, x, v, p, g, r, t: 0.99**t * v + (g - x)), r"uses \*\*"),
        (vector_rule_with(lambda s, me, h, r, u, t: (me.g / me.v.sum(), me.v, -1)), "calls sum"),
        (vector_rule_with(lambda s, me, h, r, u, t: (me.g / (me.v @ me.v), me.v, -1)), "uses @"),
    ],
)
def test_what_could_round_otherwise_is_never_compiled(rule, reason):
    with pytest.raises(ValueError, match=rf"{reason}.*ss\.arithmetic"):
        best(rule, "compiled")
    assert best(rule, "agents") == best(rule, "numpy")


def test_a_helper_or_constant_that_is_defined_again_is_compiled_again():
    notebook = {"ss": ss}
    exec("PULL = 1.5\n@ss.arithmetic.formula\ndef damp(v): return 0.7 * v", notebook)
    exec("def velocity(self, x, v, p, g, r, t): return damp(v) + PULL * r[0] * (g - x)", notebook)
    rule, seen = rule_with(notebook["velocity"]), set()
    for cell in ("", "@ss.arithmetic.formula\ndef damp(v): return 0.4 * v", "PULL = 1.2"):
        exec(cell, notebook)
        seen.add(best(rule, "compiled"))
        assert best(rule, "numpy") in seen
    assert len(seen) == 3


@pytest.mark.parametrize("engine", ["agents", "numpy"])
@pytest.mark.parametrize(
    ("move", "message"),
    [
        (lambda s, me, h, r, u, t: (me.x, me.v), "must return x, v and the bests"),
        (lambda s, me, h, r, u, t: (me.x[1:], me.v, -1), r"of shape \(3,\)"),
        (lambda s, me, h, r, u, t: (me.x, me.v, 3), "by their places in heard, 0 to 2"),
        (lambda s, me, h, r, u, t: (np.add(me.x, 1, out=me.x), me.v, -1), "read-only"),
    ],
)
def test_a_second_level_rule_that_breaks_the_contract_is_told_so(move, message, engine):
    with pytest.raises((TypeError, ValueError), match=message):
        best(vector_rule_with(move), engine)


def test_a_compiled_rule_that_reads_past_what_it_heard_raises():
    rule = vector_rule_with(lambda s, me, h, r, u, t: (h.positions[t // 10], me.v, -1))
    with pytest.raises(IndexError):
        best(rule, "compiled")


def test_a_trace_shares_a_move_among_its_exemplars():
    rule = vector_rule_with(lambda s, me, h, r, u, t: (me.g, me.v, np.array([0, 0, 2, -1])))
    voices = ss.run(ss.Swarm(RING, rule), SPHERE, 1, seed=1, trace=True).trace.voices()
    shares = voices[voices.particle == 3].set_index("source").share
    assert shares.to_dict() == {2: 0.5, 3: 0.25, 4: 0.25}


def test_a_rule_whose_compiled_steps_differ_is_not_compiled():
    overflows = rule_with(lambda self, x, v, p, g, r, t: (g - x) / (1 + t * (1 << 62) % 7))
    with pytest.raises(ValueError, match="gives other numbers when compiled"):
        best(overflows, "compiled")


def test_a_rule_that_changes_what_it_is_given_late_in_a_run_is_not_compiled():
    def move(self, me, heard, r, u, t):
        if t > 30:
            me.g[0] = 0.0
        return me.g, me.v, -1

    with pytest.raises(ValueError, match="cannot be compiled"):
        best(vector_rule_with(move), "compiled")


def test_a_rule_that_updates_its_own_arrays_in_place_compiles():
    def move(self, me, heard, r, u, t):
        v = before = 0.6 * me.v
        for k in range(len(heard.costs)):
            v += r[0] * (heard.positions[k] - me.x)
        return me.x + before, v, np.arange(len(heard.costs))

    assert best(vector_rule_with(move), "compiled") == best(vector_rule_with(move), "agents")


def remembering(move, **state):
    methods = {"move": move, "state": lambda self, d: state}
    return dataclass(frozen=True)(type("Own", (ss.VectorRule,), methods))()


def test_a_name_for_state_sees_later_changes_to_it():
    def move(self, me, heard, r, u, t):
        aim = me.state.aim if t > 30 else me.g
        me.state.aim[:] = me.g + r[0] - r[1]
        return aim, me.v, -1

    rule = remembering(move, aim=np.zeros(3))
    assert best(rule, "compiled") == best(rule, "agents")


def by_attribute(self, me, heard, r, u, t):
    me.state.count += 1.0 if t <= 30 else 0.5
    return me.g + r[0] / me.state.count, me.v, -1


def by_name(self, me, heard, r, u, t):
    me.state["count"] = t / 1 if t <= 30 else t / 2
    return me.g + r[0] / me.state.count, me.v, -1


def set_flag(state, t):
    state.flag = 1 + t // 31


def in_a_helper(self, me, heard, r, u, t):
    set_flag(me.state, t)
    return me.g + r[0] * me.state.flag, me.v, -1


@pytest.mark.parametrize("move", [by_attribute, by_name, in_a_helper])
def test_every_engine_refuses_what_whole_number_state_cannot_hold_however_late(move):
    rule, engines = remembering(move, count=0, flag=False), ("agents", "numpy", "compiled")
    assert len({best(rule, engine, steps=30) for engine in engines}) == 1
    for engine in engines:
        with pytest.raises(TypeError, match=r"'(count|flag)' starts as a whole number.*a float"):
            best(rule, engine)
