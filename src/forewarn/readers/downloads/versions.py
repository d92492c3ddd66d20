"""One piece of work in several versions, of which each student does one."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, takewhile

import numpy as np

from forewarn.readers.cells.marks import Status
from forewarn.readers.config import matches
from forewarn.readers.downloads.attempts import leading
from forewarn.readers.findings import Log
from forewarn.readers.platforms.assessment import Assessment, pooled
from forewarn.words import listing

# Versions may share this much of the smaller one's students, since a few try both.
SHARED = 0.35


def merge_versions(works: list[Assessment], size: int, log: Log) -> list[Assessment]:
    """Join versions, as the settings name them or as their names and takers show."""
    for name, rule in log.config.quiz.items():
        if named := [work for work in works if matches(rule.versions, work.names)]:
            merged = best_of(named, name)
            works = [merged if work is named[0] else work for work in works if work not in named[1:]]
    free = [w for w in works if not log.config.quiz_rule(*w.names).versions and w.named.role != "extra"]
    candidates = [pair for pair in combinations(free, 2) if _could_be_versions(*pair)]
    # One pair may be too small to tell, so "Homework 4 (French)" borrows from the other homeworks.
    both, smaller, by_chance = Counter[object](), Counter[object](), Counter[object]()
    students = len(np.unique(np.concatenate([work.student for work in works]))) if candidates else size
    for a, b in candidates:
        key = a.named.pattern, b.named.pattern
        both[key] += overlap(a, b)
        smaller[key] += min(len(a.scored), len(b.scored))
        by_chance[key] += len(a.scored) * len(b.scored) // students
    linked = set()
    for a, b in candidates:
        key, one, other = (a.named.pattern, b.named.pattern), a.named, b.named
        alike = one.core == other.core or (one.series, one.numbers) == (other.series, other.numbers)
        apart = both[key] <= SHARED * smaller[key] and overlap(a, b) <= max(
            2, min(len(a.scored), len(b.scored)) / 2
        )
        beyond_chance = by_chance[key] >= 3 and 2 * both[key] <= by_chance[key]
        if (alike and (apart or one.make_up != other.make_up)) or (apart and beyond_chance):
            linked.add((a, b))
    families: list[list[Assessment]] = []
    for work in works:
        family = next((f for f in families if linked and all((member, work) in linked for member in f)), None)
        if family is None:
            families.append([work])
        else:
            family.append(work)
    return [family[0] if len(family) == 1 else best_of(family) for family in families]


def overlap(a: Assessment, b: Assessment) -> int:
    """How many students scored in both. A stray 0 is no score."""
    return len(np.intersect1d(a.scored, b.scored, assume_unique=True))


def are_exclusive(a: Assessment, b: Assessment) -> bool:
    return overlap(a, b) <= SHARED * min(len(a.scored), len(b.scored))


def best_of(versions: list[Assessment], name: str | None = None) -> Assessment:
    """One work in which each student has their best version."""
    name = name or _shared_name(versions)
    work = pooled(versions)
    if len(versions) > 1:
        titles = np.array([version.title for version in versions], dtype=object)
        work = replace(work, attempts=replace(work.attempts, version=titles.repeat(list(map(len, versions)))))
    scales = [version.out_of if version.out_of > 0 else np.nan for version in versions]
    share = work.total / (1 if np.isnan(scales).any() else np.repeat(scales, list(map(len, versions))))
    # Work that awaits its mark, or was excused, says more than a stray 0 beside it.
    rank = np.where(share > 0, share, np.where(work.pending, 0, np.where(np.isnan(share), -2, -1)))
    work = work.take(leading(work, -rank, work.marks.all_are(Status.NOT_ASKED), ~work.attempts.finished))
    if len(versions) > 1:
        names = listing([f'"{version.title}"' for version in versions], 4)
        work.remark(f'{names} are versions of "{name}"; the best mark counts.')
    return replace(work, title=name, items=[name] if work.is_column and len(work.keys) == 1 else work.items)


def _could_be_versions(a: Assessment, b: Assessment) -> bool:
    one, other = a.named, b.named
    if one.role != other.role or one.numbers[:1] != other.numbers[:1]:
        return False
    if one.numbers or one.role == "midterm":
        return True
    # With no number in common, a column that is still empty is a later quiz.
    return one.core == other.core and bool(len(a.scored) and len(b.scored))


def _shared_name(versions: list[Assessment]) -> str:
    titles = [version.title for version in versions]
    start = "".join(
        each[0] for each in takewhile(lambda each: len(set(each)) == 1, zip(*titles, strict=False))
    )
    whole = start if start in titles or start[-1:].isdigit() else re.sub(r"\w+$", "", start)
    name = re.sub(r"[(\[][^)\]]*$", "", whole).rstrip(" -–_:,/")
    name = re.sub(r"(?i)[ _-]+(section|group|version)$", "", name)
    shared = replace(versions[0], title=name).named
    first = versions[0].named
    return (
        name if name and (shared.numbers[:1], shared.role) == (first.numbers[:1], first.role) else min(titles)
    )
