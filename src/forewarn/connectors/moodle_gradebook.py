"""Moodle's gradebook, as grade items or, where Moodle cannot send those, as the table that it shows."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from forewarn.connectors.client import PlatformError
from forewarn.connectors.moodle_service import Function, Refused, Service
from forewarn.readers.cells.marks import number

Json = dict[str, Any]
BATCH_SIZE = 100


class Gradebook:
    """Moodle 4.4 cannot list grade items if one has an & in its name. Its table has no ID numbers."""

    def __init__(self, service: Service, course: int) -> None:
        self._service, self._course = service, course
        self._function: Function = "gradereport_user_get_grade_items"

    def everyone(self) -> dict[int, Json]:
        """Each graded user's `gradeitems`, by their id. Those who are suspended are not among them."""
        try:
            return _by_user(self._service.call(self._function, courseid=self._course))
        except Refused as refusal:
            if refusal.code != "invalidresponse":
                raise
        self._function = "gradereport_user_get_grades_table"
        return _by_user(self._service.call(self._function, courseid=self._course))

    def each(self, users: list[int]) -> Iterator[Json | Refused]:
        calls = [{"courseid": self._course, "userid": user} for user in users]
        for user, reply in zip(users, self._service.each(self._function, calls, BATCH_SIZE), strict=True):
            yield reply if isinstance(reply, Refused) else _by_user(reply)[user]


def mark_exclusions(grades: list[list[Json]]) -> None:
    """Set `excluded` on each student's items that a teacher has excluded from their total.

    Moodle calls these dropped, as it does the marks that a category's rule drops. Under such a rule, nobody
    who has lost no mark has more that count than someone who has lost one.
    """
    whole, doubtful = Counter[int | None](), []
    for items in grades:
        dropped = [item for item in items if item.get("status") == "dropped"]
        used = Counter(i.get("categoryid") for i in items if "weightraw" in i and not i.get("status"))
        doubtful += [(item, used[item.get("categoryid")]) for item in dropped]
        for item in dropped:
            del used[item.get("categoryid")]
        whole |= used
    for item, counting in doubtful:
        item["excluded"] = counting < whole[item.get("categoryid")]


def plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub(r"<[a-zA-Z/][^>]*>", "", markup)).split())


def _by_user(reply: Json) -> dict[int, Json]:
    if "usergrades" in reply:
        return {each["userid"]: each for each in reply["usergrades"]}
    return {
        table["userid"]: {"gradeitems": [_item(row) for row in table["tabledata"] if "grade" in row]}
        for table in reply["tables"]
    }


def _item(row: Json) -> Json:
    """A row of the table as a grade item. A grade that is shown as a letter is taken from its percentage."""
    markup = row["itemname"]["content"]
    title = re.search(r'(?s)<(a|span)\b[^>]*class="gradeitemheader[^>]*>(.*?)</\1>', markup)
    name, module = title[2] if title else markup, re.search(r"/mod/\w+/\w+\.php\?id=(\d+)", markup)
    kind = re.match(r'<div class="(course|category)item', markup)
    if "range" not in row or "percentage" not in row:
        raise PlatformError(
            "Moodle cannot send a gradebook in which a name has an & or a <.\n"
            "Rename that quiz or column, or show ranges and percentages in the course's user report."
        )
    grade, span, share = (plain(row[column]["content"]) for column in ("grade", "range", "percentage"))
    low, high = (number(each) for each in span.partition("–")[::2])
    points = (number(grade), low + number(share.rstrip("% ")) * (high - low) / 100)
    return {
        "id": int(row["itemname"]["id"].split("_")[1]),
        "itemname": name,
        "itemtype": kind[1] if kind else "item",
        "cmid": int(module[1]) if module else None,
        "feedback": row.get("feedback", {}).get("content"),
        "grademax": high if high > 0 else 0,
        "graderaw": next((each for each in points if -1e9 < each < 1e9), None),
    }
