"""What population_structure.py is built from."""
