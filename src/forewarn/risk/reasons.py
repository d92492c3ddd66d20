"""Why each student has the risk they have, in plain words."""

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.matrix import Presence
from forewarn.risk.cohort import Cohort
from forewarn.risk.default import CLASS
from forewarn.risk.estimate import Estimate
from forewarn.risk.evidence import evidence, quiz_marks
from forewarn.risk.features import GAPS, MIDTERM, MISSED, PLACEMENT, SCORES
from forewarn.risk.percent import percent_correct

# A cause is named if it raised the log odds of failing this much, and by this share of the main cause.
_NOTICEABLE, _BESIDE_MAIN = 0.2, 0.25
_LATELY = 4
# Hardly anyone who is handing work in earns nothing at all on this many quizzes.
_RUN_OF_ZEROS = 4
# A fall in standing, in SD, that is worth a mention.
_FALL = 0.8


def no_work(cohort: Cohort) -> BoolArray:
    """These students have missed work and no mark above zero, and so may not be in the class at all.

    Some gradebooks write 0 for missed work, so a long enough run of doubtful zeros counts as well.
    """
    seen, presence = cohort.derived(evidence), cohort.matrix.presence
    handed_in = (seen.taken > 0.5) | (presence == Presence.UNMARKED)
    absent, doubtful = presence == Presence.ABSENT, doubtful_zeros(cohort)
    only_zeros = ~(handed_in & ~doubtful).any(axis=1) & ((absent | doubtful).sum(axis=1) >= _RUN_OF_ZEROS)
    return np.asarray(only_zeros | (~handed_in.any(axis=1) & absent.any(axis=1)))


def doubtful_zeros(cohort: Cohort) -> BoolArray:
    """Students x quizzes: a 0 that may mean "not handed in", as any 0 for a whole-quiz total may."""
    matrix = cohort.matrix
    totals = np.bincount(matrix.item_quiz, minlength=len(matrix.quizzes)) == 1
    return np.asarray((cohort.derived(quiz_marks) == 0) & (totals | (cohort.derived(evidence).missed > 0.5)))


def class_marks(cohort: Cohort) -> FloatArray:
    """Per quiz, the mean share of the marks among those who handed it in; NaN if nobody has a mark."""
    taken = cohort.derived(evidence).taken >= 0.5
    totals = (np.nan_to_num(cohort.derived(quiz_marks)) * taken).sum(axis=0)
    return np.asarray(totals / np.where(taken.any(axis=0), taken.sum(axis=0), np.nan))


def marks_beside(cohort: Cohort) -> FloatArray:
    """Students x quizzes: `class_marks`, but among those who sat the same version as the student."""
    matrix, marks = cohort.matrix, np.nan_to_num(cohort.derived(quiz_marks))
    usual = np.tile(class_marks(cohort), (cohort.size, 1))
    for quiz in np.flatnonzero(matrix.versioned):
        version, taken = matrix.versions[:, quiz], cohort.derived(evidence).taken[:, quiz] >= 0.5
        takers = np.bincount(version, taken)[version]
        totals = np.bincount(version, marks[:, quiz] * taken)[version]
        np.divide(totals, takers, out=usual[:, quiz], where=takers > 0)
    return usual


def placement_marks(cohort: Cohort) -> list[tuple[pl.Series, float]]:
    """Each earlier test that anyone took comes with the class's mean, to three figures."""
    tests = [test.fill_nan(None) for test in cohort.placement]
    return [(test, float(f"{test.drop_nulls().to_numpy().mean():.3g}")) for test in tests if test.count()]


def reasons(cohort: Cohort, found: Estimate) -> pl.Series:
    """What raised each risk noticeably, with the facts behind it. What a student can change comes first."""
    facts, causes = _facts(cohort), found.causes
    enough = np.maximum(_NOTICEABLE, _BESIDE_MAIN * np.max(list(causes.values()), axis=0))
    raised = {cause: pl.lit(pl.Series(moved >= enough)) for cause, moved in causes.items()}
    blank, absent = pl.col("blank"), pl.col("absent")
    # Missed work that is recent or frequent is named even where it added little, and so is any 0 that
    # the average leaves out.
    notable = pl.col("just_blank") | (blank >= pl.max_horizontal(2, pl.col("due") / 3))
    missed = raised[MISSED] | (blank > absent) | (pl.lit(pl.Series(causes[MISSED] > 0)) & notable)
    lead = _joined(
        pl.when(missed, blank > 0).then(_missed()),
        pl.when(pl.col("just_zero") | (pl.col("zeros_lately") > 1)).then(_zeros()),
        pl.when(raised[SCORES], (blank == absent) | (pl.col("standing") < 0)).then(_scores()),
        pl.when(raised[GAPS]).then(_gaps()),
    )
    shift = f" ({abs(found.class_shift or 0):.1f} standard deviations on repeated questions)"
    settled = _joined(
        pl.when(raised[MIDTERM]).then(_midterm()),
        pl.when(raised[PLACEMENT]).then(pl.lit(_placement(cohort))),
        pl.when(raised[CLASS]).then(pl.lit(f"the whole class is weaker than before{shift}")),
    )
    marks = pl.when(pl.col("taken") > 0).then(_average()).otherwise(pl.lit("no marks yet"))
    calm = pl.when(pl.col("settled").is_null(), pl.col("taken") > 0).then("nothing stands out: " + marks)
    spoken = facts.with_columns(lead=lead, settled=settled)
    return spoken.select(_joined(pl.coalesce("lead", calm, marks), pl.col("settled"))).to_series()


def percent_reasons(cohort: Cohort) -> pl.Series:
    """The one input of the baseline."""
    share = pl.DataFrame({"share": cohort.derived(percent_correct)}).fill_nan(None)
    text = pl.format("{} correct so far, counting missed work as zero", _percent("share"))
    return share.select(text.fill_null("no marks yet")).to_series()


def vote_reasons(share: FloatArray, neighbours: int) -> pl.Series:
    """The paper's evidence. Ties can split a vote, and then the count is rounded."""
    failures = pl.col("share") * neighbours
    about = pl.when((failures - failures.round()).abs() > 1e-6).then(pl.lit("about ")).otherwise(pl.lit(""))
    text = pl.format(
        f"{{}}{{}} of the {neighbours} most similar past students failed", about, _whole(failures)
    )
    return pl.DataFrame({"share": share}).fill_nan(None).select(text).to_series()


def with_standing(cohort: Cohort, reason: pl.Series) -> pl.Series:
    """Say first where a student has no work at all, or has had none to do."""
    presence = cohort.matrix.presence
    nothing = ~np.isin(presence, [Presence.TAKEN, Presence.ABSENT]).any(axis=1)
    states = {
        "check enrolment: no marks for any quiz so far": cohort.derived(no_work),
        "no marks yet: work is waiting to be marked": nothing & (presence == Presence.UNMARKED).any(axis=1),
        "no marks yet: excused so far": nothing & (presence == Presence.EXCUSED).any(axis=1),
        "no marks yet: no quiz has been due": nothing,
    }
    said = (pl.when(pl.lit(pl.Series(holds))).then(pl.lit(text)) for text, holds in states.items())
    return pl.select(pl.coalesce(*said, pl.lit(reason))).to_series()


def _facts(cohort: Cohort) -> pl.DataFrame:
    seen, presence = cohort.derived(evidence), cohort.matrix.presence
    absent, due, doubtful = presence == Presence.ABSENT, seen.due > 0, doubtful_zeros(cohort)
    marks, taken = np.nan_to_num(cohort.derived(quiz_marks)), (seen.taken > 0) & ~doubtful
    blank = absent | doubtful
    due_since = due[:, ::-1].cumsum(axis=1)[:, ::-1]
    lately, just_now = due & (due_since <= _LATELY), due & (due_since <= 2)
    last_two = taken & (taken[:, ::-1].cumsum(axis=1)[:, ::-1] <= 2)
    zeros, usual = taken & (marks == 0), np.nan_to_num(marks_beside(cohort))
    midterm = (seen.taken > 0) & [quiz.kind == "midterm" for quiz in cohort.matrix.quizzes]
    worst = np.where(taken, seen.standing, np.inf).argmin(axis=1)

    def mean(values: FloatArray, chosen: BoolArray) -> FloatArray:
        return np.asarray((values * chosen).sum(axis=1) / np.maximum(chosen.sum(axis=1), 1))

    counts = {"due": due, "taken": taken, "absent": absent, "blank": blank, "blank_lately": blank & lately}
    counts |= {"zeros_lately": zeros & lately, "gaps": seen.gaps > 0}
    spans = {"average": taken, "last_two": last_two, "midterm": midterm}
    return pl.DataFrame(
        {name: chosen.sum(axis=1) for name, chosen in counts.items()}
        | {name: mean(marks, chosen) for name, chosen in spans.items()}
        | {f"class_{name}": mean(usual, chosen) for name, chosen in spans.items()}
        | {
            "just_blank": (blank & just_now).any(axis=1),
            "just_zero": (zeros & just_now).any(axis=1),
            "took_all": taken.all(axis=1) & ~cohort.matrix.versioned.any(),
            "standing": mean(seen.standing, taken),
            "midterm_standing": mean(seen.standing, midterm),
            "worst_quiz": pl.Series([quiz.name for quiz in cohort.matrix.quizzes]).gather(worst),
            "worst": marks[np.arange(cohort.size), worst],
            "class_worst": usual[np.arange(cohort.size), worst],
            "fall": mean(seen.standing, taken & ~last_two) - mean(seen.standing, last_two),
            "drawn": np.full(cohort.size, cohort.matrix.drawn.any()),
        }
    ).with_columns(rank=pl.col("standing").round(6).rank("max") / pl.len())


def _joined(*phrases: pl.Expr) -> pl.Expr:
    return pl.concat_str(phrases, separator="; ", ignore_nulls=True).replace("", None)


def _missed() -> pl.Expr:
    which = _some_quizzes("blank", "blank_lately")
    all_absent = pl.col("blank") == pl.col("absent")
    return pl.when(all_absent).then("missed " + which).otherwise("missed or scored 0 on " + which)


def _zeros() -> pl.Expr:
    return "scored 0 on " + _some_quizzes("zeros_lately", "zeros_lately")


def _some_quizzes(ever: str, lately: str) -> pl.Expr:
    due = pl.col("due")
    return (
        pl.when(due == 1)
        .then(pl.lit("the only quiz so far"))
        .when(due > _LATELY, pl.col(lately) == pl.col(ever))
        .then(pl.format(f"{{}} of the last {_LATELY} quizzes", lately))
        .otherwise(pl.format("{} of {} quizzes", ever, due))
    )


def _scores() -> pl.Expr:
    fallen = (pl.col("taken") >= 4) & (pl.col("fall") > _FALL)
    below = (pl.col("standing") < 0) & (pl.col("drawn") | (pl.col("average") < pl.col("class_average")))
    return (
        pl.when(below & fallen)
        .then(_average() + ", and falling")
        .when(below)
        .then(_average())
        .when(pl.col("fall") > 0, pl.col("taken") > 2, pl.col("last_two") < pl.col("class_last_two"))
        .then("has fallen behind in the last two quizzes" + _beside_class("last_two"))
        .when(pl.col("taken") > 0)
        .then("weakest in " + pl.col("worst_quiz") + _beside_class("worst"))
    )


def _gaps() -> pl.Expr:
    text = pl.format("has no mark for parts of {} of the quizzes taken", "gaps")
    return pl.when(pl.col("gaps") > 0).then(text)


def _midterm() -> pl.Expr:
    low = pl.when(pl.col("midterm_standing") < 0).then(pl.lit("low ")).otherwise(pl.lit(""))
    return low + "midterm mark" + _beside_class("midterm")


def _placement(cohort: Cohort) -> pl.Series:
    """The phrase quotes the test in which the student is furthest below the class."""
    standings = cohort.derived(evidence).placement
    tests = [(test, mean) for test, mean in placement_marks(cohort) if test.name.casefold() in standings]
    if not tests:
        return pl.Series([None] * cohort.size, dtype=pl.String)
    standing = [np.where(test.is_null(), np.inf, standings[test.name.casefold()]) for test, _ in tests]
    lowest = pl.lit(pl.Series(np.argmin(standing, axis=0)))
    phrases = (
        pl.when(lowest == place).then(
            pl.format(
                "{}placement score ({}{}, class {})",
                pl.when(pl.lit(test) < mean).then(pl.lit("low ")).otherwise(pl.lit("")),
                pl.lit(f"{test.name}: " if len(tests) > 1 else ""),
                pl.lit(test).round(2).cast(pl.String).str.strip_suffix(".0"),
                pl.lit(f"{mean:g}"),
            )
        )
        for place, (test, mean) in enumerate(tests)
    )
    return pl.select(pl.coalesce(phrases)).to_series()


def _beside_class(fact: str) -> pl.Expr:
    """The marks are quoted only where all got the same questions."""
    quoted = pl.format(" ({}, class {})", _percent(fact), _percent(f"class_{fact}"))
    return pl.when("drawn").then(pl.lit("")).otherwise(quoted)


def _average() -> pl.Expr:
    """Percent correct where it compares between students, and otherwise the place in the class."""
    same = pl.when("took_all").then(pl.lit("")).otherwise(pl.lit(" on the same quizzes"))
    place = pl.format("quiz results in the lowest {}% of the class", _whole((pl.col("rank") * 20).ceil() * 5))
    return (
        pl.when(~pl.col("drawn"))
        .then(pl.format("averages {} (class {}{})", _percent("average"), _percent("class_average"), same))
        .when(pl.col("rank") <= 0.5)
        .then(place)
        .otherwise(pl.lit("quiz results in the upper half of the class"))
    )


def _whole(number: pl.Expr) -> pl.Expr:
    return (number + 0.5).floor().cast(pl.Int32)


def _percent(column: str) -> pl.Expr:
    return pl.format("{}%", _whole(pl.col(column) * 100))
