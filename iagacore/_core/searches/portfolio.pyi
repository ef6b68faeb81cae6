from collections.abc import Callable
from typing import final

from iagacore._core.base.proposer import Proposer
from iagacore._core.searches.search import Search, SharedState

@final
class Portfolio(Proposer):
    round_cost: float
    def __init__(
        self,
        shared: SharedState,
        searches: list[Search],
        weigh: Callable[[], list[float]],
        free_cost: float,
    ) -> None: ...
