"""The driver: it picks an engine and runs it to a budget."""

from .ask_tell import AskTell
from .minimize import minimize
from .optimizer import Optimizer
from .run import Result, run

__all__ = ["AskTell", "Optimizer", "Result", "minimize", "run"]
