"""Why each student has the risk they have, in plain words."""

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray
from forewarn.matrix import Presence
from forewarn.risk.cohort import Cohort
from forewarn.risk.default import CLASS
from forewarn.risk.evidence import evidence, quiz_marks
from forewarn.risk.features import GAPS, MIDTERM, MISSED, PLACEMENT, SCORES
from forewarn.risk.percent import percent_correct

# A cause is named if it raised the log odds of failing this much, and by this share of the main cause.
_NOTICEABLE, _BESIDE_MAIN = 0.2, 0.25
_LATELY = 4
# A fall in standing, in SD, that is worth a mention.
_FALL = 0.8


def no_work(cohort: Cohort) -> BoolArray:
    """Who has missed work and has no mark above zero anywhere, and so may not be in the class at all."""
    seen, presence = cohort.derived(evidence), cohort.matrix.presence
    handed_in = (seen.taken > 0.5) | (presence == Presence.UNMARKED)
    return np.asarray(~handed_in.any(axis=1) & (presence == Presence.ABSENT).any(axis=1))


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


def reasons(cohort: Cohort, causes: dict[str, FloatArray]) -> pl.Series:
    """What raised each risk noticeably, with the facts behind it. What a student can change comes first."""
    facts = _facts(cohort)
    phrases = {
        MISSED: pl.when(pl.col("blank") > 0).then(_missed()),
        SCORES: _scores(),
        GAPS: pl.lit("has no mark for parts of the quizzes taken"),
        MIDTERM: _low("midterm", "midterm mark"),
        PLACEMENT: _low("placement", "placement score"),
        CLASS: pl.lit("the whole class is weaker than before"),
    }
    enough = np.maximum(_NOTICEABLE, _BESIDE_MAIN * np.max(list(causes.values()), axis=0))
    raised = {cause: causes[cause] >= enough for cause in phrases}
    # Much missed work is named even where it added little, and so is a 0 that the average leaves out.
    blank, absent, due = (facts[name].to_numpy() for name in ("blank", "absent", "due"))
    raised[MISSED] |= (blank > absent) | ((causes[MISSED] > 0) & (blank >= np.maximum(2, due / 3)))
    raised[SCORES] &= (blank == absent) | (facts["standing"].to_numpy() < 0)
    named = [pl.when(pl.lit(pl.Series(raised[cause]))).then(text) for cause, text in phrases.items()]
    spoken = pl.concat_str(named, separator="; ", ignore_nulls=True)
    calm = (
        pl.when(pl.col("taken") > 0)
        .then("nothing stands out: " + _average())
        .otherwise(pl.lit("no marks yet"))
    )
    return facts.select(pl.when(spoken != "").then(spoken).otherwise(calm)).to_series()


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
    lately = due & (due[:, ::-1].cumsum(axis=1)[:, ::-1] <= _LATELY)
    last_two = taken & (taken[:, ::-1].cumsum(axis=1)[:, ::-1] <= 2)

    def mean(values: FloatArray, chosen: BoolArray) -> FloatArray:
        return np.asarray((values * chosen).sum(axis=1) / np.maximum(chosen.sum(axis=1), 1))

    counts = {"due": due, "taken": taken, "absent": absent, "blank": blank, "blank_lately": blank & lately}
    standing = mean(seen.standing, taken)
    return pl.DataFrame(
        {name: chosen.sum(axis=1) for name, chosen in counts.items()}
        | {
            "average": mean(marks, taken),
            "class_average": mean(np.nan_to_num(class_marks(cohort))[None], taken),
            "took_all": taken.all(axis=1),
            "standing": standing,
            "midterm": seen.standing @ [quiz.kind == "midterm" for quiz in cohort.matrix.quizzes],
            "placement": sum(seen.placement.values(), np.zeros(cohort.size)),
            "fall": mean(seen.standing, taken & ~last_two) - mean(seen.standing, last_two),
            "drawn": np.full(cohort.size, cohort.matrix.drawn.any()),
        }
    ).with_columns(rank=pl.col("standing").round(6).rank("max") / pl.len())


def _missed() -> pl.Expr:
    due, blank, lately = pl.col("due"), pl.col("blank"), pl.col("blank_lately")
    which = (
        pl.when(due == 1)
        .then(pl.lit("the only quiz so far"))
        .when((due > _LATELY) & (lately == blank))
        .then(pl.format(f"{{}} of the last {_LATELY} quizzes", lately))
        .otherwise(pl.format("{} of {} quizzes", blank, due))
    )
    return (
        pl.when(blank == pl.col("absent")).then("missed " + which).otherwise("missed or scored 0 on " + which)
    )


def _scores() -> pl.Expr:
    fallen = (pl.col("taken") >= 4) & (pl.col("fall") > _FALL)
    below = (pl.col("standing") < 0) & (pl.col("drawn") | (pl.col("average") < pl.col("class_average")))
    return (
        pl.when(below & fallen)
        .then(_average() + ", and falling")
        .when(below)
        .then(_average())
        .when(pl.col("fall") > 0, pl.col("taken") > 2)
        .then(pl.lit("has fallen behind the class in the latest quizzes"))
        .otherwise(pl.lit("results on the quizzes that told most in past terms"))
    )


def _low(fact: str, name: str) -> pl.Expr:
    """A past term can teach that the high side of a test is the risky one, as with a rank."""
    return pl.when(pl.col(fact) < 0).then(pl.lit(f"low {name}")).otherwise(pl.lit(name))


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
    return number.round().cast(pl.Int32)


def _percent(column: str) -> pl.Expr:
    return pl.format("{}%", _whole(pl.col(column) * 100))
