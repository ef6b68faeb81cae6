from collections.abc import Sequence

from iagacore.checks import Floats

def expected_gains(predictions: Floats, levels: Sequence[float] | Floats) -> Floats: ...
