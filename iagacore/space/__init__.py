"""What is searched: bit strings, or named settings held as one."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from iagacore.space.base import Space
from iagacore.space.named import NamedSpace
from iagacore.space.plain import BitSpace
from iagacore.space.settings import Bits, Float, Int, When

__all__ = ["BitSpace", "Bits", "Float", "Int", "NamedSpace", "Space", "When"]

SpaceLike: TypeAlias = int | Mapping[str, Any]


def space_from(given: SpaceLike, n_ones: Any = None, dtype: Any = None) -> Space:
    if not isinstance(given, Mapping):
        return BitSpace(given, n_ones, dtype)
    if n_ones is not None or dtype is not None:
        raise ValueError("n_ones and dtype apply to bit strings; in a space, use Bits(n, n_ones=)")
    return NamedSpace(given)
