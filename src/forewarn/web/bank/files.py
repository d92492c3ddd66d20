"""A course's questions from files and to files. Each public function is a background job."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from forewarn.questions import model, starter
from forewarn.questions.formats.export import moodle_xml
from forewarn.questions.formats.importing import identity, import_file
from forewarn.questions.formats.plain import write_plain
from forewarn.web.bank import editing
from forewarn.web.bank.models import Question, Unit, Wording
from forewarn.web.site.database import in_turns, writing


@dataclass(frozen=True)
class Remark:
    """This says why a question was left out, or what of it was."""

    place: str
    title: str
    reason: str


@dataclass(frozen=True)
class Imported:
    added: dict[str, int]
    known: int
    skipped: list[Remark]
    changed: list[Remark]


def import_questions(course_id: int, name: str, data: bytes, unit: str = "") -> Imported:
    """Add a file's new questions to `unit`, or else to the units that it names."""
    entries = import_file(name, data, set(_unit_names(course_id)))
    new = [(unit or each.unit, each.draft) for each in entries if each.status == "imported" and each.draft]
    skipped, changed = (
        [
            Remark(each.place, each.title, each.reason)
            for each in entries
            if each.reason and each.status == status
        ]
        for status in ("skipped", "imported")
    )
    return Imported(_add(course_id, new), len(entries) - len(new) - len(skipped), skipped, changed)


def add_starter(course_id: int, name: str) -> list[Unit]:
    """Add what the course lacks of a starter bank, and give its units, whatever their names now.

    The project's tests have tried these questions on many seeds, so that is not done again.
    """
    drafts, unit_of = starter.load(name), _unit_names(course_id)
    names = {draft.unit: unit_of[key] for draft in drafts if (key := identity(draft.question)) in unit_of}
    new = [(names.get(d.unit, d.unit), d) for d in drafts if identity(d.question) not in unit_of]
    _add(course_id, new)
    units = dict.fromkeys(names.get(draft.unit, draft.unit) for draft in drafts)
    return [editing.unit_named(course_id, unit) for unit in units]


def export(course_id: int, as_xml: bool) -> tuple[bytes, list[Remark]]:
    """Give the questions that can be asked as Moodle XML or as text, and those that it cannot hold."""
    wordings = Wording.objects.askable().filter(question__unit__course=course_id)
    drafts = [
        model.Draft(
            each.source, each.question.title, each.question.unit.name, each.level, each.question_label
        )
        for each in wordings.select_related("question__unit").order_by("question__unit", "question")
    ]
    if not as_xml:
        return write_plain(drafts).encode(), []
    content, left_out = moodle_xml(drafts)
    return content, [Remark(each.place, each.title, each.reason) for each in left_out]


def _unit_names(course_id: int) -> dict[str, str]:
    """Give the unit of every wording that the course has had, by the wording's identity."""
    stored = Wording.objects.filter(question__unit__course=course_id)
    rows = stored.values_list("content", "question__unit__name")
    return {identity(model.from_json(content)): name for content, name in rows.iterator()}


def _add(course_id: int, new: Sequence[tuple[str, model.Draft]]) -> dict[str, int]:
    """Store drafts in the named units, and count them by unit."""
    with writing():
        units = {name: editing.unit_named(course_id, name[:200]) for name in dict.fromkeys(n for n, _ in new)}
    wordings = [editing.wording_of(draft.question, draft.level) for _, draft in new]
    for wording, (name, draft) in zip(wordings, new, strict=True):
        wording.question = Question(unit=units[name], title=draft.title[:200] or "Untitled")

    def store(some: Sequence[Wording]) -> None:
        Question.objects.bulk_create(wording.question for wording in some)
        Wording.objects.bulk_create(some)

    in_turns(store, wordings)
    return dict(Counter(units[name].name for name, _ in new))
