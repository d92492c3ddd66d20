"""Analyses are worked out in the background, once for each version of the data, and kept in the database.

There every server process finds them, also after a restart. They are only a cache: a version
names the code that wrote it, and any other works the result out again.
"""

import hashlib
import logging
import pickle
from collections.abc import Callable
from importlib.metadata import version as release
from pathlib import Path
from typing import Any, TypeVar

from forewarn.errors import ForewarnError
from forewarn.irt.threads import one_thread
from forewarn.web.checks.results import data_version
from forewarn.web.courses.locks import locked
from forewarn.web.courses.models import CourseTerm
from forewarn.web.courses.plans import past_terms
from forewarn.web.site import background
from forewarn.web.site.database import writing

T = TypeVar("T")
Work = Callable[[CourseTerm, str], T]

# The code itself, since it can change while the version number stays.
_CODE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parents[2].rglob("*.py")))))
_SOFTWARE = f"{_CODE.hexdigest()[:16]} {release('polars')}"


def version_of(term: CourseTerm) -> str:
    """What staff have changed, and after a bar, what students have done in check tests."""
    revisions = [(each.pk, each.revision) for each in (*past_terms(term), term)]
    return f"{_SOFTWARE} {term.created.timestamp()} {revisions}|{data_version(term)}"


def fetch(term: CourseTerm, work: Work[T]) -> tuple[T, bool]:
    """A result, and whether it is up to date. Never waits: raises `StillWorking` if there is none.

    While students are handing in a test, the last result stands in until the next is ready.
    """
    wanted = version_of(term)
    stored = _stored(term, work)
    if stored is None or stored[0] != wanted:
        job = background.start(wanted, refresh, term.pk, work)
        if job.done():
            job.result()
            stored = _stored(term, work)
    if stored is None or stored[0].partition("|")[0] != wanted.partition("|")[0]:
        raise background.StillWorking
    return pickle.loads(stored[1]), stored[0] == wanted


def latest(term: CourseTerm, work: Work[T]) -> T | None:
    """The result that the pages last showed, whatever has changed since."""
    stored = _stored(term, work)
    return pickle.loads(stored[1]) if stored else None


def refresh(term_id: int, work: Work[Any]) -> None:
    """A background job: bring a result up to date, unless another process just has."""
    with locked(term_id) as term:
        version, result = version_of(term), term.results.filter(part=work.__name__)
        if result.filter(version=version).exists():
            return
        try:
            # One thread leaves the other cores to the students.
            with one_thread():
                content = pickle.dumps(work(term, version))
        except Exception as error:
            # As a refusal it is remembered, so that a page that reloads itself does not repeat it for ever.
            logging.getLogger("django").exception("An analysis failed.")
            raise ForewarnError("Forewarn could not work this out.\nThe server's log says why.") from error
        with writing():
            result.delete()
            term.results.create(part=work.__name__, version=version, content=content)


def _stored(term: CourseTerm, work: Work[Any]) -> tuple[str, bytes] | None:
    result = term.results.filter(part=work.__name__, version__startswith=f"{_SOFTWARE} ").first()
    return (result.version, bytes(result.content)) if result else None
