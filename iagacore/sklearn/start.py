"""From the rankings to the search's starting subset, and the columns that it may change."""

import time
from functools import partial
from typing import NamedTuple

import numpy as np

from iagacore.checks import Ints
from iagacore.sklearn.curves import best_by_size, best_columns, curve
from iagacore.sklearn.folds import Folds, tied
from iagacore.sklearn.limits import Limits
from iagacore.sklearn.notes import Notes
from iagacore.sklearn.rankings import Rankings, distinct

SHORTLIST = 32  # the default budget can change each of these about three times
N_WEAKEST = SHORTLIST // 2  # of the start's columns, those whose place is in question


class Start(NamedTuple):
    columns: Ints
    shortlist: Ints
    scores_by_size: dict[int, float]


def start_from(rankings: Rankings, folds: Folds, limits: Limits, notes: Notes) -> Start:
    measure = partial(curve, rankings=rankings, folds=folds, limits=limits)
    first = partial(measure, "univariate")  # made even when late, so that there is an answer
    found = [notes.step("univariate", first, first)]
    names: list[str] = notes.step("rankings", rankings.suitable, list)
    for name in names:
        found.append(notes.step(name, partial(measure, name), lambda: None))
    curves = [curve for curve in found if curve]
    best = best_columns(curves)
    trim = partial(_without_ties, best, folds, limits, notes.deadline)
    columns = np.array(notes.step("start", trim, best.copy))
    orders = np.array([curve["order"] for curve in curves])
    return Start(columns, _shortlist(columns, orders, limits), best_by_size(curves))


def _without_ties(columns: list[int], folds: Folds, limits: Limits, deadline: float) -> list[int]:
    """Drop the columns that change no fold's score, weakest first, in runs that double."""
    scores = folds.scores([np.array(columns)])
    end, run, n_needed = len(columns), 1, 0
    while n_needed < N_WEAKEST and time.time() < deadline:
        if not (run := min(run, end - len(limits.keep), len(columns) - limits.least)):
            break
        fewer = columns[: end - run] + columns[end:]
        if tied(folds.scores([np.array(fewer)]), scores):
            columns, end, run = fewer, end - run, 2 * run
        elif run > 1:
            run = 1
        else:
            end, n_needed = end - 1, n_needed + 1
    return columns


def _shortlist(columns: Ints, orders: Ints, limits: Limits) -> Ints:
    """The weakest of the start, and the best of each ranking that it left out."""
    outside = distinct(orders.T.ravel())
    outside = outside[limits.read[outside] & ~np.isin(outside, columns)]
    inside = columns[len(limits.keep) :][::-1][: max(N_WEAKEST, SHORTLIST - len(outside))]
    return np.sort(np.append(inside, outside)[:SHORTLIST])
