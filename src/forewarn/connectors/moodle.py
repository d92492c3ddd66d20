"""A Moodle course: totals from the gradebook, and marks for each question from the reviews of attempts."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from forewarn.connectors.client import Client, PlatformError, Unavailable
from forewarn.connectors.course import SIGNATURE, Assessment, Course, Mark, Progress, Student, stamp
from forewarn.connectors.moodle_extensions import quiz_extensions
from forewarn.connectors.moodle_gradebook import Gradebook, Json, mark_exclusions, plain
from forewarn.connectors.moodle_service import Refused, Service
from forewarn.readers.cells.marks import number
from forewarn.readers.platforms.pulled import TOTAL, Answer

STAFF = {"editingteacher", "teacher", "manager"}
# What one call asks for. A review holds each question's whole page, at about 14 kB.
USERS, LISTS, REVIEWS, QUESTIONS = 1000, 1200, (50, 150), 750
CALLS_A_QUIZ, MOST_QUESTIONS = 30, 2500
# These come from an account or an attempt that is not there to be read.
GONE = ("invaliduser", "userdeleted", "usernotconfirmed", "invalidrecord", "invalidrecordunknown")


class Moodle:
    """`fetch` gives the course with totals, and then with questions."""

    name = "Moodle"

    def __init__(self, client: Client, token: str, course: int, say: Progress, now: float) -> None:
        self.service, self.course, self.say, self.now = Service(client, token), course, say, now

    def fetch(self, before: Course) -> Iterator[Course]:
        call = self.service.call
        site = call("core_webservice_get_site_info")
        taught = call("core_enrol_get_users_courses", userid=site["userid"], returnusercount=0)
        listed = call("mod_quiz_get_quizzes_by_courses", courseids=[self.course])
        if listed["warnings"] and not listed["quizzes"]:
            raise PlatformError(
                f"This token cannot open course {self.course}.\n"
                "Check the number after id= in the course's address, and that you teach it."
            )
        self.say("The class list")
        users = self._users(userfields="id,firstname,lastname,fullname,email,idnumber,groups,roles")
        students, grades = self._class(users, before)
        extended = quiz_extensions(self.service, site, listed["quizzes"], users, self.now)
        quizzes, works, quiz_of = {quiz["coursemodule"]: quiz for quiz in listed["quizzes"]}, [], {}
        assignments, sent = self._assignments(), []
        for item in {key: item for items in grades.values() for key, item in items.items()}.values():
            if (work := _column(item, students, grades)) is None:
                continue
            if quiz := quizzes.get(item.get("cmid")):
                work, quiz_of[work.id] = replace(work, due=quiz.get("timeclose"), is_online=True), quiz
                work = _extended(work, {user for key, user in extended if key == quiz["id"]})
            elif assignment := assignments.get(item.get("cmid", 0)):
                work = self._with_hand_ins(work, assignment)
            elif any(_is_signed(items.get(item["id"], {})) for items in grades.values()):
                sent.append(work)
                continue
            works.append(work)
        start = next((each.get("startdate") for each in taught if each["id"] == self.course), None)
        yield Course("moodle", students, works, start, sent=sent)

        detailed, notes = {}, []
        for place, work in enumerate((work for work in works if work.id in quiz_of), start=1):
            old, step = before.work(work.id), f"Quiz {place} of {len(quiz_of)}"
            try:
                detailed[work.id] = self._with_questions(work, quiz_of[work.id], old, step)
            except Refused as refusal:
                detailed[work.id] = replace(work, marks=old.marks) if old.has_questions else work
                outcome = "keeps its earlier marks" if old.has_questions else "has only totals"
                notes.append(
                    f'Moodle would not show the attempts at "{work.title}" ({refusal.code}), so it {outcome}.'
                )
        yield Course(
            "moodle", students, [detailed.get(work.id, work) for work in works], start, notes, sent=sent
        )

    def _class(
        self, users: dict[int, Json], before: Course
    ) -> tuple[list[Student], dict[str, dict[int, Json]]]:
        """The students, and each one's grade items by their ids."""
        self.say("Everyone's totals")
        gradebook = Gradebook(self.service, self.course)
        graded = gradebook.everyone()
        roles = {key: {role["shortname"] for role in user.get("roles", ())} for key, user in users.items()}
        keys = [key for key in users if (key in graded or "student" in roles[key]) and not roles[key] & STAFF]
        active = set(graded)
        # A non-editing teacher may not ask who is active, but her gradebook has only those who are.
        with suppress(Refused):
            active = set(self._users(userfields="id", onlyactive=1))
        if active and active.isdisjoint(keys):
            # Every enrolment has run out with the course, which is not leaving it.
            active = set(keys) - {int(each.user) for each in before.students if each.status != "active"}
        if set(graded) - set(users):
            raise Unavailable(
                "Moodle's class list lacks students who are in its gradebook.\nTry again later."
            )
        others = [key for key in keys if key not in graded]
        for key, reply in zip(others, gradebook.each(others), strict=True):
            if not isinstance(reply, Refused):
                graded[key] = reply
            elif key in active and reply.code not in GONE:
                raise reply
        mark_exclusions([each["gradeitems"] for each in graded.values()])
        students = [
            Student(
                str(key),
                (graded.get(key, {}).get("useridnumber") or users[key].get("idnumber") or "").strip(),
                users[key].get("firstname", ""),
                users[key].get("lastname") or users[key].get("fullname", ""),
                users[key].get("email", ""),
                ", ".join(sorted(plain(group["name"]) for group in users[key].get("groups", ()))),
                "active" if key in active else "inactive",
            )
            for key in keys
        ]
        return students, {str(k): {i["id"]: i for i in graded[k]["gradeitems"]} for k in keys if k in graded}

    def _users(self, **options: object) -> dict[int, Json]:
        """A page may be short without being the last, since Moodle drops the users whom it may not show."""
        users: dict[int, Json] = {}
        for first in count(0, USERS):
            given = {**options, "limitfrom": first, "limitnumber": USERS}
            pairs = [{"name": name, "value": value} for name, value in given.items()]
            page = self.service.call("core_enrol_get_enrolled_users", courseid=self.course, options=pairs)
            if not (new := {user["id"]: user for user in page if user["id"] not in users}):
                break
            users |= new
        return users

    def _assignments(self) -> dict[int, Json]:
        reply = self.service.call(
            "mod_assign_get_assignments", courseids=[self.course], includenotenrolledcourses=1
        )
        return {each["cmid"]: each for course in reply["courses"] for each in course["assignments"]}

    def _with_hand_ins(self, work: Assessment, assignment: Json) -> Assessment:
        """An assignment's blanks may await marking, or have an extension."""
        self.say(f'Hand-ins of "{work.title}"')
        call, key, is_online = self.service.call, assignment["id"], not assignment["nosubmissions"]
        flags = call("mod_assign_get_user_flags", assignmentids=[key])["assignments"]
        extended = {
            str(f["userid"]) for a in flags for f in a["userflags"] if f["extensionduedate"] > self.now
        }
        asked = {"groupid": 0, "filter": "", "onlyids": 1, "includeenrolments": 0}
        everyone = call("mod_assign_list_participants", assignid=key, **asked) if is_online else []
        submitted = {str(each["id"]) for each in everyone if each["submitted"]}
        marks = [
            replace(m, state="unmarked") if not m.state and m.user in submitted else m for m in work.marks
        ]
        return _extended(replace(work, marks=marks, due=assignment["duedate"], is_online=is_online), extended)

    def _with_questions(self, work: Assessment, quiz: Json, old: Assessment, step: str) -> Assessment:
        """Every student's attempts are listed, and only those that are new or have changed are reviewed."""
        self.say(f"{step}: attempts")
        lists = [{"quizid": quiz["id"], "userid": int(mark.user), "status": "all"} for mark in work.marks]
        attempts, extended = list[Json](), set[str]()
        for reply in _present(self.service.each("mod_quiz_get_user_attempts", lists, LISTS)):
            attempts += _that_can_count([each for each in reply["attempts"] if each["state"] == "finished"])
            # An attempt that may run on after the quiz has closed is all that shows of an extension.
            ends = {str(each["userid"]): each["timecheckstate"] or 0 for each in reply["attempts"]}
            extended |= {user for user, end in ends.items() if end > max(self.now, work.due or end)}
        scale = quiz["grade"] / quiz["sumgrades"] if quiz.get("sumgrades") else 1
        stamps = {a["id"]: stamp(a["id"], a["timemodified"], a["sumgrades"], scale) for a in attempts}
        known = {(mark.user, mark.stamp): mark for mark in old.marks}
        marks = {a["id"]: m for a in attempts if (m := known.get((str(a["userid"]), stamps[a["id"]])))}
        wanted = [{"attemptid": key} for key in stamps if key not in marks]
        slots = max((len(set(each["layout"].split(",")) - {"0"}) for each in attempts), default=1)
        size = _reviews_at_once(len(wanted), max(slots, 1))
        for done, review in enumerate(
            _present(self.service.each("mod_quiz_get_attempt_review", wanted, size))
        ):
            if done % size == 0:
                self.say(f"{step}: {done:,} of {len(wanted):,} attempts")
            key = review["attempt"]["id"]
            marks[key] = _attempt(review, scale, stamps[key])
        return _extended(work, extended).with_attempts(list(marks.values()))


def _column(item: Json, students: list[Student], grades: dict[str, dict[int, Json]]) -> Assessment | None:
    """A grade item with everyone's totals, unless it has no points or adds up a category."""
    is_total, most = item["itemtype"] == "course", item.get("grademax")
    if not is_total and (item["itemtype"] == "category" or item.get("scaleid") or most == 0):
        return None
    marks = []
    for student in students:
        own = grades.get(student.user, {}).get(item["id"])
        if own and own.get("excluded"):
            marks.append(Mark(student.user, "excused"))
        elif own is None or own.get("graderaw") is None:
            marks.append(Mark(student.user, "" if own else "not asked"))
        else:
            time = None if is_total else own.get("gradedatesubmitted") or own.get("gradedategraded")
            marks.append(Mark(student.user, "marked", own["graderaw"], time))
    key, title = (TOTAL, "Course total") if is_total else (f"m{item['id']}", plain(item["itemname"] or ""))
    return Assessment(key, title or key, most, marks)


def _is_signed(item: Json) -> bool:
    return plain(item.get("feedback") or "") == SIGNATURE


def _extended(work: Assessment, users: set[str]) -> Assessment:
    marks = [replace(m, state="extended") if not m.state and m.user in users else m for m in work.marks]
    return replace(work, marks=marks)


def _reviews_at_once(attempts: int, questions: int) -> int:
    """A batch grows beyond its usual size only to keep down the calls for a quiz with many attempts."""
    fewest, most = REVIEWS
    grown = min(math.ceil(attempts / CALLS_A_QUIZ), MOST_QUESTIONS // questions)
    return min(max(QUESTIONS // questions, fewest, grown), most)


def _present(replies: Iterator[Any]) -> Iterator[Json]:
    for reply in replies:
        if not isinstance(reply, Refused):
            yield reply
        elif reply.code not in GONE:
            raise reply


def _that_can_count(attempts: list[Json]) -> list[Json]:
    """The first, the best and the last of one student's attempts."""
    attempts = sorted(attempts, key=lambda attempt: attempt["attempt"])
    best = max(attempts, key=lambda attempt: attempt["sumgrades"] or 0, default=None)
    return [
        each for each in attempts if each in (attempts[0], best, attempts[-1]) or each["sumgrades"] is None
    ]


def _attempt(review: Json, scale: float, made: str) -> Mark:
    """A review as an attempt, rescaled to the quiz's grade as Moodle's own report is."""
    attempt, total = review["attempt"], review["attempt"]["sumgrades"]
    questions = [q for q in review["questions"] if q["type"] != "description" and q.get("maxmark") != 0]
    if not questions or not all("mark" in each and "maxmark" in each for each in questions):
        raise Refused("marks_hidden")
    labels = [re.sub(r"[\s:]", "", str(q.get("questionnumber", q.get("number", "")))) for q in questions]
    if not all(labels) or len(set(labels)) < len(labels):
        labels = [str(place) for place in range(1, len(labels) + 1)]
    # A mark is empty both for no answer and for one that awaits marking, which leaves the attempt no total.
    blank = [None if total is None and q.get("state") != "gaveup" else 0.0 for q in questions]
    scores = [number(q["mark"]) if q["mark"] else score for q, score in zip(questions, blank, strict=True)]
    # Marks come rounded and their total does not, so the difference goes back to the partial marks.
    partial = [0 < (score or 0) < q["maxmark"] for q, score in zip(questions, scores, strict=True)]
    rest = (total - sum(filter(None, scores))) / sum(partial) if total is not None and any(partial) else 0
    answers = tuple(
        Answer(label, None if score is None else (score + rest * part) * scale, q["maxmark"] * scale)
        for label, score, part, q in zip(labels, scores, partial, questions, strict=True)
    )
    user, time = str(attempt["userid"]), attempt["timestart"]
    if total is None:
        return Mark(user, "unmarked", None, time, attempt["attempt"], made, answers)
    return Mark(user, "marked", total * scale, time, attempt["attempt"], made, answers)
