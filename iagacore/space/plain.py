"""Plain bit strings."""

from typing import Any

import numpy as np

from iagacore import checks, tables
from iagacore._core.base.bits import pack, unpack
from iagacore._core.gate.layout import Layout
from iagacore.checks import BitArray, Words
from iagacore.space.base import Space
from iagacore.space.settings import Bits

MOST_SHOWN = 500


class BitSpace(Space):
    def __init__(self, n_bits: Any, n_ones: Any = None, dtype: Any = None) -> None:
        self.bits = Bits(checks.integer("n_bits", n_bits, 1, checks.MAX_BITS), n_ones=n_ones)
        self.layout = Layout([self.bits.field(0, 0, 0, 0)], [])
        self.dtype = np.dtype(bool if dtype is None else dtype)
        self.is_boolean = self.dtype.kind == "b"

    def decode(self, packed: Words) -> BitArray:
        return unpack(packed, self.bits.n_bits).astype(self.dtype, copy=False)

    def encode(self, candidates: Any, name: str) -> Words:
        packed = pack(candidates, self.bits.n_bits, name)
        if self.layout.bounded:
            low, high = self.bits.bounds
            for row, ones in enumerate(unpack(packed, self.n_bits).sum(1).tolist()):
                if not low <= ones <= high:
                    raise ValueError(
                        f"row {row} of {name} has {ones} ones, outside n_ones={(low, high)}"
                    )
        return packed

    def count(self) -> int:
        return self.bits.count

    def labels(self) -> list[Any]:
        return list(range(self.n_bits))

    def record(self, string: Any) -> dict[str, Any]:
        return {"x": string}

    def nothing(self) -> Any:
        return np.empty(0, self.dtype)

    def text(self, string: Any) -> str:
        return tables.cell(string, MOST_SHOWN)
