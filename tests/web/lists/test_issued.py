"""Each week's list is stored when the week closes, and never changes."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from forewarn.web.bank import keys
from forewarn.web.courses import merging
from forewarn.web.lists import issued
from forewarn.web.site import worker
from tests.web.lecturer import results, sheet, steady, words
from tests.web.machine.looking import editions


def history(term):
    """Each edition in force, as its week and the ids on it."""
    labels = {str(key): label for key, label in term.students.values_list("pk", "label")}
    return [(each.week, sorted(labels[key] for key in each.reasons)) for each in issued.in_force(term)]


def keep_unseen(lecturer, marks):
    lecturer.browser.post(lecturer.drop({"marks.csv": sheet(marks)}).request["PATH_INFO"], {"keep": ""})


def test_lists_are_stored_though_nobody_looks_and_looking_changes_nothing(lecturer):
    lecturer.post("plan", capacity=2)
    for weeks in (1, 2, 3):
        keep_unseen(lecturer, steady(weeks))
    assert history(lecturer.term) == [(week, ["s-0001", "s-0002"]) for week in (1, 2, 3)]
    student = lecturer.student("s-0001")
    with CaptureQueriesContext(connection) as made:
        for page in ("front", "reteach", "trust", "lists", "export-term", "plan"):
            assert lecturer.get(page).status_code == 200
        assert lecturer.get("case", student).status_code == lecturer.get("list", 2).status_code == 200
        assert all(lecturer.post("download", file=file).content for file in ("list", "report", "drafts"))
    writes = [query["sql"] for query in made if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    assert [
        sql[:60] for sql in writes if '"cache_result"' not in sql[:30] and "django_session" not in sql
    ] == []


def test_a_change_makes_a_new_edition_and_leaves_the_old(lecturer):
    def shown(*page):
        return [(row[0]["label"], row[1]) for row in lecturer.get(*page).context["page"]]

    lecturer.post("plan", capacity=2)
    lecturer.keep({"marks.csv": sheet(steady(1))})
    first = shown("list", 1)
    lecturer.mark("s-0002")
    lecturer.post("plan", message="Subject: Hello\n\nHello")
    lecturer.keep({"marks.csv": sheet(steady(1) | {"s-0001": [10]})})
    assert history(lecturer.term) == [(1, ["s-0001", "s-0002"]), (1, ["s-0002", "s-0003"])]
    assert shown("list", 1) == first != shown("edition", 1, 2)
    assert lecturer.url("edition", 1, 2) in lecturer.get("lists").text
    assert lecturer.get("edition", 1, 3).status_code == lecturer.get("edition", 1, 0).status_code == 404


def test_new_and_off_compare_with_the_last_issued_list(lecturer):
    lecturer.post("plan", capacity=2)
    lecturer.keep({"marks.csv": sheet(steady(2) | {"s-0003": [0, 0], "s-0001": [0, 3]})})
    first = lecturer.cases("everyone")
    assert not [case for case in first.values() if case.is_new or case.row["change"] is not None]
    assert not lecturer.cases("off")
    assert set(lecturer.cases()) == {"s-0002", "s-0003"}

    # The corrected marks would have given other lists in weeks 2 and 3, but nobody was shown those.
    lecturer.keep({"marks.csv": sheet(steady(4))})
    cases = lecturer.cases()
    assert {student: case.is_new for student, case in cases.items()} == {"s-0001": True, "s-0002": False}
    assert list(lecturer.cases("off")) == ["s-0003"]
    now, before = cases["s-0001"].row, first["s-0001"].row
    assert now["change"] == pytest.approx(now["risk"] - before["risk"])
    assert "1 is new since week 2" in words(lecturer.get("front"))


@pytest.mark.parametrize("wrong_weeks", [2, 6])
def test_undo_withdraws_what_the_upload_brought_and_restore_returns_it(lecturer, wrong_weeks):
    lecturer.post("plan", capacity=2)
    lecturer.keep({"marks.csv": sheet(steady(1))})
    lecturer.keep({"marks.csv": sheet(steady(2))})
    before = editions(issued.in_force(lecturer.term))
    lecturer.keep({"marks.csv": sheet(steady(wrong_weeks) | {"s-0009": [0] * wrong_weeks})})
    lecturer.post("plan", capacity=3)
    lecturer.post("plan", capacity=2)
    wrong = editions(issued.in_force(lecturer.term))
    assert len(wrong) == 5
    lecturer.undo()
    assert editions(issued.in_force(lecturer.term)) == before
    lecturer.undo("restore")
    assert editions(issued.in_force(lecturer.term)) == wrong
    lecturer.undo()
    lecturer.keep({"marks.csv": sheet(steady(6))})
    assert history(lecturer.term) == [(week, ["s-0001", "s-0002"]) for week in (1, 2, 6)]


def test_an_undo_that_is_taken_back_leaves_no_edition(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.post("plan", capacity=2)
    before = editions(issued.in_force(lecturer.term))
    lecturer.undo()
    assert history(lecturer.term)[-1] == (1, ["s-0001", "s-0002"])
    lecturer.undo("restore")
    assert editions(issued.in_force(lecturer.term)) == before


def test_restoring_an_upload_returns_its_students_to_their_lists_with_their_corrections(lecturer):
    lecturer.post("plan", capacity=2)
    lecturer.keep({"marks.csv": sheet(steady(1))})
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.post("student", lecturer.student("s-0001"), section="C", details="")
    for action in ("undo", "restore"):
        for upload in lecturer.term.uploads.all():
            lecturer.undo(action, upload)
        assert lecturer.term.students.count() == (action == "restore") * 20
        assert len(history(lecturer.term)) == (action == "restore") * 2
    assert history(lecturer.term) == [(week, ["s-0001", "s-0002"]) for week in (1, 2)]
    assert lecturer.cases()["s-0001"].row["section"] == "C"


def test_a_list_that_stays_keeps_a_student_whose_upload_is_undone(lecturer):
    lecturer.post("plan", capacity=1)
    for marks in (steady(1), steady(2) | {"s-0099": [0, 0.1]}, steady(3)):
        lecturer.keep({"marks.csv": sheet(marks)})
    lecturer.undo(upload=lecturer.term.uploads.all()[1])
    assert [row[0]["label"] for row in lecturer.get("list", 2).context["page"]] == ["s-0099"]
    assert "s-0099" not in lecturer.cases("everyone")


def test_tidying_up_or_an_older_download_loses_no_list(lecturer):
    for weeks in (1, 2, 3, 4):
        lecturer.keep({"marks.csv": sheet(steady(weeks))})
    before = history(lecturer.term)
    lecturer.undo(upload=lecturer.term.uploads.all()[1])
    assert history(lecturer.term) == before
    lecturer.keep({"marks.csv": sheet(steady(1) | {"s-0009": [0]})})
    lecturer.undo()
    assert history(lecturer.term) == before


def test_time_alone_closes_a_week_and_a_later_section_makes_one_more_edition(world, checks, wait):
    def sit(section, marks):
        world.open(section)
        for number, right in marks.items():
            world.sit(number, right)
            worker.every_minute()
        during = world.term.lists.count()
        wait(minutes=30)
        worker.every_minute()
        return during, world.term.lists.count()

    assert sit("A", {0: 1, 1: 3, 2: 5}) == (0, 1)
    assert sit("B", {3: 0, 4: 4, 5: 5}) == (1, 2)
    stored = list(world.term.lists.values())
    assert stored[1]["risks"] == {str(c.row["id"]): c.row["risk"] for c in checks.cases("everyone").values()}
    keys.correct_key(world.unit.questions.first().wording, [1], voided=False)
    worker.every_minute()
    assert list(world.term.lists.values())[:-1] == stored


def test_nothing_is_analysed_unasked_while_students_are_at_work(world, wait):
    world.open("A")
    world.phone(0).start()
    world.term.results.all().delete()
    worker.every_minute()
    assert not world.term.results.exists()
    wait(minutes=30)
    worker.every_minute()
    assert world.term.lists.count() == 1


def test_a_merged_student_keeps_their_place(lecturer):
    lecturer.post("plan", capacity=2)
    lecturer.keep({"marks.csv": sheet(steady(1))})
    merging.merge(lecturer.term.students.create(label="new"), lecturer.term.students.get(label="s-0001"))
    assert history(lecturer.term) == [(1, ["new", "s-0002"])]


def test_results_score_the_lists_and_the_term_becomes_history(lecturer):
    lecturer.post("plan", capacity=4)
    lecturer.keep({"marks.csv": sheet(steady(2))})
    assert lecturer.post("roll-over", name="Next").status_code == 400
    lecturer.keep({"marks.csv": sheet(steady(5)), "outcomes.csv": results({1, 2, 3, 9, 12}, size=19)})
    ((shown, _, score),) = lecturer.get("lists").context["rows"]
    assert (shown.week, score.listed, score.caught, score.failed, score.known) == (2, 4, 3, 5, 19)
    assert (score.precision, score.recall, score.rate_elsewhere) == (3 / 4, 3 / 5, 2 / 15)
    assert 0 <= score.range[0] <= round(score.expected) <= score.range[1] <= 4
    assert "cannot show whether contact helped" in words(lecturer.get("lists"))

    lecturer.browser.post(
        lecturer.post("roll-over").request["PATH_INFO"], {"name": "Next", "start": "2099-09-01"}
    )
    lecturer.term = lecturer.term.course.terms.get(name="Next")
    lecturer.keep({"marks.csv": sheet(steady(2)).replace(b"s-0", b"t-0")})
    assert len(lecturer.cases()) == 4
    assert "Learned from Autumn" in words(lecturer.get("trust"))


@pytest.mark.parametrize("sign", ["some have passed", "the term is long past", "all marks came at once"])
def test_a_list_made_after_the_exam_is_not_scored(lecturer, wait, sign):
    marks = {"marks.csv": sheet(steady(5))}
    if sign == "some have passed":
        marks["outcomes.csv"] = results({1}, size=4)
    elif sign == "the term is long past":
        wait(weeks=21)
        lecturer.browser.force_login(lecturer.term.course.staff.get(role="instructor").user)
    else:
        lecturer.term.weeks = 5
        lecturer.term.save()
    lecturer.keep(marks)
    lecturer.keep({"exam.csv": results({1, 2, 9})}, "outcomes")
    page = words(lecturer.get("lists"))
    assert "Week 5" in page and "Not scored" in page and " of 3" not in page
