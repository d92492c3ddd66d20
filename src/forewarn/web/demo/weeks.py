"""The demo's weekly routine: uploads, tutors, earlier lists, and follow-up that is under way."""

from datetime import UTC, datetime, time, timedelta

from django.contrib.auth.models import User

from forewarn.readers import term_files
from forewarn.term import Term
from forewarn.web.courses import plans
from forewarn.web.courses.access import staff_of
from forewarn.web.courses.models import CourseTerm, Role
from forewarn.web.courses.staff import admit
from forewarn.web.follow_up import notes
from forewarn.web.follow_up.groups import Case
from forewarn.web.follow_up.models import ContactState
from forewarn.web.lists import analysis
from forewarn.web.uploads import jobs
from forewarn.web.uploads.edits import Edits
from forewarn.web.uploads.terms import whole_term

CAPACITY = 40
_NOTES = (
    (ContactState.CONTACTED, "Sent the draft. No reply yet."),
    (
        ContactState.CONTACTED,
        "Met for twenty minutes and went through last week's test. Coming to the workshop.",
    ),
    (ContactState.RESOLVED, "Was ill at the start of term, and has the notes now."),
)


def add_follow_up(last: tuple[CourseTerm, Term], this: tuple[CourseTerm, Term]) -> None:
    for term, truth in (last, this):
        plans.change(term, capacity=CAPACITY)
        _upload(term, truth, "placement.csv")
    for number, section in enumerate(this[0].sections(), start=1):
        user = User.objects.create_user(f"tutor-{number}@example.edu", first_name=f"Tutor {number}")
        admit(this[0].course, user, Role.TUTOR, [(this[0].pk, section)])
    _replay(last[0], contacts=0)
    _upload(*last, "outcomes.csv")
    plans.change(last[0], finished=True)
    _replay(this[0], contacts=3)
    for term, _ in (last, this):
        analysis.this_week.refresh(term)


def _upload(term: CourseTerm, truth: Term, name: str) -> None:
    upload_id = jobs.start(term.pk, "Demo teacher", "", Edits([(name, term_files(truth)[name])]))
    assert upload_id
    jobs.revise(term.pk, upload_id, Edits(), keep=True)


def _replay(term: CourseTerm, contacts: int) -> None:
    """Issue the lists of the weeks gone by, and have some students on each contacted."""
    students = {student.label: student for student in term.students.all()}
    tutor_of = {section: member for member in staff_of(term) for section in member.sections}
    weeks = list(term.tests.filter(released=True).values_list("week", flat=True))
    marks = whole_term(term)
    for week in weeks[:-1] if contacts else weeks:
        found = analysis.forecast_of(term, marks, week)
        rows = found.table.to_dicts()
        for row in rows:
            row["id"] = students[row["student"]].pk
        day = datetime.combine(term.start, time(9), UTC) + timedelta(weeks=week - 1, days=1)
        risks = {row["id"]: row["risk"] for row in rows}
        reasons = {row["id"]: row["reason"] for row in rows if row["flagged"]}
        term.lists.create(
            week=week, made=day, rule=str(found.rule), risks=risks, reasons=reasons, drift=found.drift
        )
        followed = set(term.students.exclude(follow_up=None).values_list("pk", flat=True))
        waiting = [row for row in rows if row["flagged"] and row["id"] not in followed]
        for row, (state, text) in zip(waiting[::4], _NOTES[:contacts], strict=False):
            student = students[row["student"]]
            tutor = tutor_of.get(student.section) or term.course.staff.get(role=Role.INSTRUCTOR)
            notes.record(student, tutor, week, Case(row, None), {"state": state, "note": text})
            student.notes.update(written=day + timedelta(days=1))
