"""What runs on a worker. A job travels to each process once, and only its items after that."""

import os
import pickle
import threading
from collections.abc import Callable
from functools import cached_property
from time import monotonic
from traceback import format_exception
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iagacore.evaluation.objective import Answers

MOST_RECEIVED = 4  # jobs that a worker keeps, since runs may share a cluster

Reply = tuple[Answers, float] | None  # with the seconds taken; None asks to be sent the job

_local: dict[str, "Job"] = {}  # of runs in this process, so that threads need no pickling
_received: dict[str, Callable[[NDArray[Any]], Answers]] = {}
_receiving = threading.Lock()


class WorkerError(RuntimeError):
    """A worker died or ran out of time, or something could not be sent to or from it."""


class WorkerLost(WorkerError):
    """One task's worker is gone, and the others go on."""


class WorkerTimeout(WorkerLost, TimeoutError):
    pass


class Job:
    def __init__(self, function: Callable[[NDArray[Any]], Answers]) -> None:
        self.function, self.pid = function, os.getpid()
        self.token = os.urandom(16).hex()
        _local[self.token] = self

    def close(self) -> None:
        _local.pop(self.token, None)

    @cached_property
    def pickled(self) -> bytes:
        import cloudpickle

        try:
            return bytes(cloudpickle.dumps(self.function))
        except Exception as error:
            raise WorkerError(
                f"the objective cannot be sent to another process ({error}); "
                "a ThreadPoolExecutor as workers needs no pickling"
            ) from error


def work(token: str, serial: int, items: NDArray[Any], pickled: bytes | None) -> Reply:
    """The serial keeps Dask from taking two tasks on equal strings for one."""
    job = _local.get(token)
    function = job.function if job else receive(token, pickled)
    if function is None:
        return None
    began = monotonic()
    try:
        answers = function(np.array(items))  # a copy, since Dask's arrays may be read-only
    except Exception as error:
        answers = Answers([], error)
    if answers.error and not (job and job.pid == os.getpid()):
        answers = Answers(answers.values, portable(answers.error))
    return answers, monotonic() - began


def receive(token: str, pickled: bytes | None) -> Callable[[NDArray[Any]], Answers] | None:
    with _receiving:
        if token not in _received and pickled is not None:
            _received[token] = pickle.loads(pickled)
            for old in list(_received)[:-MOST_RECEIVED]:
                del _received[old]
        return _received.get(token)


def portable(error: Exception) -> Exception:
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
