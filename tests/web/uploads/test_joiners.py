"""A student who joins late is not absent from the quizzes before that."""

import pytest

from tests.web.lecturer import sheet, steady, words

LATE = {"s-0021": ["", "", "", 9]}


def joined(lecturer):
    return dict(lecturer.term.students.filter(joined_week__gt=1).values_list("label", "joined_week"))


def reason(lecturer):
    return lecturer.cases("everyone")["s-0021"].row["reason"].lower()


def class_list(size):
    return "\n".join(["student", *(f"s-{n:04}" for n in range(1, size + 1))]).encode()


@pytest.fixture
def begun(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(3))})
    return lecturer


def test_a_new_row_counts_from_its_first_mark_and_later_blanks_are_absences(begun):
    assert "1 student joined late" in words(begun.keep({"marks.csv": sheet(steady(4) | LATE)}))
    assert joined(begun) == {"s-0021": 4}
    assert "s-0021" not in begun.cases() and "missed" not in reason(begun)
    preview = begun.drop({"marks.csv": sheet(steady(5) | {"s-0021": ["", "", "", 9, ""]})})
    assert "New in the class" not in words(preview)
    begun.answer(preview, keep="")
    assert joined(begun) == {"s-0021": 4}
    assert "missed 1 of 2" in reason(begun)


def test_the_teacher_can_say_that_they_were_enrolled_all_along(begun):
    preview = begun.drop({"marks.csv": sheet(steady(4) | LATE)})
    preview = begun.answer(preview, {"Student 0021 joined in week": 1})
    assert preview.context["form"].joiners["s-0021"].initial == 1
    assert "joined late" not in words(begun.answer(preview, keep=""))
    assert "missed 3 of" in reason(begun)


def test_each_newcomer_has_a_week_of_their_own(begun):
    rows = LATE | {"s-0022": [5, 5, "", 5], "s-0023": [""] * 4, "s-0024": ["", "", 0, 5]}
    begun.keep({"marks.csv": sheet(steady(4) | rows)})
    assert joined(begun) == {"s-0021": 4, "s-0023": 5, "s-0024": 3}


@pytest.mark.parametrize(("given", "week"), [({}, 4), ({"joined_week": 2}, 2)])
def test_someone_added_by_hand_in_mid_term_joins_late_until_the_upload_is_undone(begun, given, week):
    begun.post("new-student", student="s-0021", **given)
    before = joined(begun)
    begun.keep({"marks.csv": sheet(steady(4) | LATE)})
    assert joined(begun) == {"s-0021": week}
    begun.undo()
    assert joined(begun) == before
    begun.undo("restore")
    assert joined(begun) == {"s-0021": week}


@pytest.mark.parametrize("has_code", [False, True])
def test_the_week_comes_back_after_an_undo(begun, has_code):
    begun.keep({"marks.csv": sheet(steady(4) | LATE)})
    begun.term.students.update(code_hash="x" * has_code)
    begun.undo()
    begun.undo("restore")
    assert joined(begun) == {"s-0021": 4}
    begun.undo()
    begun.keep({"marks.csv": sheet(steady(4) | LATE)})
    assert joined(begun) == {"s-0021": 4}


def test_the_week_outlasts_the_undo_of_an_upload_that_was_replaced(begun):
    begun.keep({"marks.csv": sheet(steady(4) | LATE)})
    replaced = begun.term.uploads.last()
    begun.keep({"marks.csv": sheet(steady(5) | {"s-0021": ["", "", "", 9, 9]})})
    begun.undo(upload=replaced)
    assert joined(begun) == {"s-0021": 4}


def test_a_week_that_staff_corrected_stands(begun):
    begun.keep({"marks.csv": sheet(steady(4) | LATE)})
    begun.post("student", begun.student("s-0021"), details="", joined_week=2)
    begun.keep({"marks.csv": sheet(steady(5) | {"s-0021": ["", "", "", 9, 9]})})
    assert joined(begun) == {"s-0021": 2}


def test_only_a_second_class_list_shows_who_joined_late(begun):
    begun.keep({"class.csv": class_list(22)}, "roster")
    assert not joined(begun)
    begun.keep({"class.csv": class_list(23)}, "roster")
    begun.keep({"marks.csv": sheet(steady(4) | LATE)})
    assert joined(begun) == {"s-0023": 4}


def test_a_first_upload_makes_no_late_joiner(lecturer):
    lecturer.keep({"class.csv": class_list(20)}, "roster")
    lecturer.keep({"marks.csv": sheet(steady(4) | LATE)})
    assert not joined(lecturer)


def test_someone_enrolled_before_the_first_marks_did_not_join_late(lecturer):
    lecturer.post("new-student", student="s-0021")
    lecturer.keep({"marks.csv": sheet(steady(3))})
    lecturer.keep({"marks.csv": sheet(steady(4) | LATE)})
    assert not joined(lecturer)


@pytest.mark.parametrize("has_sections", [False, True])
def test_a_section_that_is_uploaded_later_did_not_join_late(begun, has_sections):
    rows = {f"s-{n:04}": ["" if has_sections else n % 9, 5, n % 7] for n in range(22, 27)}
    file = sheet(rows | {"s-0021": ["", 4, 4]})
    begun.keep({"c.csv": file.replace(b",A,", b",C,").replace(b",B,", b",C,") if has_sections else file})
    assert begun.term.students.count() == 26 and not joined(begun)


def test_those_whom_a_partial_file_dropped_do_not_come_back_as_late_joiners(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2) | {"s-0021": ["", 3]})})
    lecturer.keep({"marks.csv": sheet(steady(3))})
    lecturer.keep({"marks.csv": sheet(steady(4) | {"s-0021": ["", 3, 3, 3]})})
    assert not joined(lecturer)


@pytest.mark.parametrize(("absentees", "expected"), [({}, {}), ({"s-0001": [""]}, {"s-0021": 2})])
def test_weekly_sheets_show_a_late_joiner_only_if_they_list_absentees(lecturer, absentees, expected):
    lecturer.keep({"one.csv": sheet(steady(1) | absentees)})
    second = {label: marks[1:] for label, marks in steady(2).items()}
    lecturer.keep({"two.csv": sheet(second | {"s-0021": [5]}, [2])})
    assert joined(lecturer) == expected
