import polars as pl
import pytest

from forewarn import read_term, write_term
from forewarn.matrix import absentees_without_result


def folder(tmp_path, **files):
    for name, lines in files.items():
        (tmp_path / (name + (".toml" if name == "term" else ".csv"))).write_text("\n".join(lines))
    return tmp_path


def test_versions_and_the_parts_of_names_are_kept_and_written_back(tmp_path):
    rows = [f"s{n},Given{n},Family{n},{'7,' if n % 2 else ',4'}" for n in range(20)]
    heading = "Student ID,First name,Last name,Quiz 1 Section A /10,Quiz 1 Section B /10"
    term = read_term(folder(tmp_path, grades=[heading, *rows]))
    assert set(term.answers.select("score", "version").rows()) == {
        (7, "Quiz 1 Section A"),
        (4, "Quiz 1 Section B"),
    }
    assert term.roster.select("name", "first_name", "last_name").row(0) == (
        "Given0 Family0",
        "Given0",
        "Family0",
    )
    write_term(term, tmp_path / "copy")
    assert read_term(tmp_path / "copy") == term


@pytest.mark.parametrize(
    ("setting", "late_marks", "failures", "in_doubt"),
    [
        ("", ",", 0, 3),
        ("", "0,0", 0, 3),
        ("", "5,5", 0, 0),
        ('no_result = "unknown"', ",", 0, 0),
        ('no_result = "stayed away"', ",", 3, 0),
    ],
)
def test_students_with_no_result_are_what_the_settings_say(tmp_path, setting, late_marks, failures, in_doubt):
    rows = [f"s{n},6,7,{late_marks if n < 3 else '8,6'}" for n in range(20)]
    term = read_term(
        folder(
            tmp_path,
            grades=["Student ID," + ",".join(f"Quiz {n} /10" for n in range(1, 5)), *rows],
            outcomes=["student,passed", *(f"s{n},1" for n in range(3, 20))],
            term=[setting],
        )
    )
    assert term.outcomes.filter(~pl.col("passed")).height == failures
    assert absentees_without_result(term) == in_doubt
    write_term(term, tmp_path / "copy")
    assert read_term(tmp_path / "copy") == term
