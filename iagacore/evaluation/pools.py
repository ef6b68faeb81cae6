"""Places to run tasks: joblib's processes, its other back ends, or the user's executor."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from iagacore import checks

MAX_WORKERS = 4096
ASSUMED_SIZE = 16  # of an executor that does not tell
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Pool:
    submit: Callable[..., Any]
    size: int
    close: Callable[[], None] = lambda: None


def pool_from(workers: Any) -> Pool | None:
    """None means one worker: this process."""
    if hasattr(workers, "get_executor"):  # a Dask client
        workers = workers.get_executor(pure=False)
    if isinstance(workers, Executor):
        return Pool(workers.submit, _size_of(workers))
    try:
        count = checks.integer("workers", workers, -MAX_WORKERS, MAX_WORKERS)
    except TypeError:
        raise TypeError(f"workers must be a count or an Executor, not {workers!r}") from None
    if count == 0:
        raise ValueError("workers must not be 0: give a count, or -1 for every core")

    from joblib import effective_n_jobs, parallel

    backend = parallel.get_active_backend()[0]
    if hasattr(backend, "client"):
        return pool_from(backend.client)
    if (count := effective_n_jobs(count)) == 1:
        return None
    if isinstance(backend, parallel.LokyBackend | parallel.MultiprocessingBackend):
        return _processes(count)
    threads = ThreadPoolExecutor(count)
    close = partial(threads.shutdown, wait=False, cancel_futures=True)
    if isinstance(backend, parallel.ThreadingBackend):
        return Pool(threads.submit, count, close)
    return Pool(lambda *task: threads.submit(_run_on, backend, *task), count, close)


def _size_of(executor: Any) -> int:
    if hasattr(executor, "_client"):  # Dask's
        return sum(executor._client.nthreads().values()) or ASSUMED_SIZE
    return int(getattr(executor, "_max_workers", ASSUMED_SIZE))


def _processes(count: int) -> Pool:
    """A pool of our own, where joblib's shared one would outlive the run."""
    from joblib import cpu_count
    from joblib.externals.loky import ProcessPoolExecutor

    n_threads = str(max(1, cpu_count() // count))
    executor = ProcessPoolExecutor(
        count,
        initializer=_serve,
        initargs=(os.getpid(),),
        env={name: os.environ.get(name, n_threads) for name in THREAD_VARIABLES},
    )

    def close() -> None:
        # The queue's own thread frees its semaphores, and if exit cuts that short, loky warns.
        feeder = getattr(executor._call_queue, "_thread", None)
        executor.shutdown(kill_workers=True)
        if feeder:
            feeder.join(1)

    return Pool(executor.submit, count, close)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _run_on(backend: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    from joblib import Parallel, delayed

    return Parallel(2, backend=backend)([delayed(function)(*arguments)])[0]
