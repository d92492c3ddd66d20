"""Who may still sit a Moodle quiz that has closed for the others."""

from forewarn.connectors.moodle_gradebook import Json
from forewarn.connectors.moodle_service import Function, Refused, Service

OVERRIDES: Function = "mod_quiz_get_overrides"


def quiz_extensions(
    service: Service, site: Json, quizzes: list[Json], users: dict[int, Json], now: float
) -> set[tuple[int, str]]:
    """Give pairs of a quiz's id and a user, if the token's service has been given the function."""
    if not any(function["name"] == OVERRIDES for function in site.get("functions", ())):
        return set()
    closed = [{"quizid": quiz["id"]} for quiz in quizzes if 0 < (quiz.get("timeclose") or 0) <= now]
    replies = [each for each in service.each(OVERRIDES, closed, 100) if not isinstance(each, Refused)]
    overrides = [each for reply in replies for each in reply["overrides"] if each["timeclose"] is not None]
    groups = {key: {group["id"] for group in user.get("groups", ())} for key, user in users.items()}
    # A student's own date outranks their groups'. A date of 0 is no deadline.
    apart = {(each["quiz"], each["userid"]) for each in overrides}
    return {
        (each["quiz"], str(user))
        for each in overrides
        if not 0 < each["timeclose"] <= now
        for user in users
        if user == each["userid"] or (each["groupid"] in groups[user] and (each["quiz"], user) not in apart)
    }
