"""Pulling a course, from its address to the marks that are safe to keep."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from forewarn.connectors import marks_file
from forewarn.connectors.canvas import Canvas
from forewarn.connectors.client import Client, PlatformError, origin
from forewarn.connectors.course import (
    BadToken,
    Course,
    Progress,
    losses,
    with_leavers,
    with_own_ids,
    with_returners,
)
from forewarn.connectors.moodle import Moodle
from forewarn.connectors.weeks import with_known_weeks, with_weeks
from forewarn.errors import ForewarnError
from forewarn.output import write_file
from forewarn.words import listing

PLATFORMS: dict[str, type[Moodle | Canvas]] = {"moodle": Moodle, "canvas": Canvas}
# Moodle takes 25 s over the gradebook of 1,100 students.
SECONDS = 300


def site(url: str) -> str:
    """A platform's address, also from that of one of its pages. Moodle may live in a folder."""
    url = url.strip() if "://" in url else f"https://{url.strip()}"
    path = re.split(r"[?#]", url)[0].partition("://")[2].partition("/")[2]
    folder = re.split(r"(?:^|/)(?:courses?|my|login|mod|user|api|webservice|index\.php)(?:/|$)", path)[0]
    return f"{origin(url)}/{folder}".rstrip("/")


def source(url: str, course: int) -> str:
    return f"{site(url).partition('://')[2]}/{course}"


def clean_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]{1,1000}", token := token.strip()):
        raise BadToken("That is not a token.\nPaste it again, with nothing around it.")
    return token


def pull(
    platform: str, url: str, course: int, token: str, client: Client, before: Course, say: Progress
) -> Iterator[tuple[Course, bool]]:
    """The course, with whether it is whole. A first pull gives it with totals before its questions follow."""
    now, kind, name = time.time(), PLATFORMS[platform], source(url, course)
    before = before if before.source == name else marks_file.NOTHING
    stages = kind(client, clean_token(token), course, say, now).fetch(before)
    for is_whole in (False, True):
        try:
            found = replace(next(stages), source=name, pulled=now)
            found = replace(found, students=with_own_ids(found.students, before))
            found = with_leavers(with_returners(found, before), before)
            found = with_known_weeks(with_weeks(found, now), before)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise PlatformError(
                f"{client.origin} did not answer as {kind.name} does.\n"
                "Check the address, and try again later."
            ) from None
        if not found.works or not any(student.status == "active" for student in found.students):
            raise PlatformError(
                f"{kind.name} shows no students in course {course}.\nCheck its number, and that you teach it."
            )
        if found.sent:
            titles = listing([f'"{work.title}"' for work in found.sent])
            found = replace(found, notes=[*found.notes, f"Left out, as Forewarn sent these marks: {titles}."])
        if is_whole or not before.works:
            yield found, is_whole


def pull_into(
    folder: Path, platform: str, url: str, course: int, token: str, say: Progress, *, afresh: bool = False
) -> Course:
    """Write or update a term folder's one pulled file. No other file is touched."""
    path = folder / marks_file.PATH
    before = marks_file.from_bytes(path.read_bytes()) if path.exists() else marks_file.NOTHING
    if before.works and before.source != source(url, course):
        raise ForewarnError(
            f"{folder} holds another course, {before.source}.\nName a new folder for this one."
        )
    known = before.without_stamps() if afresh else before
    with Client(site(url), seconds=SECONDS) as client:
        for found, is_whole in pull(platform, url, course, token, client, known, say):
            if not afresh and (lost := losses(found, before)):
                raise ForewarnError(
                    f"{PLATFORMS[platform].name} no longer shows {lost}, so nothing was changed.\n"
                    "If that is right, pull again with --afresh. For a new term, name a new folder."
                )
            # The file is whole at every moment, also for a forecast that runs meanwhile.
            write_file(draft := path.with_name(f".{path.stem}.part"), marks_file.to_bytes(found))
            draft.replace(path)
            if not is_whole:
                say(f"The totals are in {folder}, and can be used while the questions follow")
    return found
