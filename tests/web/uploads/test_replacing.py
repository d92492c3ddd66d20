"""Which file replaces which, and what Undo gives back."""

import random
import re
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from forewarn.web.courses import merging
from forewarn.web.courses.models import OutsideId
from forewarn.web.uploads.sources import Sources
from forewarn.web.uploads.terms import whole_term
from tests.web.desk import results, sheet, steady, words, zipped

LAST_YEAR = sheet(steady(5, size=24)).replace(b"s-0", b"t-9").replace(b"Student 0", b"Student 9")


def state(desk):
    ids = OutsideId.objects.filter(student__term=desk.term).values_list("student", "value")
    students = {tuple(map(str, row)) for row in desk.term.students.values_list()}
    return whole_term(desk.term), students, set(ids), Sources.of(desk.term).settings


def test_a_moved_or_removed_student_goes_with_the_older_gradebook(desk):
    desk.keep({"October.csv": sheet(steady(2))})
    newer = sheet({key: marks for key, marks in steady(3).items() if key != "s-0004"})
    preview = desk.drop({"November.csv": newer.replace(b"Student 0001,A", b"Student 0001,B")})
    assert "off the list: Student 0004" in words(preview)
    desk.answer(preview, keep="")
    roster = whole_term(desk.term).roster
    assert (roster.height, roster.filter(student="s-0001")["section"].item()) == (19, "B")
    assert [file.name for file in Sources.of(desk.term).current.values()] == ["November.csv"]


@pytest.mark.parametrize(
    ("name", "said"), [("marks.csv", "replace the class"), ("old.csv", "add another class")]
)
def test_last_years_gradebook_is_warned_of_and_undone_whole(desk, name, said):
    desk.keep({"marks.csv": sheet(steady(2))})
    before = state(desk)
    preview = desk.drop({name: LAST_YEAR})
    assert said in words(preview)
    desk.answer(preview, keep="")
    desk.post("download", file="list")
    desk.undo()
    assert state(desk) == before


@pytest.mark.parametrize("bad", [LAST_YEAR, sheet(steady(2) | {"s-0001": [9, 9]})], ids=["class", "mark"])
@pytest.mark.parametrize("name", ["marks.csv", "a copy.csv"])
def test_the_good_file_again_counts_in_place_of_the_bad_one(desk, bad, name):
    desk.keep({"marks.csv": sheet(steady(2))})
    before = whole_term(desk.term)
    desk.keep({"marks.csv": bad})
    desk.keep({name: sheet(steady(2))})
    after = whole_term(desk.term)
    assert (after.answers.rows(), after.roster.rows()) == (before.answers.rows(), before.roster.rows())
    assert after.quizzes == before.quizzes


def test_undo_names_the_notes_that_stay(desk):
    desk.keep({"marks.csv": sheet(steady(2))})
    desk.mark("s-0001", note="Before")
    desk.keep({"marks.csv": LAST_YEAR})
    desk.mark("t-9002", note="After")
    assert "stay, for Student 9002." in words(desk.undo())
    assert desk.term.students.count() == 21
    assert whole_term(desk.term).roster.height == 20


@pytest.mark.parametrize("seed", range(3))
def test_each_undo_gives_back_the_state_before_whatever_staff_had_corrected(desk, seed):
    chance = random.Random(seed)
    for weeks in range(1, 5):
        marks = {key: row for key, row in steady(weeks, 24).items() if chance.random() < 0.93}
        moved = sheet(marks).replace(b"1,A", b"1,%d" % chance.randrange(3))
        before = state(desk)
        desk.keep({chance.choice(["marks.csv", f"week {weeks} marks.csv"]): moved})
        after = whole_term(desk.term)
        desk.undo()
        assert state(desk) == before
        desk.undo("restore")
        assert whole_term(desk.term) == after
        desk.term.students.filter(label="s-0001").update(section=f"by staff in week {weeks}")


def test_what_a_middle_upload_replaced_stays_replaced(desk):
    for weeks in (1, 2, 3):
        desk.keep({f"marks ({weeks}).csv": sheet(steady(weeks))})
    desk.undo(upload=desk.term.uploads.all()[1])
    assert [file.name for file in Sources.of(desk.term).current.values()] == ["marks (3).csv"]


def test_a_restored_class_list_gives_way_to_a_later_one(desk):
    desk.keep({"first.csv": b"student,section\ns-1,A\ns-2,A"}, "roster")
    first = desk.term.uploads.get()
    desk.undo()
    desk.keep({"second.tsv": b"student\tsection\ns-1\tB\ns-2\tB"}, "roster")
    desk.undo("restore", first)
    assert whole_term(desk.term).roster["section"].to_list() == ["B", "B"]


def test_results_add_up_by_section_and_a_correction_replaces(desk):
    desk.keep({"marks.csv": sheet(steady(2))})
    heading, *rows = results({1, 20}).split(b"\n")
    desk.keep({"results.csv": b"\n".join([heading, *rows[:10]])}, "outcomes")
    desk.keep({"results.csv": b"\n".join([heading, *rows[10:]])}, "outcomes")
    assert whole_term(desk.term).outcomes["passed"].sum() == 18
    desk.keep({"corrected.csv": results({1, 2, 3})}, "outcomes")
    assert whole_term(desk.term).outcomes["passed"].sum() == 17


def test_a_colleagues_upload_in_between_is_shown_before_it_is_replaced(desk):
    preview = desk.drop({"marks.csv": sheet(steady(2))})
    desk.keep({"marks.csv": sheet(steady(3))})
    again = words(desk.answer(preview, keep=""))
    assert "It is not kept yet" in again
    assert "no longer count: Quiz 3" in again


def test_past_terms_go_by_their_first_day_and_a_correction_replaces_its_term(desk):
    other = {key: marks[::-1] for key, marks in steady(3).items()}
    for year, marks in ((2024, steady(3)), (2025, other)):
        preview = desk.drop({"marks.csv": sheet(marks), "outcomes.csv": results({1, 2})}, past=str(year))
        desk.answer(preview, {"Its first day": date(year, 9, 1)}, keep="")
    corrected = {"new.csv": sheet(steady(3) | {"s-0005": [1, 1, 1]}), "outcomes.csv": results({1, 2, 5})}
    assert "a correction of 2024" in words(desk.keep(corrected, past="Last year"))
    first, second = desk.term.course.terms.filter(plan__finished=True).reverse()
    assert (first.name, second.name) == ("2024", "2025")
    assert whole_term(first).outcomes["passed"].sum() == 17
    desk.keep({"marks.csv": LAST_YEAR})
    assert "whom to talk to" in words(desk.get("front"))


def test_merged_records_share_their_marks(desk):
    desk.keep({"one.csv": sheet(steady(1)), "two.csv": sheet(steady(1), [2]).replace(b"s-0003", b"x-0003")})
    merging.merge(*desk.term.students.filter(label__endswith="-0003").order_by("label"))
    term = whole_term(desk.term)
    assert term.answers.filter(student="s-0003")["score"].to_list() == [1.5, 1.5]
    assert term.roster.height == 20


def test_both_ways_to_give_a_class_list_leave_out_who_has_withdrawn(world, desk):
    listed = b"student,status\ns-0001,withdrawn\n" + b"".join(b"s-%04d,active\n" % n for n in range(2, 21))
    desk.keep({"class.csv": listed}, "roster")
    other = type(desk)(world.instructor, world.course.terms.create(name="Other"))
    other.post("upload-roster", file=SimpleUploadedFile("class.csv", listed))
    assert [each.term.students.get(left_week=1).label for each in (desk, other)] == ["s-0001"] * 2


def test_a_past_term_is_dated_by_its_name_and_must_come_before_the_term(desk):
    other = {key: marks[::-1] for key, marks in steady(3).items()}
    desk.keep({"marks.csv": sheet(steady(3)), "outcomes.csv": results({1, 2})}, past="Autumn 2018")
    preview = desk.drop({"marks.csv": sheet(other), "outcomes.csv": results({1, 2})}, past="2019/20")
    refused = desk.answer(preview, {"Its first day": desk.term.start}, keep="")
    assert "Give an earlier first day" in words(refused)
    desk.answer(preview, keep="")
    assert [term.name for term in desk.term.earlier()][-2:] == ["2019/20", "Autumn 2018"]
    again = desk.keep({"marks.csv": sheet(steady(2, 12)), "outcomes.csv": results({1}, 12)}, past="2019/20")
    assert "Kept 2019/20 (2) as a past term" in words(again)


def test_a_downloaded_term_and_a_gradebook_do_not_count_the_same_quizzes_twice(desk):
    desk.keep({"marks.csv": sheet(steady(2))})
    before = whole_term(desk.term)
    desk.keep({"term.zip": zipped(before)})
    assert sorted(whole_term(desk.term).answers["score"]) == sorted(before.answers["score"])
    part = desk.drop({"part.csv": sheet(steady(1))})
    assert "would count as well: Quiz 1 (2)" in words(part)
    desk.keep({"marks (1).csv": sheet(steady(3))})
    assert [quiz.name for quiz in whole_term(desk.term).held] == ["Quiz 1", "Quiz 2", "Quiz 3"]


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
    assert "whose marks count already. Leave out" in words(preview)
    checks.answer(preview, keep="")
    assert quizzes() == [name, "Quiz 2"]
    preview = checks.drop(gradebook(3))
    assert "count already" not in words(preview)
    checks.answer(preview, keep="")
    assert quizzes() == [name, "Quiz 2", "Quiz 3"]


def test_a_preview_warns_of_marks_that_a_check_test_has_given_already(checks):
    name = checks.term.tests.first().name
    marks = sheet(steady(1)).replace(b"Quiz 1", name.encode())
    assert f"would count as well: {name}." in words(checks.drop({"marks.csv": marks}))
