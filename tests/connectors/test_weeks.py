import pytest

from forewarn.connectors.course import Assessment, Course, Mark
from forewarn.connectors.weeks import DAY, HOUR, WEEK, with_weeks

MONDAY = 2900 * WEEK + 4 * DAY


def placed(start, *works):
    """Each work is its title, its deadline and when it was handed in."""
    made = [
        Assessment(title, title, 10, [Mark("1", "marked", 5, done)], due, is_online=True)
        for title, due, done in works
    ]
    return [
        (work.week, work.state) for work in with_weeks(Course("", [], made, start), MONDAY + 6 * WEEK).works
    ]


@pytest.mark.parametrize("zone", [-11, -8, 0, 1, 9, 13])
@pytest.mark.parametrize("summer_time", [-1, 0, 1])
def test_sunday_night_and_friday_are_one_week_in_every_time_zone(zone, summer_time):
    start = MONDAY - zone * HOUR
    sunday, friday = start + 2 * WEEK - 60 + summer_time * HOUR, start + WEEK + 4.5 * DAY
    assert placed(start, ("a", sunday, friday), ("b", friday, friday)) == [(2, "closed")] * 2


@pytest.mark.parametrize("start", [None, MONDAY - 30 * WEEK, MONDAY + 52 * WEEK])
def test_a_start_that_the_work_does_not_bear_out_is_ignored(start):
    times = [MONDAY + week * WEEK + 3 * DAY for week in (0, 1, 3)]
    assert [week for week, _ in placed(start, *((str(t), t, t) for t in times))] == [1, 2, 4]


def test_work_is_counted_from_titles_that_name_their_week():
    due = MONDAY + 4 * DAY
    assert placed(MONDAY - WEEK, ("Week 1 quiz", due, due), ("Essay", due + 2 * WEEK, due))[1][0] == 3


@pytest.mark.parametrize("due", [MONDAY + 14 * WEEK, MONDAY - 52 * WEEK, None])
def test_the_end_of_term_and_last_years_date_are_no_deadlines(due):
    works = [(f"Topic {letter}", due, MONDAY + week * WEEK + 2 * DAY) for week, letter in enumerate("abcdef")]
    assert placed(MONDAY, *works) == [(1, ""), (2, ""), (3, ""), (4, ""), (5, ""), (6, "active")]
