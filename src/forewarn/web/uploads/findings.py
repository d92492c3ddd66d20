"""What a preview shows: how the readers took the new files, and what keeping them would change."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from forewarn.errors import ForewarnError
from forewarn.readers import FileFindings, LeftOut, Question, Reading
from forewarn.web.courses.enrolment import MAX_STUDENTS
from forewarn.web.courses.models import CourseTerm
from forewarn.web.uploads import enrolment, terms
from forewarn.web.uploads.answers import Answers, flattened, label, spoken
from forewarn.web.uploads.models import Contents, UploadedFile
from forewarn.web.uploads.shelf import Shelf, path, place
from forewarn.words import count, listing

Findings = dict[str, Any]
_ON_THIS_PAGE = {
    r" \(max_score in the settings\)": " in the settings below",
    r" \(see `forewarn check`\)": "",
    r"term\.toml": "the settings below",
}


def examine(
    term: CourseTerm, shelf: Shelf, files: Sequence[UploadedFile], answers: Answers, *, past: bool
) -> tuple[Findings, Reading | None]:
    """The findings, and the reading if nothing stands in the way of keeping it."""
    after = shelf.plus(files, answers)
    before = _attempt(term, shelf) if shelf.files else None
    reading, problem = None, ""
    try:
        reading = _read(term, shelf, files, answers, before)
        _check(reading, past=past)
    except ForewarnError as error:
        problem = str(error)
    names = {path(file): file.name for file in after.files}
    asked = [_question(q, names, past) for q in reading.questions] if reading else []
    findings = {
        "problem": _shown(problem, names),
        "questions": asked,
        "ready": bool(reading and reading.term and not problem and not any(q["blocks"] for q in asked)),
        "files": [_file(file, shelf, reading) for file in files or shelf.current.values()],
        "answers": [
            {"path": keys, "label": label(keys), "value": spoken(value)}
            for keys, value in flattened(after.settings)
        ],
    }
    if reading and reading.term:
        findings |= _changes(term, reading, before, names)
    return findings, reading if findings["ready"] else None


def _attempt(term: CourseTerm, shelf: Shelf) -> Reading | None:
    try:
        return terms.read(term, shelf)
    except ForewarnError:
        return None


def _read(
    term: CourseTerm, shelf: Shelf, files: Sequence[UploadedFile], answers: Answers, before: Reading | None
) -> Reading:
    """Some platforms give every download one name, so a namesake about other quizzes replaces nothing."""
    places = [place(file) for file in files]
    for file in files:
        if file.holds != Contents.QUIZZES and places.count(file.holds) > 1:
            raise ForewarnError(
                f"More than one file is marked “{Contents(file.holds).label}”, and a term has only one.\n"
                "Say what each file holds, or put them together as the sheets of one workbook."
            )
        file.apart = file.apart or places.count(place(file)) > 1
    reading = terms.read(term, shelf.plus(files, answers))
    namesakes = [
        file
        for file in files
        if (old := _quizzes(before, path(file)))
        and (new := _quizzes(reading, path(file)))
        and not old.keys() & new.keys()
    ]
    for file in namesakes:
        file.apart = True
    return terms.read(term, shelf.plus(files, answers)) if namesakes else reading


def _check(reading: Reading, *, past: bool) -> None:
    if not (term := reading.term):
        return
    if term.roster.height > MAX_STUDENTS:
        raise ForewarnError(
            f"That makes {term.roster.height:,} students, and a term can hold {MAX_STUDENTS:,}.\n"
            "Split the course, or use the command line."
        )
    if any("\0" in student or len(student) > 200 for student in term.roster["student"]):
        raise ForewarnError("One of the student ids is not plain text.\nSave the file as CSV or Excel.")
    if past and not any(question.blocks_outcomes for question in reading.questions):
        if not term.held:
            raise ForewarnError("A past term needs its quiz results.\nAdd them below.")
        if not term.has_outcomes:
            raise ForewarnError("A past term needs its exam results.\nAdd them below.")


def _quizzes(reading: Reading | None, file: str) -> dict[str, int]:
    parts = reading.files if reading else ()
    return {name: week for part in parts if part.file == file for name, week in part.quizzes.items()}


def _shown(text: str, names: Mapping[str, str]) -> str:
    """Text that speaks of the teacher's own file names and of this page, and not of a term folder."""
    for pattern, words in _ON_THIS_PAGE.items():
        text = re.sub(pattern, words, text)
    paths = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(paths, lambda found: names[found[0]], text) if names else text


def _question(question: Question, names: Mapping[str, str], past: bool) -> dict[str, Any]:
    return {
        "file": _shown(question.file, names),
        "wording": _shown(question.wording, names),
        "options": question.options,
        "typed": question.typed,
        "base": question.base,
        "blocks": question.blocks or (past and question.blocks_outcomes),
    }


def _file(file: UploadedFile, shelf: Shelf, reading: Reading | None) -> Findings:
    own, parts = path(file), reading.files if reading else ()
    outdated = {part.file for part in parts if part.replaced_by == own}
    is_new = file not in shelf.files
    older = shelf.current.items() if is_new else ()
    replaced = [old for at, old in older if place(old) == place(file) or at in outdated]
    return {
        "id": file.pk,
        "name": file.name,
        "holds": file.holds,
        "is_new": is_new,
        "replaces": [f"{old.name}, uploaded on {old.upload.changed:%d %b %Y}" for old in replaced],
        "parts": [_part(part) for part in parts if part.file == own],
    }


def _part(part: FileFindings) -> Findings:
    shown = ("part", "kind", "encoding", "id_column", "students")
    return {name: getattr(part, name) for name in shown} | {
        "remarks": [str(remark) for remark in part.remarks],
        "unmatched": listing(part.unmatched),
        "unmatched_count": len(part.unmatched),
        "quizzes": listing([f"{name} (week {week})" for name, week in part.quizzes.items()], 6),
        "left_out": _left_out(part.left_out),
        "replaced_by": (part.replaced_by or "").rpartition("/")[2],
    }


def _left_out(left_out: Sequence[LeftOut]) -> list[str]:
    """A line each, but one for all the columns that share a reason."""
    columns = defaultdict(list)
    for each in left_out:
        if each.what == "column":
            columns[str(each.reason)].append(f'"{each.name}"')
    lines = [str(each) for each in left_out if each.what != "column"]
    return lines + [f"{listing(names, 12)}: {reason}" for reason, names in columns.items()]


def _changes(
    term: CourseTerm, reading: Reading, before: Reading | None, names: Mapping[str, str]
) -> Findings:
    now, earlier = reading.require(), before.term if before else None
    had = {quiz.name for quiz in earlier.held} if earlier else set()
    held = [quiz.name for quiz in now.held]
    new_students = now.roster.height - len(enrolment.match(reading, term.students.all() if term.pk else ()))
    new_quizzes = [name for name in held if name not in had]
    added = [count(len(new_quizzes), "new quiz")] * bool(new_quizzes)
    added += [count(new_students, "new student")] * bool(new_students)
    if reading.outcomes and reading.outcomes != (before and before.outcomes):
        added.append(f"results ({reading.outcomes})")
    same = earlier is not None and earlier == now
    return {
        "summary": listing(added) or ("no change to the marks" if same else "updates to what was there"),
        "students": now.roster.height,
        "held": len(held),
        "outcomes": str(reading.outcomes or ""),
        "lost": listing(sorted(had - set(held))),
        "quizzes": [asdict(quiz) | {"new": quiz.name in new_quizzes} for quiz in now.quizzes],
        "notes": [_shown(note, names) for note in now.notes if not _is_asked(note, reading)],
    }


def _is_asked(note: str, reading: Reading) -> bool:
    return any(question.wording in note for question in reading.questions)
