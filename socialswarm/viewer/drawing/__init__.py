"""Draws a moment of a run with matplotlib, from plain data."""
