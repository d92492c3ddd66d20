"""The week of each quiz. Work that cannot be dated stays out, since it may be from later in the term."""

import math
from collections import defaultdict
from itertools import pairwise

from forewarn.readers.config import matches
from forewarn.readers.findings import Log
from forewarn.readers.limits import MAX_WEEK
from forewarn.readers.platforms.sheet import KIND as HAND_MADE
from forewarn.readers.times import day_number
from forewarn.readers.work import Work
from forewarn.words import listing, natural_key

# Higher numbers, as in "Homework 101", give an order but are not weeks.
HIGHEST_NUMBER = 60


def assign_weeks(works: list[Work], log: Log, *, alone: bool) -> dict[Work, int]:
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
        if anchors or alone:
            weeks |= _by_date(dated, anchors)
    ordinary = [work for work in free if work.named.role == "quiz"]
    if log.config.order or not any(work in weeks for work in ordinary):
        weeks |= _in_column_order(ordinary or ([] if weeks or len(works) > 1 else works), stated, log, alone)
    weeks = {work: min(week, MAX_WEEK) for work, week in (weeks | stated).items()}
    _ask_for_weeks([work for work in works if work not in weeks], weeks, log)
    return weeks


def _stated(works: list[Work], log: Log) -> dict[Work, int]:
    weeks: dict[Work, int] = {}
    for key, rule in log.config.quiz.items():
        if rule.weeks:
            named = [work for work in works if key in log.config.quiz_keys(*work.names)]
            named.sort(key=lambda work: (work.named.numbers, natural_key(work.title)))
            weeks |= dict(zip(named, rule.weeks, strict=False))
    return weeks | {work: week for work in works if (week := log.config.quiz_rule(*work.names).week)}


def _numbered(works: list[Work], log: Log) -> dict[Work, int]:
    """Names that give a week, the longest series, and any series that keeps step with it or is included."""
    weeks = {}
    series: dict[str, list[Work]] = defaultdict(list)
    for work in works:
        title = work.named
        if title.numbers and (title.role != "midterm" or title.names_week):
            series[title.series].append(work)

    def numbers(members: list[Work]) -> set[tuple[int, ...]]:
        return {work.named.numbers[:1] if work.named.names_week else work.named.numbers for work in members}

    def standing(members: list[Work]) -> tuple[bool, int, int]:
        held = [work for work in members if len(work.scored)]
        return bool(held) and members[0].named.role == "quiz", len(numbers(members)), len(held)

    main = max(series.values(), key=standing, default=[])
    for members in series.values():
        firsts = {each[0] for each in numbers(members)}
        in_step = len(firsts) > 1 and firsts == {each[0] for each in numbers(main)}
        wanted = members is main or in_step or members[0].named.names_week
        ranked = sorted(numbers(members))
        for work in members:
            if not (wanted or matches(log.config.include, work.names)):
                continue
            if work.named.names_week or (len(firsts) == len(ranked) and max(firsts) <= HIGHEST_NUMBER):
                weeks[work] = work.named.numbers[0] + (0 in firsts)
            else:
                weeks[work] = ranked.index(work.named.numbers) + 1
    return weeks


def _by_date(dated: list[Work], anchors: dict[Work, int]) -> dict[Work, int]:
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


def _in_column_order(works: list[Work], stated: dict[Work, int], log: Log, alone: bool) -> dict[Work, int]:
    """With no numbers or dates at all, a sheet of one's own runs from left to right."""
    files = {work.origins[0].findings for work in works}
    own_sheet = len(files) == 1 and all(findings.kind == HAND_MADE for findings in files)
    if log.config.order == "columns" or (alone and not stated and (own_sheet or len(works) == 1)):
        if len(works) > 1 and log.config.order is None:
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


def _ask_for_weeks(waiting: list[Work], weeks: dict[Work, int], log: Log) -> None:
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
