"""Statistics on a study's table, as plain functions that return tidy DataFrames."""

from .measures import standardize
from .summaries import summary

__all__ = ["standardize", "summary"]
