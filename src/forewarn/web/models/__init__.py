"""What the server stores."""

from forewarn.web.models.bank import Question, Unit, Wording
from forewarn.web.models.checks import Answer, Arrangement, Attempt, CheckTest, Sitting
from forewarn.web.models.courses import Course, CourseTerm, Student
from forewarn.web.models.staff import Failures, Invitation, Membership, Role

__all__ = [
    "Answer",
    "Arrangement",
    "Attempt",
    "CheckTest",
    "Course",
    "CourseTerm",
    "Failures",
    "Invitation",
    "Membership",
    "Question",
    "Role",
    "Sitting",
    "Student",
    "Unit",
    "Wording",
]
