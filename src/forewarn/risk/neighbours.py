"""The paper's method: a vote among the past students with the most similar ability trends."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.irt.threads import one_thread
from forewarn.matrix import Matrix
from forewarn.risk.equating import equated

NEIGHBOURS = 10
THRESHOLD = 0.4
# Distances and shares of a vote that differ by less than this differ by rounding alone.
_TIE = 1e-9
# Comparing this many pairs directly is quicker than importing a k-d tree.
_DIRECT_PAIRS = 4_000_000


@dataclass(frozen=True, eq=False)
class PaperTrends:
    """Cumulative ability, students x weeks, in standard deviations of the class.

    A late joiner's first ability stands in for the weeks before it. Only a student who has been
    neither marked nor absent has none: a row of NaN.
    """

    weeks: IntArray
    ability: FloatArray
    ability_se: FloatArray

    def until(self, week: int) -> "PaperTrends":
        """The trends as they were known in that week."""
        width = int(np.searchsorted(self.weeks, week, side="right"))
        ability, error = self.ability[:, :width], self.ability_se[:, :width]
        return PaperTrends(self.weeks[:width], np.where(np.isnan(error[:, -1:]), np.nan, ability), error)


def paper_trends(matrix: Matrix, estimator: Literal["marginal", "joint"] = "marginal") -> PaperTrends:
    """The paper's theta 1: absence counts as wrong, and each week is standardised on the class."""
    trend = irt.trend(equated(matrix).absent_as_wrong(), matrix.item_weeks, estimator=estimator)
    known = ~np.isnan(trend.ability)
    students = np.maximum(known.sum(axis=0), 1)
    centred = trend.ability - np.nansum(trend.ability, axis=0) / students
    spread = np.sqrt(np.nansum(centred**2, axis=0) / students)
    spread[spread < _TIE] = 1
    ability = centred / spread
    first = np.take_along_axis(ability, known.argmax(axis=1)[:, None], axis=1)
    return PaperTrends(np.asarray(trend.weeks), np.where(known, ability, first), trend.ability_se / spread)


def trend_distance(a: FloatArray, b: FloatArray) -> FloatArray:
    """Root mean square gap between ability trends (Hirose 2019, eq. 3)."""
    distance: FloatArray = np.sqrt(np.mean((a - b) ** 2, axis=-1))
    return distance


def at_least(risk: FloatArray, threshold: float) -> BoolArray:
    """risk >= threshold, in exact terms: four votes of ten reach 0.4 however the sum was rounded."""
    return risk >= threshold - _TIE


def votes(
    trends: FloatArray, past_trends: FloatArray, past_failed: BoolArray, count: int = NEIGHBOURS
) -> FloatArray:
    """The share who failed among the `count` nearest past trends: the paper's p = 1 - mu.

    Past students tied at the last distance share the remaining votes equally. A student with no
    trend gets the past fail rate.
    """
    risk = np.full(len(trends), np.mean(past_failed))
    known, past_known = _has_trend(trends), _has_trend(past_trends)
    if known.any() and past_known.any():
        queries, query_of = _distinct(trends[known])
        voters = _Voters.of(past_trends[past_known], past_failed[past_known])
        risk[known] = voters.share_failed(queries, min(count, int(past_known.sum())))[query_of]
    return risk


def leave_one_out_votes(trends: FloatArray, failed: BoolArray, count: int = NEIGHBOURS) -> FloatArray:
    """The paper's own study: each student's neighbours are their classmates."""
    risk = np.full(len(trends), np.mean(failed))
    known = _has_trend(trends)
    if known.sum() > 1:
        voters = _Voters.of(trends[known], failed[known])
        queries, query_of = _distinct(np.column_stack([trends[known], failed[known]]))
        shares = voters.share_failed(queries[:, :-1], min(count, int(known.sum()) - 1), own=queries[:, -1])
        risk[known] = shares[query_of]
    return risk


def nearest(trends: FloatArray, past_trends: FloatArray, count: int = NEIGHBOURS) -> IntArray:
    """For each trend, the rows of the `count` nearest past trends, nearest first. No row may hold NaN."""
    return _search(trends, past_trends, min(count, len(past_trends)))[0]


@dataclass(frozen=True)
class _Voters:
    """The distinct past trends, with how many students had each and how many of those failed."""

    trends: FloatArray
    students: FloatArray
    failures: FloatArray

    @classmethod
    def of(cls, trends: FloatArray, failed: BoolArray) -> "_Voters":
        distinct, group = _distinct(trends)
        return cls(
            distinct, np.bincount(group).astype(np.float64), np.bincount(group, weights=failed).astype(float)
        )

    def share_failed(self, queries: FloatArray, count: int, own: FloatArray | None = None) -> FloatArray:
        """`own` is the outcome of a querying student who is among the voters and must not vote."""
        shares = np.empty(len(queries))
        pending, reach = np.arange(len(queries)), count + 2
        while len(pending):
            reach = min(reach, len(self.trends))
            index, distance = _search(queries[pending], self.trends, reach)
            students, failures = self.students[index], self.failures[index]
            if own is not None:
                students[:, 0] -= 1
                failures[:, 0] -= own[pending]
            last = (students.cumsum(axis=1) >= count).argmax(axis=1)
            gap = distance - np.take_along_axis(distance, last[:, None], axis=1)
            inside, tied = gap < -_TIE, np.abs(gap) <= _TIE
            spare = count - (students * inside).sum(axis=1)
            tied_rate = (failures * tied).sum(axis=1) / (students * tied).sum(axis=1)
            shares[pending] = ((failures * inside).sum(axis=1) + spare * tied_rate) / count
            # Where the tie runs to the end of what was fetched, it may go on beyond.
            pending, reach = pending[tied[:, -1] & (reach < len(self.trends))], reach * 4
        return shares.round(12)


def _has_trend(trends: FloatArray) -> BoolArray:
    return np.asarray(~np.isnan(trends).any(axis=1))


def _distinct(rows: FloatArray) -> tuple[FloatArray, IntArray]:
    """The distinct rows, and each row's position among them."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    starts = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    position = np.empty(len(rows), dtype=np.int64)
    position[order] = starts.cumsum() - 1
    return ordered[starts], position


@one_thread()
def _search(queries: FloatArray, points: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
    """The rows of the nearest points and their distances, nearest first."""
    if len(queries) * len(points) <= _DIRECT_PAIRS:
        squares = queries @ (-2 * points.T)
        squares += (points**2).sum(axis=1)
        index = np.argpartition(squares, count - 1, axis=1)[:, :count]
        distance = trend_distance(queries[:, None], points[index])
        order = distance.argsort(axis=1)
        return np.take_along_axis(index, order, axis=1), np.take_along_axis(distance, order, axis=1)
    from scipy.spatial import KDTree

    # Cumulative trends lie close to a line. Turned onto their principal axes, the tree cuts along it.
    axes = np.linalg.eigh(points.T @ points).eigenvectors[:, ::-1]
    turned = queries @ axes
    order = turned[:, 0].argsort()
    tree = KDTree(points @ axes, leafsize=32, balanced_tree=False)
    lengths, found = tree.query(turned[order], k=list(range(1, count + 1)), workers=-1)
    back = order.argsort()
    return np.asarray(found)[back], np.asarray(lengths)[back] / np.sqrt(points.shape[1])
