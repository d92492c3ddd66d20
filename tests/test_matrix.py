import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

import forewarn
from forewarn import ForewarnError, Quiz, Term, irt, sparse
from forewarn.matrix import Matrix, Presence

NAN = np.nan


def term(rows, columns=("student", "week", "item", "score", "status"), **parts):
    return Term.build(pl.DataFrame(rows, list(columns), orient="row"), **parts)


def test_every_kind_of_gap_stays_what_it_is():
    roster = pl.DataFrame(
        {"student": ["ghost", "late", "left"], "joined_week": [None, 2, None], "left_week": [None, None, 2]}
    )
    rows = [
        ("a", 1, "Q10", 1.5, None),
        ("a", 1, "Q2", -1.0, None),
        ("a", 2, "Q1", 0.5, None),
        ("b", 1, None, None, "excused"),
        ("b", 2, "Q1", None, "unmarked"),
        ("c", 1, "Q2", 1.0, None),
        ("c", 1, "Q10", None, "excused"),
        ("c", 2, None, None, "not asked"),
    ]
    found = Matrix.of(term(rows, roster=roster))
    assert found.items["item"].to_list() == ["Q2", "Q10", "Q1"]
    assert [[Presence(state).name for state in row] for row in found.presence] == [
        ["TAKEN", "TAKEN"],
        ["EXCUSED", "UNMARKED"],
        ["TAKEN", "NOT_ASKED"],
        ["ABSENT", "ABSENT"],
        ["NOT_ENROLLED", "ABSENT"],
        ["ABSENT", "NOT_ENROLLED"],
    ]
    assert_allclose(
        found.absent_as_wrong(),
        [[0, 1, 0.5], [NAN] * 3, [1, NAN, NAN], [0, 0, 0], [NAN, NAN, 0], [0, 0, NAN]],
    )
    assert found.at(1).students["student"].to_list() == ["a", "b", "c", "ghost", "left"]
    assert found.at(2).students["student"].to_list() == ["a", "b", "c", "ghost", "late"]


def test_blanks_in_an_open_quiz_are_no_absence_and_practice_is_left_out():
    rows = [("a", week, "Q", 1.0, None) for week in (1, 2, 3)] + [("b", 1, "Q", 1.0, None)]
    found = Matrix.of(term(rows, quizzes=[Quiz("Week 2", 2, kind="practice"), Quiz("Week 3", 3, open=True)]))
    assert found.presence[1].tolist() == [Presence.TAKEN, Presence.NOT_ASKED]


def test_drawn_questions_get_their_own_columns_and_an_absence_costs_one_quiz():
    rows = [("a", 1, "1", 1.0, "x"), ("b", 1, "1", 0.0, "y"), ("c", 1, "1", 1.0, "y")]
    found = Matrix.of(
        term(rows, ("student", "week", "item", "score", "question"), roster=pl.DataFrame({"student": ["d"]}))
    )
    assert (found.items["item"].to_list(), found.drawn.tolist()) == (["x", "y"], [True])
    assert_allclose(found.absent_as_wrong(), [[1, NAN], [NAN, 0], [NAN, 1], [NAN, 0]])


def test_a_matrix_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sparse, "MAX_CELLS", 3)
    with pytest.raises(ForewarnError, match="past the limit"):
        Matrix.of(term([(student, 1, item, 1.0, None) for student in "ab" for item in "xy"]))


def test_a_large_bank_takes_room_only_for_its_answers():
    rng, expected, rows = np.random.default_rng(0), {}, []
    for student in range(40):
        for week, pool in [(1, 3), (2, 500), (3, 3), (4, 500)]:
            for position, question in enumerate(rng.choice(pool, 3, replace=False)):
                key, score = (f"s{student}", f"{week}-{question}"), float(rng.integers(2))
                rows.append((key[0], week, str(position), score, key[1]))
                expected[key] = score
    columns = ("student", "week", "item", "score", "question")
    found = Matrix.of(term([rows[row] for row in rng.permutation(len(rows))], columns))
    assert found.marks.shape == (40, 12) and found.drawn.tolist() == [False, True, False, True]
    for part in (found, found.until(1), found.until(3).rows(np.arange(40) % 2 == 0)):
        students, questions = part.students["student"], part.items["question"]
        assert_allclose(part.scores, [[expected.get((s, q), NAN) for q in questions] for s in students])


def test_a_large_bank_is_measured_and_forecast_without_its_whole_table(monkeypatch):
    def course(seed):
        rng = np.random.default_rng(seed)
        ability, (student, week, item) = rng.normal(size=80), np.indices((80, 3, 4)).reshape(3, -1)
        answers = {
            "student": [f"{seed}-{number}" for number in student],
            "week": week + 1,
            "question": (1000 * week + 100 * item + rng.integers(100, size=len(item))).astype(str),
            "item": item.astype(str),
            "score": 1.0 * (rng.logistic(size=len(item)) < 1.5 * ability[student]),
        }
        outcomes = pl.DataFrame({"student": answers["student"][::12], "passed": ability > -0.5})
        return Term.build(pl.DataFrame(answers), outcomes=outcomes if seed else None)

    def results():
        now, past = course(0), course(1)
        risks = forewarn.forecast(now, [past]).table.sort("student")
        return forewarn.abilities(now), forewarn.items(now), risks.select("student", "risk")

    dense = results()
    monkeypatch.setattr("forewarn.irt.answers.SPARSE_FROM", 1)
    monkeypatch.setattr(sparse, "MAX_CELLS", 80 * 12)
    for found, expected in zip(results(), dense, strict=True):
        assert_frame_equal(found, expected, abs_tol=2e-3, rel_tol=2e-3)


def mixed_term(seed, until=5):
    """Fixed, versioned and drawn quizzes are mixed, with partial credit, late joiners and gaps."""
    rng, rows = np.random.default_rng(seed), []
    students = [f"{seed}-{number}" for number in range(40)]
    ability, joined = rng.normal(size=40), rng.choice([1, 3], 40, p=[0.9, 0.1])
    passed = ability + rng.normal(size=40) > -0.5
    for week, pool in enumerate(
        np.random.default_rng(seed // 2).permutation([3, 3, 4, 20, 40])[:until], start=1
    ):
        most, versions = (1, 4)[week % 2], pool == 3 and week > 3
        for row in np.flatnonzero(joined <= week):
            who = students[row], week, float(most), "AB"[row % 2] if versions else None
            if status := rng.choice(["", "absent", "excused", "no row"], p=[0.7, 0.1, 0.1, 0.1]):
                rows += [(*who, None, None, str(status), None)] * bool(status != "no row")
                continue
            for position, question in enumerate(rng.choice(pool, 3, replace=False)):
                score = float(rng.binomial(most, 1 / (1 + np.exp(question % 3 - 1 - 1.5 * ability[row]))))
                mark = (
                    (score, None) if rng.random() < 0.9 else (None, str(rng.choice(["absent", "unmarked"])))
                )
                rows.append((*who, str(position), *mark, None if versions else f"{week}-{question}"))
    columns = ["student", "week", "max_score", "version", "item", "score", "status", "question"]
    return forewarn.term_from_frames(
        pl.DataFrame(rows, columns, orient="row", infer_schema_length=None),
        pl.DataFrame({"student": students, "joined_week": joined}),
        pl.DataFrame({"student": students, "passed": passed}),
    )


def stop_packing(monkeypatch):
    monkeypatch.setattr("forewarn.matrix._slots", lambda row, quiz, column, item_quiz, _: (item_quiz, column))


@pytest.mark.parametrize("seed", range(8))
def test_packing_a_drawn_quiz_changes_nothing_that_is_read_from_the_matrix(seed, monkeypatch):
    mixed = mixed_term(seed)
    packed = Matrix.of(mixed)
    stop_packing(monkeypatch)
    plain = Matrix.of(mixed)
    assert packed.marks.shape[1] < plain.marks.shape[1]
    for week in range(1, 6):
        found, expected = packed.at(week), plain.at(week)
        assert_allclose(found.scores, expected.scores)
        assert_allclose(np.asarray(found.absent_as_wrong()), expected.absent_as_wrong())
        assert (found.drawn.tolist(), found.stopped.tolist()) == (
            expected.drawn.tolist(),
            expected.stopped.tolist(),
        )


@pytest.mark.parametrize("seed", range(8))
def test_a_fit_settles_though_some_questions_have_only_a_few_equal_marks(seed):
    for week in range(1, 6):
        matrix = Matrix.of(mixed_term(seed)).until(week)
        assert irt.fit(matrix.scores).converged and irt.fit(matrix.absent_as_wrong()).converged


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_sparse_and_dense_layouts_give_the_same_results(seed, monkeypatch):
    now, past = mixed_term(seed), mixed_term(seed + 1)

    def results():
        yield forewarn.abilities(now)
        yield forewarn.items(now)
        yield forewarn.features(now, past=past)
        yield forewarn.study(now).students
        yield forewarn.backtest([past, now], weeks=4).predictions.drop("rank", "on_list")
        yield forewarn.backtest(now, weeks=4).predictions.drop("rank", "on_list")

    with monkeypatch.context() as patch:
        patch.setattr("forewarn.irt.answers.SPARSE_FROM", 1)
        patch.setattr("forewarn.irt.answers.CELLS_TO_AN_ANSWER", 0)
        found = list(results())
    stop_packing(monkeypatch)
    for sparse_table, dense_table in zip(found, results(), strict=True):
        assert_frame_equal(sparse_table, dense_table, abs_tol=2e-3, rel_tol=2e-3)


@pytest.mark.parametrize("seed", [0, 2])
def test_later_quizzes_change_no_forecast_however_they_are_laid_out(seed):
    past = mixed_term(seed + 1)
    for method in ("default", "neighbours", "percent"):
        whole, so_far = (
            forewarn.forecast(mixed_term(seed, end), past, week=3, method=method) for end in (5, 3)
        )
        assert_frame_equal(whole.table, so_far.table)
