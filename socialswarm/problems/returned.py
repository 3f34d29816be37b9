"""Reads what a user's objective returned as floats, or says why it cannot."""

from typing import Any

import numpy as np

ROWS = (
    "Each point is a row here, where SciPy passes each as a column. "
    "Give a function written for SciPy's columns as lambda x: f(x.T)"
)


def _numbers(returned: Any) -> np.ndarray:
    """Give what an objective returned as floats. A masked value is NaN."""
    if type(returned) is np.ndarray and returned.dtype == float:
        return returned
    values = returned if isinstance(returned, np.ma.MaskedArray) else np.asarray(returned)
    if values.dtype.kind not in "fiub":
        for value in values.flat:
            if values.dtype.kind != "O" or not hasattr(value, "__float__"):
                raise TypeError(f"the objective must return real numbers; got {value!r}")
    return np.ma.filled(values.astype(float), np.nan)


def one_number(returned: Any) -> float:
    """Give what was returned for one point as a float."""
    if isinstance(returned, int | np.integer | np.floating):
        return float(returned)
    value = _numbers(returned)
    if value.size != 1:
        raise ValueError(f"the objective must return one number; got shape {value.shape}")
    return value.item()


def as_values(returned: Any, count: int) -> np.ndarray:
    """Give what was returned for `count` points at once as `count` floats."""
    values = _numbers(returned)
    if values.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"a vectorized objective must return shape ({count},) for {count} points; "
            f"got shape {values.shape}. {ROWS}"
        )
    return values.reshape(count)
