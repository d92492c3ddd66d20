"""What a stored database holds: something in every table of users' data, all of it invented."""

from django.apps import apps
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import Value
from django.db.models.functions import Concat
from django.test.utils import setup_test_environment

from forewarn.web.accounts import codes
from forewarn.web.cache.models import Result
from forewarn.web.checks import sittings
from forewarn.web.courses import invitations
from forewarn.web.courses.models import Role
from forewarn.web.follow_up.models import Digest
from tests.connectors.moodle_stand_in import moodle
from tests.connectors.school import TOKEN, School
from tests.web.checks import test_timetable
from tests.web.follow_up.test_writing import write
from tests.web.lecturer import Lecturer, results, sheet, steady
from tests.web.legacy.make_stored import STUDENT_CODE
from tests.web.lti.campus import Campus, standing_in
from tests.web.practice.learning import Learner, add_sums
from tests.web.world import World, staff_member


def fill():
    setup_test_environment()
    settings.ANALYSE_IN_PROCESS = True
    world = World()
    for add in (_tests_and_lists, _practice, _launches, _pulls, _lottery):
        add(world)
    world.term.students.filter(label="id-001").update(
        code_start=STUDENT_CODE[: codes.GROUP], code_hash=codes.digest(codes.tidy(STUDENT_CODE))
    )
    Result.objects.all().delete()
    Session.objects.all().delete()
    ours = [model for model in apps.get_models() if model.__module__.startswith("forewarn.")]
    print("Empty:", *(model._meta.label for model in ours if not model.objects.exists()))


def _tests_and_lists(world):
    world.open("A")
    world.sit(0, right=1)
    world.sit(1, right=4)
    sittings.close(world.test, ["A"])
    sittings.arrange(world.test, world.students[2], excused=True)
    invitations.invite(course=world.course, note="A new tutor")
    lecturer = Lecturer(world.instructor, world.term)
    lecturer.keep({"grades.csv": sheet(steady(3)), "outcomes.csv": results({1, 2, 5})}, past="Last year")
    lecturer.post("plan", capacity=2, message="Subject: Week {week}\n\nHello {name}")
    marks = "Student ID,Quiz 2\n" + "".join(f"id-00{n},{n + 2}\n" for n in range(1, 7))
    lecturer.keep({"marks.csv": marks.encode(), "term.toml": b'quiz."Quiz 2".topic = "Limits"'})
    Lecturer(world.tutor, world.term).mark("id-001", note="Met on Monday", owner=world.tutor.pk)
    lecturer.keep({"marks.csv": marks.replace("id-001,3", "id-001,8").encode()})
    lecturer.undo()
    test_timetable.save(world)


def _practice(world):
    unit = add_sums(world, "Sums")
    unit.links.create(title="Lecture notes", url="https://example.edu/notes")
    world.staff.post(world.url("practice-access", unit.pk), {"access": "open"})
    world.staff.post(world.url("practice-matches"), {"quiz": "Quiz 2", "unit": "none", "was": ""})
    Learner(world, 0, unit).press(recheck="").work(*[True] * 6)


def _launches(world):
    """Marks have gone to the gradebook, and Student 006 has been erased."""
    campus = Campus(world)
    with standing_in("moodle", lambda: campus.published) as platform:
        settings.PLATFORMS = [platform.url]
        campus.register(platform)
        campus.link()
        campus.launch("11")
        sittings.release(world.test, True)
        campus.act(credit="score")
        campus.tick()
        Lecturer(world.instructor, world.term).on_student("id-006", delete="", confirm="id-006")


def _pulls(world):
    """In a term of its own, 004102 has been erased."""
    lecturer = Lecturer(world.outsider, world.other_term)
    with moodle(School.of()) as site:
        settings.PLATFORMS = [site.url]
        lecturer.post("pull-connect", address=f"{site.url}/course/view.php?id=7", token=TOKEN, hours=0)
    lecturer.on_student("004102", delete="", confirm="004102")


def _lottery(world):
    """In a term of its own, those with a place have been written to, and s-0001 is referred."""
    lecturer = Lecturer(world.outsider, world.other_course.terms.create(name="By lot", weeks=14))
    lecturer.post("plan", capacity=10)
    lecturer.post("lottery", approved="on")
    lecturer.keep({"marks.csv": sheet(steady(2, 60))})
    lecturer.term.students.update(email=Concat("label", Value("@example.edu")))
    write(lecturer)
    centre = staff_member(world.other_course, "centre@example.edu", Role.SUPPORT)
    lecturer.post("follow-up", lecturer.student("s-0001"), referred_to=centre.pk)
    Digest.objects.create(member=world.outsider)
    lecturer.keep({"late.csv": sheet({"s-0099": [5, 5]})})
    lecturer.undo()
