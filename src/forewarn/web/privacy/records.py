"""Everything that the server holds on one student, as a file to hand to them."""

import json
from collections.abc import Sequence
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Q, QuerySet
from django.forms.models import model_to_dict

from forewarn.readers import student_rows
from forewarn.readers.students.identity import loose
from forewarn.web.checks.models import Answer
from forewarn.web.courses.locks import locked
from forewarn.web.courses.models import CourseTerm, Student
from forewarn.web.follow_up.models import FollowUp
from forewarn.web.lists import analysis
from forewarn.web.privacy.identifiers import identifiers
from forewarn.web.uploads.models import Appearance, UploadedFile
from forewarn.web.uploads.shelf import Shelf, path

_DETAILS = (
    *("name", "email", "section", "joined_week", "left_week", "other_columns"),
    *("added", "extra_time", "ability", "ability_se"),
)


def find(term: CourseTerm, typed: str) -> Student | None:
    """The student with this id or, if it fits just one, with this spelling of an id or this email."""
    if student := term.students.filter(label=typed).first():
        return student
    everyone = term.students.values_list("pk", "label", "email", "appearance__aliases")
    alike = [
        pk for pk, *ids, more in everyone if loose(typed) in map(loose, filter(None, ids + (more or [])))
    ]
    return term.students.get(pk=alike[0]) if len(alike) == 1 else None


def elsewhere(term: CourseTerm, label: str) -> QuerySet[Student]:
    """Those with the same id in the course's other terms. An id can be reused, so they may be others."""
    return (
        Student.objects.filter(term__course=term.course_id, label=label)
        .exclude(term=term)
        .select_related("term")
    )


def surely_the_same(student: Student | None, others: QuerySet[Student]) -> QuerySet[Student]:
    """Those of `elsewhere` who have the student's name or email too."""
    if student is None:
        return others.none()
    return others.filter(Q(name=student.name) & ~Q(name="") | Q(email=student.email) & ~Q(email=""))


def export(term_ids: Sequence[int], label: str) -> bytes:
    """A background job: the student's records in these terms, as JSON."""
    terms = []
    for term_id in term_ids:
        with locked(term_id) as term:
            terms.append(_held(term, label))
    held = {"student": label, "terms": terms}
    return json.dumps(held, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2).encode()


def _held(term: CourseTerm, label: str) -> dict[str, Any]:
    held = {"course": term.course.name, "term": term.name, "uploaded_files": _uploaded(term, label)}
    if (student := term.students.filter(label=label).first()) is None:
        return held
    key, appearance = str(student.pk), Appearance.objects.filter(student=student).first()
    follow_up = FollowUp.objects.filter(student=student).first()
    week = analysis.this_week.refresh(term)
    forecast = [row for row in week.rows("evidence", "trend") if row["id"] == student.pk] if week else []
    return held | {
        "details": model_to_dict(student, _DETAILS) | {"has_sign_in_code": bool(student.code_hash)},
        "other_ids": appearance.aliases if appearance else [],
        "check_tests": _check_tests(student),
        "arrangements": list(student.arrangements.values("test__name", "excused", "reopened_until")),
        "latest_forecast": [{k: v for k, v in row.items() if k not in ("id", "earlier")} for row in forecast],
        "weekly_lists": [
            {
                "week": issued.week,
                "made": issued.made,
                "risk": issued.risks[key],
                "on_the_list": key in issued.reasons,
                "reason": issued.reasons.get(key),
            }
            for issued in term.lists.all()
            if key in issued.risks
        ],
        "follow_up": follow_up
        and {**model_to_dict(follow_up, ["state", "week", "risk"]), "owner": str(follow_up.owner or "")},
        "notes": list(student.notes.values("written", "author", "week", "state", "text")),
    }


def _uploaded(term: CourseTerm, label: str) -> list[dict[str, Any]]:
    ids, settings = identifiers(term, label), Shelf.of(term).settings
    files = UploadedFile.objects.filter(upload__term=term).exclude(upload__state="preview")
    return [
        {"file": file.name, "uploaded": file.upload.changed, "state": file.upload.state, "rows": rows}
        for file in files.select_related("upload").iterator(chunk_size=1)
        if (rows := student_rows(path(file), bytes(file.content), ids, settings))
    ]


def _check_tests(student: Student) -> list[dict[str, Any]]:
    """A mark shows only once it is released, since the file is for the student."""
    return [
        {
            "test": attempt.test.name,
            **model_to_dict(attempt, ["started", "deadline", "submitted", "prior_ability", "prior_se"]),
            "answers": [
                {
                    "question": answer.wording.text,
                    "chosen": None if answer.choice is None else answer.wording.options[answer.choice],
                    "mark": answer.wording.credit(answer.choice) if attempt.test.released else "not released",
                }
                for answer in Answer.objects.filter(attempt=attempt)
                .select_related("wording")
                .order_by("position")
            ],
        }
        for attempt in student.attempts.select_related("test").order_by("test__week")
    ]
