import numpy as np
import pytest
import twins
from helpers import Bare, rugged
from scipy.stats import ttest_ind

from iagacore._core.clga.collective import CollectiveLearning
from iagacore.methods.clga.certainty import by_site
from iagacore.methods.clga.dealing import deal


def run_both(n_bits, k, population, detectors, mates, history, n_sites, objective, generations):
    sites = deal(n_bits, k, population, detectors, 5)
    kernel = CollectiveLearning(n_bits, sites, 9, n_mates=mates, history=history, n_sites=n_sites)
    bare, twin = Bare(kernel), twins.CLGA(n_bits, sites.tolist(), 9, mates, history, n_sites)
    for _ in range(generations):
        strings = bare.ask()
        assert (strings == twin.ask()).all()
        values = [float(objective(x)) for x in strings]
        bare.tell(values)
        twin.tell(strings, values)
    return kernel, twin


@pytest.mark.parametrize(
    "settings",
    [
        (30, 1, 8, 23, 1, 4, 5),
        (400, 1, 3, 300, 2, 4, 170),
        (65, 2, 5, 20, 3, 2, 30),
        (12, 3, 4, 9, 2, 6, 12),
        (20, 5, 3, 6, 1, 1, 3),
        (4, 1, 3, 3, 2, 64, 0),
        (1, 1, 2, 1, 1, 4, 1),
    ],
)
@pytest.mark.parametrize("objective", [rugged, lambda x: np.sin(rugged(x)) - 0.5, lambda x: 0])
def test_the_kernels_agree_with_the_twin_bit_for_bit(settings, objective):
    run_both(*settings, objective, 80 if settings[0] < 100 else 12)


@pytest.mark.filterwarnings("ignore:Precision loss")
def test_certainty_is_one_minus_the_p_value_of_a_pooled_t_test():
    kernel, twin = run_both(20, 1, 12, 15, 1, 4, 3, lambda x: np.sin(rugged(x)) + 3 * x[0], 25)
    camps = [([], []) for _ in range(20)]
    for member in twin.members:
        for weight, state in member.opinions():
            ((site, bit),) = state.items()
            camps[site][bit].append(weight)
    expected = [1 - ttest_ind(*pair).pvalue if all(pair) else 1 for pair in camps]
    sites = by_site(kernel.detectors.statistics())
    assert sites["certainty"] == pytest.approx(expected, abs=1e-5)
    assert sites["unanimous"].tolist() == [not all(pair) for pair in camps]
    assert 0 < sites["unanimous"].sum() < 20


@pytest.mark.parametrize(
    "settings", [(30, 1, 20, 23), (6, 2, 7, 15), (9, 3, 5, 10), (500, 4, 20, 50)]
)
def test_detectors_are_dealt_without_replacement(settings):
    hands = [[frozenset(sites) for sites in hand] for hand in deal(*settings, 1).tolist()]
    assert all(len(set(hand)) == settings[3] for hand in hands)
    assert all(len(sites) == settings[1] for hand in hands for sites in hand)
    counts = [sum(sites in hand for hand in hands) for sites in set().union(*hands)]
    assert max(counts) - min(counts) <= 1
