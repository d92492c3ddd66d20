"""The week of each quiz: as saved, as named or as dated, and otherwise as proposed."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.patterns import matches
from forewarn.readers.plan.closing import last_closed_week
from forewarn.readers.plan.dates import weeks_by_date, weeks_by_heading
from forewarn.readers.plan.entries import Entry, as_exam, as_series, for_each
from forewarn.readers.tables.limits import MAX_WEEK
from forewarn.words import natural_key

# Higher numbers, as in "Homework 101", give an order but are not weeks.
HIGHEST_NUMBER = 60
# Where nothing says how long a running term will be, its midterm is proposed as for one of this length.
USUAL_WEEKS = 14
# Work of every class meeting makes the longest series, but not the weekly one.
_DAILY = re.compile("clicker|lecture|discussion|forum|video")
Series = list[Entry]


def assign_weeks(entries: list[Entry], given: Sequence[int], log: Log, *, finished: bool) -> None:
    """Give a week to everything that has marks. `given` are the weeks of a table of answers."""
    config, stated = log.config, _stated(entries, log)
    saved = {entry: week for entry in entries if (week := config.saved_weeks.get(entry.own_name))}
    known, series = saved | stated, _series(entries)
    main = max(series, key=lambda members: _standing(members, saved), default=[])
    weeks = {entry: week for members in series for entry, week in _sure(members, main, known, log).items()}
    weeks |= {entry: entry.work.week for entry in entries if entry.work.week}
    weeks = weeks_by_date(entries, weeks, known, log, alone=not given)
    if config.order:
        ordinary = [entry for entry in entries if entry.kind == "check" and entry.title.role == "quiz"]
        weeks |= {entry: place for place, entry in enumerate(ordinary, start=1)}
    # The teacher's own settings outrank a saved plan.
    weeks = weeks | saved | stated if not (config.start or config.order) else saved | weeks | stated
    if not given and not any(entry.kind == "check" for entry in weeks):
        weeks |= weeks_by_heading(entries, log) or dict.fromkeys(entries[: len(entries) == 1], 1)
    for entry, week in weeks.items():
        entry.week = min(week, MAX_WEEK)
    if not given and main and main[0].kind == "check":
        _propose_pace(main, entries, log)
    latest = max([last_closed_week(entries, log, finished=finished), *given])
    length = log.config.weeks or max((entry.week or 0 for entry in entries), default=0)
    if not finished and log.config.weeks is None and length <= latest + 1:
        length = max(length, USUAL_WEEKS)
    for members in series:
        if waiting := [entry for entry in members if entry.week is None and entry.held]:
            _place(waiting, members, [entry for entry in main if entry.week], latest, length, log)


def _propose_pace(main: Series, entries: list[Entry], log: Log) -> None:
    """Where nothing else counts the weeks, the main series does, with one piece of work in each."""
    waiting = [entry for entry in main if entry.held and entry.week is None]
    last = max((entry.week or 0 for entry in entries if entry.kind == "check" and entry.held), default=0)
    if waiting and not last and _is_numbered(main):
        _propose(waiting, _numbering(waiting), main, log)
    elif not last or (not _is_numbered(main) and last <= log.config.saved_week):
        _propose(waiting, _spread(waiting, last, last + len(waiting)), main, log)


def _stated(entries: list[Entry], log: Log) -> dict[Entry, int]:
    weeks: dict[Entry, int] = {}
    for key, rule in log.config.quiz.items():
        if rule.weeks:
            named = [entry for entry in entries if matches([key], entry.work.names)]
            named.sort(key=lambda entry: (entry.title.numbers, natural_key(entry.name)))
            weeks |= dict(zip(named, rule.weeks, strict=False))
    return weeks | {entry: entry.rule.week for entry in entries if entry.rule.week}


def _series(entries: list[Entry]) -> list[Series]:
    """Work by its kind and the text before its number. All that has no number is one series."""
    kinds: dict[object, Series] = defaultdict(list)
    for entry in entries:
        title = entry.title
        counted = title.word or title.series if title.numbers else None
        kinds[entry.kind, None if entry.kind == "midterm" else counted].append(entry)
    series: dict[object, Series] = defaultdict(list)
    for kind, alike in kinds.items():
        # "Limits quiz 1" and "Series quiz 2" are one series, but "Week 1 quiz" and "Week 1 lab" are two.
        repeats = len({entry.title.numbers[:1] for entry in alike}) < len(alike)
        patterns = Counter(entry.title.pattern for entry in alike)
        for entry in alike:
            title, apart = entry.title, repeats and entry.kind != "midterm"
            own = title.pattern if title.names_week and patterns[title.pattern] > 1 else title.series
            series[kind, own if apart else None].append(entry)
    return list(series.values())


def _is_numbered(members: Series) -> bool:
    """The 1 that "Calculus 1 Limits" shares with "Calculus 1 Series" is the course's, and counts nothing."""
    title = members[0].title
    varied = title.names_work or len(members) == 1 or len({entry.title.numbers for entry in members}) > 1
    return bool(title.numbers) and members[0].kind != "midterm" and varied


def _standing(members: Series, saved: dict[Entry, int]) -> tuple[object, ...]:
    """The series that ranks highest sets the pace of the term. In a saved plan it stays the same one."""
    first, held = members[0], sum(entry.held for entry in members)
    known = len(members) > 1 and _is_numbered(members) and _is_known(first)
    graded = len(members) > 2 and not _DAILY.search(first.title.core)
    size = len({entry.title.numbers for entry in members}) if _is_numbered(members) else held / 2
    weekly = first.title.names_week and held > 1
    return first.kind == "check" and held > 0, weekly, len(saved.keys() & members), known, graded, size, held


def _is_known(entry: Entry) -> bool:
    """A platform's gradebook holds only work. In a sheet of one's own, "Logins 3" may be anything."""
    title = entry.title
    return not entry.work.hand_made or not entry.work.is_column or title.names_work


def _sure(members: Series, main: Series, stated: dict[Entry, int], log: Log) -> dict[Entry, int]:
    """The weeks that a series has by its own names."""
    config, first = log.config, members[0]
    if first.kind == "midterm":
        # A midterm's number is no week, and a "Week 14 exam" may be the final one.
        return {e: e.title.numbers[0] for e in members if e.title.names_week and "mid" in e.title.core}
    if not _is_numbered(members):
        return {}
    weeks, saved = _numbering(members), [entry for entry in members if entry in stated]
    said = saved or first.rule.kind or not first.sure or config.includes(*first.work.names)
    if first.title.names_week:
        # Beside "Week 1 quiz", a "Week 1" of something unheard of may be no mark.
        beside = members is not main and main[0].title.names_week and first.work.hand_made
        return weeks if said or first.title.work_word or not beside else {}
    if saved and config.saved_week:
        return _continued(
            weeks, {entry: stated[entry] for entry in saved}, members is main, config.saved_week
        )
    if config.saved_week and min(weeks.values()) <= config.saved_week and members is not main:
        return {}
    in_step = len(members) > 1 and _is_numbered(main) and {*weeks.values()} == {*_numbering(main).values()}
    wanted = ((members is main or in_step) and (said or _is_known(first))) or (
        config.includes(*first.work.names)
    )
    return weeks if wanted else {}


def _numbering(members: Series) -> dict[Entry, int]:
    """Each member's number as its week, or its rank where the numbers are no weeks."""
    named = members[0].title.names_week
    ranked = sorted({entry.title.numbers[:1] if named else entry.title.numbers for entry in members})
    firsts = {numbers[0] for numbers in ranked}
    # "2.1, 2.2, 3.1" give an order, but one "Homework 3 part 2" does not move the weeks after it.
    dotted = len(firsts) < len(ranked) < 2 * sum(len(numbers) > 1 for numbers in ranked)
    if named and max(firsts) - min(firsts) > 40 and not firsts & set(range(21, 35)):
        # Calendar weeks start again in January.
        return {entry: entry.title.numbers[0] + 52 * (entry.title.numbers[0] < 21) for entry in members}
    if named or (not dotted and max(firsts) <= HIGHEST_NUMBER):
        return {entry: entry.title.numbers[0] + (0 in firsts) for entry in members}
    rank = {numbers: place for place, numbers in enumerate(ranked, start=1)}
    return {entry: rank[entry.title.numbers] for entry in members}


def _continued(
    numbers: dict[Entry, int], saved: dict[Entry, int], main: bool, until: int
) -> dict[Entry, int]:
    """The main series goes on at its pace. Another goes on by its numbers while they are later weeks."""
    pairs = sorted({(numbers[entry], week) for entry, week in saved.items()})
    if not main:
        in_step = all(number == week for number, week in pairs)
        return {entry: number for entry, number in numbers.items() if in_step and number > until}
    (first, start), (last, week) = pairs[0], pairs[-1]
    pace = max((week - start) // max(last - first, 1), 1)
    before = {n: max([(0, 0)] + [pair for pair in pairs if pair[0] <= n]) for n in set(numbers.values())}
    return {
        entry: before[n][1] + (n - before[n][0]) * pace for entry, n in numbers.items() if before[n][0] != n
    }


def _place(waiting: Series, members: Series, main: Series, latest: int, length: int, log: Log) -> None:
    """Put work that has marks, and so has been held, into the weeks so far and after any saved week."""
    latest = max(latest, 1)
    after = min(log.config.saved_week, latest - 1) if waiting[0].kind != "practice" else 0
    numbered = _is_numbered(members)
    if numbered and abs(max(_numbering(waiting).values()) - latest) <= 1:
        numbers = _numbering(members)
        weeks = {entry: numbers[entry] for entry in waiting}
    elif between := _between(waiting, main):
        weeks = between
    elif waiting[0].kind == "midterm":
        weeks = {e: math.ceil(length * (members.index(e) + 1) / (len(members) + 1)) for e in waiting}
    else:
        weeks = _spread(waiting, after, latest)
    weeks = {entry: min(max(week, after + 1), latest + numbered) for entry, week in weeks.items()}
    weeks |= {entry: entry.title.numbers[0] for entry in waiting if entry.title.names_week}
    # More of a confirmed series needs no question, once a week has passed.
    confirmed = numbered and any(entry.own_name in log.config.saved_weeks for entry in members)
    if waiting[0].kind == "practice" or (confirmed and latest > log.config.saved_week):
        for entry, week in weeks.items():
            entry.week = week
    elif numbered or (len(waiting) > 2 and waiting[0].kind != "midterm"):
        _propose(waiting, weeks, members, log)
    else:
        for entry in waiting:
            _propose([entry], weeks, members, log)


def _spread(members: Series, after: int, until: int) -> dict[Entry, int]:
    """Even steps through some weeks, ending in the last."""
    ordered = sorted(members, key=lambda entry: entry.title.numbers)
    return {e: after + math.ceil(n * (until - after) / len(members)) for n, e in enumerate(ordered, start=1)}


def _between(waiting: Series, main: Series) -> dict[Entry, int]:
    """Columns that stand among those of the main series take the week of the one to their left."""
    left = {}
    for entry in waiting:
        beside = [other for other in main if other.work.findings is entry.work.findings]
        left[entry] = [other for other in beside if other.work.position < entry.work.position]
    if all(len(others) in (0, len(main)) for others in left.values()):
        return {}
    return {entry: (others[-1].week or 1) if others else 1 for entry, others in left.items()}


def _propose(entries: Series, weeks: dict[Entry, int], members: Series, log: Log) -> None:
    if not entries:
        return
    for entry in entries:
        entry.week, entry.sure = min(weeks[entry], MAX_WEEK), False
    proposed = [entry.week for entry in entries]
    values = {"names": [entry.name for entry in entries], "weeks": proposed}
    accepted = for_each(entries, week=proposed)
    log.ask(
        entries[0].work.file,
        Notice("when_series" if entries[1:] else "when_held", values),
        {"as proposed": accepted, "leave out": {"exclude": as_series(entries, members)}} | as_exam(entries),
        "as proposed",
        typed=[("quiz", entry.key, "week") for entry in entries],
        base=accepted,
    )
