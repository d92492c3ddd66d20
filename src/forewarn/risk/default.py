"""The default method: built-in weights on level and missed work, moved by whatever past terms show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from forewarn.arrays import FloatArray, logistic, logit
from forewarn.irt.threads import one_thread
from forewarn.metrics import Ranking
from forewarn.risk import no_shows, reliability
from forewarn.risk.builtin import built_in
from forewarn.risk.carry_over import Comparison, compare
from forewarn.risk.cohort import Cohort
from forewarn.risk.estimate import USUAL_FAIL_RATE, Estimate, Options
from forewarn.risk.evidence import evidence
from forewarn.risk.features import CORE, GAPS, MIDTERM, MISSED, PLACEMENT, SCORES, Features, features
from forewarn.risk.model import Gaussian, TrainingSet, either, learn
from forewarn.risk.question_weights import question_weights
from forewarn.risk.ranges import COURSE_SPREAD, drift, step_variance
from forewarn.risk.unevenness import unevenness
from forewarn.term import OUTCOME_NAMES
from forewarn.words import count, listing

CLASS = "class"
# In log odds: how far one term may be from its course, at least.
_TERM_SPREAD = 0.3
# How far a course may scale all the built-in weights on scores, or all those on missed work.
_SCALE_SPREAD = 0.4
# Below this AUC a list is hardly better than chance.
_USEFUL_AUC = 0.65


@one_thread()
def estimate(now: Cohort, past: Sequence[Cohort], options: Options) -> Estimate:
    """Each student's chance of failing, with what moved it."""
    rate = options.expect_fail_rate or USUAL_FAIL_RATE
    comparisons = [compare(now, cohort) for cohort in past]
    inputs, training, weighted = _inputs(now, past, comparisons)
    # The weights are the intercept, the inputs', an offset for each past term, and last this term's offset.
    others = (1, len(past) + 1)
    rows = np.pad(inputs.now, ((0, 0), others))
    rows[:, [0, -1]] = 1
    sitting, no_show = _priors(inputs, _spreads(inputs, training), rows, rate, options)
    parts = learn(
        sitting,
        no_shows.allowing_for_unlisted(no_show, past, inputs),
        training,
        inputs.limits.padded(*others),
    )
    slopes = [part.mean[1 : 1 + len(inputs.columns)] for part in parts]
    shift = np.pad(_class_shift(inputs, comparisons), others)
    dampings = [part.damping(rows, _unseen(inputs, own)) for part, own in zip(parts, slopes, strict=True)]
    log_odds = [
        (rows @ part.mean + shift @ part.mean) * damping
        for part, damping in zip(parts, dampings, strict=True)
    ]
    risk = either(*log_odds)
    found = Estimate(
        _tidy(risk), no_show=_tidy(logistic(log_odds[1])), drift=drift(now, past, options.expect_fail_rate)
    )
    if not options.explain:
        return found

    def moved(effects: Sequence[FloatArray]) -> FloatArray:
        without = either(
            *(odds - effect * d for odds, effect, d in zip(log_odds, effects, dampings, strict=True))
        )
        return logit(_tidy(risk)) - logit(_tidy(without))

    causes = {
        cause: moved([inputs.now @ (weights * inputs.of(cause)) for weights in slopes])
        for cause in (SCORES, MISSED, GAPS, PLACEMENT, MIDTERM)
    }
    causes[CLASS] = moved([np.full(now.size, shift @ part.mean) for part in parts])
    shifts = [comparison.shift for comparison in comparisons if comparison.shift is not None]
    weights = {
        name: damping * np.append(part.mean[0] + part.mean[-1] + shift @ part.mean, own)
        for name, part, own, damping in zip(("sitting", "no_show"), parts, slopes, dampings, strict=True)
    }
    return replace(
        found,
        causes=causes,
        weights=pl.DataFrame({"feature": ["intercept", *(each.name for each in inputs.columns)], **weights}),
        warnings=(
            *(_doubts(past, training, parts, inputs) if past else [_assumption(rate, options)]),
            *reliability.warnings(now, past),
        ),
        notes=(
            *(each.note(cohort.term.name) for each, cohort in zip(comparisons, past, strict=True)),
            *_notes(now, weighted=weighted),
        ),
        class_shift=float(np.mean(shifts)) if shifts else None,
    )


@one_thread()
def feature_table(now: Cohort, past: Sequence[Cohort] = ()) -> pl.DataFrame:
    """The table holds the inputs that `estimate` weighs, with a row for each student of `now`."""
    return _inputs(now, past, [compare(now, cohort) for cohort in past])[0].table()


def _inputs(
    now: Cohort, past: Sequence[Cohort], comparisons: Sequence[Comparison]
) -> tuple[Features, list[TrainingSet], bool]:
    """The result holds the inputs, the training sets, and whether questions were weighted apart."""
    worth = reliability.worth(now, past)
    inputs = features(now, past, worth)
    training = _training_sets(past, inputs)
    if weights := question_weights(now, past, training, [found.repeats for found in comparisons]):
        inputs = features(now, past, worth, weights)
        training = _training_sets(past, inputs)
    if (trust := reliability.trust(now, past, worth == 1)) < 1:
        inputs = replace(inputs, now=inputs.now * np.where(inputs.of(SCORES), trust, 1))
    return inputs, training, weights is not None


def _tidy(risk: FloatArray) -> FloatArray:
    """Never certain, and rounded so that students with the same evidence tie exactly."""
    return np.clip(risk, 1e-6, 1 - 1e-6).round(6)


def _training_sets(past: Sequence[Cohort], inputs: Features) -> list[TrainingSet]:
    width = 1 + len(inputs.columns)
    return [
        TrainingSet(
            np.asfortranarray(np.pad(inputs.past[place][cohort.known], ((0, 0), (1, 1)), constant_values=1)),
            np.append(np.arange(width), width + place),
            cohort.failed[cohort.known],
            None if np.isnan(marks := cohort.marks[cohort.known]).all() else marks,
            cohort.term.settings.pass_mark,
            sitters_only=cohort.derived(no_shows.unlisted) is not None,
        )
        for place, cohort in enumerate(past)
    ]


def _unseen(inputs: Features, weights: FloatArray) -> float:
    """How much less the marks spread this class's log odds than they did the past ones', as a variance.

    Students differ as much as ever where the marks no longer show it, so as many are expected to fail.
    """
    now, *past = (np.var(rows @ (weights * inputs.of(SCORES))) for rows in (inputs.now, *inputs.past))
    return max(float(np.mean(past) - now), 0.0) if past else 0.0


def _spreads(inputs: Features, training: Sequence[TrainingSet]) -> FloatArray:
    """The prior SD of each weight: the intercept's, the inputs' and the term offsets'."""
    # A step between two terms holds the offsets of both.
    steps = (step_variance(len(rows)) for rows in (*inputs.past, inputs.now))
    offsets = [max(_TERM_SPREAD, np.sqrt(step / 2)) for step in steps]
    spreads = np.array([COURSE_SPREAD, *(column.spread for column in inputs.columns), *offsets])
    per_quiz = np.pad([column.one_quiz for column in inputs.columns], (1, len(offsets)))
    spreads[per_quiz] *= unevenness(training, per_quiz, float(spreads[per_quiz][0]))
    return spreads


def _priors(
    inputs: Features, spreads: FloatArray, rows: FloatArray, rate: float, options: Options
) -> tuple[Gaussian, Gaussian]:
    """The built-in weights, with the intercepts that give this class the expected fail rate."""
    weights = options.weights or built_in()
    sitting, no_show = (_prior(core, inputs, spreads) for core in (weights.sitting, weights.no_show))
    (sits, sits_damping), (away, away_damping) = (
        (rows @ p.mean, p.damping(rows)) for p in (sitting, no_show)
    )
    # Half of the failures are expected to be no-shows.
    no_show.mean[0] = _intercept(away, away_damping, -np.inf, rate / 2)
    sitting.mean[0] = _intercept(sits, sits_damping, (away + no_show.mean[0]) * away_damping, rate)
    return sitting, no_show


def _prior(core: Sequence[float], inputs: Features, spreads: FloatArray) -> Gaussian:
    level = core[0] + core[1]
    mean = np.array([*core, *(column.share_of_level * level for column in inputs.columns[len(CORE) :])])
    prior, own = Gaussian(np.zeros(len(spreads)), np.diag(spreads**2)), slice(1, 1 + len(mean))
    prior.mean[own] = mean
    for cause in (SCORES, MISSED):
        together = _SCALE_SPREAD * mean * inputs.of(cause)
        prior.covariance[own, own] += np.outer(together, together)
    return prior


def _intercept(log_odds: FloatArray, damping: float, other: FloatArray | float, rate: float) -> float:
    """What to add to one part's log odds so that the mean risk is `rate`, by Newton's method."""
    intercept, spared = 0.0, logistic(-other)
    for _ in range(100):
        chance = logistic((log_odds + intercept) * damping)
        passes = spared * (1 - chance)
        step = float((passes.sum() - (1 - rate) * len(passes)) / (passes @ chance * damping))
        intercept += min(max(step, -1), 1)
        if abs(step) < 1e-3:
            break
    return intercept


def _class_shift(inputs: Features, comparisons: Sequence[Comparison]) -> FloatArray:
    """What a difference in ability adds to each input that ranking within the class has centred."""
    shift = np.zeros(len(inputs.columns))
    for rows, comparison in zip(inputs.past, comparisons, strict=True):
        if comparison.shift is not None and comparison.past_ability is not None:
            ability = comparison.past_ability - comparison.past_ability.mean()
            shift += (
                comparison.shift * (ability @ rows) / max(float(ability @ ability), 1e-9) / len(comparisons)
            )
    return shift * inputs.of(SCORES, PLACEMENT, MIDTERM)


def _notes(now: Cohort, *, weighted: bool) -> Iterator[str]:
    if weighted:
        yield "Some questions said more about the result than others in past terms, and they count for more."
    versioned = now.matrix.versioned
    if names := [quiz.name for quiz, several in zip(now.matrix.quizzes, versioned, strict=True) if several]:
        linked = not versioned[now.matrix.sat].all() or now.derived(evidence).placement
        groups = "are compared on the work that they share" if linked else "are taken to be equally able"
        yield f"Each mark in {listing(names, most=4)} is judged within its version. The groups {groups}."


def _assumption(rate: float, options: Options) -> str:
    source = "" if options.expect_fail_rate else ", since no expected fail rate was given"
    return (
        f"There is no past term to learn from, so the risks rest on an assumption: that {rate:.0%} of those "
        f"still enrolled will fail{source}. The order of the list comes from built-in weights."
    )


def _doubts(
    past: Sequence[Cohort], training: Sequence[TrainingSet], parts: Sequence[Gaussian], inputs: Features
) -> tuple[str, ...]:
    """Warn where the quizzes alone do not sort even the past students that the weights were fitted on."""
    quizzes = np.pad(inputs.of(SCORES, MISSED, GAPS, MIDTERM), (1, len(past) + 1))
    quizzes[0] = 1
    weights = np.array([part.mean * quizzes for part in parts])
    risk = np.concatenate([either(*weights[:, data.places] @ data.rows.T) for data in training])
    failed = np.concatenate([data.failed == 1 for data in training])
    if 0 < failed.sum() < len(failed):
        auc = Ranking.of(risk, failed).auc
        if auc.high < _USEFUL_AUC:
            outcome = past[0].term.settings.outcome
            return (
                f"These quizzes do not predict this {outcome}: in past terms they hardly told who would fail "
                f"{OUTCOME_NAMES[outcome]}. Do not act on quiz results alone.",
            )
        if auc.low > 0.5:
            return ()
    return (
        f"With {count(int(failed.sum()), 'failure')} among {count(len(failed), 'past student')}, "
        "nothing shows yet that these quizzes predict the result here. "
        "The order of the list leans on built-in weights.",
    )
