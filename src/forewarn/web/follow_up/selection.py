"""Which of their students a member of staff is looking at."""

from collections.abc import Sequence

from django.http import QueryDict

from forewarn.report.students import QuizState
from forewarn.web.courses.models import Membership
from forewarn.web.follow_up.groups import OFFERED, Case, Group
from forewarn.web.lists.week import Week
from forewarn.web.site.search import is_found, words_of

SHOWN = {
    "to-contact": ("To contact", OFFERED),
    "contacted": ("Contacted", (Group.CONTACTED,)),
    "resolved": ("Resolved", (Group.RESOLVED,)),
    "no-answer": ("No answer", (Group.NO_ANSWER,)),
    "enrolment": ("Check enrolment", (Group.CHECK_ENROLMENT,)),
    "no-place": ("No place by lot", (Group.NO_PLACE,)),
    "off": ("Off the list", (Group.OFF_THE_LIST,)),
    "everyone": ("Everyone", tuple(Group)),
}


def filtered(cases: list[Case], query: QueryDict, member: Membership) -> list[Case]:
    if section := query.get("section"):
        cases = [case for case in cases if case.row["section"] == section]
    return [case for case in cases if case.owner == member] if query.get("mine") else cases


def in_tab(cases: Sequence[Case], show: str, query: QueryDict) -> list[Case]:
    chosen = [case for case in cases if case.group in SHOWN[show][1]]
    if sought := words_of(query.get("q", "")):
        chosen = [case for case in chosen if is_found(sought, case.row["name"] or "", case.row["student"])]
    if show == "to-contact":
        chosen.sort(key=lambda case: case.group == Group.NEXT_IN_LINE)
    return chosen


def absences(week: Week, cases: Sequence[Case]) -> dict[str, tuple[int, list[Case]]]:
    """Give the week of each quiz that any of these students missed, and who did, latest quiz first."""
    states = {row["id"]: row["states"] for row in week.rows("states")}
    found = {
        quiz.name: (quiz.week, [case for case in cases if states[case.row["id"]][place] == QuizState.MISSED])
        for place, quiz in enumerate(week.report.quizzes if week.report else ())
    }
    return {name: found[name] for name in reversed(found) if found[name][1]}
