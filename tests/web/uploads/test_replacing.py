"""Which file replaces which, and what Undo gives back."""

import random
import re
from datetime import date

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from forewarn.web.courses import merging
from forewarn.web.courses.models import OutsideId
from forewarn.web.uploads.sources import Sources
from forewarn.web.uploads.terms import whole_term
from tests.web.lecturer import results, sheet, steady, words, zipped

LAST_YEAR = sheet(steady(5, size=24)).replace(b"s-0", b"t-9").replace(b"Student 0", b"Student 9")


def state(lecturer):
    ids = OutsideId.objects.filter(student__term=lecturer.term).values_list("student", "value")
    students = {tuple(map(str, row)) for row in lecturer.term.students.values_list()}
    return whole_term(lecturer.term), students, set(ids), Sources.of(lecturer.term).settings


def test_a_moved_or_removed_student_goes_with_the_older_gradebook(lecturer):
    lecturer.keep({"October.csv": sheet(steady(2))})
    newer = sheet({key: marks for key, marks in steady(3).items() if key != "s-0004"})
    preview = lecturer.drop({"November.csv": newer.replace(b"Student 0001,A", b"Student 0001,B")})
    assert "off the list: Student 0004" in words(preview)
    lecturer.answer(preview, keep="")
    roster = whole_term(lecturer.term).roster
    assert (roster.height, roster.filter(student="s-0001")["section"].item()) == (19, "B")
    assert [file.name for file in Sources.of(lecturer.term).current.values()] == ["November.csv"]


@pytest.mark.parametrize(
    ("name", "said"), [("marks.csv", "replace the class"), ("old.csv", "add another class")]
)
def test_last_years_gradebook_is_warned_of_and_undone_whole(lecturer, name, said):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    before = state(lecturer)
    preview = lecturer.drop({name: LAST_YEAR})
    assert said in words(preview)
    lecturer.answer(preview, keep="")
    lecturer.post("download", file="list")
    lecturer.undo()
    assert state(lecturer) == before


@pytest.mark.parametrize("bad", [LAST_YEAR, sheet(steady(2) | {"s-0001": [9, 9]})], ids=["class", "mark"])
@pytest.mark.parametrize("name", ["marks.csv", "a copy.csv"])
def test_the_good_file_again_counts_in_place_of_the_bad_one(lecturer, bad, name):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    before = whole_term(lecturer.term)
    lecturer.keep({"marks.csv": bad})
    lecturer.keep({name: sheet(steady(2))})
    after = whole_term(lecturer.term)
    assert (after.answers.rows(), after.roster.rows()) == (before.answers.rows(), before.roster.rows())
    assert after.quizzes == before.quizzes


def test_undo_names_the_notes_that_stay(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.mark("s-0001", note="Before")
    lecturer.keep({"marks.csv": LAST_YEAR})
    lecturer.mark("t-9002", note="After")
    assert "stay, for Student 9002." in words(lecturer.undo())
    assert lecturer.term.students.count() == 21
    assert whole_term(lecturer.term).roster.height == 20


@pytest.mark.parametrize("seed", range(3))
def test_each_undo_gives_back_the_state_before_whatever_staff_had_corrected(lecturer, seed):
    chance = random.Random(seed)
    for weeks in range(1, 5):
        marks = {key: row for key, row in steady(weeks, 24).items() if chance.random() < 0.93}
        moved = sheet(marks).replace(b"1,A", b"1,%d" % chance.randrange(3))
        before = state(lecturer)
        lecturer.keep({chance.choice(["marks.csv", f"week {weeks} marks.csv"]): moved})
        after = whole_term(lecturer.term)
        lecturer.undo()
        assert state(lecturer) == before
        lecturer.undo("restore")
        assert whole_term(lecturer.term) == after
        lecturer.term.students.filter(label="s-0001").update(section=f"by staff in week {weeks}")


def test_what_a_middle_upload_replaced_stays_replaced(lecturer):
    for weeks in (1, 2, 3):
        lecturer.keep({f"marks ({weeks}).csv": sheet(steady(weeks))})
    lecturer.undo(upload=lecturer.term.uploads.all()[1])
    assert [file.name for file in Sources.of(lecturer.term).current.values()] == ["marks (3).csv"]


def test_a_restored_class_list_gives_way_to_a_later_one(lecturer):
    lecturer.keep({"first.csv": b"student,section\ns-1,A\ns-2,A"}, "roster")
    first = lecturer.term.uploads.get()
    lecturer.undo()
    lecturer.keep({"second.tsv": b"student\tsection\ns-1\tB\ns-2\tB"}, "roster")
    lecturer.undo("restore", first)
    assert whole_term(lecturer.term).roster["section"].to_list() == ["B", "B"]


def test_results_add_up_by_section_and_a_correction_replaces(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    heading, *rows = results({1, 20}).split(b"\n")
    lecturer.keep({"results.csv": b"\n".join([heading, *rows[:10]])}, "outcomes")
    lecturer.keep({"results.csv": b"\n".join([heading, *rows[10:]])}, "outcomes")
    assert whole_term(lecturer.term).outcomes["passed"].sum() == 18
    lecturer.keep({"corrected.csv": results({1, 2, 3})}, "outcomes")
    assert whole_term(lecturer.term).outcomes["passed"].sum() == 17


def test_a_colleagues_upload_in_between_is_shown_before_it_is_replaced(lecturer):
    preview = lecturer.drop({"marks.csv": sheet(steady(2))})
    lecturer.keep({"marks.csv": sheet(steady(3))})
    again = words(lecturer.answer(preview, keep=""))
    assert "It is not kept yet" in again
    assert "no longer count: Quiz 3" in again


def test_past_terms_go_by_their_first_day_and_a_correction_replaces_its_term(lecturer):
    other = {key: marks[::-1] for key, marks in steady(3).items()}
    for year, marks in ((2024, steady(3)), (2025, other)):
        preview = lecturer.drop({"marks.csv": sheet(marks), "outcomes.csv": results({1, 2})}, past=str(year))
        lecturer.answer(preview, {"Its first day": date(year, 9, 1)}, keep="")
    corrected = {"new.csv": sheet(steady(3) | {"s-0005": [1, 1, 1]}), "outcomes.csv": results({1, 2, 5})}
    assert "a correction of 2024" in words(lecturer.keep(corrected, past="Last year"))
    first, second = lecturer.term.course.terms.filter(plan__finished=True).reverse()
    assert (first.name, second.name) == ("2024", "2025")
    assert whole_term(first).outcomes["passed"].sum() == 17
    lecturer.keep({"marks.csv": LAST_YEAR})
    assert "whom to talk to" in words(lecturer.get("front"))


def test_merged_records_share_their_marks(lecturer):
    lecturer.keep(
        {"one.csv": sheet(steady(1)), "two.csv": sheet(steady(1), [2]).replace(b"s-0003", b"x-0003")}
    )
    merging.merge(*lecturer.term.students.filter(label__endswith="-0003").order_by("label"))
    term = whole_term(lecturer.term)
    assert term.answers.filter(student="s-0003")["score"].to_list() == [1.5, 1.5]
    assert term.roster.height == 20


def test_both_ways_to_give_a_class_list_leave_out_who_has_withdrawn(world, lecturer):
    listed = b"student,status\ns-0001,withdrawn\n" + b"".join(b"s-%04d,active\n" % n for n in range(2, 21))
    lecturer.keep({"class.csv": listed}, "roster")
    other = type(lecturer)(world.instructor, world.course.terms.create(name="Other"))
    other.post("upload-roster", file=SimpleUploadedFile("class.csv", listed))
    assert [each.term.students.get(left_week=1).label for each in (lecturer, other)] == ["s-0001"] * 2


def test_a_past_term_is_dated_by_its_name_and_must_come_before_the_term(lecturer):
    other = {key: marks[::-1] for key, marks in steady(3).items()}
    lecturer.keep({"marks.csv": sheet(steady(3)), "outcomes.csv": results({1, 2})}, past="Autumn 2018")
    preview = lecturer.drop({"marks.csv": sheet(other), "outcomes.csv": results({1, 2})}, past="2019/20")
    refused = lecturer.answer(preview, {"Its first day": lecturer.term.start}, keep="")
    assert "Give an earlier first day" in words(refused)
    lecturer.answer(preview, keep="")
    assert [term.name for term in lecturer.term.earlier()][-2:] == ["2019/20", "Autumn 2018"]
    again = lecturer.keep(
        {"marks.csv": sheet(steady(2, 12)), "outcomes.csv": results({1}, 12)}, past="2019/20"
    )
    assert "Kept 2019/20 (2) as a past term" in words(again)


def test_a_downloaded_term_and_a_gradebook_do_not_count_the_same_quizzes_twice(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    before = whole_term(lecturer.term)
    lecturer.keep({"term.zip": zipped(before)})
    assert sorted(whole_term(lecturer.term).answers["score"]) == sorted(before.answers["score"])
    part = lecturer.drop({"part.csv": sheet(steady(1))})
    assert "would count as well: Quiz 1 (2)" in words(part)
    lecturer.keep({"marks (1).csv": sheet(steady(3))})
    assert [quiz.name for quiz in whole_term(lecturer.term).held] == ["Quiz 1", "Quiz 2", "Quiz 3"]


@pytest.mark.parametrize(
    "heading", ["{}", "{} (Real)", "External tool: {} (Real)", "Externes Tool: {} (Punkte)"]
)
def test_marks_that_went_to_a_gradebook_count_once_when_it_is_uploaded(checks, world, heading):
    world.open("A")
    world.sit(1, right=1)
    name = world.term.tests.first().name

    def gradebook(weeks):
        text = sheet(steady(weeks, size=6)).decode().replace("s-0", "id-")
        text = re.sub(r"Quiz \d", lambda quiz: heading.format(quiz[0].replace("Quiz 1", name)), text)
        return {"grades.csv": text.encode()}

    def quizzes():
        return [re.search(r"\w+ \d", quiz.name)[0] for quiz in whole_term(checks.term).quizzes]

    preview = checks.drop(gradebook(2))
    assert "check tests of these names count already" in words(preview)
    checks.answer(preview, keep="")
    assert quizzes() == [name, "Quiz 2"]
    preview = checks.drop(gradebook(3))
    assert "count already" not in words(preview)
    checks.answer(preview, keep="")
    assert quizzes() == [name, "Quiz 2", "Quiz 3"]


SAT, OWN, ALL_SAT = [2, 4, 6, 8, 10, 0], [9, 3, 7, 2, 8, 6], [10, 10, 10, 10, 10, 0]


def gradebook_of(columns):
    rows = [
        ("Student ID", *columns),
        *zip((f"id-00{n}" for n in range(1, 7)), *columns.values(), strict=True),
    ]
    return {"grades.csv": "\n".join(",".join(map(str, row)) for row in rows).encode()}


@pytest.fixture
def sat(world):
    """Five of the six students have sat "Week 1", with the marks of `SAT`."""
    world.open("A", "B")
    for number in range(5):
        world.sit(number, right=number + 1)


@pytest.mark.parametrize("sent", [SAT, ALL_SAT, [4, 4, 6, 8, 10, 0]])
def test_a_quiz_that_only_shares_its_name_with_a_check_test_counts(checks, sat, sent):
    preview = checks.drop(gradebook_of({"Quiz: Week 1 (Real)": OWN, "External tool: Week 1 (Real)": sent}))
    assert "count already: External tool: Week 1." in words(preview)
    assert "would count as well: Quiz: Week 1." in words(preview)
    checks.answer(preview, keep="")
    totals = whole_term(checks.term).answers.group_by("quiz").agg(pl.sum("score"))
    assert dict(totals.rows()) == {"Quiz: Week 1": sum(OWN), "Week 1": 15}


@pytest.mark.parametrize("both", [(OWN, SAT), (SAT, OWN)])
def test_of_two_canvas_columns_with_the_name_of_a_check_test_the_other_counts(checks, sat, both):
    lines = ["Student,ID,SIS User ID,Section,Week 1 (501),Week 1 (502)", "    Points Possible,,,,10,10"]
    lines += [f"Student 00{n},7{n},id-00{n},A,{a},{b}" for n, (a, b) in enumerate(zip(*both, strict=True), 1)]
    checks.keep({"grades.csv": "\n".join(lines).encode()})
    totals = whole_term(checks.term).answers.group_by("quiz").agg(pl.sum("score"))
    assert dict(totals.rows()) == {"Week 1": sum(OWN), "Week 1 (check test)": 15}


def test_a_column_that_the_teacher_calls_a_quiz_after_all_stays_one(checks, sat):
    preview = checks.drop(gradebook_of({"Quiz 1": OWN, "Week 1": SAT}))
    preview = checks.answer(preview, {"Week 1: role": "quiz"})
    assert "count already" not in words(preview)
    more = SimpleUploadedFile("more.csv", gradebook_of({"Quiz 2": OWN})["grades.csv"])
    checks.answer(checks.answer(preview, dropped=more), keep="")
    assert {"Week 1", "Week 1 (check test)", "Quiz 2"} < {quiz.name for quiz in whole_term(checks.term).held}


def test_a_preview_warns_of_marks_that_a_check_test_has_given_already(checks):
    name = checks.term.tests.first().name
    marks = sheet(steady(1)).replace(b"Quiz 1", name.encode())
    assert f"would count as well: {name}." in words(checks.drop({"marks.csv": marks}))
