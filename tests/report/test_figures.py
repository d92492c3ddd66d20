import io
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

from forewarn import ForewarnError, figures, simulate_term, study, write_study, write_term
from forewarn.report.figures.style import figure_bytes, svg
from forewarn.report.study_page import FIGURES

ODD_NAME = r"$\x$ <b>数学</b>"


@pytest.fixture(scope="module")
def found():
    term = simulate_term(90, seed=2, weeks=6)
    return study(
        replace(term, name="<i>term</i>", placement=term.placement.rename({"fundamental": ODD_NAME}))
    )


@pytest.fixture(scope="module")
def page(found, tmp_path_factory):
    return write_study(found, tmp_path_factory.mktemp("study"))


def test_there_are_eleven_figures_with_a_text_alternative_and_no_global_state(found):
    settings = dict.copy(mpl.rcParams)
    drawn = [draw(found) for draw in FIGURES]
    assert len({figure.alt for figure in drawn}) == 11
    assert all(isinstance(figure, Figure) and figure.canvas.manager is None for figure in drawn)
    assert ElementTree.fromstring(drawn[0]._repr_svg_()).get("aria-label") == drawn[0].alt
    assert dict.copy(mpl.rcParams) == settings


def test_a_users_label_stays_text_when_they_save_the_figure(found):
    file = io.BytesIO()
    figures.placement_scatter(found).savefig(file, format="svg")
    assert f"Placement score: {ODD_NAME}" in ElementTree.fromstring(file.getvalue()).itertext()


def test_the_figures_draw_the_tables(found):
    bars = [bar.get_height() for bar in figures.predicted_failures(found).axes[0].patches]
    votes = found.confusion.filter(rule="neighbours")
    assert bars == [*votes["caught"], *votes["false_alarms"]]
    histograms = figures.ability_histograms(found).axes[0].patches
    assert [patch.get_data().values.sum() for patch in histograms] == found.ability_by_outcome[
        "students"
    ].to_list()
    curve = found.curves.filter(week=found.weeks[0]).select("false_alarm_rate", "recall").to_numpy()
    assert np.array_equal(figures.roc(found).axes[0].lines[0].get_xydata()[:-1], curve)
    assert figures.response_matrix(found).axes[0].images[0].get_array().shape == (90, 30)


def test_similar_trends_show_the_vote_that_the_student_got(found):
    student, _, p, _ = found.predictions.filter(week=5).sort("p").row(-1)
    assert f"of whom {round(10 * p)} failed" in figures.similar_trends(found, student, week=5).alt
    with pytest.raises(figures.NothingToDraw, match="Check the id"):
        figures.similar_trends(found, "nobody")


@pytest.mark.parametrize(("extension", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_each_format_is_written_the_same_every_time(found, extension, start):
    first, second = (figure_bytes(figures.roc(found), extension) for _ in range(2))
    assert first.startswith(start)
    assert first == second


def test_a_large_class_gives_small_figures():
    large = study(simulate_term(20_000, weeks=4))
    for draw in (figures.response_matrix, figures.placement_scatter, figures.passed_trends):
        assert len(svg(draw(large))) < 300_000


def test_the_page_is_self_contained_and_keeps_names_as_text(page, browser):
    tab, events = browser.new_page(viewport={"width": 380, "height": 800}), []
    tab.on("console", lambda message: events.append(message.text))
    tab.on("request", lambda request: request.url.startswith("data:") or events.append(request.url))
    tab.goto(page.as_uri())
    assert events == [page.as_uri()]
    assert tab.locator("figure > svg[role=img][aria-label]").count() == 11
    assert tab.locator("h1").inner_text() == "Study of <i>term</i>"
    assert tab.locator("b").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 380
    assert len(list(page.parent.glob("figure-*.svg"))) == 11


def test_a_second_format_joins_the_first(found, page):
    write_study(found, page.parent, "png")
    assert [len(list(page.parent.glob(f"figure-*.{kind}"))) for kind in ("svg", "png")] == [11, 11]


def test_no_file_of_the_users_is_overwritten(found, page):
    (page.parent / "curves.csv").write_text("mine")
    before = {path: path.read_bytes() for path in page.parent.iterdir()}
    with pytest.raises(ForewarnError, match=r"already holds curves\.csv"):
        write_study(found, page.parent)
    assert before == {path: path.read_bytes() for path in page.parent.iterdir()}


def test_a_rerun_replaces_the_study_and_explains_what_it_cannot_draw(cli, tmp_path):
    term, output = simulate_term(30, seed=1, weeks=2), tmp_path / "study"
    passed = term.outcomes.select("student", passed=True, score=pl.lit(None, pl.Float64))
    write_term(term, tmp_path / "full")
    write_term(replace(term, outcomes=passed, placement=term.placement.clear()), tmp_path / "bare")
    assert "failed the final exam" in cli("study", tmp_path / "full", "-o", output, "--format", "pdf").stdout
    (output / "notes.txt").write_text("mine")
    cli("study", tmp_path / "bare", "-o", output)
    assert sorted(int(path.name[7:9]) for path in output.glob("figure-*")) == [1, 2, 3, 5, 7, 8, 11]
    assert (output / "study.html").read_text("utf-8").count("Not drawn.") == 4
    assert (output / "notes.txt").read_text() == "mine"
    assert "never overwritten" in cli("study", tmp_path / "full", "-o", tmp_path / "full", ok=False).stderr
