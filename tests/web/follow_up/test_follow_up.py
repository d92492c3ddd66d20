from hypothesis import given
from hypothesis import strategies as st

from forewarn.web.bank import editing
from forewarn.web.checks.results import check_term
from forewarn.web.follow_up.groups import Group, cases
from forewarn.web.follow_up.models import FollowUp, State
from tests.web.desk import results, sheet, steady, words


def row(number, risk, flagged=True, earlier=None):
    facts = {"was_flagged": False, "check_enrolment": False, "earlier": earlier or {}}
    return {"id": number, "risk": risk, "flagged": flagged, **facts}


def group(risk, contacted_at, week=5, **more):
    contacted = FollowUp(state=State.CONTACTED, week=3, risk=contacted_at)
    (case,) = cases([row(1, risk, **more)], week, {1: contacted}, None)
    assert not case.is_new
    return case.group


def test_who_comes_back():
    assert group(0.59, contacted_at=0.5) == Group.CONTACTED
    assert group(0.60, contacted_at=0.5) == Group.TO_CONTACT
    assert group(0.96, contacted_at=0.92) == Group.TO_CONTACT
    assert group(0.9, contacted_at=0.5, week=3) == Group.CONTACTED
    assert group(0.3, contacted_at=0.1, flagged=False) == Group.CONTACTED
    assert group(0.5, contacted_at=0.5, earlier={4: 0.2}) == Group.TO_CONTACT
    assert group(0.5, contacted_at=0.5, earlier={2: 0.2}) == Group.CONTACTED


@given(st.lists(st.sampled_from([None, 4, 5]), min_size=1, max_size=30), st.integers(1, 12))
def test_the_week_holds_as_many_as_staff_can_see_and_contact_adds_nobody(contacted_in, capacity):
    rows = [row(n, 1 - n / 40, flagged=n < capacity) for n in range(len(contacted_in))]
    follow_ups = {
        n: FollowUp(state=State.CONTACTED, week=week, risk=1)
        for n, week in enumerate(contacted_in)
        if week == 4
    }

    def offered():
        found = cases(rows, 5, follow_ups, capacity)
        return [case.row["id"] for case in found if case.group in (Group.TO_CONTACT, Group.NEXT_IN_LINE)]

    waiting = offered()
    assert waiting == [n for n, week in enumerate(contacted_in) if week != 4][:capacity]
    done = [n for n in waiting if contacted_in[n] == 5]
    follow_ups |= {n: FollowUp(state=State.CONTACTED, week=5, risk=1) for n in done}
    assert offered() == [n for n in waiting if n not in done]


def test_a_student_through_the_weeks(world, desk, tutor):
    desk.post("plan", capacity=3)
    marks = steady(2)
    desk.keep({"marks.csv": sheet(marks)})
    assert [str(case.owner) for case in desk.cases().values()] == [f"tutor-{s}@example.edu" for s in "aba"]
    tutor.mark("s-0003", note="Met in the lab", owner=world.instructor.pk)
    assert list(desk.cases()) == ["s-0001", "s-0002"]
    assert list(desk.cases("contacted", mine="on")) == ["s-0003"]

    desk.keep({"marks.csv": sheet(steady(3))})
    assert {s: case.group for s, case in desk.cases().items()} == {
        "s-0001": Group.TO_CONTACT,
        "s-0002": Group.TO_CONTACT,
        "s-0004": Group.NEXT_IN_LINE,
    }
    desk.keep({"marks.csv": sheet(steady(6) | {"s-0003": [*steady(3)["s-0003"], "", "", ""]})})
    assert desk.cases()["s-0003"].is_back
    tutor.mark("s-0003")
    assert "s-0003" in desk.cases("contacted")
    page = words(tutor.get("case", desk.student("s-0003")))
    assert "week 6 Contacted" in page
    assert "tutor-a@example.edu · week 2 Contacted Met in the lab" in page


def test_only_someone_who_may_see_a_student_can_own_them(world, desk):
    desk.keep({"marks.csv": sheet(steady(2))})
    for member in (world.other_tutor, world.outsider):
        assert desk.mark("s-0001", owner=member.pk).status_code == 400
    assert not FollowUp.objects.exists()


def test_a_list_follows_the_data_until_it_is_acted_on(desk):
    def listed(week):
        return [row[0]["label"] for row in desk.get("list", week).context["page"]]

    desk.keep({"marks.csv": sheet(steady(1))})
    desk.post("plan", capacity=2)
    assert listed(1) == ["s-0001", "s-0002"]
    desk.mark("s-0002")
    desk.keep({"marks.csv": sheet(steady(1) | {"s-0001": [10]})})
    assert (listed(1), list(desk.cases())) == (["s-0001", "s-0002"], ["s-0003"])
    desk.keep({"marks.csv": sheet(steady(2))})
    desk.keep({"marks.csv": sheet(steady(3))})
    desk.post("plan", capacity=3)
    assert [len(listed(week)) for week in (1, 2, 3)] == [2, 2, 3]


def test_results_score_the_lists_and_the_term_becomes_history(desk):
    desk.post("plan", capacity=4)
    desk.keep({"marks.csv": sheet(steady(2))})
    assert desk.post("roll-over", name="Next").status_code == 400
    desk.keep({"marks.csv": sheet(steady(5)), "outcomes.csv": results({1, 2, 3, 9, 12}, size=19)})
    ((issued, score),) = desk.get("lists").context["rows"]
    assert (issued.week, score.listed, score.caught, score.failed, score.known) == (2, 4, 3, 5, 19)
    assert (score.precision, score.recall, score.rate_elsewhere) == (3 / 4, 3 / 5, 2 / 15)
    assert "cannot show whether contact helped" in words(desk.get("lists"))

    desk.browser.post(desk.post("roll-over").request["PATH_INFO"], {"name": "Next", "start": "2099-09-01"})
    desk.term = desk.term.course.terms.get(name="Next")
    desk.keep({"marks.csv": sheet(steady(2)).replace(b"s-0", b"t-0")})
    assert len(desk.cases()) == 4
    assert "Learned from Autumn" in words(desk.get("trust"))


def test_a_section_that_sits_later_joins_the_issued_list_as_its_staff_saw_it(world, checks, wait):
    def shown():
        return {str(case.row["id"]): case.row["risk"] for case in checks.cases("everyone").values()}

    def sit(section, marks):
        world.open(section)
        for number, right in marks.items():
            world.sit(number, right)
        # The list waits for the first section, and does not go away again for the second.
        assert check_term(world.term).quizzes[0].open == (section == "A")
        wait(minutes=30)
        return shown()

    early = sit("A", {0: 1, 1: 3, 2: 5})
    checks.mark("id-001")
    late = sit("B", {3: 0, 4: 4, 5: 5})
    keys = [str(student.pk) for student in world.students]
    as_seen = {key: early[key] for key in keys[:3]} | {key: late[key] for key in keys[3:]}
    assert early != as_seen != late
    assert world.term.lists.get().risks == as_seen
    assert keys[3] in world.term.lists.get().reasons
    editing.correct_key(world.unit.questions.first().wording, [1], voided=False)
    assert shown() != late
    assert world.term.lists.get().risks == as_seen
