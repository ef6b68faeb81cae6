from typing import final

from iagacore._core.archive.archive import Archive
from iagacore._core.base.proposer import Proposer
from iagacore._core.gate.gate import Gate

@final
class Ledger:
    n_steps: int
    def __init__(self, proposer: Proposer, gate: Gate, archive: Archive) -> None: ...
    @property
    def archive(self) -> Archive: ...
