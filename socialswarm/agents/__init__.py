"""The reference engine: each particle is a Mesa agent."""

from .model import SwarmModel
from .particle import Best, Particle

__all__ = ["Best", "Particle", "SwarmModel"]
