"""A published claim, judged by an interval."""

import math
from dataclasses import dataclass

from .formats import figure


@dataclass(frozen=True)
class Claim:
    """A claim that some quantity lies above one number, below another, or between the two.

    It holds if the whole interval lies where claimed, and does not hold if none of it does.
    Otherwise the verdict is "cannot tell". To claim "no effect", give the limits within which an
    effect would not matter.

    Parameters
    ----------
    text : str
        The claim in words.
    published : str
        What the source reports, to show beside your result.
    estimate, low, high : float
        What you measured, and its interval.
    above, below : float, optional
        The limits claimed. Give one or both.

    Examples
    --------
    >>> claim = Claim("The ring is slower", "351 iterations", 243, 180, 310, above=0)
    >>> claim.verdict
    'holds'
    >>> claim.row()["measured"], claim.numbers()["measured_low"]
    ('243 [180, 310]', 180)
    """

    text: str
    published: str
    estimate: float
    low: float
    high: float
    above: float | None = None
    below: float | None = None

    def __post_init__(self) -> None:
        """Refuse a claim with no limit."""
        if self.above is None and self.below is None:
            raise ValueError(f"the claim {self.text!r} needs above, below or both")

    @property
    def verdict(self) -> str:
        """One of "holds", "does not hold" and "cannot tell"."""
        above = math.nan if self.above is None else self.above  # NaN fails every comparison
        below = math.nan if self.below is None else self.below
        if self.high <= above or self.low >= below:
            return "does not hold"
        if (self.above is None or self.low > above) and (self.below is None or self.high < below):
            return "holds"
        return "cannot tell"

    def row(self) -> dict[str, str]:
        """Give the claim as a row of text, for a page.

        Returns
        -------
        dict
            The text of each column.
        """
        limits = {"above": self.above, "below": self.below}
        return {
            "claim": self.text,
            "published": self.published,
            "measured": f"{figure(self.estimate)} [{figure(self.low)}, {figure(self.high)}]",
            "holds if": " and ".join(
                f"{k} {figure(v)}" for k, v in limits.items() if v is not None
            ),
            "verdict": self.verdict,
        }

    def numbers(self) -> dict[str, str | float]:
        """Give the claim as a row with its numbers in full, for export.

        Returns
        -------
        dict
            The value of each column.
        """
        return {
            "claim": self.text,
            "published": self.published,
            "measured": self.estimate,
            "measured_low": self.low,
            "measured_high": self.high,
            "holds_above": math.nan if self.above is None else self.above,
            "holds_below": math.nan if self.below is None else self.below,
            "verdict": self.verdict,
        }
