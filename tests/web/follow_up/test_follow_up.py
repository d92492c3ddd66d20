import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.web.courses.models import Plan
from forewarn.web.follow_up.groups import Group, cases
from forewarn.web.follow_up.models import ContactState, FollowUp, Note
from tests.web.lecturer import results, sheet, steady, words


def row(number, risk, flagged=True, earlier=None):
    facts = {"was_flagged": False, "check_enrolment": False, "earlier": earlier or {}}
    return {"id": number, "risk": risk, "flagged": flagged, **facts}


def group(risk, contacted_at, week=5, **more):
    contacted = FollowUp(state=ContactState.CONTACTED, week=3, risk=contacted_at)
    (case,) = cases([row(1, risk, **more)], week, {1: contacted}, None)
    assert not case.is_new
    return case.group


def test_who_comes_back():
    assert group(0.59, contacted_at=0.5) == Group.CONTACTED
    assert group(0.60, contacted_at=0.5) == Group.TO_CONTACT
    assert group(0.96, contacted_at=0.92) == Group.TO_CONTACT
    assert group(0.9, contacted_at=0.5, week=3) == Group.CONTACTED
    assert group(0.3, contacted_at=0.1, flagged=False) == Group.CONTACTED
    assert group(0.5, contacted_at=0.5, earlier={4: 0.2}) == Group.TO_CONTACT
    assert group(0.5, contacted_at=0.5, earlier={2: 0.2}) == Group.CONTACTED


@given(st.lists(st.sampled_from([None, 4, 5]), min_size=1, max_size=30), st.integers(1, 12))
def test_the_week_holds_as_many_as_staff_can_see_and_contact_adds_nobody(contacted_in, capacity):
    rows = [row(n, 1 - n / 40, flagged=n < capacity) for n in range(len(contacted_in))]
    follow_ups = {
        n: FollowUp(state=ContactState.CONTACTED, week=week, risk=1)
        for n, week in enumerate(contacted_in)
        if week == 4
    }

    def offered():
        found = cases(rows, 5, follow_ups, capacity)
        return [case.row["id"] for case in found if case.group in (Group.TO_CONTACT, Group.NEXT_IN_LINE)]

    waiting = offered()
    assert waiting == [n for n, week in enumerate(contacted_in) if week != 4][:capacity]
    done = [n for n in waiting if contacted_in[n] == 5]
    follow_ups |= {n: FollowUp(state=ContactState.CONTACTED, week=5, risk=1) for n in done}
    assert offered() == [n for n in waiting if n not in done]


def test_a_student_through_the_weeks(world, lecturer, tutor):
    lecturer.post("plan", capacity=3)
    marks = steady(2)
    lecturer.keep({"marks.csv": sheet(marks)})
    assert [str(case.owner) for case in lecturer.cases().values()] == [
        f"tutor-{s}@example.edu" for s in "aba"
    ]
    tutor.mark("s-0003", note="Met in the lab", owner=world.instructor.pk)
    assert list(lecturer.cases()) == ["s-0001", "s-0002"]
    assert list(lecturer.cases("contacted", mine="on")) == ["s-0003"]

    lecturer.keep({"marks.csv": sheet(steady(3))})
    assert {s: case.group for s, case in lecturer.cases().items()} == {
        "s-0001": Group.TO_CONTACT,
        "s-0002": Group.TO_CONTACT,
        "s-0004": Group.NEXT_IN_LINE,
    }
    lecturer.keep({"marks.csv": sheet(steady(6) | {"s-0003": [*steady(3)["s-0003"], "", "", ""]})})
    assert lecturer.cases()["s-0003"].is_back
    tutor.mark("s-0003")
    assert "s-0003" in lecturer.cases("contacted")
    page = words(tutor.get("case", lecturer.student("s-0003")))
    assert "week 6 Contacted" in page
    assert "tutor-a@example.edu · week 2 Contacted Met in the lab" in page


def test_only_someone_who_may_see_a_student_can_own_them(world, lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    for member in (world.other_tutor, world.outsider):
        assert lecturer.mark("s-0001", owner=member.pk).status_code == 400
    assert not FollowUp.objects.exists()


def as_shown(page):
    """What a page's form sends if it is saved untouched."""
    shown = {field.name: "" if field.value() is None else field.value() for field in page.context["form"]}
    assert all(f'name="initial-{name}"' in page.text for name in shown)
    return shown | {f"initial-{name}": value for name, value in shown.items()}


def test_an_older_page_changes_only_what_its_user_changed(world, lecturer, tutor):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    student = lecturer.student("s-0001")
    older = as_shown(tutor.get("case", student))
    lecturer.mark("s-0001", "resolved", owner=world.instructor.pk)
    tutor.post("follow-up", student, **older | {"note": "Rang, no answer"})
    assert "was already resolved" in words(tutor.post("follow-up", student, **{"from-list": ""}))
    case = lecturer.cases("resolved")["s-0001"]
    assert case.owner == world.instructor
    assert list(case.follow_up.student.notes.values_list("state", "text")) == [
        ("", "Rang, no answer"),
        ("resolved", ""),
    ]
    tutor.post("follow-up", student, **as_shown(tutor.get("case", student)) | {"owner": ""})
    assert lecturer.cases("resolved")["s-0001"].owner == world.tutor

    older = as_shown(lecturer.get("plan"))
    lecturer.post("plan", capacity=7)
    lecturer.post("plan", **older | {"expected_failures": 30})
    plan = Plan.of(lecturer.term)
    assert (plan.capacity, plan.expected_failures, plan.message) == (7, 30, "")


def test_authors_alone_correct_their_notes(lecturer, tutor):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    student = lecturer.student("s-0001")
    tutor.mark("s-0001", note="Met on Mnoday")
    tutor.mark("s-0001", note="Meant for someone else")
    stray, met = Note.objects.values_list("pk", flat=True)
    assert "Correct or remove" not in words(lecturer.get("case", student))
    assert lecturer.post("note", student, met, text="Other words").status_code == 404
    assert tutor.post("note", student, met, text="x" * 5001).status_code == 400
    tutor.post("note", student, stray, text="Meant for someone else", remove="")
    page = words(tutor.post("note", student, met, text="Met on Monday"))
    assert "Met on Monday" in page and "· corrected" in page and "someone else" not in page
    tutor.post("note", student, met, remove="")
    assert list(Note.objects.values_list("state", "text")) == [("contacted", "")]


def test_an_instructor_can_remove_a_tutors_note_but_not_the_other_way_round(lecturer, tutor):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    student = lecturer.student("s-0001")
    tutor.mark("s-0001", note="Copies from Student 0002")
    lecturer.mark("s-0001", note="Spoke to them")
    ours, theirs = Note.objects.values_list("pk", flat=True)
    assert tutor.post("note", student, ours, remove="").status_code == 404
    assert "Copies from" not in words(lecturer.post("note", student, theirs, remove=""))


def test_a_note_that_cannot_be_saved_is_not_lost(world, lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    assert "A long story" in lecturer.mark("s-0001", owner=world.outsider.pk, note="A long story").text


@pytest.mark.parametrize("how", ["finished", "results"])
def test_a_term_that_is_over_offers_nobody(lecturer, how):
    lecturer.post("plan", capacity=4)
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.mark("s-0002")
    if how == "finished":
        lecturer.post("plan", finished="on")
    else:
        lecturer.keep({"exam.csv": results({1, 2})}, "outcomes")
    lecturer.keep({"marks.csv": sheet(steady(3))})
    page, student = words(lecturer.get("front", show="to-contact")), lecturer.student("s-0001")
    assert "the term is over" in page and "Everyone 20 Contacted 1" in page
    assert not [
        text for text in ("To contact", "Mark contacted", "Draft", "drafts", "would fail") if text in page
    ]
    assert "Message draft" not in words(lecturer.get("case", student))
    assert lecturer.get("draft", student).request["PATH_INFO"] == lecturer.url("front")
    assert lecturer.table()["follow_up"].drop_nulls().to_list() == ["Contacted"]
    assert [each.week for each in lecturer.term.lists.all()] == [2]
