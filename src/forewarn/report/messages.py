"""One student's message: what was seen, what to revisit, and the result as a mail file."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.policy import SMTP
from functools import lru_cache
from typing import Any

from forewarn.language import gettext, gettext_noop, listing, ngettext, sentences
from forewarn.report.greetings import NAMELESS, greeting
from forewarn.report.students import QuizFacts, QuizState
from forewarn.report.wording import Reason, Template
from forewarn.words import percent

SENDER = gettext_noop("Your teaching team")
_TOPICS = 3
# A student who has left the list has improved only if their risk fell by this much.
_FALL = 0.05
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_ADDRESS = re.compile(rf"(?!.*=\?){_ATOM}(\.{_ATOM})*@[\w-]+(\.[\w-]+)+", re.ASCII)
Row = Mapping[str, Any]


class _Headers(HeaderRegistry):
    """Drafts share most of their headers, and the library would make a class for each and parse it anew."""

    __getitem__ = lru_cache(HeaderRegistry.__getitem__)
    __call__ = lru_cache(16)(HeaderRegistry.__call__)


_POLICY = SMTP.clone(header_factory=_Headers())


@dataclass(frozen=True)
class Draft:
    """An unsent message. `to` is None unless the email, or else the id, is one plain address."""

    student: str
    to: str | None
    subject: str
    body: str
    reply_to: str = ""

    @property
    def file_name(self) -> str:
        return draft_file(self.student)

    def eml(self) -> bytes:
        """A file that mail programs open as a message still to be sent."""
        message = EmailMessage(_POLICY)
        if self.to:
            message["To"] = self.to
        if self.reply_to:
            message["Reply-To"] = self.reply_to
        # The library would decode an =?encoded?= word, and with it any line break that one hides.
        message["Subject"] = self.subject.replace("=?", "= ?")
        message["X-Unsent"] = "1"
        message.set_content(self.body, cte="quoted-printable")
        return message.as_bytes()


def draft_file(student: str) -> str:
    """A name that is safe on every system, and differs between ids that look alike."""
    safe = re.sub(r"[^A-Za-z0-9-]+", "_", student)[:40]
    return f"draft-{safe}-{hashlib.sha256(student.encode()).hexdigest()[:8]}.eml"


def reason_for(row: Row) -> Reason:
    """A student is absent if they missed the latest quiz that they were due at, or half of all of them."""
    if row["check_enrolment"]:
        return Reason.NO_WORK
    due = [state for state in row["states"] if state not in (QuizState.NOT_DUE, QuizState.EXCUSED)]
    if due and due[-1] == QuizState.MISSED:
        return Reason.ABSENT
    has_left_list = row["was_flagged"] and not row["flagged"]
    if has_left_list and (row["change"] or 0) <= -_FALL and due[-1:] == [QuizState.MARKED]:
        return Reason.IMPROVED
    return Reason.ABSENT if 0 < len(due) <= 2 * due.count(QuizState.MISSED) else Reason.STRUGGLING


def placeholders(
    row: Row, quizzes: Sequence[QuizFacts], week: int, outcome: str, sender: str | None
) -> dict[str, str]:
    """The value of each placeholder, from one student's row and nothing about their classmates."""
    names = greeting(row["name"], row["first_name"], row["last_name"])._asdict()
    values = {
        **{part: gettext(name) if name == NAMELESS else name for part, name in names.items()},
        "student": row["student"],
        "section": row["section"] or "",
        "week": str(week),
        "seen": _seen(row, quizzes),
        "topics": _topics(row, quizzes),
        "risk": percent(min(max(row["risk"], 0.001), 0.999)),
        "outcome": outcome,
    }
    return {name: _one_line(value) for name, value in values.items()} | {"sender": sender or gettext(SENDER)}


def compose(row: Row, template: Template, values: Mapping[str, str]) -> Draft:
    """The template, filled in for one student."""
    subject, body = template.fill(values)
    address = (row["email"] or row["student"]).strip()
    plain = len(address) <= 254 and _ADDRESS.fullmatch(address)
    return Draft(row["student"], address if plain else None, _one_line(subject), body)


def _seen(row: Row, quizzes: Sequence[QuizFacts]) -> str:
    """Only what the records show. They cannot say why work is missing, or what a zero means."""
    missed, zeros = (
        [_label(quizzes[place]) for place in _where(row, state)]
        for state in (QuizState.MISSED, QuizState.ZERO)
    )
    weak = [place for place in row["weakest"] if row["states"][place] == QuizState.MARKED]
    weakest = [_label(quizzes[place]) for place in sorted(weak[: 1 if missed and zeros else 2])]
    said = []
    if missed:
        said.append(gettext("I have no result for you for {quizzes}.").format(quizzes=_some(missed)))
    if zeros:
        said.append(
            gettext(
                "My records show a zero for {quizzes}, and I cannot tell from that whether the work was "
                "hard or did not reach me."
            ).format(quizzes=_some(zeros))
        )
    if weakest:
        said.append(
            gettext("It looks as if {quizzes} gave you some trouble.").format(quizzes=listing(weakest))
        )
    if not said and (marked := _where(row, QuizState.MARKED)):
        steady = gettext("I have your results for {quizzes} so far, and no one topic stands out.")
        return steady.format(quizzes=_quizzes(len(marked)))
    return sentences(*said) or gettext("I have no marks for you yet.")


def _topics(row: Row, quizzes: Sequence[QuizFacts]) -> str:
    """The weakest quiz, the latest without marks, then the other weak ones; or else the latest quiz."""
    blank = sorted(_where(row, QuizState.MISSED) + _where(row, QuizState.ZERO), reverse=True)
    places = [*row["weakest"][:1], *blank, *row["weakest"][1:]] or [len(quizzes) - 1]
    distinct = {quizzes[place].topic or quizzes[place].name: place for place in places}
    chosen = [quizzes[place] for place in sorted(list(distinct.values())[:_TOPICS])]
    topics = [gettext("“{topic}”").format(topic=quiz.topic) for quiz in chosen if quiz.topic]
    if untitled := [quiz.name for quiz in chosen if not quiz.topic]:
        topics.append(gettext("the material for {quizzes}").format(quizzes=listing(untitled)))
    return listing(topics)


def _label(quiz: QuizFacts) -> str:
    """No mark is quoted: another attempt or maximum may count in the gradebook that the student sees."""
    return f"{quiz.name} ({quiz.topic})" if quiz.topic and quiz.topic != quiz.name else quiz.name


def _where(row: Row, state: QuizState) -> list[int]:
    return [place for place, found in enumerate(row["states"]) if found == state]


def _some(labels: Sequence[str]) -> str:
    if len(labels) <= 3:
        return listing(labels)
    return gettext("{quizzes}, the latest being {latest}").format(
        quizzes=_quizzes(len(labels)), latest=labels[-1]
    )


def _quizzes(number: int) -> str:
    return ngettext("{number:,} quiz", "{number:,} quizzes", number).format(number=number)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+", " ", text).strip()
