"""What callers pass, as checked arrays."""

import numpy as np
from numpy.typing import ArrayLike

from forewarn.arrays import FloatArray
from forewarn.errors import ForewarnError
from forewarn.sparse import Scores, Sparse

# As in a term's files: bonus and negative marks are clipped, up to twice the maximum.
MOST_BONUS = 2


def as_numbers(values: ArrayLike, name: str) -> FloatArray:
    """A list, array or frame as floats, with NaN for whatever it calls missing."""
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        elif hasattr(values, "iloc") and hasattr(values, "to_numpy"):
            values = values.to_numpy(dtype=np.float64, na_value=np.nan)
        array = np.asarray(values)
        return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ForewarnError(
            f"`{name}` must hold only numbers, in rows of equal length ({error}).\n"
            "Leave out names and ids, and use NaN where there is no value."
        ) from error


def one_each(values: ArrayLike, size: int, name: str, per: str) -> FloatArray:
    """`size` numbers, from that many or from one for all."""
    array = as_numbers(values, name).astype(np.float64)
    if array.shape not in ((), (size,)):
        raise ForewarnError(f"`{name}` has shape {array.shape}.\nGive one number, or one per {per}: {size}.")
    array = array if array.ndim else np.full(size, array)
    array.flags.writeable = False
    return array


def as_scores(scores: ArrayLike, max_scores: ArrayLike | None = None) -> Scores:
    """The result is that of `as_shares`, but a sparse table, which holds shares already, stays sparse."""
    return scores if isinstance(scores, Sparse) and max_scores is None else as_shares(scores, max_scores)


def as_shares(scores: ArrayLike, max_scores: ArrayLike | None = None) -> FloatArray:
    """Students x items, as shares of the marks from 0 to 1."""
    marks = as_numbers(scores, "scores")
    if marks.ndim != 2:
        raise ForewarnError(
            f"`scores` has shape {marks.shape}.\nGive a table with a row per student and a column per item."
        )
    if max_scores is None:
        _refuse_outside(marks, 0, 1, "Give shares from 0 to 1, or raw marks with `max_scores`")
        return marks
    most = one_each(max_scores, marks.shape[1], "max_scores", "item")
    if not np.all(np.isfinite(most) & (most > 0)):
        raise ForewarnError("`max_scores` must be above 0.\nLeave out items that carry no marks.")
    _refuse_outside(marks, -MOST_BONUS * most, MOST_BONUS * most, "Correct that mark or its `max_scores`")
    shares: FloatArray = np.clip(marks / most, 0, 1)
    return shares


def _refuse_outside(marks: FloatArray, low: FloatArray | int, high: FloatArray | int, remedy: str) -> None:
    outside = (marks < low - 1e-6) | (marks > high + 1e-6)
    if outside.any():
        row, column = np.argwhere(outside)[0]
        raise ForewarnError(
            f"scores[{row}, {column}] is {marks[row, column]:g}, which is out of range.\n"
            f"{remedy}, and use NaN for no answer."
        )
