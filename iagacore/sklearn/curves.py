"""A ranking's score at each size, with the columns ranked anew inside each fold.

No test row helps to choose the columns that it scores, so sizes and rankings compare fairly.
"""

import math
import time
from typing import TypedDict

import numpy as np
from sklearn.utils.parallel import delayed

from iagacore.sklearn.folds import Folds, tied
from iagacore.sklearn.limits import Limits
from iagacore.sklearn.rankings import Rankings

GROWTH = 1.3  # from one size to the next: every size to 5, and under 40 of them to 20,000


class Curve(TypedDict):
    order: list[int]  # from all the rows
    points: list[tuple[int, float]]  # a size and its score


def curve(name: str, rankings: Rankings, folds: Folds, limits: Limits) -> Curve | None:
    """It lacks sizes, or is None, if the deadline passes."""
    samples = [np.arange(len(rankings.table.weights)), *(train for train, _ in folds.splits)]
    orders = folds.parallel(delayed(getattr(rankings, name))(rows) for rows in samples)
    if any(order is None for order in orders):
        return None
    overall, *by_fold = map(limits.arranged, orders)
    sizes = _sizes(limits)
    points: list[tuple[int, float]] = []
    # Enough sizes to occupy the workers, between two looks at the clock.
    for start in range(0, len(sizes), folds.n_workers):
        batch = sizes[start : start + folds.n_workers]
        scores = folds.scores_by_fold([[order[:size] for order in by_fold] for size in batch])
        points += zip(batch, scores.mean(1).tolist(), strict=True)
        if time.time() > rankings.deadline and not all(math.isnan(score) for _, score in points):
            break
    return Curve(order=overall.tolist(), points=points)


def _sizes(limits: Limits) -> list[int]:
    """The largest comes first, as the safest choice if time runs out."""
    sizes, size = [limits.most], limits.least
    while size < limits.most:
        sizes.append(size)
        size = max(size + 1, round(size * GROWTH))
    return sizes


def best_by_size(curves: list[Curve]) -> dict[int, float]:
    best: dict[int, float] = {}
    for curve in curves:
        for size, score in curve["points"]:
            best[size] = float(np.fmax(score, best.get(size, math.nan)))
    return dict(sorted(best.items()))


def best_columns(curves: list[Curve]) -> list[int]:
    """Those of the best score, or of the smallest size that ties with it; best first.

    If nothing has a score, the search must try its luck from the largest subset.
    """
    points = [(*point, curve["order"]) for curve in curves for point in curve["points"]]
    best = np.fmax.reduce([score for _, score, _ in points])
    ties = [order[:size] for size, score, order in points if tied(score, best)]
    return min(ties, key=len, default=curves[0]["order"][: points[0][0]])
