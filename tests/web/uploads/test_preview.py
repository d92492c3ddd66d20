"""The preview's sheet and questions."""

import html
import io
import re

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from forewarn.readers import check
from forewarn.web.site import archives
from forewarn.web.uploads import preview_form
from forewarn.web.uploads.models import UploadedFile
from forewarn.web.uploads.terms import whole_term
from tests.web.lecturer import results, sheet, steady, words

SETTINGS_TALK = re.compile(r"toml|max_score|pass_mark|not_students|quizzes/|forewarn check", re.IGNORECASE)


def table(headings, row, size=20):
    return "\n".join([headings, *(row(n) for n in range(1, size + 1))]).encode()


def held(lecturer):
    return [(quiz.name, quiz.week, quiz.kind) for quiz in whole_term(lecturer.term).held]


def test_a_column_shows_its_first_cells_and_takes_another_role(lecturer):
    marks = table(
        "Student ID,Code,Room,Quiz 1,Quiz 2,Quiz 3", lambda n: f"s-{n},c-{n},R{n % 2},{n % 9},{n % 7},1"
    )
    preview = lecturer.drop({"marks.csv": marks})
    assert "Code c-1 c-2 c-3 c-4 c-5" in words(preview)
    edits = {"Code: role": "id", "Student ID: role": "ignored", "Room: role": "section"}
    edits |= {"Quiz 2: week": 4, "Quiz 2: out of": 20, "Quiz 2: topic": "Limits", "Quiz 3: role": "ignored"}
    lecturer.answer(preview, edits, keep="")
    term = whole_term(lecturer.term)
    assert term.roster.filter(student="c-3")["section"].item() == "R1"
    assert [(quiz.name, quiz.week, quiz.topic) for quiz in term.held] == [
        ("Quiz 1", 1, None),
        ("Quiz 2", 4, "Limits"),
    ]
    assert set(term.answers.filter(quiz="Quiz 2")["max_score"]) == {20}


def with_midterm(weeks):
    headings = ",".join(
        ["Student ID", "Quiz 1", "Quiz 2", "Midterm", *(f"Quiz {w}" for w in range(3, weeks + 1))]
    )
    return table(headings, lambda n: ",".join([f"s-{n}", *(str(n * k % 11) for k in range(1, weeks + 2))]))


def test_keep_accepts_what_is_proposed_and_next_week_asks_nothing(lecturer):
    preview = lecturer.drop({"marks.csv": with_midterm(4)})
    assert 'When was "Midterm" held?' in words(preview)
    assert "Proposed" in words(preview)
    assert not SETTINGS_TALK.search(words(preview))
    lecturer.answer(preview, keep="")
    before = held(lecturer)
    preview = lecturer.drop({"marks (1).csv": with_midterm(5)})
    assert not preview.context["found"]["questions"]
    lecturer.answer(preview, keep="")
    assert held(lecturer) == [*before, ("Quiz 5", 5, "check")]


def test_an_answer_can_be_given_again_before_it_is_kept(lecturer):
    preview = lecturer.answer(lecturer.drop({"marks.csv": with_midterm(4)}), {"Or type the week": 4})
    assert not preview.context["found"]["questions"]
    preview = lecturer.answer(preview, {"Ask me again": "on"})
    assert "Make it a whole number" in words(lecturer.answer(preview, {"Or type the week": "soon"}))
    lecturer.answer(preview, {"Or type the week": 1}, keep="")
    assert ("Midterm", 1, "midterm") in held(lecturer)


def test_a_change_that_leaves_the_files_unreadable_is_not_made(lecturer):
    preview = lecturer.drop({"marks.csv": sheet(steady(2))})
    assert "With that change the files cannot be read" in words(
        lecturer.answer(preview, {"Quiz 1: out of": 1})
    )
    lecturer.answer(preview, keep="")
    assert whole_term(lecturer.term).answers["max_score"].min() == 10


def test_a_quiz_in_a_table_of_answers_can_be_changed(lecturer):
    answers = table("student,week,item,score", lambda n: f"s-{n % 10},{1 + (n > 10)},a,{n % 2}")
    preview = lecturer.drop({"responses.csv": answers})
    name = preview.context["found"]["sheets"][0]["columns"][0]["heading"]
    lecturer.answer(preview, {f"{name}: topic": "Limits"}, keep="")
    assert whole_term(lecturer.term).held[0].topic == "Limits"


def test_a_wide_gradebook_has_pages_of_columns(lecturer, monkeypatch):
    monkeypatch.setattr(preview_form, "COLUMNS_ON_A_PAGE", 4)
    address = lecturer.drop({"marks.csv": sheet(steady(4))}).request["PATH_INFO"] + "?page=2"
    form = lecturer.browser.get(address).context["form"]
    names = {field.field.widget.attrs.get("aria-label"): field.name for field in form}
    assert "Quiz 1: role" not in names
    lecturer.browser.post(address, {names["Quiz 4: role"]: "ignored", "keep": ""})
    assert len(held(lecturer)) == 3


def test_a_file_that_is_not_read_is_not_kept(lecturer):
    notes = b"Who,Remark\nStudent 0003,Was in hospital\nStudent 0004,Moved house"
    lecturer.keep({"marks.csv": sheet(steady(2)), "notes.csv": notes})
    assert [file.name for file in UploadedFile.objects.all()] == ["marks.csv"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "grades.csv": sheet(steady(3)),
            "list.csv": b"student,risk\ns-0001,0.5",
            "outcomes.csv": results({1}),
        },
        {
            "quizzes/a/x.csv": sheet(steady(1)),
            "quizzes/b/x.csv": sheet(steady(1), [2]),
            "old.csv": sheet(steady(4)),
        },
        {"quizzes/x.csv": sheet(steady(2)), "term.toml": b'start = 2026-09-14\nquiz."Quiz 2".week = 6'},
    ],
)
def test_a_zipped_term_reads_as_its_folder_does(lecturer, tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    lecturer.keep({"term.zip": archives.zipped({f"term/{name}": content for name, content in files.items()})})
    ours, theirs = whole_term(lecturer.term), check(tmp_path, save=True).term
    assert ours.quizzes == theirs.quizzes
    assert sorted(ours.answers.rows()) == sorted(theirs.answers.rows())
    assert sorted(ours.outcomes.rows()) == sorted(theirs.outcomes.rows())


def test_a_running_moodles_downloads_are_kept_in_one_click(shared, lecturer):
    folder = shared / "moodle/exports/default"
    files = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
    preview = lecturer.drop(files)
    assert not SETTINGS_TALK.search(words(preview))
    lecturer.answer(preview, keep="")
    assert {1, 2, 3, 4} <= {week for _, week, _ in held(lecturer)}
    assert "whom to talk to" in words(lecturer.get("front"))


def test_two_groups_downloads_of_one_name_both_count(shared, lecturer):
    everyone = set()
    for group in "AB":
        (path,) = (shared / f"moodle/exports/one-group-{group}").iterdir()
        lecturer.keep({path.name: path.read_bytes()})
        emails = pl.read_csv(io.BytesIO(path.read_bytes()), infer_schema=False)["Email address"]
        everyone |= set(filter(None, emails))
    assert (whole_term(lecturer.term).roster.height, len(held(lecturer))) == (len(everyone), 1)


def test_files_that_are_small_only_until_opened_get_a_result_or_a_refusal(shared, lecturer):
    paths = [path for path in (shared / "faults/limits").rglob("*.*") if path.name != "RIGHT.txt"]
    for path in paths:
        page = lecturer.drop({path.name: path.read_bytes()})
        assert page.status_code == 200, path
        assert "Nothing is kept yet" in words(page) or 'role="alert"' in page.text, path
    assert paths


def test_a_stored_term_that_now_has_a_question_leads_to_it(lecturer):
    upload = lecturer.term.uploads.create(status="kept")
    upload.files.create(name="marks.csv", path="quizzes/marks.csv", holds="quizzes", content=with_midterm(4))
    assert "See how the files are read" in words(lecturer.get("front"))
    preview = lecturer.post("uploads", settle="")
    assert 'When was "Midterm" held?' in words(preview)
    assert "Week 4: whom to talk to" in words(lecturer.answer(preview, keep=""))


def test_a_reports_quiz_can_be_moved_and_newer_participants_replace_the_older(shared, lecturer):
    folder = shared / "moodle/exports/default"
    names = ["MATH101 W27-Week 1 quiz-grades.csv", "courseid_2_participants.csv"]
    preview = lecturer.drop({name: (folder / name).read_bytes() for name in names})
    lecturer.answer(preview, {"Week 1 quiz: week": 2}, keep="")
    assert held(lecturer) == [("Week 1 quiz", 2, "check")]
    renamed = (folder / names[1]).read_bytes().replace(b"Student 01", b"Renamed")
    lecturer.keep({"courseid_2_participants (1).csv": renamed})
    assert lecturer.term.students.filter(first_name="Renamed").exists()


def as_shown(page):
    """The fields that a browser sends for a form that nobody has touched."""
    fields = dict(
        re.findall(r'<select name="([^"]+)"(?:(?!</select>).)*?value="([^"]*)" selected', page.text, re.S)
    )
    for tag in re.findall(r"<input [^>]+>", page.text):
        given = dict(re.findall(r'(\w+)="([^"]*)"', tag))
        if given.get("type") not in ("radio", "checkbox", "file") or " checked" in tag:
            fields[given["name"]] = html.unescape(given.get("value", ""))
    return fields


@pytest.mark.parametrize("name", ["marks.csv", "marks, mended.csv"])
def test_a_bad_cell_asks_only_for_the_corrected_file_under_any_name(lecturer, name):
    preview = lecturer.drop({"marks.csv": sheet(steady(2) | {"s-0003": ["7 (late)", 4]})})
    assert re.search(r"is not a mark.*Upload the corrected file Choose files", words(preview))
    assert not re.search(r"<details[^>]* open", preview.text)
    assert "full marks" not in words(preview)
    preview = lecturer.answer(
        preview, dropped=SimpleUploadedFile(name, sheet(steady(2))), **as_shown(preview)
    )
    lecturer.answer(preview, keep="")
    assert [file.name for file in UploadedFile.objects.all()] == [name]


def test_a_corrected_file_holds_what_the_faulty_one_held(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    preview = lecturer.drop({"exam.csv": results({1, 2, 3}).replace(b"2,fail", b"2,fial")}, "outcomes")
    corrected = SimpleUploadedFile("exam (1).csv", results({1, 2, 3}))
    lecturer.answer(lecturer.answer(preview, dropped=corrected, **as_shown(preview)), keep="")
    assert whole_term(lecturer.term).outcomes["passed"].sum() == 17


def test_an_untouched_form_changes_nothing(lecturer):
    marks = table(
        "Student ID,Quiz 1,Quiz 2,Survey (0 pts),Midterm", lambda n: f"s-{n},{n / 3!r},{n % 7},0,{n}"
    )
    preview = lecturer.drop({"marks.csv": marks, "term.toml": b'Outcome = "Course"\npass-mark = 50'})
    sent = as_shown(preview)
    assert (sent["outcome"], sent["pass_mark"], sent["c0-1-maximum"]) == ("course", "50", repr(20 / 3))
    assert "q0" in sent
    form = preview_form.PreviewForm(preview.context["found"], None, sent, {})
    assert form.is_valid()
    assert not form.edits().changes_anything


def test_naming_the_column_of_names_keeps_the_ids_that_were_proposed(lecturer):
    marks = table(
        "Kennung,Who,Quiz 1,Quiz 2", lambda n: f"K520{n:02},Jo {chr(65 + n % 19)}ay,{n % 9},{n % 7}"
    )
    preview = lecturer.drop({"marks.csv": marks})
    assert 'Is it the column "Kennung"?' in words(preview)
    lecturer.answer(preview, {"Who: role": "name"}, keep="")
    assert lecturer.term.students.count() == 20
    assert lecturer.term.students.get(label="K52001").name == "Jo Bay"


def test_a_list_made_while_exam_marks_await_their_pass_mark_is_not_scored(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    marks = table("Student ID,Quiz 1,Quiz 2,Final exam", lambda n: f"s-{n:04},{n % 9},{n % 7},{5 * n}")
    assert "Exam marks are in" in words(lecturer.keep({"marks.csv": marks}))
    page = lecturer.answer(lecturer.post("uploads", settle=""), {"Pass mark": 50}, keep="")
    assert "the term is over" in words(page)
    assert list(lecturer.term.lists.values_list("week", "after_exam")) == [(1, False), (2, True)]
    preview = lecturer.answer(
        lecturer.drop({"marks.csv": marks.replace(b"s-", b"t-")}, past="Before"), keep=""
    )
    assert "Needs an answer What is the pass mark?" in words(preview)


def test_the_waiting_page_leaves_the_message_for_the_page_that_follows(lecturer):
    preview = lecturer.drop({"marks.csv": sheet(steady(2))})
    lecturer.browser.post(preview.request["PATH_INFO"], {"keep": ""})
    assert lecturer.browser.head(lecturer.url("front")).status_code == 200
    assert "Kept: 2 new quizzes" in words(lecturer.get("front"))
