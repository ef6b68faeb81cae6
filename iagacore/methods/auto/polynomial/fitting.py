"""A sparse polynomial from whatever values there are: least squares, with terms added greedily."""

import math
from dataclasses import dataclass
from itertools import chain

import numpy as np

from iagacore._core.model.squares import LeastSquares
from iagacore.checks import BitArray, Floats
from iagacore.checks import Steps
from iagacore.model import Polynomial, Term, Warp

MOST_TERMS = 3000  # a fit takes their cube
MOST_ORDER = 6
ROWS_PER_TERM = 1.4  # at least; with fewer, chance terms explain everything
SIGNIFICANT = 9  # variances that a term must explain; few do so by chance
EXACT = 1e-9  # of the values' deviation
MOST_PASSES = 12
PAUSE = 2e7  # operations, after which the engine gets a look at the clock
LEVELS = 1000  # residuals are rounded to, so that BLAS adds them exactly on any machine


@dataclass(frozen=True)
class Fit:
    polynomial: Polynomial
    error: float  # the residuals' deviation; infinite without spare rows


def fit(strings: BitArray, values: Floats, reference: BitArray, terms: list[Term]) -> Steps[Fit]:
    """Start from these terms and all single flips, and keep those that earn their place."""
    flips, origin = strings ^ reference, float(values[-1])
    scale = float(np.abs(values - origin).max()) or 1.0
    values, n_rows, n_bits = (values - origin) / scale, *strings.shape
    singles: list[Term] = [(), *((locus,) for locus in range(n_bits))]
    terms = singles + [term for term in terms if len(term) > 1]
    room = min(MOST_TERMS, n_rows, max(len(terms), int(n_rows / ROWS_PER_TERM)))
    squares = LeastSquares(flips, values, room)
    yield from _add(squares, terms, 0)
    for _ in range(MOST_PASSES):
        coefficients, residuals, costs = squares.solve()
        size, variance = len(squares.terms), _variance(residuals, len(squares.terms))
        if size == room or not EXACT**2 < variance < math.inf:
            break
        candidates = _candidates(flips, residuals, squares.terms)
        yield from _add(squares, candidates, SIGNIFICANT * variance)
        if len(squares.terms) == size:
            break
    else:
        coefficients, residuals, costs = squares.solve()
    variance = _variance(residuals, len(squares.terms))
    least = max(EXACT**2, 0 if variance == math.inf else SIGNIFICANT / 2 * variance)
    kept = [t for t, cost in zip(squares.terms, costs, strict=True) if cost > least or len(t) < 2]
    if len(kept) < len(squares.terms) and len(kept) < MOST_TERMS // 3:
        squares = LeastSquares(flips, values, len(kept))
        yield from _add(squares, kept, 0)
        coefficients, residuals, _ = squares.solve()
        variance = _variance(residuals, len(squares.terms))
    terms = squares.terms[1:]
    starts = np.cumsum([0, *map(len, terms)]).astype(np.intc)
    warp = Warp(0, origin + scale * coefficients[0], scale)
    loci = np.fromiter(chain.from_iterable(terms), np.intc)
    polynomial = Polynomial(reference, starts, loci, coefficients[1:], warp)
    return Fit(polynomial, scale * math.sqrt(variance) * (variance > EXACT**2))


def _variance(residuals: Floats, n_terms: int) -> float:
    n_spare = len(residuals) - n_terms
    return float(np.square(residuals).sum()) / n_spare if n_spare > 2 else math.inf


def _add(squares: LeastSquares, terms: list[Term], least_gain: float) -> Steps[None]:
    work = 0
    for term in terms:
        squares.add(term, least_gain)
        if (work := work + len(squares.terms) ** 2 + 5000) > PAUSE:
            work = 0
            yield


def _candidates(flips: BitArray, residuals: Floats, terms: list[Term]) -> list[Term]:
    """The terms with one locus more that go along with the residuals most."""
    parents = [term for term in terms if 0 < len(term) < MOST_ORDER]
    if not parents:
        return []
    columns = np.ascontiguousarray(flips.T)
    held = np.array([columns[list(term)].all(0) for term in parents], np.float32)
    bits = flips.astype(np.float32)
    levels = np.rint(LEVELS * residuals / np.abs(residuals).max()).astype(np.float32)
    counts, sums = held @ bits, held @ (levels[:, None] * bits)
    spreads = counts * (1 - counts / np.maximum(held.sum(1, keepdims=True), 1))
    merits = (sums**2 / np.maximum(spreads, 0.5)).ravel()
    count = min(len(merits), 100 + len(terms))
    places = np.flatnonzero(merits >= max(np.partition(merits, -count)[-count], 1e-9))
    places = places[np.argsort(-merits[places], kind="stable")][:count]
    found = (
        tuple(sorted({*parents[parent], locus}))
        for parent, locus in zip(*map(np.ndarray.tolist, np.divmod(places, len(columns))), strict=True)
    )
    known = set(terms)
    return [term for term in dict.fromkeys(found) if term not in known]
