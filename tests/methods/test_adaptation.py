from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iagacore.adaptation import oas
from iagacore.adaptation.ras import RAS, allot
from iagacore.adaptation.records import defeats


def test_records_rank_in_four_steps_by_frequency():
    falling = [(1, 0, 9, 0), (1, 19, 0, 0), (0, 2, 8, 0), (0, 1, 0, 9), (0, 1, 1, 8), (0, 0, 5, 0)]
    assert defeats(falling) == [5, 4, 3, 2, 1, 0]
    assert defeats([(1, 2, 3, 4), (7, 14, 21, 28), (0, 0, 0, 0)]) == [1, 1, 0]


def test_rewards_follow_equation_2():
    ras = RAS([1.0, 2.0])
    ras.update([3, 0])
    assert ras.rewards == pytest.approx([0.8 + 0.1 + 3, 1.6 + 0.1])


@given(st.lists(st.floats(1e-3, 50), min_size=1, max_size=14), st.integers(2, 600), st.floats(0, 1))
def test_allotment_is_whole_and_proportional(rewards, size, offset):
    counts, n_pairs = allot(rewards, size, offset), (size + 1) // 2
    floor = n_pairs >= len(rewards)
    assert sum(counts) == 2 * n_pairs
    for count, reward in zip(counts, rewards, strict=True):
        due = floor + (n_pairs - floor * len(rewards)) * reward / sum(rewards)
        assert abs(count / 2 - due) <= 1
        assert count >= 2 * floor


def test_the_best_two_replace_the_worst_and_pass_on_their_mean_reward():
    operators, rewards = list("zabcd"), [9.0, 1, 2, 4, 8]
    place = oas.evolve(
        operators, range(1, 5), lambda a, b, _: a + b, [0, 5, 1, 7, 2], rewards, Random(0)
    )
    assert (place, operators, rewards) == (2, ["z", "a", "ca", "c", "d"], [9, 1, 2.5, 4, 8])
