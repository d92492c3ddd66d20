"""The hand-made sheet: a row per student, and a column per quiz or per question."""

import re
from dataclasses import replace

import numpy as np

from forewarn.arrays import BoolArray
from forewarn.readers.cells.marks import NAN, NUMERAL, Marks, Status, mark, number
from forewarn.readers.cells.times import holds_times
from forewarn.readers.cells.titles import is_personal, read_title
from forewarn.readers.findings import Log
from forewarn.readers.platforms.export import WHOLE, Export
from forewarn.readers.students.people import People, counts_rows, find_people
from forewarn.readers.tables.headings import fold, spellings
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.outcomes import holds_grades, verdict_marks
from forewarn.readers.tidy.scales import grade_points

KIND = "hand-made sheet"
_DOWNLOADS = (
    "a gradebook, or a quiz's marks by student: Moodle's Grades report, Canvas's Student Analysis, "
    "Blackboard's Download Results, Brightspace's Attempt Details, or the responses of a Forms quiz. "
    'A sheet of your own needs a column headed "student" and a column of marks for each quiz. '
    'In a term folder, a class list goes beside quizzes/, under the name "roster"'
)
_MAXIMA = re.compile(
    r"(max(imum)?\.?|out of|possible|total possible|満点|配点)( \w+)?:?|(points|marks)( possible)?"
)
_OUT_OF = re.compile(
    rf"(.*?\S)(?: ?[(\[（] ?(?:/|out of|max\.?:?|von|sur)? ?({NUMERAL})"
    r" ?(?:pts?|points?|marks?|p|punkte|点)?\.? ?[)\]）]"
    rf"|(?: /|(?<!\d)/| out of) ?({NUMERAL})| ?[(\[]?(?<!\d)(%)[)\]]?)",
    re.IGNORECASE | re.DOTALL,
)
_QUESTION = re.compile(
    r"(?:(.*?\S)[ _.:/-]*)??(?<![a-z])(q|question|item|problem|prob|task|aufgabe|frage|pregunta|問題?)"
    r"[ _.#]*\d+[a-z]?",
    re.IGNORECASE,
)
_SUB_NUMBER = re.compile(r"(.*\d)[._-]\d\d?")
_SCORE = spellings(
    "score, mark, marks, points, grade, total, total score, result, Punkte, Note, 点数, 得点, 合計点"
)
_OUT_OF_COLUMN = spellings("max score, max points, out of, max, points possible")
_WORK = spellings("quiz, assignment, test, assessment, homework")


def read_sheet(table: Table, log: Log) -> Export:
    table = _with_grade_points(_with_one_heading_row(table, log))
    export = Export(table, log, KIND, _DOWNLOADS)
    people = _people(export)
    stated = _maxima_row(table, people)
    summary = _unknown_summaries(people)
    export.skip_rows(summary, "an average, a total or another summary")
    export.identify(people := people.take(~summary))
    export.lists_class = True
    table = export.table
    titles, maxima = {}, {}
    for place, heading in enumerate(table.headings):
        if place in people.places or not heading or is_personal(heading):
            continue
        if (verdicts := verdict_marks(table, place, log)) is not None:
            export.add_column(place, heading, marks=verdicts, computed=True)
            export.assessments[-1:] = [replace(work, verdict=True) for work in export.assessments[-1:]]
        elif _holds_marks(table, place, heading):
            title, maximum = _title_and_maximum(table, place, heading)
            titles[place] = _in_context(title, export)
            maxima[place] = maximum if np.isnan(stated[place]) else stated[place]
    marks = {place: export.marks(place, maximum) for place, maximum in maxima.items()}
    if not any(column.answered.any() for column in marks.values()) and not any(
        map(_numbered, titles.values())
    ):
        raise export.refusal("it has no marks to score.")
    quizzes = _questions_by_quiz(export, titles, marks)
    for quiz, places in quizzes.items():
        questions, keys = export.questions({place: marks.pop(place) for place in places})
        taken = ~questions.all_are(Status.BLANK)
        export.add_report(_whole_quiz_words(questions), keys, title=quiz, finished=taken, kept="best")
    score = table.find(*_SCORE, among=marks)
    others = [titles[place] for place in marks if place != score and table.keys[place] not in _OUT_OF_COLUMN]
    one_quiz = not any(map(_numbered, others)) and (len(others) < 2 or _names_a_quiz(export.title))
    if score is not None and not quizzes and one_quiz:
        _add_scores(export, score, maxima[score])
    else:
        for place, column in marks.items():
            summed = bool(quizzes) and (place == score or read_title(titles[place]).role == "total")
            export.add_column(place, titles[place], marks=column, computed=summed)
    return export


def _numbered(title: str) -> bool:
    return bool(read_title(title).numbers)


def _names_a_quiz(title: str) -> bool:
    named = read_title(title)
    return named.names_work and named.numbers[0] <= 52


def _in_context(title: str, export: Export) -> str:
    """The "Week 1" of an attendance sheet is no quiz, and nor is the "Part 1" of an exam's."""
    sheet, kind = export.title, (export.table.part or "").removesuffix("s")
    if title.isdigit() and not _numbered(kind) and read_title(f"{kind} {title}").word:
        return f"{kind} {title}"
    own, whole = read_title(title), read_title(sheet)
    register = whole.role == "extra" and not re.search("(?i)grade|mark|score|quiz|note|final", sheet)
    inherits = (register and not own.word) or (
        whole.role in ("exam", "midterm") and own.part and not own.word
    )
    return f"{sheet} {title}" if inherits and own.role == "quiz" else title


def _people(export: Export) -> People:
    """With no usual heading, the first column names the students of a sheet of numbered quizzes."""
    table, people = export.table, export.find_people()
    if people.identified.any() or len(table.headings) < 2:
        return people
    first = int(counts_rows(table[0]))
    later = [read_title(heading) for heading in table.headings[first + 1 :]]
    of_quizzes = sum(bool(title.numbers or title.day) for title in later) >= (2 if later[1:] else 1)
    distinct = len(table[first].distinct()) == table[first].filled.sum()
    if distinct and of_quizzes and not _numbered(table.headings[first]):
        return export.find_people(first=first)
    return people


def _unknown_summaries(people: People) -> BoolArray:
    """The last rows, where they have a word in place of the number that every other id has."""
    summary = np.zeros(len(people), dtype=np.bool_)
    if people.ids:
        words = ~np.any([column.where(re.compile(r"[\d@]").search) for column in people.ids.values()], axis=0)
        students = np.flatnonzero(~words)
        if len(students) >= 10 and students[-1] - students[0] < len(students):
            summary[students[-1] + 1 :] = ~people.name.filled[students[-1] + 1 :]
    return summary


def _with_one_heading_row(table: Table, log: Log) -> Table:
    """Headings in two rows as one, with a merged "Quiz 1" put before the "Q1" and "Q2" below it."""
    below = [column[0] for column in table.columns]
    if any(cell and not heading for heading, cell in zip(table.headings, below, strict=True)):
        people = find_people(table, log)
        if len(table) > 1 and people.identified[1] and not people.identified[0]:
            table = replace(table.take(slice(1, None)), headings=below, above=[*table.above, table.headings])
    if not table.above or any(_MAXIMA.fullmatch(fold(cell)) for cell in table.above[-1]):
        return table
    headings, over = [], ""
    several = sum(map(bool, table.above[-1])) > 1
    for above, heading in zip(table.above[-1], table.headings, strict=True):
        over = above or over
        question = f"Q{heading}" if heading.isdigit() and _names_a_quiz(over) else heading
        if several and not heading:
            headings.append(above)
        elif heading and (
            table.headings.count(heading) > 1 or (several and _is_bare_question(question, over))
        ):
            headings.append(f"{over} {question}".strip())
        else:
            headings.append(heading)
    return replace(table, headings=headings)


def _is_bare_question(heading: str, over: str) -> bool:
    """Whether a heading such as "Q6" says nothing without the cell over it, which is no mere group."""
    named = _numbered(over) or read_title(over).role in ("exam", "midterm")
    return named and read_title(heading).part and not over.isdigit()


def _with_grade_points(table: Table) -> Table:
    """Numbered quizzes that are marked in letters, as marks out of 4. Letters under "Q1" are answers."""
    lettered = [
        _names_a_quiz(heading) and not read_title(heading).part and holds_grades(table, place)
        for place, heading in enumerate(table.headings)
    ]
    columns = [
        c.edit(grade_points) if graded else c for c, graded in zip(table.columns, lettered, strict=True)
    ]
    return replace(table, columns=columns)


def _maxima_row(table: Table, people: People) -> list[float]:
    """The numbers in a row such as "Out of", over or under the headings."""
    labels = [*people.ids.values(), people.name]
    edge = sorted({*range(min(2, len(table))), *range(max(len(table) - 6, 0), len(table))})
    rows = [
        [column[row] for column in table.columns]
        for row in edge
        if all(not label[row] or _MAXIMA.fullmatch(fold(label[row])) for label in labels)
        and any(label[row] for label in labels)
    ]
    rows += [row for row in table.above if any(_MAXIMA.fullmatch(fold(cell)) for cell in row)]
    return [number(cell.lstrip("/")) for cell in rows[0]] if rows else [NAN] * len(table.headings)


def _holds_marks(table: Table, place: int, heading: str) -> bool:
    marks = Marks.of(table[place])
    unreadable = marks.state >= Status.WORDS.value
    if (
        _numbered(heading)
        and marks.are(Status.GARBLED).any()
        and not re.search("(?i)date|time|comm|note", heading)
    ):
        # A spreadsheet turns 7/10 into a date, which must stop the reading and not hide a quiz.
        return bool(marks.answered.any()) or all(len(cell) <= 19 for cell in table[place].distinct())
    return bool(unreadable.sum() <= marks.answered.sum()) and not holds_times(table[place])


def _title_and_maximum(table: Table, place: int, heading: str) -> tuple[str, float]:
    parts = _OUT_OF.fullmatch(heading)
    if not parts:
        return heading, NAN
    maximum = 100 if parts[4] else number(parts[2] or parts[3])
    scores = np.nan_to_num(table[place].map(lambda cell: mark(cell)[0]))
    # A bare number in brackets may be a year, an id or a count.
    bare = re.search(r"[(\[（]\d+[)\]）]$", heading)
    if bare and (maximum > 1000 or 2 * (scores > maximum).sum() > (scores > 0).sum()):
        return heading, NAN
    return parts[1], NAN if parts[4] and scores.max() <= 1 else maximum


def _questions_by_quiz(
    export: Export, titles: dict[int, str], marks: dict[int, Marks]
) -> dict[str, list[int]]:
    """The columns that are questions, such as "Week 2 Q3", or "Q3" in a file about one quiz."""
    said = export.log.config.file_rule(export.table.file).columns
    if said == "questions":
        return {export.title: [p for p, title in titles.items() if read_title(title).role != "total"]}
    quizzes: dict[str, list[int]] = {}
    for place, title in titles.items() if said is None else ():
        binary = np.nan_to_num(marks[place].score).max() <= 1
        if parts := _QUESTION.fullmatch(title) or (
            _SUB_NUMBER.fullmatch(title) if binary and not read_title(title).day else None
        ):
            quizzes.setdefault(parts[1] or "", []).append(place)
        elif title.isdigit() and _names_a_quiz(export.title):
            quizzes.setdefault("", []).append(place)
    # "Limits Q1" beside "Series Q1" is a question, but "Reading Q1" on its own is a quiz.
    topics = [name for name in quizzes if name and not _numbered(name) and read_title(name).role == "quiz"]
    if len(topics) == 1:
        del quizzes[topics[0]]
    if bare := quizzes.pop("", None):
        # "Q3" is as likely to be a quiz, unless the file is named for one or the marks are right or wrong.
        spelt_out = not re.match(r"(?i)q\W*\d", titles[bare[0]])
        binary = all(np.nan_to_num(marks[place].score).max() <= 1 for place in bare)
        named = read_title(export.title)
        # Beside a final exam, they are the term's quizzes.
        whole_term = any(read_title(title).role == "exam" for title in titles.values())
        one_quiz = binary or _names_a_quiz(export.title) or named.role in ("midterm", "exam")
        if spelt_out or (one_quiz and not whole_term):
            quizzes[export.title] = bare
    return quizzes


def _whole_quiz_words(marks: Marks) -> Marks:
    """In a row with no marks, one "abs" or "EX" speaks for every question."""
    for state in (Status.EXCUSED, Status.UNMARKED, Status.NOT_ASKED, Status.ABSENT):
        rows = np.asarray(marks.are(state).any(axis=1) & ~marks.answered.any(axis=1))
        marks = marks.set(rows[:, None] & marks.are(Status.BLANK), state)
    unheld = marks.are(Status.BLANK).all(axis=0)
    return marks.set(marks.are(Status.BLANK) & unheld, Status.UNMARKED)


def _add_scores(export: Export, place: int, stated: float) -> None:
    """One column of scores: for the quiz that the file is named after, or that another column names."""
    table = export.table
    marks = export.marks(place, np.nan_to_num(export.numbers(table.find(*_OUT_OF_COLUMN)), nan=stated))
    quiz = export.column(table.find(*_WORK))
    for name in quiz.distinct() or [""]:
        rows = np.flatnonzero(quiz.equals(name))
        export.add_report(
            Marks.beside([marks.take(rows)]),
            [WHOLE],
            title=name,
            items=[table.headings[place]],
            rows=rows,
            finished=~marks.are(Status.BLANK),
            kept="best",
        )
