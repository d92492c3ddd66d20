"""Work that runs in the background once for each version of the data, and whose result pages share."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import version as release
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from forewarn.errors import ForewarnError
from forewarn.web.cache.models import Result
from forewarn.web.cache.versions import Version, digest
from forewarn.web.courses.locks import course_locked
from forewarn.web.courses.models import Course, CourseTerm
from forewarn.web.site import background
from forewarn.web.site.database import writing
from forewarn.web.site.packing import pack, unpack_result

Owner = TypeVar("Owner", Course, CourseTerm)
T = TypeVar("T")
MOST_TRIES = 10
# While students are at work, a page makes do with a result that is no older than this.
RECENT = timedelta(minutes=5)

# Only the code that wrote a result reads it. The code can change while the version number stays.
_CODE = digest(release("polars"), *map(Path.read_bytes, sorted(Path(__file__).parents[2].rglob("*.py"))))


@dataclass(frozen=True)
class Cached(Generic[Owner, T]):
    """A function of a course or a term, and perhaps of more plain arguments. Make one with `cached`."""

    work: Callable[..., T]
    version: Callable[[Owner], Version]
    on_store: Callable[[Owner, T], None] | None
    priority: int

    def get(self, owner: Owner, *args: object, patience: float = 0) -> T:
        """A current or newly made result. Raises `StillWorking` if that takes over `patience` seconds."""
        wanted = self.version(owner)
        stored = self._stored(owner, args).filter(staff_version=wanted.staff)
        # While students hand in, the job finds a later version than this one, and that will do.
        old = set(stored.values_list("students_version", flat=True)) - {wanted.students}
        stored = stored.exclude(students_version__in=old)
        self._request(owner, args, wanted, self.priority)
        if patience and not stored.exists():
            with background.waiting(patience, background.StillWorking()) as pauses:
                any(stored.exists() for _ in pauses)
        return self._read(stored, owner, args, wanted)

    def get_or_recent(self, owner: Owner, wanted: Version) -> tuple[T, bool]:
        """A result, and whether it is of the `wanted` version. At worst it lacks some recent answers."""
        recent = self._stored(owner, ()).filter(staff_version=wanted.staff)
        is_current = recent.filter(students_version=wanted.students).exists()
        if not (is_current or (wanted.in_flux and recent.filter(made__gt=timezone.now() - RECENT).exists())):
            self._request(owner, (), wanted, self.priority)
        return self._read(recent, owner, (), wanted), is_current

    def latest(self, owner: Owner) -> T | None:
        """The result that was stored last, whatever has changed since."""
        stored = self._stored(owner, ()).first()
        return unpack_result(self.work, stored.content) if stored else None

    def request(self, owner: Owner, *args: object, priority: int = background.NORMAL) -> None:
        """Queue the work, unless its result is current or it has just failed."""
        self._request(owner, args, self.version(owner), priority)

    def refresh(self, owner: Owner, *args: object) -> T:
        """Bring the result up to date in this process, and give it. This is for jobs, not for pages."""
        with course_locked(_ids(owner)[0]):
            for _ in range(MOST_TRIES):
                owner.refresh_from_db()
                version = self.version(owner)
                if stored := self._stored(owner, args, version).first():
                    result: T = unpack_result(self.work, stored.content)
                    return result
                result = self.work(owner, *args)
                owner.refresh_from_db()
                # If staff changed something meanwhile, the result may belong to neither version.
                if self.version(owner).staff == version.staff:
                    self._store(owner, args, version, result)
                    return result
        raise ForewarnError("The data kept changing.\nTry again in a moment.")

    def _request(self, owner: Owner, args: tuple[object, ...], wanted: Version, priority: int) -> None:
        job = self._job(owner, args, wanted)
        if not self._stored(owner, args, wanted).exists() and not background.has_failed(_refresh, *job):
            background.queue(_refresh, *job, priority=priority)

    def _store(self, owner: Owner, args: tuple[object, ...], version: Version, result: T) -> None:
        course, term = _ids(owner)
        row = Result(
            key=self._key(owner, args),
            course_id=course,
            term_id=term,
            code_version=_CODE,
            staff_version=version.staff,
            students_version=version.students,
            content=pack(result),
        )
        with writing():
            row.save()
            if self.on_store:
                self.on_store(owner, result)

    def _read(self, stored: QuerySet[Result], owner: Owner, args: tuple[object, ...], wanted: Version) -> T:
        if row := stored.first():
            result: T = unpack_result(self.work, row.content)
            return result
        if background.has_failed(_refresh, *self._job(owner, args, wanted)):
            raise ForewarnError(background.FAILED)
        raise background.StillWorking

    def _stored(self, owner: Owner, args: tuple[object, ...], at: Version | None = None) -> QuerySet[Result]:
        stored = Result.objects.filter(key=self._key(owner, args), code_version=_CODE)
        return stored.filter(staff_version=at.staff, students_version=at.students) if at else stored

    def _key(self, owner: Owner, args: tuple[object, ...]) -> str:
        return digest(self._path, _ids(owner), pack(args))

    def _job(
        self, owner: Owner, args: tuple[object, ...], wanted: Version
    ) -> tuple[str, int, int | None, list[Any], str]:
        return self._path, *_ids(owner), list(args), wanted.staff

    @property
    def _path(self) -> str:
        return f"{self.work.__module__}:{self.work.__name__}"


def cached(
    version: Callable[[Owner], Version],
    on_store: Callable[[Owner, Any], None] | None = None,
    priority: int = background.NORMAL,
) -> Callable[[Callable[..., T]], Cached[Owner, T]]:
    """Cache a module-level function. `on_store` runs in the transaction that stores each new result."""
    return lambda work: Cached(work, version, on_store, priority)


def _refresh(path: str, course: int, term: int | None, args: list[Any], _version: str) -> None:
    """The job. It takes the version only so that a failure is forgotten once staff change the data."""
    owners = CourseTerm.objects.filter(pk=term) if term else Course.objects.filter(pk=course)
    for owner in owners:
        resolve_name(path).refresh(owner, *args)


def _ids(owner: Course | CourseTerm) -> tuple[int, int | None]:
    return (owner.course_id, owner.pk) if isinstance(owner, CourseTerm) else (owner.pk, None)
