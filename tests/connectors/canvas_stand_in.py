"""A stand-in for Canvas's REST API, after its documentation and source. It has never met a running Canvas."""

from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import urlencode

from tests.connectors.loopback import Response, serving


@contextmanager
def canvas(school):
    def answer(request):
        assert request.method == "GET"
        if request.headers["Authorization"] != f"Bearer {school.token}":
            challenge = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return Response({"errors": [{"message": "Invalid access token."}]}, 401, challenge)
        course, *path = request.path.removeprefix("/api/v1/courses/").split("/")
        if course != str(school.course):
            return Response({"status": "unauthorized"}, 401)
        name = "history" if "submission_history" in request.query.get("include[]", ()) else "".join(path[-1:])
        if school.fault and (response := school.fault(name)):
            return response
        if not path:
            return Response({"start_at": None, "term": {"start_at": _time(school.start)}})
        if "groups" in path:
            return Response({"question_points": school.item(path[1]).maxima[-1]})
        rows = LISTS[path[-1]](school, request.query, path)
        size, page = (
            min(int(request.query.get("per_page", [10])[0]), 100),
            int(request.query.get("page", [1])[0]),
        )
        link = f"{server.url}{request.path}?{urlencode(request.query | {'page': page + 1}, doseq=True)}"
        links = f'<{server.url}>; rel="current"' + f',<{link}>; rel="next"' * (page * size < len(rows))
        return Response(rows[(page - 1) * size :][:size], headers={"Link": links})

    with serving(answer) as server:
        yield server


def _time(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}" if seconds else None


def _sections(school, *_):
    return [{"id": name, "name": name} for name in sorted({g for p in school.people for g in p.groups})]


def _users(school, query, _):
    return [
        {"id": p.id, "name": f"{p.first} {p.last}", "sortable_name": f"{p.last}, {p.first}"}
        | {"sis_user_id": p.number or None, "email": p.email, "enrollments": _enrolments(p)}
        for p in school.students
        if p.active or "inactive" in query["enrollment_state[]"]
    ]


def _enrolments(person):
    state = "active" if person.active else "inactive"
    return [
        {"type": "StudentEnrollment", "enrollment_state": state, "course_section_id": g}
        for g in person.groups
    ]


def _assignments(school, *_):
    kinds = {"quiz": "online_quiz", "assign": "online_upload", "manual": "on_paper"}
    return [
        {"id": i.id, "name": i.name, "points_possible": i.out_of, "due_at": _time(i.due), "published": True}
        | {"grading_type": "points", "submission_types": [kinds[i.kind]]}
        | ({"quiz_id": i.id} if i.kind == "quiz" else {})
        | (
            {"external_tool_tag_attributes": {"url": "https://example.org/me/lti/launch/"}}
            if i.is_sent
            else {}
        )
        for i in school.items
    ]


def _submissions(school, query, _):
    item, wanted, rows = school.item(query["assignment_ids[]"][0]), query["student_ids[]"], []
    tried, totals = item.by_user(), item.totals()
    for user in (p.id for p in school.students if wanted == ["all"] or str(p.id) in wanted):
        attempts = [each for each in tried.get(user, ()) if each.state == "finished"]
        waits = any(each.total is None for each in attempts)
        handed_in = attempts[-1].time if attempts else item.due - 1000 if user in item.submitted else None
        rows.append(
            {"user_id": user, "score": totals.get(user), "excused": user in item.excused}
            | {"workflow_state": "pending_review" if waits else "graded" if user in totals else "unsubmitted"}
            | {"submitted_at": _time(handed_in), "attempt": len(attempts) or None}
            | {"graded_at": _time(max((each.time + each.changed for each in attempts), default=0))}
            | {"cached_due_date": _time(item.extended.get(user, item.due))}
        )
        if "include[]" in query:
            school.reviewed += len(attempts)
            rows[-1]["submission_history"] = [_version(each) for each in reversed(attempts)] or [
                rows[-1].copy()
            ]
    return rows


def _version(attempt):
    answers = [
        {
            "question_id": 500 + n,
            "points": score or 0,
            "correct": "undefined" if score is None else bool(score),
        }
        for n, score in enumerate(attempt.scores)
    ]
    return {
        "id": attempt.id,
        "attempt": attempt.number,
        "score": sum(filter(None, attempt.scores)),
        "workflow_state": "pending_review" if attempt.total is None else "complete",
        "submitted_at": _time(attempt.time),
        "submission_data": [{"question_id": 499, "points": 0, "correct": "no_score"}, *answers],
    }


def _questions(school, _, path):
    """The last question is in a group, whose points outrank its own."""
    *maxima, _ = school.item(path[1]).maxima
    questions = [{"id": 499 + n, "points_possible": most} for n, most in enumerate([0, *maxima, 77])]
    return [*questions[:-1], questions[-1] | {"quiz_group_id": int(path[1])}]


LISTS = {
    "sections": _sections,
    "users": _users,
    "assignments": _assignments,
    "submissions": _submissions,
    "questions": _questions,
}
