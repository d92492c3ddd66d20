"""What the class found hardest, and which questions may be marked wrongly."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from forewarn import irt
from forewarn.arrays import FloatArray
from forewarn.measures import item_table
from forewarn.risk.cohort import Cohort
from forewarn.risk.evidence import evidence

HARDEST, MOST_SUSPECT = 6, 12
FEWEST_ANSWERS = 5
# The abilities, in SD, at which a question's curve is drawn, and those of a weaker and a stronger student.
CURVE = np.linspace(-2.5, 2.5, 21)
_WEAKER_AND_STRONGER = (-1.0, 1.0)
_SUSPECT = (irt.Problem.WRONG_KEY, irt.Problem.EVERYONE_WRONG)


@dataclass(frozen=True)
class Topic:
    """`mark` is the class's share of the marks: `estimated` where students got different questions."""

    name: str
    quizzes: tuple[str, ...]
    mark: float
    estimated: bool


@dataclass(frozen=True)
class Question:
    """`item` is None for a quiz's total. `curve` is the expected mark at each ability of `CURVE`."""

    quiz: str
    topic: str | None
    item: str | None
    answered: int
    mark: float
    estimated: bool
    problem: str | None
    weaker: float
    stronger: float
    curve: tuple[float, ...]


@dataclass(frozen=True)
class Reteach:
    """Hardest first. `suspect` holds the first of the `suspects` questions whose marking needs a look."""

    topics: tuple[Topic, ...]
    hardest: tuple[Question, ...]
    suspect: tuple[Question, ...]
    suspects: int
    totals_only: bool


def reteach(cohort: Cohort) -> Reteach:
    """Judge the quizzes by those who handed them in, so that absence makes no topic look hard."""
    matrix = cohort.matrix
    fit = irt.fit(matrix.scores)

    table = (
        item_table(matrix, fit)
        .with_row_index("column")
        .with_columns(
            mark=pl.Series(_marks(cohort, fit), nan_to_null=True),
            estimated=matrix.drawn[matrix.item_quiz],
            worth=matrix.items["max_score"],
            total=pl.len().over("quiz") == 1,
        )
        .drop_nulls("mark")
        .sort("mark", "column")
    )
    doubted = pl.col("problem").is_in([problem.value for problem in _SUSPECT]).fill_null(False)
    suspect = table.filter(doubted).sort(pl.col("problem") != _SUSPECT[0].value, maintain_order=True)
    hardest = table.filter(
        ~doubted, ~pl.col("total"), pl.col("answered") >= FEWEST_ANSWERS, pl.col("mark") < 1
    )
    sound = table.filter(pl.col("total") | pl.col("problem").ne_missing(_SUSPECT[0].value))
    # A midterm spans many topics and is set harder, so it is nothing that could be retaught.
    midterms = [quiz.name for quiz in matrix.quizzes if quiz.kind == "midterm" and quiz.topic is None]
    taught = sound.filter(~pl.col("quiz").cast(pl.String).is_in(midterms))
    return Reteach(
        topics=_topics(sound if taught.is_empty() else taught),
        hardest=_questions(hardest.head(HARDEST), fit.items),
        suspect=_questions(suspect.head(MOST_SUSPECT), fit.items),
        suspects=suspect.height,
        totals_only=bool(table["total"].all()),
    )


def _marks(cohort: Cohort, fit: irt.Fit) -> FloatArray:
    """Each item's mean mark. Only some students saw a drawn item, so there it is what the class would get."""
    matrix, marks = cohort.matrix, np.full(len(fit.items), np.nan)
    handed_in = cohort.derived(evidence).taken > 0.5
    for quiz in np.flatnonzero(handed_in.any(axis=0)):
        columns = matrix.columns(int(quiz))
        if matrix.drawn[quiz]:
            abilities = np.nanquantile(fit.ability, np.linspace(0.01, 0.99, 50))
            marks[columns] = fit.items[columns].expected(abilities).mean(axis=0)
        else:
            marks[columns] = (
                np.ma.masked_invalid(matrix.scores[handed_in[:, quiz], columns])
                .mean(axis=0, dtype=np.float64)
                .filled(np.nan)
            )
    return marks


def _topics(table: pl.DataFrame) -> tuple[Topic, ...]:
    quizzes = (
        table.sort("column")
        .group_by("quiz", maintain_order=True)
        .agg(
            pl.col("topic", "estimated").first(),
            mark=(pl.col("mark") * pl.col("worth")).sum() / pl.col("worth").sum(),
        )
    )
    topics = quizzes.group_by(name=pl.coalesce("topic", "quiz"), maintain_order=True).agg(
        "quiz", pl.col("mark").mean(), pl.col("estimated").any()
    )
    return tuple(
        Topic(name, tuple(names), mark, estimated)
        for name, names, mark, estimated in topics.sort("mark", maintain_order=True).iter_rows()
    )


def _questions(table: pl.DataFrame, items: irt.Items) -> tuple[Question, ...]:
    questions = []
    for row in table.iter_rows(named=True):
        item = items[row["column"]]
        weaker, stronger = item.expected(_WEAKER_AND_STRONGER).ravel().tolist()
        questions.append(
            Question(
                **{name: row[name] for name in ("quiz", "topic", "answered", "mark", "estimated", "problem")},
                item=None if row["total"] else row["item"],
                weaker=weaker,
                stronger=stronger,
                curve=tuple(item.expected(CURVE).ravel().round(3).tolist()),
            )
        )
    return tuple(questions)
