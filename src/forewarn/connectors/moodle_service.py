"""Moodle's web services. The token could write, so only the functions listed here can be called."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from forewarn.connectors.client import Client, PlatformError, Unavailable
from forewarn.connectors.course import BadToken

Function = Literal[
    "core_webservice_get_site_info",
    "core_enrol_get_users_courses",
    "core_enrol_get_enrolled_users",
    "gradereport_user_get_grade_items",
    "gradereport_user_get_grades_table",
    "mod_assign_get_assignments",
    "mod_assign_get_user_flags",
    "mod_assign_list_participants",
    "mod_quiz_get_quizzes_by_courses",
    "mod_quiz_get_overrides",
    "mod_quiz_get_user_attempts",
    "mod_quiz_get_attempt_review",
]
BATCH = "tool_mobile_call_external_functions"
_SWITCH_ON = 'Ask its administrator to switch on "Enable web services for mobile devices".'


class Refused(PlatformError):
    """Moodle answered with an error `code`. Its own words are left out, as they may repeat what was sent."""

    def __init__(self, code: object) -> None:
        self.code = code if isinstance(code, str) and re.fullmatch("[a-z_]{1,40}", code) else "unknown"
        remedy = "Use the token of a teacher of this course, and try again later if it is one."
        super().__init__(f"Moodle refused ({self.code}).\n{remedy}")


class Service:
    def __init__(self, client: Client, token: str) -> None:
        self._client, self._token = client, token

    def call(self, function: Function, **arguments: Any) -> Any:
        return self._post(function, arguments)

    def each(self, function: Function, calls: Sequence[Mapping[str, Any]], size: int) -> Iterator[Any]:
        """The result of each call, or its `Refused`. A batch ends at an error, and PHP may cut it short."""
        done = 0
        while some := calls[done : done + size]:
            requests = [{"function": function, "arguments": json.dumps(each)} for each in some]
            if not (responses := self._post(BATCH, {"requests": requests})["responses"][: len(some)]):
                raise Unavailable("Moodle sent an empty reply.\nTry again later.")
            done += len(responses)
            for response in responses:
                is_error = response["error"]
                content = json.loads(response["exception" if is_error else "data"])
                yield Refused(content.get("errorcode")) if is_error else content

    def _post(self, function: str, arguments: Mapping[str, Any]) -> Any:
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        # Without filters, a title in several languages would come with all of them.
        form["moodlewssettingfilter"] = "1"
        reply = self._client.request("POST", "webservice/rest/server.php", data=form | dict(_flat(arguments)))
        if reply.status == 403:
            raise PlatformError(f"This Moodle's web services are off.\n{_SWITCH_ON}")
        content = reply.json()
        if not isinstance(content, dict) or "exception" not in content:
            return content
        code = content.get("errorcode")
        # Moodle gives the second of these for a token that has just expired.
        if code == "invalidtoken" or (code == "accessexception" and function.endswith("site_info")):
            raise BadToken("Moodle does not accept the token. It may have expired.\nGet a new token.")
        raise Refused(code)


def _flat(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Nested arguments as PHP reads them from a form."""
    if isinstance(value, Mapping | list):
        for key, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flat(inner, f"{name}[{key}]" if name else str(key))
    else:
        yield name, str(value)
