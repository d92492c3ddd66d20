"""The simulated course of `benchmarks.pages`, and the staff pages that its links lead to.

This runs in a process that has the server's database.
"""

import html
import json
import re
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, reset_queries
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from forewarn.readers import term_files
from forewarn.simulate import simulate_term
from forewarn.web.bank import files as bank
from forewarn.web.checks import calibration
from forewarn.web.courses import plans
from forewarn.web.courses.models import Course, CourseTerm, Role
from forewarn.web.courses.staff import admit
from forewarn.web.demo.course import simulated_term
from forewarn.web.demo.practice import add_practice
from forewarn.web.demo.weeks import add_follow_up
from forewarn.web.uploads import jobs
from forewarn.web.uploads.edits import Edits


def prepare(students: int, source: str) -> None:
    """Make a finished term and one in its eighth week. Print each kind of page, with its queries."""
    settings.ANALYSE_IN_PROCESS = True
    course, teacher = Course.objects.create(name="Pages"), User.objects.create_user(f"teacher-{students}")
    admit(course, teacher, Role.INSTRUCTOR)
    term = (from_uploads if source == "uploads" else from_tests)(course, students)
    browser, front = Client(HTTP_HOST="localhost"), f"/terms/{term.pk}/"
    browser.force_login(teacher)
    print(json.dumps({"front": front, "pages": crawl(browser, front), "key": browser.session.session_key}))


def from_uploads(course: Course, students: int) -> CourseTerm:
    last, now = (course.terms.create(name=name) for name in ("Last year", "This year"))
    for term, marks in ((last, simulate_term(students, 1)), (now, simulate_term(students, 2).until(7))):
        preview = jobs.start(term.pk, "Teacher", "", Edits(list(term_files(marks).items())))
        jobs.revise(term.pk, preview, Edits(), keep=True)
    plans.change(last, finished=True)
    return now


def from_tests(course: Course, students: int) -> CourseTerm:
    """The students sit tests from the calculus bank, and some are followed up and practise."""
    bank.add_starter(course.pk, "calculus")
    last = simulated_term(course, "Last year", students, seed=1, weeks_ago=52)
    now = simulated_term(course, "This year", students, seed=2, weeks_ago=7)
    calibration.calibrate.refresh(course)
    add_follow_up(last, now)
    add_practice(now[0], leave=now[0].students.earliest("pk"))
    return now[0]


def crawl(browser: Client, front: str) -> dict[str, tuple[str, int]]:
    """Give the first address of each kind of page or download, and its number of queries."""
    waiting, found, seen = [front], {}, set()
    while waiting:
        url = urlsplit(address := waiting.pop(0))
        kind = " ".join([resolve(url.path).url_name, *parse_qs(url.query).get("show", [])])
        if kind in seen:
            continue
        seen.add(kind)
        browser.get(address)
        reset_queries()
        with CaptureQueriesContext(connection) as queries:
            page = browser.get(address)
        if page.status_code == 200:
            is_file = "Content-Disposition" in page
            found[f"{kind} (a download)" if is_file else kind] = (address, len(queries))
            links = [] if is_file else re.findall(r'<a [^>]*href="([/?][^"]*)"', page.text)
            waiting += [urldefrag(urljoin(address, html.unescape(link))).url for link in links]
    return found
