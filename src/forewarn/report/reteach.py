"""What the class found hardest, and which questions may be marked wrongly."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from forewarn import irt
from forewarn.arrays import FloatArray
from forewarn.measures import item_table
from forewarn.measures.faults import ADVICE, KEY_FAULTS, URGENCY, Fault, small_class_note
from forewarn.measures.versions import Questions, versions_apart
from forewarn.risk.cohort import Cohort
from forewarn.risk.evidence import evidence

HARDEST, MOST_CARDS = 6, 12
FEWEST_ANSWERS = 5


@dataclass(frozen=True)
class Topic:
    """`mark` is the class's share of the marks: `estimated` where students got different questions."""

    name: str
    quizzes: tuple[str, ...]
    mark: float
    estimated: bool


@dataclass(frozen=True)
class Half:
    """The weaker or the stronger students who answered a question earned `mark` of its marks."""

    name: str
    answered: int
    mark: float


@dataclass(frozen=True)
class Question:
    """`item` is None for a quiz's total. `halves` is empty where too few answered to compare them."""

    quiz: str
    topic: str | None
    item: str | None
    answered: int
    mark: float
    estimated: bool
    problem: str | None
    halves: tuple[Half, ...]
    version: str | None = None

    @property
    def advice(self) -> str:
        if self.item is None and self.problem in KEY_FAULTS:
            return "These marks do not fit the students' other work. Check how they were entered."
        return ADVICE.get(self.problem or "", "")


@dataclass(frozen=True)
class Reteach:
    """Topics and questions come hardest first, and `faulty` holds all that `forewarn items` names.

    caution: says so where the class is too small to judge its questions.
    """

    topics: tuple[Topic, ...]
    hardest: tuple[Question, ...]
    faulty: tuple[Question, ...]
    totals_only: bool
    caution: str | None

    @property
    def suspect(self) -> list[Question]:
        """These are the questions whose marking needs a look."""
        return [question for question in self.faulty if question.problem in KEY_FAULTS]

    @property
    def cards(self) -> list[Question]:
        """The most urgent faults are drawn, and the rest only named."""
        return [question for question in self.faulty[:MOST_CARDS] if question.problem != Fault.EVERYONE_RIGHT]

    def anonymised(self) -> "Reteach":
        """The copy names no version, since a version may be named after the section that sat it."""
        hardest, faulty = (
            tuple(replace(question, version=question.version and "one version") for question in questions)
            for questions in (self.hardest, self.faulty)
        )
        return replace(self, hardest=hardest, faulty=faulty)


def reteach(cohort: Cohort) -> Reteach:
    """Questions are judged on every answer, as by `items`, and topics by those who handed the quiz in."""
    matrix = cohort.replay.matrix.until(cohort.week)
    questions = versions_apart(matrix)
    fit = irt.fit(questions.scores)
    items = item_table(cohort.term, matrix, questions, fit)
    quiz = matrix.item_quiz[questions.columns]
    # A label's worth is shared among its versions by their answers.
    share = pl.col("answered") / pl.col("answered").sum().over(pl.lit(pl.Series(questions.columns)))
    table = items.with_row_index("column").with_columns(
        mark=pl.Series(_marks(cohort, questions, fit), nan_to_null=True),
        estimated=cohort.matrix.drawn[quiz],
        worth=share * matrix.items["max_score"].gather(questions.columns),
        total=np.bincount(matrix.item_quiz)[quiz] == 1,
    )
    faulty = table.drop_nulls("problem").sort(URGENCY, "column")
    marked = table.drop_nulls("mark")
    hardest = marked.sort(pl.when("estimated").then("mark").otherwise("mean_score"), "column").filter(
        pl.col("problem").is_null(),
        ~pl.col("total"),
        pl.col("answered") >= FEWEST_ANSWERS,
        pl.col("mark") < 1,
    )
    reversed_key = pl.col("problem").is_in([Fault.WRONG_KEY.value, Fault.FALLING.value]).fill_null(False)
    sound = marked.filter(pl.col("total") | ~reversed_key)
    # A midterm spans many topics and is set harder, so it is nothing that could be retaught.
    midterms = [quiz.name for quiz in matrix.quizzes if quiz.kind == "midterm" and quiz.topic is None]
    taught = sound.filter(~pl.col("quiz").cast(pl.String).is_in(midterms))
    return Reteach(
        topics=_topics(sound if taught.is_empty() else taught),
        hardest=_questions(hardest.head(HARDEST)),
        faulty=_questions(faulty.with_columns(estimated=False)),
        totals_only=bool(table["total"].all()),
        caution=small_class_note(items),
    )


def _marks(cohort: Cohort, questions: Questions, fit: irt.Fit) -> FloatArray:
    """Each item's mean mark. Only some students saw a drawn item, so there it is what the class would get."""
    matrix, marks = cohort.matrix, np.full(len(fit.items), np.nan)
    handed_in = cohort.derived(evidence).taken > 0.5
    rows, quiz_of = cohort.replay.rows_of(cohort), matrix.item_quiz[questions.columns]
    for quiz in np.flatnonzero(handed_in.any(axis=0)):
        columns = np.flatnonzero(quiz_of == quiz)
        if matrix.drawn[quiz]:
            abilities = np.nanquantile(fit.ability, np.linspace(0.01, 0.99, 50))
            marks[columns] = fit.items[columns].expected(abilities).mean(axis=0)
        else:
            marks[columns] = (
                np.ma.masked_invalid(np.asarray(questions.scores[:, columns])[rows[handed_in[:, quiz]]])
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


def _questions(table: pl.DataFrame) -> tuple[Question, ...]:
    return tuple(
        Question(
            **{name: row[name] for name in ("quiz", "topic", "answered", "estimated", "problem", "version")},
            item=None if row["total"] else row["item"],
            mark=row["mark" if row["estimated"] else "mean_score"],
            halves=tuple(
                Half(half, row[f"{half}_answered"], row[f"{half}_score"])
                for half in ("weaker", "stronger")
                if row[f"{half}_answered"]
            ),
        )
        for row in table.iter_rows(named=True)
    )
