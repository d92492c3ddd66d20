"""What a saved plan remembers: the week and the platform's id of all the work that had marks."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from forewarn.readers.cells.times import day_number, day_text
from forewarn.readers.cells.titles import Title, read_title
from forewarn.readers.config import Config
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.plan.entries import Entry
from forewarn.readers.platforms.assessment import Assessment
from forewarn.readers.questions import Changes

# A plan is in doubt where more than this many of its quizzes, and this share, have no marks any more.
GONE, GONE_SHARE = 2, 0.25


def confirm_same_term(works: list[Assessment], start: float | None, log: Log) -> None:
    """A plan copied from last year says nothing about this one. `start` is the class's first day."""
    config = log.config
    held = {_place(work.named) for work in works if work.held}
    held |= {name for work in works if work.held for name in (work.outside_id, *work.names)}
    gone = [
        name
        for name in config.saved_weeks
        if held.isdisjoint(
            [name, name.rpartition(": ")[2], _place(read_title(name)), config.saved_ids.get(name, name)]
        )
    ]
    later = start is not None and config.saved_day is not None and start > day_number(config.saved_day)
    if not later and len(gone) <= max(GONE, GONE_SHARE * len(config.saved_weeks)):
        return
    stale: dict[str, Any] = dict.fromkeys(["week", "open", "open_with"])
    quizzes = {name: stale for name, week in config.saved_weeks.items() if name in config.quiz}
    days: dict[str, Any] = dict.fromkeys(["saved_day", "attempts_from", "attempts_until"])
    forgotten = {key: dict.fromkeys(getattr(config, key)) for key in ("saved_weeks", "saved_ids")}
    kept = {"saved_weeks": dict.fromkeys(gone), "saved_day": None}
    options: dict[str, Changes] = {
        "yes, start afresh": forgotten | days | {"quiz": quizzes},
        "no, keep the plan": kept,
    }
    log.ask(works[0].file, Notice("new_term", {"week": config.saved_week}), options, "yes, start afresh")
    rules = {name: replace(rule, **stale) if name in quizzes else rule for name, rule in config.quiz.items()}
    log.config = replace(config, saved_weeks={}, saved_ids={}, quiz=rules, **days)


def with_former_names(works: list[Assessment], config: Config) -> list[Assessment]:
    """Renamed work keeps its place in the plan: by the platform's id, or by its series and number."""
    by_id = {outside_id: name for name, outside_id in config.saved_ids.items()}
    former = {work: by_id[work.outside_id] for work in works if work.outside_id in by_id}
    claimed = frozenset(former.values())
    present = claimed.union(*(work.names for work in works))
    alike = defaultdict(list)
    for work in works:
        alike[_place(work.named)].append(work)
    for name in config.saved_weeks.keys() - present:
        if len(heirs := alike[_place(read_title(name))]) == 1:
            former.setdefault(heirs[0], name)
    return [replace(work, former=former.get(work), others=claimed) for work in works] if former else works


def remember(held: list[Entry], log: Log) -> None:
    """Put today's reading into the plan, so that it holds."""
    config, counted = log.config, [entry for entry in held if entry.kind != "practice"]
    weeks = {e.own_name: e.week for e in counted if e.week != config.saved_weeks.get(e.own_name)}
    ids = {e.own_name: e.work.outside_id for e in counted if e.work.outside_id}
    ids = {name: outside_id for name, outside_id in ids.items() if config.saved_ids.get(name) != outside_id}
    log.accept({key: table for key, table in (("saved_weeks", weeks), ("saved_ids", ids)) if table})
    days = [float(np.nanmax(entry.work.time)) for entry in counted if not np.isnan(entry.work.date)]
    if days and day_text(max(days)) != str(config.saved_day):
        log.accept({"saved_day": day_text(max(days))})


def _place(title: Title) -> object:
    return title.role, title.series, title.numbers[:1] or title.role == "midterm" or title.core
