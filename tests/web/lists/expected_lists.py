from forewarn.web.courses import plans
from forewarn.web.lists import analysis
from forewarn.web.uploads import jobs
from forewarn.web.uploads.edits import Edits
from tests.web.visitors import COURSE_STAFF, INSTRUCTOR, THEIR_STAFF

_NAMES = {
    COURSE_STAFF: "front reteach trust download lists list edition",
    frozenset({"tutor"}): "note",
    THEIR_STAFF: "case follow-up draft",
    INSTRUCTOR: "uploads past-term preview change-upload plan export-term student-data delete-term roll-over",
}
EXPECTED = {name: who for who, names in _NAMES.items() for name in names.split()}


def arguments(world):
    """Both sections are on the week's list, and a preview names students of both."""
    marks = "student,week,item,score\n" + "".join(
        f"{student.label},2,{item},{int(item < place % 3)}\n"
        for place, student in enumerate(world.students)
        for item in range(3)
    )
    kept = jobs.start(world.term.pk, "Someone", "", Edits([("responses.csv", marks.encode())]))
    jobs.revise(world.term.pk, kept, Edits(), keep=True)
    plans.change(world.term, capacity=6)
    analysis.this_week.refresh(world.term)
    assert {str(world.students[n].pk) for n in (0, 3)} <= set(world.term.lists.get(week=2).reasons)
    note = world.students[0].notes.create(author="Tutor", user=world.tutor.user, text="Seen")
    results = Edits([("outcomes.csv", b"student,passed\nid-001,yes\nid-004,no\n")])
    return {
        "upload_id": jobs.start(world.term.pk, "Someone", "", results),
        "number": 2,
        "edition": 1,
        "note_id": note.pk,
    }
