"""Collects each benchmark's figures, and prints them side by side at the end of the run."""

import time
from collections import defaultdict
from collections.abc import Callable

import pytest

from iagacore.tables import aligned

TABLES: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))


@pytest.fixture
def note(benchmark):
    def note(table: str, row: str, **figures: float) -> None:
        TABLES[table][row].update(figures)
        benchmark.extra_info.setdefault(row, {}).update(figures)

    return note


@pytest.fixture
def timed(benchmark):
    """The least time of a few rounds, which pytest-benchmark also records, and the last result."""

    def timed(function: Callable[[], object], rounds: int = 5) -> tuple[float, object]:
        times = []

        def once() -> object:
            began = time.perf_counter()
            result = function()
            times.append(time.perf_counter() - began)
            return result

        result = benchmark.pedantic(once, rounds=rounds)
        return min(times), result

    return timed


def pytest_terminal_summary(terminalreporter):
    for title, rows in TABLES.items():
        columns = list(dict.fromkeys(name for row in rows.values() for name in row))
        body = [[name, *(shown(row.get(c)) for c in columns)] for name, row in rows.items()]
        terminalreporter.write_line(f"\n{title}\n\n{aligned([['', *columns], *body])}")


def shown(figure: float | None) -> str:
    return "" if figure is None else f"{figure:,.0f}" if abs(figure) >= 100 else f"{figure:.3g}"
