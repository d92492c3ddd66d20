"""The week's list: its numbers, when it is worked out, and who sees what."""

import email
import io
import shlex
import zipfile
from concurrent.futures import Future
from contextlib import chdir

import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from polars.testing import assert_frame_equal

import forewarn
from forewarn.simulate import simulate_term
from forewarn.web.courses import plans
from forewarn.web.lists import analysis, cache
from forewarn.web.site import background
from forewarn.web.uploads.terms import whole_term
from tests.web.desk import results, sheet, steady, words, zipped

COLUMNS = ["student", "risk", "flagged", "reason"]


def from_the_command_line(desk, cli, folder):
    zipfile.ZipFile(io.BytesIO(desk.get("export-term").content)).extractall(folder)
    command = shlex.split((folder / "README.txt").read_text().splitlines()[-1])
    with chdir(folder):
        cli(*command[1:], "-o", "list.parquet")
    return pl.read_parquet(folder / "list.parquet").select(COLUMNS)


def test_the_numbers_are_those_of_the_library_and_the_command_line(desk, cli, tmp_path):
    last, now = simulate_term(80, seed=1, weeks=6), simulate_term(80, seed=2, weeks=6).until(4)
    desk.term = desk.term.course.terms.create(name="Now")
    desk.keep({"last.zip": zipped(last)}, past="Last year")
    desk.keep({"now.zip": zipped(now)})
    desk.post("plan", capacity=9, expected_failures=30)
    expected = forewarn.forecast(now, [last], top=9, expect_fail_rate=0.3).table
    assert_frame_equal(desk.table().select(COLUMNS), expected.select(COLUMNS))
    assert_frame_equal(from_the_command_line(desk, cli, tmp_path), expected.select(COLUMNS))
    assert list(desk.cases()) == expected.filter("flagged")["student"].to_list()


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


def test_it_is_worked_out_once_for_each_version_even_after_a_restart(desk, monkeypatch):
    calls, real = [], analysis.forecast
    monkeypatch.setattr(analysis, "forecast", lambda *a, **k: calls.append(1) or real(*a, **k))
    desk.keep({"marks.csv": sheet(steady(2))})
    desk.mark("s-0001")
    background.forget()
    analysis.forget()
    for page in ("front", "reteach", "trust", "lists"):
        assert desk.get(page).status_code == 200
    assert len(calls) == 1
    desk.keep({"marks.csv": sheet(steady(3))})
    assert len(calls) == 2


def test_another_version_of_forewarn_never_opens_the_cache(desk, monkeypatch):
    desk.keep({"marks.csv": sheet(steady(2))})
    desk.term.results.update(content=b"not for this version")
    monkeypatch.setattr(cache, "_SOFTWARE", "later")
    desk.mark("s-0001")
    assert "Week 2" in words(desk.get("front"))


def test_a_page_does_not_wait_and_is_old_only_while_students_hand_in(world, checks, monkeypatch):
    world.open("A")
    world.sit(0, right=1)
    assert "Week 1" in words(checks.get("front"))
    monkeypatch.setattr(background, "start", lambda *_: Future())
    world.sit(1, right=4)
    assert "still being counted" in words(checks.get("front"))
    plans.change(world.term, capacity=1)
    assert checks.get("front").status_code == 202


def test_the_queries_do_not_grow_with_the_class(desk):
    def queries(size):
        desk.term = desk.term.course.terms.create(name=f"Of {size}")
        desk.keep({"marks.csv": sheet(steady(2, size))})
        for student in list(desk.cases())[: size // 10]:
            desk.mark(student, note="Seen", owner="")
        pages = [("front",), ("lists",), ("list", 2), ("uploads",), ("case", desk.student("s-0001"))]
        with CaptureQueriesContext(connection) as made:
            assert all(desk.get(*page).status_code == 200 for page in pages)
        return len(made)

    assert queries(20) == queries(120)


def test_a_tutor_gets_only_their_sections_everywhere(desk, tutor):
    desk.keep({"marks.csv": sheet(steady(2))})
    desk.post("plan", capacity=6)
    desk.mark("s-0002", note="About section B", owner="")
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
    desk.keep({"exam.csv": results({1, 2, 4, 7})}, "outcomes")
    assert "1 of 3 14% 50% 1 of 2" in words(tutor.get("lists"))
    pages = [tutor.get(*page) for page in [("front",), ("trust",), ("reteach",), ("list", 2)]]
    pages += [tutor.get("case", desk.student("s-0001")), tutor.post("download", file="report")]
    for page in pages:
        assert page.status_code == 200
        assert not [n for n in range(2, 21, 2) if f"s-{n:04}" in page.text or f"Student {n:04}" in page.text]
    assert tutor.mark("s-0002", "resolved").status_code == 404


def test_a_student_who_moves_section_moves_tutor(desk, tutor):
    desk.keep({"marks.csv": sheet(steady(2))})
    assert "s-0001" in tutor.cases()
    desk.browser.post(
        f"/terms/{desk.term.pk}/students/{desk.student('s-0001')}/", {"details": "", "section": "B"}
    )
    assert "s-0001" not in tutor.cases("everyone")


def test_the_draft_follows_the_wording_and_names_stay_text(desk):
    desk.keep({"marks.csv": sheet(steady(2)).replace(b"Student 0001", b"=<b>Student</b>")})
    assert "no placeholder called {nmae}" in words(desk.post("plan", message="Subject: Hi\n\nDear {nmae}"))
    desk.post("plan", message="Subject: Week {week}\n\nHello {name}, from {sender}")
    message = email.message_from_bytes(desk.get("draft", desk.student("s-0001")).content)
    assert message["Subject"] == "Week 2"
    assert message.get_payload(decode=True).strip() == b"Hello =<b>Student</b>, from instructor@example.edu"
    for page in [("front",), ("case", desk.student("s-0001")), ("list", 2)]:
        assert "<b>Student</b>" not in desk.get(*page).text
    assert desk.table()["name"][0] == "=<b>Student</b>"


@pytest.mark.parametrize(
    "query", [{"show": "x"}, {"page": "-1"}, {"q": "\0"}, {"section": "\0", "mine": "1"}]
)
def test_an_odd_address_still_gives_the_page(desk, query):
    desk.keep({"marks.csv": sheet(steady(1))})
    assert desk.get("front", **query).status_code == 200
