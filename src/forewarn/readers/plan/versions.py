"""One piece of work in several versions, of which each student does one."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import takewhile

import numpy as np

from forewarn.readers.cells.marks import Status
from forewarn.readers.findings import Log
from forewarn.readers.notices import Notice
from forewarn.readers.patterns import matches
from forewarn.readers.plan.attempts import leading
from forewarn.readers.platforms.assessment import Assessment, pooled

# Versions may share this much of the smaller one's students, since a few try both.
SHARED = 0.35
# In days: how far apart sections sit a quiz that has no number.
SAME_WEEK = 5
Family = list[Assessment]


def merge_versions(works: list[Assessment], log: Log) -> list[Assessment]:
    """Join versions: as the settings name them, as their names and takers show, or as proposed."""
    families: dict[Assessment, tuple[Family, str | None]] = {}
    said: dict[frozenset[str], bool] = {}
    for name, rule in log.config.quiz.items():
        if rule.versions and (named := [work for work in works if matches(rule.versions, work.names)]):
            families |= dict.fromkeys(named, (named, name))
            said[_patterns(named)] = True
    doubtful: dict[frozenset[str], list[Family]] = defaultdict(list)
    candidates = _candidates([work for work in works if work not in families])
    for family in candidates:
        if any(other.title in log.config.quiz_rule(*one.names).beside for one in family for other in family):
            said[_patterns(family)] = False
    for family in candidates:
        if said.get(_patterns(family), True):
            families |= dict.fromkeys(family, (family, None))
            if _patterns(family) not in said and not all(_named_alike(family[0], work) for work in family):
                doubtful[_patterns(family)].append(family)
    for some in doubtful.values():
        yes = {_shared_name(family): {"versions": tuple(work.title for work in family)} for family in some}
        no = {first.title: {"beside": [work.title for work in others]} for first, *others in some}
        notice = Notice("are_versions", {"names": [work.title for work in some[0]]})
        log.ask(some[0][0].file, notice, {"yes": {"quiz": yes}, "no": {"quiz": no}}, "yes")
    first = (work for work in works if work not in families or families[work][0][0] is work)
    return [best_of(*families[work]) if work in families else work for work in first]


def _patterns(family: Family) -> frozenset[str]:
    """An answer about "Devoir 1" and "Serie 1" holds for every "Devoir #" and "Serie #"."""
    return frozenset(work.named.pattern for work in family)


def _candidates(works: list[Assessment]) -> list[Family]:
    """Work with the same number, name or date that different students did."""
    alike: dict[object, list[Family]] = defaultdict(list)
    for work in works:
        title = work.named
        dated = not work.is_column and not np.isnan(work.date)
        same = title.numbers[:1] or title.role == "midterm" or (None if dated else title.core)
        families = alike[title.role, same] if title.role not in ("extra", "total") else []
        family = next((f for f in families if all(_could_be_versions(member, work) for member in f)), None)
        if family is None:
            families.append([work])
        else:
            family.append(work)
    return [family for families in alike.values() for family in families if len(family) > 1]


def _named_alike(a: Assessment, b: Assessment) -> bool:
    one, other = a.named, b.named
    same_place = bool(one.numbers) and (one.series, one.numbers) == (other.series, other.numbers)
    return one.core == other.core or same_place


def _could_be_versions(a: Assessment, b: Assessment) -> bool:
    smaller, larger = sorted((len(a.scored), len(b.scored)))
    numbered = bool(a.named.numbers) or a.named.role == "midterm"
    if _named_alike(a, b) and (numbered or smaller) and not abs(a.date - b.date) > 7 * SAME_WEEK:
        # Where few have marks, two who tried both are no proof of two quizzes.
        few = overlap(a, b) <= 2 < smaller and a.named.core == b.named.core and a.title != b.title
        return are_exclusive(a, b) or few or a.named.make_up != b.named.make_up
    together = numbered or (abs(a.date - b.date) <= SAME_WEEK and a.keys == b.keys)
    return together and smaller >= max(3, larger / 10) and overlap(a, b) <= SHARED * smaller / 2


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
        work.remark("versions", names=[version.title for version in versions], name=name)
    return replace(work, title=name, items=[name] if work.is_column and len(work.keys) == 1 else work.items)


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
