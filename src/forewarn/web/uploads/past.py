"""Uploads that add a past term, or correct one."""

import re
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain, count

import polars as pl

from forewarn.errors import ForewarnError
from forewarn.readers.config import Config
from forewarn.term import Term
from forewarn.web.courses.models import CourseTerm
from forewarn.web.courses.terms import start_term
from forewarn.web.uploads import replacing
from forewarn.web.uploads.changes import difference
from forewarn.web.uploads.findings import Findings
from forewarn.web.uploads.models import Upload, UploadedFile
from forewarn.web.uploads.sources import Sources

# Files correct a term if they agree with this share of its marks.
SAME_MARKS = 0.75


def proposal(upload: Upload, marks: Term) -> Findings:
    """The term's first day, the terms that the upload could correct, and the one that it seems to."""
    finished = upload.term.course.terms.filter(plan__finished=True, tests=None)
    start = Config.of(upload.answers).start or _likely_start(upload)
    return {
        "start": start.isoformat(),
        "terms": [[term.pk, term.name] for term in finished],
        "corrects": next((term.pk for term in finished if _has_marks_of(term, marks)), 0),
    }


def term_for(
    upload: Upload, files: list[UploadedFile], marks: Term, start: date, corrects: int
) -> CourseTerm:
    """Start the past term, or have the upload replace all the files and settings of the one it `corrects`."""
    course, settings = upload.term.course, marks.settings
    if term := course.terms.filter(pk=corrects).first():
        kept = Sources.of(term)
        upload.answers = difference(kept.settings, upload.answers)
        for file in files:
            replacing.replace(file, list(kept.current.values()))
        return term
    if start >= upload.term.start:
        raise ForewarnError(
            f"{upload.term} began on {upload.term.start:%d %b %Y}, and learns only from terms before that.\n"
            "Give an earlier first day, or correct its own in Settings."
        )
    names = chain([upload.past_name], (f"{upload.past_name[:190]} ({n})" for n in count(2)))
    name = next(name for name in names if not course.terms.filter(name__iexact=name).exists())
    return start_term(course, name, start, settings.weeks, simulated=settings.simulated, finished=True)


def _likely_start(upload: Upload) -> date:
    """A day in the year that the term's name gives, or else a year before the course's first term."""
    now = upload.term.start
    if year := re.search(r"(?<!\d)(19|20)\d\d(?!\d)", upload.past_name):
        return min(now.replace(year=int(year[0]), day=1), now - timedelta(weeks=13))
    return upload.term.course.terms.earliest("start").start - timedelta(weeks=52)


def _has_marks_of(term: CourseTerm, marks: Term) -> bool:
    with suppress(ForewarnError):
        ours, theirs = (
            each.answers.group_by(pl.col("student").cast(pl.String), "week").agg(
                pl.col("score").sum().round(3)
            )
            for each in (marks, Sources.of(term).read().proposed)
        )
        shared = ours.join(theirs, on=ours.columns).height
        return shared > SAME_MARKS * min(ours.height, theirs.height)
    return False
