"""What a term's class list holds on a student."""

from typing import Any

from django.forms.models import model_to_dict

from forewarn.web.courses.models import Student


def records(student: Student) -> dict[str, Any]:
    details = model_to_dict(student, exclude=["id", "term", "code_start", "code_hash"])
    return {
        "details": details | {"has_sign_in_code": bool(student.code_hash)},
        "other_ids": list(student.outside_ids.values_list("value", flat=True)),
    }
