"""Parallel evaluation. The objective travels to each worker once, and strings after it."""

import os
import pickle
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count
from queue import Empty, SimpleQueue
from time import monotonic
from traceback import format_exception
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iagacore.evaluation.objective import Answers

TASK_SECONDS = 0.005  # quicker evaluations are sent several at a time
QUEUE_SECONDS = 0.05  # behind a quicker task the next one waits, to hide the round trip
N_GUESTS = 4

Job = Callable[[NDArray[Any]], Answers]

_own: dict[str, Job] = {}  # of runs in this process, so that threads need no pickling
_guests: dict[str, Job] = {}  # of the last few runs that this process has worked for


class WorkerError(RuntimeError):
    """A worker died, or something could not be sent to or from it."""


class Workers:
    def __init__(self, pool: Any, job: Job, vectorized: bool) -> None:
        self._pool, self._job, self._vectorized = pool, job, vectorized
        self._token, self._serials = f"{os.getpid()}-{os.urandom(16).hex()}", count()
        self._chunk, self._most_out = 1, pool.size
        self.queues_ahead = True  # False keeps what a kill can lose to one task a worker
        _own[self._token] = job
        # A few strings each even out their durations, but larger batches cost evaluations.
        self.batch_size: int = pool.size * max(1, min(4, 16 // pool.size))

    def evaluate(
        self, rows: NDArray[Any], should_stop: Callable[[], object]
    ) -> Iterator[tuple[int, Answers]]:
        """Yield the first row of each task, and its answers, as they arrive.

        After an error or a call to stop, the tasks that are out are still collected.
        """
        share = -(-len(rows) // self._pool.size)
        arrivals: SimpleQueue[tuple[int, int, Any]] = SimpleQueue()
        retries: deque[tuple[int, int]] = deque()
        sent, n_out, failure, stopping = 0, 0, None, False
        while True:
            while n_out < self._most_out and not (failure or stopping):
                if introduce := bool(retries):
                    first, end = retries.popleft()
                elif sent < len(rows):
                    size = share if self._vectorized else min(share, self._chunk)
                    first, end = sent, (sent := min(sent + size, len(rows)))
                else:
                    break
                try:
                    self._send(rows, first, end, introduce, arrivals)
                    n_out += 1
                except Exception as error:
                    failure = error
            if not n_out:
                break
            try:
                first, end, future = arrivals.get(timeout=0.1)
                n_out -= 1
                reply = future.result()
            except Exception as error:
                failure = failure or (None if isinstance(error, Empty) else error)
            else:
                if reply is None:
                    retries.append((first, end))
                else:
                    answers, seconds = reply
                    self._resize(end - first, seconds)
                    failure = failure or answers.error
                    yield first, answers
            stopping = bool(should_stop())
        if failure:
            raise _explained(failure)

    def close(self) -> None:
        del _own[self._token]
        self._pool.close()

    def _send(
        self, rows: NDArray[Any], first: int, end: int, introduce: bool, arrivals: SimpleQueue[Any]
    ) -> None:
        # The serial keeps Dask from taking two tasks on equal strings for one.
        task = (
            self._token,
            next(self._serials),
            rows[first:end],
            self._pickled if introduce else None,
        )
        future = self._pool.submit(_work, *task)
        future.add_done_callback(lambda done: arrivals.put((first, end, done)))

    def _resize(self, n_rows: int, seconds: float) -> None:
        self._most_out = self._pool.size * (1 + (self.queues_ahead and seconds < QUEUE_SECONDS))
        self._chunk = max(1, min(4 * self._chunk, int(TASK_SECONDS * n_rows / (seconds + 1e-6))))

    @cached_property
    def _pickled(self) -> bytes:
        import cloudpickle

        try:
            return bytes(cloudpickle.dumps(self._job))
        except Exception as error:
            raise WorkerError(
                f"the objective cannot be sent to another process ({error}); "
                "a ThreadPoolExecutor as workers needs no pickling"
            ) from error


def workers_from(workers: Any, job: Job, vectorized: bool) -> Workers | None:
    if workers is None or (type(workers) is int and workers == 1):
        return None
    from iagacore.evaluation.pools import pool_from

    pool = pool_from(workers)
    return Workers(pool, job, vectorized) if pool else None


def _work(
    token: str, serial: int, rows: NDArray[Any], pickled: bytes | None
) -> tuple[Answers, float] | None:
    """Runs on a worker. None asks to be sent the job."""
    job = _own.get(token) or _guests.get(token)
    if job is None:
        if pickled is None:
            return None
        job = _guests[token] = pickle.loads(pickled)
        for old in list(_guests)[:-N_GUESTS]:
            _guests.pop(old, None)
    at_home, began = token in _own and token.startswith(f"{os.getpid()}-"), monotonic()
    try:
        answers = job(np.array(rows))  # a copy, since Dask's arrays may be read-only
    except Exception as error:
        if at_home:
            raise
        raise _portable(error) from None
    if answers.error and not at_home:
        answers = answers._replace(error=_portable(answers.error))
    return answers, monotonic() - began


def _portable(error: Exception) -> Exception:
    """With its traceback as a note; or, if it cannot be unpickled, one that describes it."""
    import cloudpickle

    note = "On the worker:\n" + "".join(format_exception(error))
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        error = WorkerError(
            f"the objective raised {error!r}, which cannot travel between processes"
        )
    error.add_note(note)
    return error


def _explained(failure: Exception) -> Exception:
    from concurrent.futures import BrokenExecutor

    if isinstance(failure, BrokenExecutor) or type(failure).__name__ == "KilledWorker":
        error = WorkerError(
            "a worker died, by a crash, a kill or lack of memory; "
            f"the evaluations that had finished are kept ({type(failure).__name__})"
        )
        error.__cause__ = failure
        return error
    return failure
