"""A student's attempt."""

import re

import pytest
from django.urls import reverse

from forewarn.web.bank import keys
from forewarn.web.checks import sittings
from forewarn.web.checks.models import Answer, Attempt


@pytest.fixture
def phone(world):
    world.open("A")
    phone = world.phone(0)
    phone.start()
    return phone


def stored(position=1):
    answer = Answer.objects.get(position=position)
    return answer.response and answer.wording.source.parts[0].options[answer.response[0]].text


def form_of(html):
    return re.findall(r'<label class="option">.*?</label>', html)


def test_the_room_code_and_an_open_sitting_are_needed(world, wait):
    assert "not open for you" in world.phone(0).start("1234").text
    world.open("A")
    assert "not the room code" in world.phone(0).start("0000").text
    assert "not open for you" in world.phone(3).start().text
    assert world.phone(0).start(f" {world.room_code} ").status_code == 302
    wait(minutes=16)
    assert "not open for you" in world.phone(1).start().text
    assert Attempt.objects.get().student == world.students[0]


def test_guessing_the_room_code_stops_that_student_alone(world):
    world.open("A")
    guesser = world.phone(0)
    for guess in range(10):
        guesser.start(f"{guess:04}")
    assert "Too many" in guesser.start().text
    assert world.phone(1).start().status_code == 302


def test_a_second_device_resumes_the_same_attempt(world, phone, wait):
    phone.choose(2, "wrong 2 b")
    before, deadline = phone.page(), Attempt.objects.get().deadline
    wait(minutes=3)
    laptop = world.phone(0)
    laptop.start()
    assert form_of(laptop.page()) == form_of(before)
    assert [line for line in form_of(before) if "checked" in line and "wrong 2 b" in line]
    assert (Attempt.objects.get().deadline, Answer.objects.count()) == (deadline, 5)


def test_a_repeated_request_counts_once_and_a_delayed_one_undoes_nothing(phone):
    phone.choose(1, "wrong 1 a", at=100)
    phone.choose(1, "right", at=200)
    phone.choose(1, "right", at=200)
    delayed = phone.choose(1, "wrong 1 a", at=100)
    assert phone.options[1][int(delayed.json()["stands"]["q1"][0])] == stored() == "right 1"
    assert phone.proceed().status_code == phone.proceed().status_code == 302
    assert phone.choose(1, "right", at=200).status_code == 200
    assert Answer.objects.count() == 5


def test_a_late_answer_is_refused_clearly(phone, wait):
    wait(minutes=10, seconds=1)
    assert phone.choose(1, "right").status_code == 200
    wait(seconds=5)
    late = phone.choose(1, "wrong")
    assert late.status_code == 409
    assert late.json()["refused"].startswith("Time is up, so this answer was not counted")
    assert "not counted" in phone.proceed(q2=0).text
    assert (stored(1), stored(2)) == ("right 1", None)
    assert "1 answer saved" in phone.page()


def test_nothing_changes_after_handing_in(phone):
    phone.proceed()
    assert "handed this test in" in phone.choose(1, "right").json()["refused"]
    phone.start()
    assert "Handed in" in phone.page()


@pytest.mark.parametrize("fields", [{}, {"position": 9}, {"at": "9" * 30}])
def test_nonsense_is_refused(phone, fields):
    sent = {"position": 1, "q1": 0, "at": 1} | fields if fields else {}
    assert "Reload" in phone.post(phone.url("answer"), sent).json()["refused"]
    assert stored() is None


@pytest.mark.parametrize("option", [4, -1, "x"])
def test_an_option_that_was_not_offered_is_no_answer(phone, option):
    phone.post(phone.url("answer"), {"position": 1, "q1": option, "at": 1})
    assert stored() is None


def test_it_works_without_the_script(phone):
    phone.proceed(q1=phone.options[1].index("right 1"), save="")
    assert (stored(), Attempt.objects.get().submitted) == ("right 1", False)
    phone.proceed(q2=phone.options[2].index("wrong 2 c"))
    assert (stored(2), Attempt.objects.get().submitted) == ("wrong 2 c", True)


def test_closing_the_sitting_leaves_those_who_started_their_time(world, phone):
    sittings.close(world.test, ["A"])
    assert phone.choose(1, "right").status_code == 200


def test_extra_time(world, wait):
    world.staff.post(world.url("extra-time", world.students[0].pk), {"extra_time": 50})
    world.open("A")
    phone = world.phone(0)
    assert "15 minutes" in phone.get(reverse("home")).text
    phone.start()
    wait(minutes=14)
    assert phone.choose(1, "right").status_code == 200
    wait(minutes=2)
    assert phone.choose(2, "right").status_code == 409


def test_extra_time_reaches_a_test_in_progress(world, phone, wait):
    for _ in range(2):
        world.staff.post(world.url("extra-time", world.students[0].pk), {"extra_time": 50})
    wait(minutes=14)
    assert phone.choose(1, "right").status_code == 200
    wait(minutes=2)
    assert phone.choose(2, "right").status_code == 409


def test_reopening_gives_the_time_again_once_and_keeps_the_answers(world, phone, wait):
    phone.choose(1, "right")
    wait(hours=3)
    world.staff.post(world.url("script", world.test.pk, world.students[0].pk), {"reopen": ""})
    wait(days=2)
    phone.start(room="")
    assert phone.choose(2, "right").status_code == 200
    assert stored(1) == "right 1"
    wait(minutes=11)
    phone.start(room="")
    assert phone.choose(3, "right").status_code == 409


def test_a_voided_question_is_not_promised(world):
    world.open("A")
    world.unit.questions.first().wordings.update(voided=True)
    phone = world.phone(0)
    assert "4 questions in 10 minutes" in phone.get(reverse("home")).text
    phone.start()
    assert "Question 4 of 4" in phone.page()


def test_a_form_left_open_does_not_answer_for_the_next_student_in_that_browser(world, phone):
    other = world.phone(1)
    other.start()
    sent = {"student": world.students[0].pk, "position": 1, "at": 1, "q1": 0}
    assert {other.post(other.url(name), sent).status_code for name in ("answer", "proceed", "clock")} == {404}
    assert not Answer.objects.exclude(response__isnull=True)
    assert not Attempt.objects.filter(submitted=True)


def test_options_are_shuffled_for_each_student(world):
    world.enrol(["A"] * 12)
    world.open("A")
    places = set()
    for number in range(12):
        phone = world.phone(number)
        phone.start()
        places |= {options.index(f"right {position}") for position, options in phone.options.items()}
    assert places == {0, 1, 2, 3}


def test_what_a_student_receives_does_not_depend_on_the_key_until_release(world, phone):
    def everything():
        pages = [phone.page(), *(phone.get(reverse(name)).text for name in ("home", "my-results"))]
        return re.sub(r'(csrfmiddlewaretoken" value|data-now)="\w+"', "", "".join(pages))

    assert set(phone.choose(1, "right").json()) == {"stands", "now", "deadline"}
    wording = Answer.objects.get(position=1).wording
    for right in (1, 2):
        before = everything()
        keys.correct_key(wording, [right], voided=False)
        assert everything() == before
        assert "Because of" not in before
        phone.proceed()


def test_release_shows_own_marks_worked_answers_and_topics(world, wait):
    world.open("A")
    phone, release = world.sit(0, right=3), world.url("release", world.test.pk)
    page = world.staff.post(release, follow=True).text
    assert "Release it when they finish" in page and "Let nobody else start" in page
    assert "Release the results" not in page
    wait(minutes=16)
    assert "Release the results" in world.staff.get(world.url("results", world.test.pk)).text
    world.staff.post(release)
    assert "3 of 5" in phone.page()
    assert "Because of reason 4" in phone.page()
    summary = phone.get(reverse("my-results")).text
    assert "Limits</a>: 2 questions to go over" in summary
    assert "risk" not in summary.lower()
    assert "Because of" not in world.phone(3).page() + world.phone(1).page()
    opening = {"open": "", "sections": [":B"], "minutes": 15}
    assert "Hide the results" in world.staff.post(world.url("test", world.test.pk), opening, follow=True).text
    world.staff.post(release, {"hide": ""})
    assert "Because of" not in phone.page()
