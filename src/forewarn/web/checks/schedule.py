"""The days and times that a timetable gives a test."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from forewarn.web.checks.models import CheckTest, Slot, Timetable

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
WORKING_DAYS = 5
# A deadline of "Friday, 12:00 AM" would be read as the end of Friday.
LAST_MINUTE = time(23, 59)


@dataclass(frozen=True)
class Turn:
    """A section may start between these times, unless they fall on a holiday."""

    section: str
    opens: datetime
    closes: datetime
    on_holiday: bool = False

    @property
    def latest_opening(self) -> datetime:
        """An opening any later would leave the section too little time, and count it absent."""
        return self.closes - min((self.closes - self.opens) / 2, DAY)


class Schedule:
    """This lays a timetable out for the sections that the class list has now."""

    def __init__(self, timetable: Timetable) -> None:
        self.timetable, self.sections = timetable, timetable.term.sections()
        self.slots: list[Slot] = [slot for slot in timetable.slots.all() if slot.section in self.sections]
        self.holidays = {day for day in _days(timetable.holidays) if day >= timetable.first_day}
        self.breaks = _breaks(self.holidays)

    def turns(self, test: CheckTest) -> list[Turn]:
        """Give each section's turn. Homework opens for all on the first day of its week."""
        if test.by_hand:
            return []
        if test.homework_days:
            day = self._day(test.week, self.timetable.first_day.weekday())
            opens = self._moment(day, time())
            closes = self._moment(day + (test.homework_days - 1) * DAY, LAST_MINUTE)
            return [Turn(section, opens, closes) for section in self.sections]
        turns, window = [], timedelta(minutes=self.timetable.minutes)
        for slot in self.slots:
            day = self._day(test.week, slot.weekday)
            opens = self._moment(day, slot.time)
            turns.append(Turn(slot.section, opens, opens + window, day in self.holidays))
        return sorted(turns, key=lambda turn: turn.opens)

    def _day(self, week: int, weekday: int) -> date:
        first = self.timetable.first_day
        day = first + (weekday - first.weekday()) % 7 * DAY + (week - 1) * WEEK
        for start, weeks in self.breaks:
            if day >= start:
                day += weeks * WEEK
        return day

    def _moment(self, day: date, clock: time) -> datetime:
        return datetime.combine(day, clock, self.timetable.tzinfo).astimezone(UTC)


def _days(holidays: Iterable[Sequence[str]]) -> set[date]:
    spans = [(date.fromisoformat(first), date.fromisoformat(last)) for first, last in holidays]
    return {first + n * DAY for first, last in spans for n in range((last - first).days + 1)}


def _breaks(holidays: set[date]) -> list[tuple[date, int]]:
    """Give the first day of each run of holidays, and how many working weeks it takes out of the term."""
    runs: list[list[date]] = []
    for day in sorted(each for each in holidays if each.weekday() < WORKING_DAYS):
        if runs and day == runs[-1][-1] + (3 if day.weekday() == 0 else 1) * DAY:
            runs[-1].append(day)
        else:
            runs.append([day])
    found = []
    for run in runs:
        start = run[0]
        while start - DAY in holidays:
            start -= DAY
        found.append((start, len(run) // WORKING_DAYS))
    return found
