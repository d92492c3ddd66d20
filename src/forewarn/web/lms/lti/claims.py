"""What a platform says of a launch and of a person, as typed values."""

from contextlib import suppress
from datetime import date
from enum import Enum, auto
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from forewarn.web.lms.lti.models import Kind

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"

Id = Annotated[str, Meta(min_length=1, max_length=255, pattern="^[^\0]*$")]


class Part(Enum):
    """A person's part in a course."""

    LEARNER = auto()
    TEACHER = auto()
    ASSISTANT = auto()
    VISITOR = auto()


class Person(Struct, kw_only=True):
    """This is one member of a class list. A launch is turned into the same."""

    user_id: Id
    roles: list[str] = []
    status: str = "Active"
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | None = None
    ext_user_username: str | None = None

    @property
    def part(self) -> Part:
        """Only roles in the course count. Canvas calls an assistant an Instructor too."""
        roles = {role.removeprefix(_MEMBERSHIP).lstrip("#/") for role in self.roles}
        assists = bool(roles & {"Instructor#TeachingAssistant", "TeachingAssistant"})
        if "Instructor" in roles and not assists:
            return Part.TEACHER
        if "Learner" in roles and _TEST_USER not in roles:
            return Part.LEARNER
        return Part.ASSISTANT if assists or "ContentDeveloper" in roles else Part.VISITOR

    @property
    def details(self) -> dict[str, str]:
        """The fields of `Student` that the platform shares."""
        name = self.name or f"{self.given_name or ''} {self.family_name or ''}"
        texts = {"name": name, "first_name": self.given_name, "last_name": self.family_name}
        return {key: text for key, raw in (texts | {"email": self.email}).items() if (text := _tidy(raw))}

    def ids(self, kind: str) -> list[str]:
        """The platform's own id is first, and no typed one may pass for it. The next suits a label best."""
        email = self.email if "@" in (self.email or "") else ""
        typed = map(_tidy, (self.lis_person_sourcedid, email, self.ext_user_username))
        others = [text for text in typed if text and text.lower().partition(":")[0] not in Kind.values]
        return [f"{kind}:{self.user_id}"[:200], *others]


class Context(Struct):
    id: Id
    title: str | None = None
    label: str | None = None

    def __str__(self) -> str:
        return _tidy(self.title or self.label) or self.id


class DeepLinking(Struct):
    deep_link_return_url: str
    accept_multiple: bool = False
    data: Any = None


class _Grades(Struct):
    lineitems: str | None = None


class _Names(Struct):
    context_memberships_url: str | None = None


class _Lis(Struct):
    person_sourcedid: str | None = None


class _Extension(Struct):
    user_username: str | None = None


class Message(Struct, kw_only=True):
    """The claims of a launch that Forewarn uses."""

    iss: str
    aud: str | list[str]
    azp: str | None = None
    exp: float
    iat: float
    nonce: str
    sub: Id
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None
    type: str = field(name=f"{LTI}message_type")
    version: str = field(name=f"{LTI}version")
    deployment: str = field(name=f"{LTI}deployment_id")
    roles: list[str] = field(name=f"{LTI}roles")
    context: Context = field(name=f"{LTI}context")
    custom: dict[str, Any] = field(name=f"{LTI}custom", default_factory=dict)
    lis: _Lis = field(name=f"{LTI}lis", default_factory=_Lis)
    extension: _Extension = field(name=f"{LTI}ext", default_factory=_Extension)
    deep_linking: DeepLinking | None = field(name=f"{DEEP_LINKING}deep_linking_settings", default=None)
    grades: _Grades = field(
        name="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint", default_factory=_Grades
    )
    names: _Names = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default_factory=_Names
    )

    @property
    def person(self) -> Person:
        return Person(
            user_id=self.sub,
            roles=self.roles,
            name=self.name,
            given_name=self.given_name,
            family_name=self.family_name,
            email=self.email,
            lis_person_sourcedid=self.lis.person_sourcedid,
            ext_user_username=self.extension.user_username,
        )

    @property
    def services(self) -> dict[str, str]:
        """The fields of `Link` that this launch gives."""
        urls = {"members_url": self.names.context_memberships_url, "columns_url": self.grades.lineitems}
        return {name: url for name, url in urls.items() if url}

    @property
    def start(self) -> date | None:
        """The course's first day."""
        with suppress(ValueError):
            return date.fromisoformat(self.parameter("start")[:10])
        return None

    def parameter(self, name: str) -> str:
        """A custom parameter. A variable that the platform does not know comes back as `$Its.name`."""
        text = _tidy(str(self.custom.get(name) or ""), 2000)
        return "" if text.startswith("$") else text


def _tidy(text: str | None, longest: int = 200) -> str:
    return " ".join((text or "").replace("\0", "").split())[:longest]
