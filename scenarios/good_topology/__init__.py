"""What what_makes_a_good_topology.py is built from."""
