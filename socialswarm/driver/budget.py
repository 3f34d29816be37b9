"""When a trial ends."""

from dataclasses import dataclass

from .. import checks

PATIENCE = 1000


@dataclass(frozen=True)
class Budget:
    """A trial's result is read at `amount` iterations or evaluations.

    If it has not met its problem's criterion by then, it goes on until it does or until `run_on`,
    in the same unit. Under a budget of evaluations it ends as "stalled" once `patience`
    iterations in a row have spent none.
    """

    unit: str
    amount: int
    run_on: int | None
    patience: int

    @classmethod
    def of(
        cls, iterations: int | None, evaluations: int | None, run_on: int | None, patience: int
    ) -> "Budget":
        """Check the budget's arguments, as `run` and `Study` take them."""
        if iterations is not None and evaluations is not None:
            raise ValueError(
                f"give iterations or evaluations, not both; got {iterations} and {evaluations}"
            )
        unit, amount = ("iterations", 1000 if iterations is None else iterations)
        if evaluations is not None:
            unit, amount = "evaluations", evaluations
        amount = checks.whole(unit, amount)
        if run_on is not None:
            run_on = checks.whole(f"run_on, the {unit} in all,", run_on, amount)
        if patience != PATIENCE and unit == "iterations":
            raise ValueError("patience applies to a budget of evaluations; got one of iterations")
        return cls(unit, amount, run_on, checks.whole("patience", patience))

    @property
    def limit(self) -> int:
        """The most that a trial may spend, running on included."""
        return self.run_on or self.amount

    def check(self, size: int) -> None:
        """Refuse too few evaluations for so many particles."""
        if self.unit == "evaluations" and self.amount < size:
            raise ValueError(
                f"evaluations must be at least {size}, to evaluate each start; got {self.amount}"
            )

    def iterations(self, size: int) -> int:
        """Give how many iterations the budget lasts if each evaluates every particle."""
        return self.amount if self.unit == "iterations" else -(-self.amount // size) - 1
