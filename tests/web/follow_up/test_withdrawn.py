"""What stops when a file turns out to be wrong, or a student leaves."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from forewarn.web.courses.models import Role
from forewarn.web.follow_up import team
from forewarn.web.follow_up.groups import Back
from forewarn.web.follow_up.models import FollowUp
from forewarn.web.mail import delivery
from forewarn.web.mail.models import Message
from tests.web.follow_up.test_writing import FOUR, ONE, THREE, TWO, as_shown, at, backs, enrol, write
from tests.web.lecturer import sheet, steady, words
from tests.web.lists.test_issued import history
from tests.web.world import browser_of, staff_member


@pytest.fixture
def sent_later(lecturer, smtp, wait):
    """Four messages of week 3 are waiting. Calling this ends the outage, and says who then gets one."""
    enrol(lecturer, steady(2))
    enrol(lecturer, steady(3))
    smtp.at_recipient = {"*": "451 Try later"}
    write(lecturer)

    def send():
        smtp.at_recipient = {}
        wait(minutes=2)
        delivery.every_minute()
        lecturer.post("outbox", retry=list(Message.objects.values_list("pk", flat=True)))
        return sorted(address.partition("@")[0] for address in smtp.envelopes)

    return send


def test_undo_cancels_what_was_written_from_the_upload(lecturer, sent_later):
    assert "Cancelled 4 messages" in words(lecturer.undo())
    assert sent_later() == []
    assert backs(lecturer) == dict.fromkeys([ONE, TWO, THREE, FOUR], Back.NOT_SENT)


def test_a_cancelled_message_earns_no_place_on_the_right_list(lecturer, smtp):
    enrol(lecturer, steady(2))
    enrol(lecturer, steady(3) | {"s-0020": [0, 0, 0]})
    smtp.at_recipient = {"*": "451 Try later"}
    assert "s-0020" in lecturer.cases()
    write(lecturer)
    lecturer.undo()
    assert set(lecturer.cases()) == {ONE, TWO, THREE, FOUR}
    assert "3 are back" in words(lecturer.get("front"))


@pytest.mark.parametrize(
    ("marks", "sent"),
    [
        (None, []),
        (steady(2) | {"s-0020": [9, 9]}, []),
        (steady(3) | {TWO: [10, 10, 10]}, [ONE, THREE, FOUR]),
        (steady(4), [ONE, TWO, THREE, FOUR]),
    ],
    ids=["undo", "earlier week", "correction", "next week"],
)
def test_a_page_left_open_sends_nothing_from_marks_that_were_taken_back(lecturer, smtp, marks, sent):
    enrol(lecturer, steady(3))
    enrol(lecturer, steady(3) | {"s-0019": [9, 9, 9]})
    form = as_shown(lecturer.get("write"))
    lecturer.keep({"marks.csv": sheet(marks)}) if marks else lecturer.undo()
    assert ("Left out" in words(lecturer.post("write", **form))) == (len(sent) < 4)
    assert sorted(smtp.envelopes) == list(map(at, sent))


def test_tidying_up_and_the_next_week_cancel_nothing(lecturer, sent_later):
    lecturer.undo(upload=lecturer.term.uploads.first())
    lecturer.keep({"marks.csv": sheet(steady(4))})
    assert sent_later() == [ONE, TWO, THREE, FOUR]


def test_replacing_the_file_cancels_the_messages_of_its_withdrawn_list(lecturer, sent_later):
    lecturer.keep({"marks.csv": sheet(steady(2) | {"s-0020": [9, 9]})})
    assert sent_later() == []


def test_a_correction_or_leaving_cancels_only_that_students_message(lecturer, sent_later):
    lecturer.post("student", lecturer.student(ONE), details="", left_week=2, email=at(ONE))
    lecturer.keep({"marks.csv": sheet(steady(3) | {TWO: [10, 10, 10]})})
    assert sent_later() == [THREE, FOUR]


def test_finishing_the_term_cancels_all(lecturer, sent_later):
    lecturer.post("plan", finished="on")
    assert sent_later() == []


def test_one_button_cancels_all_that_its_user_was_shown(lecturer, tutor, sent_later):
    page = tutor.get("outbox")
    assert "Cancel 2 unsent messages" in words(page)
    assert "Cancelled 2 messages" in words(tutor.post("outbox", cancel=page.context["waiting"]))
    assert sent_later() == [TWO, FOUR]


def test_support_loses_sight_of_a_student_who_has_gone(world, lecturer):
    centre = staff_member(world.course, "centre@example.edu", Role.SUPPORT)
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.keep({"marks.csv": sheet(steady(3) | {"s-0099": [1, 1, 1]})})
    for label in (ONE, TWO, "s-0099"):
        lecturer.post("follow-up", lecturer.student(label), referred_to=centre.pk)

    def shown():
        page = browser_of(centre).get(reverse("referrals", args=[world.course.pk]))
        return {student.label for student in page.context["students"]}

    lecturer.undo()
    assert shown() == {ONE, TWO}
    lecturer.undo("restore")
    for label, week in ((ONE, 4), (TWO, 9)):
        lecturer.post("student", lecturer.student(label), details="", left_week=week)
    assert shown() == {TWO, "s-0099"}


@pytest.mark.parametrize(("weeks", "ids"), [(6, b"s-0"), (2, b"t-0")])
def test_replacing_a_wrong_file_withdraws_its_list(lecturer, weeks, ids):
    lecturer.post("plan", capacity=2)
    lecturer.keep({"marks.csv": sheet(steady(1))})
    lecturer.keep({"marks.csv": sheet(steady(weeks) | {TWO: [0] * weeks}).replace(b"s-0", ids)})
    wrong, file = history(lecturer.term), lecturer.term.uploads.last().files.get()
    preview = lecturer.drop({"marks.csv": sheet(steady(3))})
    lecturer.answer(lecturer.answer(preview, {"Takes the place of": file.pk}), keep="")
    assert history(lecturer.term) == [(1, [ONE, TWO]), (3, [ONE, TWO])]
    lecturer.undo()
    assert history(lecturer.term) == wrong
    lecturer.undo("restore")
    lecturer.keep({"marks.csv": sheet(steady(4))})
    assert history(lecturer.term) == [(week, [ONE, TWO]) for week in (1, 3, 4)]


def test_restore_says_when_the_upload_does_not_count(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    first = lecturer.term.uploads.get()
    lecturer.undo()
    assert "It counts again" in words(lecturer.undo("restore"))
    lecturer.keep({"marks.csv": sheet(steady(3))})
    lecturer.undo(upload=first)
    assert "a newer upload has replaced" in words(lecturer.undo("restore", first))
    lecturer.undo()
    lecturer.term.uploads.last().files.update(content=b"PK\x03\x04 cut short")
    page = words(lecturer.undo("restore"))
    assert "counts again" not in page and "cannot be read" in page


def test_a_withdrawn_message_leaves_the_follow_up_as_it_was(lecturer, smtp, wait):
    enrol(lecturer, steady(2))
    write(lecturer)
    lecturer.post("follow-up", lecturer.student(ONE), outcome="met")
    lecturer.post(
        "follow-up", lecturer.student(TWO), outcome="replied", next_date=timezone.localdate() + timedelta(7)
    )
    lecturer.mark(THREE, "resolved")
    wait(days=7)
    earlier = FollowUp.objects.order_by("pk").values_list("state", "week", "risk", "outcome", "next_date")
    before = list(earlier.all())
    enrol(lecturer, steady(3))
    smtp.at_recipient = {"*": "451 Try later"}
    for _ in range(2):
        form = as_shown(
            lecturer.post("write", student=[lecturer.student(s) for s in (ONE, TWO, THREE, FOUR)])
        )
        lecturer.post("write", **form | {f"{key}-include": "on" for key in form["shown"]})
    assert {each[3] for each in earlier.all()} == {"no reply"}
    lecturer.undo()
    assert backs(lecturer) == {TWO: Back.DATE, FOUR: Back.SILENCE}
    assert list(earlier.all()) == before


@pytest.mark.parametrize("how", ["by itself", "by hand"])
def test_no_reply_goes_to_a_tutor_who_has_lost_the_student(world, lecturer, smtp, wait, how):
    enrol(lecturer, steady(2))
    smtp.at_recipient = {"*": "451 Try later"}
    write(lecturer)
    world.tutor.delete()
    lecturer.term.students.filter(label=THREE).update(section="B")
    smtp.at_recipient = {}
    if how == "by hand":
        lecturer.post("outbox", retry=lecturer.get("outbox").context["unsent"])
    else:
        wait(minutes=2)
        team.every_minute()
        delivery.every_minute()
    assert [mail["Reply-To"] for mail in smtp.received] == [at("instructor"), *[at("tutor-b")] * 3]
