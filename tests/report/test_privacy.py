import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import forewarn
from forewarn import ForewarnError, Term
from forewarn.report import build_report, render_page, student_view, trust_view


def ids_in(page):
    """Every simulated student that a page names by id, name or address."""
    return {f"S2-{number}" for number in re.findall(r"(?:[Ss]2-|Student )(\d{4})", page)}


def with_ids_reversed(term):
    ids = term.roster["student"]

    def renamed(table):
        return table.with_columns(pl.col("student").cast(pl.String).replace(ids, ids.reverse()))

    tables = {name: renamed(getattr(term, name)) for name in ("roster", "outcomes", "placement")}
    return Term.build(
        renamed(term.answers), quizzes=term.quizzes, settings=term.settings, name=term.name, **tables
    )


def test_a_section_copy_holds_its_own_students_and_no_other(report, this_year, embedded):
    assert "Counted S2-0179" in render_page(report)
    page = render_page(report.for_sections(["Section 1"]))
    assert ids_in(page) == set(this_year.roster.filter(section="Section 1")["student"])
    assert "Section 2" not in page
    data = embedded(page)
    used = {place for places in data["students"]["similar"] for place in places}
    assert used == set(range(len(data["about"]["past"])))


def test_narrowing_changes_nothing_about_a_student(report):
    student = report.students.filter(section="Section 2")["student"][3]
    view = student_view(report, student)
    assert student_view(report.for_sections(["Section 2", "Section 3"]), student) == view
    assert ids_in(view) == {student}
    with pytest.raises(ForewarnError, match="not in the report"):
        student_view(report.for_sections(["Section 1"]), student)


def test_a_tutor_with_no_section_sees_nobody(report):
    assert not ids_in(render_page(report.for_sections([])))


def test_an_anonymised_copy_names_nobody(report, embedded):
    page = render_page(report.anonymised())
    assert not ids_in(page)
    assert "example.edu" not in page
    assert "Section 1" not in page
    assert len(set(embedded(page)["students"]["student"])) == 180


def test_the_order_of_an_anonymised_copy_owes_nothing_to_ids(embedded):
    term = forewarn.simulate_term(120, seed=4, placement=False)
    # The baseline method gives many students the same risk, and the forecast puts those in order of id.
    past = forewarn.simulate_term(15, seed=1)
    results = [forewarn.forecast(t, past, week=2, method="percent") for t in (term, with_ids_reversed(term))]
    assert results[0].table["risk"].n_unique() < 20
    one, other = (embedded(forewarn.report_html(result, anonymise=True))["students"] for result in results)
    assert one["marks"] == other["marks"]


def test_past_students_have_no_ids_no_order_and_coarse_values(report):
    assert "S1-" not in render_page(report)
    trends = [(*trend.ability, trend.failed) for trend in report.past]
    assert len(trends) > 100
    assert trends == sorted(set(trends))
    steps = np.array([trend.ability for trend in report.past]) / 0.2
    assert steps == pytest.approx(steps.round())


def test_a_small_past_class_is_not_drawn_at_all(this_year):
    report = build_report(forewarn.forecast(this_year, past=[forewarn.simulate_term(25, seed=1)]))
    assert not report.past
    assert report.students["similar"].list.len().max() == 0
    assert not report.trust.calibration
    assert "could be recognised" in trust_view(report)


def test_no_two_list_sizes_differ_by_a_few_past_students(this_year):
    report = build_report(forewarn.forecast(this_year, past=[forewarn.simulate_term(70, seed=1)], top=1))
    sizes = [0, *(round(size.share * 70) for size in report.trust.sizes if not size.current)]
    assert len(sizes) > 3
    assert np.diff(sizes).min() >= 5
    (current,) = (size for size in report.trust.sizes if size.current)
    assert current.students == 1
    assert current.failed * 5 == pytest.approx(round(current.failed * 5))
    assert "the 5 highest past risks" in trust_view(report)


def test_an_anonymised_tutors_copy_does_not_name_its_section(report):
    page = render_page(report.for_sections(["Section 1"]).anonymised())
    assert "Section 1" not in page
    assert "Only <bdi>1 section</bdi>" in page


def test_one_sections_copy_leaves_the_others_until_the_next_whole_run(this_year, tmp_path):
    def write(term, **options):
        forewarn.write_report(term, tmp_path / "all.html", tutor_copies=tmp_path / "tutors", **options)
        return {path.name: path.read_bytes() for path in (tmp_path / "tutors").glob("*.html")}

    before, after = write(this_year.until(2)), write(this_year, section="Section 2")
    assert len(before) == 3
    assert [name for name in before if after[name] != before[name]] == ["report-Section-2.html"]
    merged = replace(this_year, roster=this_year.roster.with_columns(section=pl.lit("All")))
    assert list(write(merged)) == ["report-All.html"]


def test_anonymised_copies_name_no_section_in_their_file_names(cli, this_year, tmp_path):
    def write(*options):
        said = cli("report", tmp_path / "term", "-o", tmp_path / "a.html", "--tutor-copies", copies, *options)
        return said.stderr, {path.name for path in copies.glob("*.html")}

    copies = tmp_path / "tutors"
    forewarn.write_term(this_year, tmp_path / "term")
    said, hidden = write("--anonymise")
    files = dict(re.findall(r"^(Section \d): (\S+)$", said, re.MULTILINE))
    assert len(files) == 3
    assert set(files.values()) == hidden
    assert not any(re.search(r"Section.\d", path.name + path.read_text("utf-8")) for path in copies.iterdir())
    assert write("--section", "Section 2")[1] == hidden - {files["Section 2"]} | {"report-Section-2.html"}
    assert write("--section", "section 2", "--anonymise")[1] == hidden
