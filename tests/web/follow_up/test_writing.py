import email
import io
import json
import re
import zipfile
from datetime import timedelta

import polars as pl
import pytest
from django.db.models import Value
from django.db.models.functions import Concat
from django.urls import reverse
from django.utils import timezone

from forewarn.web.courses.merging import merge
from forewarn.web.courses.models import Course, Plan, Role
from forewarn.web.courses.staff import admit
from forewarn.web.courses.terms import start_term
from forewarn.web.follow_up import summary, team
from forewarn.web.follow_up.groups import Back
from forewarn.web.follow_up.models import Draw, FollowUp, Lottery, Note
from forewarn.web.mail import delivery
from forewarn.web.mail.models import Message
from forewarn.web.practice import progress
from tests.web.lecturer import sheet, steady, words
from tests.web.world import browser_of, staff_member

ONE, TWO, THREE, FOUR = (f"s-{n:04}" for n in range(1, 5))


def at(label):
    return f"{label}@example.edu"


def enrol(lecturer, marks, capacity=4):
    lecturer.post("plan", capacity=capacity)
    lecturer.keep({"marks.csv": sheet(marks)})
    lecturer.term.students.update(email=Concat("label", Value(at(""))))


@pytest.fixture
def listed(lecturer):
    """Four students are to be contacted."""
    enrol(lecturer, steady(2))


def as_shown(page):
    """What the page of drafts sends if it is confirmed untouched."""
    letters = page.context["letters"]
    fields = {
        f"{one.student.pk}-{name}": value for one in letters for name, value in one.values.items() if value
    }
    return fields | {"shown": [letter.student.pk for letter in letters], "confirm": ""}


def write(lecturer, **query):
    return lecturer.post("write", **as_shown(lecturer.get("write", **query)))


def backs(lecturer):
    return {label: case.back for label, case in lecturer.cases().items() if case.back}


def test_one_pass_sends_and_logs(lecturer, listed, smtp):
    form = as_shown(lecturer.get("write"))
    assert not smtp.tries and not Note.objects.exists()
    del form[f"{lecturer.student(FOUR)}-include"]
    form[f"{lecturer.student(TWO)}-body"] = "My own words"
    assert "Sent: 3." in words(lecturer.post("write", **form))
    assert smtp.envelopes == [at(ONE), at(TWO), at(THREE)]
    assert [mail["Reply-To"] for mail in smtp.received] == [f"tutor-{s}@example.edu" for s in "aba"]
    assert smtp.text(1) == "My own words\n" and "0001" in smtp.text(0) and "0002" not in smtp.text(0)
    assert list(lecturer.cases()) == [FOUR]
    assert "My own words" in words(lecturer.get("case", lecturer.student(TWO)))


def test_nothing_goes_twice_from_a_double_click_or_a_colleague(lecturer, tutor, listed, smtp):
    ours, theirs = as_shown(lecturer.get("write")), as_shown(tutor.get("write"))
    tutor.post("write", **theirs)
    assert "Nothing was sent" in words(tutor.post("write", **theirs))
    assert "Left out: Student 0001 and Student 0003" in words(lecturer.post("write", **ours))
    assert "Nothing was sent" in words(write(lecturer, show="contacted"))
    assert sorted(smtp.envelopes) == [at(ONE), at(TWO), at(THREE), at(FOUR)]


def test_a_tutor_writes_only_to_their_own_and_only_to_the_address_shown(lecturer, tutor, listed, smtp):
    form = as_shown(lecturer.get("write"))
    lecturer.post("student", lecturer.student(THREE), details="", email="other@example.edu")
    tutor.post("write", **form)
    assert smtp.envelopes == [at(ONE)]


def test_a_faulty_message_stops_all_and_loses_no_edit(lecturer, listed, smtp):
    changes = {f"{lecturer.student(ONE)}-subject": "", f"{lecturer.student(TWO)}-body": "My own words"}
    page = lecturer.post("write", **as_shown(lecturer.get("write")) | changes)
    assert page.status_code == 400 and "My own words" in page.text and not Message.objects.exists()


def test_everyone_who_missed_a_quiz_gets_the_courses_words_for_absence(lecturer, smtp):
    marks = steady(3)
    for label in ("s-0009", "s-0015", "s-0020"):
        marks[label][1] = ""
    enrol(lecturer, marks)
    Lottery.objects.create(term=lecturer.term)
    Draw.objects.create(student_id=lecturer.student("s-0009"), week=3, risk=0.5, offered=False)
    lecturer.post("plan", absent_message="Subject: Where were you?\n\n{seen}")
    assert "Quiz 2 (3)" in words(lecturer.get("front"))
    write(lecturer, missed="Quiz 2")
    write(lecturer, missed="Quiz 2")
    assert sorted(smtp.envelopes) == [at("s-0015"), at("s-0020")]
    assert {mail["Subject"] for mail in smtp.received} == {"Where were you?"}
    later = start_term(lecturer.term.course, "Next", lecturer.term.start + timedelta(days=200))
    assert "Where were you?" in Plan.of(later).absent_message


def test_good_news_awaits_no_reply(lecturer, listed, smtp, wait):
    lecturer.keep({"marks.csv": sheet(steady(6) | {FOUR: [*steady(2)[FOUR], 10, 10, 10, 10]})})
    write(lecturer, show="off")
    write(lecturer, show="off")
    assert [mail["Subject"] for mail in smtp.received] == ["Your results are looking better"]
    wait(days=8)
    assert not backs(lecturer) and not summary.first_contacted(lecturer.term)


def test_good_news_takes_a_waiting_student_off_the_queue(world, lecturer, listed):
    lecturer.post("follow-up", lecturer.student(FOUR), owner=world.instructor.pk)
    lecturer.keep({"marks.csv": sheet(steady(6) | {FOUR: [*steady(2)[FOUR], 10, 10, 10, 10]})})
    assert FOUR in lecturer.cases()
    assert "looking better" in words(write(lecturer))
    assert not lecturer.cases() and list(lecturer.cases("resolved")) == [FOUR]


def test_a_place_won_by_lot_is_an_offer_of_help_even_after_better_marks(lecturer, listed, smtp):
    Lottery.objects.create(term=lecturer.term)
    Draw.objects.create(student_id=lecturer.student(FOUR), week=2, risk=0.5, offered=True)
    lecturer.keep({"marks.csv": sheet(steady(6) | {FOUR: [*steady(2)[FOUR], 10, 10, 10, 10]})})
    assert "looking better" not in words(write(lecturer))
    assert FOUR in lecturer.cases("contacted")


@pytest.mark.parametrize("why", ["no server", "simulated"])
def test_without_mail_the_pass_gives_drafts(lecturer, listed, request, why):
    if why == "simulated":
        request.getfixturevalue("smtp")
        lecturer.term.course.terms.update(simulated=True)
    page = write(lecturer)
    assert "Draft, to send yourself: 4." in words(page) and not lecturer.cases()
    archive = zipfile.ZipFile(
        io.BytesIO(lecturer.browser.post(page.request["PATH_INFO"], {"drafts": ""}).content)
    )
    draft = email.message_from_bytes(archive.read(archive.namelist()[0]))
    assert (len(archive.namelist()), draft["To"], draft["Reply-To"]) == (5, at(ONE), "tutor-a@example.edu")


def test_a_refused_message_is_no_contact_until_it_is_retried(lecturer, listed, smtp):
    smtp.at_recipient = {at(ONE): "550 No such user", at(TWO): "550 Full"}
    assert "550 No such user" in words(write(lecturer))
    assert backs(lecturer) == {ONE: Back.NOT_SENT, TWO: Back.NOT_SENT}
    assert "2 messages have not gone" in words(lecturer.get("front"))
    assert len(summary.first_contacted(lecturer.term)) == 2
    failed = lecturer.get("outbox").context["unsent"]
    smtp.at_recipient = {}
    lecturer.post("write", **as_shown(lecturer.post("write", student=lecturer.student(TWO))))
    lecturer.post("student", lecturer.student(ONE), details="", email="right@example.edu")
    for _ in range(2):
        lecturer.post("outbox", retry=failed)
    assert smtp.envelopes[2:] == [at(TWO), "right@example.edu"]
    assert not lecturer.cases() and "not gone" not in words(lecturer.get("front"))


def test_a_message_of_unknown_fate_goes_again_only_by_its_own_button(lecturer, listed, smtp):
    smtp.after_data = {at(FOUR): "drop"}
    assert "May or may not have been sent: 1" in words(write(lecturer))
    unknown = Message.objects.get(status="unknown")
    lecturer.post("outbox", retry=unknown.pk)
    assert smtp.envelopes.count(at(FOUR)) == 1
    for _ in range(2):
        lecturer.post("outbox", again=unknown.pk, **{"as-of": unknown.due.isoformat()})
    assert smtp.envelopes.count(at(FOUR)) == 2


def test_export_and_erasure_cover_the_outbox(lecturer, listed, smtp):
    lecturer.post(
        "write",
        **as_shown(lecturer.get("write")) | {f"{lecturer.student(TWO)}-body": "Work with Student 0001"},
    )
    held = json.loads(lecturer.on_student(ONE, export="").content)["terms"][0]
    assert [(each["to"], each["status"]) for each in held["messages"]] == [(at(ONE), "sent")]
    assert held["follow_up"]["outcome"] == "no reply"
    lecturer.on_student(ONE, delete="", confirm=ONE)
    assert Message.objects.count() == 3 and "0001" not in str(list(Message.objects.values_list("to", "body")))


def test_who_comes_back_after_a_week(lecturer, listed, wait, monkeypatch):
    write(lecturer)
    lecturer.post("follow-up-many", student=[lecturer.student(TWO)], what="replied")
    lecturer.post("follow-up", lecturer.student(THREE), next_date=timezone.localdate() + timedelta(days=10))
    wait(days=6)
    assert not backs(lecturer)
    wait(days=1)
    assert backs(lecturer) == {ONE: Back.SILENCE, FOUR: Back.SILENCE}
    answered, since = {lecturer.student(FOUR): timezone.now()}, progress.since
    monkeypatch.setattr(
        progress,
        "since",
        lambda keys: {k: progress.Progress(0, 0, answered.get(k), keys[k]) for k in since(keys)},
    )
    assert backs(lecturer) == {ONE: Back.SILENCE}
    write(lecturer)
    wait(days=3)
    assert backs(lecturer) == {THREE: Back.DATE}
    lecturer.post("follow-up", lecturer.student(THREE), outcome="met")
    assert not backs(lecturer)


def test_a_silent_student_gets_a_reminder_and_then_no_repeat_unasked(lecturer, listed, smtp, wait):
    smtp.at_recipient = {at(FOUR): "550 Full"}
    write(lecturer)
    smtp.at_recipient = {}
    wait(days=7)
    assert (
        "Following up"
        in words(lecturer.get("case", lecturer.student(ONE)))
        + lecturer.get("draft", lecturer.student(ONE)).text
    )
    write(lecturer)
    subjects = [mail["Subject"] for mail in smtp.received]
    assert subjects[3:] == ["Following up: how are things now?"] * 3 + [subjects[0]] != subjects[:4]
    lecturer.post("follow-up", lecturer.student(TWO), outcome="replied")
    lecturer.post("follow-up", lecturer.student(TWO), outcome="no reply")
    wait(days=7)
    lecturer.browser.force_login(lecturer.term.course.staff.get(role="instructor").user)
    assert list(lecturer.cases("no-answer")) == [ONE, THREE]
    page = lecturer.browser.get(lecturer.url("write"), {"show": "no-answer"})
    assert words(page).count("have not answered a reminder") == 2
    assert not any(letter.values["include"] for letter in page.context["letters"])
    write(lecturer)
    assert smtp.envelopes[7:] == [at(TWO), at(FOUR), at("s-0005"), at("s-0006")]


def test_those_who_ignore_a_reminder_leave_their_places_to_the_next_in_line(lecturer, wait):
    enrol(lecturer, steady(2), capacity=2)
    for week in (3, 4):
        write(lecturer)
        wait(days=7)
        enrol(lecturer, steady(week), capacity=2)
        assert list(lecturer.cases()) == {3: [ONE, TWO], 4: [THREE, FOUR]}[week]
    assert list(lecturer.cases("no-answer")) == [ONE, TWO]
    lecturer.post("follow-up-many", student=[lecturer.student(ONE)], what="met")
    assert (list(lecturer.cases()), list(lecturer.cases("no-answer"))) == ([THREE, FOUR], [TWO])


def test_whoever_has_no_answer_is_not_called_back_and_takes_no_place_when_resolved(lecturer, wait):
    enrol(lecturer, steady(2), capacity=2)
    for _ in range(2):
        write(lecturer)
        wait(days=7)
    lecturer.browser.force_login(lecturer.term.course.staff.get(role="instructor").user)
    for page in (lecturer.get("front", show="no-answer"), lecturer.get("case", lecturer.student(ONE))):
        assert "No answer to a reminder" in words(page) and "for a week" not in words(page)
    assert list(lecturer.cases()) == [THREE, FOUR]
    lecturer.post("follow-up-many", student=[lecturer.student(ONE), lecturer.student(TWO)], what="resolved")
    assert list(lecturer.cases()) == [THREE, FOUR]


def test_a_contact_that_led_to_practice_or_was_resolved_was_not_ignored(lecturer, listed, wait, monkeypatch):
    write(lecturer)
    wait(days=1)
    answered = {lecturer.student(ONE): timezone.now()}
    monkeypatch.setattr(
        progress, "since", lambda keys: {k: progress.Progress(0, 0, answered.get(k), keys[k]) for k in keys}
    )
    lecturer.mark(TWO, "resolved")
    wait(days=6)
    for label in (ONE, TWO):
        lecturer.mark(label, "to contact")
    write(lecturer)
    wait(days=7)
    lecturer.browser.force_login(lecturer.term.course.staff.get(role="instructor").user)
    assert backs(lecturer) == dict.fromkeys([ONE, TWO], Back.SILENCE)
    assert list(lecturer.cases("no-answer")) == [THREE, FOUR]


def test_the_summary_counts_nobody_whom_a_later_edition_took_off_the_list(lecturer):
    enrol(lecturer, steady(2), capacity=12)
    lecturer.post("plan", capacity=2)
    assert summary.first_listed(lecturer.term) == dict.fromkeys(
        map(lecturer.student, [ONE, TWO]), lecturer.term.lists.first().made
    )


def test_outcomes_reach_the_summary_and_the_downloaded_term(lecturer):
    enrol(lecturer, steady(2, size=30), capacity=12)
    write(lecturer)
    keys = [case.row["id"] for case in lecturer.cases("contacted").values()]
    for some, what in ((keys[:3], "replied"), (keys[2:5], "met"), (keys[5:7], "referred")):
        lecturer.post("follow-up-many", student=some, what=what)
    assert "replied or came 5 of 12 (42%)" in words(lecturer.get("term-summary"))
    archive = zipfile.ZipFile(io.BytesIO(lecturer.post("export-term").content))
    table = pl.read_csv(archive.read(next(n for n in archive.namelist() if n.endswith("contacts.csv"))))
    assert dict(table["outcome"].value_counts().rows()) == {
        "no reply": 12,
        "replied": 3,
        "met": 3,
        "referred": 2,
    }


def test_support_sees_only_those_referred_to_it(world, lecturer, tutor, listed, wait):
    centre, other = (
        staff_member(world.course, f"{n}@example.edu", Role.SUPPORT) for n in ("centre", "other")
    )
    browser, page, one = (
        browser_of(centre),
        reverse("referrals", args=[world.course.pk]),
        lecturer.student(ONE),
    )
    tutor.post("follow-up", one, referred_to=centre.pk, note="In confidence")
    tutor.post("follow-up", lecturer.student(THREE), referred_to=other.pk)
    shown = words(browser.get(page))
    assert "Student 0001" in shown and not [text for text in ("0003", "In confidence", "%") if text in shown]
    assert browser.get(lecturer.url("case", one)).status_code == 404
    today = timezone.localdate()
    assert browser.post(page, {"attended": lecturer.student(THREE), "day": today}).status_code == 404
    for _ in range(2):
        browser.post(page, {"attended": one, "day": today})
    assert Note.objects.filter(outcome="attended").count() == 1
    assert lecturer.cases("contacted")[ONE].follow_up.outcome == "attended"
    browser.post(page, {"undo": one, "day": today})
    assert lecturer.cases("contacted")[ONE].follow_up.outcome == "referred"
    tutor.post("follow-up", one, referred_to="", **{"initial-referred_to": centre.pk})
    assert "Nobody is referred" in words(browser.get(page))
    lecturer.post("plan", finished="on")
    assert "Nobody is referred" in words(browser_of(other).get(page))
    assert admit(world.course, world.tutor.user, Role.SUPPORT).role == Role.TUTOR


def test_the_coordinator_sees_who_waits_and_a_tutor_gets_a_digest(lecturer, tutor, listed, smtp, wait):
    lecturer.mark(TWO)
    wait(days=9)
    lecturer.keep({"marks.csv": sheet(steady(3))})
    queues = lecturer.get("team").context["queues"]
    waits = {str(q.owner): {case.row["student"]: days for case, days in q.waiting} for q in queues}
    assert waits == {"tutor-a@example.edu": {ONE: 9, THREE: 9}, "tutor-b@example.edu": {FOUR: 9, TWO: 2}}
    team.every_minute()
    assert not smtp.tries
    tutor.post("digest", on="")
    for days in (0, 0, 7, 0):
        wait(days=days)
        team.every_minute()
    assert smtp.envelopes == ["tutor-a@example.edu"] * 2
    assert "Autumn: 2 students.\nThe longest wait is 9 days." in smtp.text(0) and "000" not in smtp.text(0)


def test_a_lecturer_alone_meets_none_of_the_teams_machinery(world, lecturer, listed, smtp):
    world.course.staff.filter(role=Role.TUTOR).delete()
    write(lecturer)
    pages = words(lecturer.get("front", show="contacted")) + words(
        lecturer.get("case", lecturer.student(ONE))
    )
    assert not [text for text in ("Owner", "Only mine", "tutor", "digest", "Refer to") if text in pages]
    assert smtp.received[0]["Reply-To"] == "instructor@example.edu"


def test_drafts_are_in_the_courses_language(lecturer, listed):
    def body():
        return lecturer.get("write").context["letters"][0].values["body"]

    assert body().startswith("Dear ")
    Course.objects.update(language="ja")
    assert "第2週までの小テストを確認し" in body()
    assert not re.search(r"\b(I|and|for|the|you)\b", body())


def test_a_waiting_message_does_not_go_to_an_address_that_was_corrected(lecturer, listed, smtp, wait):
    smtp.at_recipient = {at(ONE): "451 Try later"}
    write(lecturer)
    lecturer.post("student", lecturer.student(ONE), details="", email="right@example.edu")
    smtp.at_recipient = {}
    wait(minutes=2)
    delivery.every_minute()
    assert at(ONE) not in smtp.envelopes and backs(lecturer) == {ONE: Back.NOT_SENT}
    lecturer.post("outbox", retry=lecturer.get("outbox").context["unsent"])
    assert smtp.envelopes[3:] == ["right@example.edu"]


@pytest.mark.parametrize("labels", [(ONE, THREE), (THREE, ONE)])
def test_a_merge_loses_no_contact_referral_or_owner(world, lecturer, listed, labels):
    centre = staff_member(world.course, "centre@example.edu", Role.SUPPORT)
    lecturer.post(
        "follow-up", lecturer.student(ONE), owner=world.instructor.pk, note="Is this a second record?"
    )
    lecturer.post("follow-up", lecturer.student(THREE), referred_to=centre.pk)
    kept, duplicate = (lecturer.term.students.get(label=label) for label in labels)
    merge(kept, duplicate)
    found = FollowUp.objects.get()
    assert (found.student, found.state, found.outcome) == (kept, "contacted", "referred")
    assert (found.referred_to, found.owner) == (centre, world.instructor)


def test_a_referred_student_who_never_attends_comes_back(world, lecturer, listed, wait):
    centre = staff_member(world.course, "centre@example.edu", Role.SUPPORT)
    for label in (ONE, TWO):
        lecturer.post("follow-up", lecturer.student(label), referred_to=centre.pk)
    assert "only once you choose" in words(
        lecturer.post("follow-up", lecturer.student(THREE), outcome="referred")
    )
    visit = {"attended": lecturer.student(TWO), "day": timezone.localdate()}
    browser_of(centre).post(reverse("referrals", args=[world.course.pk]), visit)
    wait(days=6)
    assert not backs(lecturer)
    wait(days=1)
    assert backs(lecturer) == {ONE: Back.NO_VISIT}
