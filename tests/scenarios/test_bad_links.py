import numpy as np
import pytest

import socialswarm as ss


def test_the_quick_run_finds_that_flicker_is_the_cause(quick_run):
    tables = quick_run("bad_links")
    assert tables["puzzle"]["failing_lost"].tolist() == [1]
    runs = tables["explanation"].set_index("algorithm")
    failing, steady = runs.loc["failing"], runs.loc["outages of 1000"]
    assert failing["switches"] > 2 * steady["switches"]
    assert failing["log10_best"] > steady["log10_best"] + 0.5
    assert failing["log10_best"] > runs.loc["failing, remembering", "log10_best"] + 0.5


def test_outages_take_down_as_many_links_as_failures_do(scenario):
    schedule = scenario("bad_links").outages(10, seed=1)
    assert list(schedule.adjacencies) == list(range(1, 1000, 10))
    standing = [adjacency.graph().size() for adjacency in schedule.adjacencies.values()]
    assert np.mean(standing) / 40 == pytest.approx(0.7, abs=0.03)


def test_remembering_changes_nothing_where_no_link_fails(scenario):
    links = scenario("bad_links")
    swarms = links.INTACT, links.INTACT.replace(rule=links.Remembering())
    plain, remembering = (ss.run(swarm, ss.problems.sphere(5), 30, seed=1) for swarm in swarms)
    assert remembering.best_value == plain.best_value


def test_the_share_of_a_loss_that_a_cure_removes(scenario):
    intact = np.arange(5.0)
    share = scenario("bad_links").recovered(2 * intact + 6, intact, intact + 1, intact - 1)
    assert share[1] < share[0] == 0.75 < share[2]
