"""The study of Hirose (2019), repeated on any finished term: each student is judged by their classmates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from forewarn import irt
from forewarn.arrays import BoolArray, FloatArray
from forewarn.errors import ForewarnError
from forewarn.evaluation.scoring import FEWEST
from forewarn.irt.trends import Estimator
from forewarn.matrix import Matrix
from forewarn.metrics import Confusion, Ranking
from forewarn.readers import TermLike, as_term
from forewarn.risk import history
from forewarn.risk.neighbours import THRESHOLD, PaperTrends, at_least, leave_one_out_votes, paper_trends
from forewarn.term import OUTCOME_NAMES, Term
from forewarn.words import count

PAPER_LENGTH, PAPER_WEEKS, PAPER_THRESHOLDS = 14, (4, 7, 11), (0.3, 0.4, 0.5)
MARK_GROUPS = ("0-39", "40-59", "60-100")
NO_MARK = "no exam mark"
_EVERY_P = [votes / 10 for votes in range(11)]


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The paper's tables for one term. Print it for a summary; `forewarn.figures` draws it.

    Students with no known outcome are left out, and each week counts those still enrolled in it.

    students: `student, passed, score, group, ability`, the rows of `matrix` and `trends`. The ability
        is from all the quizzes, in SD of the class; a student who left has none.
    predictions: `student, week, p, failed`, the share of their ten nearest classmates who failed.
    ability_by_outcome: `outcome, students, mean_ability, sd_ability`.
    confusion: a row per rule (`always pass`, `ability cut`, `neighbours`), week and threshold, with the
        confusion matrix, `misclassification`, `hitting_ratio` and `recall`.
    curves: the same for every p from 0 to 1: the points of the ROC and recall-precision curves.
    counts: `week, p, passed, failed`, with p rounded down to a tenth.
    placement: `student, test, placement_score, ability, group`, by exam mark where that is out of 100.
    placement_groups: its means per test and group.
    """

    term: Term
    estimator: Estimator
    weeks: tuple[int, ...]
    matrix: Matrix
    trends: PaperTrends
    students: pl.DataFrame
    predictions: pl.DataFrame
    ability_by_outcome: pl.DataFrame
    confusion: pl.DataFrame
    curves: pl.DataFrame
    counts: pl.DataFrame
    placement: pl.DataFrame
    placement_groups: pl.DataFrame
    notes: tuple[str, ...]

    @property
    def failed(self) -> BoolArray:
        """Who failed, per row of `students`."""
        return (~self.students["passed"]).to_numpy()

    @cached_property
    def quiz_abilities(self) -> FloatArray:
        """The paper's theta 0, students x `trends.weeks`: ability from each week's answers alone."""
        scores, weeks = np.asarray(self.matrix.absent_as_wrong()), self.matrix.item_weeks
        if not self.matrix.drawn.any():
            return irt.trend(scores, weeks, cumulative=False, estimator=self.estimator).ability
        # A fit on one adaptive quiz alone is biased, so the items are calibrated on all the weeks.
        items = irt.fit(self.matrix.scores).items
        alone = [irt.score(scores[:, weeks == week], items[weeks == week]) for week in self.trends.weeks]
        return np.column_stack([measured.ability for measured in alone])

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """The tables that have rows, by file name."""
        tables = {
            "ability-by-outcome": self.ability_by_outcome,
            "confusion": self.confusion,
            "curves": self.curves,
            "counts": self.counts,
            "placement-against-ability": self.placement,
            "placement-groups": self.placement_groups,
            "students": self.students,
            "predictions": self.predictions,
        }
        return {name: table for name, table in tables.items() if table.height}

    @property
    def summary(self) -> tuple[str, ...]:
        """The main results, a sentence each."""
        lines = [
            f"{self.term.name}{' (simulated data)' if self.term.settings.simulated else ''}: "
            f"{self.failed.sum():,} of {count(len(self.failed), 'student')} failed "
            f"{OUTCOME_NAMES[self.term.settings.outcome]} ({self.failed.mean():.0%})."
        ]
        for row in self.confusion.filter(rule="ability cut").iter_rows(named=True):
            lines.append(f"With all the quizzes, an ability below {row['threshold']:.2f} {_result(row)}.")
        for row in self.confusion.filter(rule="neighbours", threshold=THRESHOLD).iter_rows(named=True):
            lines.append(f"At week {row['week']}, p >= {THRESHOLD} {_result(row)}.")
        return tuple(lines)

    def __repr__(self) -> str:
        return "\n".join([*self.summary, *self.notes])


def study(
    term: TermLike, estimator: Estimator = "marginal", progress: Callable[[str], None] | None = None
) -> Study:
    """Run the paper's leave-one-out study on a finished term.

    This describes a term in hindsight. `backtest` says what a forecast could have known at the time.
    `estimator="joint"` maximises the paper's eq. 2 over abilities and items together.
    """
    term, step = as_term(term, finished=True), progress or (lambda _: None)
    everyone = history.finished([term])[0].matrix
    students = everyone.students.select("student").join(
        term.outcomes, on="student", how="left", maintain_order="left"
    )
    known = students["passed"].is_not_null().to_numpy()
    students, matrix = students.filter(known), everyone.rows(known)
    _check(term, matrix)
    failed = (~students["passed"]).to_numpy()

    step("Estimating ability trends")
    trends = paper_trends(matrix, estimator)
    held = [week for week in trends.weeks.tolist() if enrolled(matrix, week).sum() >= 2]
    weeks, last = _checkpoints(held), held[-1]
    votes = []
    for week in weeks:
        step(f"Finding neighbours at week {week}")
        there = enrolled(matrix, week)
        p = leave_one_out_votes(trends.until(week).ability[there], failed[there])
        votes.append(students.filter(there).select("student", week=week, p=p, failed=~pl.col("passed")))
    predictions = pl.concat(votes)

    ability = pl.Series(np.where(enrolled(matrix, last), trends.ability[:, -1], np.nan)).fill_nan(None)
    students = students.with_columns(group=_group(students), ability=ability.cast(pl.Float64))
    rated = students.drop_nulls("ability")
    curves = pl.DataFrame([row for week in weeks for row in _vote_rows(predictions, week)])
    chosen = curves.filter(pl.col("threshold").is_in(PAPER_THRESHOLDS)).to_dicts()
    placement = _placement(term, rated)
    return Study(
        term=term,
        estimator=estimator,
        weeks=weeks,
        matrix=matrix,
        trends=trends,
        students=students,
        predictions=predictions,
        ability_by_outcome=_ability_by_outcome(rated),
        confusion=pl.DataFrame([*_baseline_rows(rated, last), *chosen]).fill_nan(None),
        curves=curves.drop("rule").fill_nan(None),
        counts=_counts(curves),
        placement=placement,
        placement_groups=_placement_groups(placement),
        notes=_notes(failed, int((~known).sum()), int((~enrolled(matrix, last)).sum())),
    )


def as_study(source: Study | TermLike) -> Study:
    """A study as it is, or the study of a term."""
    return source if isinstance(source, Study) else study(source)


def enrolled(matrix: Matrix, week: int) -> BoolArray:
    """Which of the matrix's students were in the class that week."""
    return matrix.students["student"].is_in(matrix.at(week).students["student"].implode()).to_numpy()


def _check(term: Term, matrix: Matrix) -> None:
    if not matrix.items.height or enrolled(matrix, int(matrix.item_weeks[-1])).sum() < 2:
        raise ForewarnError(
            f"{term.name} has fewer than two students with an outcome who stayed to the last quiz.\n"
            "Run `forewarn check` on it to see what was read."
        )


def _checkpoints(held: list[int]) -> tuple[int, ...]:
    """Weeks 4, 7 and 11, or the same shares of a shorter term, each moved back to a week with a quiz."""
    scale = min(held[-1] / PAPER_LENGTH, 1)
    wanted = [int(week * scale + 0.5) for week in PAPER_WEEKS]
    return tuple(sorted({max((week for week in held if week <= goal), default=held[0]) for goal in wanted}))


def _row(rule: str, week: int, threshold: float, flagged: BoolArray, failed: BoolArray) -> dict[str, object]:
    counts = Confusion.of(flagged, failed)
    return {
        "rule": rule,
        "week": week,
        "threshold": threshold,
        "flagged": counts.flagged,
        "caught": int(counts.caught),
        "false_alarms": int(counts.false_alarms),
        "missed": int(counts.missed),
        "cleared": int(counts.cleared),
        "misclassification": counts.misclassification.value,
        # As in the paper, a rule that flags nobody hits nothing.
        "hitting_ratio": 0.0 if rule == "always pass" else counts.precision.value,
        "recall": counts.recall.value,
        "false_alarm_rate": counts.false_alarm_rate.value,
    }


def _vote_rows(predictions: pl.DataFrame, week: int) -> list[dict[str, object]]:
    p, failed = (predictions.filter(week=week)[column].to_numpy() for column in ("p", "failed"))
    return [_row("neighbours", week, threshold, at_least(p, threshold), failed) for threshold in _EVERY_P]


def _baseline_rows(rated: pl.DataFrame, week: int) -> list[dict[str, object]]:
    """Flagging nobody, and flagging the lower side of one Gini split on ability, whatever its majority."""
    ability, failed = rated["ability"].to_numpy(), (~rated["passed"]).to_numpy()
    rows = [_row("always pass", week, np.nan, np.zeros_like(failed), failed)]
    cut = -Ranking.of(-ability, failed).gini_cut()
    if np.isfinite(cut) and 0 < failed.sum() < len(failed):
        rows.append(_row("ability cut", week, cut, ability < cut, failed))
    return rows


def _counts(curves: pl.DataFrame) -> pl.DataFrame:
    def at_this_p(column: str) -> pl.Expr:
        return pl.col(column) - pl.col(column).shift(-1, fill_value=0).over("week")

    return curves.select("week", p="threshold", passed=at_this_p("false_alarms"), failed=at_this_p("caught"))


def _outcome() -> pl.Expr:
    return pl.when("passed").then(pl.lit("passed")).otherwise(pl.lit("failed"))


def _group(students: pl.DataFrame) -> pl.Expr:
    """The paper's three bands of exam marks. Marks on another scale, or none, give passed and failed."""
    if not students.select(pl.col("score").max().is_between(50, 110, closed="right")).item():
        return _outcome()
    band = pl.col("score").ge(40).cast(pl.Int8) + pl.col("score").ge(60)
    return band.replace_strict(dict(enumerate(MARK_GROUPS)), default=NO_MARK)


def _ability_by_outcome(rated: pl.DataFrame) -> pl.DataFrame:
    ability = pl.col("ability")
    return (
        rated.group_by(outcome=_outcome())
        .agg(students=pl.len(), mean_ability=ability.mean().round(9), sd_ability=ability.std().round(9))
        .sort("outcome", descending=True)
    )


def _placement(term: Term, rated: pl.DataFrame) -> pl.DataFrame:
    schema = {"student": pl.String, "test": pl.String, "placement_score": pl.Float64}
    tests = [
        term.placement.select("student", test=pl.lit(test), placement_score=term.placement[test])
        for test in term.placement.columns
        if test != "student"
    ]
    marks = pl.concat([pl.DataFrame(schema=schema), *tests]).drop_nulls()
    return marks.join(rated.select("student", "ability", "group"), on="student", maintain_order="left")


def _placement_groups(placement: pl.DataFrame) -> pl.DataFrame:
    return (
        placement.group_by("test", "group")
        .agg(
            students=pl.len(),
            mean_placement_score=pl.col("placement_score").mean().round(9),
            mean_ability=pl.col("ability").mean().round(9),
        )
        .sort("test", "group")
    )


def _result(row: dict[str, float]) -> str:
    if not row["flagged"]:
        return "flags nobody"
    found = "" if row["recall"] is None else f", {row['recall']:.0%} of the failures"
    return (
        f"flags {count(int(row['flagged']), 'student')}, of whom {row['caught']:,} failed "
        f"(hitting ratio {row['hitting_ratio']:.2f}{found})"
    )


def _notes(failed: BoolArray, unknown: int, left: int) -> tuple[str, ...]:
    notes = []
    if min(failed.sum(), (~failed).sum()) < FEWEST:
        notes.append(f"With fewer than {FEWEST} who failed or passed, these figures are mostly chance.")
    if unknown:
        notes.append(f"Left out, with no known outcome: {count(unknown, 'student')}.")
    if left:
        notes.append(f"{count(left, 'student')} left during the term. Each week counts those still enrolled.")
    return tuple(notes)
