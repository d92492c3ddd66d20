"""`--method percent`: the baseline, a logistic regression on the share of the marks earned so far."""

from collections.abc import Sequence

import numpy as np

from forewarn import sparse
from forewarn.arrays import FloatArray, logistic
from forewarn.irt.threads import one_thread
from forewarn.risk.cohort import Cohort
from forewarn.risk.estimate import Estimate, Options
from forewarn.risk.limits import Limits
from forewarn.risk.model import Gaussian, regress
from forewarn.risk.ranges import drift

# Wide enough to leave the fit alone, but finite where nobody failed.
_VAGUE = Gaussian(np.zeros(2), np.diag([10.0**2, 30.0**2]))
# Whatever the past terms show, risk falls as percent correct rises. A sliver of a straight line keeps
# students apart where the curve has flattened out.
_FLATTEST, _STRAIGHT = -0.5, 0.001


def percent_correct(cohort: Cohort) -> FloatArray:
    """The mean score over the items asked, with missed work as zero; NaN where nothing was due."""
    scores = cohort.matrix.absent_as_wrong()
    asked = sparse.answered(scores, axis=1)
    total = sparse.total(scores, axis=1)
    return np.where(asked > 0, total / np.maximum(asked, 1), np.nan).round(6)


@one_thread()
def estimate(now: Cohort, past: Sequence[Cohort], _options: Options) -> Estimate:
    """A student with nothing due yet gets the past fail rate."""
    share = np.concatenate([cohort.derived(percent_correct)[cohort.known] for cohort in past])
    failed = np.concatenate([cohort.failed[cohort.known] for cohort in past])
    asked = ~np.isnan(share)
    falling = Limits(np.array([[0.0, 1.0]]), np.array([_FLATTEST]))
    fit = regress(np.column_stack([np.ones(asked.sum()), share[asked] - 0.5]), failed[asked], _VAGUE, falling)
    own = now.derived(percent_correct)
    risk = (1 - _STRAIGHT) * logistic(fit.mean[0] + fit.mean[1] * (own - 0.5)) + _STRAIGHT * (1 - own)
    return Estimate(np.where(np.isnan(risk), failed.mean(), risk).round(12), drift=drift(now, past))
