"""Courses with many quizzes, sections and downloads are read like small ones."""

import random
import re
import tomllib

import pytest

import forewarn
from forewarn.errors import InputError
from forewarn.readers import terms
from forewarn.readers.patterns import Patterns
from forewarn.readers.plan import quizzes as plan
from forewarn.readers.tables.loading import load_tables
from tests.readers.making import asked, gradebook, mark, quizzes, text, totals


def test_a_file_for_a_late_quiz_holds_its_questions():
    rows = gradebook({"Q1": None, "Q2": None})
    files = {
        f"Quiz {n}.csv": [rows[0], *([s, mark(at, n), mark(n, at)] for at, (s, *_) in enumerate(rows[1:]))]
        for n in (52, 53, 101)
    }
    reading = asked(files)
    assert not reading.questions
    assert [quiz.name for quiz in reading.term.held] == ["Quiz 52", "Quiz 53", "Quiz 101"]


def test_the_limit_counts_a_quiz_once_however_many_sections_and_downloads_have_it(monkeypatch):
    monkeypatch.setattr(plan, "MAX_QUIZZES", 4)
    files = {
        f"{section} 2026-10-0{day}.csv": gradebook(quizzes(4), range(first, first + 10))
        for section, first in (("Early", 1), ("Late", 11))
        for day in (1, 8)
    }
    assert totals(asked(files)) == totals(asked({"g.csv": gradebook(quizzes(4))}))
    with pytest.raises(InputError, match="5 quizzes and columns of marks, past the limit of 4"):
        asked({"g.csv": gradebook(quizzes(5))})


def test_a_name_is_matched_to_every_earlier_file():
    names = ["Ann Lee", "Bo Kim", "Cy Fox", "Di Roe"]
    files = {"roster.csv": [["student", "name"], *([f"s{n}", name] for n, name in enumerate(names))]}
    for week, some in enumerate([names[:2], names[1:3], ["Roe, Di", "LEE ANN"]], 1):
        files[f"Quiz {week}.csv"] = [["Name", "Score"], *([name, week] for name in some)]
    assert totals(asked(files)) == {"s0": 4, "s1": 3, "s2": 2, "s3": 3}


def test_a_score_for_each_named_quiz_goes_to_that_quiz():
    rows = [[f"s{s}", f"Quiz {q}", mark(s, q)] for s in range(8) for q in (1, 2, 3)]
    random.Random(1).shuffle(rows)
    reading = asked({"g.csv": [["Student", "Quiz", "Score"], *rows]})
    assert totals(reading, week=2) == {f"s{s}": mark(s, 2) for s in range(8)}


def test_saving_answers_parses_each_file_once(tmp_path, monkeypatch):
    loaded = []
    monkeypatch.setattr(terms, "load_tables", lambda *file: loaded.append(file[0]) or load_tables(*file))
    (tmp_path / "g.csv").write_text(text(gradebook(quizzes(4) | {"Midterm": None, "Bonus": None})))
    (tmp_path / "term.toml").write_text("weeks = 14  # as planned\n")
    assert not forewarn.check(tmp_path, save=True, answers={2: 3}).questions
    assert loaded == ["g.csv"]
    saved = (tmp_path / "term.toml").read_text()
    assert saved.startswith("weeks = 14  # as planned\n")
    assert tomllib.loads(saved)["saved_weeks"] == {f"Quiz {n}": n for n in range(1, 5)} | {"Midterm": 3}


def test_patterns_fit_as_the_same_regular_expressions_do():
    rng = random.Random(5)
    for _ in range(300):
        patterns = ["".join(rng.choices("aAb*", k=rng.randint(1, 4))) for _ in range(6)]
        names = ["".join(rng.choices("abB", k=rng.randint(1, 4))) for _ in range(2)]
        fitting = [p for p in patterns if any(re.fullmatch(p.replace("*", ".*"), n, re.I) for n in names)]
        assert Patterns(patterns).fitting(names) == fitting
    assert Patterns(["Lab 1", "lab #", "Lab 12"]).fitting(["Lab 12"]) == ["lab #", "Lab 12"]


def test_a_score_that_names_no_quiz_is_not_dropped():
    rows = [[f"s{s}", f"Quiz {q}" * (s == 0), mark(s, q)] for q in (1, 2) for s in range(8)]
    with pytest.raises(InputError, match="row 3: this row has a score, but names no quiz"):
        asked({"g.csv": [["Student", "Quiz", "Score"], *rows]})
