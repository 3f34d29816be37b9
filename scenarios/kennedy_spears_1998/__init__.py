"""What scenarios/multimodal_generator.py needs besides socialswarm."""
