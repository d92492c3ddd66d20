"""A student's topics, practice and re-checks."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from forewarn.web.bank import editing, keys
from forewarn.web.bank.models import Wording
from forewarn.web.checks import sittings
from forewarn.web.courses import merging
from forewarn.web.lms.lti.models import Platform
from forewarn.web.practice import progress, results, topics
from forewarn.web.practice.models import Exercise, Recheck
from forewarn.web.practice.queries import Together, history
from forewarn.web.practice.queries import tested as asked_in_tests
from tests.web.practice.learning import Learner, add_sums, hold, missed_by_all, sum_of, words


@pytest.fixture
def unit(world):
    unit = add_sums(world, "Sums")
    missed_by_all(world, unit, week=2)
    return unit


@pytest.fixture
def me(world, unit):
    return Learner(world, 0, unit)


def wording_of(asked):
    return Wording.objects.get(question__title=asked[0], current=True)


def test_the_home_shows_each_topic_and_one_step_but_no_result_before_it_is_out(world):
    world.open("A")
    phones = [world.sit(0, right=4), world.sit(1, right=3), world.phone(2), world.phone(3)]

    def homes():
        return [words(phone.get(reverse("home")).text) for phone in phones]

    hold(world, world.test, release=False)
    strong, weak, absent, yet_to_sit = homes()
    assert all("Limits Practice is not open. Results to come" in page for page in (strong, weak))
    assert "Limits Practice is not open. Missed" in absent and "Limits" not in yet_to_sit
    hold(world, world.test)
    strong, weak, absent, _ = homes()
    assert "Limits Secure" in strong and "Keep Limits fresh" in strong
    assert "Limits Shaky" in weak and "Work through a few questions on Limits" in weak
    assert "Catch up on Limits , which you missed" in absent and "Your teachers can see" in absent
    hold(world, world.test, release=False)
    assert "Limits Results to come" in homes()[1]


def test_results_follow_the_topics_and_hide_worked_answers_during_a_recheck(world):
    world.open("A")
    phones = [world.sit(0, right=4), world.sit(1, right=3)]
    hold(world, world.test)

    def shown(phone, *name):
        return words(phone.get(reverse(name[0], args=name[1:])).text)

    assert ["to go over" in shown(phone, "my-results") for phone in phones] == [False, True]
    recheck = Recheck.objects.create(student=world.students[1], unit=world.unit, bar=6)
    assert ["Your answer" in shown(phone, "attempt", world.test.pk) for phone in phones] == [True, False]
    recheck.outcome = "passed"
    recheck.save()
    assert "Your answer" in shown(phones[1], "attempt", world.test.pk)
    assert "to go over" not in shown(phones[1], "my-results")
    together = topics.topics_of_each(world.term.pk, [student.pk for student in world.students])
    assert together == {student.pk: topics.topics_of(student) for student in world.students}


@pytest.mark.parametrize("way", ["mail", "platform"])
def test_a_student_with_no_code_gets_a_next_step_if_they_can_sign_in(world, unit, request, way):
    def step():
        student = world.term.students.get(pk=world.students[0].pk)
        return progress.for_messages(world.term, [student], "https://here/")[student.pk]["next_step"]

    world.term.students.update(code_hash="", email="someone@example.edu")
    assert not step()
    if way == "mail":
        request.getfixturevalue("smtp")
    else:
        world.term.lti_links.create(platform=Platform.objects.create(), context="course")
    assert step() == "https://here" + reverse("practise", args=[unit.pk])


def test_next_steps_take_no_more_queries_for_more_students_and_match_each_home(world, me, unit):
    def steps(students):
        with CaptureQueriesContext(connection) as queries:
            return progress.for_messages(world.term, students, "https://here/"), len(queries)

    me.press().work(True, False, True)
    students = list(world.term.students.all())
    assert len(students) > 3 and steps(students)[1] == steps(students[:1])[1]
    together = Together([student.pk for student in students])
    for student in students:
        assert together.history(student.pk, unit.pk) == history(student.pk, unit.pk)
        assert sorted(together.tested(student.pk, unit.pk)) == sorted(asked_in_tests(student.pk, unit.pk))
    assert together.history(world.students[0].pk, unit.pk)


def test_a_home_with_an_open_test_reads_nothing_of_practice(world, me):
    world.open("A")
    with CaptureQueriesContext(connection) as queries:
        assert "Your topics, and practice" in me.home()
    assert not any("practice_" in query["sql"] for query in queries)
    me.phone.start()
    assert "Practice waits until you have finished your test" in me.open().says
    assert not me.press().asked and not Exercise.objects.exists()


def test_the_mark_and_the_worked_answer_come_at_once_and_a_miss_brings_another_variant(me, unit):
    unit.links.create(title="Carrying <b>", url="https://example.edu/carry")
    assert "Carry nothing" not in me.press().page
    name, number = me.asked
    assert "Not quite" in me.answer(right=False).says
    assert f"Carry nothing, to get {number + 100}" in me.says and "Carrying &lt;b&gt;" in me.page
    again = me.open().asked
    assert again[0] == name and again[1] != number
    assert "Right" in me.answer().says and me.open().asked[0] != name
    assert "Here is how it goes" in me.press(skip="").says
    asked = me.work(*[True] * 30)
    assert len(set(asked)) == 30


def test_a_blank_or_unreadable_answer_can_be_mended(me):
    asked = me.press().asked
    assert "Give an answer" in me.press(answer="").says
    assert "cannot be marked" in me.press(answer="2+(\0").says and 'value="2+("' in me.page
    assert me.asked == asked and "Right" in me.answer().says
    assert Exercise.objects.exclude(credit=None).count() == 1


def test_a_lost_reply_and_a_second_tab_count_one_answer(world, me, unit):
    asked = me.press().asked
    other, lost = Learner(world, 0, unit), Learner(world, 0, unit)
    assert other.asked == asked == other.press(exercise=[]).asked
    first = me.answer(right=False).says
    assert lost.answer(right=False).says == first
    assert "your first answer stands" in other.answer().says and "Not quite" in other.says
    assert list(Exercise.objects.order_by("pk").values_list("credit", flat=True)) == [0, None]


def test_a_classmate_cannot_see_or_answer_an_exercise(world, me, unit):
    me.work(False)
    done, waiting = Exercise.objects.order_by("pk")
    other = Learner(world, 1, unit)
    assert "Carry nothing" not in other.phone.get(other.url, {"after": done.pk}).text
    assert "no longer open" in other.press(exercise=waiting.pk, answer=1).says
    assert "Carry nothing" not in me.phone.get(me.url, {"after": waiting.pk}).text
    assert other.phone.post(other.url, {"student": world.students[0].pk}).url == reverse("practice")
    assert Exercise.objects.get(pk=waiting.pk).credit is None
    for odd in ({"after": "9" * 30}, {"after": "²"}):
        assert me.phone.get(me.url, odd).status_code == 200
    assert me.phone.get(reverse("practise", args=[10**30])).url == reverse("practice")


def test_an_earlier_topic_comes_back_once_it_has_been_met(world, me, unit):
    later = add_sums(world, "Later")
    missed_by_all(world, later, week=3)
    learner = Learner(world, 0, later)
    assert {name[:4] for name, _ in learner.work(*[True] * 7)} == {"Late"}
    me.press(recheck="").work(*[True] * 6)
    asked = learner.open().work(True, False, *[True] * 7)
    assert [name[:4] for name, _ in asked] == ["Late", "Sums", "Sums", *["Late"] * 5, "Sums"]
    assert asked[1][0] == asked[2][0]


def test_a_recheck_asks_unseen_variants_with_no_help_and_marks_the_topic_caught_up(world, me, unit):
    unit.links.create(title="Lecture notes", url="https://example.edu/")
    other = add_sums(world, "Other")
    missed_by_all(world, other, week=3)
    seen = me.work(*[True] * 5)
    assert "ready to show that you have caught up on Sums" in me.home()
    last = Exercise.objects.exclude(credit=None).last()
    assert "Get 6 new questions right" in me.says
    me.press(recheck="")
    for right in (False, True, True, False, True, True, True):
        seen += me.work(right)
        assert not any(help in me.page for help in ("Carry nothing", "Lecture notes", "Not quite"))
    assert "Carry nothing" not in me.phone.get(me.url, {"after": last.pk}).text
    assert "Finish your re-check on Sums" in Learner(world, 0, other).press().says
    lost = Learner(world, 0, unit)
    seen += me.work(True)
    assert len(set(seen)) == 13
    assert "You have caught up" in me.says and me.says.count("Carry nothing") == 8
    assert lost.answer().says == me.says
    assert "Sums Caught up" in me.home() and "Catch up on Other" in me.home()


def test_another_try_needs_a_wait_and_practice_and_has_a_higher_bar(me, wait):
    me.press(recheck="").work(False, False, False)
    assert "Not yet" in me.says
    assert "before another re-check: 5" in me.open().press(recheck="").says
    me.work(*[True] * 5)
    assert "try the re-check again from" in me.open().press(recheck="").says
    wait(hours=20)
    assert "You need 8 right" in me.press(recheck="").says
    me.press(**{"give-up": Recheck.objects.last().pk}).work(*[True] * 5)
    wait(hours=20)
    assert "You need 10 right" in me.open().press(recheck="").says
    assert Recheck.objects.count() == 3


def test_a_later_test_overtakes_a_recheck_but_releasing_again_does_not(world, wait):
    unit = add_sums(world, "Sums")
    test = world.add_test("Later", week=2, unit=unit)
    world.staff.post(world.url("practice-access", unit.pk), {"access": "open"})
    me = Learner(world, 0, unit)
    assert "Sums Not tested" in me.home()
    me.press(recheck="").work(*[True] * 6)
    world.open("A", test=test)
    world.phone(0, test).start()
    wait(minutes=30)
    hold(world, test)
    assert "Sums Shaky" in me.home()
    me.open().press(recheck="").work(*[True] * 6)
    hold(world, test, release=False)
    hold(world, test)
    assert "Sums Caught up" in me.home()


@pytest.mark.parametrize("change", ["edit", "void", "retire", "delete"])
def test_a_question_that_is_withdrawn_in_mid_recheck_is_replaced(world, me, change):
    world.term.tests.update(question_ids=[])
    me.press(recheck="").work(True)
    wording = wording_of(asked := me.asked)
    if change == "edit":
        editing.save_question(wording.question, editing.wording_of(sum_of(f"New. {asked[0]}")))
    elif change == "void":
        keys.correct_key(wording, None, voided=True)
    elif change == "retire":
        wording.question.retired = True
        wording.question.save()
    else:
        editing.delete(wording.question)
    results.after_change(world.term)
    assert "no longer open" in me.answer(right=False).says and "question 2" in me.says
    me.work(*[True] * 5)
    assert "You have caught up" in me.says


def test_a_recheck_that_failed_on_a_wrong_key_is_lifted_when_the_key_is_corrected(world):
    unit = add_sums(world, "Sums", key="a + b + 7")
    missed_by_all(world, unit, week=2)
    me, guessing = Learner(world, 0, unit), Learner(world, 1, unit)
    me.press(recheck="").work(True, True, True)
    guessing.press(recheck="").work(False, False, False)
    assert "Not yet" in me.says
    for question in unit.questions.all():
        editing.save_question(question, editing.wording_of(sum_of(question.title)))
    results.after_change(world.term)
    assert "Get 6 new questions right" in me.open().says
    assert "before another re-check" in guessing.open().says
    assert set(world.students[0].exercises.values_list("credit", flat=True)) == {1}


def test_merged_records_keep_their_practice_and_an_erased_student_leaves_none(world, checks, me, unit):
    Learner(world, 1, unit).press(recheck="").work(*[True] * 6)
    me.work(True, False)
    merging.merge(world.students[0], world.students[1])
    assert "Sums Caught up" in me.home() and me.open().asked
    (record,) = checks.on_student("id-001", export="").json()["terms"]
    assert len(record["practice"]) == 8 and record["practice"][-1]["response"][0].isdecimal()
    assert record["rechecks"][0]["outcome"] == "passed" and record["topics"][0]["state"] == "missed"
    checks.on_student("id-001", delete="", confirm="id-001")
    assert not Exercise.objects.exists() and not Recheck.objects.exists()


def test_hidden_results_close_a_unit_only_to_those_who_may_yet_sit_the_test(world):
    unit = add_sums(world, "Sums")
    test = world.add_test("Test", week=2, unit=unit)
    world.open("A", test=test)
    hold(world, test, release=False)
    assert not any(Learner(world, n, unit).press().asked for n in (0, 3))
    hold(world, test)
    hold(world, test, release=False)
    sittings.arrange(test, world.students[1], reopened=True)
    results.after_change(world.term)
    assert [bool(Learner(world, n, unit).press().asked) for n in (0, 1, 3)] == [True, False, False]
    world.staff.post(world.url("practice-access", unit.pk), {"access": "closed"})
    assert not Learner(world, 0, unit).asked


def test_a_student_is_led_to_the_recheck_and_told_what_stands_in_the_way(world, me, unit):
    missed_by_all(world, other := add_sums(world, "Later"), week=3)
    me.work(True, True)
    assert "Right answers to go: 3" in me.open().says
    me.work(True, True, True)
    assert f'href="{me.url}?recheck"' in me.phone.get(reverse("home")).text
    me.page = me.phone.get(f"{me.url}?recheck").text
    assert "Start the re-check" in me.says and not me.asked
    me.press(recheck="")
    assert "Later Finish your re-check first" in me.home()
    assert reverse("practise", args=[other.pk]) not in me.phone.get(reverse("home")).text
    me.work(False, False, False)
    assert "Sums You can try the re-check again from" in me.home()
    me.work(*[True] * 5)
    assert "Next question" in me.says and "You can try the re-check again from" in me.says


def test_a_students_results_lead_on_to_practice(world):
    world.open("A")
    phone = world.sit(0, right=1)
    hold(world, world.test)
    for page in (reverse("my-results"), reverse("attempt", args=[world.test.pk])):
        assert f'href="{reverse("practice")}"' in phone.get(page).text
