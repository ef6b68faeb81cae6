"""Bit certainty (CLGA paper, section 3), from the t statistics that the kernel gives.

A site on which all detectors agree counts as certain. The paper does not say so, and its
orderings depend on it, which is why the share of such sites is reported too.
"""

from collections.abc import Sequence

import numpy as np

from iagacore.checks import Floats, Series

UNANIMOUS = -1
MAX_KEPT_SITES = 100_000  # a trace of longer strings keeps averages, which SciPy must work out now


def by_site(statistics: Floats) -> Series:
    """NaN marks a site that no detector has an opinion on."""
    from scipy.special import stdtr

    t, freedom = statistics.astype(float)
    certainty = np.where(t == UNANIMOUS, 1.0, t)
    split = t > 0
    certainty[split] = 1 - 2 * stdtr(freedom[split], -t[split])
    return {"certainty": certainty, "unanimous": t == UNANIMOUS}


def condensed(statistics: Floats) -> Floats:
    return statistics if statistics.shape[1] <= MAX_KEPT_SITES else _means(statistics)


def averages(samples: Sequence[Floats]) -> Series:
    means = np.array([sample if sample.ndim == 1 else _means(sample) for sample in samples])
    return {"certainty": means[:, 0], "unanimous": means[:, 1]}


def _means(statistics: Floats) -> Floats:
    sites = by_site(statistics)
    n_watched = max(1, np.count_nonzero(~np.isnan(sites["certainty"])))
    return np.array([np.nansum(sites[name]) / n_watched for name in ("certainty", "unanimous")])
