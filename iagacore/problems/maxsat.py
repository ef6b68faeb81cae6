"""Maximum satisfiability, with weights and hard clauses."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from iagacore import checks
from iagacore.checks import Ints, Seed
from iagacore.problems.arrays import checked_indices, checked_weights, covering
from iagacore.problems.base import Structured
from iagacore.sampling import distinct_draws


class Flat(NamedTuple):
    """Clauses without a Python object for each."""

    lengths: Ints
    literals: Ints

    def lists(self) -> list[list[int]]:
        literals, ends = self.literals.tolist(), np.cumsum(self.lengths).tolist()
        return [literals[end - n : end] for end, n in zip(ends, self.lengths.tolist(), strict=True)]


Clauses = Iterable[Sequence[int]] | Ints | Flat


class MaxSAT(Structured):
    """The weight of the satisfied clauses; the `hard` ones are a constraint.

    Literals are as in DIMACS files: 3 asks for `x[2]` to be true, and -3 for it to be false.
    A negative weight is a price for satisfying the clause.
    """

    def __init__(
        self,
        clauses: Clauses,
        weights: ArrayLike | None = None,
        *,
        hard: Clauses = (),
        n_bits: int | None = None,
    ) -> None:
        self._soft, self._hard = soft, hard = _flattened(clauses), _flattened(hard)
        needed = max(np.abs(flat.literals).max(initial=0) for flat in (soft, hard))
        super().__init__(covering(n_bits, int(needed), "clauses"))
        self.weights, self._counts = checked_weights(
            "the weights", np.ones(len(soft.lengths), int) if weights is None else weights, reach=1
        )
        if self.weights.shape != soft.lengths.shape:
            raise ValueError(f"weights must be {len(soft.lengths)} numbers, one for each clause")
        self.weights.flags.writeable = False
        self._constant = float(self.weights.sum())
        self._state(
            (soft.lengths, _falsifying(soft.literals), -self.weights),
            (hard.lengths, _falsifying(hard.literals), np.full(len(hard.lengths), -np.inf)),
        )

    @classmethod
    def random(cls, n_bits: int, n_clauses: int, length: int = 3, *, seed: Seed = None) -> Self:
        """L-SAT: clauses of `length` distinct variables, each negated on a fair coin."""
        n_bits = checks.integer("n_bits", n_bits, 1, checks.MAX_BITS)
        n_clauses = checks.integer("n_clauses", n_clauses, 0, checks.MAX_PARTS)
        length = checks.integer("length", length, 1, n_bits)
        checks.within_limit("the literals", n_clauses * length, checks.MAX_CELLS)
        rng = checks.generator(seed)
        variables = 1 + distinct_draws(n_bits, length, n_clauses, rng).astype(np.int64)
        return cls(variables * rng.choice([-1, 1], variables.shape), n_bits=n_bits)

    @property
    def clauses(self) -> list[list[int]]:
        return self._soft.lists()

    @property
    def hard(self) -> list[list[int]]:
        return self._hard.lists()

    def cost(self, x: ArrayLike) -> Any:
        """The weight of the falsified soft clauses, which MaxSAT tables report."""
        return self._typed(self._constant - self._values(x), x)


def _flattened(clauses: Clauses) -> Flat:
    if isinstance(clauses, np.ndarray) and clauses.ndim == 2:
        clauses = Flat(np.full(len(clauses), clauses.shape[1]), clauses.ravel())
    elif not isinstance(clauses, Flat):
        try:
            rows = list(clauses)
            clauses = Flat(np.array([len(row) for row in rows], int), np.array([*chain(*rows)]))
        except (TypeError, ValueError):
            raise TypeError("clauses must be lists of integers, such as [[1, -2], [3]]") from None
    literals = checked_indices("literals", clauses.literals)
    if literals.ndim != 1 or not literals.all():
        raise ValueError("a literal is an integer other than 0: variables count from 1")
    return Flat(clauses.lengths, literals)


def _falsifying(literals: Ints) -> Ints:
    return np.where(literals < 0, -2 * literals - 1, 2 * literals - 2)
