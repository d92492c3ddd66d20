"""Who gets one of the week's places. The server, the drafts and the report all go by `allot`."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import polars as pl

from forewarn.report.contents import Report

_WARNING = (
    "Some places go by lot. This list goes by risk alone: it marks those who won no place, and leaves out "
    "winners with lower risks. Contact students from the week's page, its Excel list or the drafts."
)


class Claim(NamedTuple):
    """One who `is_promised` a place waits for no free one. One who does not `compete` takes none."""

    is_listed: bool
    competes: bool
    is_promised: bool
    has_lost: bool


class Place(StrEnum):
    SURE = "sure"
    FREE = "free"
    LOST = "lost"
    NONE = "none"


def sure_places(listed: int) -> int:
    """How many of a list's highest risks get a place whatever the lottery says."""
    return (listed + 1) // 2


def allot(claims: Sequence[Claim], capacity: int, *, by_lot: bool) -> list[Place]:
    """Give the place of each student of a whole class, highest risk first.

    The list is sure of its places or, `by_lot`, its top half is. Those that are left go by risk, and pass
    over whoever has lost their lot.
    """
    listed = [rank for rank, claim in enumerate(claims) if claim.is_listed]
    top = set(listed[: sure_places(len(listed))] if by_lot else listed)
    sure = [claim.competes and (rank in top or claim.is_promised) for rank, claim in enumerate(claims)]
    free, places = capacity - sum(sure), []
    for claim, is_sure in zip(claims, sure, strict=True):
        if is_sure or not claim.competes:
            places.append(Place.SURE if is_sure else Place.NONE)
        elif by_lot and claim.has_lost:
            places.append(Place.LOST)
        else:
            places.append(Place.FREE if free > 0 else Place.NONE)
            free -= 1
    return places


def has_place(students: pl.DataFrame, lottery: pl.DataFrame, week: int) -> pl.Series:
    """Whom to contact, of a whole class in order of risk. With no lottery that is the list."""
    return _places(students, lottery, week).is_in([Place.SURE, Place.FREE])


def with_lots(report: Report, lottery: pl.DataFrame) -> Report:
    """Mark, in the whole class's report, those who are passed over."""
    if not (lottery["week"] <= report.week).any():
        return report
    marked = pl.concat_str(pl.lit("no place by lot"), "reason", separator="; ", ignore_nulls=True)
    has_lost = _places(report.students, lottery, report.week) == Place.LOST
    students = report.students.with_columns(reason=pl.when(has_lost).then(marked).otherwise("reason"))
    return replace(report, students=students, warnings=(_WARNING, *report.warnings))


def _places(students: pl.DataFrame, lottery: pl.DataFrame, week: int) -> pl.Series:
    """No contacts are known here, so the winners of earlier weeks count as having had their places."""
    drawn = lottery.filter(pl.col("week") <= week)
    won, lost = (
        set(drawn.filter(week=week, offered=True)["student"]),
        set(drawn.filter(offered=False)["student"]),
    )
    claims = [
        Claim(is_listed, not has_no_work, student in won, student in lost)
        for student, is_listed, has_no_work in students.select("student", "flagged", "check_enrolment").rows()
    ]
    places = allot(claims, int(students["flagged"].sum()), by_lot=drawn.height > 0)
    return pl.Series([place.value for place in places], dtype=pl.String)
