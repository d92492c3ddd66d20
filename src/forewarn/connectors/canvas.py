"""A Canvas course: totals from its submissions, and marks for each question from a classic quiz's history."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from forewarn.connectors.client import Client, PlatformError, Reply
from forewarn.connectors.course import (
    LAUNCH_PATH,
    Assessment,
    BadToken,
    Course,
    Mark,
    Progress,
    Student,
    stamp,
)
from forewarn.readers.platforms.pulled import TOTAL, Answer

Json = dict[str, Any]
# Canvas's largest page, and how many students one call asks about.
PAGE, STUDENTS = 100, 50
OFFLINE = {"none", "on_paper"}


class Canvas:
    """`fetch` gives the course with totals, and then with questions. Every call is a GET."""

    name = "Canvas"

    def __init__(self, client: Client, token: str, course: int, say: Progress, now: float) -> None:
        self.client, self.course, self.say, self.now = client, course, say, now
        self._groups: dict[Any, float] = {}
        self._headers = {"Authorization": f"Bearer {token}"}

    def fetch(self, before: Course) -> Iterator[Course]:
        about = self._content(next(self._pages("", include=["term"])))
        start = _time(about.get("start_at") or (about.get("term") or {}).get("start_at"))
        students, total = self._class()
        assignments = [a for a in self._list("/assignments") if a["published"] and a["points_possible"]]
        assignments = [each for each in assignments if each["grading_type"] != "not_graded"]
        works, sent = [], [Assessment(str(a["id"]), a["name"], None, []) for a in assignments if _is_sent(a)]
        assignments = [each for each in assignments if not _is_sent(each)]
        for place, assignment in enumerate(assignments, start=1):
            self.say(f"Totals of assignment {place} of {len(assignments)}")
            works.append(self._column(assignment, students))
        yield Course("canvas", students, [*works, total], start, sent=sent)

        for place, assignment in enumerate(assignments):
            if quiz := assignment.get("quiz_id"):
                self.say(f'The questions of "{works[place].title}"')
                works[place] = self._with_questions(works[place], quiz, before.work(works[place].id))
        yield Course("canvas", students, [*works, total], start, sent=sent)

    def _class(self) -> tuple[list[Student], Assessment]:
        self.say("The class list")
        sections = {section["id"]: section["name"] for section in self._list("/sections")}
        users = self._list(
            "/users",
            enrollment_type=["student"],
            enrollment_state=["active", "invited", "inactive", "completed"],
            include=["enrollments", "email"],
        )
        own = {u["id"]: [e for e in u["enrollments"] if e["type"] == "StudentEnrollment"] for u in users}
        states = {each["enrollment_state"] for some in own.values() for each in some}
        # Once a course has been concluded, so have the enrolments of all who stayed to its end.
        staying = {"active", "invited"} if "active" in states else {"active", "invited", "completed"}
        students, totals = [], []
        for user in {user["id"]: user for user in users if own[user["id"]]}.values():
            current = [each for each in own[user["id"]] if each["enrollment_state"] in staying]
            enrolments, key = current or own[user["id"]], str(user["id"])
            last, _, first = (user.get("sortable_name") or user["name"]).partition(", ")
            section = ", ".join(sorted({sections.get(e["course_section_id"], "") for e in enrolments} - {""}))
            number, email = user.get("sis_user_id") or "", user.get("email") or ""
            students.append(
                Student(key, number, first, last, email, section, "active" if current else "inactive")
            )
            score = (enrolments[0].get("grades") or {}).get("final_score")
            totals.append(Mark(key, "" if score is None else "marked", score))
        return students, Assessment(TOTAL, "Course total", 100, totals)

    def _column(self, assignment: Json, students: list[Student]) -> Assessment:
        """A student to whom the work was not assigned has no submission, not even an empty one."""
        due = _time(assignment.get("due_at"))
        found = {str(each["user_id"]): each for each in self._submissions(assignment["id"], ["all"])}
        marks, dues = [], [time for each in found.values() if (time := _time(each.get("cached_due_date")))]
        # With a date for each section there may be none for the assignment itself.
        due = due or (sorted(dues)[len(dues) // 2] if dues else None)
        for user in (student.user for student in students):
            marks.append(
                self._total(found[user], assignment, due) if user in found else Mark(user, "not asked")
            )
        is_online = not OFFLINE.issuperset(assignment["submission_types"])
        title = " ".join(assignment["name"].split())
        return Assessment(str(assignment["id"]), title, assignment["points_possible"], marks, due, is_online)

    def _total(self, submission: Json, assignment: Json, due: float | None) -> Mark:
        user, score, state = str(submission["user_id"]), submission["score"], submission["workflow_state"]
        if submission.get("excused"):
            return Mark(user, "excused")
        time = _time(submission.get("submitted_at") or submission.get("graded_at"))
        facts = [submission.get(name) for name in ("attempt", "graded_at", "score", "workflow_state")]
        made = stamp(*facts, assignment.get("updated_at")) * bool(assignment.get("quiz_id"))
        if state == "pending_review" or (score is None and submission.get("submitted_at")):
            return Mark(user, "unmarked", None, time, stamp=made)
        if score is not None:
            return Mark(user, "marked", score, time, stamp=made)
        own_due = _time(submission.get("cached_due_date")) or 0
        return Mark(user, "extended" if own_due > max(self.now, due or 0) else "")

    def _with_questions(self, work: Assessment, quiz: int, old: Assessment) -> Assessment:
        """Only those students' attempts are fetched whose submission has changed."""
        stamps = {mark.user: mark.stamp for mark in work.marks if mark.is_work}
        attempts = [mark for mark in old.marks if mark.answers and mark.stamp == stamps.get(mark.user)]
        wanted = sorted(stamps.keys() - {mark.user for mark in attempts})
        points = {answer.key: answer.out_of for mark in attempts for answer in mark.answers}
        for first in range(0, len(wanted), STUDENTS):
            some = wanted[first : first + STUDENTS]
            for submission in self._submissions(work.id, some, include=["submission_history"]):
                user, versions = str(submission["user_id"]), defaultdict(list)
                for version in filter(None, submission["submission_history"]):
                    if isinstance(version.get("submission_data"), list):
                        versions[version["attempt"]].append(version)
                # An attempt that was marked again has several versions, the newest first.
                for newest, *_ in versions.values():
                    attempts.append(
                        replace(self._attempt(newest, quiz, points), user=user, stamp=stamps[user])
                    )
        # A graded survey has points for taking part, and none for its questions.
        is_survey = not any(answer.score for mark in attempts for answer in mark.answers)
        return work if is_survey and not old.has_questions else work.with_attempts(attempts)

    def _attempt(self, version: Json, quiz: int, points: dict[str, float | None]) -> Mark:
        """`points` gains the maxima of questions that it lacks, such as those drawn from a bank."""
        given = {f"q{each['question_id']}": each for each in version["submission_data"]}
        if given.keys() - points.keys():
            which = {"quiz_submission_id": version["id"], "quiz_submission_attempt": version["attempt"]}
            points |= dict.fromkeys(given.keys() - points.keys()) | self._maxima(quiz, which)
        waits = version["workflow_state"] == "pending_review"
        answers = tuple(
            Answer(
                key, None if waits and each["correct"] == "undefined" else each["points"] or 0, points[key]
            )
            for key, each in given.items()
            if points[key] != 0
        )
        score, time = None if waits else version["score"], _time(version["submitted_at"])
        return Mark("", "unmarked" if waits else "marked", score, time, version["attempt"], "", answers)

    def _maxima(self, quiz: int, attempt: Json) -> dict[str, float]:
        """What the questions of one attempt are worth. In a group, the group says."""
        questions, path = self._list(f"/quizzes/{quiz}/questions", **attempt), f"/quizzes/{quiz}/groups"
        for key in {each.get("quiz_group_id") for each in questions} - {None} - self._groups.keys():
            self._groups[key] = self._content(next(self._pages(f"{path}/{int(key or 0)}")))["question_points"]
        return {
            f"q{each['id']}": self._groups.get(each.get("quiz_group_id"), each["points_possible"]) or 0
            for each in questions
        }

    def _submissions(self, assignment: object, students: list[str], **more: Any) -> list[Json]:
        unwanted = ["body", "attachments", "discussion_entries", "preview_url"]
        return self._list(
            "/students/submissions",
            assignment_ids=[assignment],
            student_ids=students,
            exclude_response_fields=unwanted,
            **more,
        )

    def _list(self, path: str, **query: Any) -> list[Json]:
        return [each for page in self._pages(path, per_page=PAGE, **query) for each in self._content(page)]

    def _pages(self, path: str, **query: Any) -> Iterator[Reply]:
        params = {f"{name}[]" if isinstance(value, list) else name: value for name, value in query.items()}
        return self.client.pages(f"api/v1/courses/{self.course}{path}", params=params, headers=self._headers)

    def _content(self, reply: Reply) -> Any:
        """Canvas gives 401 both for a bad token and for a lack of rights, and challenges only the first."""
        if reply.status == 401 and "www-authenticate" in reply.headers:
            raise BadToken("Canvas does not accept the token. It may have expired.\nGet a new token.")
        if reply.status != 200:
            raise PlatformError(
                f"Canvas will not show course {self.course} to this token (HTTP {reply.status}).\n"
                "Check the number after /courses/ in the course's address, and that you teach it."
            )
        return reply.json()


def _is_sent(assignment: Json) -> bool:
    return LAUNCH_PATH in ((assignment.get("external_tool_tag_attributes") or {}).get("url") or "")


def _time(text: str | None) -> float | None:
    return datetime.fromisoformat(text).timestamp() if text else None
