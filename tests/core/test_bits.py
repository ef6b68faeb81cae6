import numpy as np
import pytest
from helpers import Bare
from twins import Random

from iagacore._core.base.bits import pack, unpack
from iagacore._core.base.proposer import Generational
from iagacore._core.gate.cache import Cache

SIZES = [1, 7, 8, 15, 16, 17, 63, 64, 65, 130, 100_000]


@pytest.mark.parametrize("n_bits", SIZES)
def test_packing_agrees_with_numpy(n_bits):
    X = np.random.default_rng(n_bits).random((3, n_bits)) < 0.5
    expected = np.packbits(np.pad(X, [(0, 0), (0, -n_bits % 64)]), axis=1, bitorder="little")
    assert pack(X, n_bits, "x").tobytes() == expected.tobytes()
    assert (unpack(pack(X, n_bits, "x"), n_bits) == X).all()


def test_any_nonzero_byte_of_a_boolean_array_is_true():
    odd = np.array([0, 2, 255, 1] * 5, np.uint8).view(bool)
    assert unpack(pack(odd, 20, "x"), 20)[0].tolist() == [False, True, True, True] * 5


@pytest.mark.parametrize("n_bits", [1, 64, 65])
def test_the_generator_is_numpys_sfc64(n_bits):
    twin = Random(12345)
    assert (
        Bare(Generational(n_bits, 5, 5, 12345)).ask() == [twin.string(n_bits) for _ in range(5)]
    ).all()


def test_a_full_cache_forgets_its_oldest_strings_only():
    from iagacore._core.genetic.generation import GeneticAlgorithm
    from iagacore._core.genetic.mutation import Mutation

    settings = {"guards_clones": False, "learns": False, "elitist": True}
    kernel = GeneticAlgorithm([Mutation(11, 1, 0.5)], 1, population=20, pressure=1, **settings)
    engine = Bare(kernel, Cache(1, 400)).engine
    engine.max_evals = 5000
    last_seen, gaps = {}, []

    def objective(x):
        if x.tobytes() in last_seen:
            gaps.append(engine.ledger.archive.nfev - last_seen[x.tobytes()])
        last_seen[x.tobytes()] = engine.ledger.archive.nfev
        return 0

    engine.advance(objective, 60)
    assert len(gaps) > 1000
    assert min(gaps) > 300 - 20
