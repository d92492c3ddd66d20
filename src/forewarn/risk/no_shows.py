"""Past terms whose results leave out the students who never sat the exam.

Learning only from those with a result would then teach that vanishing is harmless.
"""

import os
from collections.abc import Sequence

import numpy as np

from forewarn.arrays import BoolArray
from forewarn.matrix import absentees_without_result
from forewarn.readers import TermLike
from forewarn.readers.questions import save_command
from forewarn.risk.cohort import Cohort, Replay
from forewarn.risk.features import MISSED, Features
from forewarn.risk.limits import Limits
from forewarn.risk.model import Gaussian, regress
from forewarn.risk.unevenness import VAGUE_SPREAD
from forewarn.words import count

# The results leave no-shows out where they lack this share of the failures among students who stopped
# coming, and lack those students this many times as often as the others.
_LACKING, _MORE_OFTEN = 0.2, 2.0
# The prior SD of a factor on built-in weights that may move, and of one that may not.
_SCALE_SPREAD, _FIXED = 0.4, 1e-3


def unlisted(cohort: Cohort) -> BoolArray | None:
    """Who seems to have stayed away, where the results leave such students out, and otherwise None."""
    replay, rows = cohort.replay, cohort.replay.rows_of(cohort)
    # The term's own outcomes are read, since a cross-validation fold hides others at random.
    unknown, failed = np.isnan(replay.failed[rows]), replay.failed[rows] == 1
    if not unknown.any():
        return None
    stopped = replay.matrix.stopped[rows]
    lacking = np.count_nonzero(unknown & stopped)
    by_chance = stopped.sum() * unknown[~stopped].sum() / max((~stopped).sum(), 1)
    if lacking <= max(_LACKING * np.count_nonzero((unknown | failed) & stopped), _MORE_OFTEN * by_chance):
        return None
    unmarked = np.isnan(replay.marks[rows])
    return np.asarray(unknown & stopped | failed & (stopped if unmarked.all() else unmarked))


def allowing_for_unlisted(no_show: Gaussian, past: Sequence[Cohort], inputs: Features) -> Gaussian:
    """The built-in no-show part, at the level of the past terms whose results leave no-shows out.

    Those terms may also show that missed work counts for more than the built-in weights say, unless the
    teacher has answered that the missing results are unknown. They can never show that it counts for less.
    """
    terms = []
    for cohort, table in zip(past, inputs.past, strict=True):
        if (away := cohort.derived(unlisted)) is not None:
            kept = slice(None) if cohort.held_out is None else ~cohort.held_out
            terms.append((table[kept], away[kept], cohort.term.settings.no_result is None))
    if not terms:
        return no_show
    rows, stayed_away, unanswered = zip(*terms, strict=True)
    own = slice(1, 1 + len(inputs.columns))
    missed = no_show.mean[own] * inputs.of(MISSED)
    parts = np.concatenate(rows) @ np.transpose([missed, no_show.mean[own] - missed])
    spreads = np.array([VAGUE_SPREAD, _SCALE_SPREAD if all(unanswered) else _FIXED, _FIXED])
    level, scale, _ = regress(
        np.column_stack([np.ones(len(parts)), parts]),
        np.concatenate(stayed_away),
        Gaussian(np.array([no_show.mean[0], 1, 1]), np.diag(spreads**2)),
        Limits(np.array([[0.0, -1.0, 0.0]]), np.array([-1.0])),
    ).mean
    mean = no_show.mean.copy()
    mean[0], mean[own] = level, mean[own] + (scale - 1) * missed
    return Gaussian(mean, no_show.covariance)


def questions(replays: Sequence[Replay], sources: Sequence[TermLike]) -> tuple[str, ...]:
    """Ask about each finished term in which most of the students with no result had stopped coming.

    The first line suits any reader. The rest tells whoever gave the `sources` how to answer.
    """
    return tuple(
        f"{replay.term.name} has no result for {count(missing, 'student')}, "
        f"{'who' if missing == 1 else 'most of whom'} had stopped coming. Did they stay away from the exam? "
        "Until that is answered, the chance of staying away rests on built-in weights.\n"
        f"{_how_to_answer(source)}"
        for replay, source in zip(replays, sources, strict=True)
        if (missing := absentees_without_result(replay.term, replay.matrix))
    )


def _how_to_answer(source: TermLike) -> str:
    if isinstance(source, str | os.PathLike):
        command = save_command(os.fspath(source))
        return f"If they did, run this. If not, leave out --save to see how to answer no.\n    {command}"
    return 'Give that term the setting no_result = "stayed away" if they did, and "unknown" if not.'
