"""The class's marks: a row for each student, and a column for each test."""

from django.http import HttpRequest, HttpResponse

from forewarn.web.checks import gradebook
from forewarn.web.courses.access import TermScope, searched, term_view
from forewarn.web.site import background
from forewarn.web.site.pages import download, page_of


@term_view(tutors=True)
def table(request: HttpRequest, scope: TermScope) -> HttpResponse:
    page = page_of(request, searched(request, scope))
    tests, rows = gradebook.rows(scope.term, list(page))
    adaptive = any(test.adaptive for test in tests)
    return scope.render(request, "checks/marks.html", page=page, tests=tests, rows=rows, adaptive=adaptive)


@term_view(tutors=True)
def spreadsheet(request: HttpRequest, scope: TermScope) -> HttpResponse:
    content = background.call(gradebook.spreadsheet, scope.term.pk, scope.sections)
    return download(content, f"{scope.course}-{scope.term}-marks.csv", "text/csv")
