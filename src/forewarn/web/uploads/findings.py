"""What a preview shows: how the readers took the files, and what keeping them would change."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

from forewarn.errors import ForewarnError, InputError
from forewarn.readers import ColumnPlan, FileFindings, Notice, Question, Reading
from forewarn.readers.config import Config, setting_name
from forewarn.readers.findings import AboveFullMarksError
from forewarn.term import Term
from forewarn.web.courses import enrolment
from forewarn.web.courses.models import Student
from forewarn.web.uploads import corrections, joiners, replacing, returned, students
from forewarn.web.uploads.models import UploadedFile
from forewarn.web.uploads.sources import Sources
from forewarn.words import count, listing

Findings = dict[str, Any]
CELL_LENGTH = 40
CORRECTIONS_SHOWN = 8


class Names:
    """Calls files by the teacher's own names for them, and not by their paths in a term folder."""

    def __init__(self, files: Mapping[str, UploadedFile]) -> None:
        self._files = files
        self._names = {"roster.csv": "the class list", "term.toml": "your answers"}
        for path, file in files.items():
            copies = sum(other.name == file.name for other in files.values() if other.pk <= file.pk)
            self._names[path] = file.name if copies == 1 else f"{file.name} ({copies})"

    def of(self, value: Any) -> Any:
        """The name for a path, with its sheet if it has one. Any other value stays as it is."""
        if isinstance(value, Notice | Question):
            notice = value.notice if isinstance(value, Question) else value
            return str(Notice(notice.code, {key: self.of(each) for key, each in notice.values.items()}))
        if isinstance(value, list | tuple):
            return [self.of(each) for each in value]
        for path, name in self._names.items() if isinstance(value, str) else ():
            if _is_in(value, path):
                return name + value.removeprefix(path)
        return value

    def file_of(self, place: str) -> UploadedFile | None:
        """The file that is, or holds, the table which the readers know by this name."""
        return next((file for path, file in self._files.items() if _is_in(place, path)), None)

    def error(self, error: ForewarnError) -> str:
        if isinstance(error, InputError):
            error = InputError(self.of(error.file), error.problem, error.remedy, row=error.row)
        return str(error)


def _is_in(place: str, path: str) -> bool:
    return place == path or place.startswith((f"{path} [", f"{path}/"))


def question_key(question: Question) -> str:
    return f"{question.file}: {question.wording}"


def columns_of(part: FileFindings, term: Term) -> list[ColumnPlan]:
    """A table's columns, and one more for each quiz that is not in a single column."""
    own = {column.quiz for column in part.columns if column.role != "question"}
    has_own = any(column.role in ("quiz", "midterm", "practice") for column in part.columns)
    return [
        ColumnPlan(quiz.name, (), "quiz" if quiz.kind == "check" else quiz.kind, quiz.name, quiz.week)
        for quiz in term.quizzes
        if quiz.name in part.quizzes and quiz.name not in own and not has_own
    ] + part.columns


def examine(kept: Sources, files: Sequence[UploadedFile], after: Sources) -> tuple[Findings, Reading | None]:
    """The findings about some new files or, if there are none, about those that are kept."""
    names, reading, is_past = Names(after.current), None, not kept.term.pk
    found: Findings = {"problem": "", "questions": [], "settings": {}, "sheets": []}
    try:
        stated = set(map(setting_name, after.settings))
        found["settings"] = {
            key: value for key, value in vars(Config.of(after.settings)).items() if key in stated
        }
        replacing.refuse_two_of_a_kind(files)
        reading = after.read()
        found["questions"] = [_question(question, names, is_past) for question in reading.questions]
        found |= _changes(kept, after, reading, names)
        enrolment.check(students.entries(reading))
        if is_past and not any(question["blocks"] for question in found["questions"]):
            _require_past_term(reading.proposed)
    except ForewarnError as error:
        found["problem"] = names.error(error)
        if isinstance(error, InputError) and (faulty := names.file_of(error.file)):
            found["faulty"] = {"id": faulty.pk, "holds": faulty.holds, "row": error.row}
        if isinstance(error, AboveFullMarksError):
            found["full_marks_of"] = error.quiz
    found["older"] = [[old.pk, old.holds, _dated(old)] for old in kept.current.values()]
    found["files"] = [_file(file, kept, reading) for file in files]
    shown = {file.path for file in files if file.holds} if files else kept.current
    for part in reading.files if reading else ():
        if reading and part.file in shown:
            found["sheets"].append(_sheet(part, reading.proposed, names))
    return found, reading


def _require_past_term(term: Term) -> None:
    if not (term.held and term.has_outcomes):
        raise ForewarnError(
            f"A past term needs its {'exam' if term.held else 'quiz'} results.\nAdd them below."
        )


def _question(question: Question, names: Names, is_past: bool) -> Findings:
    return {
        "key": question_key(question),
        "file": names.of(question.file),
        "wording": names.of(question),
        "options": [[option, names.of(option)] for option in question.options],
        "default": question.default,
        "typed": [setting[-1] for setting in question.typed],
        "blocks": question.blocks or (is_past and question.blocks_outcomes),
    }


def _dated(file: UploadedFile) -> str:
    return f"{file.name}, uploaded on {file.upload.changed:%d %b %Y}"


def _file(file: UploadedFile, kept: Sources, reading: Reading | None) -> Findings:
    replaced = [old for old in kept.current.values() if old.pk in (file.replaces or ()) and file.holds]
    return {
        "id": file.pk,
        "name": file.name,
        "holds": file.holds,
        "chosen": replaced[0].pk if replaced else 0,
        "replaces": [_dated(old) for old in replaced + replacing.outdated(file, kept, reading)],
    }


def _sheet(part: FileFindings, term: Term, names: Names) -> Findings:
    topics = {quiz.name: quiz.topic for quiz in term.quizzes}
    reasons = {each.name: names.of(each.reason) for each in part.left_out if each.what == "column"}
    columns = [
        asdict(column)
        | {"place": place, "topic": topics.get(column.quiz or ""), "reason": reasons.pop(column.heading, "")}
        | {"cells": [cell[:CELL_LENGTH] for cell in column.cells]}
        | {"maximum": column.maximum if (column.maximum or 0) > 0 else None}
        for place, column in enumerate(() if part.replaced_by else columns_of(part, term))
    ]
    left_out = [each for each in part.left_out if each.what != "column" or each.name in reasons]
    return {
        "key": part.name,
        "name": names.of(part.name),
        "kind": part.kind,
        "students": 0 if part.replaced_by else part.students,
        "unmatched": listing(part.unmatched),
        "left_out": [str(replace(each, reason=names.of(each.reason))) for each in left_out],
        "remarks": names.of(part.remarks),
        "sure": all(column.sure for column in part.columns),
        "columns": columns,
    }


def _changes(kept: Sources, after: Sources, reading: Reading, names: Names) -> Findings:
    before = None
    with suppress(ForewarnError):
        before = kept.read() if kept.files else None
    now, earlier = reading.proposed, before.proposed if before else None
    had, held = [quiz.name for quiz in earlier.held] if earlier else [], [quiz.name for quiz in now.held]
    known = students.match(kept.term, students.entries(reading))
    were = students.match(kept.term, students.entries(before)) if before else []
    gone = [str(student) for student in set(were) - set(known) if student]
    counted = {*had} & {*held}
    tests = set(kept.term.tests.values_list("name", flat=True) if kept.term.pk else ())
    news = {"new quiz": len(set(held) - set(had)), "new student": known.count(None)}
    added = [count(number, what) for what, number in news.items() if number]
    corrected = corrections.between(earlier, now).rows() if earlier else []
    overwritten = {label for label, _, was, _ in corrected if was != corrections.BLANK}
    if remarked := len({label for label, *_ in corrected}):
        added.append(f"changes to the earlier marks of {count(remarked, 'student')}")
    if any(question.blocks_outcomes for question in reading.questions) and not (
        before and any(question.blocks_outcomes for question in before.questions)
    ):
        added.append("exam results that await an answer")
    if reading.outcomes and reading.outcomes != (before and before.outcomes):
        added.append(f"results ({reading.outcomes})")
    waits = any(question.blocks for question in reading.questions)
    unchanged = "nothing until you answer below" if waits else "no change to the marks"
    called = {label: name or label for label, name in now.roster.select("student", "name").rows()}
    lines = [f"{called[s]}, {quiz}: {was} → {mark}" for s, quiz, was, mark in corrected[:CORRECTIONS_SHOWN]]
    late = {}
    if before:
        late = joiners.propose(kept, before, reading, _by_label(before, were), _by_label(reading, known))
    return {
        "summary": listing(added) or (unchanged if earlier == now else "updates to what was there"),
        "students": now.roster.height,
        "held": len(held),
        "outcomes": str(reading.outcomes or ""),
        "lost": [name for name in had if name not in held],
        "corrections": lines,
        "more_corrections": len(corrected) - len(lines),
        "joiners": [{"id": label, "name": called[label], "week": week} for label, week in late.items()],
        "most_remarked": 2 * len(overwritten) > now.roster.height,
        "twice": [
            name
            for name in held
            if name not in had and (replacing.unnumbered(name) in counted or tests & returned.names(name))
        ],
        "returned": [name for name in _newly_left_out(kept, after) if tests & returned.names(name)],
        "gone": listing(sorted(gone)),
        "other_class": [len(were), len(gone), known.count(None)] * _is_other_class(were, known),
        "notes": names.of(reading.notices),
    }


def _newly_left_out(kept: Sources, after: Sources) -> list[str]:
    before, now = Config.of(kept.settings).exclude, Config.of(after.settings).exclude
    return [name for name in now if name not in before]


def _by_label(reading: Reading, matched: Sequence[Student | None]) -> dict[str, Student]:
    return {label: s for label, s in zip(reading.proposed.roster["student"], matched, strict=True) if s}


def _is_other_class(were: Sequence[object], known: Sequence[object]) -> bool:
    """Whether most of the class would go, or a group of strangers at least half its size would join it."""
    return bool(were) and 2 * max(len(set(were) - set(known)), known.count(None)) > len(were)
