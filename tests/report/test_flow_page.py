import networkx as nx

import socialswarm as ss
from socialswarm.report.flow_page import on_flow


def report_on(graph):
    result = ss.run(ss.Swarm(graph), ss.problems.rastrigin(5), 80, seed=1, trace=True)
    return on_flow(result, "Flow"), result.trace


def test_it_leads_with_a_particle_in_the_ancestry_and_explains_each_column():
    report, trace = report_on(nx.cycle_graph(9))
    html, top = report.html(), report.tables["influence"]["particle"][0]
    assert top in set(trace.ancestry()["particle"])
    assert f"built most on particle {top}," in html
    for column in [*report.tables["influence"].columns[1:], *ss.flow.MEASURES]:
        assert f"<dt>{column.replace('_', ' ')}</dt>" in html


def test_particles_that_hear_nobody_get_no_credit():
    html = report_on(nx.empty_graph(3))[0].html()
    assert "No particle made a discovery by following another." in html
