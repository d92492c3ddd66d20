"""Tidy term folders, term.toml, data frames and the check command."""

import io
import re
import tomllib
import zipfile
from dataclasses import fields

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import forewarn
from forewarn import ForewarnError, InputError, Quiz, Settings, Term
from forewarn.readers import as_term, parse_settings, read_files, read_roster, term_files
from forewarn.readers.config import Config, FileRule, QuizRule
from forewarn.readers.tables import limits
from forewarn.readers.tables.column import clean
from tests.readers.making import HERE, gradebook, quizzes, read, sample, text, totals, who, workbook

HEAD = "student,week,item,score"
ANSWERS = f"{HEAD}\na,1,q,1\nb,1,q,0\nc,1,q,1"
AWKWARD = [
    "007",
    "7",
    "7.0",
    "#7",
    "=1+1",
    "'=1",
    "-",
    "-5",
    "@a",
    "a,b",
    'a"b',
    "a\nb",
    "NA",
    "é",
    "É",
    "Q*",
    "山",
]
words = st.sampled_from(
    [*AWKWARD, "Total", "mean", "Test student", " a", "a ", "a\u00a0b", "e\u0301", "' a'"]
)
words |= st.text("aB0 ;'=é\u00a0", min_size=1, max_size=4)
maybe = st.none() | words


@st.composite
def terms(draw):
    students = draw(st.lists(words, min_size=1, max_size=4, unique=True))
    held = st.builds(
        Quiz,
        words,
        st.integers(1, 5),
        maybe,
        st.sampled_from(["check", "midterm", "practice"]),
        st.booleans(),
        st.sampled_from(["first", "best", "last"]),
    )
    listed = draw(st.lists(held, min_size=1, max_size=3, unique_by=lambda quiz: quiz.name))
    cells = st.tuples(st.sampled_from(students), st.sampled_from(listed), maybe)
    rows = []
    for student, quiz, item in draw(st.lists(cells, min_size=1, max_size=8, unique=True)):
        status = draw(
            st.sampled_from(["absent", "excused", "unmarked", "not asked"] + ["answered"] * 4 * bool(item))
        )
        score = draw(st.floats(-1, 2)) if status == "answered" else None
        rows.append(
            (student, quiz.week, quiz.name, item, draw(maybe), score, draw(st.floats(1, 100)), status)
        )
    schema = dict.fromkeys(
        ["student", "week", "quiz", "item", "question", "score", "max_score", "status"], pl.String
    )
    schema |= {"week": pl.Int32, "score": pl.Float64, "max_score": pl.Float64}

    def frame(**columns):
        return pl.DataFrame(
            {"student": students}
            | {
                name: pl.Series([draw(s) for _ in students], dtype=kind)
                for name, (s, kind) in columns.items()
            }
        )

    week, mark = (st.none() | st.integers(1, 5), pl.Int32), (st.none() | st.floats(0, 100), pl.Float64)
    label = (maybe, pl.String)
    extra = draw(
        st.sampled_from([{}, {"group": label}, {"id": label, "role": (st.just("staff"), pl.String)}])
    )
    return Term.build(
        pl.DataFrame(rows, schema=schema, orient="row"),
        roster=frame(name=label, section=label, left_week=week, listed=(st.booleans(), pl.Boolean), **extra),
        quizzes=listed,
        outcomes=frame(passed=(st.booleans(), pl.Boolean), score=mark),
        placement=frame(algebra=mark),
        settings=Settings(
            draw(week[0]), draw(mark[0]), draw(st.sampled_from(["exam", "course"])), True, True
        ),
    )


@given(terms())
def test_reading_undoes_writing(term):
    files = term_files(term)
    assert read_files(files, parse_settings(files["term.toml"])).term == term


def test_a_simulated_term_survives_and_is_never_overwritten(tmp_path):
    term = forewarn.simulate_term(60)
    forewarn.write_term(term, tmp_path)
    assert forewarn.read_term(tmp_path) == term
    with pytest.raises(ForewarnError, match="never overwritten"):
        forewarn.write_term(term.until(2), tmp_path)
    assert forewarn.read_term(tmp_path) == term


def test_written_text_is_no_formula():
    term = read({"responses.csv": f"{HEAD}\n=A1,1,@x,1"}).term
    assert b"'=A1,1,'@x,1" in term_files(term)["responses.csv"]


def test_statuses_and_missing_rows():
    rows = f"{HEAD},status\na,1,q,1,\nb,1,q,,Excused\nc,1,,,not_asked\nd,1,q,,\ne,1,q,,unmarked"
    reading = read({"responses.csv": rows, "roster.csv": "student,joined_week\na,\nf,\ng,2"})
    found = [
        who(reading, state)
        for state in ("taken", "excused", "not_asked", "absent", "unmarked", "not_enrolled")
    ]
    assert found == [{"a"}, {"b"}, {"c"}, {"d", "f"}, {"e"}, {"g"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        (HEAD, "empty below its headings"),
        ("student,week,item\na,1,q", 'no "score" column'),
        (f"{ANSWERS}\n\na,1,q,0", "row 6: student a has a conflicting duplicate .* row 2"),
        (f"{ANSWERS}\nd,1,q,2.5", 'row 5: 2.5 is far above the 1 point that "q"'),
        (f"{ANSWERS}\nd,1,q,yes", 'row 5: "yes" under "score"'),
        (f"{ANSWERS}\nd,1.5,q,1", 'row 5: "1.5" under "week"'),
        (f"{ANSWERS}\nd,,q,1", 'row 5: "" under "week"'),
        (f"{ANSWERS}\n,1,q,1", "row 5: the student is missing"),
        (f"{ANSWERS}\nd,1,q,0,5", "row 5: this row has more cells"),
        (f'{ANSWERS}\nd,1,"q,1\ne,1,q,1', "row 5: a quotation mark"),
        (f"{HEAD},status\na,1,q,1,late", '"late" is not a status'),
        (f"{HEAD},Score\na,1,q,1,0", "two columns"),
        (b"PK\x03\x04 cut off", "damaged"),
        (b"PAR1 cut off", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut off", "damaged"),
        ("<!DOCTYPE html><title>Log in</title>", "web page"),
    ],
)
def test_faults_are_named_with_their_row(content, message):
    with pytest.raises(InputError, match=f"responses.csv.*{message}"):
        read({"responses.csv": content})


@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.permutations(range(4)),
    st.sampled_from([3, 1500]),
)
def test_any_way_of_saving_gives_the_same_term(separator, encoding, line_end, order, size):
    rows = [["student", "week", "item", "score"], *([f"Zoë {s}", 1, "a, b", s % 3 / 2] for s in range(size))]
    saved = text([["Results"], [], *([row[place] for place in order] for row in rows), []], separator)
    saved = saved.replace("student", " Student ").replace("\r\n", line_end)
    saved = saved.replace(".", ",") if separator != "," else saved
    assert read({"responses.csv": saved.encode(encoding)}).term == read({"responses.csv": rows}).term


@given(st.sampled_from(["canvas-classic", "moodle-grades-de", "d2l-attempts", "webwork-set"]), st.data())
def test_a_damaged_export_is_read_or_refused_but_never_crashes(name, data):
    content = sample(name).read_bytes()
    start, length = data.draw(st.integers(0, len(content))), data.draw(st.integers(0, 200))
    damaged = (
        content[:start] + data.draw(st.sampled_from([b"", b",", b'"', b"\n"])) + content[start + length :]
    )
    try:
        table = read({"Quiz 1.csv": damaged}).table.drop_nulls("score")
    except ForewarnError as error:
        assert "Quiz 1.csv" in str(error)
    else:
        assert (table["score"] <= 2 * table["max_score"]).all()


def test_cells_lose_padding_and_keep_one_spelling_of_accents():
    assert clean(["\u00a0e\u0301 ", "'=A1", "'a"]) == ["é", "=A1", "'a"]


def test_workbooks_parquet_and_frames_give_the_same_term():
    frame = pl.DataFrame({"student": [11, 12], "week": [1, 1], "item": [1, 1], "score": [1.0, None]})
    expected = read({"responses.csv": frame.write_csv()}).term
    frame.write_parquet(file := io.BytesIO())
    assert read({"responses.parquet": file.getvalue()}).term == expected
    assert read({"responses.xlsx": workbook(Data=[frame.columns, *frame.rows()])}).term == expected
    pandas = pd.DataFrame(frame.to_dict(as_series=False)).astype(float)
    assert all(
        as_term(each) == expected for each in (frame, frame.lazy(), pandas, pandas.set_index("student"))
    )
    outcomes = pd.DataFrame({"student": [11, 12], "score": [70, 20]})
    term = forewarn.term_from_frames(frame, outcomes=outcomes, pass_mark=50)
    assert term.outcomes["passed"].to_list() == [True, False]
    with pytest.raises(InputError, match="responses, row 1: 3 is far above"):
        as_term(frame.with_columns(score=3))


def test_a_registrars_roster():
    rows = "Class list\n\nID;Matrikelnummer;Nachname;Vorname;E-Mail;Gruppe;Role;Gender"
    rows += "\n1;0041;Öz;Ann;a@x.org;B;Student;F"
    roster = read_roster("list.csv", f"{rows}\n2;0099;Ng;Bo;b@x.org;B;Teacher;M".encode("utf-8-sig"))
    assert roster.select("student", "name", "email", "section", "Gender").rows() == [
        ("0041", "Ann Öz", "a@x.org", "B", "F")
    ]
    with pytest.raises(InputError, match="row 3: student 1 is listed twice"):
        read_roster("list.csv", b"student,name\n1,Ann\n1,Bo")


@pytest.mark.parametrize(
    ("heading", "cells", "settings", "passed", "outcome"),
    [
        ("passed", ["TRUE", "0", ""], {}, [True, False, None], "exam"),
        ("Result", ["Pass", "FAIL", "W"], {}, [True, False, False], "exam"),
        ("Pass/Fail", ["P", "F", "W"], {"withdrawn": "unknown"}, [True, False, None], "exam"),
        ("Failed?", ["no", "Yes", "I"], {}, [True, False, None], "exam"),
        ("Grade", ["C", "C-", "A+"], {"pass_grade": "c"}, [True, False, True], "course"),
        ("Exam mark", ["50", "49,5", "abs"], {"pass_mark": 50}, [True, False, False], "exam"),
        ("score", ["50", "W", ""], {"pass_mark": 50, "outcome": "course"}, [True, False, None], "course"),
    ],
)
def test_outcomes_as_they_are_sent(heading, cells, settings, passed, outcome):
    rows = [["Student ID", heading], *zip("abc", cells, strict=True)]
    term = read({"responses.csv": ANSWERS, "outcomes.csv": rows}, **settings).term
    assert (term.outcomes["passed"].to_list(), term.settings.outcome) == (passed, outcome)
    assert any("unknown for 1 student" in note for note in term.notes) == (None in passed)


@pytest.mark.parametrize(
    ("rows", "key", "answer"),
    [("student,score\na,70", "pass_mark", 50), ("id,grade\na,B", "pass_grade", "C")],
)
def test_marks_and_letters_need_to_be_told_what_passes(rows, key, answer):
    reading = read({"responses.csv": ANSWERS, "outcomes.csv": rows})
    assert reading.term is None
    settings = reading.questions[0].apply({}, answer)
    assert settings == {key: answer}
    assert read({"responses.csv": ANSWERS, "outcomes.csv": rows}, **settings).outcomes.passed == 1


def test_ids_only_in_outcomes_or_placement_are_reported_and_not_enrolled():
    files = {
        "outcomes.csv": "student,passed\na,1\ny,0",
        "placement.csv": "student,Algebra,Note\na,7,ok\nz,5,ok",
    }
    term = read({"responses.csv": ANSWERS} | files).term
    assert (term.roster["student"].to_list(), term.placement.columns) == (list("abc"), ["student", "Algebra"])
    assert [note[-3] for note in term.notes if "no student has" in note] == ["y", "z"]


def test_settings_reach_a_table_of_answers():
    rows = f"{HEAD}\na,1,q,8\na,2,q,1"
    reading = read({"responses.csv": rows}, exclude=["Week 2"], quiz={"week 1": {"max_score": 10, "week": 3}})
    assert (totals(reading), reading.term.quizzes) == ({"a": 8}, (Quiz("Week 1", 3),))


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("passmark = 50", 'Did you mean "pass_mark"'),
        ("[quiz.a]\nweak = 2", 'Did you mean "week"'),
        ("[quiz.a]\npass_mark = 2", "Move that line to the top"),
        ("weeks = 0", "a whole number"),
        ("attempt = 'worst'", '"first" or "best" or "last"'),
        ("encoding = 'hex'", "an encoding such as"),
        ("quiz = 3", "must be a table"),
        pytest.param("exclude = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="deep lists"),
        pytest.param("a = " + "{a=" * 5000 + "1" + "}" * 5000, "nested too deeply", id="deep tables"),
        pytest.param("weeks = " + "9" * 5000, "too long a number", id="long number"),
        pytest.param("a." * 20_000 + "a = 1", "dots in one key", id="long key"),
        pytest.param('"a".' * 20_000 + "a = 1", "dots in one key", id="long quoted key"),
        pytest.param("# a\n" * 300_000, "past the limit", id="long file"),
        ("weeks = 3\nexam = “Final”", "line 2 .*typographic"),
    ],
)
def test_faults_in_the_settings(toml, message):
    with pytest.raises(InputError, match=message):
        read({"responses.csv": ANSWERS}, **parse_settings(toml.encode()))


def test_a_misspelt_quiz_in_the_settings_is_noted():
    term = read({"g.csv": gradebook(quizzes(1) | {"Midterm": None})}, quiz={"Midtrem": {"week": 3}}).term
    assert any('Did you mean "Midterm"' in note for note in term.notes)


def test_the_encoding_can_be_set():
    reading = read({"responses.csv": f"{HEAD}\nŁ,1,q,1".encode("cp1250")}, encoding="cp1250")
    assert (totals(reading), reading.files[0].encoding) == ({"Ł": 1}, "cp1250")


def test_input_past_the_limits_is_refused(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "student", 1
    book.save(sparse := io.BytesIO())
    with pytest.raises(InputError, match="cells from A1"):
        read({"roster.xlsx": sparse.getvalue()})
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", ANSWERS * 100)
    for limit, content in (
        ("MAX_UNPACKED_BYTES", packed.getvalue()),
        ("MAX_ROWS", ANSWERS),
        ("MAX_BYTES", ANSWERS),
    ):
        monkeypatch.setattr(limits, limit, 2)
        with pytest.raises(InputError, match="past the limit of 2"):
            read({"a.csv": content})


def test_a_lone_gradebook_has_its_settings_beside_it(tmp_path):
    (tmp_path / "2025.csv").write_bytes((HERE / "awkward/last-year/grades.csv").read_bytes())
    with pytest.raises(ForewarnError, match=r"forewarn check .*2025.csv --finished --save --answer 3=\.\.\."):
        forewarn.read_term(tmp_path / "2025.csv", finished=True)
    forewarn.check(tmp_path / "2025.csv", save=True, answers={3: 50})
    assert "pass_mark = 50" in (tmp_path / "2025.toml").read_text()
    assert forewarn.read_term(tmp_path / "2025.csv", finished=True).has_outcomes


def test_check_prints_its_account_saves_the_answers_and_changes_no_file(cli, tmp_path):
    folder = tmp_path / "term"
    (folder / "quizzes").mkdir(parents=True)
    (folder / "quizzes/Week 1.csv").write_bytes(sample("moodle-grades-v39").read_bytes())
    (folder / "quizzes/.DS_Store").write_bytes(b"\0")
    (folder / "roster.csv").write_text("student\n41001\n41099")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    said = cli("check", folder, "-o", tmp_path / "answers.csv").output
    for part in (
        "Moodle quiz Grades report, utf-8, week 1",
        '"ID number"',
        "41099",
        "9 students, 1 quiz, 2 absences",
    ):
        assert part in said
    saved = pl.read_csv(tmp_path / "answers.csv")
    assert (saved["score"].count(), saved["score"].null_count()) == (35, 1)
    assert before == {path: path.read_bytes() for path in folder.rglob("*.*")}


def test_a_folder_without_results_says_what_a_term_is(cli, tmp_path):
    assert "A term is a folder with responses.csv" in cli("check", tmp_path, ok=False).output


def test_the_manual_has_every_setting_and_its_example_is_valid():
    page = (HERE.parents[1] / "docs/reference/terms.md").read_text(encoding="utf-8")
    keys = [key.name for shape in (Config, QuizRule, FileRule) for key in fields(shape) if key.metadata]
    assert [key for key in keys if not re.search(rf"`\[?{key}\b", page)] == []
    assert Config.of(tomllib.loads(re.search("```toml(.*?)```", page, re.DOTALL)[1])).weeks == 14


def test_students_whom_the_roster_calls_withdrawn_have_left(tmp_path):
    roster = "Student ID,Status\na,Enrolled\nb,Withdrawn\nd,Dropped"
    term = read({"responses.csv": ANSWERS, "roster.csv": roster, "placement.csv": "student\na"}).term
    assert term.roster["left_week"].to_list() == [None, 1, None, 1]
    forewarn.write_term(term, tmp_path)
    assert forewarn.read_term(tmp_path) == term
