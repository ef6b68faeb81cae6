"""Resuming: the seeded search runs again, and the journal answers for the objective."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from iagacore._core.gate.engine import Engine
from iagacore._core.gate.records import N_KEPT
from iagacore._core.gate.values import as_violation
from iagacore.checks import Bits
from iagacore.evaluation.journal import Journal
from iagacore.result import string_from
from iagacore.search import Setup

TOLERANCE = 1e-6  # relative; threads and GPUs may sum in another order


class Replay:
    def __init__(self, journal: Journal, setup: Setup) -> None:
        self.journal, self._setup = journal, setup
        self._stored = journal.settings()
        self._unclaimed: dict[bytes, list[float]] = {}  # each string's values, the next one last
        self.n_unclaimed = 0
        self.diverged = False  # the search wants new strings while stored ones are unclaimed
        self._best: list[tuple[bytes, float]] | None = None
        self._verified = setup.noisy

    def adopt(self, key: int, *, seeded: bool) -> int:
        """Load the journal if it is this search's, and return the key of the seed to go on with."""
        setup, stored = self._setup, self._stored
        given = {
            "n_bits": setup.n_bits,
            "sense": "max" if setup.sign > 0 else "min",
            "n_ones": list(setup.n_ones),
            "noisy": setup.noisy,
            "seed": key if seeded else stored.get("seed", key),
        }
        try:
            rows = self.journal.evaluations(stored.get("n_bits", setup.n_bits))
            for name, value in given.items():
                if rows and stored.get(name) != value:
                    was = "another seed" if name == "seed" else f"{name}={stored.get(name)!r}"
                    now = "leave seed out to go on" if name == "seed" else f"not {value!r}"
                    raise self.journal.refusal(f"is from a run with {was}; {now}")
            if not rows:
                self._stored = {}
                self.journal.store(**given)
        except BaseException:
            self.journal.close()
            raise
        for string, value in reversed(rows):
            self._unclaimed.setdefault(string, []).append(value)
        self.n_unclaimed = len(rows)
        return key if seeded else int(stored.get("seed", key))

    def settle(self, batch_size: int, problem: str | None) -> int:
        """Check a built-in problem's digest, and return the batch size of the first run."""
        if not self._stored:
            self.journal.store(batch_size=batch_size, problem=problem)
        elif problem and self._stored.get("problem") not in (None, problem):
            raise self.journal.refusal("is from a run on another problem")
        return int(self._stored.get("batch_size", batch_size))

    def verify(self, value_of: Callable[[Bits], float | None], dtype: np.dtype[Any]) -> None:
        """Evaluate the best string and two others again, in case the objective has changed."""
        self.journal.settings()  # takes the file again, if an earlier run has let go of it
        if self._verified:
            return
        finite = {value: x for x, value in self._ranked()[::-1] if math.isfinite(value)}
        entries = [(x, value) for value, x in reversed(finite.items())]
        thirds = [entries[i * len(entries) // 3 : (i + 1) * len(entries) // 3] for i in range(3)]
        for third in thirds:
            for string, signed in islice(self._feasible(third), 1):
                was = self._setup.sign * signed
                now = value_of(string_from(string, self._setup.n_bits, dtype))
                spread = abs(entries[0][1] - entries[len(entries) // 2][1])
                if now is not None and not math.isclose(
                    now, was, rel_tol=1e-12, abs_tol=TOLERANCE * (spread or abs(was))
                ):
                    raise self.journal.refusal(
                        f"is from another objective: a string that gave {was} now gives {now}. "
                        "Use a new file, with noisy=True if values vary between calls"
                    )
        self._verified = True

    def waiting(self, engine: Engine, most: int) -> tuple[Bits, list[int], str | None]:
        """Answer the waiting rows that the journal holds.

        Returns those that are still to be evaluated with their tickets, or a reason to stop.
        """
        rows, tickets = engine.ask(most), engine.tickets()
        if not self.n_unclaimed:
            return rows, tickets, None
        fresh, known, values = [], [], []
        for place, string in enumerate(engine.packed(tickets)):
            if string in self._unclaimed:
                known.append(tickets[place])
                values.append(self._unclaimed[string].pop())
                self.n_unclaimed -= 1
                if not self._unclaimed[string]:
                    del self._unclaimed[string]
            else:
                fresh.append(place)
        if known:
            log, engine.log, self._best = engine.log, None, None
            try:
                engine.answer(known, values, "the journal")
            finally:
                engine.log = log
        stop = None
        if fresh and self.n_unclaimed:  # the search has changed, but those rows were paid for too
            self.diverged = True
            room = engine.max_evals - engine.records.nfev - len(engine.held()) - self.n_unclaimed
            if any(value >= engine.target for _, value in self.best_unclaimed()[:1]):
                stop = "target"
            elif room <= 0:
                stop = "max_evals"
            fresh = [] if stop else fresh[:room]
        return rows[fresh], [tickets[place] for place in fresh], stop

    def flush(self, engine: Engine) -> None:
        """Commit the evaluations that the engine has logged."""
        if engine.log:
            self.journal.append(engine.log)
            engine.log = []

    def best_unclaimed(self) -> list[tuple[bytes, float]]:
        if self._best is None:
            self._best = list(islice(self._feasible(self._ranked()), N_KEPT))
        return self._best

    def _ranked(self) -> list[tuple[bytes, float]]:
        """With signed values, best first."""
        sign, stored = self._setup.sign, reversed(self._unclaimed.items())
        samples = {x: [sign * y for y in values if not math.isnan(y)] for x, values in stored}
        if not self._setup.noisy:
            return sorted(((x, ys[-1]) for x, ys in samples.items() if ys), key=lambda e: -e[1])
        # Of the strings measured most, earlier values pick one and later ones say what it is worth.
        most = max(map(len, samples.values()), default=0)
        audited = [(x, ys) for x, ys in samples.items() if len(ys) >= max(2, most / 4)]
        if not audited:
            return []
        x, ys = max(audited, key=lambda entry: np.mean(entry[1][len(entry[1]) // 2 :]))
        return [(x, float(np.mean(ys[: len(ys) // 2])))]

    def _feasible(self, entries: list[tuple[bytes, float]]) -> Iterator[tuple[bytes, float]]:
        """The constraint may have changed since the rows were written."""
        setup = self._setup
        for entry in entries:
            if setup.constraint is None or not as_violation(
                setup.constraint(string_from(entry[0], setup.n_bits, setup.dtype))
            ):
                yield entry
