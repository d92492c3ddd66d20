"""Recognising, adding and merging students."""

import pytest
from django.urls import reverse

from forewarn.web.courses.enrolment import Entry, enrol, find
from tests.web.lecturer import sheet, steady, words
from tests.web.world import browser_of


@pytest.fixture
def term(world):
    known = [Entry("41001", ["ab12"], {"email": "ann@example.edu"}), Entry("007"), Entry("7")]
    enrol(world.other_term, known, source="first")
    return world.other_term


@pytest.mark.parametrize("typed", ["41001", "0041001", "41001.0", "AB12", "Ann@Example.edu"])
def test_a_student_is_found_by_any_id_or_spelling(term, typed):
    assert find(term, typed).label == "41001"
    assert not enrol(term, [Entry(typed)]).added


def test_a_spelling_or_email_that_fits_two_people_matches_nobody(term):
    assert [find(term, typed) and find(term, typed).label for typed in ("7", "007", "07")] == [
        "7",
        "007",
        None,
    ]
    office = {"email": "ann@example.edu"}
    assert len(enrol(term, [Entry("new-1", details=office), Entry("new-2", details=office)]).added) == 2


def test_two_rows_of_one_list_stay_two_students(term):
    enrol(term, [Entry("ab12"), Entry("41001")])
    assert (find(term, "ab12").label, find(term, "41001").outside_ids.count()) == ("ab12", 0)


def test_a_new_id_is_recorded_once_with_its_source(term):
    for source in ("second", "third"):
        enrol(term, [Entry("m-9", details={"email": "ann@example.edu"})], source)
    assert dict(find(term, "m-9").outside_ids.values_list("value", "source")) == {
        "ab12": "first",
        "m-9": "second",
    }


def test_the_parts_of_a_name_last_as_long_as_the_name(world):
    row = {"student": "id-001", "name": "Wu Li", "first_name": "Li", "last_name": "Wu", "section": None}
    (student,) = enrol(world.term, [Entry.of_row(row)]).changed
    page = world.url("student", student.pk)
    world.staff.post(page, {"details": "", "name": "Wu Li", "section": "B"})
    student.refresh_from_db()
    assert (student.first_name, student.last_name, student.section) == ("Li", "Wu", "B")
    world.staff.post(page, {"details": "", "name": "Wu Lin", "section": "B"})
    student.refresh_from_db()
    assert (student.name, student.first_name) == ("Wu Lin", "")


def test_an_older_page_changes_only_what_its_user_changed(world):
    page = world.url("student", world.students[0].pk)
    assert 'name="initial-section" value="A"' in world.staff.get(page).text
    shown = {
        "details": "",
        "name": "Student 001",
        "section": "A",
        "initial-section": "A",
        "initial-left_week": "",
    }
    world.staff.post(page, shown | {"section": "B"})
    world.staff.post(page, shown | {"left_week": 4})
    assert world.term.students.values_list("section", "left_week").get(label="id-001") == ("B", 4)


def merge(world, kept, typed):
    return world.staff.post(f"{world.url('merge', kept.pk)}?id={typed}", follow=True).text


def test_a_merge_keeps_notes_attempts_and_ids(world):
    kept, duplicate = world.students[:2]
    second = world.add_test("Week 2", week=2)
    world.open("A")
    world.sit(1, right=2)
    world.sit(0, right=5)
    world.open("A", test=second)
    world.sit(1, right=3, test=second)
    for student in (kept, duplicate):
        world.staff.post(
            world.url("follow-up", student.pk), {"state": "contacted", "owner": "", "note": student.label}
        )
    world.term.students.filter(pk=duplicate.pk).update(extra_time=25, email="two@example.edu")
    assert (
        "Both records have sat Week 1, so"
        in world.staff.get(world.url("merge", kept.pk), {"id": "ID-002"}).text
    )
    assert world.term.students.count() == 6

    page = merge(world, kept, "id-002")
    assert all(words in page for words in ("2 of 5", "3 of 5", "two@example.edu", "also id-002"))
    assert sorted(kept.notes.values_list("text", flat=True)) == ["id-001", "id-002"]
    assert (world.term.students.count(), find(world.term, "id-002").extra_time) == (5, 25)
    assert enrol(world.term, [Entry("id-001"), Entry("id-002")]).students == [kept, kept]
    assert world.phone(0).get(reverse("home")).status_code == 200


def test_a_merge_is_refused_during_a_test_or_without_a_second_record(world):
    world.open("A")
    world.phone(1).start()
    assert "taking a test" in merge(world, world.students[0], "id-002")
    assert "No other student" in merge(world, world.students[0], "id-001")
    assert "No other student" in merge(world, world.students[0], "%00")
    assert world.term.students.count() == 6


def test_a_merge_joins_uploaded_marks_and_keeps_a_place_on_an_issued_list(world, lecturer):
    """The weakest student's id changes after week 2."""
    marks = steady(3)
    renamed = {"x-9001": ["", "", marks["s-0001"].pop()]}
    marks["s-0001"].append("")
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.mark("s-0001", note="Met on Monday")
    lecturer.keep({"marks.csv": sheet(marks | renamed)})
    kept = lecturer.student("x-9001")
    lecturer.browser.post(f"{lecturer.url('merge', kept)}?id=s-0001")
    assert "Student 9001" in words(lecturer.get("list", 2))
    assert "Met on Monday" in words(lecturer.get("case", kept))
    merged = {case.row["id"]: case.row["risk"] for case in lecturer.cases("everyone").values()}
    lecturer.term = world.other_term
    lecturer.browser = browser_of(world.outsider)
    world.other_course.terms.update(weeks=14)
    lecturer.keep({"marks.csv": sheet(steady(3))})
    assert len(merged) == 20
    assert merged[kept] == pytest.approx(lecturer.cases("everyone")["s-0001"].row["risk"], abs=0.002)
