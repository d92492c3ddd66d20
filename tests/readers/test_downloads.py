"""Several downloads of one class: which is the newer is known or asked, and it replaces the older whole."""

import shutil

import pytest

import forewarn
from tests.readers.making import (
    asked,
    attempt,
    codes,
    gradebook,
    mark,
    moodle,
    quizzes,
    read,
    report,
    text,
    totals,
    weeks,
)


def sheet(count, students=range(1, 21), section="A", **changes):
    columns = {name: lambda s, n=n: mark(s, n) for n, name in enumerate(quizzes(count))}
    return gradebook({"Section": lambda s: section} | columns | changes, students)


def canvas(titles):
    rows = [["Student", "ID", "SIS User ID", "Section", *(f"{title} ({n})" for n, title in titles.items())]]
    return rows + [[f"N {s}", s, f"s{s}", "A", *(mark(s, n) for n in titles)] for s in range(1, 21)]


NEWER = {
    "a further quiz": sheet(4),
    "one mark fewer": sheet(3, **{"Quiz 3": lambda s: "" if s == 1 else mark(s, 2)}),
    "a regraded quiz": sheet(3, **{"Quiz 1": lambda s: 11 - mark(s, 0)}),
    "a removed student": sheet(3, range(2, 21)),
    "a moved class": sheet(3, section="B"),
    "a removed quiz": sheet(2),
    "a renamed quiz": [[cell.replace("2", "2: Sets") for cell in sheet(3)[0]], *sheet(3)[1:]],
}


@pytest.mark.parametrize("change", NEWER)
@pytest.mark.parametrize("known_by", ["upload", "stamp"])
def test_a_newer_gradebook_replaces_the_older_whole(change, known_by):
    new, old = (
        ("a.csv", "b.csv") if known_by == "upload" else ("a 2026-10-19T0900.csv", "b 2026-10-12T0900.csv")
    )
    arrived = {f"quizzes/{new}": 2, f"quizzes/{old}": 1} if known_by == "upload" else {}
    reading = asked({new: NEWER[change], old: sheet(3)}, arrived=arrived)
    assert reading.term == asked({new: NEWER[change]}).term
    assert [file.replaced_by for file in reading.files] == [None, f"quizzes/{new}"]


@pytest.mark.parametrize("change", NEWER)
def test_the_marks_never_say_which_file_is_newer(change):
    files = {"a.csv": NEWER[change], "b.csv": sheet(3)}
    (question,) = asked(files, arrived={}).questions
    assert question.notice.code == "which_newer"
    for name, rows in files.items():
        told = asked(files, arrived={}, **question.apply({}, f"quizzes/{name}"))
        assert told.term == asked({name: rows}).term


def test_an_older_stamp_in_a_later_upload_is_asked_about():
    files = {"g 2026-10-19T0900.csv": sheet(4), "g 2026-10-12T0900.csv": sheet(3)}
    (question,) = asked(files, arrived={f"quizzes/{name}": at for at, name in enumerate(files)}).questions
    assert question.default == "quizzes/g 2026-10-12T0900.csv"


def test_a_file_that_was_called_older_is_asked_about_again_once_overwritten(tmp_path):
    for name, count in (("a.csv", 2), ("b.csv", 3)):
        (tmp_path / name).write_text(text(sheet(count)))
    assert len(forewarn.check(tmp_path, save=True).term.held) == 3
    (tmp_path / "a.csv").write_text(text(sheet(4)))
    assert codes(forewarn.check(tmp_path)) == ["which_newer"]
    assert len(forewarn.check(tmp_path, save=True).term.held) == 4


def test_a_platforms_ids_follow_renamed_and_renumbered_work():
    first = asked({"g.csv": canvas({11: "Quiz 1", 12: "Quiz 2", 20: "Essay"})})
    later = asked(
        {"g.csv": canvas({11: "Quiz 1", 12: "Warm-up", 13: "Quiz 2", 20: "Long essay"})}, **first.plan
    )
    assert [question.notice.values["names"] for question in later.questions] in ([], [["Quiz 2"]])
    assert {name: weeks(later)[name] for name in ("Warm-up", "Long essay")} == {"Warm-up": 2, "Long essay": 2}
    assert len(later.proposed.quizzes) == 4


def test_each_sections_file_replaces_only_its_own():
    files = {
        "a1.csv": sheet(2, range(1, 11)),
        "b1.csv": sheet(2, range(11, 21)),
        "a2.csv": sheet(3, range(1, 11)),
        "b2.csv": sheet(3, range(11, 21)),
    }
    assert asked(files).term == asked({"g.csv": sheet(3)}).term


@pytest.mark.parametrize(
    ("other", "code"),
    [(sheet(12, range(50, 90)), "another_class"), (sheet(4, range(1, 6)), "same_gradebook")],
)
def test_a_file_that_would_swap_or_shrink_the_class_is_asked_about(other, code):
    reading = asked({"now.csv": sheet(3), "other.csv": other})
    assert (
        codes(reading)[0],
        {f"s{s}" for s in range(1, 21)} <= set(reading.proposed.roster["student"]),
    ) == (code, True)


def test_a_download_that_lacks_a_whole_section_deletes_nobody():
    def sections(count, size):
        return sheet(count, range(size), Section=lambda s: s // 5)

    reading = asked({"g 2026-10-01.csv": sections(3, 80), "g 2026-10-08.csv": sections(4, 75)}, arrived={})
    assert (codes(reading)[0], reading.proposed.roster.height) == ("same_gradebook", 80)


def test_an_answer_that_two_gradebooks_both_count_holds_for_their_next_downloads():
    def labs(count):
        return gradebook({name: lambda s, n=n: 20 + s + n for n, name in enumerate(quizzes(count, "Week"))})

    files = {"labs.csv": labs(2), "tests.csv": gradebook(quizzes(2, "Week"))}
    first = asked(files)
    later = asked(files | {"labs 2.csv": labs(3), "tests 2.csv": gradebook(quizzes(3, "Week"))}, **first.plan)
    assert (codes(first), later.questions, len(later.term.held)) == (["same_gradebook"], (), 6)


def test_a_regraded_report_is_asked_about_where_nothing_dates_it():
    regraded = moodle([attempt(1, 0, [2, 2, 2]), *report(0, range(2, 21))[1:]])
    files = {"Quiz 1.csv": regraded, "Quiz 1 (1).csv": report(0)}
    (question,) = asked(files, arrived={}).questions
    assert totals(asked(files, arrived={}, **question.apply({}, "quizzes/Quiz 1.csv")))["00001"] == 6


def test_a_column_with_a_reports_marks_under_another_name_is_asked_about():
    marks = totals(read({"Limits.csv": report(0)}))
    files = {"Limits.csv": report(0), "g.csv": [["ID number", "First check"], *marks.items()]}
    (question,) = asked(files).questions
    assert (question.notice.code, len(read(files).term.held)) == ("same_work", 1)
    assert len(read(files, **question.apply({}, "no")).term.held) == 2


def test_a_zipped_term_reads_as_its_folder(tmp_path):
    folder = tmp_path / "term"
    (folder / "quizzes/Week 2").mkdir(parents=True)
    (folder / "quizzes/Week 1.csv").write_text(text(report(0)))
    (folder / "quizzes/Week 2/export.csv").write_text(text(report(7)))
    (folder / "old grades.csv").write_text(text(sheet(9)))
    (folder / "Term.toml").write_text("weeks = 9")
    packed = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "term")
    assert forewarn.read_term(packed) == forewarn.read_term(folder)
    assert (len(forewarn.read_term(packed).held), forewarn.read_term(packed).settings.weeks) == (2, 9)
