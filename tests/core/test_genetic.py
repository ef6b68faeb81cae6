import numpy as np
import pytest
from helpers import Bare

from iagacore._core.base.bits import pack
from iagacore._core.genetic.crossover import Crossover
from iagacore._core.genetic.generation import GeneticAlgorithm
from iagacore._core.genetic.mutation import Mutation
from iagacore._core.genetic.operator import OperatorKernel, PythonOperator


def started(operator, parents, values, pressure=0.7, **switches):
    switches = {"guards_clones": False, "learns": False, "elitist": True} | switches
    kernel = GeneticAlgorithm([operator], 1, population=len(parents), pressure=pressure, **switches)
    kernel.start_from(pack(parents, operator.n_bits, "parents"))
    bare = Bare(kernel)
    bare.ask()
    bare.tell(values)
    return kernel, bare


def numbered(count):
    return (np.arange(count)[:, None] >> np.arange(16) & 1).astype(bool)


def number(strings):
    return strings @ (1 << np.arange(16))


@pytest.mark.parametrize("n_bits", [1, 63, 65, 300])
@pytest.mark.parametrize("plateaus", [True, False])
def test_learn_as_you_go_and_the_flips_that_follow(n_bits, plateaus):
    rng = np.random.default_rng(n_bits)
    parent, size = rng.random(n_bits) < 0.5, 4000
    mutation = Mutation(n_bits, 0.8, 0.11, plateaus)
    _, bare = started(mutation, np.tile(parent, (size, 1)), np.zeros(size), learns=True)
    flips = bare.ask() ^ parent
    changes = (
        rng.choice([-1.0, 0.0], size, p=[0.8, 0.2])
        if plateaus
        else -1.0 * (rng.random(size) < 0.004)
    )
    bare.tell(np.where(flips.any(1), changes, -1))

    scores = np.where(changes < 0, -1, 4 * plateaus) @ flips
    learned = np.clip(0.11 * 2.0 ** np.clip(scores, -4, 6), 0.1 / n_bits, 0.5 / 0.8)
    expected = np.full((2, n_bits), 0.11)
    expected[parent.astype(int), np.arange(n_bits)] = learned
    assert mutation.chances() == pytest.approx(0.8 * expected, rel=1e-6)

    _, bare = started(mutation, np.tile(parent, (20_000, 1)), np.zeros(20_000))
    chances = 0.8 * learned
    errors = ((bare.ask() ^ parent).mean(0) - chances) / np.sqrt(chances * (1 - chances) / 20_000)
    assert np.abs(errors).max() < 4.5


@pytest.mark.parametrize("p", [0, 2e-6, 3e-4, 0.025, 1])
def test_chances_finer_than_the_planes_are_exact(p):
    _, bare = started(Mutation(100_000, 1, p), np.zeros((500, 100_000), bool), np.zeros(500))
    assert abs(bare.ask().sum() - p * 5e7) <= 4 * np.sqrt(5e7 * p * (1 - p))


def test_a_blend_is_the_mean_but_for_one_wrapping_segment():
    one, other = Mutation(100, 1, 0.1), Mutation(100, 1, 0.3)
    for boost, inside in ((True, 0.5), (False, 0.5 * 0.2 / 32)):
        expected = np.full((2, 100), 0.5 * 0.2)
        expected[:, [98, 99, 0]] = inside
        assert one.blend(other, 0.5, 98, 3, boost).chances() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("n_bits", "n_cuts"), [(2, 1), (64, 1), (65, 9), (130, 64), (130, 120), (130, 129), (5000, 900)]
)
def test_crossover_cuts_at_distinct_uniform_points(n_bits, n_cuts):
    parents = np.array([np.zeros(n_bits, bool), np.ones(n_bits, bool)])
    _, bare = started(Crossover(n_bits, n_cuts), parents, [0, 0])
    cuts = []
    for _ in range(1500):
        first, second = bare.ask()
        assert (first != second).all()
        cuts.append(first[1:] != first[:-1])
        bare.tell([-1, -1])
    assert (np.sum(cuts, axis=1) == n_cuts).all()
    p = n_cuts / (n_bits - 1)
    assert np.abs(np.mean(cuts, axis=0) - p).max() <= 5.5 * np.sqrt(p * (1 - p) / 1500)


@pytest.mark.parametrize("pressure", [0.3, 0.7, 0.99])
def test_parents_are_drawn_by_rank(pressure):
    order = np.random.default_rng(0).permutation(40_000)
    _, bare = started(OperatorKernel(16), numbered(40_000), -order.astype(float), pressure)
    shares = np.bincount(order[number(bare.ask())], minlength=8)[:8] / 40_000
    expected = (1 - pressure) * pressure ** np.arange(8)
    assert shares == pytest.approx(expected, abs=4 * np.sqrt(expected[0] / 40_000))


def test_the_clone_guard_flips_one_bit():
    _, bare = started(
        OperatorKernel(16), np.zeros((400, 16), bool), np.zeros(400), guards_clones=True
    )
    children = bare.ask()
    assert (children.sum(1) == 1).all()
    assert children.any(0).all()


class Scripted:
    """Makes new numbered children, and notes whose they are."""

    n_parents = 3

    def __init__(self, first):
        self.next, self.families, self.events = first, [], []

    def apply(self, parents, rng):
        self.families.append(number(parents).tolist())
        self.next += 1
        return numbered(self.next)[-1]

    def learn(self, parents, child, event):
        self.events.append(event)


def test_events_and_replacement_follow_the_paper():
    size, operator = 12, Scripted(12)
    values = np.random.default_rng(3).integers(0, 4, 600) + np.arange(600) // 40
    kernel, bare = started(
        PythonOperator(16, operator, None, range(4)), numbered(size), values[:size], 1, learns=True
    )
    alive, seen = list(range(size)), set()
    for _ in range(40):
        children = number(bare.ask()).tolist()
        bare.tell(values[children])
        expected = []
        for child, family in zip(children, operator.families[-size:], strict=True):
            assert len(set(family)) == 3
            assert set(family) <= set(alive)
            value, parents = values[child], values[family]
            tests = value > values[alive].max(), value > parents.max(), value < parents.min(), True
            expected.append(tests.index(True))
        assert operator.events[-size:] == expected
        assert kernel.events() == [tuple(expected.count(event) for event in range(4))]
        seen |= set(expected)

        # Children displace parents on ties; among themselves, tied ones fall at random.
        def merit(i):
            return values[i], i // size

        bar = sorted(map(merit, alive + children))[-size]
        alive = [i for i in alive + children if merit(i) >= bar]
    assert seen == {0, 1, 2, 3}
