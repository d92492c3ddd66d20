"""How this week's forecast did on the past terms, and whether this class is like theirs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import polars as pl

from forewarn.errors import ForewarnError
from forewarn.evaluation import Backtest, backtest
from forewarn.evaluation.backtesting import DRAWN
from forewarn.evaluation.scoring import FEWEST
from forewarn.evaluation.trials import DEFAULT, PERCENT
from forewarn.evaluation.verdict import ENOUGH, USEFUL_AUC, trusted_from
from forewarn.matrix import Presence
from forewarn.risk import Forecast, reliability
from forewarn.risk.cohort import Cohort
from forewarn.risk.evidence import quiz_marks
from forewarn.risk.ranges import failure_range
from forewarn.term import OUTCOME_NAMES
from forewarn.words import percent

Figures = dict[str, Any]
Level = Literal["good", "unclear", "weak", "untested"]
HEADINGS: dict[Level, str] = {
    "good": "Worth acting on",
    "unclear": "Treat it as a hint",
    "weak": "Weak at this point",
    "untested": "Not tested on this course",
}
LIST_SHARES = (0.05, 0.1, 0.2, 0.3, 0.5)
_SAME_SHARE = 0.025
# Besides this week, the record is shown at these shares of the past term.
_TERM_SHARES = (0.15, 0.35, 0.6, 0.85)
# Figures on groups of past students that differ by fewer than this would tell how individuals ended.
SMALLEST_GROUP = 5
# Figures on a past list shorter than this are mostly luck.
_SHORT_LIST = 20
# A class that is this many SD from the past ones is said to differ.
_NOTICEABLE_SHIFT = 0.1


@dataclass(frozen=True)
class ListSize:
    """A list that holds `share` of the class, which is `students` now. `current` is this week's.

    caught: the share of past failures who were on such a list; `by_percent`, when made by percent correct.
    failed: the share of such a list who failed.
    """

    share: float
    students: int
    caught: float
    by_percent: float
    failed: float
    current: bool


@dataclass(frozen=True)
class WeekRecord:
    """How a list of this week's length did in one week of the last past term, in the shares of `ListSize`."""

    week: int
    caught: float
    by_percent: float
    failed: float
    current: bool


@dataclass(frozen=True)
class RiskGroup:
    """Past students with similar risks, and the share of them who failed, with its 95% interval."""

    students: int
    mean_risk: float
    fail_rate: float
    fail_rate_low: float
    fail_rate_high: float


@dataclass(frozen=True)
class ClassFacts:
    """`blank` is the share of the work due that was missed or got 0. This class's `fail_rate` is expected,
    and has an 80% `fail_range`.
    """

    name: str
    students: int
    quizzes: int
    blank: float
    fail_rate: float
    fail_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Trust:
    """`classes` starts with this one. The two charts are SVG, and empty where nothing was tested.

    outdated: whether this term's quizzes have stopped telling students apart, so that the record flatters.
    """

    level: Level
    record: str
    likeness: str = ""
    classes: tuple[ClassFacts, ...] = ()
    method_note: str = ""
    sizes: tuple[ListSize, ...] = ()
    weeks: tuple[WeekRecord, ...] = ()
    calibration: tuple[RiskGroup, ...] = ()
    catch_chart: str = ""
    calibration_chart: str = ""
    outdated: bool = False

    @property
    def heading(self) -> str:
        return HEADINGS[self.level]


def trust(forecast: Forecast) -> Trust:
    """Backtest the forecast's method at the point of the term that this class has reached."""
    past = forecast.past_cohorts
    if not past:
        return Trust(
            "untested",
            "There is no past term, so nothing shows yet how well this list does in your course. "
            "Use it to choose whom to ask how things are going.",
        )
    risks = forecast.table["risk"].to_numpy()
    low, high = failure_range(risks, forecast.drift)
    classes = (
        replace(
            _class_facts(forecast.cohort, risks.mean()), fail_range=(low / len(risks), high / len(risks))
        ),
        *(_class_facts(cohort, float(np.nanmean(cohort.failed))) for cohort in past),
    )
    tested = _tested(forecast)
    if tested.level in ("good", "unclear") and reliability.warnings(forecast.cohort, past):
        tested = replace(tested, level="unclear", outdated=True)
    return replace(tested, likeness=_likeness(forecast.class_shift), classes=classes)


def _tested(forecast: Forecast) -> Trust:
    too_few = Trust(
        "untested",
        f"There are too few past students to test the list: among those with work, it takes {FEWEST} who "
        f"failed and {FEWEST} who passed. Use it to choose whom to ask how things are going.",
    )
    past = forecast.past_cohorts
    if sum(cohort.known.sum() for cohort in past[1:] or past) < 2 * FEWEST:
        return too_few
    last = past[-1].replay
    week = last.held(past[-1].week)
    try:
        replayed = backtest(
            [cohort.term for cohort in past],
            methods=[forecast.method, PERCENT],
            weeks=[week, *(last.held(round(share * last.length)) for share in _TERM_SHARES)],
        )
    except ForewarnError as error:
        return Trust("untested", f"The past terms could not be replayed. {error}")
    judged = replayed.overall.filter(ENOUGH, method=forecast.method)
    overall = judged.filter(week=week)
    if overall.is_empty():
        return too_few
    row = overall.row(0, named=True)

    from forewarn.report import charts

    size, listed = forecast.table.height, int(forecast.table["flagged"].sum())
    ours = {week: _this_list(replayed, forecast.method, week, listed / size) for week in judged["week"]}
    current = ours[week]
    lists = _other_lists(replayed, forecast.method, week, current)
    groups = replayed.calibration.filter(
        pl.col("students") >= SMALLEST_GROUP, method=forecast.method, week=week
    )
    groups = groups.select(list(RiskGroup.__dataclass_fields__))
    useful = trusted_from(overall.with_columns(method=pl.lit(DEFAULT))) is not None
    unfair = "" if replayed.marks_compare else f" {DRAWN}"
    return Trust(
        "good" if useful else "weak" if row["auc_with_work_high"] < USEFUL_AUC else "unclear",
        _record(current, listed, row, OUTCOME_NAMES[forecast.outcome]),
        method_note=f"{replayed.notes[0]} The forecast used only the work up to week {row['week']}.{unfair}",
        sizes=_sizes(lists, current, size),
        weeks=tuple(
            WeekRecord(then, found["recall"], found["by_percent"], found["precision"], then == week)
            for then, found in ours.items()
            if found
        ),
        calibration=tuple(RiskGroup(*group) for group in groups.iter_rows()),
        catch_chart=charts.catch_chart(lists, current),
        calibration_chart=charts.calibration_chart(groups),
    )


def _lists(replayed: Backtest, method: str, week: int, shares: Sequence[float]) -> pl.DataFrame:
    """The method's lists of these shares of the class stand beside percent correct's."""
    ours, theirs = (replayed.lists_of(shares, week, name) for name in (method, PERCENT))
    return ours.with_columns(by_percent=theirs["recall"], alarms_by_percent=theirs["false_alarm_rate"])


def _this_list(replayed: Backtest, method: str, week: int, share: float) -> Figures | None:
    """The figures are those of a past list that holds the same share of its class as this week's does.

    A list that would single out a few past students is measured on `SMALLEST_GROUP`, and scaled down.
    """
    past = replayed.overall.filter(week=week, method=method)["students"].item()
    lists = _lists(replayed, method, week, [share, *np.arange(1, 10 * SMALLEST_GROUP) / past])
    long_enough = lists.filter(pl.col("flagged") >= SMALLEST_GROUP)
    if not share or long_enough.is_empty():
        return None
    found = long_enough.row(0, named=True)
    if lists["flagged"][0] < SMALLEST_GROUP:
        rates = ("recall", "by_percent", "false_alarm_rate")
        found |= {name: found[name] * share / found["share"] for name in rates}
    return found | {"share": share}


def _other_lists(replayed: Backtest, method: str, week: int, current: Figures | None) -> pl.DataFrame:
    """The lists run from nobody to everyone, `SMALLEST_GROUP` or more apart and as far from this week's."""
    lists = _lists(replayed, method, week, np.linspace(0, 1, 101).tolist())
    kept, everyone = [0], lists["flagged"][-1]
    for size in lists["flagged"]:
        beside_ours = current and 0 < abs(size - current["flagged"]) < SMALLEST_GROUP
        if not beside_ours and kept[-1] + SMALLEST_GROUP <= size <= everyone - SMALLEST_GROUP:
            kept.append(size)
    return lists.filter(pl.col("flagged").is_in([*kept, everyone]))


def _sizes(lists: pl.DataFrame, current: Figures | None, students: int) -> tuple[ListSize, ...]:
    lists = lists.filter(pl.col("flagged") > 0)
    nearest = (lists.sort((pl.col("share") - share).abs()).head(1) for share in LIST_SHARES)
    rows = {row["share"]: row for row in pl.concat(nearest).iter_rows(named=True)}
    if current:
        rows = {share: row for share, row in rows.items() if abs(share - current["share"]) > _SAME_SHARE}
        rows[current["share"]] = current
    return tuple(
        ListSize(
            share, round(share * students), row["recall"], row["by_percent"], row["precision"], row is current
        )
        for share, row in sorted(rows.items())
    )


def _record(current: Figures | None, listed: int, past: Figures, outcome: str) -> str:
    if current is None:
        return (
            f"There is no list to test. Of the past students, {percent(past['fail_rate'])} failed {outcome}."
        )
    text = (
        f"Tried on past students, a list like this one of {listed:,} held {percent(current['recall'])} of "
        f"those who failed {outcome}. Of the students on it {percent(current['precision'])} failed, against "
        f"{percent(past['fail_rate'])} of the class. Ranking by percent correct caught "
        f"{percent(current['by_percent'])}."
    )
    if current["flagged"] < _SHORT_LIST:
        text += f" That rests on only the {current['flagged']} highest past risks, so it is a rough guide."
    if past["no_work"] >= SMALLEST_GROUP:
        text += (
            f" Another {percent(past['no_work_failed'] / past['failed'])} of those who failed had no work at "
            "all, and were named apart from the list."
        )
    return text


def _likeness(shift: float | None) -> str:
    if shift is None:
        return (
            "The marks cannot show whether this class is stronger or weaker than the past ones, so it is "
            "taken to be as able. If it is weaker, the true risks are higher than shown."
        )
    if abs(shift) < _NOTICEABLE_SHIFT:
        return "On the questions that both were asked, this class does about as well as the past ones."
    side, effect = ("better", "lower") if shift > 0 else ("worse", "higher")
    return (
        f"On the questions that both were asked, this class does {side} than the past ones, by "
        f"{abs(shift):.1f} standard deviations. The risks shown are {effect} to allow for that."
    )


def _class_facts(cohort: Cohort, fail_rate: float) -> ClassFacts:
    presence = cohort.matrix.presence
    blanks = (presence == Presence.ABSENT) | (cohort.derived(quiz_marks) == 0)
    blank = float(blanks.sum() / max(np.count_nonzero(presence >= Presence.ABSENT), 1))
    return ClassFacts(cohort.term.name, cohort.size, len(cohort.matrix.quizzes), blank, float(fail_rate))
