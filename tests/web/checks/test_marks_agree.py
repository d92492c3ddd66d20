"""Whatever staff and students do, every page, download and analysis agrees with a small model."""

import csv
import io
import re
import zipfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from unittest import mock

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from forewarn.readers import read_files
from forewarn.web.bank.models import Wording
from forewarn.web.checks import calibration
from forewarn.web.uploads.terms import whole_term
from tests.web.world import add_questions

LENGTH, MINUTES, WINDOW, WEEK = 3, 10, 15, 7 * 24 * 60
STUDENTS = range(4)
tests, students = st.integers(0, 1), st.sampled_from(STUDENTS)
choices = st.lists(st.sampled_from(["right", "wrong"]), max_size=LENGTH)


@dataclass
class Try:
    """`answers` maps the number of each question that was shown to "right", "wrong" or None."""

    deadline: int
    answers: dict = field(default_factory=dict)
    handed_in: bool = False


@dataclass
class Paper:
    """The model of one test. Times are in minutes."""

    adaptive: bool
    closes: dict = field(default_factory=dict)
    tries: dict = field(default_factory=dict)
    reopened: dict = field(default_factory=dict)
    missed: set = field(default_factory=set)
    excused: set = field(default_factory=set)
    voided: set = field(default_factory=set)
    released: bool = False


class Term(RuleBasedStateMachine):
    def __init__(self, world, stored, seen):
        super().__init__()
        self.world, self.stored, self.seen = world, stored, seen
        self.now, self.sections = 0, dict(enumerate("AABB"))
        self.papers = [Paper(test.adaptive) for test in stored]
        began, self.stack = timezone.now(), ExitStack()
        self.stack.enter_context(transaction.atomic())
        self.stack.enter_context(
            mock.patch.object(timezone, "now", lambda: began + timedelta(minutes=self.now))
        )
        self.phones = {(t, s): world.phone(s, stored[t]) for t in (0, 1) for s in STUDENTS}

    # The model.

    def is_open(self, t, section):
        return self.now < self.papers[t].closes.get(section, -1)

    def is_working(self, t, s):
        mine = self.papers[t].tries.get(s)
        return bool(mine) and not mine.handed_in and self.now <= mine.deadline

    def is_complete(self, t, s):
        paper = self.papers[t]
        return paper.adaptive and s in paper.tries and paper.tries[s].handed_in

    def is_reopened(self, t, s):
        return self.now < self.papers[t].reopened.get(s, -1) and not self.is_complete(t, s)

    def standing(self, t, s):
        paper = self.papers[t]
        if s in paper.excused:
            return "Excused"
        if s in paper.tries:
            return "Working" if self.is_working(t, s) else "Finished"
        if s in paper.missed:
            return "Absent"
        if self.is_reopened(t, s) or self.is_open(t, self.sections[s]):
            return "Yet to sit"
        return "Not due" if paper.released or self.sections[s] in paper.closes else "Yet to sit"

    def counted(self, t, s):
        """What was chosen for each question that counts. One that was never reached is blank."""
        paper = self.papers[t]
        if self.standing(t, s) != "Finished":
            return []
        answers = paper.tries[s].answers
        unreached = [None] * (LENGTH - len(answers)) if paper.adaptive else []
        return [choice for question, choice in answers.items() if question not in paper.voided] + unreached

    def points(self, t, s):
        counted = self.counted(t, s)
        return len(counted) - counted.count(None) if self.papers[t].adaptive else counted.count("right")

    def share(self, t, s):
        if counted := self.counted(t, s):
            return self.points(t, s) / len(counted)
        return 0 if self.standing(t, s) == "Absent" else None

    def shown_mark(self, t, s):
        if self.papers[t].adaptive:
            return f"{self.share(t, s):.0%}"
        return f"{self.points(t, s)} of {len(self.counted(t, s))}"

    def begun(self):
        return [t for t, paper in enumerate(self.papers) if paper.closes or paper.tries]

    # What people do.

    def post(self, name, t, *args, **fields):
        """The lists are no part of this, so they are not analysed again after each form."""
        with mock.patch("forewarn.web.lists.updates.this_week"):
            response = self.world.staff.post(self.world.url(name, self.stored[t].pk, *args), fields)
        assert response.status_code == 302

    @initialize(first=choices, second=choices, finish=st.booleans())
    def first_class(self, first, second, finish):
        for t in (0, 1):
            self.open(t, "A")
            self.sit(t, 0, first, finish)
            self.sit(t, 1, second, not finish)

    @rule(t=tests, section=st.sampled_from("AB"))
    def open(self, t, section):
        if section in self.sections.values():
            self.post("test", t, open="", sections=[f":{section}"], minutes=WINDOW)
            if not self.papers[t].released:
                self.papers[t].closes[section] = self.now + WINDOW

    @rule(t=tests, s=students, words=choices, finish=st.booleans())
    def sit(self, t, s, words, finish):
        paper, phone = self.papers[t], self.phones[t, s]
        sitting = self.stored[t].sittings.filter(section=self.sections[s]).first()
        phone.start(sitting.room_code if sitting else "")
        if self.is_reopened(t, s) or (s not in paper.tries and self.is_open(t, self.sections[s])):
            mine = paper.tries.setdefault(s, Try(0))
            mine.deadline, mine.handed_in = self.now + MINUTES, False
            paper.excused.discard(s)
            paper.reopened.pop(s, None)
        if self.is_working(t, s):
            self.answer(paper, paper.tries[s], phone, words, finish)

    def answer(self, paper, mine, phone, words, finish):
        def look():
            phone.page()
            shown = {place: int(options[0].split()[1]) for place, options in phone.options.items()}
            mine.answers = dict.fromkeys(mine.answers) | dict.fromkeys(shown.values()) | mine.answers
            return shown

        shown = look()
        if not paper.adaptive:
            for (position, question), word in zip(shown.items(), words, strict=False):
                assert phone.choose(position, word).status_code == 200
                mine.answers[question] = word
            if finish:
                phone.proceed()
                mine.handed_in = True
            return
        for word in words + ["wrong"] * LENGTH * finish:
            ((position, question),) = shown.items()
            assert phone.choose(position, word).status_code == 200
            mine.answers[question] = word
            phone.proceed(position=position)
            if position == LENGTH:
                mine.handed_in = True
                return
            shown = look()

    @rule(minutes=st.sampled_from([11, 16, 16, 24 * 60]))
    def wait(self, minutes):
        for t, paper in enumerate(self.papers):
            closing = {
                c for c in paper.closes if self.is_open(t, c) and paper.closes[c] <= self.now + minutes
            }
            paper.missed |= {s for s in STUDENTS if self.sections[s] in closing}
        self.now += minutes

    @rule(t=tests, s=students, action=st.sampled_from(["excuse", "reopen"]), undo=st.booleans())
    def arrange(self, t, s, action, undo):
        paper = self.papers[t]
        self.post("script", t, self.world.students[s].pk, **{action: "undo" if undo else ""})
        if action == "excuse":
            (paper.excused.discard if undo else paper.excused.add)(s)
        elif undo:
            paper.reopened.pop(s, None)
        elif not (self.is_complete(t, s) or (paper.released and s in paper.tries)):
            paper.reopened[s] = self.now + WEEK

    @rule(t=tests, place=st.integers(0, LENGTH - 1))
    def void_or_restore(self, t, place):
        paper = self.papers[t]
        asked = list(paper.tries[0].answers)
        question = next(iter(paper.voided), asked[place % len(asked)])
        paper.voided ^= {question}
        wording = self.stored[t].unit.questions.all()[question - 1].wording
        fields = {"right": [0]} | ({"voided": "on"} if paper.voided else {})
        with mock.patch("forewarn.web.lists.updates.this_week"):
            self.world.staff.post(reverse("key", args=[self.world.course.pk, wording.pk]), fields)

    @rule(s=students, section=st.sampled_from("AB"))
    def move(self, s, section):
        """Nobody leaves a section empty, which would be to rename it."""
        if list(self.sections.values()).count(self.sections[s]) > 1:
            address = self.world.url("student", self.world.students[s].pk)
            with mock.patch("forewarn.web.lists.updates.this_week"):
                self.world.staff.post(address, {"details": "", "section": section})
            self.sections[s] = section

    @rule(t=tests, hide=st.sampled_from([False, False, False, True]), later=st.booleans())
    def release(self, t, hide, later):
        self.wait(16 * later)
        self.post("release", t, **({"hide": ""} if hide else {}))
        busy = any(self.is_working(t, s) or self.is_reopened(t, s) for s in STUDENTS)
        if hide or not (busy or self.is_open(t, "A") or self.is_open(t, "B")):
            self.papers[t].released = not hide

    # What must agree.

    @invariant()
    def the_marks_table_and_its_download(self):
        page = self.world.staff.get(self.world.url("marks")).text
        rows = [re.findall(r"<t[hd].*?</t[hd]>", row, re.S) for row in page.split("<tr>")[2:]]
        cells = {strip_tags(row[0]): [strip_tags(cell).strip() for cell in row[2:]] for row in rows}
        lines = csv.reader(io.StringIO(self.world.staff.get(self.world.url("marks-download")).text))
        saved = {line[1]: line[4:] for line in lines}
        for s in STUDENTS:
            name, shares = self.world.students[s].name, [self.share(t, s) for t in self.begun()]
            known = [share for share in shares if share is not None]
            average = sum(known) / len(known) if known else None
            shown = [
                self.shown_mark(t, s) if self.counted(t, s) else self.standing(t, s) for t in self.begun()
            ]
            assert cells[name] == ["–" if average is None else f"{average:.0%}", *shown]
            words = [*(self.standing(t, s).lower() for t in self.begun()), ""]
            for cell, word, share in zip(saved[name], words, [*shares, average], strict=True):
                if word in ("absent", "excused") or share is None:
                    assert cell == (word if word in ("absent", "excused") else "")
                else:
                    assert float(cell) == pytest.approx(100 * share, abs=0.051)
            self.seen.update(self.standing(t, s) for t in self.begun())

    @invariant()
    def the_students_pages(self):
        for (t, s), phone in self.phones.items():
            if s in self.papers[t].tries and not self.is_working(t, s):
                page = strip_tags(phone.get(phone.url("attempt")).text)
                is_shown = self.papers[t].released
                assert ("Because of" in page) <= is_shown
                assert ("You are excused" in page) == (is_shown and self.standing(t, s) == "Excused")
                expected = [self.shown_mark(t, s)] if is_shown and self.counted(t, s) else []
                assert re.findall(r"Your mark: (\d+ of \d+|\d+%)", page) == expected
                self.seen["a released mark"] += len(expected)

    @invariant()
    def the_forecasts_term(self):
        self.check_answers(whole_term(self.world.term))

    def check_answers(self, term):
        statuses = {"Absent": "absent", "Excused": "excused"}
        for t in self.begun():
            for s in STUDENTS:
                rows = term.answers.filter(quiz=self.stored[t].name, student=self.world.students[s].label)
                scores = sorted(float(choice == "right") for choice in self.counted(t, s))
                assert sorted(rows["score"].drop_nulls()) == scores
                assert rows["question"].drop_nulls().n_unique() == len(scores)
                missing = set(rows["status"]) & set(statuses.values())
                assert missing == {statuses.get(self.standing(t, s))} - {None}

    @rule()
    def the_export_results_and_calibration(self):
        """These are too slow to check after every step. Each run also ends with them."""
        with zipfile.ZipFile(io.BytesIO(self.world.staff.get(self.world.url("export")).content)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        self.check_answers(read_files(files).require())
        calibration.calibrate.refresh(self.world.course)
        for t, paper in enumerate(self.papers):
            sat = [s for s in STUDENTS if self.standing(t, s) == "Finished"]
            page = self.world.staff.get(self.world.url("results", self.stored[t].pk))
            asked = Counter(question for s in sat for question in paper.tries[s].answers)
            right = Counter(q for s in sat for q, word in paper.tries[s].answers.items() if word == "right")
            tallies = {int(w.question.title.split()[1]): tally for w, tally in page.context["rows"]}
            assert {q: (tally.asked, tally.rows[0].students) for q, tally in tallies.items()} == {
                q: (asked[q], right[q]) for q in asked
            }
            fitted = Wording.objects.filter(question__unit=self.stored[t].unit)
            assert sum(w.answered for w in fitted) == sum(len(self.counted(t, s)) for s in sat)
            self.seen["a timed-out adaptive test"] += paper.adaptive and any(
                len(paper.tries[s].answers) < LENGTH for s in sat
            )
        measured = set(self.world.term.students.exclude(ability=None).values_list("label", flat=True))
        assert measured == {
            self.world.students[s].label for s in STUDENTS if self.counted(0, s) + self.counted(1, s)
        }

    def teardown(self):
        with self.stack:
            try:
                if self.begun():
                    self.the_export_results_and_calibration()
            finally:
                transaction.set_rollback(True)


def test_marks_agree_everywhere(world):
    world.term.students.all().delete()
    world.test.delete()
    world.enrol("AABB")
    stored = [
        world.add_test(
            name, week, unit=add_questions(world.course, name, 45), adaptive=week == 2, length=LENGTH
        )
        for week, name in enumerate(["Fixed", "Adaptive"], start=1)
    ]
    stored[0].question_ids = stored[0].question_ids[:LENGTH]
    stored[0].save()
    seen = Counter()
    run_state_machine_as_test(
        lambda: Term(world, stored, seen),
        settings=settings(max_examples=10, stateful_step_count=20, phases=[Phase.generate]),
    )
    reached = {"Absent", "Excused", "Finished", "Working", "a released mark", "a timed-out adaptive test"}
    assert reached <= set(+seen)
