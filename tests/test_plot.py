import numpy as np
import pytest
from matplotlib.figure import Figure

import iagacore as ic
from iagacore.problems import NK, Patterns


@pytest.fixture
def ax():
    return Figure().subplots()


def run(method):
    problem = NK(20, 1, seed=1)
    return ic.maximize(lambda x: problem(x), 20, method=method, max_evals=2500, seed=1)


def test_convergence_draws_the_history(ax):
    result = run("auto")
    assert ic.plot.convergence(result, ax) is ax
    assert np.array_equal(ax.lines[0].get_xydata(), [*result.history, (2500, result.fun)])


def test_convergence_of_a_study_has_a_curve_for_each_method():
    study = ic.experiments.study(
        {"a $^$": "auto", "b": "tga"}, [NK(20, 1, seed=1)], 3, max_evals=99
    )
    ax = ic.plot.convergence(study)
    ax.figure.canvas.draw()
    assert [line.get_label() for line in ax.lines] == ["a $^$", "b"]


def test_each_method_draws_what_it_traces(ax):
    assert len(ic.plot.operator_rates(run("iaga"), ax).collections) == 2
    ax.clear()
    assert (
        sum(len(line.get_xdata()) for line in ic.plot.flip_probabilities(run("iaga+"), ax).lines)
        == 20
    )
    ax.clear()
    result = run("clga")
    assert np.array_equal(
        ic.plot.certainty(result, ax).lines[0].get_ydata(), result.trace["certainty"]
    )


@pytest.mark.parametrize(
    "draw", ["operator_rates", "flip_probabilities", "certainty", "interaction_graph"]
)
def test_a_run_without_the_data_says_so(draw):
    with pytest.raises(ValueError, match=r"only|no model"):
        getattr(ic.plot, draw)(run("tga"))


def test_graphs(ax):
    edges, vertices = ic.plot.essence_graph(Patterns(["1**", "01*", "*0*", "**1"]), ax).collections
    assert (len(edges.get_segments()), len(vertices.get_offsets())) == (2, 4)
    assert np.isfinite(vertices.get_offsets()).all()
    ax.clear()
    assert len(ic.plot.interaction_graph(run("auto"), ax).collections[0].get_segments()) == 20


def test_convergence_takes_lists_and_dicts(ax):
    runs = [ic.maximize(np.sum, 20, method="tga", max_evals=99, seed=seed) for seed in range(3)]
    assert len(ic.plot.convergence(runs, ax).lines) == 3
    ax.clear()
    ic.plot.convergence({"one": runs[0], "all": runs}, ax)
    assert [line.get_label() for line in ax.lines] == ["one", "all"]


def test_settings_are_drawn_by_name(ax):
    space = dict.fromkeys("abc$", bool)
    result = ic.maximize(
        lambda s: s["a"] * (3 * s["b"] - s["c"]), space | {"x": ic.Bits(8)}, seed=1
    )
    edges = ic.plot.interaction_graph(result, ax).collections[0]
    assert [text.get_text() for text in ax.texts][:5] == [*"abc$", "x[0]"]
    assert edges.get_linewidths()[0] > edges.get_linewidths()[1]
    assert edges.get_colors()[0].tolist() != edges.get_colors()[1].tolist()
    ax.clear()
    assert ic.plot.importances(result, ax).get_yticklabels()[0].get_text() == "b"


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_front_is_drawn(ax, count):
    weights = np.random.default_rng(0).normal(size=(6, count))
    front = ic.pareto(lambda x: x @ weights, 6, sense=("max",) * count, seed=1)
    ic.plot.front(front, ax)
    drawn = ax.lines[1].get_xydata() if count == 2 else ax.collections[0].get_offsets()
    assert np.array_equal(drawn, front.fun[:, :2])
