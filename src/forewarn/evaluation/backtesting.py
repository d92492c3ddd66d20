"""`backtest`: replay finished terms week by week, to learn how far the forecast can be trusted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from forewarn.errors import ForewarnError
from forewarn.evaluation import scoring
from forewarn.evaluation.trials import COMPARED, DEFAULT, FOLDS, Trial, run_trial
from forewarn.evaluation.user_models import Classifier, as_methods
from forewarn.evaluation.verdict import judged_weeks, trusted_from, user_models_beside_default, verdict
from forewarn.readers import TermLike
from forewarn.risk import history, no_shows
from forewarn.risk.cohort import Replay
from forewarn.risk.flags import Rule
from forewarn.risk.methods import Method
from forewarn.term import Outcome, Term
from forewarn.words import count, listing

POOLED = "pooled"
MOST_GROUPS = 2000
DRAWN = "Students got different questions in some quizzes, so their percent correct does not compare."
SOME_WEEKS = "Other weeks were not replayed, so the verdict says nothing of them."
UNFITTED = (
    "In some weeks or folds, those learned from had all passed or all failed. Your models were not fitted "
    "there, and gave everyone a risk of 0 or 1 to match."
)
# A term's place among those given, and a week of it.
Key = tuple[int, int]


@dataclass(frozen=True, eq=False, repr=False)
class Backtest:
    """How each method would have done. Print it for the verdict.

    table: a row per `term`, `week` and `method`: `students, failed, flagged, caught, no_work,
        no_work_failed, mean_risk`, and `auc, average_precision, brier_skill, calibration_slope, precision,
        recall, fail_rate, auc_with_work`, each with its 95% interval in `_low` and `_high`.
        Two or more forecast terms add the term `pooled`.
    overall: the pooled rows, or the only term's. The frames below are of these too.
    calibration: `week, method, students, mean_risk, fail_rate` (with its interval), in groups by risk.
    list_sizes: `week, method, share, flagged, caught, false_alarms, missed, precision, recall,
        false_alarm_rate`, from an empty list to everyone with work. These are also the ROC curves.
    audit: `week, group, students, failed, flagged, miss_rate, false_alarm_rate` (with intervals) and
        `note`, for the default list. A rate is null where there are too few to tell. None if not asked for.
    marks_compare: False where students got different questions, so that percent correct is no fair rival.
    """

    table: pl.DataFrame
    overall: pl.DataFrame
    calibration: pl.DataFrame
    list_sizes: pl.DataFrame
    audit: pl.DataFrame | None
    outcome: Outcome
    marks_compare: bool
    notes: tuple[str, ...]
    _trials: dict[tuple[str, int], Trial]
    _pools: dict[int, list[Trial]]

    @cached_property
    def predictions(self) -> pl.DataFrame:
        """There is a row per `term`, `week`, `method` and `student` that `table` counts.

        Beside `risk` and `failed` it has `rank`, where 1 is the most at risk; `on_list`, which is 1, 0 or
        a share of a tied place; `no_work`; and `base_rate`, the fail rate of those learned from.
        """
        return pl.concat(
            _labelled(scoring.predictions(trial, method), term=term, week=week, method=method)
            for (term, week), trial in self._trials.items()
            for method in trial.risk
        )

    @property
    def judged_weeks(self) -> list[int]:
        """These weeks have enough students who failed, and enough who passed, to judge the list by."""
        return judged_weeks(self.overall)["week"].to_list()

    def lists_of(self, shares: Sequence[float], week: int, method: str) -> pl.DataFrame:
        """The rows are those of `list_sizes`, for lists that hold exactly these shares of the class."""
        return scoring.list_sizes(self._pools[week], method, np.array(shares))

    @property
    def trusted_from(self) -> int | None:
        """The week from which the list is worth acting on, if there is one."""
        return trusted_from(self.overall)

    @property
    def verdict(self) -> str:
        """What to do with the list, in a teacher's words."""
        rivals = self.overall if self.marks_compare else self.overall.filter(method=DEFAULT)
        return verdict(rivals, self.outcome)

    def __repr__(self) -> str:
        if not self.judged_weeks:
            return "\n".join([self.verdict, *self.notes])
        return "\n".join([*self.notes, self.verdict, *user_models_beside_default(self.overall)])


def backtest(
    terms: TermLike | Sequence[TermLike],
    audit: str | None = None,
    progress: Callable[[str], None] | None = None,
    *,
    methods: Iterable[str] | None = None,
    models: Mapping[str, Classifier] | None = None,
    weeks: int | Iterable[int] | None = None,
    top: int | None = None,
    catch: float | None = None,
    threshold: float | None = None,
) -> Backtest:
    """Forecast each finished term, oldest first, from those before it; cross-validate a single one.

    `audit` names a roster column by which to count the list's errors. `methods` picks among
    "neighbours", "percent" and "ability cut" to set beside "default". `weeks` are those of the last
    term, and other terms are matched to them by the share of the term gone. One of `top`, `catch` or
    `threshold` sets the length of the list, as in `forecast`.

    `models` names your own, each with scikit-learn's `fit` and `predict_proba`. For every term, week and
    fold, a new copy is fitted on a Polars frame of `forewarn.features`, with y as 1 for a failure.

    >>> import forewarn
    >>> forewarn.backtest(forewarn.simulate_term(300), weeks=[7]).table["method"].to_list()
    ['default', 'neighbours', 'percent', 'ability cut']
    """
    step, compared = progress or (lambda _: None), _methods(methods) | as_methods(models)
    rule = Rule(top, catch, threshold)
    if not isinstance(audit, str | None):
        raise ForewarnError("`audit` names one column.\nGive several terms as a list: backtest([old, new]).")
    step("Reading the terms")
    replays = history.finished(history.read_finished(terms))
    if not replays:
        raise ForewarnError("A backtest needs a finished term.\nGive one or more, oldest first.")
    tested = range(1, len(replays)) if len(replays) > 1 else range(1)
    columns = {place: _audit_column(replays[place].term, audit) for place in tested} if audit else {}

    last = replays[-1]
    asked = last.weeks if weeks is None else weeks if isinstance(weeks, Iterable) else [weeks]
    chosen = sorted({last.held(last.term.resolve_week(week)) for week in asked})
    if weeks is not None and not chosen:
        raise ForewarnError("`weeks` is empty.\nName at least one week, or leave it out to replay them all.")
    matched = {
        week: [
            (place, replays[place].held(replays[place].week_like(week, last.at(week)))) for place in tested
        ]
        for week in chosen
    }
    wanted = {key for keys in matched.values() for key in keys}
    if weeks is None:
        wanted |= {(place, week) for place in tested for week in replays[place].weeks}
    trials = _run(replays, wanted, compared, rule, step)
    pools = {week: pool for week, keys in matched.items() if (pool := [key for key in keys if key in trials])}
    if not pools:
        raise ForewarnError(
            f"There is no week to replay: {last.term.name} needs at least two enrolled students whose "
            "outcome is known.\nCheck that its results use the same ids as its quizzes."
        )
    step("Scoring")
    notes = [*no_shows.questions(replays, history.each_of(terms)), *[SOME_WEEKS] * (chosen != last.weeks)]
    return _summarise(trials, pools, columns, list(compared), replays, notes)


def _run(
    replays: Sequence[Replay],
    wanted: set[Key],
    methods: Mapping[str, Method],
    rule: Rule,
    step: Callable[[str], None],
) -> dict[Key, Trial]:
    """The wanted weeks that have students to judge and students to learn from."""
    trials = {}
    # Latest first, because a later week's ability trends hold the earlier ones. Within a week, each term's
    # cohort is still held as the past of the term after it, so its evidence is worked out once.
    order = sorted(wanted, key=lambda key: key[::-1], reverse=True)
    for done, (place, week) in enumerate(order, start=1):
        step(f"Replaying {replays[place].term.name}, week {week} ({done} of {len(wanted)})")
        now = replays[place].at(week)
        past = [cohort for replay in replays[:place] if (cohort := replay.matching(now)).known.any()]
        if now.known.sum() >= 2 and (past or len(replays) == 1):
            trials[place, week] = run_trial(now, past, methods, rule)
    return trials


def _summarise(
    trials: dict[Key, Trial],
    pools: dict[int, list[Key]],
    audit_columns: dict[int, str],
    methods: Sequence[str],
    replays: Sequence[Replay],
    notes: Sequence[str],
) -> Backtest:
    """`pools` lists, for each week of the last term, the trials at the same share of their terms."""
    names = _names(replays)
    rows = [
        {"term": names[place], "week": week, "method": method, **scoring.metrics_row([trial], method)}
        for (place, week), trial in sorted(trials.items())
        for method in methods
    ]
    pooled, calibration, sizes, audit = [], [], [], []
    for week, keys in pools.items():
        pool = [trials[key] for key in keys]
        for method in methods:
            where = {"week": week, "method": method}
            if len(replays) > 2:
                pooled.append({"term": POOLED, **where, **scoring.metrics_row(pool, method)})
            calibration += [where | row for row in scoring.calibration_rows(pool, method)]
            sizes.append(_labelled(scoring.list_sizes(pool, method, np.linspace(0, 1, 101)), **where))
        if audit_columns:
            groups = [trials[key].students[audit_columns[key[0]]] for key in keys]
            audit += [{"week": week, **row} for row in scoring.audit_rows(pool, groups)]
    terms, drawn = [replay.term for replay in replays], any(replay.matrix.drawn.any() for replay in replays)
    unfitted = set(methods) - COMPARED.keys() and any(trial.one_outcome for trial in trials.values())
    return Backtest(
        table=_frame(rows + pooled),
        overall=_frame(pooled or rows),
        calibration=_frame(calibration),
        list_sizes=pl.concat(sizes).fill_nan(None),
        audit=_frame(audit) if audit_columns else None,
        outcome=terms[0].settings.outcome,
        marks_compare=not drawn,
        notes=(
            *_notes(terms, names),
            *notes,
            *([DRAWN] if drawn else []),
            *([UNFITTED] if unfitted else []),
        ),
        _trials={(names[place], week): trial for (place, week), trial in sorted(trials.items())},
        _pools={week: [trials[key] for key in keys] for week, keys in pools.items()},
    )


def _frame(rows: Sequence[scoring.Row]) -> pl.DataFrame:
    return pl.DataFrame(rows).fill_nan(None).with_columns(pl.col(pl.Float64).round(6))


def _labelled(rows: pl.DataFrame, **labels: object) -> pl.DataFrame:
    return pl.DataFrame([labels]).join(rows, how="cross", maintain_order="right")


def _methods(asked: Iterable[str] | None) -> dict[str, Method]:
    wanted = {DEFAULT, *(COMPARED if asked is None else [asked] if isinstance(asked, str) else asked)}
    if unknown := sorted(wanted - COMPARED.keys()):
        raise ForewarnError(
            f"There is no method called {unknown[0]!r}.\nThe methods are {listing(list(COMPARED))}."
        )
    return {name: method for name, method in COMPARED.items() if name in wanted}


def _names(replays: Sequence[Replay]) -> list[str]:
    """The terms' names, numbered where they would be mistaken for each other."""
    names = [replay.term.name for replay in replays]
    return [
        f"{name} ({place})" if [*names, POOLED].count(name) > 1 else name
        for place, name in enumerate(names, start=1)
    ]


def _audit_column(term: Term, asked: str) -> str:
    roster = term.roster.drop("student", "name", "first_name", "last_name", "email", "listed")
    filled = [name for name in roster.columns if roster[name].is_not_null().any()]
    for name in filled:
        if name.casefold() == asked.strip().casefold():
            if roster[name].n_unique() > MOST_GROUPS:
                raise ForewarnError(
                    f"{name} has more than {MOST_GROUPS:,} different values in {term.name}.\n"
                    "Audit by a column that puts students into a few groups."
                )
            return name
    remedy = f"It can be audited by {listing(filled, 12)}." if filled else "Add that column to roster.csv."
    raise ForewarnError(f"The class list of {term.name} has no groups in a column called {asked}.\n{remedy}")


def _notes(terms: Sequence[Term], names: Sequence[str]) -> tuple[str, ...]:
    if len(terms) == 1:
        notes = [
            f"With one term, {names[0]} was split in {FOLDS} and each part forecast from the others. "
            "A new term usually turns out a little harder to forecast."
        ]
    else:
        notes = [f"Each term was forecast from those before it, in this order: {', '.join(names)}."]
    for term, name in zip(terms, names, strict=True):
        known = term.outcomes.drop_nulls("passed")
        if unknown := term.roster.join(known, on="student", how="anti").height:
            notes.append(f"Left out of {name}, with no known outcome: {count(unknown, 'student')}.")
    return (*notes, *history.reading_notes(terms))
