from dataclasses import FrozenInstanceError, dataclass
from statistics import fmean

import numpy as np
import pytest
from helpers import outcome, rugged

import iagacore as ic
from iagacore.problems import NK, RoyalRoad


def generations(method, blocks, size, runs):
    roads = (RoyalRoad(blocks, size, seed=seed) for seed in range(runs))
    return fmean(ic.maximize(road, method=method, seed=i).nit for i, road in enumerate(roads))


@pytest.mark.parametrize(
    ("blocks", "size", "runs", "most"),
    [
        (4, 8, 300, 4.78),
        (8, 8, 20, 34),
        (16, 8, 20, 129),
        (4, 16, 15, 607),
        (8, 16, 10, 680),
        (16, 16, 20, 700),
    ],
)
def test_iaga_plus_needs_half_the_papers_generations(blocks, size, runs, most):
    assert generations("iaga+", blocks, size, runs) <= most


def test_more_adaptation_solves_sooner():
    plus, plain, traditional = (generations(m, 8, 8, 12) for m in ("iaga+", "iaga", "tga"))
    assert 2 * plus < plain < traditional / 2


def test_plateau_reinforcement_matters():
    without = generations(ic.IAGAPlus(plateau_reinforcement=False), 16, 8, 4)
    assert without > 4 * generations("iaga+", 16, 8, 4)


def test_the_papers_count_every_offspring_and_stop_at_10000_generations():
    result = ic.maximize(NK(20, 2, seed=1), method=ic.TGA(population=10), seed=1)
    assert (result.nit, result.nfev) == (10_000, 100_010)


@pytest.mark.parametrize(
    "change",
    [
        {"ras": False},
        {"oas": False},
        {"clone_guard": False},
        {"delta": 0.1},
        {"beta": 9},
        {"gamma": 0.01},
        {"max_cuts": 1},
        {"rank_pressure": 0.99},
        {"population": 51},
    ],
)
def test_every_setting_has_an_effect(change):
    runs = [
        ic.maximize(NK(200, 4, seed=1), method=ic.IAGAPlus(**settings), max_evals=9000, seed=1)
        for settings in ({}, change)
    ]
    assert runs[0].history != runs[1].history


def test_iaga_traces_rates_and_learns_what_not_to_flip():
    road = RoyalRoad(8, 8, seed=1)
    result = ic.maximize(road, method="iaga+", target=None, max_evals=30_000, seed=1)
    assert result.trace["rates"].shape == (len(result.trace["nfev"]), 10)
    assert result.trace["mutation_rate"] + result.trace["crossover_rate"] == pytest.approx(1)
    assert np.median(np.where(road.target, result.sites["p10"], result.sites["p01"])) < 0.01
    equal = ic.maximize(road, method=ic.IAGA(ras=False), max_evals=3000, seed=1)
    assert equal.trace["rates"] == pytest.approx(0.1)


@dataclass
class Vote(ic.Operator):
    """Takes the parents' majority, then sets a share of the bits."""

    share: float
    n_parents = 3
    log = []  # noqa: RUF012

    def apply(self, parents, rng):
        return (parents.sum(0) > 1) | (rng.random(parents.shape[1]) < self.share)

    def offspring(self, mate, rng):
        self.log.append("bred")
        return Vote(min(1, (self.share + mate.share) * rng.random()))

    def learn(self, parents, child, event):
        self.log.append(event)


@pytest.mark.parametrize("kind", [ic.IAGA, ic.IAGAPlus])
def test_an_operator_of_ones_own_is_adapted_beside_the_others(kind):
    Vote.log.clear()
    method = kind(population=100, operators=[Vote(0.001), Vote(0.01), Vote(0.02)])
    first, second = (ic.maximize(np.sum, 3000, method=method, max_evals=2000, seed=1) for _ in "ab")
    assert outcome(first) == outcome(second)
    assert np.ptp(first.trace["Vote_rate"]) > 0.1
    assert "bred" in Vote.log
    assert (ic.Event.ABSOLUTE_IMPROVEMENT in Vote.log) == (kind is ic.IAGAPlus)
    assert [vote.share for vote in method.operators] == [0.001, 0.01, 0.02]


def test_a_bad_child_is_named():
    class Short(ic.Operator):
        def apply(self, parents, rng):
            return parents[0, 1:]

    with pytest.raises(ValueError, match=r"Short\.apply must have shape"):
        ic.maximize(rugged, 30, method=ic.IAGA(operators=[Short()]))


def test_clga_defaults_are_the_papers():
    assert [ic.CLGA().sizes(n) for n in (1, 30, 100)] == [(20, 1), (20, 23), (20, 75)]
    assert ic.CLGA(combination_ratio=15).sizes(100) == (20, 75)
    assert ic.CLGA(combination_ratio=0.1, k=2, detectors=10).sizes(30) == (5, 10)


def test_certainty_is_traced_and_bounded():
    result = ic.maximize(NK(30, 2, seed=1), method="clga", max_evals=30_000, seed=1)
    trace = result.trace
    assert len(trace["nfev"]) == len(trace["certainty"]) == len(trace["unanimous"]) <= 129
    assert trace["nfev"][-1] == 30_000
    assert trace["certainty"][-1] == pytest.approx(result.sites["certainty"].mean())
    assert trace["certainty"][-1] > max(0.9, trace["certainty"][1])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ic.CLGA(k=41), "more than the 40 bits"),
        (lambda: ic.CLGA(detectors=41), "more than the 40 combinations"),
        (lambda: ic.CLGA(k=30), "bins"),
        (lambda: ic.CLGA(k=20, detectors=40), "bins"),
        (lambda: ic.CLGA(mates=20), "mates"),
        (lambda: ic.CLGA(k=10, combination_ratio=1), "population"),
        (lambda: ic.CLGA(population=5, combination_ratio=1), "not both"),
        (lambda: ic.TGA(population=1), "population"),
        (lambda: ic.TGA(crossover_rate=0.8), "crossover_rate"),
        (lambda: ic.IAGA(rank_pressure=0), "rank_pressure"),
        (lambda: ic.IAGA(delta=float("nan")), "delta"),
        (lambda: ic.Auto(batch_size=0), "batch_size"),
    ],
)
def test_impossible_settings_are_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        ic.Optimizer(40, method=make())


def test_settings_are_frozen():
    with pytest.raises(FrozenInstanceError):
        ic.TGA().population = 3
