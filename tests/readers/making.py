"""Small invented files, and short ways to look at what was read from them."""

import csv
import io
import random
from datetime import datetime, timedelta
from pathlib import Path

import openpyxl

from forewarn.matrix import Matrix, Presence
from forewarn.readers import changed, read_files

HERE = Path(__file__).parent
START = datetime(2025, 9, 2, 9, 0)


def sample(name):
    folder = HERE / "samples" / name
    return next(path for path in folder.iterdir() if path.name not in ("NOTE.txt", "expected.csv"))


def text(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title.replace("_", " "))
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def read(files, **settings):
    """What `asked` gives once every proposal has been accepted."""
    return asked(files, **changed(settings, asked(files, **settings).plan))


def asked(files, *, arrived=None, finished=False, **settings):
    """Read files given as text, bytes or rows. Those that are no tidy table go into quizzes/."""
    named = {}
    for name, content in files.items():
        tidy = name.startswith(("responses.", "roster.", "outcomes", "placement."))
        content = text(content) if isinstance(content, list) else content
        named[name if tidy else f"quizzes/{name}"] = content.encode() if isinstance(content, str) else content
    return read_files(named, settings, arrived=arrived, finished=finished)


def codes(reading):
    """What a reading asks about."""
    return [question.notice.code for question in reading.questions]


def mark(student, quiz, most=10):
    """A mark above 0 that varies by student and quiz."""
    return 1 + (student * 7 + quiz * 3 + student * student * quiz) % most


def gradebook(columns, students=range(1, 21)):
    """A hand-made sheet. Each column is a function of the student's number, or None for usual marks."""
    cells = {
        heading: cell or (lambda student, place=place: mark(student, place))
        for place, (heading, cell) in enumerate(columns.items())
    }
    return [["Student", *cells], *([f"s{s}", *(cell(s) for cell in cells.values())] for s in students)]


def quizzes(count, name="Quiz"):
    return dict.fromkeys(f"{name} {number}" for number in range(1, count + 1))


def attempt(student, day, marks=None, minutes=0):
    """A row of a Moodle Grades report with three questions."""
    marks = marks or random.Random(student * 1000 + day).choices(range(3), k=3)
    start = START + timedelta(days=day, minutes=student + minutes)
    times = [f"{t.day} {t:%B %Y  %I:%M %p}" for t in (start, start + timedelta(minutes=5))]
    cells = [f"{value:.2f}" for value in (sum(marks), *marks)]
    return [
        f"{student:04}",
        "Student",
        f"{student:05}",
        f"s{student}@example.edu",
        "Finished",
        *times,
        "5 mins",
        *cells,
    ]


def moodle(attempts):
    lead = [
        "Last name",
        "First name",
        "ID number",
        "Email address",
        "Status",
        "Started",
        "Completed",
        "Duration",
    ]
    return [[*lead, "Grade/6.00", "Q. 1 /2.00", "Q. 2 /2.00", "Q. 3 /2.00"], *attempts]


def report(day, students=range(1, 21)):
    return moodle([attempt(student, day) for student in students])


def weeks(reading):
    return {quiz.name: quiz.week for quiz in reading.proposed.held}


def totals(reading, week=None):
    """Each student's points, in one week or in all."""
    found = {}
    for row in reading.table.drop_nulls("score").iter_rows(named=True):
        if week in (None, row["week"]):
            found[row["student"]] = found.get(row["student"], 0) + row["score"]
    return found


def who(reading, presence, quiz=-1):
    """The students who were absent from, excused from or otherwise at the quiz in that position."""
    matrix = Matrix.of(reading.term)
    return set(matrix.students.filter(matrix.presence[:, quiz] == Presence[presence.upper()])["student"])


def left_out(reading):
    return "\n".join(str(each) for file in reading.files for each in file.left_out)
