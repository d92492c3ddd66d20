"""Changes to a course's questions and their keys."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import RestrictedError

from forewarn.errors import ForewarnError
from forewarn.questions import text
from forewarn.questions.formats import Draft, Unsupported, read_questions
from forewarn.web.bank.models import Question, Unit, Wording
from forewarn.web.site import hooks
from forewarn.web.site.database import in_turns, writing

MAX_OPTIONS = 10
MAX_CHARACTERS = 20_000
MAX_PICTURE_BYTES = 1_500_000
_PICTURE = re.compile(text.EMBEDDED_IMAGE.pattern + "[A-Za-z0-9+/=]*")


@dataclass(frozen=True)
class Imported:
    added: dict[str, int]
    known: int
    unsupported: list[Unsupported]


def wording_of(draft: Draft) -> Wording:
    """Check and render a draft, and give it as a wording that is not yet saved."""
    whole = " ".join([draft.text, draft.explanation, *draft.options])
    if len(whole) > MAX_PICTURE_BYTES * 4 / 3 or len(_PICTURE.sub("", whole)) > MAX_CHARACTERS:
        raise ForewarnError(
            f"It is too large. A question can hold {MAX_CHARACTERS:,} characters "
            f"and {MAX_PICTURE_BYTES / 1e6:g} MB of pictures."
        )
    if not 2 <= len(draft.options) <= MAX_OPTIONS:
        raise ForewarnError(f"It needs from 2 to {MAX_OPTIONS} options.")
    if max(draft.credits) < 1:
        raise ForewarnError("No option is marked as right.")
    if draft.markup == "html" and re.search(r"<(audio|video|iframe|object|embed|svg|math)\b", whole, re.I):
        raise ForewarnError("It holds sound, video, SVG, MathML or an embedded page, which are not shown.")
    shown, *options = (text.render(part, draft.markup) for part in (draft.text, *draft.options))
    if not all("<math" in part or "<img" in part or text.plain(part, "html") for part in (shown, *options)):
        raise ForewarnError("The question or one of its options is empty.")
    return Wording(
        markup=draft.markup,
        text=draft.text,
        options=list(draft.options),
        explanation=draft.explanation,
        text_html=shown,
        options_html=options,
        explanation_html=text.render(draft.explanation, draft.markup),
        shuffle=draft.shuffle,
        credits=list(draft.credits),
    )


def save_question(question: Question, new: Wording) -> None:
    """Add or edit a question. Other text or options make a new wording; past answers keep the old one."""
    with writing():
        question.save()
        old = question.wordings.filter(current=True).first()
        if old and (old.text_html, old.options_html) == (new.text_html, new.options_html):
            old.explanation, old.explanation_html = new.explanation, new.explanation_html
            old.credits, old.shuffle = new.credits, new.shuffle
            old.save(update_fields=["explanation", "explanation_html", "credits", "shuffle"])
        else:
            question.wordings.update(current=False)
            new.question = question
            new.save()


def delete(unused: Unit | Question) -> None:
    try:
        with writing():
            if isinstance(unused, Question):
                hooks.call("delete_question", unused)
            unused.delete()
    except RestrictedError:
        raise ForewarnError(
            f"“{unused}” has answers or a test, so it is kept. You can retire questions instead."
        ) from None


def key_with(credits: list[float], right: Collection[int]) -> list[float]:
    """Give full marks to the `right` options. Part marks that came with an import stay."""
    return [1.0 if option in right else credit % 1 for option, credit in enumerate(credits)]


def correct_key(wording: Wording, right: Collection[int], *, voided: bool) -> None:
    """Rescore every answer to this wording, in every term."""
    credits = key_with(wording.credits, right)
    if max(credits) < 1:
        raise ForewarnError("Tick at least one right option. To leave the question out, also void it.")
    wording.credits, wording.voided = credits, voided
    with writing():
        wording.save(update_fields=["credits", "voided"])


def unit_named(course_id: int, name: str) -> Unit:
    units = Unit.objects.filter(course_id=course_id)
    return units.filter(name__iexact=name).first() or units.create(course_id=course_id, name=name)


def import_questions(course_id: int, name: str, data: bytes, unit: str = "") -> Imported:
    """A background job: add a file's new questions to `unit`, or else to the units that it names."""
    ready, unsupported = [], []
    for draft in read_questions(name, data):
        if isinstance(draft, Unsupported):
            unsupported.append(draft)
            continue
        try:
            ready.append(
                (unit or draft.unit or name.rpartition(".")[0][:200] or "Imported", draft, wording_of(draft))
            )
        except ForewarnError as error:
            unsupported.append(Unsupported(draft.place, draft.title, str(error)))
    stored = Wording.objects.filter(question__unit__course=course_id)
    known = {
        (u, words, *options) for u, words, options in stored.values_list("question__unit", "text", "options")
    }
    added: dict[str, int] = {}
    units = {name: unit_named(course_id, name) for name in dict.fromkeys(name for name, *_ in ready)}
    new = []
    for unit_name, draft, wording in ready:
        home = units[unit_name]
        if (key := (home.pk, wording.text, *wording.options)) not in known:
            known.add(key)
            wording.question = Question(unit=home, title=draft.title or "Untitled")
            new.append(wording)
            added[home.name] = added.get(home.name, 0) + 1

    def store(wordings: Sequence[Wording]) -> None:
        Question.objects.bulk_create(wording.question for wording in wordings)
        Wording.objects.bulk_create(wordings)

    in_turns(store, new)
    return Imported(added, len(ready) - len(new), unsupported)
