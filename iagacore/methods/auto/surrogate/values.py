"""The scale on which a process sees values."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np

from iagacore.checks import Floats
from iagacore.methods.auto.surrogate.process import P

RANK_SHARE = P.get("mix", 0.3)  # in the better half, which keeps one outstanding value from flattening the rest
N_SCORES = 1024


def standardized(values: Floats) -> Floats:
    """The worse half becomes normal scores of its ranks; the better half mostly keeps its scale.

    Costs have long tails on the bad side, which would otherwise be all that a process learns.
    """
    values, count = finite(values), len(values)
    ranked = np.sort(values)
    better = ranked[ranked.searchsorted(middle := ranked[count // 2], "right") :] - middle
    spread = math.sqrt((better * better).sum() / len(better)) if len(better) else 0
    ranks = ranked.searchsorted(values, "left") + ranked.searchsorted(values, "right")
    scores = _normal_scores()[ranks * N_SCORES // (2 * count)]
    if spread:
        gains = (values - middle) * ((1 - RANK_SHARE) / spread)
        scores = np.where(values > middle, RANK_SHARE * scores + gains + max(0, scores[values <= middle].max()) * (1 - RANK_SHARE), scores)
    scores -= scores.sum() / count
    scaled: Floats = scores / (math.sqrt((scores * scores).sum() / count) or 1.0)
    return scaled


def finite(values: Floats) -> Floats:
    """Scaled to lie between -1 and 1. Failures and infinities join the ends of the others."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    if len(known) < len(values):
        if low == high:
            return np.where(np.isfinite(values), 0.0, np.where(values > 0, 1.0, -1.0))
        values = np.where(np.isnan(values), low, values).clip(low, high)
    scaled: Floats = values / (max(-low, high) or 1.0)
    return scaled


@cache
def _normal_scores() -> Floats:
    return np.array([NormalDist().inv_cdf((i + 0.5) / N_SCORES) for i in range(N_SCORES)])


def bent(values, c):
    """Values, and the log of the slope."""
    values = finite(values)
    gaps = values.max() - values
    positive = gaps[gaps > 0]
    if not len(positive):
        return gaps, 0.0
    gaps = gaps + c * np.median(positive)
    z = -np.log(gaps)
    spread = z.std()
    return (z - z.mean()) / spread, z.sum() - len(z) * np.log(spread)
