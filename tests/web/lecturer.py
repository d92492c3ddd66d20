"""A teacher at the browser, and files to give them."""

import html
import re

import polars as pl
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from forewarn.readers import term_files
from forewarn.web.site import archives
from tests.web.world import browser_of


def sheet(marks, weeks=None):
    """A hand-made gradebook of quizzes out of 10, from {id: [mark, ...]}. Odd ids are in section A."""
    weeks = weeks or range(1, len(next(iter(marks.values()))) + 1)
    lines = [",".join(["Student ID", "Name", "Section", *(f"Quiz {week}" for week in weeks)])]
    for student, row in marks.items():
        section = "A" if int(student[-1]) % 2 else "B"
        lines.append(",".join([student, f"Student {student[-4:]}", section, *map(str, row)]))
    return "\n".join(lines).encode()


def steady(weeks, size=20):
    """Marks that rise with the id, so that s-0001 is the weakest."""
    ease = [1.0, 1.3, 0.8, 1.2, 0.9, 1.1][:weeks]
    return {f"s-{n:04}": [round(10 * (n / size) ** (1 / e), 2) for e in ease] for n in range(1, size + 1)}


def results(failed, size=20):
    rows = (f"s-{n:04},{'fail' if n in failed else 'pass'}" for n in range(1, size + 1))
    return "\n".join(["student,result", *rows]).encode()


def zipped(term):
    return archives.zipped({f"a term/{name}": content for name, content in term_files(term).items()})


def words(response):
    """What a page says."""
    return " ".join(html.unescape(re.sub(r"(?s)<script.*?</script>|<[^>]+>", " ", response.text)).split())


class Lecturer:
    """One member of staff in one term, who uses only the pages."""

    def __init__(self, member, term):
        self.browser, self.term = browser_of(member), term

    def url(self, name, *args):
        return reverse(name, args=[self.term.pk, *args])

    def get(self, name, *args, **query):
        return self.browser.get(self.url(name, *args), query, follow=True)

    def post(self, page, *args, **fields):
        return self.browser.post(self.url(page, *args), fields, follow=True)

    def drop(self, files, holds="quizzes", past=None):
        """The preview of some files, given by name."""
        dropped = [SimpleUploadedFile(name, content) for name, content in files.items()]
        if past:
            return self.post("past-term", dropped=dropped, name=past)
        return self.post("uploads", dropped=dropped, holds=holds)

    def answer(self, preview, answers=(), **fields):
        """Fill in a preview's fields by their labels."""
        form = preview.context["form"]
        names = {field.field.widget.attrs.get("aria-label", field.label): field.name for field in form}
        fields |= {names[label]: value for label, value in dict(answers).items()}
        return self.browser.post(preview.request["PATH_INFO"], fields, follow=True)

    def keep(self, files, holds="quizzes", past=None):
        page = self.answer(self.drop(files, holds, past), keep="")
        assert page.request["PATH_INFO"] == self.url("front"), words(page)
        return page

    def undo(self, action="undo", upload=None):
        return self.post("change-upload", (upload or self.term.uploads.last()).pk, action=action)

    def cases(self, show="to-contact", **query):
        return {case.row["student"]: case for case in self.get("front", show=show, **query).context["page"]}

    def student(self, label):
        return self.term.students.get(label=label).pk

    def mark(self, label, state="contacted", **fields):
        return self.post("follow-up", self.student(label), state=state, **fields)

    def table(self):
        """The whole list, as downloaded."""
        return pl.read_excel(self.post("download", file="list").content)

    def on_student(self, label, **fields):
        return self.browser.post(f"{self.url('student-data')}?id={label}", fields)
