"""What check tests hold on a student."""

from typing import Any

from django.forms.models import model_to_dict

from forewarn.web.checks.models import Answer
from forewarn.web.courses.models import Student


def records(student: Student) -> dict[str, Any]:
    """A mark shows only once it is released, since the export is for the student."""
    tests = [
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
    arrangements = student.arrangements.values("test__name", "excused", "reopened_until")
    due = student.due.order_by("closes").values("test__name", "sitting__section", "closes")
    return {"check_tests": tests, "due_at": list(due), "arrangements": list(arrangements)}
