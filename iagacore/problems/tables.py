"""Means of small tables: the IAGA paper's equation 1, and NK landscapes."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from iagacore import checks
from iagacore.checks import BitArray, Seed
from iagacore.problems.arrays import checked_indices, checked_weights
from iagacore.problems.base import Structured, starts_of
from iagacore.sampling import distinct_draws

Part = tuple[Sequence[int], ArrayLike | Callable[[BitArray], Any]]


class SumOfParts(Structured):
    """The mean of your own parts.

    Each part is `(loci, table)`. The table has a value for each setting of those loci, with the
    first locus as the highest bit of the index; or it is a function of their bits, which is
    tabulated once.
    """

    def __init__(self, n_bits: int, parts: Iterable[Part]) -> None:
        super().__init__(n_bits)
        given = [(checked_indices("a part's loci", loci), table) for loci, table in parts]
        if not given:
            raise ValueError("parts must not be empty")
        n_cells = sum(2 ** min(loci.size, 64) for loci, _ in given)
        checks.within_limit("the tables' entries", n_cells, checks.MAX_CELLS)
        tables = []
        for i, (loci, table) in enumerate(given):
            if loci.ndim != 1 or len(set(loci.tolist())) < len(loci):
                raise ValueError(f"the loci of part {i} must be a list without repeats")
            if len(loci) and not 0 <= loci.min() <= loci.max() < self.n_bits:
                raise ValueError(f"the loci of part {i} must lie in 0..{self.n_bits - 1}")
            if callable(table):
                table = [table(np.array(x, bool)) for x in product((0, 1), repeat=len(loci))]
            if np.size(table) != 2 ** len(loci):
                raise ValueError(
                    f"part {i} has {len(loci)} loci, so its table needs {2 ** len(loci)} values, "
                    f"not {np.size(table)}"
                )
            tables.append(np.ravel(table))
        cells, _ = checked_weights("the tables' values", np.concatenate(tables))
        starts = starts_of([len(loci) for loci, _ in given])
        self._tables = starts, np.concatenate([loci for loci, _ in given]), cells
        self._divisor = len(given)


class NK(Structured):
    """Kauffman's landscape: each bit and `k` neighbours index a table of uniform random values.

    The neighbours are the next `k` on a ring, or else drawn at random. `loci[i]` names the bits
    that index `tables[i]`, highest first.
    """

    def __init__(self, n_bits: int, k: int, *, adjacent: bool = True, seed: Seed = None) -> None:
        super().__init__(n_bits)
        n_bits, self.k = self.n_bits, checks.integer("k", k, 0, self.n_bits - 1)
        checks.within_limit("the tables' entries", n_bits << min(self.k + 1, 64), checks.MAX_CELLS)
        rng, own = checks.generator(seed), np.arange(n_bits)[:, None]
        self.tables = rng.random((n_bits, 2 << self.k))
        steps = np.arange(self.k)
        if not checks.flag("adjacent", adjacent):
            steps = distinct_draws(n_bits - 1, self.k, n_bits, rng)
        self.loci = np.hstack([own, (own + 1 + steps) % n_bits])
        self.tables.flags.writeable = self.loci.flags.writeable = False
        self._tables = starts_of(np.full(n_bits, self.k + 1)), self.loci.ravel(), self.tables
        self._divisor = n_bits
