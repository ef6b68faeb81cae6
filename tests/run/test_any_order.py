"""Earlier results, strings in flight, and values that come back in any order."""

import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import Recorder, all_strings, outcome, python, rugged

import iagacore as ic

EARLIER = np.random.default_rng(0).random((100, 40)) < 0.5
WEIGHTS = np.random.default_rng(1).normal(size=40)


def test_given_values_compete_and_cost_nothing(method, tmp_path):
    objective, options = Recorder(), {"x0": EARLIER, "y0": rugged(EARLIER) + 1000.0 * EARLIER[:, 0]}
    options |= {"method": method, "max_evals": 30, "seed": 1, "checkpoint": tmp_path / "j"}
    result = ic.maximize(objective, 40, **options)
    assert (result.nfev, len(objective), result.fun) == (30, 30, options["y0"].max())
    assert not {x.tobytes() for x in EARLIER} & {x.tobytes() for x in objective.strings}
    assert outcome(ic.maximize(rugged, 40, **options)) == outcome(result)
    assert len(ic.read_journal(tmp_path / "j")[1]) == len(result.evaluations) == 130


def test_given_values_teach_every_method(method):
    near = ~np.eye(200, dtype=bool)[:5] & (np.arange(200) >= 6)
    options = {"method": method, "x0": near, "y0": near.sum(1), "max_evals": 6000, "seed": 1}
    assert ic.maximize(np.sum, 200, target=195, **options).success


@pytest.mark.parametrize("surrogate", [True, False])
def test_earlier_results_of_a_linear_function_give_its_optimum_at_once(surrogate):
    options = {"x0": EARLIER, "y0": EARLIER @ WEIGHTS, "method": ic.Auto(surrogate=surrogate)}
    result = ic.maximize(lambda x: x @ WEIGHTS, 40, max_evals=2, seed=1, **options)
    assert result.x.tolist() == (WEIGHTS > 0).tolist()


def test_telling_again_corrects_a_value(method, tmp_path):
    with ic.Optimizer(40, method=method, seed=1, checkpoint=tmp_path / "j") as optimizer:
        optimizer.tell(EARLIER, rugged(EARLIER))
        x = optimizer.ask(1)[0]
        optimizer.tell(x, 1e6)
        assert optimizer.result.fun == 1e6
        optimizer.tell(x, -1e6)
        result = optimizer.result
    assert (result.fun, result.nfev) == (rugged(EARLIER).max(), 1)
    assert result.history[-1][1] == result.fun
    assert [row["fun"] for row in result.evaluations] == [*rugged(EARLIER), -1e6]
    assert ic.read_journal(tmp_path / "j")[1].tolist() == [*rugged(EARLIER), -1e6]
    with ic.Optimizer(40, method=method, checkpoint=tmp_path / "j") as optimizer:
        assert outcome(optimizer.result) == outcome(result)


def test_the_search_recovers_from_a_corrected_typo():
    optimizer = ic.Optimizer(40, method=ic.Auto(surrogate=False), seed=1, max_evals=400)
    first = optimizer.ask()
    optimizer.tell(first, 1e9)
    for step in range(399):
        x = optimizer.ask()
        optimizer.tell(x, x.sum(1))
        if step == 20:
            optimizer.tell(first, first.sum())
    assert optimizer.result.fun == 40


def test_under_noise_telling_again_adds_a_sample():
    optimizer = ic.Optimizer(40, noisy=True)
    optimizer.tell(EARLIER[[0, 0]], [1.0, 4.0])
    assert (optimizer.result.fun, len(optimizer.result.evaluations)) == (2.5, 2)


def test_a_told_string_that_is_infeasible_does_not_win():
    optimizer = ic.Optimizer(4, constraint=lambda x: x.sum() - 2)
    optimizer.tell([[1, 1, 1, 1], [1, 0, 0, 0]], [9, 1])
    assert optimizer.result.fun == 1


@pytest.mark.parametrize("surrogate", [True, False])
def test_ask_gives_new_strings_whatever_is_out(surrogate):
    optimizer = ic.Optimizer(30, method=ic.Auto(surrogate=surrogate), max_evals=150, seed=1)
    rng, out, seen = np.random.default_rng(0), [], set()
    while len(seen) < 150:
        rows = optimizer.ask(count := int(rng.integers(1, 9)))
        assert len(rows) == min(count, 150 - len(seen))
        assert not seen & set(map(bytes, rows))
        seen |= set(map(bytes, rows))
        out += list(rows)
        assert sorted(map(bytes, optimizer.pending)) == sorted(map(bytes, out))
        for _ in range(rng.integers(len(out))):
            x = out.pop(rng.integers(len(out)))
            optimizer.tell(x, rugged(x))
    assert (len(optimizer.ask(5)), optimizer.done) == (0, False)
    optimizer.tell(out, rugged(out))
    assert (optimizer.done, optimizer.result.nfev) == (True, 150)


def test_ask_gives_fewer_at_the_end_of_a_generation_or_of_the_space():
    optimizer = ic.Optimizer(30, method=ic.TGA(population=10), seed=1)
    assert [len(optimizer.ask(4)) for _ in range(4)] == [4, 4, 2, 0]
    optimizer = ic.Optimizer(5, seed=1)
    rows = np.concatenate([optimizer.ask(20), optimizer.ask(10**9)])
    assert sorted(rows.tolist()) == all_strings(5).tolist()
    optimizer.tell(rows, rows.sum(1))
    assert (len(optimizer.ask(1)), optimizer.result.message) == (0, "tried every string")


def test_a_labs_loop_goes_on_in_another_process(tmp_path):
    options = {"checkpoint": tmp_path / "lab.db", "seed": 1, "max_evals": 50}
    twin = ic.Optimizer(40, seed=1, max_evals=50)
    twin.tell(EARLIER[:20], rugged(EARLIER[:20]))
    two = twin.ask(5)[[3, 1]]
    twin.tell(two, two.sum(1))
    with ic.Optimizer(40, **options) as optimizer:
        optimizer.tell(EARLIER[:20], rugged(EARLIER[:20]))
        five = optimizer.ask(5)
    code = """if True:
        import sys, iagacore as ic
        with ic.Optimizer(40, checkpoint=sys.argv[1], max_evals=50) as optimizer:
            two = optimizer.pending[[3, 1]]
            optimizer.tell(two, two.sum(1))
            optimizer.ask(2)
    """
    assert python(code, options["checkpoint"], stderr=subprocess.STDOUT).communicate()[0] == ""
    with ic.Optimizer(40, **options) as optimizer:
        assert optimizer.pending.tolist() == [*five[[0, 2, 4]].tolist(), *twin.ask(2).tolist()]
        assert optimizer.result.nfev == 2
    assert ic.maximize(objective := Recorder(np.sum), 40, **options | {"max_evals": 7}).nfev == 7
    assert np.array_equal(objective.strings[-5:], twin.pending)


def test_pending_strings_outlive_a_change_of_method(tmp_path):
    with ic.Optimizer(20, checkpoint=tmp_path / "j") as optimizer:
        rows = optimizer.ask(3)
    with ic.Optimizer(20, checkpoint=tmp_path / "j", method="clga") as optimizer:
        assert optimizer.pending.tolist() == rows.tolist()
        optimizer.tell(rows, [1, 2, 3])
        assert (optimizer.result.nfev, len(optimizer.pending)) == (3, 0)


def test_evaluations_are_a_table_with_errors(caplog):
    objective = Recorder(lambda x: int(x.sum()) // int(x[0]))
    with pytest.warns(RuntimeWarning):
        result = ic.maximize(objective, 12, max_evals=40, on_error="worst", seed=1)
    frame = pd.DataFrame(pickle.loads(pickle.dumps(result)).evaluations)
    assert list(frame) == ["x", "fun", "error"]
    assert np.array_equal(np.stack(frame.x), objective.strings)
    assert (frame.fun.isna() == frame.error.str.startswith("ZeroDivisionError").eq(True)).all()
    assert len(caplog.records) == 1
    assert "Traceback" in caplog.text


def test_past_its_cap_the_archive_keeps_the_best_and_the_latest():
    values = iter(range(10**6, 0, -1))
    result = ic.maximize(lambda x: next(values), 400_000, method="tga", max_evals=1500, seed=1)
    kept = [row["fun"] for row in result.evaluations]
    assert 500 < len(kept) < 1500
    assert kept[:100] == list(range(10**6, 10**6 - 100, -1))
    assert kept[-400:] == list(range(10**6 - 1100, 10**6 - 1500, -1))


def test_an_exception_carries_the_work_so_far():
    objective = Recorder(lambda x: 1 // (len(objective) < 30))
    with pytest.raises(ZeroDivisionError) as caught:
        ic.maximize(objective, 20)
    assert (caught.value.result.nfev, caught.value.result.message) == (29, "ended by an error")
    with pytest.raises(ZeroDivisionError) as caught:
        problems = {"good": (np.sum, 9), "bad": (objective, 9)}
        ic.experiments.study(["tga"], problems, 3, max_evals=9)
    assert len(caught.value.study.runs) == 3


def test_an_optimizer_points_to_checkpoints_and_a_result_prints_short():
    with pytest.raises(TypeError, match="checkpoint"):
        pickle.dumps(ic.Optimizer(9))
    lines = repr(ic.maximize(np.sum, 5000, max_evals=9)).splitlines()
    assert (lines[0].split(":")[0].strip(), len(lines)) == ("fun", 5)
    assert max(map(len, lines)) < 500
