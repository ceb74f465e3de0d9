"""Plays a grand-strategy mod's events through thousands of campaigns, and reports the odds."""

from . import results, rows
from ._native import Choice, Error, Session
from .scenario import Scenario, check

__all__ = ["Choice", "Error", "Scenario", "Session", "check", "results", "rows"]
