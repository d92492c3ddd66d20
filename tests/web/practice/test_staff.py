"""What staff see and set of practice."""

import io
import zipfile

import pytest
from django.urls import reverse

from forewarn.web.courses import student_codes
from forewarn.web.courses.terms import start_term
from forewarn.web.practice import matching
from forewarn.web.site import worker
from tests.web.lecturer import Lecturer, words
from tests.web.practice.learning import Learner, add_sums, hold, missed_by_all


def test_the_list_a_students_page_and_the_draft_follow_practice_since_contact(world, checks):
    world.open("A", "B")
    for number in range(6):
        world.sit(number, right=min(number, 5))
    hold(world, world.test)
    unit, key = add_sums(world, "Sums"), world.students[0].pk
    test = world.add_test("Sums test", week=2, unit=unit)
    world.open("A", "B", test=test)
    hold(world, test)
    checks.post("practice-access", world.unit.pk, access="closed")
    unit.links.create(title="Carrying", url="https://example.edu/carry")
    me = Learner(world, 0, unit)

    def shown():
        status = str(checks.cases("everyone")["id-001"].row["practice"]).capitalize()
        assert status in words(checks.get("front", show="everyone")) and status in words(
            checks.get("case", key)
        )
        return status

    me.work(True)
    assert shown() == "Practising"
    draft = checks.get("case", key).context["draft"].body
    assert f"here: http://testserver{me.url}\n" in draft and "Carrying: https://example.edu/carry" in draft
    checks.post("plan", capacity=6)
    drafts = zipfile.ZipFile(io.BytesIO(checks.post("download", file="drafts").content))
    assert me.url in drafts.read("drafts.csv").decode()
    checks.mark("id-001")
    assert shown() == "Nothing since contact"
    me.open().press(recheck="").work(*[True] * 6)
    assert shown() == "Caught up on 1 of 2"
    assert "Sums Caught up 1 answer, 100% right" in words(checks.get("student", key))


def test_reteach_names_a_unit_where_practice_fails_and_a_tutor_counts_only_their_sections(world, checks):
    world.open("A", "B")
    world.sit(0, right=3)
    world.sit(1, right=1)
    hold(world, world.test)
    unit = add_sums(world, "Sums", count=3)
    missed_by_all(world, unit, week=2, length=3)
    assert "No unit stands out" in words(checks.get("reteach"))
    for number in range(5):
        me = Learner(world, number, unit)
        for _ in range(5):
            if not me.open().asked:
                me.press()
            me.answer(right=me.asked[0] != "Sums sum b")
        me.open().press(recheck="").work(False, False, False)
    said = "Of the 5 students who tried the re-check, none passed. They did worst on Sums sum b"
    assert said in words(checks.get("reteach"))
    use, *_ = Lecturer(world.tutor, world.term).get("term-practice").context["rows"][1]
    assert (use.behind, use.practised, use.tried, use.problem) == (3, 3, 3, "")


def test_a_course_without_check_tests_practises_once_its_quizzes_are_matched(world, lecturer):
    sums, chains = add_sums(world, "Sums"), add_sums(world, "Chains")
    rows = {"Quiz 1: sums": [9, 3, None], "Quiz 2": [2, 8, 5]}
    lines = [
        f"s-{n},{week},{quiz},1,{mark},10"
        for week, (quiz, marks) in enumerate(rows.items(), start=1)
        for n, mark in enumerate(marks)
        if mark is not None
    ]
    lecturer.keep({"responses.csv": "\n".join(["student,week,quiz,item,score,max_score", *lines]).encode()})
    world.codes = student_codes.issue_codes(list(lecturer.term.students.order_by("label")))

    def proposed(lecturer):
        return [
            (p.quiz.name, p.unit, p.is_confirmed) for p in lecturer.get("term-practice").context["pairings"]
        ]

    assert proposed(lecturer) == [("Quiz 1: sums", sums.pk, False), ("Quiz 2", None, False)]
    assert "Sums" not in Learner(world, 1, sums).home()
    lecturer.post("practice-matches", quiz=list(rows), unit=[sums.pk, chains.pk], was=["", ""])
    # A colleague's page was opened before that, and leaves the second quiz for later.
    lecturer.post("practice-matches", quiz=list(rows), unit=[sums.pk, ""], was=["", ""])
    homes = [Learner(world, n, sums).home() for n in range(3)]
    assert "Sums Secure Chains Shaky" in homes[0] and "Sums Shaky Chains Secure" in homes[1]
    assert "Sums Missed" in homes[2] and "No test is open" not in homes[2]
    assert Learner(world, 2, sums).press().asked
    later = Lecturer(
        world.instructor, start_term(world.course, "Next", lecturer.term.start.replace(year=2099, day=1))
    )
    later.keep({"responses.csv": b"student,week,quiz,item,score\na,2,Quiz 2,1,1\nb,2,Quiz 2,1,0\n"})
    assert proposed(later) == [("Quiz 2", chains.pk, False)]
    lecturer.undo()
    assert not lecturer.term.students.filter(topic_results__isnull=False).exists()


@pytest.mark.parametrize(
    ("title", "unit"),
    [
        ("Week 3 quiz: LIMIT", 1),
        ("Limits at infinity (resit)", 2),
        ("chain_rule", 3),
        ("Rule", None),
        ("Quiz 1", None),
    ],
)
def test_a_unit_is_proposed_only_if_its_name_fits_best(title, unit):
    assert (
        matching.named(title, {1: "Limits", 2: "Limits at infinity", 3: "The chain rule", 4: "Product rule"})
        == unit
    )


def test_a_link_must_be_a_web_address_and_can_be_renamed_or_removed(world):
    def send(**fields):
        return words(
            world.staff.post(
                reverse("unit-links", args=[world.course.pk, world.unit.pk]), fields, follow=True
            )
        )

    for url in ("javascript:alert(1)", "notes.pdf", "https://example.edu/a\nb"):
        assert "The link was not added" in send(title="Notes", url=url)
    send(title="Notes", url="https://example.edu/1")
    assert "Lecture one" in send(title="Lecture\none", url="https://example.edu/1")
    send(remove=world.unit.links.get().pk)
    assert not world.unit.links.exists()


def test_the_worker_opens_practice_though_no_member_of_staff_does_anything(world, queued):
    unit = add_sums(world, "Sums")
    world.add_test("Test", week=2, unit=unit, released=True, was_released=True)
    assert "no questions to practise just now" in Learner(world, 0, unit).says
    worker.every_minute()
    while worker.run_next():
        pass
    me = Learner(world, 0, unit)
    assert me.press().asked and "Sums Not tested" in me.home()
