import errno
import fcntl
import json
import os
import random
import subprocess
import sys
import time
import warnings
from pathlib import Path

import networkx as nx
import pandas as pd
import pyarrow.parquet as pq
import pytest

import socialswarm as ss

ODD = nx.DiGraph([("é", (1, "x"), {"weight": 2.5}), ((1, "x"), "1"), ("1", 2), (2, "é")])
ODD.add_node("isolated")
GRAPHS = {"../a": ss.Swarm(ODD, ss.FullyInformed(weights="edge")), "=1+1": nx.cycle_graph(5)}
SPHERE = ss.problems.sphere(3)


def study(algorithms=GRAPHS, problems=(SPHERE,), **options):
    return ss.Study(algorithms, problems, **({"trials": 3, "iterations": 20, "seed": 1} | options))


def own(function):
    return [ss.Problem(function, [(-1, 1)] * 2, name="mine")]


def assert_same(a, b):
    pd.testing.assert_frame_equal(a.table, b.table, check_exact=True)
    pd.testing.assert_frame_equal(a.curves, b.curves, check_exact=True)
    assert a.positions.map(list).equals(b.positions.map(list))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def opened(folder):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the study in .* is unfinished")
        return ss.load_results(folder)


def replayed(results, trial_id, *objective, **code):
    model = results.replay(trial_id, *objective, **code)
    for _ in range(results.budget.amount):
        model.step()
    return model.best_value


def test_a_folder_opens_in_a_new_process_and_with_pandas_alone(tmp_path, python):
    results = study().run(tmp_path / "out")
    assert_same(results, study().run())
    assert {path.name for path in contents(tmp_path)} == {
        "study.json",
        *(f"{name}.parquet" for name in ("results", "curves", "positions", "graphs")),
    }
    plain = pd.read_parquet(tmp_path / "out/results.parquet")
    pd.testing.assert_frame_equal(plain, results.table, check_dtype=False)
    printed = python("""
        import socialswarm as ss
        model = ss.load_results("out").replay("../a/sphere-3/2")
        for _ in range(20):
            model.step()
        print(ascii((model.best_value, model.swarm.nodes)))
    """)
    assert printed == ascii((float(results.table.best_value[2]), GRAPHS["../a"].nodes))


def test_every_kind_of_condition_replays_from_a_folder(tmp_path):
    ring = ss.Swarm(nx.cycle_graph(5))
    algorithms = {
        "family": ss.GraphFamily(nx.gnp_random_graph, n=5, p=0.5, swarm={"order": "shuffled"}),
        "schedule": ring.replace(rewire=ss.Schedule({4: nx.star_graph(4)}), vmax="range"),
        "adaptive": ring.replace(rewire=ss.AdaptiveRandom(2), link_failure=0.1),
        "inertia": ring.replace(rule=ss.Inertia(0.9, final=0.4, over=9)),
    }
    shifted = ss.ProblemFamily(lambda seed: ss.problems.ackley(2, shift=seed, rotate=seed))
    study(algorithms, {"shifted": shifted, "x0": SPHERE.replace(x0=[1, 2, 3])}).run(tmp_path)
    results = ss.load_results(tmp_path)
    assert [replayed(results, t) for t in results.table.trial_id] == list(results.table.best_value)


def test_running_again_does_only_what_is_missing(tmp_path):
    calls = []
    problems = own(lambda x: calls.append(1) or x @ x)
    study({"=1+1": GRAPHS["=1+1"]}, problems, trials=2).run(tmp_path)
    assert len(calls) == 2 * 105
    calls.clear()
    wider = study(GRAPHS, problems).run(tmp_path)
    assert len(calls) == 4 * 105 + (105 + 4)  # one stored trial is checked, and two points of each
    before = contents(tmp_path)
    narrower = study(GRAPHS, problems, trials=1).run(tmp_path)
    assert (len(narrower), len(ss.load_results(tmp_path))) == (2, 6)
    assert narrower.missing.empty
    before.pop(tmp_path / "study.json")  # which notes the plan
    assert before.items() <= contents(tmp_path).items()
    assert_same(wider, study(GRAPHS, problems).run())


def test_a_study_without_a_seed_takes_its_folders(tmp_path):
    family = {"gnp": ss.GraphFamily(nx.gnp_random_graph, n=5, p=0.5)}
    first = study(family, seed=None).run(tmp_path)
    more = study(family, seed=None, trials=5).run(tmp_path)
    assert_same(more, study(family, seed=first.seed, trials=5).run())


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"seed": 2}, "seed is 1 there and 2 here"),
        ({"iterations": 21}, "budget.amount is 20 there and 21 here"),
        ({"paired": False}, "paired"),
        ({"flow": True}, "flow"),
        ({"algorithms": {"=1+1": nx.path_graph(5)}}, "algorithm '=1.1': graphs"),
        ({"algorithms": {"../a": GRAPHS["../a"].replace(vmax=3)}}, "vmax is None there and 3.0"),
        ({"problems": [SPHERE.replace(criterion=1)]}, "problem 'sphere-3': settings.criterion"),
    ],
)
def test_other_settings_are_refused_and_nothing_is_touched(tmp_path, change, difference):
    study().run(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=difference):
        study(**change).run(tmp_path)
    assert contents(tmp_path) == before


def test_a_condition_with_no_finished_trial_may_be_mended(tmp_path):
    with pytest.warns(UserWarning, match="6 of 12 trials failed"):
        study(problems=[SPHERE, *own(lambda x: 1 // 0)]).run(tmp_path)
    assert len(study(problems=[SPHERE, *own(sum)]).run(tmp_path)) == 12


def test_loaded_results_do_not_take_their_curves_from_a_later_study(tmp_path):
    study().run(tmp_path / "out")
    loaded = ss.load_results(tmp_path / "out")
    (tmp_path / "out").rename(tmp_path / "old")
    study(seed=2).run(tmp_path / "out")
    with pytest.raises(ValueError, match="other settings"):
        loaded.curves  # noqa: B018


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(FileExistsError, match=r"holds 'thesis\.tex' and no study"):
        study().run(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
    with pytest.raises(FileNotFoundError, match="holds no study"):
        ss.load_results(tmp_path)


def test_a_damaged_or_newer_folder_says_so(tmp_path):
    study().run(tmp_path)
    (tmp_path / "results.parquet").write_text("oops")
    with pytest.raises(ValueError, match=r"results\.parquet is damaged"):
        ss.load_results(tmp_path)
    (tmp_path / "results.parquet").unlink()
    (tmp_path / "study.json").write_text(json.dumps({"socialswarm_format": 99}))
    with pytest.raises(ValueError, match="has format 99"):
        ss.load_results(tmp_path)


def test_failed_trials_are_recorded_and_tried_again(tmp_path):
    def function(x):
        if x[0] == first[0] and not (tmp_path / "coffee").exists():
            raise RuntimeError("out of coffee")
        return x @ x

    whole = study(problems=own(lambda x: x @ x)).run()
    first = whole.replay("../a/mine/1").positions[0]
    with pytest.warns(UserWarning, match="2 of 6 trials failed"):
        study(problems=own(function)).run(tmp_path)
    assert ss.load_results(tmp_path).failures.trial.tolist() == [1, 1]
    assert ss.load_results(tmp_path).missing.failed.tolist() == [1, 1]
    (tmp_path / "coffee").touch()
    assert_same(study(problems=own(function)).run(tmp_path), whole)
    assert ss.load_results(tmp_path).failures.empty


@pytest.mark.parametrize("room", range(6))
def test_a_full_disk_at_any_write_loses_nothing_that_was_saved(tmp_path, monkeypatch, room):
    write, writes = pq.write_table, iter(range(100))

    def write_until_full(table, file, **options):
        if next(writes) >= room:
            file.write(b"PAR1 and no more")
            raise OSError(errno.ENOSPC, "No space left on device")
        write(table, file, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(pq, "write_table", write_until_full)
        study().run(tmp_path)
    if room > 1:  # the graphs are written first, and then each algorithm's trials
        assert len(opened(tmp_path)) == min(6, 3 * (room - 1))
    assert_same(study().run(tmp_path), study().run())


LONG_STUDY = """
import socialswarm as ss
study = ss.Study(
    {"ring": ss.topologies.ring(10), "star": ss.topologies.star(10)},
    [ss.problems.sphere(d) for d in range(2, 42)], trials=3, iterations=40, seed=1
)
"""


def launch(folder):
    code = LONG_STUDY + f"print(flush=True); study.run({str(folder)!r}, engine='numpy')"
    process = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE)
    process.stdout.readline()
    process.stdout.close()
    return process


@pytest.fixture(scope="module")
def long_study():
    namespace = {}
    exec(LONG_STUDY, namespace)
    return namespace["study"], namespace["study"].run(engine="numpy")


def test_sigkill_at_random_moments(tmp_path, long_study):
    study, expected = long_study
    moments, kept = random.Random(0), [0]
    for parts in (3, 12, 25):
        process = launch(tmp_path)
        while len(list(tmp_path.glob("parts/*"))) < parts and process.poll() is None:
            time.sleep(0.002)
        time.sleep(moments.uniform(0, 0.03))
        process.kill()
        process.wait()
        kept.append(len(opened(tmp_path)))
    assert kept == sorted(kept)
    assert 0 < kept[1] < len(study)
    assert_same(study.run(tmp_path, engine="numpy"), expected)
    assert_same(ss.load_results(tmp_path), expected)


def test_two_processes_in_one_folder(tmp_path, long_study):
    assert [process.wait() for process in [launch(tmp_path), launch(tmp_path)]] == [0, 0]
    assert_same(ss.load_results(tmp_path), long_study[1])
    assert len(pd.read_parquet(tmp_path / "results.parquet")) == 240


def test_a_folder_of_format_1_opens_and_replays():
    results = ss.load_results(Path(__file__).parent / "format-1")
    assert results.curves.shape == (len(results), 3)
    for row in results.table.itertuples():
        assert replayed(results, row.trial_id) == row.best_value == results.curves[20][row.trial_id]


def test_an_interrupted_folder_says_what_it_lacks(tmp_path, monkeypatch):
    def interrupt(trace):
        if len(trace.nodes) == 7 and "IMPATIENT" in os.environ:
            raise KeyboardInterrupt
        return 0

    design = study({"a": nx.cycle_graph(5), "b": nx.cycle_graph(7)}, flow={"stop": interrupt})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("IMPATIENT", "yes")
        design.run(tmp_path)
    with pytest.warns(UserWarning, match="3 trials have not been run, .* 'b' on 'sphere-3'"):
        results = ss.load_results(tmp_path)
    assert results.missing.to_numpy().tolist() == [["b", "sphere-3", 3, 0, 0]]
    assert "3 more not run yet" in repr(results)
    assert design.run(tmp_path).missing.empty
    assert ss.load_results(tmp_path).missing.empty


@pytest.mark.parametrize("name", ["results", "curves"])
def test_a_flipped_bit_never_becomes_a_number(tmp_path, name):
    results = study(checkpoints=[10]).run(tmp_path)
    file = tmp_path / f"{name}.parquet"
    data = bytearray(file.read_bytes())
    value = results.table.best_value[0] if name == "results" else results.curves.iloc[0, 0]
    data[data.index(value.tobytes()) + 7] ^= 1
    file.write_bytes(data)
    with pytest.raises(ValueError, match=rf"{name}\.parquet is damaged"):
        ss.load_results(tmp_path).curves  # noqa: B018


def test_a_damaged_footer_never_changes_a_columns_type(tmp_path):
    study().run(tmp_path)
    data = bytearray((tmp_path / "results.parquet").read_bytes())
    footer = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    name = data.index(b"best_value", footer)
    data[data.rindex(b"\x15\x0a", footer, name) + 1] ^= 2  # from double to float
    (tmp_path / "results.parquet").write_bytes(data)
    with pytest.raises(ValueError, match="type has changed"):
        ss.load_results(tmp_path)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP])
def test_a_file_system_without_locks_is_refused(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, "no locks here")

    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(OSError, match=r"has no locks.*another disk"):
        study().run(tmp_path)


def test_the_table_has_each_instances_optimum():
    family = ss.ProblemFamily(lambda seed: own(sum)[0].replace(optimum=-seed))
    results = study(problems={"f": family, "sphere": SPHERE, "mine": own(max)[0]}).run()
    for row in results.table.itertuples():
        known = results.replay(row.trial_id).problem.optimum
        assert row.optimum == known or (known is None and pd.isna(row.optimum))
