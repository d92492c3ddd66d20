import io
import json
import re
import zipfile
from random import Random
from statistics import fmean

import polars as pl
import pytest

import forewarn
from benchmarks import draws as simulated
from forewarn.report import report_html
from forewarn.web.courses.merging import merge
from forewarn.web.follow_up import summary
from forewarn.web.follow_up.groups import Group
from forewarn.web.follow_up.lottery import outlook
from forewarn.web.follow_up.models import Draw
from forewarn.web.privacy import erasure, records
from tests.web.lecturer import results, sheet, steady, words

SIZE = 120


def marks(weeks, **changed):
    return {"marks.csv": sheet(steady(weeks, SIZE) | changed)}


def draws(**chosen):
    rows = Draw.objects.filter(**chosen).values_list("student__label", "week", "risk", "offered")
    return {student: rest for student, *rest in rows}


def ids(first, last):
    return {f"s-{n:04}" for n in range(first, last + 1)}


@pytest.fixture
def drawn(lecturer):
    """Ten places: five for the highest risks, and five by lot among the next ten."""
    lecturer.post("plan", capacity=10)
    lecturer.post("lottery", approved="on")
    lecturer.keep(marks(2))
    return lecturer


def test_the_lottery_is_off_until_asked_for_and_says_what_it_could_detect(lecturer):
    lecturer.keep(marks(2))
    assert "No lots are drawn until" in words(lecturer.post("lottery", approved="on"))
    lecturer.post("plan", capacity=10)
    assert not re.search(r"(?i)\blot(s|tery)?\b", words(lecturer.get("front")))
    page = words(lecturer.post("lottery"))
    # A third of 120, less five sure places; 2.89 * 2 * 13 / sqrt(35) is 12.7.
    assert "about 35 could be drawn" in page
    assert "13 marks out of 100" in page
    assert "may need to approve" in page
    lecturer.keep(marks(3))
    lecturer.post("lottery", approved="on")
    lecturer.keep(marks(3, **{"s-0050": [0, 0, 1]}))
    assert not draws()
    assert len(lecturer.cases()) == 10
    lecturer.keep(marks(4))
    assert len(draws(week=4)) == 10


def test_about_as_many_are_drawn_as_the_page_predicts_though_the_silent_come_back():
    weeks = simulated.forecasts(600, 24, seed=7)
    for responding in (0.0, 0.2, 0.4):
        drawn = fmean(simulated.drawn(weeks, 24, responding, Random(seed)) for seed in range(6))
        assert outlook(600, 24, len(weeks)).students == pytest.approx(drawn, rel=0.3)


def test_the_highest_risks_get_a_place_and_the_rest_are_drawn_once(drawn):
    first, won, lost = draws(), set(draws(offered=True)), set(draws(offered=False))
    assert (set(first), len(won)) == (ids(6, 15), 5)
    assert set(drawn.cases()) == ids(1, 5) | won
    assert set(drawn.cases("no-place")) == lost
    for student in ids(1, 5) | won:
        drawn.mark(student)
    assert not drawn.cases()

    # All ten places are free in the next week, and those who lost are passed over.
    drawn.keep(marks(3))
    assert set(draws(week=3)) == ids(16, 35)
    assert set(drawn.cases()) == set(draws(week=3, offered=True))
    assert len(drawn.cases()) == 10
    assert draws(week=2) == first

    risen, asked = sorted(lost)[-2:]
    drawn.keep(marks(4, **{risen: [0.01, 0, 0, 0]}))
    assert drawn.cases()[risen].group == Group.TO_CONTACT
    drawn.mark(asked)
    assert asked in drawn.cases("contacted")
    assert draws(week=2) == first
    assert not draws(week=4)


def test_the_report_and_the_commands_drafts_heed_the_lottery(drawn, tmp_path):
    Draw.objects.update(offered=False)
    Draw.objects.filter(student__label__in=ids(10, 14)).update(offered=True)
    zipfile.ZipFile(io.BytesIO(drawn.get("export-term").content)).extractall(tmp_path)
    found = forewarn.forecast(tmp_path / "this-term", top=10)
    assert set(forewarn.drafts(found)["student"]) == set(drawn.cases()) == ids(1, 5) | ids(10, 14)
    assert "s-0006" in forewarn.drafts(forewarn.forecast(found.term, top=12))["student"]
    for page in (drawn.post("download", file="report").text, report_html(found)):
        assert "Some places go by lot" in page and "no place by lot; averages" in page
    drawn.post("lottery", off="")
    assert "by lot" not in drawn.post("download", file="report").text


def test_the_command_passes_over_those_who_lost_in_a_week_with_no_draw(drawn, tmp_path):
    Draw.objects.update(offered=False)
    Draw.objects.filter(student__label__in=ids(11, 15)).update(offered=True)
    drawn.keep(marks(3))
    assert not draws(week=3)
    zipfile.ZipFile(io.BytesIO(drawn.get("export-term").content)).extractall(tmp_path)
    found = forewarn.drafts(forewarn.forecast(tmp_path / "this-term", top=10))
    assert set(found["student"]) == set(drawn.cases()) == ids(1, 5) | ids(11, 15)


def test_a_draw_survives_editions_capacity_undo_and_switching_off(drawn):
    first, won, lost = draws(), set(draws(offered=True)), set(draws(offered=False))
    drawn.undo()
    drawn.keep(marks(2, **{"s-0050": [0.1, 0.1]}))
    drawn.keep(marks(2))
    drawn.post("plan", capacity=2)
    assert set(drawn.cases()) == {"s-0001"} | won
    drawn.post("plan", capacity=10)
    assert not lost & set(drawn.cases())
    drawn.post("lottery", off="")
    assert set(drawn.cases()) == ids(1, 10) | won
    drawn.keep(marks(3))
    assert draws() == first


def mixed_up(weeks):
    """A sheet whose marks were sorted without their names."""
    right = steady(weeks, SIZE)
    return {"marks.csv": sheet(dict(zip(right, reversed(right.values()), strict=True)))}


def test_a_draw_from_mixed_up_marks_gives_way_to_one_from_the_right_ones(drawn):
    first = draws()
    for student in drawn.cases():
        drawn.mark(student)
    drawn.keep(mixed_up(3))
    assert min(draws(week=3)) > "s-0090"
    drawn.undo()
    assert not drawn.cases()
    drawn.keep(marks(3))
    assert set(draws(week=3)) == ids(16, 35) and draws(week=2) == first
    assert set(drawn.cases()) == set(draws(week=3, offered=True))


def test_a_wrong_file_and_its_undo_change_no_lot(drawn):
    first = draws()
    drawn.keep(mixed_up(2))
    drawn.undo()
    assert draws() == first
    drawn.mark(min(draws(offered=True)))
    drawn.keep(mixed_up(2))
    assert draws() == first


def test_lots_among_another_class_do_not_count_once_its_file_is_replaced(drawn):
    drawn.keep({"marks.csv": marks(3)["marks.csv"].replace(b"s-0", b"t-0")})
    assert len(draws(week=3)) == 10
    drawn.keep(marks(4))
    archive = zipfile.ZipFile(io.BytesIO(drawn.get("export-term").content))
    assert set(pl.read_csv(archive.read("this-term/lottery.csv"))["student"]) == set(draws(week__in=[2, 4]))


def test_nothing_is_drawn_where_all_in_need_have_a_place(lecturer):
    lecturer.post("plan", capacity=70)
    lecturer.post("lottery", approved="on")
    lecturer.keep(marks(2))
    assert not draws()
    assert set(lecturer.table().filter(follow_up="To contact")["student"]) == ids(1, 70)


def test_merging_export_and_erasure(drawn):
    first, student = draws(), drawn.term.students.get
    merge(student(label="s-0015"), student(label="s-0006"))
    merge(student(label="s-0100"), student(label="s-0007"))
    assert (draws()["s-0015"], draws()["s-0100"], len(draws())) == (first["s-0006"], first["s-0007"], 9)
    who = (drawn.term.pk, "s-0008", [drawn.student("s-0008")])
    held = json.loads(records.export(*who))["terms"][0]["lottery"]
    assert [held["week"], held["risk"], held["offered"]] == first["s-0008"]
    erasure.erase_student(*who)
    assert len(draws()) == 8


def test_the_summary_and_the_download_agree_and_name_nobody(lecturer, tmp_path):
    lecturer.post("plan", capacity=20)
    lecturer.post("lottery", approved="on")
    lecturer.keep(marks(2))
    won = set(draws(offered=True))
    for student in ids(1, 10) | won:
        lecturer.mark(student, note="A private matter")
    assert "lottery counts once its exam results are in" in words(lecturer.get("term-summary"))
    failed = {int(student[2:]) for student in (ids(1, 30) | ids(111, 120)) - won}
    lecturer.keep({"results.csv": results(failed, SIZE)}, "outcomes")
    page = words(lecturer.get("term-summary"))
    assert "Autumn 30 of 120 (25%)" in page
    assert "Students marked as contacted 20 of 120 (17%)" in page
    assert "won a place by lot, contacted at least 6 of 10" in page
    assert "won none by lot, contacted fewer than 5 of 10" in page
    assert "could be drawn" not in words(lecturer.get("lottery"))
    # How many of the listed failed depends on the draw, and a count close to it is not given.
    listed = len(failed & set(range(1, 21)))
    assert f"had been on a list {listed} of 30" in page
    assert f"had been contacted {'about as many' if listed < 15 else '10 of 30 (33%)'}" in page
    assert not re.search(r"s-0\d\d\d|Student 0|private", page)

    archive = zipfile.ZipFile(io.BytesIO(lecturer.get("export-term").content))
    assert not any(b"private" in archive.read(name) for name in archive.namelist())
    archive.extractall(tmp_path)
    folder = tmp_path / "this-term"
    assert set(pl.read_csv(folder / "contacts.csv")["student"]) == ids(1, 10) | won
    assert set(pl.read_csv(folder / "lists.csv").filter(week=2, edition=1)["student"]) == ids(1, 20)
    assert set(pl.read_csv(folder / "lottery.csv").filter(offered=1)["student"]) == won
    assert not forewarn.read_term(folder).notes
    found = forewarn.impact(folder).table.row(1, named=True)
    assert found["effect"] == pytest.approx(-1)
    assert found["verdict"] in page


def test_an_uploaded_past_term_brings_its_lottery(lecturer):
    term = forewarn.simulate_term(80, seed=1)
    lottery = "student,week,risk,offered\n" + "".join(
        f"{student},3,0.{n + 10},{n % 2}\n" for n, student in enumerate(term.roster["student"][:40])
    )
    files = forewarn.readers.term_files(term) | {"lottery.csv": lottery.encode()}
    lecturer.keep(files, past="Last year")
    assert "Lots were drawn among 40 students in Last year." in words(lecturer.get("term-summary"))


@pytest.mark.parametrize(
    ("part", "whole", "shown"),
    [
        (5, 10, "5 of 10 (50%)"),
        (0, 40, "fewer than 5 of 40"),
        (4, 40, "fewer than 5 of 40"),
        (40, 40, "at least 36 of 40"),
        (6, 10, "at least 6 of 10"),
        (5, 9, "too few to show"),
    ],
)
def test_small_counts_are_not_shown(part, whole, shown):
    assert summary.share(part, whole) == shown


def test_nobody_is_passed_over_for_a_lot_of_a_week_that_is_undone(lecturer):
    lecturer.post("plan", capacity=10)
    lecturer.keep(marks(2))
    lecturer.post("lottery", approved="on")
    lecturer.keep(marks(3))
    lost = set(lecturer.cases("no-place"))
    lecturer.undo()
    assert set(lecturer.cases()) == ids(1, 10) and not lecturer.cases("no-place")
    lecturer.undo("restore")
    assert set(lecturer.cases("no-place")) == lost == set(draws(offered=False))


def test_the_summary_counts_as_on_a_list_only_those_in_the_downloaded_lists(drawn):
    Draw.objects.update(offered=True)
    archive = zipfile.ZipFile(io.BytesIO(drawn.get("export-term").content))
    assert pl.read_csv(archive.read("this-term/lists.csv"))["student"].n_unique() == 10
    assert "were on a list 10 of 120" in words(drawn.get("term-summary"))
    assert b"\nforewarn impact this-term\n" in archive.read("README.txt")


def test_the_summary_of_a_long_course_scores_no_more_lists_than_fit_a_page(lecturer):
    for week in range(1, 31):
        lecturer.term.lists.create(week=week, risks={"1": 0.5}, reasons={"1": ""})
    assert [week for week, *_ in summary.list_scores(lecturer.term, {"1": True})] == list(range(2, 31, 2))
