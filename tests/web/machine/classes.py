"""Invented classes, and the files that a teacher would have of them."""

import random
from dataclasses import dataclass, replace

SIZE, WEEKS = 12, 5


def label_of(year, number):
    return f"u{year}{number:02}"


def name_of(label):
    """A name that nothing else on a page can look like."""
    return f"Given{label[1:]} Family{label[1:]}"


@dataclass(frozen=True)
class Gradebook:
    """`rows` has each student's section and their marks out of 10, by id."""

    year: int
    rows: dict

    @classmethod
    def of(cls, year, weeks):
        chance, rows = random.Random(year), {}
        for n in range(SIZE):
            marks = [min(10, max(0, round(chance.gauss(2 + 7 * n / SIZE, 1.5)))) for _ in range(WEEKS)]
            rows[label_of(year, n)] = ("AB"[n % 2], tuple(marks[:weeks]))
        return cls(year, rows)

    @property
    def weeks(self):
        return len(next(iter(self.rows.values()))[1])

    @property
    def marks(self):
        return {
            (label, week): mark
            for label, (_, marks) in self.rows.items()
            for week, mark in enumerate(marks, start=1)
        }

    def changed(self, change, number):
        """The gradebook after something has happened to one student."""
        rows, label = dict(self.rows), label_of(self.year, number)
        section, marks = rows[label]
        if change == "mark":
            rows[label] = (section, ((marks[0] + 5) % 11, *marks[1:]))
        elif change == "section":
            rows[label] = ("B" if section == "A" else "A", marks)
        elif change == "left":
            del rows[label]
        elif change == "joined":
            rows[label_of(self.year, SIZE + number)] = (section, marks)
        return replace(self, rows=rows)

    def file(self):
        quizzes = [f"Quiz {week} (10)" for week in range(1, self.weeks + 1)]
        rows = ([label, name_of(label), section, *marks] for label, (section, marks) in self.rows.items())
        return _csv(["Student ID", "Name", "Section", *quizzes], rows)

    def class_list(self):
        rows = ([label, name_of(label), section] for label, (section, _) in self.rows.items())
        return _csv(["Student ID", "Name", "Section"], rows)

    def exam_results(self):
        rows = ([label, "fail" if int(label[-2:]) in (0, 1, 3, 6) else "pass"] for label in self.rows)
        return _csv(["Student ID", "Result"], rows)


def _csv(headings, rows):
    return "\n".join(",".join(map(str, row)) for row in [headings, *rows]).encode()
