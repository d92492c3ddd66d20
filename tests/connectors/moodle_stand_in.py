"""A stand-in for Moodle's web services, with the habits that a running Moodle 4.4 showed."""

import html
import json
import re

from tests.connectors.loopback import Response, serving

# PHP drops a form's fields beyond this many, in silence.
MAX_INPUT_VARS = 5000


class MoodleError(Exception):
    pass


def error(code):
    return {"exception": "moodle_exception", "errorcode": code, "message": "Refused"}


def moodle(school):
    def answer(request):
        form = dict(list(request.form.items())[: getattr(school, "max_input_vars", MAX_INPUT_VARS)])
        if (request.method, request.path) != ("POST", "/webservice/rest/server.php"):
            return Response(b"<html>Not found</html>", 404)
        if form.pop("wstoken") != school.token:
            return Response(error("invalidtoken"))
        function, arguments = form.pop("wsfunction"), _nested(form)
        inner = arguments["requests"]["0"]["function"] if "requests" in arguments else function
        if school.fault and (response := school.fault(inner)):
            return response
        try:
            return Response(getattr(Functions(school), function)(**arguments))
        except MoodleError as refusal:
            return Response(error(str(refusal)))

    return serving(answer)


def _nested(form):
    tree = {}
    for name, value in form.items():
        *path, last = re.findall(r"\w+", name)
        branch = tree
        for key in path:
            branch = branch.setdefault(key, {})
        branch[last] = value
    return {name: value for name, value in tree.items() if not name.startswith("moodlews")}


class Functions:
    """Only functions that read are here, so a call to any other fails the test."""

    def __init__(self, school):
        self.school, self.attempts = school, {}
        self.by_id = {attempt.id: (item, attempt) for item in school.items for attempt in item.attempts}

    def tool_mobile_call_external_functions(self, requests):
        responses = []
        for each in (each for each in requests.values() if "arguments" in each):
            try:
                data = getattr(self, each["function"])(**json.loads(each["arguments"]))
            except MoodleError as refusal:
                return {
                    "responses": [*responses, {"error": True, "exception": json.dumps(error(str(refusal)))}]
                }
            responses.append({"error": False, "data": json.dumps(data)})
        return {"responses": responses}

    def core_webservice_get_site_info(self):
        return {
            "userid": 9001,
            "functions": [{"name": "mod_quiz_get_overrides"}] * self.school.lists_overrides,
        }

    def mod_quiz_get_overrides(self, quizid):
        """A quiz's `extended` has users by their ids, and groups by their names."""
        assert self.school.lists_overrides
        overrides = [
            {"quiz": quizid, "userid": None, "groupid": None, "timeclose": time}
            | ({"userid": who} if isinstance(who, int) else {"groupid": ord(who[-1])})
            for who, time in self.school.item(quizid).extended.items()
        ]
        return {"overrides": overrides}

    def core_enrol_get_users_courses(self, **_):
        return [{"id": self.school.course, "startdate": self.school.start}]

    def core_enrol_get_enrolled_users(self, courseid, options):
        given = {each["name"]: each["value"] for each in options.values()}
        people = [each for each in self.school.people if each.active or "onlyactive" not in given]
        return [
            {"id": p.id, "firstname": p.first, "lastname": p.last, "email": p.email}
            | {
                "groups": [{"id": ord(name[-1]), "name": name} for name in p.groups],
                "roles": [{"shortname": p.role}],
            }
            for p in people[int(given["limitfrom"]) :][: int(given["limitnumber"])]
        ]

    def mod_quiz_get_quizzes_by_courses(self, courseids):
        if int(courseids["0"]) != self.school.course:
            return {"quizzes": [], "warnings": [{"message": "No access rights in course context"}]}
        quizzes = [
            {"id": q.id, "coursemodule": -q.id % 10**6, "timeclose": q.due}
            | {"grade": q.out_of, "sumgrades": sum(q.maxima)}
            for q in self.school.items
            if q.kind == "quiz"
        ]
        return {"quizzes": quizzes, "warnings": []}

    def mod_assign_get_assignments(self, **_):
        assignments = [
            {"id": a.id, "cmid": -a.id % 10**6, "duedate": a.due, "nosubmissions": 0}
            for a in self.school.items
            if a.kind == "assign"
        ]
        return {"courses": [{"assignments": assignments}]}

    def mod_assign_get_user_flags(self, assignmentids):
        extended = self.school.item(assignmentids["0"]).extended
        flags = [{"userid": user, "extensionduedate": due} for user, due in extended.items()]
        return {"assignments": [{"userflags": flags}] * bool(flags)}

    def mod_assign_list_participants(self, assignid, **_):
        return [
            {"id": p.id, "submitted": p.id in self.school.item(assignid).submitted}
            for p in self.school.students
        ]

    def gradereport_user_get_grade_items(self, courseid, userid=0):
        if any("&" in item.name for item in self.school.items):
            raise MoodleError("invalidresponse")
        return {"usergrades": self._grades(userid)}

    def gradereport_user_get_grades_table(self, courseid, userid=0):
        tables = [
            {"userid": g["userid"], "tabledata": [*map(_row, g["gradeitems"])]} for g in self._grades(userid)
        ]
        return {"tables": tables}

    def _grades(self, userid):
        totals = [(item, item.totals()) for item in self.school.items]
        return [
            {
                "userid": p.id,
                "useridnumber": p.number,
                "gradeitems": [
                    {"id": i.id, "itemname": i.name, "itemtype": "manual" if i.kind == "manual" else "mod"}
                    | {"grademax": i.out_of, "graderaw": given.get(p.id)}
                    | {"gradedategraded": i.due - 1000 if p.id in given and i.due else None}
                    | ({} if i.kind == "manual" else {"cmid": -i.id % 10**6})
                    | {"feedback": "Forewarn" * (i.is_sent and p.id in given), "categoryid": 1}
                    | self._weight(p.id, i, totals)
                    for i, given in totals
                ]
                + [{"id": 0, "itemname": None, "itemtype": "course", "grademax": 100, "graderaw": None}],
            }
            for p in self.school.students
            if (p.id == userid if userid else p.active)
        ]

    def _weight(self, user, item, totals):
        """A blank has no value even if it is excluded."""
        own = [(given[user], each.id) for each, given in totals if user in given]
        if item.id not in [key for _, key in own]:
            return {"weightraw": 0, "status": "novalue"}
        is_dropped = user in item.excused or (self.school.drops_lowest and min(own)[1] == item.id)
        return {"weightraw": 0, "status": "dropped"} if is_dropped else {"weightraw": 1 / len(own)}

    def mod_quiz_get_user_attempts(self, quizid, userid, status):
        quiz = self.school.item(quizid)
        if quizid not in self.attempts:
            self.attempts[quizid] = quiz.by_user()
        return {"attempts": [_attempt(quiz, each) for each in self.attempts[quizid].get(userid, ())]}

    def mod_quiz_get_attempt_review(self, attemptid):
        if attemptid not in self.by_id:
            raise MoodleError("invalidrecord")
        self.school.reviewed += 1
        quiz, attempt = self.by_id[attemptid]
        questions = [
            {"type": "numerical", "questionnumber": str(n), "maxmark": most}
            | {"mark": "" if score is None else f"{score:.2f}".replace(".", ",")}
            | {"state": "needsgrading" if score is None else "gradedright"}
            for n, (score, most) in enumerate(zip(attempt.scores, quiz.maxima, strict=True), start=1)
        ]
        description = {"type": "description", "questionnumber": "i", "maxmark": 0, "mark": ""}
        return {"attempt": _attempt(quiz, attempt), "questions": [description, *questions]}


def _attempt(quiz, attempt):
    return {
        "id": attempt.id,
        "userid": attempt.user,
        "attempt": attempt.number,
        "state": attempt.state,
        "layout": ",".join(f"{slot + 1},0" for slot in range(len(quiz.maxima))),
        "timestart": attempt.time,
        "timemodified": attempt.time + attempt.changed,
        "timecheckstate": attempt.ends,
        "sumgrades": attempt.total,
    }


def _row(item):
    name, grade, most = html.escape(item["itemname"] or "Course total"), item["graderaw"], item["grademax"]
    link = f'href="/mod/quiz/grade.php?id={item["cmid"]}&amp;userid=5"' if "cmid" in item else ""
    kind = "courseitem" if item["itemtype"] == "course" else "item"
    title = f'<div class="{kind}"><span>Quiz</span><a class="gradeitemheader " {link}>{name}</a></div>'
    return {
        "itemname": {"id": f"row_{item['id']}_5", "content": title},
        "grade": {"content": "-" if grade is None else "B+"},
        "feedback": {"content": item.get("feedback") or "&nbsp;"},
        "range": {"content": f"0&ndash;{most}"},
        "percentage": {"content": "-" if grade is None else f"{100 * grade / most:.2f} %"},
    }
