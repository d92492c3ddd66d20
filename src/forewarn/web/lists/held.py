"""What forecasts and issued lists hold on a student."""

from typing import Any

from forewarn.web.courses.models import Student
from forewarn.web.lists import analysis


def records(student: Student) -> dict[str, Any]:
    key, week = str(student.pk), analysis.this_week.refresh(student.term)
    rows = [row for row in week.rows("evidence", "trend") if row["id"] == student.pk]
    return {
        "latest_forecast": [{k: v for k, v in row.items() if k not in ("id", "earlier")} for row in rows],
        "weekly_lists": [
            {"week": issued.week, "made": issued.made, "risk": issued.risks[key]}
            | {"on_the_list": key in issued.reasons, "reason": issued.reasons.get(key)}
            for issued in student.term.lists.all()
            if key in issued.risks
        ],
    }
