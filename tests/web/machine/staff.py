"""A state machine of a course's staff, who use only the pages, and of what must hold after each step."""

from copy import copy
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count

from django.db import transaction
from django.test import Client
from django.urls import reverse
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from polars.testing import assert_frame_equal

from forewarn.web.cache.models import Result
from forewarn.web.courses.models import Course, Membership
from forewarn.web.lists import analysis, issued
from forewarn.web.site import worker
from tests.web.filling import filled
from tests.web.lecturer import Lecturer, words
from tests.web.machine import looking
from tests.web.machine.classes import SIZE, WEEKS, Gradebook, name_of
from tests.web.world import PASSWORD, browser_of, staff_member

FIRST_YEAR = 2030
# A place in a list, counted from its end and round again.
places = st.integers(0, SIZE - 1)
changes = st.sampled_from(["none", "mark", "section", "left", "joined"])
names = st.sampled_from(["marks.csv", "download (1).csv"])


def pick(things, place):
    things = list(things)
    return things[-1 - place % len(things)]


@dataclass
class Kept:
    """An upload as the teacher remembers it. Only a gradebook has `marks`."""

    upload: object
    name: str
    year: int
    marks: dict
    counts: bool = True

    @property
    def weeks(self):
        return max(week for _, week in self.marks)


@dataclass
class Memory:
    """What staff know of one term. `tutors` has the sections that each was given, by email."""

    lecturer: Lecturer
    year: int
    weeks: int = 0
    uploads: list = field(default_factory=list)
    tutors: dict = field(default_factory=dict)
    notes: set = field(default_factory=set)
    editions: dict = field(default_factory=dict)
    download: dict | None = None
    marks: dict | None = None
    forecast: object = None

    @property
    def has_wrong_file(self):
        return any(each.counts and each.year != self.year for each in self.uploads)


class Staff(RuleBasedStateMachine):
    """A rule with `take_back` may be followed by its undo, which must leave the term as it was."""

    def __init__(self, cli):
        super().__init__()
        self.cli, self.terms, self.tutors, self.numbers = cli, [], {}, count()
        self.empty = transaction.savepoint()
        self.instructor = staff_member(Course.objects.create(name="Calculus"), "instructor@example.edu")
        self.course = self.instructor.course

    def teardown(self):
        transaction.set_rollback(False)
        transaction.savepoint_rollback(self.empty)
        analysis.forget()

    @initialize()
    def begin(self):
        self.start_term(finish=False)
        self.upload_newer("marks.csv", "none", 0, take_back=False)
        self.invite_tutor("ann", "A", 0)

    # Terms

    @precondition(lambda self: len(self.terms) < 3)
    @rule(finish=st.booleans())
    def start_term(self, finish):
        number, url = len(self.terms), reverse("course", args=[self.course.pk])
        first_day = date.today() + timedelta(weeks=52 * number)
        typed = {"name": f"Year {number}", "start": first_day, "weeks": 14}
        if "finish_previous" in browser_of(self.instructor).get(url).text:
            typed["finish_previous"] = finish
        send(browser_of(self.instructor), url, **typed)
        assert self.course.terms.count() == number + 1
        self.terms.append(Memory(Lecturer(self.instructor, self.course.terms.first()), FIRST_YEAR + number))
        if number:
            self.upload_newer("marks.csv", "none", 0, take_back=False)

    @rule(term=places, take_back=st.booleans())
    def finish_or_reopen_term(self, term, take_back):
        lecturer = pick(self.terms, term).lecturer
        before, was = looking.whole_state(lecturer), lecturer.get("plan").context["form"]["finished"].value()
        send(lecturer.browser, lecturer.url("plan"), finished=not was)
        if take_back:
            send(lecturer.browser, lecturer.url("plan"), finished=was)
            # A reopened term issues the list that is due, and finishing it again withdraws none.
            same(looking.whole_state(lecturer), before, but=["lists"] * was)

    @rule(capacity=st.integers(1, 6))
    def set_capacity(self, capacity):
        lecturer = self.terms[-1].lecturer
        send(lecturer.browser, lecturer.url("plan"), capacity=capacity)

    # Uploads

    @rule(name=names, change=changes, student=places, take_back=st.booleans())
    def upload_newer(self, name, change, student, take_back):
        term = self.terms[-1]
        weeks = min(term.weeks + 1, WEEKS)
        self._keep_marks(term, name, Gradebook.of(term.year, weeks).changed(change, student), take_back)
        term.weeks = term.weeks if take_back else weeks

    @rule(term=places, name=names, change=changes, student=places, take_back=st.booleans())
    def upload_corrected(self, term, name, change, student, take_back):
        term = pick(self.terms, term)
        self._keep_marks(term, name, Gradebook.of(term.year, term.weeks).changed(change, student), take_back)

    @rule(name=names, year=st.sampled_from([-1, 0, 50]), weeks=st.integers(1, WEEKS), take_back=st.booleans())
    def upload_wrong(self, name, year, weeks, take_back):
        """The file is last year's, of another week, or another course's."""
        term = self.terms[-1]
        self._keep_marks(term, name, Gradebook.of(term.year + year, weeks), take_back)

    @rule(change=changes, student=places, take_back=st.booleans())
    def upload_class_list(self, change, student, take_back):
        term = self.terms[-1]
        file = Gradebook.of(term.year, 1).changed(change, student).class_list()
        self._keep(term, "class.csv", file, "roster", term.year, {}, take_back)

    @rule(term=places, take_back=st.booleans())
    def upload_exam_results(self, term, take_back):
        term = pick(self.terms, term)
        file = Gradebook.of(term.year, 1).exam_results()
        self._keep(term, "exam.csv", file, "outcomes", term.year, {}, take_back)

    @rule(term=places, upload=places, take_back=st.booleans())
    def undo_or_restore(self, term, upload, take_back):
        term = pick(self.terms, term)
        kept, before = pick(term.uploads, upload), looking.whole_state(term.lecturer)
        self._switch(term, kept)
        if take_back:
            self._switch(term, kept)
            same(looking.whole_state(term.lecturer), before)

    def _keep_marks(self, term, name, book, take_back):
        self._keep(term, name, book.file(), "quizzes", book.year, book.marks, take_back)

    def _keep(self, term, name, file, holds, year, marks, take_back):
        lecturer, before = term.lecturer, looking.whole_state(term.lecturer)
        page = lecturer.drop({name: file}, holds)
        if "That counts already" in words(page):
            return same(looking.whole_state(lecturer), before)
        preview = page.request["PATH_INFO"]
        same(looking.whole_state(lecturer), before)
        page = lecturer.browser.post(preview, filled(page.text, keep=""), follow=True)
        if page.request["PATH_INFO"] == preview:
            # The preview has a question with no likely answer, and the teacher thinks better of it.
            assert year != term.year or term.has_wrong_file, words(page)
            send(lecturer.browser, preview, discard="")
            return same(looking.whole_state(lecturer), before)
        term.uploads.append(Kept(lecturer.term.uploads.last(), name, year, dict(marks)))
        if take_back:
            self._switch(term, term.uploads[-1])
            same(looking.whole_state(lecturer), before)
        return None

    def _switch(self, term, kept):
        page = term.lecturer.undo("undo" if kept.counts else "restore", kept.upload)
        said = ("Undone.",) if kept.counts else ("It counts again.", "Restored")
        assert any(each in words(page) for each in said)
        kept.counts = not kept.counts

    # Students

    @rule(term=places, student=places, section=st.sampled_from("ABC"), take_back=st.booleans())
    def move_student(self, term, student, section, take_back):
        term = pick(self.terms, term)
        if student := self._student(term, student):
            lecturer, before = term.lecturer, looking.whole_state(term.lecturer)
            for moved_to in [section, student.section][: 1 + take_back]:
                send(lecturer.browser, lecturer.url("student", student.pk), section=moved_to, details="")
                assert lecturer.term.students.get(pk=student.pk).section == moved_to
            if take_back:
                same(looking.whole_state(lecturer), before)

    @rule(term=places, student=places, contacted=st.booleans(), take_back=st.booleans())
    def write_note(self, term, student, contacted, take_back):
        """The student's tutor writes it, if they have one."""
        term = pick(self.terms, term)
        if student := self._student(term, student):
            tutors = [self.tutors[email] for email, some in term.tutors.items() if student.section in some]
            lecturer, before = in_term([term.lecturer, *tutors][-1], term), looking.whole_state(term.lecturer)
            text = f"Talk {next(self.numbers)} with {name_of(student.label)}"
            typed = {"note": text} | ({"state": "contacted"} if contacted and not take_back else {})
            page = send(
                lecturer.browser,
                lecturer.url("case", student.pk),
                lecturer.url("follow-up", student.pk),
                **typed,
            )
            assert text in page.text
            if take_back:
                lecturer.post("note", student.pk, student.notes.first().pk, remove="")
                same(looking.whole_state(term.lecturer), before)
            else:
                term.notes.add((student.label, text))

    @rule(term=places, student=places)
    def erase_student(self, term, student):
        term = pick(self.terms, term)
        if student := self._student(term, student):
            label, others = student.label, set(self.course.terms.values_list("students__pk", flat=True))
            page = term.lecturer.on_student(label, delete="", confirm=label)
            assert not page.context["erased"].left
            assert others - set(self.course.terms.values_list("students__pk", flat=True)) == {student.pk}
            if not any(str(each.year) in label for t in self.terms if t is not term for each in t.uploads):
                assert label not in looking.students_in(looking.stored_text())
            term.notes = {note for note in term.notes if note[0] != label}
            for kept in term.uploads:
                kept.marks = {key: mark for key, mark in kept.marks.items() if key[0] != label}
            for *_, risks, reasons in term.editions.values():
                risks.pop(str(student.pk), None)
                reasons.pop(str(student.pk), None)

    def _student(self, term, place):
        students = term.lecturer.term.students.order_by("label")
        return pick(students, place) if students else None

    # Staff and the server

    @rule(tutor=st.sampled_from(["ann", "bob"]), section=st.sampled_from("AB"), term=places)
    def invite_tutor(self, tutor, section, term):
        term, email = pick(self.terms, term), f"{tutor}@example.edu"
        browser, url = term.lecturer.browser, reverse("staff", args=[self.course.pk])
        if (choice := f"{term.lecturer.term.pk}:{section}") not in browser.get(url).text:
            return
        link = send(browser, url, note=tutor, sections=choice).context["link"]
        if email in self.tutors:
            self.tutors[email].browser.post(link)
        else:
            send(Client(), link, first_name=tutor, username=email, password1=PASSWORD, password2=PASSWORD)
            self.tutors[email] = Lecturer(Membership.objects.get(user__username=email), term.lecturer.term)
        term.tutors.setdefault(email, set()).add(section)

    @rule(upgrade=st.booleans())
    def restart(self, upgrade):
        """The process forgets all that it knew. After an upgrade no cached result counts either."""
        before = looking.records()
        analysis.forget()
        if upgrade:
            Result.objects.all().delete()
        worker.every_minute()
        same(looking.records(), before)

    # What holds after every step

    @invariant()
    def all_is_well(self):
        before = looking.records()
        for term in self.terms:
            self._list_is_that_of_the_command_line(term)
            self._marks_are_those_of_the_last_gradebook(term)
            self._records_stand(term)
            for email in self.tutors:
                self._tutor_reads_only_their_own(term, email)
        same(looking.records(), before)

    def _list_is_that_of_the_command_line(self, term):
        """Only another class's file can stop the list. The list is also the one that is on record."""
        week, shown = looking.shown_week(term.lecturer)
        assert not week.problem or any(each.has_wrong_file for each in self.terms), week.problem
        if (download := looking.downloaded_term(term.lecturer)) != term.download:
            term.download = download
            term.marks, term.forecast = looking.from_the_command_line(download, self.cli, bool(week.problem))
        assert (shown is None) == (term.forecast is None)
        if shown is not None:
            assert_frame_equal(shown, term.forecast, check_dtypes=False)
            if not week.is_over:
                stored = issued.in_force(term.lecturer.term).filter(week=week.number).last()
                flagged = term.forecast.filter("flagged")["student"]
                assert set(stored.reasons) == {str(week.ids[label]) for label in flagged}

    def _marks_are_those_of_the_last_gradebook(self, term):
        """Two names or classes may both count, an older download may not, and a class list may omit some."""
        kept = [each for each in term.uploads if each.counts]
        books = [each for each in kept if each.marks]
        assert term.marks.items() <= {pair for book in books for pair in book.marks.items()}
        is_plain = term.download and len({(book.name, book.year) for book in books}) == 1
        if is_plain and books[-1].weeks == max(book.weeks for book in books):
            assert term.marks.items() <= books[-1].marks.items()
            assert term.marks == books[-1].marks or any(each.name == "class.csv" for each in kept)

    def _records_stand(self, term):
        """No list has changed, gone or lost a student since it was issued, and no note has gone."""
        editions = looking.editions(term.lecturer.term.lists.all())
        same({key: editions.get(key) for key in term.editions}, term.editions)
        term.editions = editions
        keys = {str(key) for key in term.lecturer.term.students.values_list("pk", flat=True)}
        assert all(each.risks.keys() <= keys for each in issued.in_force(term.lecturer.term))
        notes = term.lecturer.term.students.filter(notes__text__gt="").values_list("label", "notes__text")
        assert set(notes) == term.notes

    def _tutor_reads_only_their_own(self, term, email):
        lecturer, sections = in_term(self.tutors[email], term), term.tutors.get(email, ())
        everyone = lecturer.term.students.order_by("label")
        theirs, others = everyone.filter(section__in=sections), everyone.exclude(section__in=sections)
        text = looking.all_that_is_read(lecturer, [*theirs[:1], *others[:1]])
        assert looking.students_in(text) == {student.label for student in theirs}

    @precondition(lambda self: self.terms[-1].tutors)
    @rule(tutor=places)
    def tutor_downloads(self, tutor):
        term = self.terms[-1]
        email, sections = pick(term.tutors.items(), tutor)
        text = looking.all_that_is_downloaded(in_term(self.tutors[email], term))
        theirs = term.lecturer.term.students.filter(section__in=sections)
        assert looking.students_in(text) <= {student.label for student in theirs}


def in_term(lecturer, term):
    """The same browser, in another term."""
    lecturer = copy(lecturer)
    lecturer.term = term.lecturer.term
    return lecturer


def send(browser, page, action=None, /, **typed):
    """Open a page, fill in its form and send it. The form must be accepted."""
    response = browser.post(action or page, filled(browser.get(page).text, **typed), follow=True)
    assert response.redirect_chain and response.status_code == 200, words(response)
    return response


def same(after, before, but=()):
    for key in sorted({*before, *after} - {*but}):
        assert after.get(key) == before.get(key), key
