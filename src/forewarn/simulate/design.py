"""The choices that make one simulated course differ from another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from forewarn.errors import ForewarnError
from forewarn.sparse import MAX_CELLS
from forewarn.term import Term

MAX_ANSWERS = 50_000_000
MAX_BANK = 20_000
DEFAULT_POOL = 50


@dataclass(frozen=True, kw_only=True)
class Design:
    """The keyword options of `simulate_term`. Changing one leaves the class that `seed` draws as it was.

    The quizzes
        weeks, questions: one check test a week, of that many questions.
        bank_seed: which questions. Terms with the same value share them.
        difficulty_shift: added to every question's difficulty, in SD of ability.
        pool: draw each student's questions at random from that many per week.
        adaptive: choose them from the pool (50 if not given) by each student's earlier answers.
        past: earlier terms on the same bank, which calibrate it for `adaptive`. Without them, each
            week's first sections get random questions and calibrate it for the rest.
        guessing: the chance that a student who does not know an answer gets it: 0.25 with four options.
        partial_credit: each question is worth four marks.

    The class
        ability_shift: added to every ability, in SD. The exam follows.
        copied_weeks: weeks in which most weak students hand in a strong student's work.
        copied_questions: how many of every quiz's questions they copy in the same way.
        exam_link: from 1 down to 0, where the exam has nothing to do with quizzes or attendance.

    What is recorded
        question_ids: name each question in a `question` column. Pools always do.
        totals: one total per quiz, in place of each answer.
        placement: two placement tests.
        midterm_week: a midterm out of 100, beside that week's check test.
    """

    weeks: int = 14
    questions: int = 5
    bank_seed: int = 0
    difficulty_shift: float = 0.0
    pool: int | None = None
    adaptive: bool = False
    past: Sequence[Term] = ()
    guessing: float = 0.0
    partial_credit: bool = False

    ability_shift: float = 0.0
    copied_weeks: Collection[int] = ()
    copied_questions: int = 0
    exam_link: float = 1.0

    question_ids: bool = False
    totals: bool = False
    placement: bool = True
    midterm_week: int | None = None

    @property
    def unit_size(self) -> int:
        """How many questions there are for each week."""
        if self.pool is not None:
            return self.pool
        return max(DEFAULT_POOL, self.questions) if self.adaptive else self.questions

    @property
    def drawn(self) -> bool:
        """Whether students get different questions."""
        return self.adaptive or self.pool is not None

    def check(self, students: int, seed: int) -> None:
        """Refuse a course that cannot exist, or that would not fit in memory."""
        named_weeks = [*self.copied_weeks, *([] if self.midterm_week is None else [self.midterm_week])]
        rules = {
            "at least one student, week and question": min(students, self.weeks, self.questions) >= 1,
            "seeds of 0 or more": min(seed, self.bank_seed) >= 0,
            "a pool that holds at least one quiz's questions": self.unit_size >= self.questions,
            "no more copied questions than a quiz has, and none if it is adaptive": (
                0 <= self.copied_questions <= (0 if self.adaptive else self.questions)
            ),
            "a chance of guessing from 0 to 1": 0 <= self.guessing <= 1,
            "an exam link from 0 to 1": 0 <= self.exam_link <= 1,
            f"its midterm and copied weeks within weeks 1 to {self.weeks}": all(
                1 <= week <= self.weeks for week in named_weeks
            ),
            f"at most {MAX_ANSWERS:,} answers (students x weeks x questions)": (
                students * self.weeks * self.questions <= MAX_ANSWERS
            ),
            f"at most {MAX_BANK:,} questions in its bank, and {MAX_CELLS:,} for students x bank": (
                self.weeks * self.unit_size <= min(MAX_BANK, MAX_CELLS / max(students, 1))
            ),
        }
        for need, met in rules.items():
            if not met:
                raise ForewarnError(f"A simulated course needs {need}.\nChange that option and try again.")
