"""The scale on which a process sees values."""

from functools import cache
from statistics import NormalDist

import numpy as np

from iagacore.checks import Floats
from iagacore.methods.auto.surrogate.process import P


def standardized(values: Floats) -> Floats:
    """The better half keeps its scale, and the worse half becomes normal scores of its ranks.

    Costs have long tails on the bad side, which would otherwise be all that a process learns.
    A failure counts as the worst value.
    """
    failed = np.isnan(values) & (P.get("fail", 9) < 9)
    values = finite(values)
    ranked = np.sort(values[~failed])
    middle, count = ranked[len(ranked) // 2], len(ranked)
    better = ranked[ranked > middle] - middle
    spread = np.sqrt(np.mean(better**2)) if len(better) else 1.0
    ranks = (ranked.searchsorted(values, "left") + ranked.searchsorted(values, "right")) / 2
    scores = _normal_scores()[(ranks * 1024 / count).astype(int)]
    mix = P.get("mix", 0.5)
    values = np.where(values < middle, scores * P.get("low", 1), (values - middle) / (spread or 1.0) * (1 - mix) + mix * scores)
    if failed.any():
        values[failed] = P["fail"] if P["fail"] > -5 else values[~failed].min() - (0.5 if count < 3 else 0)
    return (values - values.mean()) / (values.std() or 1.0)


def finite(values: Floats) -> Floats:
    """Scaled to lie between -1 and 1, with failures and infinities at the ends of the others."""
    known = values[np.isfinite(values)]
    if not len(known):
        return np.where(values > 0, 1.0, 0.0)
    low, high = known.min(), known.max()
    size = max(abs(low), abs(high)) or 1.0
    if low == high and len(known) < len(values):
        return np.where(np.isfinite(values), 0.0, np.where(values > 0, 1.0, -1.0))
    return np.where(np.isnan(values), low, values).clip(low, high) / size


@cache
def _normal_scores() -> Floats:
    return np.array([NormalDist().inv_cdf((i + 0.5) / 1025) for i in range(1025)])


def plain(values):
    values = finite(values)
    if P.get("clip"):
        low, high = np.percentile(values, [25, 75])
        fence = low - P["clip"] * (values.max() - low)
        if (fence := np.percentile(values, P["clip"])) < values.max():
            size = values.max() - fence
            values = np.where(values < fence, fence - size * np.log1p(np.maximum(fence - values, 0) / size), values)
    return (values - values.mean()) / (values.std() or 1.0)
