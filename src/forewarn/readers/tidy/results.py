"""A term's results from any file: what passes, which way marks run, and whether to believe them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from forewarn.matrix import absentees_without_result
from forewarn.readers.cells.marks import number
from forewarn.readers.findings import Log, OutcomeCounts
from forewarn.readers.notices import Notice
from forewarn.readers.tidy.outcomes import Outcomes
from forewarn.readers.tidy.scales import are_german_grades, are_grades, ask_which_way, lower_is_better
from forewarn.term import Outcome, Term

IMPLAUSIBLE_FAIL_RATE = 0.7
# Where more results than this go against the exam mark, something besides the exam decided them.
CONTRARY = 0.03
# Marks whose highest lies in this range are taken to be percentages if the pass mark is one.
PERCENTAGES = (80, 100)
_USUAL_MAXIMA = (1, 5, 10, 20, 25, 30, 40, 50, 60, 100, 120, 150, 200, 250, 300, 400, 500, 1000)


@dataclass(frozen=True, eq=False)
class Results:
    """`table` has `student, passed, score, withdrew`; `passed` is null where the pass mark decides.

    `name` is the heading of the marks, and `out_of` their maximum, NaN if no file gives it.
    """

    table: pl.DataFrame
    file: str
    name: str
    out_of: float
    outcome: Outcome
    pass_mark: float | None = None


def from_files(files: list[Outcomes], ids: list[str], log: Log) -> Results:
    """The results of some files as one. Where they differ about a student, one may be a resit."""
    first = next((file for file in files if file.name), files[0])
    scales = [first.out_of / file.out_of if file.out_of > 0 < first.out_of else 1 for file in files]
    table = pl.concat(
        file.rows.by_id(ids).with_columns(pl.col("score") * by)
        for file, by in zip(files, scales, strict=True)
    )
    if len(files) > 1:
        sat = pl.col("score").is_not_null() | pl.col("passed").fill_null(False)
        differing = table.filter(sat).unique().filter(pl.col("student").is_duplicated())["student"].n_unique()
        if differing and log.config.sitting is None:
            values = {"names": [file.rows.table.name for file in files], "number": differing}
            options = {which: {"sitting": which} for which in ("first", "last", "best")}
            log.ask(
                first.rows.table.name, Notice("which_sitting", values), options, "first", blocks="outcomes"
            )
        rank = {"best": [pl.col("passed"), pl.col("score")], "last": [pl.int_range(pl.len())]}
        order = [sat, pl.col("passed").is_not_null() & ~sat, *rank.get(log.config.sitting or "", [])]
        table = table.sort(order, descending=True, nulls_last=True, maintain_order=True)
        table = table.unique("student", keep="first")
    return Results(table, first.rows.table.name, first.name, first.out_of, first.outcome)


def settled(results: Results, log: Log, *, blocks: Literal["term", "outcomes"]) -> Results | None:
    """The results with their pass mark in points and higher marks better, or None without a pass mark."""
    table, config = results.table, log.config
    marks = table["score"].drop_nulls().to_numpy()
    needed = (table["passed"].is_null() & table["score"].is_not_null()).any()
    pass_mark = config.pass_mark
    if isinstance(pass_mark, str):
        out_of = config.exam_out_of or results.out_of
        if not out_of > 0:
            out_of = _ask_out_of(results, pass_mark, float(marks.max()), log) if needed else 100
        pass_mark = number(pass_mark[:-1]) * out_of / 100
    if pass_mark is None and needed:
        notice = Notice("pass_mark", {"name": results.name, "low": marks.min(), "high": marks.max()})
        midterm = {"it is a midterm": {"quiz": {results.name: {"kind": "midterm"}}}}
        could_be = blocks == "outcomes" and config.exam is None and "final" not in results.name.casefold()
        log.ask(
            results.file, notice, midterm if could_be else {}, None, typed=[("pass_mark",)], blocks=blocks
        )
        return None
    if are_german_grades(marks) and needed:
        ask_which_way(results.file, "The exam marks", "exam", log)
    if len(marks) and (
        lower_is_better("exam", log) or (not config.lower_is_better and runs_backwards(table))
    ):
        score, middle = pl.col("score"), pass_mark or (marks.min() + marks.max()) / 2
        table = table.with_columns(
            pl.col("passed").fill_null(pl.when(score <= 0).then(False)),
            score=pl.when(score > 0).then((2 * middle - score).round(9)),
        )
    outcome = config.outcome or ("course" if about_the_course(table, pass_mark) else results.outcome)
    return replace(results, table=table, pass_mark=pass_mark, outcome=outcome)


def _ask_out_of(results: Results, share: str, highest: float, log: Log) -> float:
    if PERCENTAGES[0] < highest <= PERCENTAGES[1]:
        return 100
    likely = next((usual for usual in _USUAL_MAXIMA if usual >= highest), int(np.ceil(highest)))
    notice = Notice("exam_out_of", {"share": share, "name": results.name, "high": highest})
    options = {str(likely): {"exam_out_of": likely}}
    log.ask(results.file, notice, options, str(likely), typed=[("exam_out_of",)], blocks="outcomes")
    return likely


def runs_backwards(outcomes: pl.DataFrame) -> bool:
    """Whether the marks are grades in which all who passed have a lower one than all who failed."""
    score, passed = pl.col("score"), pl.col("passed")
    lower = outcomes.select(score.filter(passed).max() < score.filter(~passed & (score > 0)).min()).item()
    return bool(lower) and are_grades(outcomes["score"].drop_nulls().to_numpy())


def about_the_course(outcomes: pl.DataFrame, pass_mark: float | None) -> bool:
    """Whether `passed` goes against the exam mark too often to be the exam's own result."""
    if pass_mark is None:
        return False
    contrary = outcomes.select(pl.col("passed") != (pl.col("score") >= pass_mark)).to_series().drop_nulls()
    return bool(contrary.sum() >= max(3, CONTRARY * len(contrary)))


def count_outcomes(term: Term, results: Results, log: Log) -> OutcomeCounts | None:
    """Count how the enrolled ended, and ask where that is hard to believe or leaves out the absentees."""
    if not term.has_outcomes:
        return None
    ended = term.outcomes.join(term.roster.select("student", "left_week"), on="student")
    ended = ended.join(results.table.select("student", "withdrew", given="passed"), on="student", how="left")
    failed, no_mark = ~pl.col("passed"), pl.col("score").is_null()
    left = pl.col("withdrew").fill_null(False) | (pl.col("left_week").is_not_null() & no_mark)
    away = failed & ~left & no_mark & ended["score"].is_not_null().any()
    known = ended.select(
        a=pl.col("passed").sum(), b=(failed & ~left & ~away).sum(), c=away.sum(), d=(failed & left).sum()
    ).row(0)
    counts = OutcomeCounts(term.settings.outcome, *(*known, term.roster.height - sum(known)))
    if counts.unknown:
        log.note("outcome_unknown", number=counts.unknown)
    if absentees := absentees_without_result(term):
        options = {"yes": {"no_result": "stayed away"}, "no": {"no_result": "unknown"}}
        if not log.has_asked("exam_blanks"):
            log.ask(
                results.file, Notice("no_result", {"number": absentees}), options, "yes", blocks="nothing"
            )
    by_mark = ended.filter(pl.col("given").is_null())["score"].drop_nulls().to_numpy()
    pass_mark, rate = term.settings.pass_mark, 1 - counts.passed / sum(known)
    if not len(by_mark) or pass_mark is None or log.has_asked("which_way"):
        return counts
    too_many = rate > IMPLAUSIBLE_FAIL_RATE and (sum(known) >= 10 or (sum(known) >= 5 and rate == 1))
    too_few = not counts.failed and sum(known) >= 10 and pass_mark < by_mark.max() / 10
    doubted = (too_many or too_few) and not log.config.fail_rate_checked
    if are_grades(by_mark) and not log.config.lower_is_better and (doubted or _run_against_quizzes(term)):
        ask_which_way(results.file, "The exam marks", "both" if too_many else "exam", log)
    elif doubted:
        values = {"rate": rate, "counts": counts, "pass_mark": pass_mark}
        notice = Notice("fail_rate", values | {"low": by_mark.min(), "high": by_mark.max()})
        log.ask(
            results.file, notice, {"it is right": {"fail_rate_checked": True}}, None, typed=[("pass_mark",)]
        )
    return counts


def _run_against_quizzes(term: Term) -> bool:
    """Whether those with better quiz marks have lower exam marks, beyond chance."""
    shares = term.answers.filter(pl.col("max_score") > 0).group_by("student")
    means = shares.agg(share=(pl.col("score") / pl.col("max_score")).mean()).cast({"student": pl.String})
    both = means.join(term.outcomes.filter(pl.col("score") > 0), on="student").drop_nulls("share")
    return both.height > 5 and bool(both.select(pl.corr("share", "score")).item() * both.height**0.5 < -2)
