"""The week's list: its numbers, when it is worked out, and who sees what."""

import email
import io
import shlex
import zipfile
from contextlib import chdir
from datetime import date

import polars as pl
import pytest
from django.conf import settings
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from polars.testing import assert_frame_equal

import forewarn
from forewarn.simulate import simulate_term
from forewarn.web.cache import results as cache
from forewarn.web.checks import sittings
from forewarn.web.courses import plans
from forewarn.web.courses.terms import start_term
from forewarn.web.lists import analysis
from forewarn.web.site import worker
from forewarn.web.uploads.terms import whole_term
from tests.web.lecturer import results, sheet, steady, words, zipped

COLUMNS = ["student", "risk", "flagged", "reason"]


def from_the_command_line(lecturer, cli, folder):
    zipfile.ZipFile(io.BytesIO(lecturer.get("export-term").content)).extractall(folder)
    command = shlex.split((folder / "README.txt").read_text().splitlines()[-1])
    with chdir(folder):
        cli(*command[1:], "-o", "list.parquet")
    return pl.read_parquet(folder / "list.parquet").select(COLUMNS)


def test_the_numbers_are_those_of_the_library_and_the_command_line(lecturer, cli, tmp_path):
    last, now = simulate_term(80, seed=1, weeks=6), simulate_term(80, seed=2, weeks=6).until(4)
    lecturer.term = lecturer.term.course.terms.create(name="Now")
    lecturer.keep({"last.zip": zipped(last)}, past="Last year")
    lecturer.keep({"now.zip": zipped(now)})
    lecturer.post("plan", capacity=9, expected_failures=30)
    expected = forewarn.forecast(now, [last], top=9, expect_fail_rate=0.3).table
    assert_frame_equal(lecturer.table().select(COLUMNS), expected.select(COLUMNS))
    assert_frame_equal(from_the_command_line(lecturer, cli, tmp_path), expected.select(COLUMNS))
    assert list(lecturer.cases()) == expected.filter("flagged")["student"].to_list()


def test_uploads_and_check_tests_mix(world, checks, cli, tmp_path):
    world.open("A", "B")
    for number, right in enumerate([1, 4, 5, 2, 3, 5]):
        world.sit(number, right)
    world.test.sittings.update(closes=world.term.created)
    lines = [f"id-00{n},{n},{n + 1}" for n in range(1, 7)]
    checks.keep({"marks.csv": "\n".join(["Student ID,Week 1,Week 2", *lines]).encode()})
    term = whole_term(world.term)
    assert [quiz.name for quiz in term.held] == ["Week 1", "Week 1 (check test)", "Week 2"]
    assert term.answers.filter(student="id-002")["score"].sum() == 4 + 2 + 3
    assert_frame_equal(checks.table().select(COLUMNS), from_the_command_line(checks, cli, tmp_path))


def test_it_is_worked_out_once_for_each_version_even_after_a_restart(lecturer, monkeypatch):
    calls, real = [], analysis.build_report
    monkeypatch.setattr(analysis, "build_report", lambda *a, **k: calls.append(1) or real(*a, **k))
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.mark("s-0001")
    analysis.forget()
    for page in ("front", "reteach", "trust", "lists"):
        assert lecturer.get(page).status_code == 200
    assert len(calls) == 1
    lecturer.keep({"marks.csv": sheet(steady(3))})
    assert len(calls) == 2


def test_another_version_of_forewarn_never_opens_the_cache(lecturer, monkeypatch):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.term.results.update(content=b"not for this version")
    monkeypatch.setattr(cache, "_CODE", "later")
    lecturer.mark("s-0001")
    assert "Week 2" in words(lecturer.get("front"))


def test_reloading_in_mid_test_forecasts_again_only_after_some_minutes(world, checks, monkeypatch, wait):
    world.open("A")
    world.sit(0, right=1)
    checks.get("front")
    monkeypatch.setattr(settings, "ANALYSE_IN_PROCESS", False)
    world.sit(1, right=4)
    world.phone(2).start()
    assert "Students are sitting a test" in words(checks.get("front"))
    assert not worker.run_next()
    wait(minutes=6)
    checks.get("front")
    assert worker.run_next()


def test_a_page_does_not_wait_and_is_old_only_while_students_hand_in(world, checks, monkeypatch):
    world.open("A")
    world.sit(0, right=1)
    assert "Week 1" in words(checks.get("front"))
    monkeypatch.setattr(settings, "ANALYSE_IN_PROCESS", False)
    world.sit(1, right=4)
    assert "still being counted" in words(checks.get("front"))
    plans.change(world.term, capacity=1)
    assert checks.get("front").status_code == 202
    while worker.run_next():
        pass
    assert len(checks.cases()) == 1


def test_a_failed_analysis_is_reported_and_tried_again_once_the_data_changes(
    world, checks, queued, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(analysis, "whole_term", lambda _: 1 / 0)
        assert checks.get("front").status_code == 202
        assert worker.run_next()
    assert "could not work this out" in words(checks.get("front"))
    assert not worker.run_next()
    plans.change(world.term, capacity=1)
    assert checks.get("front").status_code == 202
    assert worker.run_next()
    assert checks.get("front").status_code == 200


def test_once_the_list_is_worked_out_no_other_page_has_to_wait(world, checks, queued, wait):
    world.open("A", "B")
    for number in range(6):
        world.sit(number, right=number)
    sittings.close(world.test, ["A", "B"])
    checks.post("plan", capacity=2)
    for _ in range(2):
        while worker.run_next():
            pass
        wait(seconds=10)
    pages = [checks.url("trust"), checks.url("term-summary"), checks.url("results", world.test.pk)]
    for url in (*pages, reverse("bank", args=[world.course.pk])):
        assert checks.browser.get(url).status_code == 200
    assert not worker.run_next()


def test_a_change_in_mid_analysis_is_not_missed(lecturer, monkeypatch):
    def interrupted(*args, **options):
        monkeypatch.undo()
        plans.change(lecturer.term, capacity=5)
        return analysis.forecast(*args, **options)

    lecturer.keep({"marks.csv": sheet(steady(2))})
    monkeypatch.setattr(analysis, "forecast", interrupted)
    lecturer.post("plan", capacity=2)
    assert [len(each.reasons) for each in lecturer.term.lists.all()][1:] == [5]


def test_the_queries_do_not_grow_with_the_class(lecturer):
    def queries(size):
        lecturer.term = lecturer.term.course.terms.create(name=f"Of {size}")
        lecturer.keep({"marks.csv": sheet(steady(2, size))})
        for student in list(lecturer.cases())[: size // 10]:
            lecturer.mark(student, note="Seen", owner="")
        pages = [("front",), ("lists",), ("list", 2), ("uploads",), ("case", lecturer.student("s-0001"))]
        with CaptureQueriesContext(connection) as made:
            assert all(lecturer.get(*page).status_code == 200 for page in pages)
        return len(made)

    assert queries(20) == queries(120)


def test_a_tutor_gets_only_their_sections_everywhere(lecturer, tutor):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.post("plan", capacity=6)
    lecturer.mark("s-0002", note="About section B", owner="")
    theirs = ["s-0001", "s-0003", "s-0005"]
    assert list(tutor.cases()) == theirs
    assert not tutor.cases(section="B")
    assert not tutor.cases(q="0002")
    assert "To contact 3 Contacted 0 Everyone 10" in words(tutor.get("front"))
    assert "on the list. Of these 3, " in words(tutor.get("front"))
    assert tutor.table()["section"].to_list() == ["A"] * 10
    drafts = zipfile.ZipFile(io.BytesIO(tutor.post("download", file="drafts").content))
    assert pl.read_csv(drafts.read("drafts.csv"))["student"].to_list() == theirs
    assert len(drafts.namelist()) == 4
    lecturer.keep({"exam.csv": results({1, 2, 4, 7})}, "outcomes")
    assert "1 of 3 14% 50% 1 of 2" in words(tutor.get("lists"))
    pages = [tutor.get(*page) for page in [("front",), ("trust",), ("reteach",), ("list", 2)]]
    pages += [tutor.get("case", lecturer.student("s-0001")), tutor.post("download", file="report")]
    for page in pages:
        assert page.status_code == 200
        assert not [n for n in range(2, 21, 2) if f"s-{n:04}" in page.text or f"Student {n:04}" in page.text]
    assert tutor.mark("s-0002", "resolved").status_code == 404


def test_a_student_who_moves_section_moves_tutor(lecturer, tutor):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    assert "s-0001" in tutor.cases()
    lecturer.browser.post(
        f"/terms/{lecturer.term.pk}/students/{lecturer.student('s-0001')}/", {"details": "", "section": "B"}
    )
    assert "s-0001" not in tutor.cases("everyone")


def test_the_draft_follows_the_wording_and_names_stay_text(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2)).replace(b"Student 0001", b"=<b>Student</b>")})
    assert "no placeholder called {nmae}" in words(
        lecturer.post("plan", message="Subject: Hi\n\nDear {nmae}")
    )
    lecturer.post("plan", message="Subject: Week {week}\n\nHello {name}, from {sender}")
    message = email.message_from_bytes(lecturer.get("draft", lecturer.student("s-0001")).content)
    assert message["Subject"] == "Week 2"
    assert message.get_payload(decode=True).strip() == b"Hello =<b>Student</b>, from instructor@example.edu"
    for page in [("front",), ("case", lecturer.student("s-0001")), ("list", 2)]:
        assert "<b>Student</b>" not in lecturer.get(*page).text
    assert lecturer.table()["name"][0] == "=<b>Student</b>"


@pytest.mark.parametrize(
    "query", [{"show": "x"}, {"page": "-1"}, {"q": "\0"}, {"section": "\0", "mine": "1"}]
)
def test_an_odd_address_still_gives_the_page(lecturer, query):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    assert lecturer.get("front", **query).status_code == 200


def test_a_finished_term_with_no_results_is_left_out_and_named(lecturer, cli, tmp_path):
    lecturer.keep({"marks.csv": sheet(steady(3))})
    lecturer.term = start_term(lecturer.term.course, "Next", date(2099, 1, 1), finish_previous=True)
    assert "Autumn has no exam results" in words(lecturer.keep({"marks.csv": sheet(steady(2))}))
    assert_frame_equal(lecturer.table().select(COLUMNS), from_the_command_line(lecturer, cli, tmp_path))


def test_results_that_list_only_sitters_are_asked_about_from_the_list(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(3, size=30))})
    marks = steady(6) | {f"s-{n:04}": [5, 4, "", "", "", ""] for n in (21, 22, 23)}
    preview = lecturer.drop({"marks.csv": sheet(marks), "outcomes.csv": results([1, 2, 3])}, past="Winter")
    assert "Did they stay away" in words(preview)
    assert "Did they stay away" not in words(lecturer.answer(preview, keep=""))

    # Terms that 0.1.0 stored were never asked.
    winter = lecturer.term.course.terms.get(name="Winter")
    winter.uploads.update(answers={})
    analysis.forget()
    lecturer.term.course.results.all().delete()
    page = words(lecturer.get("front"))
    assert "Did they stay away from the exam?" in page
    assert "Answer for Winter" in page
    assert "no_result" not in page
    asked = lecturer.browser.post(reverse("uploads", args=[winter.pk]), {"settle": ""}, follow=True)
    lecturer.answer(asked, keep="")
    assert "Did they stay away" not in words(lecturer.get("front"))


def test_students_with_no_work_are_counted_and_written_to_apart(lecturer):
    lecturer.post("plan", capacity=3)
    lecturer.keep({"marks.csv": sheet(steady(2) | {"s-0020": ["", ""]})})
    assert "To contact 3 Contacted 0 Check enrolment 1" in words(lecturer.get("front"))
    assert lecturer.table()["flagged"].sum() == len(lecturer.term.lists.get().reasons) == 3
    drafts = zipfile.ZipFile(io.BytesIO(lecturer.post("download", file="drafts").content))
    assert pl.read_csv(drafts.read("drafts.csv")).height == 3
    assert pl.read_csv(drafts.read("check-enrolment/drafts.csv"))["student"].to_list() == ["s-0020"]


def test_a_name_is_found_as_people_type_it(lecturer):
    typed = {"Łukasz Żak": "zak lukasz", "Aoife O’Brien": "O'Brien", "山田 太郎": "山田太郎", "Groß": "GROSS"}
    marks = sheet(steady(1)).decode()
    for number, name in enumerate(typed, start=1):
        marks = marks.replace(f"Student {number:04}", name)
    lecturer.keep({"marks.csv": marks.encode()})
    for name, sought in typed.items():
        assert [case.row["name"] for case in lecturer.cases(q=sought).values()] == [name]
