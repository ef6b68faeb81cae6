"""A run and its journal: the file is checked, replayed into the archive, and kept up to date."""

import os
from dataclasses import asdict
from itertools import pairwise
from typing import Any

from iagacore._core.engine import telling
from iagacore.archive import journal
from iagacore.archive.reading import Contents, JournalError, refusal
from iagacore.archive.rows import Rows
from iagacore.evaluation.evaluators import Direct
from iagacore.run.options import Setup
from iagacore.run.rechecking import mismatch, recovered
from iagacore.run.run import Plan, Run
from iagacore.space import BitSpace, NamedSpace

STRIDE = 4096  # rows replayed between two chances for Ctrl-C


class Checkpoint:
    def __init__(
        self, path: str | os.PathLike[str], setup: Setup, key: int, *, seeded: bool
    ) -> None:
        self._journal, self._setup = journal.Journal(path), setup
        self._contents: Contents | None = None  # as long as nothing has been written since
        self._notes: dict[str, Any] = {}  # settings that go in with the next commit
        self._pending: set[int] = set()
        self._n_rows = self._offset = self._shift = 0
        self._progress = 0, 0
        try:
            self.key = self._adopt(key, seeded=seeded)
        except BaseException:
            self.close()
            raise

    @property
    def contents(self) -> Contents:
        self._contents = self._contents or self._journal.load()
        return self._contents

    @property
    def n_moves(self) -> int:
        """That earlier runs have made on a stated model."""
        return int(self.contents.settings.get("moves", 0))

    def plan(self, default: Plan) -> Plan:
        stored = self.contents.settings
        return Plan(**{name: stored.get(name, value) for name, value in asdict(default).items()})

    def commit_to(self, plan: Plan, problem: str | None) -> None:
        """The first call that asks or runs decides for all later ones."""
        self._notes |= asdict(plan) | ({"problem": problem} if problem else {})

    def check_objective(self, evaluator: Direct, problem: str | None) -> None:
        """Refuse another objective's file, and refund failures that have passed."""
        if problem and self.contents.settings.get("problem") not in (None, problem):
            raise self._refusal("is from a run on another problem")
        rows = self.contents.rows
        if not self._setup.noisy and (cause := mismatch(rows, self._setup, evaluator)):
            raise self._refusal(cause)
        failures, again = recovered(rows, self._setup, evaluator)
        if len(again):
            with self._journal.writing() as database:
                journal.refund(database, (failures + 1).tolist())
                journal.append(database, len(rows) + 1, again, 0)
            self._contents = None

    def restore(self, run: Run, *, following: bool = True) -> None:
        """Give a new run the stored rows; if `following`, its method takes its steps again."""
        settings, rows, engine = self.contents.settings, self.contents.rows, run.engine
        # After a change of the search, the rows of later calls replay again.
        starts, follows = settings.get("resumed_at", []), following
        for start, end in pairwise([0, *starts, len(rows)]):
            follows = following
            for first in range(start, end, STRIDE):
                follows = telling.replay(engine, rows[first : min(first + STRIDE, end)], follows)
        if follows:
            telling.retrace(engine, settings.get("steps", 0))
        elif len(rows):
            self._notes["resumed_at"] = sorted({*starts, len(rows)})
        telling.restore(engine, self.contents.pending)
        if not follows:
            telling.credit(engine, self.n_moves)
        positions = run.archive.read(run.archive.count - STRIDE)[2]["position"]
        reached = positions.max(initial=0) if follows else -1  # new rows must sort after old ones
        self._shift = max(0, int(rows.positions.max(initial=0) - reached))
        self._n_rows, self._offset = len(rows), len(rows) + 1 - run.archive.count
        self._pending, self._progress = {-1}, (engine.ledger.n_steps, self.n_moves)
        run.archive.n_saved = run.archive.count

    def save(self, run: Run, *, with_pending: bool) -> None:
        """An interruption anywhere in here leaves the next call to write the same again."""
        archive, engine = run.archive, run.engine
        # What is out with workers is not pending, and a run leaves the user's strings as they are.
        pending: dict[int, Any] = dict.fromkeys(self._pending)
        if with_pending:
            pending = dict(zip(*engine.pending(), strict=True))
        steps = engine.ledger.n_steps if pending and with_pending else 0
        progress = steps, max(engine.n_moves, self._progress[1])
        rows_due = archive.n_saved < archive.count
        if rows_due or progress != self._progress or pending.keys() != self._pending:
            if not self._journal.is_open and self._journal.count() != self._n_rows:
                self.close()
                raise self._refusal("has been added to since it was closed; use a new Optimizer")
            self._contents, count = None, archive.count
            with self._journal.writing() as database:
                if rows_due:
                    rows = Rows.of(archive, archive.n_saved)
                    journal.append(database, archive.n_saved + self._offset, rows, self._shift)
                if with_pending and -1 in self._pending:  # their tickets may have had other numbers
                    database.execute("DELETE FROM pending")
                new = {t: row.tobytes() for t, row in pending.items() if t not in self._pending}
                journal.change_pending(database, new, self._pending - pending.keys())
                if self._notes or progress != self._progress:
                    journal.store(database, **self._notes, steps=progress[0], moves=progress[1])
            self._n_rows, archive.n_saved = count + self._offset - 1, count
            self._notes, self._pending, self._progress = {}, set(pending), progress
        self._journal.sync()

    def close(self) -> None:
        self._contents = None
        self._journal.close()

    def _adopt(self, key: int, *, seeded: bool) -> int:
        """Check that the journal is this search's, and return the key of the seed to go on with."""
        from iagacore.space.description import describe, difference

        setup, space, stored = self._setup, self._setup.space, self.contents.settings
        description = describe(space) if isinstance(space, NamedSpace) else None
        given = {
            "n_bits": space.n_bits,
            "sense": setup.sense,
            "n_ones": list(space.bits.bounds) if isinstance(space, BitSpace) else None,
            "noisy": setup.noisy,
            "seed": key if seeded else stored.get("seed", key),
        }
        if not len(self.contents.rows) and not len(self.contents.pending):
            with self._journal.writing() as database:
                database.execute("DELETE FROM settings")
                journal.store(database, **given, space=description)
            self._contents = None
        elif change := difference(stored.get("space"), description):
            raise self._refusal(f"is from a run on another space: {change}")
        for name, value in given.items():
            if (was := self.contents.settings.get(name)) != value:
                cause = "another seed; leave seed out to go on"
                cause = cause if name == "seed" else f"{name}={was!r}; not {value!r}"
                raise self._refusal(f"is from a run with {cause}")
        return int(self.contents.settings["seed"])

    def _refusal(self, cause: str) -> JournalError:
        return refusal(self._journal.path, cause)
