from forewarn.web.courses import invitations
from forewarn.web.courses.models import Invitation
from tests.web.visitors import (
    ANY_INSTRUCTOR,
    ANY_STAFF,
    ANY_STUDENT,
    CLASS,
    COURSE_STAFF,
    EVERYONE,
    INSTRUCTOR,
    THEIR_STAFF,
)

_NAMES = {
    EVERYONE: "enter join leave sign-in sign-out welcome reset enter-demo",
    ANY_STUDENT: "home my-results read",
    CLASS: "attempt answer clock start proceed",
    ANY_STAFF: "courses landing account invited",
    ANY_INSTRUCTOR: "colleague",
    COURSE_STAFF: "course students codes slips tests test live register results export marks marks-download",
    THEIR_STAFF: "student script extra-time",
    INSTRUCTOR: """
        rename-course course-language delete-course
        staff member withdraw bank import unit new-question question key term-settings
        upload-roster new-student merge new-test edit-test test-questions delete-test release
        timetable rename-section starter export-bank wording wrong-answers
    """,
}
EXPECTED = {name: who for who, names in _NAMES.items() for name in names.split()}


def arguments(world):
    question = world.unit.questions.first()
    return {
        "token": invitations.invite(course=world.course).split("/")[2],
        "invitation_id": Invitation.objects.get().pk,
        "batch": "any",
        "uidb64": "any",
        "code": world.codes[5],
        "course_id": world.course.pk,
        "term_id": world.term.pk,
        "member_id": world.tutor.pk,
        "unit_id": world.unit.pk,
        "question_id": question.pk,
        "wording_id": question.wording.pk,
        "test_id": world.test.pk,
        "student_id": world.students[0].pk,
    }
