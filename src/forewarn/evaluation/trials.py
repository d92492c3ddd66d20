"""One week of a finished term, forecast by each method as if the outcomes were still unknown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.metrics import Ranking
from forewarn.risk.cohort import Cohort
from forewarn.risk.estimate import Estimate, Options
from forewarn.risk.flags import Rule
from forewarn.risk.methods import METHODS, Method
from forewarn.risk.reasons import no_work

DEFAULT, PERCENT, ABILITY_CUT = "default", "percent", "ability cut"
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """The enrolled students whose outcome is known, and what each method said of them.

    base_rate: the fail rate of the students learned from.
    no_work: who had handed in nothing, and so is on no method's list.
    flagged: the default method's own list. Every method is judged on a list of that size.
    order: what each method ranks students by. It follows their risk, for all but the ability cut.
    one_outcome: whether those learned from, in any fold, had all failed or all passed.
    """

    students: pl.DataFrame
    failed: BoolArray
    base_rate: float
    no_work: BoolArray
    flagged: BoolArray
    risk: dict[str, FloatArray]
    order: dict[str, FloatArray]
    one_outcome: bool


def ability_cut(now: Cohort, past: Sequence[Cohort], _options: Options) -> Estimate:
    """The paper's baseline: the past fail rate on the student's side of one Gini split on ability."""
    weakness = np.concatenate([_weakness(cohort)[cohort.known] for cohort in past])
    failed = _failed(past)
    cut = Ranking.of(weakness, failed).gini_cut()
    below = weakness > cut
    rate_below = failed[below].mean() if below.any() else np.nan
    return Estimate(np.where(_weakness(now) > cut, rate_below, failed[~below].mean()))


COMPARED: dict[str, Method] = {**METHODS, ABILITY_CUT: ability_cut}


def run_trial(now: Cohort, past: Sequence[Cohort], methods: Mapping[str, Method], rule: Rule) -> Trial:
    """Forecast from the past cohorts, or with none, each fifth of the class from the other four."""
    if past:
        learned_from = [past]
        risk = {name: method(now, past, Options()).risk for name, method in methods.items()}
    else:
        folds = [(fold, now.hiding(fold)) for fold in _folds(now)]
        learned_from = [[others] for _, others in folds]
        risk = {name: _cross_validated(method, now, folds) for name, method in methods.items()}
    known = now.known
    flagged = rule.flag(risk[DEFAULT], now)
    return Trial(
        students=now.matrix.students.filter(known),
        failed=_failed([now]),
        base_rate=float(_failed(past or [now]).mean()),
        no_work=now.derived(no_work)[known],
        flagged=flagged[known],
        risk={name: risk[name][known] for name in methods},
        order={name: _order(name, now, risk[name])[known] for name in methods},
        one_outcome=any(len(np.unique(_failed(cohorts))) == 1 for cohorts in learned_from),
    )


def _order(method: str, now: Cohort, risk: FloatArray) -> FloatArray:
    if method not in COMPARED:
        # Scoring rounds what it is given, and a user's model may tell students apart by risks near 1e-12.
        return np.unique(risk, return_inverse=True)[1].astype(np.float64)
    return _weakness(now) if method == ABILITY_CUT else risk


def _cross_validated(method: Method, now: Cohort, folds: Sequence[tuple[BoolArray, Cohort]]) -> FloatArray:
    risk = np.empty(now.size)
    for fold, others in folds:
        risk[fold] = method(now, [others], Options(wanted=fold)).risk[fold]
    return risk


def _folds(now: Cohort) -> list[BoolArray]:
    """Folds with equal shares of each outcome, dealt by a scramble of the marks and not by row or id."""
    matrix, of_items = now.matrix, np.sqrt(np.arange(2, now.matrix.items.height + 2))
    of_slots = of_items if matrix.slot_item is None else of_items[matrix.slot_item]
    # An item with no mark counts as -1, whether or not packing has left it a slot.
    unslotted = of_items.sum() - of_slots.sum(axis=-1)
    scramble = np.sin(1000 * (np.vecdot(np.nan_to_num(matrix.marks, nan=-1), of_slots) - unslotted).round(6))
    tie_breaks = [test.to_numpy() for test in now.placement]
    fold = np.empty(now.size, dtype=np.int64)
    fold[np.lexsort([*tie_breaks, now.marks, scramble, now.failed])] = np.arange(now.size) % FOLDS
    return [fold == number for number in range(min(FOLDS, now.size))]


def _failed(cohorts: Sequence[Cohort]) -> BoolArray:
    return np.concatenate([cohort.failed[cohort.known] == 1 for cohort in cohorts])


def _weakness(cohort: Cohort) -> FloatArray:
    """Ability with its sign turned, so that higher means riskier. A student with none counts as average."""
    return -np.nan_to_num(cohort.trends.ability[:, -1])
