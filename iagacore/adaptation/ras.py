"""The rate adaptive system (IAGA paper, section 3.1.2)."""

from dataclasses import dataclass


@dataclass
class RAS:
    """Rewards that fade, and grow with each rival defeated."""

    rewards: list[float]
    delta: float = 0.8
    beta: float = 0.1
    gamma: float = 1.0

    def update(self, defeats: list[int]) -> None:
        """The paper's equation 2."""
        delta, beta, gamma = self.delta, self.beta, self.gamma
        self.rewards = [
            delta * reward + beta + gamma * chi
            for reward, chi in zip(self.rewards, defeats, strict=True)
        ]


def allot(rewards: list[float], n_offspring: int, offset: float) -> list[int]:
    """Offspring in pairs, by reward. Everyone gets one pair if there are enough.

    Otherwise `offset`, uniform on [0, 1), decides whose turn it is.
    """
    n_pairs = (n_offspring + 1) // 2
    floor = n_pairs >= len(rewards)
    scale = (n_pairs - floor * len(rewards)) / sum(rewards)
    counts, reached, edge = [], 0, 0.5 if floor else 0.001 + 0.998 * offset
    for reward in rewards:
        edge += scale * reward
        counts.append(2 * (floor + int(edge) - reached))
        reached = int(edge)
    return counts
