"""The structure that Auto has learned."""

from collections import defaultdict
from functools import cached_property
from itertools import combinations, pairwise
from random import Random
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from iagacore._core.base.bits import pack
from iagacore._core.fitness.parts import Parts
from iagacore._core.fitness.sums import SumFitness
from iagacore.checks import Bits, Floats, Ints
from iagacore.solving import ModelSolver

# The reference string; the starts, loci and coefficients of the terms in flips from it; the warp.
Learned = tuple[Bits, bytes, bytes, bytes, dict[str, Any]]

NEGLIGIBLE = 1e-9


class Model:
    """A polynomial in the bits that explained every value it was tested on.

    That is evidence, not proof: a rare exception can hide from the tests.

    Attributes
    ----------
    n_bits
    warp
        "none", or the family of the rising curve through which the objective shows the polynomial.
    """

    def __init__(self, learned: Learned, sign: float) -> None:
        self._learned, self._sign, self._warp = learned, sign, learned[-1]
        self.n_bits = len(learned[0])
        families: list[Literal["none", "power", "logistic"]] = ["none", "power", "logistic"]
        self.warp = families[self._warp["shape"]]

    def __call__(self, x: ArrayLike) -> Any:
        """The predicted value of one string, or of each row of a matrix."""
        inner = _through(self._warp, self._kernel.evaluate(x))
        values = self._sign * (self._warp["origin"] + self._warp["scale"] * inner)
        return values if np.ndim(x) == 2 else values.item()

    @cached_property
    def terms(self) -> dict[tuple[int, ...], float]:
        """The coefficient of each product of bits; `()` is the constant.

        Their sum is the objective, or, under a warp, something that rises with it.
        """
        reference, starts, loci, coefficients = _arrays(self._learned)
        expanded: dict[tuple[int, ...], float] = defaultdict(float)
        for (start, end), weight in zip(pairwise(starts), coefficients.tolist(), strict=True):
            own = loci[start:end][::-1].tolist()
            zeros, ones = ([i for i in own if reference[i] == bit] for bit in (False, True))
            for size in range(len(ones) + 1):  # a flip from 1 is 1 - x
                for some in combinations(ones, size):
                    expanded[tuple(sorted([*zeros, *some]))] += weight * (-1) ** size
        floor = (
            np.abs(coefficients).max(initial=0) * NEGLIGIBLE * (1 if self.warp == "none" else 1e3)
        )
        scale, origin = self._warp["scale"], self._warp["origin"] * (self.warp == "none")
        constant = origin + scale * expanded.pop((), 0)
        kept = sorted(
            (own for own, w in expanded.items() if abs(w) > floor), key=lambda t: (len(t), t)
        )
        return {(): self._sign * constant} | {
            own: self._sign * scale * expanded[own] for own in kept
        }

    @cached_property
    def graph(self) -> Ints:
        """The pairs of bits that share a term, as sorted rows (i, j) with i < j."""
        pairs = {pair for term in self.terms for pair in combinations(term, 2)}
        return np.array(sorted(pairs), np.int64).reshape(-1, 2)

    def __repr__(self) -> str:
        return f"<Model of {self.n_bits} bits, {len(self.terms)} terms, {len(self.graph)} pairs>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._learned, self._sign)

    @cached_property
    def _kernel(self) -> SumFitness:
        return SumFitness(_parts(self._learned))


def solver_for(random: Random, learned: Learned) -> ModelSolver:
    solver = ModelSolver(_parts(learned), 1.0, random, stated=False)
    solver.start = pack(learned[0], len(learned[0]), "the reference")
    return solver


def _arrays(learned: Learned) -> tuple[Bits, Ints, Ints, Floats]:
    reference, starts, loci, coefficients, _ = learned
    indices = np.frombuffer(starts, np.intc), np.frombuffer(loci, np.intc)
    return reference, *indices, np.frombuffer(coefficients)


def _parts(learned: Learned) -> Parts:
    reference, starts, loci, coefficients = _arrays(learned)
    return Parts(len(reference), 0, (starts, 2 * loci + ~reference[loci], coefficients))


def _through(warp: dict[str, Any], inner: Floats) -> Floats:
    """The inverse of the curves in warp.pyx."""
    a, b = warp["a"], warp["b"]
    if warp["shape"] == 2:
        ratio = np.exp((a - b) * inner)
        return np.asarray((ratio - 1) / (a - b * ratio))
    bent = np.log1p(b * inner) / b if b else inner
    return np.asarray(np.expm1(a * bent) / a if a else bent)
