"""A `Report` as HTML: the standalone page, and its views for pages that forbid inline scripts and styles."""

import base64
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from forewarn.errors import ForewarnError
from forewarn.output import write_file
from forewarn.readers import TermLike
from forewarn.report.contents import Report, build_report, find_sections
from forewarn.report.folder import replace_own_files
from forewarn.report.lots import with_lots
from forewarn.report.students import QuizState
from forewarn.risk import Forecast, as_forecast
from forewarn.words import count, listing, natural_key, percent

STATIC = Path(__file__).parent / "static"
# The most rows on paper, and for a reader whose viewer runs no scripts.
MOST_PRINTED = 500


def report_html(
    forecast: Forecast | TermLike,
    *,
    section: str | Iterable[str] | None = None,
    anonymise: bool = False,
    progress: Callable[[str], None] = lambda _step: None,
) -> str:
    """The week's report as one page that needs no other file and no network.

    `section` makes a tutor's copy with only the students of that section, or of those sections.
    `anonymise` leaves out every id, name, email and section.

    >>> import forewarn
    >>> "Whom to talk to" in forewarn.report_html(forewarn.forecast(forewarn.simulate_term(60), week=4))
    True
    """
    return _page(_report(as_forecast(forecast), section, progress), anonymise)


def write_report(
    forecast: Forecast | TermLike,
    path: str | os.PathLike[str],
    *,
    section: str | Iterable[str] | None = None,
    tutor_copies: str | os.PathLike[str] | None = None,
    anonymise: bool = False,
    progress: Callable[[str], None] = lambda _step: None,
) -> Path:
    """Save `report_html` as an .html file, and return its path.

    The folder `tutor_copies` gets a copy for each section, in place of those of the last run. With
    `section`, only those sections' copies are replaced.
    """
    path = page_path(Path(path))
    forecast = as_forecast(forecast)
    report = _report(forecast, section, progress)
    if tutor_copies is not None:
        progress("Writing the tutors' copies")
        files = section_files(forecast, anonymise)
        if any(path.resolve() == Path(tutor_copies, file).resolve() for file in files.values()):
            raise ForewarnError(f"{path} is the name of a tutor's copy.\nGive the whole report another.")
        pages = {
            files[name]: _page(report.for_sections([name]), anonymise).encode()
            for name in (files if report.sections is None else report.sections)
        }
        # A section's named copy and its anonymised one take each other's place.
        twins = {section_files(forecast, not anonymise)[name] for name in report.sections or ()}
        replace_own_files(
            Path(tutor_copies),
            pages,
            ".forewarn-copies.json",
            keep=lambda file: section is not None and file not in twins,
        )
    write_file(path, _page(report, anonymise).encode())
    return path


def _report(
    forecast: Forecast, section: str | Iterable[str] | None, progress: Callable[[str], None]
) -> Report:
    sections = None if section is None else find_sections(forecast, section)
    report = with_lots(build_report(forecast, progress), forecast.term.lottery)
    return report if sections is None else report.for_sections(sections)


def _page(report: Report, anonymise: bool) -> str:
    return render_page(report.anonymised() if anonymise else report)


def section_files(forecast: Forecast, anonymise: bool) -> dict[str, str]:
    """A file name for each section that is safe, and its own, on every system. Anonymised, it is a code."""
    sections = forecast.table["section"].drop_nulls().unique()
    if sections.is_empty():
        raise ForewarnError(
            f"{forecast.term.name} has no sections.\nAdd a `section` column to its class list."
        )
    codes = {
        name: hashlib.sha256(name.encode()).hexdigest()[:8] for name in sorted(sections, key=natural_key)
    }
    if anonymise:
        return {name: f"anonymous-{code}.html" for name, code in codes.items()}
    stems = {name: re.sub(r"\W+", "-", name)[:50].strip("-") for name in sections}
    uses = Counter(stem.casefold() for stem in stems.values())
    for name, stem in stems.items():
        if uses[stem.casefold()] > 1:
            stems[name] += f"-{codes[name]}"
    return {name: f"report-{stem}.html" for name, stem in stems.items()}


def page_path(path: Path) -> Path:
    """The path, if a browser would open it as a page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ForewarnError(
            f"The report is a web page, but {path.name} does not end in .html.\n"
            "Name it like report.html. For a PDF, open the page and print it."
        )
    return path


def render_page(report: Report) -> str:
    """The standalone page. Its own policy lets nothing run or load but the style and script that it holds."""
    style, script = (
        "\n".join((STATIC / "report" / f"{name}.{kind}").read_text("utf-8") for name in ("views", "page"))
        for kind in ("css", "js")
    )
    listed = report.students.filter("flagged")
    return _render(
        "report",
        report=report,
        data=_data(report),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:",
        listed=listed,
        new=listed.filter(pl.col("was_flagged").ne_missing(True)).height,
        absent=report.students.filter("check_enrolment"),
        sections=sorted(report.students["section"].drop_nulls().unique(), key=natural_key),
        most=MOST_PRINTED,
    )


def reteach_view(report: Report) -> Markup:
    """What to reteach. Like the other views, it needs views.css and views.js from `STATIC`."""
    return _render("reteach", reteach=report.reteach)


def trust_view(report: Report) -> Markup:
    """How far to trust the list."""
    return _render("trust", report=report)


def student_view(report: Report, student: str) -> Markup:
    """One student's risk, trend and quizzes, with nothing about any classmate."""
    return _render("student", data=_data(report.for_student(student)))


def sparkline(trend: Sequence[float | None]) -> Markup:
    """A place where views.js draws a student's `trend` as a small line."""
    return Markup('<span data-fw-trend="{}"></span>').format(json.dumps(list(trend)))


def _data(report: Report) -> Markup:
    """What the script reads, as JSON that no text in it can break out of. Students come as columns."""
    about = {
        "outcome": report.outcome,
        "week_before": report.week_before,
        "states": [state.name for state in QuizState],
        "quizzes": [asdict(quiz) for quiz in report.quizzes],
        "placement": [asdict(test) for test in report.placement],
        "split_learned": report.split_learned,
        "weeks": report.weeks,
        "past": [(int(trend.failed), *trend.ability) for trend in report.past],
    }
    columns = (
        report.students.select(pl.exclude("first_name", "last_name", "sitting_and_failing").implode())
        .write_ndjson()
        .strip()
    )
    text = f'{{"about":{json.dumps(about, separators=(",", ":"))},"students":{columns}}}'
    return Markup(text.replace("<", "\\u003c"))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _render(name: str, **values: object) -> Markup:
    return Markup(_templates().get_template(f"{name}.html").render(values))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("forewarn.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(count=count, listing=listing, percent=percent, number="{:,}".format)
    return templates
