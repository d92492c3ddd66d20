"""Background jobs that make files to take away."""

import shlex

from forewarn.readers import term_files
from forewarn.web.courses.locks import locked
from forewarn.web.courses.models import Plan
from forewarn.web.lists.analysis import history_of
from forewarn.web.site.archives import zipped
from forewarn.web.uploads.terms import whole_term

CURRENT = "this-term"


def course_archive(term_id: int) -> bytes:
    """The term and those it learns from as term folders, with the command that gives the same list."""
    with locked(term_id) as term:
        learned_from = [marks for marks in history_of(term).values() if marks.has_outcomes]
        past = {f"past-term-{place}": marks for place, marks in enumerate(learned_from, start=1)}
        terms = {CURRENT: whole_term(term), **past}
        plan = Plan.of(term)
    command = ["forewarn", "forecast", CURRENT, *(word for folder in past for word in ("--past", folder))]
    command += ["--top", str(plan.capacity)] if plan.capacity else []
    command += ["--expect-fail-rate", str(plan.expected_failures / 100)] if plan.expected_failures else []
    folders = "".join(f"{folder}: {each.name}\n" for folder, each in terms.items())
    note = f"{folders}\nThis command gives the week's list:\n{shlex.join(command)}\n"
    files = {
        f"{folder}/{name}": content
        for folder, each in terms.items()
        for name, content in term_files(each).items()
    }
    return zipped(files | {"README.txt": note.encode()})
