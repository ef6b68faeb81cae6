"""What the optimizer asks of a method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from iagacore import checks
from iagacore._core.base.method import Method as Kernel
from iagacore._core.fitness.parts import Parts
from iagacore._core.gate.gate import Gate
from iagacore.methods.model import Model
from iagacore.result import Series


@dataclass(frozen=True)
class Task:
    """All that a method is told. The gate can screen a string, but cannot evaluate one."""

    n_bits: int
    sign: float
    noisy: bool
    gate: Gate
    stated: Parts | None  # the structure of a problem that states it
    batch_size: int  # that would keep the objective busy
    random: Random

    def seed(self) -> int:
        return self.random.getrandbits(64)


class Strategy:
    """A method at work: its compiled kernel, and its part in Python."""

    adapts = False  # whether `adapt` is due after every generation

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel

    def adapt(self) -> None:
        pass

    def sample(self) -> Any:
        """One point of the trace. It must be cheap; `summarize` runs only on demand."""
        return None

    @staticmethod
    def summarize(samples: Sequence[Any]) -> Series:
        return {}

    def sites(self) -> Callable[[], Series]:
        return dict

    def model(self) -> Callable[[], Model] | None:
        return None

    def default_evaluations(self, *, compiled: bool) -> int | None:
        """None stands for the papers' 10,000 generations."""
        return None if compiled else min(max(100 * self.kernel.batch.n_bits, 5_000), 100_000)


class Method(ABC):
    """The settings of a method. They never change, so one object can serve many runs."""

    @abstractmethod
    def _start(self, task: Task) -> Strategy: ...

    @abstractmethod
    def _check(self, n_bits: int) -> None:
        """Refuse settings that are impossible on strings of this length."""

    def _needs_cache(self, stated: Parts | None) -> bool:
        """On a built-in problem. The papers count every offspring."""
        return False

    def _whole(self, name: str, low: int = 1, high: float = math.inf) -> None:
        """Check a setting and store it as an int."""
        object.__setattr__(self, name, checks.integer(name, getattr(self, name), low, high))
