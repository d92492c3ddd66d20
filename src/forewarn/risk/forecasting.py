"""`forecast` goes from terms to a ranked list, and `features` stops at the default method's inputs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.errors import ForewarnError
from forewarn.readers import TermLike, as_term
from forewarn.risk import default, history, no_shows, reasons, vote
from forewarn.risk.cohort import Cohort, Replay
from forewarn.risk.estimate import Estimate, Options
from forewarn.risk.flags import Rule
from forewarn.risk.methods import METHODS
from forewarn.risk.neighbours import NEIGHBOURS, THRESHOLD
from forewarn.risk.result import Forecast
from forewarn.term import Term
from forewarn.words import count, listing

# The default list is said to be as long as the expected failures if it is within this share of them.
_NEARLY = 0.2


def forecast(
    term: TermLike,
    past: TermLike | Sequence[TermLike] | None = None,
    *,
    week: int | None = None,
    method: str = "default",
    expect_fail_rate: float | None = None,
    top: int | None = None,
    catch: float | None = None,
    threshold: float | None = None,
    neighbours: int = NEIGHBOURS,
    progress: Callable[[str], None] = lambda _step: None,
) -> Forecast:
    """Each enrolled student's risk of failing, from the quizzes up to `week` and any finished terms.

    `method` is "default", "neighbours" (the paper's) or "percent" (a baseline). Without a past term
    the default rests on `expect_fail_rate`, 0.2 if not given. One of `top` (places), `catch` (share
    of the failures) or `threshold` (risk) sets the length of the list.

    >>> import forewarn
    >>> last, now = forewarn.simulate_term(200, seed=1), forewarn.simulate_term(200, seed=2)
    >>> forewarn.forecast(now, past=[last], week=7, top=20).table["flagged"].sum()
    20
    """
    rule = Rule(top, catch, threshold)
    if method == "neighbours" and rule == Rule():
        rule = Rule(threshold=THRESHOLD)
    progress("Reading the terms")
    current, earlier = as_term(term), history.read_finished(past)
    _check(method, expect_fail_rate, neighbours, has_past=bool(earlier))
    progress("Forecasting")
    now = _class_in(current, week)
    replays = history.finished(earlier)
    cohorts = [history.training_cohort(finished, now) for finished in replays]
    options = Options(expect_fail_rate, neighbours)
    found = METHODS[method](now, cohorts, replace(options, explain=True))
    flagged = rule.flag(found.risk, now)

    progress("Finding similar past students")
    shares = found.risk if method == "neighbours" else _votes(now, cohorts, replace(options, wanted=flagged))
    evidence = reasons.vote_reasons(
        shares, min(neighbours, sum(int(cohort.known.sum()) for cohort in cohorts))
    )
    table = now.matrix.students.select("student", "name", "section").with_columns(
        risk=found.risk,
        flagged=flagged,
        reason=reasons.with_standing(now, _reason(method, now, found, evidence)),
        check_enrolment=now.derived(reasons.no_work),
        evidence=evidence,
        not_sitting=pl.lit(None if found.no_show is None else pl.Series(found.no_show), pl.Float64),
    )
    progress("Comparing with last week")
    table = table.join(_week_before(now, replays, method, options, rule), on="student", how="left")
    table = table.sort("risk", "flagged", "student", descending=[True, True, False]).select(
        *("student", "name", "section", "risk", "flagged", "reason"),
        (pl.col("risk") - pl.col("risk_before")).round(6).alias("change"),
        *("was_flagged", "check_enrolment", "evidence", "not_sitting"),
        (pl.col("risk") - pl.col("not_sitting")).round(6).alias("sitting_and_failing"),
    )
    notes = (
        history.describe(now, past=False),
        *(history.describe(cohort, past=True) for cohort in cohorts),
        *found.notes,
        *history.reading_notes([current, *earlier]),
        *_tie_note(now, found.risk, flagged, rule),
    )
    outcome = (earlier or [current])[0].settings.outcome
    return Forecast(
        table,
        method,
        rule,
        outcome,
        (*found.warnings, *no_shows.questions(replays, history.each_of(past))),
        notes,
        found.class_shift,
        now,
        tuple(cohorts),
        found.drift,
        found.weights,
    )


def as_forecast(source: Forecast | TermLike) -> Forecast:
    """A forecast as it is, or a term's with no past term and every default."""
    return source if isinstance(source, Forecast) else forecast(source)


def features(
    term: TermLike, week: int | None = None, *, past: TermLike | Sequence[TermLike] | None = None
) -> pl.DataFrame:
    """The table is what the default method sees: `student` and its inputs, for everyone enrolled in `week`.

    Past terms change the inputs a little, so give the same `past` as to `forecast` to get that one's.

    >>> import forewarn
    >>> forewarn.features(forewarn.simulate_term(50), week=7).columns[:5]
    ['student', 'level', 'recent_level', 'missed', 'recently_missed']
    """
    now = _class_in(as_term(term), week)
    replays = history.finished(history.read_finished(past))
    cohorts = [history.training_cohort(replay, now) for replay in replays]
    return now.matrix.students.select("student").hstack(default.feature_table(now, cohorts))


def _class_in(term: Term, week: int | None) -> Cohort:
    now = Replay(term).at(term.resolve_week(week))
    if not now.size or not now.matrix.items.height:
        raise ForewarnError(
            f"In week {now.week}, {term.name} has no marks of enrolled students.\n"
            "Choose a later week, or check `joined_week` and `left_week` in the class list."
        )
    return now


def _check(method: str, expect_fail_rate: float | None, neighbours: int, *, has_past: bool) -> None:
    if method not in METHODS:
        raise ForewarnError(
            f"There is no method called {method!r}.\nThe methods are {listing(list(METHODS))}."
        )
    if method != "default" and not has_past:
        raise ForewarnError(
            f"The method {method} learns everything from past students.\n"
            "Add a finished term with --past, or use the default method, which needs none."
        )
    if expect_fail_rate is not None and not 0 < expect_fail_rate < 1:
        raise ForewarnError(
            f"The expected fail rate is {expect_fail_rate:g}, but it is a share between 0 and 1.\n"
            "For 20%, write 0.2."
        )
    if not 1 <= neighbours <= 1000:
        raise ForewarnError(
            f"{neighbours} neighbours cannot vote.\nGive from 1 to 1,000; the paper has {NEIGHBOURS}."
        )


def _votes(now: Cohort, past: Sequence[Cohort], options: Options) -> FloatArray:
    return vote.estimate(now, past, options).risk if past else np.full(now.size, np.nan)


def _reason(method: str, now: Cohort, found: Estimate, evidence: pl.Series) -> pl.Series:
    if method == "neighbours":
        return evidence
    return reasons.percent_reasons(now) if method == "percent" else reasons.reasons(now, found)


def _week_before(
    now: Cohort, replays: Sequence[Replay], method: str, options: Options, rule: Rule
) -> pl.DataFrame:
    """The same forecast at the previous week that has marks, or no rows in the first."""
    earlier = [week for week in now.replay.weeks if week < now.week]
    if earlier and (before := now.replay.at(earlier[-1])).size:
        cohorts = [cohort for replay in replays if (cohort := replay.matching(before)).known.any()]
        if len(cohorts) == len(replays):
            risk = METHODS[method](before, cohorts, options).risk
            flagged = rule.flag(risk, before)
            return before.matrix.students.select("student").with_columns(
                risk_before=risk, was_flagged=flagged
            )
    return pl.DataFrame(schema={"student": pl.String, "risk_before": pl.Float64, "was_flagged": pl.Boolean})


def _tie_note(now: Cohort, risk: FloatArray, flagged: BoolArray, rule: Rule) -> list[str]:
    """Say where `top` had to part students of the same risk, or where a tie set the default list's length."""
    working = ~now.derived(reasons.no_work)
    passed_over, expected, listed = working & ~flagged, round(risk[working].sum()), int(flagged.sum())
    if rule == Rule() and abs(listed - expected) > max(_NEARLY * expected, 2):
        edge = risk[passed_over].max() if listed < expected else risk[flagged].min()
        alike = np.count_nonzero(risk[working] == edge)
        return [
            f"The list holds {listed:,} where about {expected:,} are expected to fail, because "
            f"{alike:,} students share one risk and nothing tells them apart."
        ]
    tied = np.count_nonzero(risk[passed_over] == risk[flagged].min()) if flagged.any() else 0
    if not tied:
        return []
    return [
        f"The list ends in a tie: left off with the same risk, {count(int(tied), 'student')}. "
        "Lower ability went first, and where that is equal too, the first id."
    ]
