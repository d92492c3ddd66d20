"""Sit a simulated class through a term, and record it as a `Term`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from forewarn.arrays import BoolArray, FloatArray, IntArray
from forewarn.simulate import questions
from forewarn.simulate.adaptive import sit_adaptively
from forewarn.simulate.design import Design
from forewarn.simulate.questions import Bank
from forewarn.simulate.students import PASS_MARK, Students, draw_students, exam_marks, written_test
from forewarn.term import Quiz, Settings, Term, default_quiz_name

SECTION_SIZE = 55
MIDTERM = "Midterm"
PLACEMENT_MEANS = {"fundamental": 68, "advanced": 50}
PLACEMENT_MISSED = 0.03


@dataclass(frozen=True, eq=False)
class Simulation:
    """A simulated term, with the truth behind it.

    ability: students x weeks, in the order of `term.roster`.
    items: `week, item, question, discrimination, difficulty` for the whole bank, in the paper's a and b.
    """

    term: Term
    ability: FloatArray
    items: pl.DataFrame


def simulate_term(students: int = 1127, seed: int = 0, **options: Any) -> Term:
    """A finished term of simulated calculus: weekly check tests, placement tests and a final exam.

    `seed` draws the class. The keyword options are those of `forewarn.simulate.Design`.

    >>> simulate_term(60, seed=1, weeks=10)
    <Term simulated-1: 60 students, 10 quizzes, with outcomes>
    """
    return simulation(students, seed, **options).term


def simulation(students: int = 1127, seed: int = 0, **options: Any) -> Simulation:
    """`simulate_term`, with the true abilities and item parameters."""
    design = Design(**options)
    design.check(students, seed)
    # A stream for each job, so that an option changes only what it is about.
    people, copying, quizzing, exam, placing, midterm = np.random.default_rng(seed).spawn(6)
    group, bank = draw_students(students, design, people), questions.draw_bank(design)
    roster = _roster(students, seed)
    ids = roster["student"].cast(pl.Enum(roster["student"]))

    quizzes = [
        Quiz(default_quiz_name(week), week, questions.topic(week)) for week in range(1, design.weeks + 1)
    ]
    shown = questions.with_copying(group.ability, design.copied_weeks, copying)
    if design.adaptive:
        asked, marks = sit_adaptively(shown, group.present, bank, design, quizzing)
    else:
        copied = (
            questions.with_copying(group.ability, range(1, design.weeks + 1), copying)
            if design.copied_questions
            else shown
        )
        asked, marks = _sit_quizzes(shown, copied, bank, design, quizzing)
    answers = _answers(ids, group.present, asked, marks, design)
    if design.midterm_week is not None:
        quizzes.append(Quiz(MIDTERM, design.midterm_week, kind="midterm"))
        answers = pl.concat([answers, _midterm(ids, group, design.midterm_week, midterm)], how="diagonal")

    score = pl.Series(exam_marks(group, design.exam_link, exam)).fill_nan(None)
    term = Term.build(
        answers,
        roster=roster,
        quizzes=quizzes,
        outcomes=roster.select("student", passed=(score >= PASS_MARK).fill_null(False), score=score),
        placement=_placement(roster, group, placing) if design.placement else None,
        settings=Settings(weeks=design.weeks, pass_mark=PASS_MARK, simulated=True),
        name=f"simulated-{seed}",
    )
    return Simulation(term, group.ability, _items(bank, design))


def _sit_quizzes(
    ability: FloatArray, copied: FloatArray, bank: Bank, design: Design, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """The questions asked and the marks won, each as weeks x students x questions."""
    asked = np.empty((design.weeks, len(ability), design.questions), dtype=np.int32)
    marks = np.empty(asked.shape, dtype=np.int8)
    for week in range(design.weeks):
        asked[week] = questions.hand_out(len(ability), design, rng)
        chance, first = bank.chance(week, asked[week], ability[:, week]), slice(design.copied_questions)
        chance[:, first] = bank.chance(week, asked[week][:, first], copied[:, week])
        marks[week] = questions.answer(chance, design, rng)
    return asked, marks


def _roster(students: int, seed: int) -> pl.DataFrame:
    sections = max(1, round(students / SECTION_SIZE))
    place = pl.int_range(students)
    number = (place + 1).cast(pl.String).str.zfill(max(4, len(str(students))))
    return pl.select(
        student=f"S{seed}-" + number,
        name="Student " + number,
        email=f"s{seed}-" + number + "@example.edu",
        section="Section " + (place * sections // students + 1).cast(pl.String).str.zfill(len(str(sections))),
    )


def _labels(names: list[str], codes: IntArray) -> pl.Series:
    return pl.Series(names, dtype=pl.Categorical).gather(codes)


def _item_names(count: int) -> list[str]:
    return [f"Q{place + 1}" for place in range(count)]


def _answers(
    ids: pl.Series, present: BoolArray, asked: IntArray, marks: IntArray, design: Design
) -> pl.DataFrame:
    """A row per answer. An absent student has none."""
    week, student = (index.astype(np.int32) for index in np.nonzero(present.T))
    asked, marks = asked[week, student], marks[week, student]
    items, worth = _item_names(design.questions), questions.marks_per_question(design)
    if design.totals:
        items, worth, marks = ["Total"], worth * design.questions, marks.sum(axis=1, keepdims=True)
    week = week.repeat(len(items))
    answers = pl.DataFrame(
        {
            "student": ids.gather(student.repeat(len(items))),
            "week": week + 1,
            "quiz": _labels([default_quiz_name(number + 1) for number in range(design.weeks)], week),
            "item": _labels(items, np.tile(np.arange(len(items), dtype=np.int32), len(student))),
            "score": marks.ravel().astype(np.float64),
        }
    ).with_columns(max_score=pl.lit(worth, pl.Float64))
    if design.totals or not (design.question_ids or design.drawn):
        return answers
    names = questions.question_names(design)
    return answers.with_columns(question=_labels(names, week * design.unit_size + asked.ravel()))


def _midterm(ids: pl.Series, group: Students, week: int, rng: np.random.Generator) -> pl.DataFrame:
    """Everyone sits it who comes that week or later."""
    return (
        pl.DataFrame({"student": ids, "score": written_test(group, week, 66, rng)})
        .filter(group.present[:, week - 1 :].sum(axis=1) > 0)
        .with_columns(
            week=pl.lit(week, pl.Int32),
            quiz=pl.lit(MIDTERM, pl.Categorical),
            item=pl.lit("Total", pl.Categorical),
            max_score=100.0,
        )
    )


def _placement(roster: pl.DataFrame, group: Students, rng: np.random.Generator) -> pl.DataFrame:
    tests = {name: written_test(group, 1, mean, rng) for name, mean in PLACEMENT_MEANS.items()}
    sat = rng.random(roster.height) >= PLACEMENT_MISSED
    return pl.DataFrame({"student": roster["student"], **tests}).filter(sat)


def _items(bank: Bank, design: Design) -> pl.DataFrame:
    names = questions.question_names(design)
    return pl.DataFrame(
        {
            "week": np.arange(1, design.weeks + 1, dtype=np.int32).repeat(design.unit_size),
            "item": names if design.drawn else _item_names(design.questions) * design.weeks,
            "question": names,
            "discrimination": bank.discrimination.ravel(),
            "difficulty": bank.difficulty.ravel(),
        }
    )
