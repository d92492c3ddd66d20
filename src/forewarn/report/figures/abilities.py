"""The paper's figures 1 to 7: answers, abilities and their trends."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch

from forewarn.arrays import FloatArray, IntArray
from forewarn.evaluation.paper import MARK_GROUPS, NO_MARK, Study, as_study, enrolled
from forewarn.readers import TermLike
from forewarn.report.figures.plots import ABILITY, plot_similar_trends
from forewarn.report.figures.style import (
    BORDERLINE,
    DASHES,
    FAILED,
    INK,
    MARKERS,
    MUTED,
    PASSED,
    SERIES,
    Chart,
    NothingToDraw,
    chart,
    count_axis,
    legend_below,
    week_axis,
)
from forewarn.risk.neighbours import NEIGHBOURS, THRESHOLD, nearest, trend_distance
from forewarn.words import count

# More rows, lines or dots than these only blur a figure, so a large class is shown by an even sample.
MOST_ROWS, MOST_LINES, MOST_DOTS = 120, 100, 1500
_WRONG = "#f6c98f"
_GROUP_LOOKS = {
    MARK_GROUPS[2]: (PASSED, "o"),
    "passed": (PASSED, "o"),
    MARK_GROUPS[1]: (BORDERLINE, "^"),
    MARK_GROUPS[0]: ("#8c2d04", "s"),
    "failed": (FAILED, "^"),
    NO_MARK: (INK, "x"),
}


def response_matrix(study: Study | TermLike) -> Chart:
    """Figure 1: who got which question right, with the ablest students at the top."""
    study = as_study(study)
    ability, weeks = study.trends.ability[:, -1], study.matrix.item_weeks
    scores = study.matrix.scores[np.isfinite(ability)]
    if not np.isfinite(scores).any():
        raise NothingToDraw("No student with a known outcome has any marks.")
    rows = _even_sample(-ability[np.isfinite(ability)], MOST_ROWS)
    shown = _shown(len(rows), len(scores))
    alt = (
        f"The marks of {shown} on {count(len(weeks), 'item')}. "
        f"Of all the marks in the work handed in, students won {np.nanmean(scores):.0%}."
    )
    partial = bool(((scores > 0) & (scores < 1)).any())
    shades = LinearSegmentedColormap.from_list("marks", [_WRONG, PASSED]).with_extremes(bad="white")
    keys = {"Full marks" if partial else "Right": 1.0, **({"Half marks": 0.5} if partial else {})}
    keys |= {"No marks" if partial else "Wrong": 0.0, "Absent or not asked": np.nan}
    with chart(alt, height=4.6) as (figure, axes):
        axes.imshow(scores[rows], cmap=shades, vmin=0, vmax=1, aspect="auto", interpolation="none")
        labels, starts, widths = np.unique(weeks, return_index=True, return_counts=True)
        every = int(np.ceil(len(labels) / 16))
        axes.set_xticks((starts + (widths - 1) / 2)[::every], labels[::every])
        axes.vlines(starts[1:] - 0.5, -0.5, len(rows) - 0.5, color="white", linewidth=1)
        axes.set(xlabel="Items, by week", ylabel=f"{shown.capitalize()}, ablest at the top", yticks=[])
        axes.grid(False)
        patches = [Patch(facecolor=shades(at), edgecolor=MUTED, label=key) for key, at in keys.items()]
        figure.legend(handles=patches, loc="outside lower center", ncols=4)
    return figure


def quiz_trends(study: Study | TermLike) -> Chart:
    """Figure 2: ability from each week's quiz alone (theta 0), which jumps about."""
    study = as_study(study)
    weeks, trends = study.trends.weeks, _while_enrolled(study, study.quiz_abilities)
    trends = trends[np.isfinite(trends).any(axis=1)]
    if not len(trends):
        raise NothingToDraw("Nobody was enrolled for a quiz, so there are no trends.")
    lines = _some_lines(trends)
    jumps, shown = np.abs(np.diff(trends, axis=1)), _shown(len(lines), len(trends))
    alt = f"Ability from each week's answers alone, for {shown}."
    if np.isfinite(jumps).any():
        alt += f" From one week to the next it moves by {np.nanmean(jumps):.2f} SD on average."
    with chart(alt) as (figure, axes):
        _draw_lines(axes, weeks, lines, "#a3adb8", shown)
        for look, (name, share) in enumerate({"strong": 0.9, "middling": 0.5, "weak": 0.1}.items()):
            line, style = lines[int(share * len(lines))], DASHES[look] + MARKERS[look]
            axes.plot(weeks, line, style, color=SERIES[look], markersize=4, label=f"A {name} student")
        legend_below(figure, 2)
    return figure


def ability_histograms(study: Study | TermLike) -> Chart:
    """Figure 3: ability from all the quizzes by outcome, with the decision tree's cut."""
    study = as_study(study)
    rated = study.students.drop_nulls("ability")
    edges = np.histogram_bin_edges(rated["ability"], bins=int(np.clip(np.sqrt(rated.height), 8, 40)))
    means = [
        f"{mean:.2f} for the {students:,} who {outcome}"
        for outcome, students, mean, _ in study.ability_by_outcome.iter_rows()
    ]
    with chart(f"Histograms of ability by outcome. The mean is {' and '.join(means)}.") as (figure, axes):
        for passed, name, look in (
            (True, "Passed", {"facecolor": (PASSED, 0.35), "edgecolor": PASSED}),
            (False, "Failed", {"facecolor": "none", "edgecolor": FAILED, "hatch": "////"}),
        ):
            ability = rated.filter(passed=passed)["ability"].to_numpy()
            heights, label = np.histogram(ability, edges)[0], f"{name} ({len(ability):,})"
            axes.stairs(heights, edges, fill=True, label=label, linewidth=1.3, **look)
        for cut in study.confusion.filter(rule="ability cut")["threshold"]:
            axes.axvline(cut, color=INK, linestyle="--", linewidth=1.2, label=f"Ability cut ({cut:.2f})")
        axes.set(xlabel=ABILITY, ylabel="Students")
        count_axis(axes)
        legend_below(figure)
    return figure


def placement_scatter(study: Study | TermLike, test: str | None = None) -> Chart:
    """Figure 4: a placement test (by default the first) against ability, in bands of exam marks."""
    study = as_study(study)
    tests = study.placement["test"].unique(maintain_order=True).to_list()
    if not tests:
        raise NothingToDraw("This term has no placement scores.\nAdd placement.csv to it to see this figure.")
    if test is not None and test not in tests:
        raise NothingToDraw(f"This term has no placement test called {test}.\nIt has: {', '.join(tests)}.")
    test = test or tests[0]
    marks = study.placement.filter(test=test)
    dots = marks[_even_sample(marks["ability"].to_numpy(), MOST_DOTS)]
    means = study.placement_groups.filter(test=test).select("group", "mean_placement_score").iter_rows()
    alt = (
        f"Placement score ({test}) against ability, for {_shown(dots.height, marks.height)}. "
        f"Mean score by result: {'; '.join(f'{group}: {mean:.1f}' for group, mean in means)}."
    )
    with chart(alt, height=4.6) as (figure, axes):
        size = 6 if dots.height < 200 else 3.5
        for group, (colour, marker) in _GROUP_LOOKS.items():
            if members := marks.filter(group=group).height:
                name = f"Exam mark {group}" if group in MARK_GROUPS else group.capitalize()
                points = dots.filter(group=group).select("ability", "placement_score").to_numpy().T
                alpha = 0.45 if colour == PASSED and dots.height >= 200 else 0.85
                axes.plot(*points, marker, color=colour, ms=size, alpha=alpha, label=f"{name} ({members:,})")
        axes.set(xlabel=ABILITY, ylabel=f"Placement score: {test[:30]}")
        if dots.height < marks.height:
            axes.set_title(f"{_shown(dots.height, marks.height)}, spread evenly by ability")
        legend_below(figure, 2)
    return figure


def passed_trends(study: Study | TermLike) -> Chart:
    """Figure 5: cumulative ability (theta 1) of those who passed."""
    return _cumulative_chart(as_study(study), failed=False)


def failed_trends(study: Study | TermLike) -> Chart:
    """Figure 6: cumulative ability (theta 1) of those who failed, on the same scale."""
    return _cumulative_chart(as_study(study), failed=True)


def similar_trends(
    study: Study | TermLike, student: str | int | None = None, week: int | None = None
) -> Chart:
    """Figure 7: one student and their ten nearest classmates.

    By default this is mid-term, and a student on the edge of being flagged.
    """
    study = as_study(study)
    middle = study.weeks[len(study.weeks) // 2]
    week = middle if week is None else max(study.term.resolve_week(week), int(study.trends.weeks[0]))
    trends = study.trends.until(week)
    there = enrolled(study.matrix, week) & ~np.isnan(trends.ability[:, -1])
    ids, ability, failed = study.students["student"].filter(there), trends.ability[there], study.failed[there]
    if len(ids) < 2:
        raise NothingToDraw(f"Fewer than two students had marks by week {week}.\nChoose a later week.")
    if student is None:
        edge = study.predictions.filter(pl.col("student").is_in(ids.implode()), week=middle)
        student = [*edge.sort((pl.col("p") - THRESHOLD).abs(), "student").head(1)["student"], ids[0]][0]
    row = ids.index_of(str(student))
    if row is None:
        raise NothingToDraw(f"{student} has no trend and outcome in week {week}.\nCheck the id and the week.")
    others = np.delete(np.arange(len(ids)), row)
    near = others[nearest(ability[[row]], ability[others], NEIGHBOURS)[0]]
    distance = trend_distance(ability[row], ability[near])
    alt = (
        f"One student's ability trend to week {week}, among the {count(len(near), 'nearest classmate')}, "
        f"of whom {failed[near].sum()} failed. They lie {distance[0]:.2f} to {distance[-1]:.2f} SD away. "
        f"This student {'failed' if failed[row] else 'passed'}."
    )
    usual = np.quantile(ability, [0.25, 0.75], axis=0)
    return plot_similar_trends(trends.weeks, ability[row], ability[near], failed[near], alt, usual=usual)


def _cumulative_chart(study: Study, *, failed: bool) -> Chart:
    outcome, weeks = "failed" if failed else "passed", study.trends.weeks
    everyone = _while_enrolled(
        study, np.where(np.isnan(study.trends.ability_se), np.nan, study.trends.ability)
    )
    trends = everyone[(study.failed == failed) & np.isfinite(everyone).any(axis=1)]
    if not len(trends):
        raise NothingToDraw(f"Nobody who took part in the quizzes {outcome}, so there are no such trends.")
    mean = pl.DataFrame(trends, orient="row").fill_nan(None).mean().to_numpy()[0]
    lines, ends = _some_lines(trends), mean[np.isfinite(mean)][[0, -1]]
    shown = f"{_shown(len(lines), len(trends))} who {outcome}"
    alt = f"Cumulative ability of {shown}. The mean goes from {ends[0]:z.2f} to {ends[1]:z.2f}."
    with chart(alt) as (figure, axes):
        _draw_lines(axes, weeks, lines, FAILED if failed else PASSED, shown)
        axes.plot(
            weeks, mean, "-o", color=INK, linewidth=2.2, markersize=4, label=f"Mean of all who {outcome}"
        )
        low, high = np.nanquantile(everyone, [0.001, 0.999])
        axes.set_ylim(low - 0.3, high + 0.3)
        legend_below(figure)
    return figure


def _while_enrolled(study: Study, ability: FloatArray) -> FloatArray:
    there = np.column_stack([enrolled(study.matrix, int(week)) for week in study.trends.weeks])
    return np.where(there, ability, np.nan)


def _some_lines(trends: FloatArray) -> FloatArray:
    """An even sample of the trends, weakest first."""
    return trends[_even_sample(np.nanmean(trends, axis=1), MOST_LINES)]


def _draw_lines(axes: Axes, weeks: IntArray, lines: FloatArray, colour: str, label: str) -> None:
    alpha = 0.35 if len(lines) > 30 else 0.7
    if len(weeks) == 1:
        axes.plot(weeks.repeat(len(lines)), lines[:, 0], "_", ms=30, color=colour, alpha=alpha, label=label)
    else:
        segments = [np.column_stack([weeks, line]) for line in lines]
        axes.add_collection(LineCollection(segments, color=colour, alpha=alpha, linewidth=0.8, label=label))
    axes.set_ylabel(ABILITY)
    week_axis(axes)


def _even_sample(key: FloatArray, most: int) -> IntArray:
    """Up to `most` rows in order of the key, one from the middle of each equal slice."""
    size = min(most, len(key))
    return key.argsort(kind="stable")[((np.arange(size) + 0.5) * len(key) / size).astype(np.int64)]


def _shown(shown: int, students: int) -> str:
    return ("" if shown == students else f"{shown:,} of ") + count(students, "student")
