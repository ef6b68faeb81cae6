"""What a search that is written in Python does with its probe."""

import numpy as np

from iagacore._core.base.batch import Batch
from iagacore._core.base.bits import pack, unpack
from iagacore._core.searches.search import SharedState
from iagacore.checks import BitArray, Floats, Ints, Steps, T

MOST_FLIPS = 64  # in one probe, which keeps it small on long strings


def scores(probe: Batch, strings: BitArray) -> Steps[Floats]:
    """A row for each string: its signed value, or -inf without one, and its violation."""
    probe.load(pack(strings, probe.n_bits, "strings"))
    yield
    return probe.results()


def flip_scores(probe: Batch, x: BitArray, loci: Ints, width: int = 1) -> Steps[Floats]:
    """The scores of each single flip."""
    found, step = [np.empty((0, 2))], max(MOST_FLIPS, width)
    packed = pack(x, probe.n_bits, "x")
    for first in range(0, len(loci), step):
        some = loci[first : first + step].astype(np.uint64)
        rows = packed.repeat(len(some), 0)
        rows[np.arange(len(some)), some // np.uint64(64)] ^= np.uint64(1) << some % np.uint64(64)
        probe.load(rows)
        yield
        found.append(probe.results())
    return np.concatenate(found)


def thinking(probe: Batch, work: Steps[T]) -> Steps[T]:
    """Run a generator that evaluates nothing, and pauses only for the clock."""
    probe.load(np.empty(0, np.uint64))
    return (yield from work)


def finished(work: Steps[T]) -> T:
    """Run such a generator without its pauses."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        outcome: T = end.value
        return outcome


def best_bits(shared: SharedState) -> BitArray:
    bits: BitArray = unpack(shared.best_string, shared.n_bits)[0]
    return bits
