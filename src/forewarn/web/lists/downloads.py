"""Background jobs that make files to take away."""

import shlex
from collections import Counter

import polars as pl

from forewarn.readers import term_files, tidy_csv
from forewarn.term import Term
from forewarn.web.courses.locks import locked
from forewarn.web.courses.models import CourseTerm, Plan
from forewarn.web.lists import issued
from forewarn.web.lists.analysis import history_of
from forewarn.web.site import hooks
from forewarn.web.site.archives import zipped
from forewarn.web.uploads.terms import whole_term

CURRENT = "this-term"


def course_archive(term_id: int) -> bytes:
    """The term and those it learns from as term folders, with the command that gives the same list."""
    with locked(term_id) as term:
        learned_from = [(each, marks) for each, marks in history_of(term).items() if marks.has_outcomes]
        past = {f"past-term-{place}": each for place, each in enumerate(learned_from, start=1)}
        terms = {CURRENT: (term, whole_term(term)), **past}
        files = {
            f"{folder}/{name}": content
            for folder, each in terms.items()
            for name, content in _folder(*each).items()
        }
        plan = Plan.of(term)
    command = ["forewarn", "forecast", CURRENT, *(word for folder in past for word in ("--past", folder))]
    command += ["--top", str(plan.capacity)] if plan.capacity else []
    command += ["--expect-fail-rate", str(plan.expected_failures / 100)] if plan.expected_failures else []
    folders = "".join(f"{folder}: {each.name}\n" for folder, (each, _) in terms.items())
    drawn = [folder for folder in terms if f"{folder}/lottery.csv" in files]
    impact = (
        f"\nThis command says whether contact helped:\nforewarn impact {' '.join(drawn)}\n" if drawn else ""
    )
    note = f"{folders}{impact}\nThis command gives the week's list:\n{shlex.join(command)}\n"
    return zipped(files | {"README.txt": note.encode()})


def _folder(term: CourseTerm, marks: Term) -> dict[str, bytes]:
    files = term_files(marks)
    if (lists := _lists(term)).height:
        files["lists.csv"] = tidy_csv(lists)
    for records in hooks.call("term_records", term, marks):
        files |= records
    return files


def _lists(term: CourseTerm) -> pl.DataFrame:
    """Who was on each edition of each list in force, highest risk first."""
    labels = {str(key): label for key, label in term.students.values_list("pk", "label")}
    rows, editions = [], Counter[int]()
    for each in issued.in_force(term):
        editions[each.week] += 1
        edition = (each.week, editions[each.week], each.made.isoformat(timespec="seconds"))
        keys = sorted(each.reasons.keys() & labels, key=lambda key: (-each.risks[key], labels[key]))
        rows += [(*edition, labels[key], each.risks[key], each.reasons[key]) for key in keys]
    columns = {"week": int, "edition": int, "made": str, "student": str, "risk": float, "reason": str}
    return pl.DataFrame(rows, pl.Schema(columns), orient="row")
