import shutil
import subprocess
import sys

import polars as pl
import pytest

import forewarn


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("terms")
    forewarn.write_term(forewarn.simulate_term(120, seed=1), folder / "last")
    forewarn.write_term(forewarn.simulate_term(90, seed=2).until(5), folder / "now")
    return folder / "now", folder / "last"


def test_help_loads_no_numerical_library():
    code = "import sys, forewarn.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "click" in loaded
    assert not {"numpy", "polars", "scipy", "matplotlib", "django"} & set(loaded)


def test_every_public_name_exists():
    assert all(getattr(forewarn, name) is not None for name in forewarn.__all__)


def test_the_command_saves_what_the_library_returns(cli, terms, tmp_path):
    now, last = terms
    result = cli("forecast", now, "--past", last, "--top", 9, "-o", tmp_path / "list.parquet")
    assert pl.read_parquet(tmp_path / "list.parquet").equals(forewarn.forecast(now, [last], top=9).table)
    assert result.stdout == ""
    assert "now at week 5: 5 quizzes" in result.stderr
    assert "last at week 5: 5 quizzes" in result.stderr


def test_a_person_sees_the_flagged_students_and_what_the_list_holds(cli, terms):
    shown = cli("forecast", terms[0], "--top", 3).stdout
    flagged = forewarn.forecast(terms[0], top=3).table.filter("flagged")["student"]
    assert [line.split()[0] for line in shown.splitlines() if line.startswith("S")] == flagged.to_list()
    assert "Of these 3, about" in shown


@pytest.mark.parametrize("name", ["roster.csv", "outcomes.xlsx", "quizzes/list.csv"])
def test_output_never_lands_among_a_terms_own_files(cli, terms, name):
    before = {path: path.read_bytes() for path in terms[0].rglob("*")}
    assert "never overwritten" in cli("forecast", terms[0], "-o", terms[0] / name, ok=False).stderr
    assert {path: path.read_bytes() for path in terms[0].rglob("*")} == before


def test_output_never_replaces_a_file_that_a_term_links_to(cli, terms, tmp_path):
    term, roster = shutil.copytree(terms[0], tmp_path / "term"), tmp_path / "registrar.csv"
    (term / "roster.csv").rename(roster)
    (term / "roster.csv").symlink_to(roster)
    before = roster.read_bytes()
    for name in (roster, term / "roster.csv"):
        cli("forecast", term, "-o", name, ok=False)
    assert roster.read_bytes() == before
    for _ in range(2):
        cli("forecast", term, "-o", term / "list.csv")


def test_output_is_not_left_where_it_would_be_taken_for_the_gradebook(cli, tmp_path):
    (tmp_path / "grades.csv").write_text("Student ID,Quiz 1,Quiz 2\n1,4,5\n2,3,1\n3,5,4\n")
    for name in ("grades.csv", "list.csv"):
        assert "never overwritten" in cli("forecast", tmp_path, "-o", tmp_path / name, ok=False).stderr
    cli("forecast", tmp_path / "grades.csv", "-o", tmp_path / "grades.csv", ok=False)
    cli("forecast", tmp_path / "grades.csv", "-o", tmp_path / "list.csv")


def test_a_path_that_cannot_be_written_gets_a_message(cli, terms, tmp_path):
    (tmp_path / "file").touch()
    assert "Check the path" in cli("forecast", terms[0], "-o", tmp_path / "file/list.csv", ok=False).stderr


def test_the_demo_never_touches_existing_files(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "forewarn-demo").mkdir()
    (tmp_path / "forewarn-demo/mine.txt").write_text("mine")
    assert "already holds files" in cli("demo", "forewarn-demo", ok=False).stderr
    result = cli("demo")
    assert "forewarn backtest forewarn-demo-2/last-year" in result.stdout
    assert "Student 0" in (tmp_path / "forewarn-demo-2/report.html").read_text(encoding="utf-8")
    assert "simulated" in result.stderr
    assert [path.name for path in (tmp_path / "forewarn-demo").iterdir()] == ["mine.txt"]
    assert forewarn.read_term("forewarn-demo-2/this-year").resolve_week() == 7


def test_the_main_job_runs_on_real_terms(cli, shared, tmp_path):
    now, last = shared / "oulad/DDD-2014J-exam", shared / "oulad/DDD-2014B-exam"
    cli("forecast", now, "--past", last, "--week", 3, "--method", "neighbours", "-o", tmp_path / "list.csv")
    table = pl.read_csv(tmp_path / "list.csv").join(pl.read_csv(now / "outcomes.csv"), on="student")
    assert table.height == 950
    assert table.filter("flagged")["passed"].mean() < table["passed"].mean() - 0.2
