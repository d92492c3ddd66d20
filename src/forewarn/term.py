"""The one data model: a term's answers in long form, its students, and how they ended."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import Literal, cast

import polars as pl

from forewarn.errors import ForewarnError
from forewarn.words import natural_key

ANSWERED, ABSENT, EXCUSED, UNMARKED, NOT_ASKED = "answered", "absent", "excused", "unmarked", "not asked"
STATUS = pl.Enum([ANSWERED, ABSENT, EXCUSED, UNMARKED, NOT_ASKED])
ROSTER_SCHEMA = pl.Schema(
    {
        "student": pl.String,
        "name": pl.String,
        "first_name": pl.String,
        "last_name": pl.String,
        "email": pl.String,
        "section": pl.String,
        "joined_week": pl.Int32,
        "left_week": pl.Int32,
        "listed": pl.Boolean,
    }
)
OUTCOME_SCHEMA = pl.Schema({"student": pl.String, "passed": pl.Boolean, "score": pl.Float64})
LOTTERY_SCHEMA = pl.Schema(
    {"student": pl.String, "week": pl.Int32, "risk": pl.Float64, "offered": pl.Boolean}
)
OUTCOME_NAMES = {"exam": "the final exam", "course": "the course"}

Kind = Literal["check", "midterm", "practice"]
Attempt = Literal["first", "best", "last"]
Outcome = Literal["exam", "course"]
NoResult = Literal["stayed away", "unknown"]


@dataclass(frozen=True)
class Quiz:
    """One piece of work. Practice is kept but not analysed; while `open`, a blank is no absence."""

    name: str
    week: int
    topic: str | None = None
    kind: Kind = "check"
    open: bool = False
    attempt: Attempt = "first"


@dataclass(frozen=True)
class Settings:
    """What the tables cannot say.

    `weeks` is the planned length. `outcome` says what `passed` is about. `same_questions` says
    whether the quizzes repeat those of the past terms; None leaves that to be detected. `no_result`
    says what an enrolled student with no result in a finished term is; None means that nobody has said.
    """

    weeks: int | None = None
    pass_mark: float | None = None
    outcome: Outcome = "exam"
    same_questions: bool | None = None
    simulated: bool = False
    no_result: NoResult | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Term:
    """One run of a course. Make one with `read_term`, or from clean frames with `Term.build`.

    answers: `student, week, quiz, item, question, score, max_score, status, version`. The labels are
        Enums, and the codes of `student` and `quiz` are positions in `roster` and `quizzes`. `score` is
        as read, and null unless answered. A row with no `item` gives a status for the whole quiz.
        `version` says which version of the quiz the student sat, and is null where there is only one.
    roster: everyone in the class list or in an answer, by id, in `ROSTER_SCHEMA` and then any audit
        columns. Someone who is not `listed` is known only from their first row onwards.
        `first_name` and `last_name` are null unless a file keeps them apart.
    quizzes: in order of week and name. Those with no row have not been held.
    outcomes: `student, passed, score`; `passed` is null where the outcome is unknown.
    placement: `student`, and a column of marks per earlier test.
    lottery: `student, week, risk, offered`, for each student for whom a lot was drawn.

    An id that is only in `outcomes`, `placement` or `lottery` is kept there, but is not enrolled.
    """

    answers: pl.DataFrame
    roster: pl.DataFrame
    quizzes: tuple[Quiz, ...]
    outcomes: pl.DataFrame
    placement: pl.DataFrame
    settings: Settings = field(default_factory=Settings)
    name: str = "term"
    notes: tuple[str, ...] = ()
    lottery: pl.DataFrame = field(default_factory=LOTTERY_SCHEMA.to_frame)

    @classmethod
    def build(
        cls,
        answers: pl.DataFrame,
        *,
        roster: pl.DataFrame | None = None,
        quizzes: Iterable[Quiz] = (),
        outcomes: pl.DataFrame | None = None,
        placement: pl.DataFrame | None = None,
        lottery: pl.DataFrame | None = None,
        settings: Settings | None = None,
        name: str = "term",
        notes: Iterable[str] = (),
    ) -> "Term":
        """Fill in the defaults of frames that are already valid; the readers do the checking.

        `answers` needs `student, week, item, score`. A quiz in `quizzes` sets its rows' week.
        """
        settings = settings or Settings()
        answers = _with_defaults(answers)
        held = answers.group_by("quiz").agg(pl.col("week").min())
        known = {label: Quiz(label, week) for label, week in held.iter_rows()} | {q.name: q for q in quizzes}
        ordered = tuple(sorted(known.values(), key=lambda quiz: (quiz.week, natural_key(quiz.name))))
        everyone = _everyone(roster, _distinct(answers["student"]))
        quiz = _coded(answers["quiz"], [quiz.name for quiz in ordered])
        coded = answers.select(
            student=_coded(answers["student"], everyone["student"]),
            week=pl.Series([quiz.week for quiz in ordered], dtype=pl.Int32).gather(quiz.to_physical()),
            quiz=quiz,
            item=_in_order(answers["item"]),
            question=_in_order(answers["question"]),
            score=pl.when(pl.col("status") == ANSWERED).then("score"),
            max_score="max_score",
            status="status",
            version=_in_order(answers["version"]),
        )
        results = _conform(outcomes, OUTCOME_SCHEMA).select(OUTCOME_SCHEMA.names())
        if settings.pass_mark is not None:
            results = results.with_columns(pl.col("passed").fill_null(pl.col("score") >= settings.pass_mark))
        if settings.no_result == "stayed away" and results["passed"].any():
            results = _with_no_shows(results, everyone)
        earlier = _conform(placement, pl.Schema({"student": pl.String}))
        earlier = earlier.with_columns(pl.exclude("student").cast(pl.Float64))
        drawn = _conform(lottery, LOTTERY_SCHEMA)
        return cls(coded, everyone, ordered, results, earlier, settings, name, tuple(notes), drawn)

    @property
    def held(self) -> tuple[Quiz, ...]:
        """The quizzes that have taken place, practice aside."""
        names = set(
            self.answers.lazy().filter(pl.col("status") != NOT_ASKED).select(_QUIZZES).collect()["quiz"]
        )
        return tuple(quiz for quiz in self.quizzes if quiz.name in names and quiz.kind != "practice")

    @property
    def versions(self) -> list[str]:
        """The names of the quizzes' versions stand in the order of their codes in `answers`."""
        return cast("pl.Enum", self.answers.schema["version"]).categories.to_list()

    @property
    def has_outcomes(self) -> bool:
        """Whether it is known how at least one enrolled student ended."""
        known = self.outcomes.filter(pl.col("passed").is_not_null())
        return not known.join(self.roster, on="student", how="semi").is_empty()

    def resolve_week(self, week: int | None = None) -> int:
        """The given week if it has happened, or by default the last one that has closed."""
        held = self.held
        if not held:
            raise ForewarnError(f"{self.name} has no quiz results yet.\nAdd the first quiz, then try again.")
        first, last = held[0].week, held[-1].week
        if week is None:
            closed = {quiz.week for quiz in held} - {quiz.week for quiz in held if quiz.open}
            return max(closed, default=first)
        if not isinstance(cast("object", week), Real) or week % 1:
            raise ForewarnError(f"The week {week!r} is not a whole number.\nGive one such as week={last}.")
        if not first <= week <= last:
            cause = "has not happened yet" if week > last else "is before the first quiz"
            raise ForewarnError(
                f"Week {week} {cause}: {self.name} has results for weeks {first} to {last}.\n"
                "Choose one of those, or leave the week out to use the latest."
            )
        return int(week)

    def until(self, week: int) -> "Term":
        """The term as it stood in that week: no later answers, arrivals or departures, and no outcomes."""
        answers = self.answers.filter(pl.col("week") <= week)
        seen = pl.col("student").is_in(_distinct(answers["student"]).implode())
        roster = self.roster.filter(seen | (pl.col("listed") & (pl.col("joined_week").fill_null(0) <= week)))
        return Term.build(
            answers,
            roster=roster.with_columns(pl.when(pl.col("left_week") <= week).then("left_week")),
            quizzes=[quiz for quiz in self.quizzes if quiz.week <= week],
            placement=self.placement,
            settings=self.settings,
            name=self.name,
            notes=self.notes,
        )

    def __eq__(self, other: object) -> bool:
        """Whether two terms hold the same facts, whatever their names, notes and row order."""
        if not isinstance(other, Term):
            return NotImplemented
        return (self.quizzes, self.settings) == (other.quizzes, other.settings) and all(
            mine.equals(theirs) for mine, theirs in zip(self._tables(), other._tables(), strict=True)
        )

    def __hash__(self) -> int:
        return hash((self.quizzes, self.settings, self.answers.height))

    def __repr__(self) -> str:
        ended = "with" if self.has_outcomes else "no"
        return (
            f"<Term {self.name}: {self.roster.height:,} students, {len(self.held)} quizzes, {ended} outcomes>"
        )

    def _tables(self) -> tuple[pl.DataFrame, ...]:
        return (
            self.roster,
            self.outcomes,
            self.placement,
            self.lottery,
            self.answers.sort("student", "quiz", "item", "question"),
        )


_QUIZZES = pl.col("quiz").unique()


def default_quiz_name(week: int) -> str:
    """The name of a week's quiz where the answers give none."""
    return f"Week {week}"


def _with_defaults(answers: pl.DataFrame) -> pl.DataFrame:
    def given(column: str, dtype: pl.DataType | type[pl.DataType]) -> pl.Expr:
        return (pl.col(column) if column in answers.columns else pl.lit(None)).cast(dtype).alias(column)

    if "quiz" not in answers.columns or answers["quiz"].has_nulls():
        names = {week: default_quiz_name(week) for week in answers["week"].unique()}
        stated = _distinct(answers["quiz"]).to_list() if "quiz" in answers.columns else []
        labels = pl.Enum(sorted({*stated, *names.values()}))
        weekly = pl.col("week").replace_strict(names, return_dtype=labels)
        answers = answers.with_columns(given("quiz", labels).fill_null(weekly))
    score = pl.col("score").cast(pl.Float64).fill_nan(None)
    implied = pl.when(score.is_null()).then(pl.lit(ABSENT, STATUS)).otherwise(pl.lit(ANSWERED, STATUS))
    return answers.with_columns(
        score,
        given("max_score", pl.Float64).fill_null(1.0),
        given("status", STATUS).fill_null(implied),
        *(given(label, pl.Enum([])) for label in ("question", "version") if label not in answers.columns),
    )


def _with_no_shows(results: pl.DataFrame, roster: pl.DataFrame) -> pl.DataFrame:
    """The results, with a failure for each enrolled student who has neither a result nor a mark."""
    everyone = results.join(roster.select("student"), on="student", how="full", coalesce=True)
    away = pl.col("student").is_in(roster["student"].implode()) & pl.col("score").is_null()
    return everyone.with_columns(pl.col("passed").fill_null(pl.when(away).then(False))).sort("student")


def _distinct(labels: pl.Series) -> pl.Series:
    return labels.unique().drop_nulls().cast(pl.String)


def _in_order(labels: pl.Series) -> pl.Series:
    return _coded(labels, sorted(_distinct(labels), key=natural_key))


def _coded(labels: pl.Series, categories: Iterable[str]) -> pl.Series:
    """Labels as an Enum. Labels that are coded already are recoded by table, not compared as text."""
    target = pl.Enum(categories)
    if isinstance(labels.dtype, pl.Enum):
        return labels.dtype.categories.cast(target, strict=False).gather(labels.to_physical())
    return labels.cast(pl.String).cast(target)


def _conform(table: pl.DataFrame | None, schema: pl.Schema) -> pl.DataFrame:
    if table is None:
        return pl.DataFrame(schema=schema)
    return pl.concat([pl.DataFrame(schema=schema), table.cast(_shared(table, schema))], how="diagonal").sort(
        "student"
    )


def _shared(table: pl.DataFrame, schema: pl.Schema) -> pl.Schema:
    return pl.Schema({column: dtype for column, dtype in schema.items() if column in table.columns})


def _everyone(roster: pl.DataFrame | None, seen: pl.Series) -> pl.DataFrame:
    listed = _conform(roster, ROSTER_SCHEMA).with_columns(
        pl.col("listed").fill_null(True), pl.exclude(ROSTER_SCHEMA.names()).cast(pl.String)
    )
    others = seen.to_frame("student").join(listed, on="student", how="anti").with_columns(listed=False)
    return pl.concat([listed, others], how="diagonal").sort("student")
