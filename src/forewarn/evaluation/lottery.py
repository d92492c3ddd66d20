"""Whether the offer of a place helped, from the lotteries of one or more terms."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import polars as pl

from forewarn.errors import ForewarnError
from forewarn.evaluation.effects import Effect, estimate
from forewarn.readers import as_term
from forewarn.term import Term
from forewarn.words import count, listing, points

MARK, FAIL_RATE = "exam mark", "fail rate"
# Exams whose top marks differ by more than this factor are taken to be on different scales.
OTHER_SCALE = 1.5
# Terms in which this share of the drawn have the same lot and result are one term, but for corrections.
SAME_TERM = 0.8
_COLUMNS = pl.Schema(
    {
        "measure": pl.String,
        **dict.fromkeys(["effect", "low", "high"], pl.Float64),
        **dict.fromkeys(["offered", "not_offered"], pl.Int64),
        "verdict": pl.String,
    }
)


@dataclass(frozen=True, eq=False)
class Impact:
    """`table` has a row for each measure, with its `verdict` in plain words. `notes` say who was compared."""

    table: pl.DataFrame
    notes: tuple[str, ...]


def impact(terms: Term | str | os.PathLike[str] | Iterable[Term | str | os.PathLike[str]]) -> Impact:
    """Compare those whom the terms' lotteries offered a place with those not, whatever happened afterwards.

    The effect is offered less not offered: in marks for "exam mark", and as a share for "fail rate".
    """
    given = [terms] if isinstance(terms, Term | str | os.PathLike) else terms
    read = [as_term(term, finished=True) for term in given]
    usable, notes = _usable(read)
    scales = _scales(usable)
    drawn = pl.concat(
        _drawn(term).with_columns(pl.col("score") * scale, term=place)
        for place, (term, scale) in enumerate(zip(usable, scales, strict=True))
    )
    names = listing([term.name for term in usable])
    notes.insert(0, f"Lots were drawn among {count(drawn.height, 'student')} in {names}.")
    if any(term.settings.simulated for term in usable):
        notes.append("This includes simulated data.")
    if set(scales) != {1}:
        notes.append("The exams have different scales, so marks are put on that of the last term with marks.")
    rows = [_row(FAIL_RATE, *_fail_rate(drawn))]
    if any(term.outcomes["score"].count() for term in usable):
        rows.insert(0, _row(MARK, *_mark(drawn)))
    else:
        rows.insert(0, _row(MARK, None, "The results have no marks to compare."))
    return Impact(pl.DataFrame(rows, _COLUMNS), tuple(notes))


def _usable(terms: Sequence[Term]) -> tuple[list[Term], list[str]]:
    """The terms that have both a lottery and results, and why each of the others is left out."""
    usable: list[Term] = []
    results: list[set[object]] = []
    notes = []
    for term in terms:
        if term.lottery.is_empty():
            notes.append(f"{term.name} has no lottery, and is left out.")
        elif not term.has_outcomes:
            notes.append(f"{term.name} has no exam results yet, and is left out.")
        elif 2 * _strangers(term) > term.lottery.height:
            notes.append(f"{term.name} has a lottery whose ids are mostly not its own, and is left out.")
        elif _repeats(ours := _results(term), results):
            notes.append(f"{term.name} repeats another term, and is left out.")
        else:
            usable.append(term)
            results.append(ours)
    if not usable:
        causes = [note.replace(", and is left out", "") for note in notes] or ["No term was given."]
        raise ForewarnError(f"{' '.join(causes)}\nGive a term that has lottery.csv and exam results.")
    return usable, notes


def _results(term: Term) -> set[object]:
    return set(_drawn(term).select("student", "week", "risk", "offered", "score", "failed").rows())


def _repeats(ours: set[object], others: Iterable[set[object]]) -> bool:
    """Whether another term has this lottery and nearly the same results, as two downloads of one term do."""
    return any(len(ours & theirs) >= SAME_TERM * max(len(ours), len(theirs)) for theirs in others)


def _strangers(term: Term) -> int:
    """How many were drawn who are neither in the class nor in the results. A few may have left it."""
    return len(set(term.lottery["student"]) - {*term.roster["student"], *term.outcomes["student"]})


def _scales(terms: Sequence[Term]) -> list[float]:
    """What each term's marks are multiplied by: 1, or on another scale the ratio of the classes' SDs."""
    marks = [term.outcomes["score"].drop_nulls().to_numpy() for term in terms]
    varied = [each if len(set(each)) > 1 and each.max() > 0 else None for each in marks]
    last = next((each for each in reversed(varied) if each is not None), None)
    return [
        1
        if each is None or last is None or 1 / OTHER_SCALE <= each.max() / last.max() <= OTHER_SCALE
        else float(last.std() / each.std())
        for each in varied
    ]


def _drawn(term: Term) -> pl.DataFrame:
    """The lottery with its results. Having no result is a fail, unless the term says that it is unknown."""
    away = pl.col("score").is_null() & (term.settings.no_result != "unknown")
    return term.lottery.join(term.outcomes, on="student", how="left").with_columns(
        failed=(~pl.col("passed")).fill_null(pl.when(away).then(True))
    )


def _compare(drawn: pl.DataFrame, result: pl.Expr, *, is_share: bool = False) -> Effect | None:
    columns = drawn.select(
        result.cast(pl.Float64), "offered", "risk", draw=pl.struct("term", "week").rank("dense")
    )
    return estimate(*(column.to_numpy() for column in columns), is_share=is_share)


def _mark(drawn: pl.DataFrame) -> tuple[Effect | None, str]:
    """Marks exist only for those who sat, so a finding must keep its sign with 0 for everyone else."""
    found = _compare(drawn, pl.col("score"))
    if found is None or not drawn["score"].has_nulls():
        return found, _words(found, "marks")
    everyone = _compare(drawn, pl.col("score").fill_null(0))
    assert everyone
    return found, (
        f"{_words(found, 'marks', is_firm=found.effect * everyone.effect > 0)} This leaves out those with no "
        "mark, and is biased if the offer changed who stayed away from the exam. With 0 marks for them, the "
        f"difference is {everyone.effect:+.1f} ({everyone.low:+.1f} to {everyone.high:+.1f})."
    )


def _fail_rate(drawn: pl.DataFrame) -> tuple[Effect | None, str]:
    found = _compare(drawn, pl.col("failed"), is_share=True)
    words = _words(found, "fail rate")
    if found and drawn["failed"].has_nulls():
        best, worst = (
            _compare(drawn, pl.col("failed").fill_null(guess), is_share=True) or found
            for guess in (~pl.col("offered"), pl.col("offered"))
        )
        return found, (
            f"{_words(found, 'fail rate', is_firm=_side(best) == _side(worst))} This leaves out unknown "
            "results, which biases it if those students stayed away. Whatever their results, the difference "
            f"is from {100 * best.low:+.0f} to {100 * worst.high:+.0f} points."
        )
    return (
        found,
        f"{words} Staying away from the exam, or having no result, counts as failing." if found else words,
    )


def _side(found: Effect) -> int:
    """The sign of the effect, or 0 if its interval includes no effect. Rounding errors are no effect."""
    return (found.low > 1e-9) - (found.high < -1e-9)


def _words(found: Effect | None, what: str, *, is_firm: bool = True) -> str:
    if found is None:
        return "Too early to tell: there are too few results to compare."

    def amount(value: float) -> str:
        size = f"{abs(value):.1f} marks" if what == "marks" else count(points(abs(value)), "percentage point")
        return f"{size} {'lower' if value < 0 else 'higher'}"

    side = _side(found) * is_firm
    verdict = f"The offer {'raised' if side > 0 else 'lowered'} the {what}." if side else "Too early to tell."
    whose = f"The {what} of those offered a place {'were' if what == 'marks' else 'was'}"
    is_nil = abs(found.effect) < (0.05 if what == "marks" else 0.005)
    difference = "about the same" if is_nil else amount(found.effect)
    return (
        f"{verdict} {whose} {difference}. With 95% confidence, the true difference is between "
        f"{amount(found.low)} and {amount(found.high)}."
    )


def _row(measure: str, found: Effect | None, verdict: str) -> dict[str, object]:
    return {"measure": measure, "verdict": verdict} | (asdict(found) if found else {})
