"""The hand-made sheet: a row per student, and a column per quiz or per question."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from forewarn.readers.cells.marks import Marks, Status
from forewarn.readers.cells.times import holds_times
from forewarn.readers.cells.titles import is_personal, names_one_topic, read_title, title_and_maximum
from forewarn.readers.findings import Log, NothingToScoreError
from forewarn.readers.notices import Notice
from forewarn.readers.plan.sheet_layout import (
    labelled_rows,
    names_a_quiz,
    numbered,
    sheet_people,
    unknown_summaries,
    with_one_heading_row,
)
from forewarn.readers.platforms.assessment import HAND_MADE
from forewarn.readers.platforms.export import WHOLE, Export
from forewarn.readers.students.people import People, stated_roles
from forewarn.readers.tables.column import groups
from forewarn.readers.tables.headings import fold, spellings
from forewarn.readers.tables.limits import MAX_WEEK
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.outcomes import holds_grades, verdict_marks
from forewarn.readers.tidy.scales import grade_points

_DOWNLOADS = (
    "a gradebook, or a quiz's marks by student: Moodle's Grades report, Canvas's Student Analysis, "
    "Blackboard's Download Results, Brightspace's Attempt Details, or the responses of a Forms quiz. "
    'A sheet of your own needs a column headed "student" and a column of marks for each quiz. '
    'In a term folder, a class list goes beside quizzes/, under the name "roster"'
)
_QUESTION = re.compile(
    r"(?:(.*?\S)[ _.:/-]*)??(?<![a-z])(q|question|item|problem|prob|task|aufgabe|frage|pregunta|問題?)"
    r"[ _.#]*\d+[a-z]?",
    re.IGNORECASE,
)
_SUB_NUMBER = re.compile(r"(.*\d)[._-]\d\d?")
_SCORE = spellings(
    """score, mark, marks, points, grade, correct, correct answers, total, total score, result, Punkte, Note,
    点数, 得点, 合計点"""
)
_TICKS = dict.fromkeys(["✓", "✔", "complete", "done", "pass", "yes"], "1/1")
_TICKS |= dict.fromkeys(["✗", "✘", "incomplete", "not done", "fail", "no"], "0/1")
_OUT_OF_COLUMN = spellings("max score, max points, out of, max, points possible, possible points")
_WORK = spellings("quiz, quiz name, assignment, test, assessment, homework")


def read_sheet(table: Table, log: Log) -> Export:
    table = _with_grade_points(with_one_heading_row(table, log))
    export = Export(table, log, HAND_MADE, _DOWNLOADS)
    people, guessed_id = sheet_people(export)
    _refuse_blocks_side_by_side(table, people)
    (stated, weeks, summary), said = labelled_rows(table, people), stated_roles(table, log)
    summary |= unknown_summaries(table, people)
    export.skip_rows(summary, "summary")
    export.identify(people.take(~summary))
    export.lists_class, table = True, export.table
    titles, maxima = {}, {}
    for place, heading in enumerate(table.headings):
        unwanted = said[place] == "other" if place in said else is_personal(heading)
        if place in people.places or not heading or unwanted:
            continue
        if (verdicts := verdict_marks(table, place, log)) is not None:
            export.add_column(place, heading, marks=verdicts, computed=True)
            export.assessments[-1:] = [replace(work, verdict=True) for work in export.assessments[-1:]]
        elif place in said or _holds_marks(table, place, heading):
            title, maximum = title_and_maximum(heading, Marks.of(table[place]).score)
            titles[place] = _in_context(title, export)
            maxima[place] = maximum if np.isnan(stated[place]) else stated[place]
        elif _is_quiz(heading) and not read_title(heading).part and table[place].filled.any():
            log.note("words_for_marks", name=heading)
    marks = {place: export.marks(place, maximum) for place, maximum in maxima.items()}
    to_come = guessed_id is None and any(map(numbered, titles.values()))
    if not to_come and not any(each.answered.any() for each in marks.values()):
        raise export.refusal("it has no marks to score.")
    _refuse_long_table(export, list(marks))
    if guessed_id is not None:
        _confirm(export, [guessed_id], Notice("which_id", {"heading": table.headings[guessed_id]}), "id")
    score = table.find(*_SCORE, among=[place for place in marks if place not in said])
    others = [titles[place] for place in marks if place != score and table.keys[place] not in _OUT_OF_COLUMN]
    one_quiz = not any(map(numbered, others)) and (len(others) < 2 or names_a_quiz(export.title))
    if score is not None and one_quiz and "question" not in said.values():
        _add_scores(export, score, maxima[score])
        return export
    quizzes = _questions_by_quiz(export, titles, marks, said)
    for quiz, places in quizzes.items():
        questions, keys = export.questions({place: marks.pop(place) for place in places})
        taken = ~questions.all_are(Status.BLANK)
        export.add_report(_whole_quiz_words(questions), keys, title=quiz, finished=taken, kept="best")
    for place, column in marks.items():
        # Beside the questions of its one quiz, a sheet's other numbers are that quiz's totals.
        summed = list(quizzes) == [export.title] and read_title(titles[place]).role in ("quiz", "total")
        summed = (summed and not numbered(titles[place]) and place not in said) or (
            bool(quizzes) and (place == score or read_title(titles[place]).role == "total")
        )
        export.add_column(place, titles[place], marks=column, computed=summed)
    for at, work in enumerate(export.assessments):
        if 1 <= weeks[work.position] <= MAX_WEEK:
            export.assessments[at] = replace(work, week=int(weeks[work.position]))
    return export


def _is_quiz(heading: str) -> bool:
    """Whether a heading is a quiz's own, and not that of a remark beside it."""
    return names_a_quiz(heading) and bool(re.search(r"\d\W*$", heading))


def _refuse_blocks_side_by_side(table: Table, people: People) -> None:
    for place in (place for place, role in people.roles.items() if role == "id" and table.keys[place]):
        again = table.find(table.keys[place], among=range(place + 1, len(table.keys)))
        if table[again].filled.any() and set(table[again].distinct()).isdisjoint(table[place].distinct()):
            problem = f'two columns are headed "{table.headings[place]}", with different students.'
            raise table.error(problem, "Put the blocks of students one below the other.")


def _confirm(export: Export, places: list[int], notice: Notice, role: str) -> None:
    """Ask whether some columns have a role: an id or not, or questions or quizzes."""
    answers = {"yes": "id", "no": "other"} if role == "id" else {"questions": "question", "quizzes": "quiz"}
    headings = [export.table.headings[place] for place in places]
    options = {answer: {"columns": dict.fromkeys(headings, meant)} for answer, meant in answers.items()}
    export.log.ask(
        export.table.name, notice, options, next(a for a, meant in answers.items() if meant == role)
    )
    for place in places:
        export.findings.columns[place].sure = False


def _refuse_long_table(export: Export, marked: list[int]) -> None:
    """A table with many rows for each student is no sheet, unless a column names each row's quiz."""
    table, people = export.table, export.people
    who = people.codes[0]
    rows = len(groups(who, *(table[place].codes for place in marked))[0])
    if table.find(*_WORK) is None and rows >= 4 and 4 * len(np.unique(who)) <= 3 * rows:
        raise NothingToScoreError(
            table.name,
            "it has several rows for each student, and no week or quiz for each row.",
            "If each row is an answer, save it as responses.csv, headed student, week, item and score.",
        )


def _in_context(title: str, export: Export) -> str:
    """The "Week 1" of an attendance sheet is no quiz, and nor is the "Part 1" of an exam's."""
    sheet, kind = export.title, (export.table.part or "").removesuffix("s")
    if title.isdigit() and not numbered(kind) and read_title(f"{kind} {title}").word:
        return f"{kind} {title}"
    own, whole = read_title(title), read_title(sheet)
    register = whole.role == "extra" and not re.search("(?i)grade|mark|score|quiz|note|final", sheet)
    inherits = (register and not own.word) or (
        whole.role in ("exam", "midterm") and own.part and not own.word
    )
    return f"{sheet} {title}" if inherits and own.role == "quiz" else title


def _with_grade_points(table: Table) -> Table:
    """Quizzes marked in letters as marks out of 4, and ticks as out of 1. Letters under "Q1" are answers."""
    columns = list(table.columns)
    for place, heading in enumerate(table.headings):
        if names_a_quiz(heading) and not read_title(heading).part:
            if holds_grades(table, place):
                columns[place] = table[place].edit(grade_points)
            elif _is_quiz(heading) and {fold(cell) for cell in table[place].distinct()} <= _TICKS.keys():
                columns[place] = table[place].edit(lambda cell: _TICKS.get(fold(cell), cell))
    return replace(table, columns=columns)


def _holds_marks(table: Table, place: int, heading: str) -> bool:
    marks = Marks.of(table[place])
    unreadable = marks.state >= Status.WORDS.value
    if (
        numbered(heading)
        and marks.are(Status.GARBLED).any()
        and not re.search("(?i)date|time|comm|note", heading)
    ):
        # A spreadsheet turns 7/10 into a date, which must stop the reading and not hide a quiz.
        return bool(marks.answered.any()) or all(len(cell) <= 19 for cell in table[place].distinct())
    return bool(unreadable.sum() <= marks.answered.sum()) and not holds_times(table[place])


def _questions_by_quiz(
    export: Export, titles: dict[int, str], marks: dict[int, Marks], said: dict[int, str]
) -> dict[str, list[int]]:
    """The columns that are questions, such as "Week 2 Q3", or "Q3" in a file about one quiz."""
    whole_file = export.log.config.file_rule(export.table.file).columns
    if whole_file == "questions":
        return {export.title: [p for p, title in titles.items() if read_title(title).role != "total"]}
    # What was said of "Q1" holds for a new "Q9".
    patterns = {read_title(titles[place]).pattern: role for place, role in said.items() if place in titles}
    binary = {place for place in titles if np.nan_to_num(marks[place].score).max() <= 1}
    quizzes, unclear = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for place, title in titles.items() if whole_file is None else ():
        named = read_title(title)
        role = said.get(place) or patterns.get(named.pattern)
        sub_number = _SUB_NUMBER.fullmatch(title) if place in binary and not named.day else None
        parts = _QUESTION.fullmatch(title) or sub_number
        if role == "question" or (role is None and parts and parts[1]):
            quizzes[parts[1] if parts and parts[1] else export.title].append(place)
        elif role is None and named.role == "quiz" and (parts or title.isdigit() or not named.names_work):
            unclear[named.pattern if named.numbers else ""].append(place)
    # "Limits Q1" beside "Series Q1" is a question, but "Reading Q1" on its own is a quiz.
    topics = [name for name in quizzes if not numbered(name) and read_title(name).role == "quiz"]
    if len(topics) == 1 and topics != [export.title] and said.keys().isdisjoint(quizzes[topics[0]]):
        del quizzes[topics[0]]
    for_one = names_a_quiz(export.title) or read_title(export.title).role in ("midterm", "exam")
    whole_term = any(read_title(title).role == "exam" for title in titles.values())
    for pattern, places in unclear.items():
        first = titles[places[0]]
        asked, short = bool(_QUESTION.fullmatch(first)), bool(re.match(r"(?i)q\W*\d|\d+$", first))
        about_one = for_one or (asked and names_one_topic(export.title))
        likely = not whole_term and (about_one or (bool(pattern) and binary.issuperset(places)))
        if (asked and not short) or (short and for_one and not whole_term):
            quizzes[export.title] += places
        elif len(places) > 1 and (likely or (asked and not whole_term)):
            notice = Notice("questions_or_quizzes", {"names": [titles[place] for place in places]})
            _confirm(export, places, notice, "question" if likely else "quiz")
            quizzes[export.title] += places * likely
    return {quiz: places for quiz, places in quizzes.items() if places}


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
    by_quiz = np.split(np.argsort(quiz.codes, kind="stable"), np.cumsum(np.bincount(quiz.codes)))
    finished = ~marks.are(Status.BLANK)
    table.refuse(
        finished & ~quiz.filled & quiz.filled.any(),
        lambda _: "this row has a score, but names no quiz.",
        "Write the quiz's name in every row.",
    )
    for name, rows in zip(quiz.values, by_quiz, strict=False):
        if not len(rows) or (not name and len(rows) < len(table)):
            continue
        export.add_report(
            Marks.beside([marks.take(rows)]),
            [WHOLE],
            title=name,
            items=[table.headings[place]],
            rows=rows,
            finished=finished,
            places=[place],
            kept="best",
        )
