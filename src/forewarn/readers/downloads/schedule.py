"""The week of each quiz. Work that cannot be dated stays out, since it may be from later in the term."""

import math
import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from forewarn.readers.cells.times import day_number
from forewarn.readers.cells.titles import Title
from forewarn.readers.config import matches
from forewarn.readers.downloads.dates import weeks_by_heading
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.platforms.sheet import KIND as HAND_MADE
from forewarn.readers.tables.limits import MAX_WEEK
from forewarn.words import listing, natural_key

# Higher numbers, as in "Homework 101", give an order but are not weeks.
HIGHEST_NUMBER = 60
# A series this long keeps step with the main one although it is one behind.
LONG_SERIES = 4
# A last column worth this many times the others is an exam or a total, whatever it is called.
OUTSIZED = 2.5
# Work of every class meeting makes the longest series, but not the weekly one.
_DAILY = re.compile("clicker|lecture|discussion|forum|video")


def assign_weeks(works: list[Assessment], log: Log, *, alone: bool) -> dict[Assessment, int]:
    """Weeks from the settings, then from names and dates. `alone` says that no table of answers has weeks."""
    stated = _stated(works, log)
    free = [w for w in works if w.named.role != "extra" or matches(log.config.include, w.names)]
    dated = sorted((w for w in free if not math.isnan(w.date) and len(w.scored)), key=lambda work: work.date)
    weeks = _numbered(free, log)
    if log.config.start is not None:
        start = day_number(log.config.start)
        weeks |= {work: max(1, int(work.date - start) // 7 + 1) for work in dated}
    else:
        in_order = [work for work in dated if work in weeks and work not in stated]
        contradicted = any(weeks[a] > weeks[b] and b.date - a.date > 2 for a, b in pairwise(in_order))
        # A few numbered tests among many dated quizzes are not the weekly series.
        incidental = 2 * len(in_order) < len(dated) and all(w in dated or not len(w.scored) for w in weeks)
        if contradicted or (incidental and not any(work.named.names_week for work in in_order)):
            weeks = {work: week for work, week in weeks.items() if work not in in_order}
        anchors = {work: (weeks | stated)[work] for work in dated if work in weeks or work in stated}
        # With nothing to count from, a lone dated midterm must not become week 1 of a numbered series.
        if anchors or (alone and len(dated) > sum(len(work.scored) > 0 for work in weeks)):
            weeks |= _by_date(dated, anchors)
    ordinary = [work for work in free if work.named.role == "quiz"]
    days = [work for work in free if work.is_column and work.named.day and work not in weeks]
    if alone and 2 * len(days) > len(ordinary) and not any(work in weeks for work in ordinary):
        weeks |= weeks_by_heading(days, log)
    if log.config.order or not any(work in weeks for work in ordinary):
        weeks |= _in_column_order(ordinary or ([] if weeks or len(works) > 1 else works), stated, log, alone)
    weeks = {work: min(week, MAX_WEEK) for work, week in (weeks | stated).items()}
    _ask_for_weeks([work for work in works if work not in weeks], weeks, log)
    return weeks


def _stated(works: list[Assessment], log: Log) -> dict[Assessment, int]:
    weeks: dict[Assessment, int] = {}
    for key, rule in log.config.quiz.items():
        if rule.weeks:
            named = [work for work in works if key in log.config.quiz_keys(*work.names)]
            named.sort(key=lambda work: (work.named.numbers, natural_key(work.title)))
            weeks |= dict(zip(named, rule.weeks, strict=False))
    return weeks | {work: week for work in works if (week := log.config.quiz_rule(*work.names).week)}


def _numbered(works: list[Assessment], log: Log) -> dict[Assessment, int]:
    """Names that give a week, the longest series, and any series that keeps step with it or is included."""
    weeks = {}
    series = _series([work for work in works if _counts_weeks(work.named)])

    def numbers(members: list[Assessment]) -> set[tuple[int, ...]]:
        return {work.named.numbers[:1] if work.named.names_week else work.named.numbers for work in members}

    def standing(members: list[Assessment]) -> tuple[bool, bool, int, int]:
        held = [work for work in members if len(work.scored)]
        graded = not _DAILY.search(members[0].named.core) and len(members) > 2
        return bool(held) and members[0].named.role == "quiz", graded, len(numbers(members)), len(held)

    main = max(series, key=standing, default=[])
    lead = {each[0] for each in numbers(main)}
    for members in series:
        firsts = {each[0] for each in numbers(members)}
        behind = len(firsts) >= LONG_SERIES and len(lead ^ firsts) == 1
        in_step = behind or (len(firsts) > 1 and firsts == lead)
        wanted = members is main or in_step or members[0].named.names_week
        ranked = sorted(numbers(members))
        # "2.1, 2.2, 3.1" give an order, but one "Homework 3 part 2" does not move the weeks after it.
        dotted = len(firsts) < len(ranked) < 2 * sum(len(each) > 1 for each in ranked)
        for work in members:
            if not (wanted or matches(log.config.include, work.names)):
                continue
            if work.named.names_week or (not dotted and max(firsts) <= HIGHEST_NUMBER):
                weeks[work] = work.named.numbers[0] + (0 in firsts or (in_step and 0 in lead))
            else:
                weeks[work] = ranked.index(work.named.numbers) + 1
    return weeks


def _counts_weeks(title: Title) -> bool:
    """A midterm's number is no week, and a "Week 14 exam" may be the final one."""
    return bool(title.numbers) and (title.role != "midterm" or (title.names_week and "mid" in title.core))


def _series(works: list[Assessment]) -> list[list[Assessment]]:
    """Work by the text before its number. "Limits quiz 1" and "Series quiz 2" are one series too."""
    kinds: dict[object, list[Assessment]] = defaultdict(list)
    for work in works:
        kinds[work.named.word or work.named.series, work.named.role].append(work)
    series: dict[str, list[Assessment]] = defaultdict(list)
    for alike in kinds.values():
        each_once = len({work.named.numbers[0] for work in alike}) == len(alike)
        for work in alike:
            series[(alike[0] if each_once else work).named.series].append(work)
    # The 1 that "Calculus 1 Limits" shares with "Calculus 1 Series" is the course's.
    return [
        members
        for members in series.values()
        if members[0].named.names_work or len(members) == 1 or len({w.named.numbers for w in members}) > 1
    ]


def _by_date(dated: list[Assessment], anchors: dict[Assessment, int]) -> dict[Assessment, int]:
    """Count weeks from the nearest quiz whose week is known, or else from the first quiz."""
    weeks = dict(anchors)
    for work in dated:
        if work in weeks:
            continue
        earlier = [other for other in dated if other in weeks and other.date <= work.date]
        later = next((other for other in anchors if other.date > work.date), None)
        if earlier:
            since = next(other for other in earlier if weeks[other] == weeks[earlier[-1]])
            week = weeks[since] + round((work.date - since.date) / 7)
            weeks[work] = week if later is None else min(week, weeks[later])
        else:
            weeks[work] = 1 if later is None else max(1, weeks[later] - round((later.date - work.date) / 7))
    return weeks


def _in_column_order(
    works: list[Assessment], stated: dict[Assessment, int], log: Log, alone: bool
) -> dict[Assessment, int]:
    """With no numbers or dates at all, a sheet of one's own runs from left to right."""
    files = {work.origins[0].findings for work in works}
    own_sheet = len(files) == 1 and all(findings.kind == HAND_MADE for findings in files)
    if log.config.order == "columns" or (alone and not stated and (own_sheet or len(works) == 1)):
        if len(works) > 1 and log.config.order is None:
            works = _without_outsized(works)
            log.notes.append(
                "The quizzes have no numbers or dates, so their columns were taken as weeks 1, 2, 3..."
            )
        return {work: place for place, work in enumerate(works, start=1)}
    if alone and not stated and any(len(work.scored) for work in works):
        names = listing([f'"{work.title}"' for work in works], 6)
        wording = (
            "no quiz has a date or a number in its name. Give each a week, as in "
            f'quiz."{works[0].title}".week = 1. Or were they held one a week in the order {names}?'
        )
        log.ask(works[0].file, wording, ("order",), "columns", candidates=("columns",), blocks=True)
    return {}


def _without_outsized(works: list[Assessment]) -> list[Assessment]:
    tops = [work.out_of if work.out_of > 0 else np.nan_to_num(work.total).max() for work in works]
    usual = np.median([top for top in tops[: (len(tops) + 1) // 2] if top > 0] or [math.inf])
    return [w for place, w in enumerate(works) if place < len(works) - 3 or tops[place] < OUTSIZED * usual]


def _ask_for_weeks(waiting: list[Assessment], weeks: dict[Assessment, int], log: Log) -> None:
    latest = max((week for work, week in weeks.items() if len(work.scored)), default=1)
    names = []
    for work in waiting:
        if not len(work.scored):
            work.leave_out("not held yet")
            continue
        work.leave_out("waiting for a week")
        log.ask(work.file, f'in which week was "{work.title}" held?', ("quiz", work.title, "week"), latest)
        names.append(f'"{work.title}"')
    if names:
        log.notes.append(f"Left out until given a week (see `forewarn check`): {listing(names)}.")
