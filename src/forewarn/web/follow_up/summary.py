"""The figures of a term's summary. None of them counts so few students that it could give one away."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil
from statistics import median

from django.db.models import Min

from forewarn.evaluation import impact
from forewarn.web.cache.results import cached
from forewarn.web.cache.versions import Version, all_but, digest
from forewarn.web.courses.models import CourseTerm
from forewarn.web.courses.plans import past_terms
from forewarn.web.follow_up.lottery import with_draws
from forewarn.web.follow_up.models import Draw, Note, Outcome, contacts
from forewarn.web.lists import analysis, issued
from forewarn.web.lists.scores import Score, score
from forewarn.web.practice import progress
from forewarn.web.site import background
from forewarn.web.uploads.terms import whole_term
from forewarn.words import count, percent

FEWEST = 5
TOO_FEW = "too few to show"
# No more than these fit on one page.
MOST_TERMS, MOST_LISTS = 5, 15


@dataclass(frozen=True)
class Results:
    """`terms` has each term's name and how many failed. `impact` is what the lotteries show."""

    terms: list[tuple[str, str]]
    impact: list[str]


def share(part: int, whole: int) -> str:
    """'12 of 40 (30%)', or vaguer words where either the part or the rest is small."""
    if whole < 2 * FEWEST:
        return TOO_FEW
    if part < FEWEST:
        return f"fewer than {FEWEST} of {whole:,}"
    if whole - part < FEWEST:
        return f"at least {whole - FEWEST + 1:,} of {whole:,}"
    return f"{part:,} of {whole:,} ({percent(part / whole)})"


def first_listed(term: CourseTerm) -> dict[int, datetime]:
    """When each student was first on a list that could still warn them.

    A student whom a later edition took off a week's list does not count for that week.
    """
    lists = list(issued.in_force(term).filter(after_exam=False).values_list("week", "made", "reasons"))
    last = {week: reasons for week, _, reasons in lists}
    times = [(made, int(key)) for week, made, reasons in lists for key in reasons if key in last[week]]
    return {key: made for made, key in sorted(times, reverse=True)}


def first_contacted(term: CourseTerm) -> dict[int, datetime]:
    notes = contacts().filter(student__term=term)
    return dict(notes.order_by().values_list("student").annotate(Min("written")))


def reach(
    students: Collection[int],
    listed: Mapping[int, datetime],
    contacted: Mapping[int, datetime],
    passed: Mapping[str, bool],
) -> list[tuple[str, str]]:
    """Whom the lists reached and how soon, as pairs of a label and a figure."""
    waits = [max(contacted[key] - listed[key], timedelta()) for key in listed.keys() & contacted]
    soon = sum(wait <= timedelta(weeks=1) for wait in waits)
    days = [wait / timedelta(days=1) for wait in waits]
    figures = [
        ("Students marked as contacted", share(len(contacted), len(students))),
        ("Students who were on a list", share(len(listed), len(students))),
        ("Of those on a list, contacted", share(len(waits), len(listed))),
        ("Of those on a list, contacted within a week", share(soon, len(listed))),
        ("Median wait", count(round(median(days)), "day") if len(days) >= 2 * FEWEST else TOO_FEW),
    ]
    if failed := {int(key) for key, result in passed.items() if not result}:
        warned, reached = len(failed & listed.keys()), len(failed & contacted.keys())
        # Two close counts would give away the results of the few students who are in only one of them.
        is_close = abs(warned - reached) < FEWEST <= len(failed) / 2
        figures += [
            ("Of all who failed, had been on a list", share(warned, len(failed))),
            (
                "Of all who failed, had been contacted",
                "about as many" if is_close else share(reached, len(failed)),
            ),
        ]
    return figures


def replies(term: CourseTerm, contacted: Collection[int]) -> list[tuple[str, str]]:
    """Who answered, in the same form. A referral alone is no answer."""
    answers = Note.objects.filter(
        student__term=term, outcome__in=[Outcome.REPLIED, Outcome.MET, Outcome.ATTENDED]
    )
    answered = set(answers.values_list("student", flat=True)).intersection(contacted)
    return [("Of those contacted, replied or came", share(len(answered), len(contacted)))]


def offers(term: CourseTerm, contacted: Collection[int]) -> list[tuple[str, str]]:
    """Whether contact followed the lots, in the same form. If it did not, no effect can show."""
    lots = dict(Draw.objects.filter(student__term=term).values_list("student", "offered"))
    figures = []
    for label, offered in (("won a place", True), ("won none", False)) if lots else ():
        group = {key for key in lots if lots[key] == offered}
        figures.append(
            (f"Of those who {label} by lot, contacted", share(len(group.intersection(contacted)), len(group)))
        )
    return figures


def practice(term: CourseTerm, students: Collection[int], listed: Collection[int]) -> list[tuple[str, str]]:
    """Who practised and caught up, in the same form."""
    if not progress.open_units(term):
        return []
    found = progress.since(dict.fromkeys(students))
    on_a_list = [found[key] for key in listed]
    return [
        ("Students who practised", share(sum(each.is_active for each in found.values()), len(found))),
        (
            "Of those on a list, caught up on a topic",
            share(sum(bool(p.caught_up) for p in on_a_list), len(listed)),
        ),
    ]


def list_scores(term: CourseTerm, passed: Mapping[str, bool]) -> list[tuple[int, Score | None, str]]:
    """Each week's last list from before the exam: its week, and its score or else words in its place.

    A long course shows every second or third week, counted back from the last.
    """
    lists = issued.last_editions(issued.in_force(term).filter(after_exam=False)) if passed else []
    rows = []
    for each in reversed(lists[:: -max(ceil(len(lists) / MOST_LISTS), 1)]):
        found = score(each, passed, passed)
        on_it = min(found.caught, found.known_listed - found.caught)
        missed = found.failed - found.caught
        is_shown = min(on_it, missed, found.known - found.known_listed - missed) >= FEWEST
        is_vague = on_it < FEWEST <= found.known_listed / 2
        words = f"{share(found.caught, found.known_listed)} failed" if is_vague else TOO_FEW
        rows.append((each.week, found if is_shown else None, words))
    return rows


def _version(term: CourseTerm) -> Version:
    version = analysis.version_of(term)
    draws = Draw.objects.filter(student__term__in=[*past_terms(term), term])
    return version._replace(staff=digest(version.staff, all_but(draws, "made")))


@cached(_version)
def results(term: CourseTerm) -> Results:
    """The results of the past terms and, once most of them are in, of this one."""
    week, terms = analysis.this_week.refresh(term), analysis.history_of(term)
    if week.is_over:
        terms[term] = whole_term(term)
    known = [with_draws(each, marks) for each, marks in terms.items() if marks.has_outcomes]
    failures = []
    for marks in known[-MOST_TERMS:]:
        passed = marks.outcomes.join(marks.roster, on="student", how="semi")["passed"].drop_nulls()
        name = f"{marks.name} (simulated)" if marks.settings.simulated else marks.name
        failures.append((name, share(int((~passed).sum()), len(passed))))
    if not (drawn := [marks for marks in known if marks.lottery.height]):
        return Results(failures, [])
    found = impact(drawn)
    verdicts = [
        f"{row['measure'].capitalize()}: {row['verdict']}"
        for row in found.table.to_dicts()
        if min(row["offered"] or 0, row["not_offered"] or 0) >= 2 * FEWEST
    ]
    too_few = ["Too early to tell: lots were drawn among too few students."]
    return Results(failures, [*found.notes, *verdicts] if verdicts else too_few)


def prepare_pages(term: CourseTerm) -> None:
    results.request(term, priority=background.LOW)
