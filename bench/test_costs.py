"""What workers, journals, threads, long strings, large files and starting up cost."""

import compileall
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from slow import asleep, busy, uneven

import iagacore as ic
from iagacore.methods import METHODS

TABLE = "Single figures"


def seconds(function, *arguments, **options) -> float:
    began = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - began


def in_new_python(code: str) -> list[float]:
    return list(map(float, subprocess.check_output([sys.executable, "-c", code]).split()))


@pytest.mark.parametrize("method", ["auto", "iaga+"])
@pytest.mark.parametrize(("objective", "workers", "budget"), [(busy, 2, 1500), (asleep, 32, 5000)])
def test_workers(timed, note, method, objective, workers, budget):
    """The processes count as started once the first few hundred strings are done."""
    each, marks = np.median([seconds(objective, np.ones(100, bool)) for _ in range(5)]), []

    def mark(result):
        marks.append((time.perf_counter(), result.nfev))

    options = {"method": method, "max_evals": budget, "workers": workers, "callback": mark}
    whole, _ = timed(partial(ic.maximize, objective, 100, seed=1, **options), 1)
    duration, nfev = np.subtract(marks[-1], next(m for m in marks if m[1] > 200))
    row = f"{method}, {workers} workers, {objective.__name__}"
    note(
        "Workers",
        row,
        **{"speed-up": each * nfev / duration, "with start-up": each * budget / whole},
    )


@pytest.mark.parametrize("kind", ["threads", "processes", "Dask", "threads, seeded"])
def test_uneven_evaluations(timed, note, tmp_path, monkeypatch, kind):
    """From the first evaluation's start to the last one's end."""
    monkeypatch.setenv("IAGACORE_BUSY_LOG", str(tmp_path / "log"))
    with ExitStack() as stack:
        workers = 8 if kind == "processes" else stack.enter_context(ThreadPoolExecutor(8))
        if kind == "Dask":
            cluster = {"n_workers": 2, "threads_per_worker": 4, "dashboard_address": None}
            workers = stack.enter_context(pytest.importorskip("distributed").Client(**cluster))
        options = {"workers": workers, "max_evals": 600, "seed": 1 if "seeded" in kind else None}
        timed(partial(ic.maximize, uneven, 100, **options), 1)
    spans = np.loadtxt(tmp_path / "log")
    busy_share = np.diff(spans).sum() / (8 * np.ptp(spans))
    note("Eight workers, evaluations of 10 ms to 1 s", kind, **{"% busy": 100 * busy_share})


def test_resuming(timed, note, tmp_path):
    problem = ic.problems.NK(300, 12, seed=1)
    run = partial(ic.maximize, lambda x: problem(x), 300, max_evals=1e5, checkpoint=tmp_path / "j")
    run()
    note(TABLE, "seconds to resume 100,000 evaluations", figure=timed(run, 3)[0])


@pytest.mark.parametrize("budget", [100, 1000])
@pytest.mark.parametrize("n_bits", [20, 100, 1000, 10_000])
def test_the_surrogates_cost(timed, note, n_bits, budget):
    problem = ic.problems.NK(n_bits, 3, seed=1)
    duration, _ = timed(partial(ic.maximize, lambda x: problem(x), n_bits, max_evals=budget), 2)
    title = "Milliseconds an evaluation with the surrogate on, by bits"
    note(title, f"{budget} evaluations", **{str(n_bits): 1e3 * duration / budget})


def test_journal(timed, note, tmp_path):
    run = partial(ic.maximize, busy, 100, max_evals=1000, seed=1)
    journalled, _ = timed(partial(run, checkpoint=tmp_path / "journal"), 1)
    note(TABLE, "% that a journal adds at 10 ms", figure=100 * (journalled / seconds(run) - 1))


@pytest.mark.parametrize("method", METHODS)
def test_two_threads(timed, note, method):
    problem = ic.problems.NK(256, 5, adjacent=False, seed=1)
    run = partial(
        ic.maximize,
        problem,
        method=method,
        max_evals={"auto": 1e7, "clga": 2e5}.get(method, 2e6),
        seed=1,
    )
    with ThreadPoolExecutor(2) as threads:
        both, _ = timed(lambda: list(threads.map(lambda _: run(), range(2))), 3)
    note(
        "By method",
        method,
        **{"speed-up on two threads": 2 * min(seconds(run) for _ in range(3)) / both},
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_short_run(timed, note, method):
    settings = ic.Auto(surrogate=False) if method == "auto" else method
    run = partial(
        ic.maximize, lambda x: x.tobytes().count(b"\1\0\1"), 50, method=settings, max_evals=100
    )
    note(
        "By method", method, **{"ms for 100 evaluations": 1e3 * timed(partial(run, seed=1), 30)[0]}
    )


def test_import(timed, note):
    compileall.compile_dir(ic.__path__[0], quiet=1)  # as an install does
    code = "import numpy; from time import time; t = time(); import iagacore; print(time() - t)"
    _, times = timed(lambda: [in_new_python(code)[0] for _ in range(7)], 1)
    note(TABLE, "ms that the import adds to NumPy's", figure=1e3 * min(times))


LONG_RUN = """
import re, time, numpy as np, iagacore as ic
problem, inside = {problem}, 0.0
def objective(x):
    global inside
    began = time.perf_counter()
    value = {value}
    inside += time.perf_counter() - began
    return value
began = time.perf_counter()
nfev = ic.maximize(objective, 10_000, max_evals=10**6, seed=1).nfev
peak = re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]
print((time.perf_counter() - began - inside) / nfev, peak)
"""
LONG = {
    "NK": ("ic.problems.NK(10_000, 2, seed=1)", "problem(x)"),
    "3-SAT": ("ic.problems.MaxSAT.random(10_000, 10_000, seed=1)", "problem(x)"),
    "royal road": ("ic.problems.RoyalRoad(1250, 8, seed=1)", "problem(x)"),
    "dense": ("np.random.default_rng(0).normal(size=10_000)", "np.sin(problem @ x / 3)"),
}


@pytest.mark.parametrize("name", LONG)
def test_ten_thousand_bits(timed, note, name):
    code = LONG_RUN.format(problem=LONG[name][0], value=LONG[name][1])
    _, (overhead, kilobytes) = timed(lambda: in_new_python(code), 1)
    note(
        "Auto at 10,000 bits, 10^6 evaluations",
        name,
        **{"µs of overhead": 1e6 * overhead, "peak MB": kilobytes / 1024},
    )


@pytest.mark.parametrize("format", ["cnf", "maxcut"])
def test_reading_a_million_lines(timed, note, tmp_path, format):
    rows = np.random.default_rng(0).integers(1, 250_001, (10**6, 3))
    header, line = (
        ("p cnf 250000 1000000", "%d -%d %d 0")
        if format == "cnf"
        else ("250000 1000000", "%d %d %d")
    )
    np.savetxt(tmp_path / "file", rows, line, header=header, comments="")
    note(
        TABLE,
        f"seconds to read a million {format} lines",
        figure=timed(lambda: ic.problems.read(tmp_path / "file", format), 2)[0],
    )
