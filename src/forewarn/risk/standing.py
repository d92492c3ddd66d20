"""Where a score stands in its class, on a scale that every quiz and every version of it shares."""

from statistics import NormalDist

import numpy as np

from forewarn.arrays import FloatArray, IntArray

# A z-score counts up to this many SD, and the rank makes up this share of a standing.
_FURTHEST, _RANKED = 2.5, 0.25
_NORMAL_SCORES = np.linspace(-4.5, 4.5, 901)
_NORMAL_SHARES = np.array([NormalDist().cdf(score) for score in _NORMAL_SCORES])
# With this many takers, a version's own marks and the whole class's count equally in judging it.
_FEW_TAKERS = 2.0


def standing(scores: FloatArray, weights: FloatArray) -> FloatArray:
    """A blend of the z-score, which keeps gaps, and the normal score of the rank, which no scale distorts.

    Ties hide differences, so the more of the class shares a mark, the nearer all standings are to 0.
    """
    result = np.zeros(len(scores))
    rows = np.flatnonzero(weights > 0)
    rows = rows[np.argsort(scores[rows])]
    values, weight = scores[rows], weights[rows]
    # Equal marks can differ in their last bits, as sums of different items.
    group = np.zeros(len(rows), dtype=np.intp)
    np.cumsum(values[1:] - values[:-1] > 1e-6, out=group[1:])
    if not group.any():
        return result
    sizes = np.bincount(group, weights=weight) / weight.sum()
    means = np.bincount(group, weights=weight * values) / weight.sum() / sizes
    ranked = np.interp(sizes.cumsum() - sizes / 2, _NORMAL_SHARES, _NORMAL_SCORES)
    centred = means - sizes @ means
    blend = _RANKED * ranked + (1 - _RANKED) * np.clip(
        centred / np.sqrt(sizes @ centred**2), -_FURTHEST, _FURTHEST
    )
    # The variance of a normal ability that is left when only its group is known.
    edges = np.interp(sizes.cumsum()[:-1], _NORMAL_SHARES, _NORMAL_SCORES)
    density = np.concatenate([[0], np.exp(-(edges**2) / 2), [0]])
    seen = (density[1:] - density[:-1]) ** 2 @ (1 / sizes) / (2 * np.pi)
    result[rows] = ((blend - sizes @ blend) * np.sqrt(min(seen, 1)))[group]
    return result


def standing_by_version(
    scores: FloatArray, weights: FloatArray, versions: IntArray, shared: FloatArray
) -> FloatArray:
    """Each mark's standing within its version, moved by how that version's takers do on shared work.

    `shared` is each student's mean standing on work that had no versions, or NaN. Without any, the
    groups are taken to be equally able.
    """
    result, present = standing(scores, weights), weights > 0
    linked = present & ~np.isnan(shared)
    shared = shared - shared[linked].mean() if linked.any() else shared
    groups = [present & (versions == version) for version in np.unique(versions[present])]
    levels = np.array([shared[own & linked].sum() / ((own & linked).sum() + 1) for own in groups])
    # What lies between the groups is no longer to be found within them.
    within = np.sqrt(max(1 - np.average(levels**2, weights=[own.sum() for own in groups]), 0.25))
    for own, level in zip(groups, levels, strict=True):
        trust = own.sum() ** 2 / (own.sum() ** 2 + _FEW_TAKERS**2)
        result[own] += trust * (level + within * standing(scores[own], weights[own]) - result[own])
    return result
