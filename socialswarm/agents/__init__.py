"""The reference engine: each particle is a Mesa agent."""

from .model import SwarmModel
from .news import Best
from .particle import Particle

__all__ = ["Best", "Particle", "SwarmModel"]
