import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import Recorder, outcome, python, rugged
from hypothesis import given, settings
from hypothesis import strategies as st

import iagacore as ic
from iagacore.problems import NK, Peaks, RoyalRoad


@pytest.mark.parametrize("n_bits", [1, 63, 64, 65, 100_000])
def test_word_boundaries_and_long_strings(method, n_bits):
    goal = np.random.default_rng(0).random(n_bits) < 0.5
    budget = 1100 if n_bits > 100 else 20_000
    result = ic.maximize(
        lambda x: np.count_nonzero(x == goal), n_bits, method=method, max_evals=budget, seed=1
    )
    assert result.fun == (result.x == goal).sum()
    assert result.fun >= n_bits - 1 if n_bits < 100 else result.fun > result.history[0][1]


def test_every_interface_gives_the_same_search(method):
    method = ic.Auto(batch_size=5) if method == "auto" else method
    options = {"method": method, "max_evals": 1703, "seed": 1}
    expected = outcome(ic.maximize(rugged, 50, **options))
    assert outcome(ic.maximize(rugged, 50, vectorized=True, dtype=int, **options)) == expected
    stepwise = ic.Optimizer(50, **options)
    stepwise.run(rugged, max_evals=333)
    assert outcome(stepwise.run(rugged)) == expected
    optimizer, rng = ic.Optimizer(50, **options), np.random.default_rng(0)
    while not optimizer.done:
        some = rng.permutation(optimizer.ask())[: rng.integers(1, 200)]
        optimizer.tell(some, rugged(some))
    assert outcome(optimizer.result) == expected
    assert optimizer.ask().shape == (0, 50)


def test_a_partial_tell_shows_in_the_result_and_the_rest_still_wait():
    optimizer = ic.Optimizer(30, method="clga", seed=1)
    assert (optimizer.result.nfev, optimizer.result.success, optimizer.done) == (0, False, False)
    rows = optimizer.ask()
    optimizer.tell(rows[7], 3.5)
    assert outcome(optimizer.result)[:3] == (rows[7].tolist(), 3.5, 1)
    assert np.array_equal(optimizer.ask(), np.delete(rows, 7, axis=0))


def test_a_bad_tell_changes_nothing(method):
    optimizer = ic.Optimizer(
        30, method=ic.Auto(batch_size=4) if method == "auto" else method, seed=1
    )
    rows = optimizer.ask()
    for candidates, values, cause in [
        (rows[:, 1:], rugged(rows), "shape"),
        (rows * 2, rugged(rows), "only 0 and 1"),
        (rows, rugged(rows)[1:], f"{len(rows)} values"),
        (rows[:2], [1, "2"], "real number"),
        (rows[:2], [1, None], "real number"),
    ]:
        with pytest.raises((ValueError, TypeError), match=cause):
            optimizer.tell(candidates, values)
    assert np.array_equal(optimizer.ask(), rows)
    optimizer.tell(rows, rugged(rows))
    assert optimizer.result.nfev == len(rows)


@pytest.mark.parametrize("value", [None, "1", [1], (1,), np.ones(2), 1j, np.complex64(1), 10**400])
def test_a_return_that_is_no_number_is_named_and_the_optimizer_goes_on(value):
    optimizer = ic.Optimizer(9, max_evals=20)
    with pytest.raises((TypeError, ValueError), match="the objective"):
        optimizer.run(lambda x: value)
    with pytest.raises((TypeError, ValueError), match="vectorized objective"):
        optimizer.run(lambda X: value, vectorized=True)
    assert optimizer.run(rugged).nfev == 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_bits": None}, "n_bits is needed"),
        ({"n_bits": 0}, "n_bits must be at least 1"),
        ({"n_bits": 2.5}, "n_bits must be an integer"),
        ({"n_bits": 10**12}, "at most"),
        ({"n_bits": 10**7, "method": ic.TGA(population=10**6)}, "limit"),
        ({"method": "ga"}, "'auto', 'iaga\\+'"),
        ({"method": ic.TGA}, "TGA\\(\\)"),
        ({"max_eval": 5}, "unknown option 'max_eval'"),
        ({"max_evals": 0}, "max_evals"),
        ({"max_time": -1}, "max_time"),
        ({"target": np.nan}, "target"),
        ({"seed": -1}, "seed"),
        ({"seed": "a"}, "seed"),
        ({"n_ones": 11}, "no string"),
        ({"n_ones": (5, 2)}, "no string"),
        ({"x0": [1, 0]}, "x0 must have shape"),
        ({"x0": [1] * 10, "n_ones": 2}, "outside n_ones"),
        ({"dtype": str}, "dtype"),
        ({"on_error": "skip"}, "on_error"),
        ({"workers": 0}, "workers"),
        ({"workers": "all"}, "workers"),
        ({"callback": 3}, "callable"),
        ({"constraint": lambda x: x.sum() <= 3}, "size of the violation"),
    ],
)
def test_bad_options_are_refused_before_the_first_call(options, cause):
    objective = Recorder()
    with pytest.raises((ValueError, TypeError), match=cause):
        ic.maximize(objective, **{"n_bits": 10} | options)
    assert len(objective) == 0


def test_each_limit_stops_the_run(method):
    def run(**options):
        return ic.maximize(objective, 60, method=method, seed=1, **options)

    objective = Recorder()
    reached = run(target=70)
    assert (reached.success, reached.message) == (True, "reached the target")
    assert max(objective.values[:-1], default=0) < 70 <= objective.values[-1]
    assert not run(target=1e9, max_evals=50).success
    patient = run(patience=77)
    assert patient.nfev - patient.history[-1][0] == 77
    seen = []
    stopped = run(callback=lambda result: seen.append(result.nit) or result.nit == 3)
    assert (seen, stopped.nit, stopped.message) == ([0, 1, 2, 3], 3, "stopped by the callback")
    objective = Recorder(lambda x: time.sleep(0.03) or 0)
    assert run(max_time=0.1).message == "used up max_time"
    assert len(objective) <= 4


def test_the_default_target_is_the_problems_own_only_on_its_own_terms():
    road, options = RoyalRoad(4, 3, seed=1), {"method": "iaga+", "max_evals": 3000, "seed": 1}
    assert ic.maximize(road, **options).message == "reached the target"
    assert ic.maximize(road, target=None, **options).nfev == 3000
    assert ic.minimize(road, **options).fun == 0
    assert ic.maximize(road, n_ones=0, **options).success
    assert ic.maximize(Peaks(70, 3, seed=1), seed=1).fun == 1
    with pytest.raises(ValueError, match="takes 12 bits"):
        ic.maximize(road, 13)


def test_results_pickle_with_their_details(method):
    result = ic.maximize(rugged, 20, method=method, max_evals=1100, seed=1, dtype=np.uint8)
    copy = pickle.loads(pickle.dumps(result))
    assert outcome(copy) == outcome(result)
    assert copy.x.dtype == copy.top(2)[1].x.dtype == np.uint8
    assert copy.trace["nfev"][-1] == 1100
    assert copy.sites.keys() == result.sites.keys()


def test_an_optimizer_cannot_be_driven_from_inside_itself_or_onto_another_problem():
    optimizer = ic.Optimizer(12, max_evals=5)
    with pytest.raises(RuntimeError, match="middle of a run"):
        optimizer.run(lambda x: optimizer.ask())
    optimizer.run(NK(12, 2, seed=1))
    with pytest.raises(ValueError, match="another objective"):
        optimizer.run(NK(12, 2, seed=2))


def test_threads_can_share_a_problem(method):
    problem = NK(100, 6, adjacent=False, seed=1)

    def run(seed):
        return outcome(ic.maximize(problem, method=method, max_evals=20_000, seed=seed))

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(run, range(3))) == list(map(run, range(3)))


def test_the_bar_shows_only_when_wanted(capsys):
    ic.maximize(rugged, 20, max_evals=50)
    assert capsys.readouterr().err == ""
    ic.maximize(rugged, 20, max_evals=50, progress=True)
    assert "50/50" in capsys.readouterr().err


def test_only_numpy_is_imported_up_front():
    code = "import sys, iagacore; print({'scipy', 'joblib', 'tqdm', 'sqlite3'} & set(sys.modules))"
    assert python(code).communicate()[0] == "set()\n"


METHODS = [
    ic.Auto(surrogate=False),
    ic.Auto(batch_size=7, surrogate=False),
    ic.TGA(population=3),
    ic.IAGAPlus(population=21),
    ic.CLGA(population=2),
]
FORMS = [
    np.asfortranarray,
    np.ndarray.tolist,
    lambda X: np.repeat(X, 2, 1)[:, ::2],
    lambda X: X.astype(">f4"),
    lambda X: np.broadcast_to(X, X.shape),
]
VALUES = [0.0, 1.0, -2.5, 1e308, -1e308, 5e-324, np.inf, -np.inf, np.nan]


@settings(max_examples=250)
@pytest.mark.filterwarnings("error", "ignore:.*gave NaN", "ignore:.*measured again")
@given(
    st.sampled_from(METHODS),
    st.sampled_from([1, 2, 3, 9, 17, 63, 64, 65, 129]),
    st.integers(0, 2**32),
    st.sampled_from(FORMS),
    st.lists(st.sampled_from(VALUES), max_size=3),
    st.booleans(),
    st.booleans(),
    st.booleans(),
)
def test_any_order_of_ask_and_tell_gives_a_true_result(
    method, n_bits, seed, form, odd, noisy, bounded, constrained
):
    rng, told = np.random.default_rng(seed), []
    low, high = sorted(rng.integers(0, n_bits + 1, 2)) if bounded else (0, n_bits)
    optimizer = ic.Optimizer(
        n_bits,
        method=method,
        seed=seed,
        max_evals=400,
        noisy=noisy,
        n_ones=(low, high),
        constraint=(lambda x: int(x[0]) - int(x[-1])) if constrained else None,
    )
    while len(rows := optimizer.ask()):
        assert ((low <= rows.sum(1)) & (rows.sum(1) <= high)).all()
        rows = rng.permutation(rows)[: rng.integers(1, len(rows) + 1)]
        values = [rng.choice(odd) if odd and rng.random() < 0.2 else float(rugged(x)) for x in rows]
        optimizer.tell(form(rows), values)
        told += zip(map(bytes, rows), values, strict=True)
    result, numbers = optimizer.result, [value for _, value in told if not np.isnan(value)]
    assert optimizer.done
    assert result.nfev == len(told) <= 400
    if numbers and not noisy:
        if result.message == "tried every string" and told[-1][0] in dict(told[:-1]):
            assert told.pop()[0] == bytes(result.x)  # the one string that is measured twice
        assert len(dict(told)) == len(told)
        assert result.fun == np.nanmax([value for _, value in told]) == dict(told)[bytes(result.x)]


def test_a_failed_string_leaves_an_exhausted_space_unproven_and_warns_at_the_callers_line():
    with pytest.warns(RuntimeWarning) as caught:
        result = ic.maximize(lambda x: np.nan if x.all() else x.sum(), 4)
    assert (result.fun, result.message, result.proven) == (3, "tried every string", False)
    assert caught[0].filename == __file__
