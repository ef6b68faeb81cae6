"""Cross-validation of subsets, spread over the workers, with no fit made twice."""

import warnings
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from joblib import effective_n_jobs
from sklearn.exceptions import FitFailedWarning
from sklearn.utils.parallel import Parallel, delayed

from iagacore.checks import Floats, Ints
from iagacore.sklearn.trials import Split, Trials

ROUNDING = 1e-10  # scores that differ by a smaller share are a tie


class Folds:
    def __init__(self, trials: Trials, splits: list[Split], parallel: Parallel) -> None:
        self.trials, self.splits, self.parallel = trials, splits, parallel
        self.n_workers: int = effective_n_jobs(parallel.n_jobs)
        self._known: dict[tuple[int, bytes], tuple[float, str | None]] = {}

    def scores(self, subsets: Sequence[Ints]) -> Floats:
        """A row for each subset, and a column for each fold."""
        return self.scores_by_fold([[subset] * len(self.splits) for subset in subsets])

    def scores_by_fold(self, rows: Sequence[Sequence[Ints]]) -> Floats:
        """The same where each fold has a subset of its own."""
        tasks = [(fold, np.sort(subset)) for row in rows for fold, subset in enumerate(row)]
        keys = [(fold, blake2b(subset.tobytes()).digest()) for fold, subset in tasks]
        new = {key: task for key, task in zip(keys, tasks, strict=True) if key not in self._known}
        answers = self.parallel(
            delayed(self.trials.score)(subset, self.splits[fold]) for fold, subset in new.values()
        )
        self._known.update(zip(new, answers, strict=True))
        return np.reshape([self._known[key][0] for key in keys], (len(rows), len(self.splits)))

    def warn_of_failures(self) -> None:
        if errors := [error for _, error in self._known.values() if error]:
            message = f"{len(errors)} of {len(self._known)} fits have no score (last: {errors[-1]})"
            warnings.warn(message, FitFailedWarning, stacklevel=3)


def tied(scores: Floats | float, others: Floats | float) -> bool:
    return bool(np.allclose(scores, others, rtol=ROUNDING, atol=0))
