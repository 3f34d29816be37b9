"""What population_structure.py and what_makes_a_good_topology.py are built from."""
