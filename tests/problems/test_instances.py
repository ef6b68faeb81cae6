"""Public files with known optima. Values are recomputed here, straight from the text."""

import csv
from itertools import combinations
from statistics import median

import instances
import pytest

import iagacore as ic

pytestmark = instances.needs_instances
MANIFEST = instances.FOLDER / "MANIFEST.tsv"
ROWS = (
    list(csv.DictReader(MANIFEST.read_text().splitlines(), delimiter="\t"))
    if MANIFEST.exists()
    else []
)


def recomputed(row, x):
    text = (instances.FOLDER / row["path"]).read_text()
    lines = [line.split() for line in text.splitlines() if line.strip() and line.strip()[0] != "c"]
    header, body = (None, lines) if row["format"] == "wcnf-2022" else (lines[0], lines[1:])
    if row["format"] == "dimacs-graph":
        edges = {frozenset((int(u) - 1, int(v) - 1)) for _, u, v in body}
        pairs = combinations(x.nonzero()[0].tolist(), 2)
        assert all((frozenset(pair) in edges) == row["path"].endswith(".clq") for pair in pairs)
        return x.sum()
    if "cnf" not in row["format"]:
        first = row["format"] != "qbsolv"
        ends = [(x[int(i) - first], x[int(j) - first], i != j, float(w)) for i, j, w in body]
        if row["format"] == "rudy":
            return sum(w for a, b, _, w in ends if a != b)
        return sum(w * (1 + (apart and first)) for a, b, apart, w in ends if a and b)
    tokens, cost = " ".join(map(" ".join, body)).split("%")[0].split(), 0
    while len(tokens) > 1:
        weight = "1" if row["format"] == "cnf" else tokens.pop(0)
        end = tokens.index("0")
        if not any(x[abs(int(k)) - 1] == (int(k) > 0) for k in tokens[:end]):
            assert weight != "h"
            assert len(header or ()) < 5 or int(weight) < int(header[4])
            cost += int(weight)
        del tokens[: end + 1]
    return cost


@pytest.mark.parametrize(
    "row", [r for r in ROWS if r["format"] != "knapsack"], ids=lambda r: r["path"]
)
def test_every_file_reaches_its_best_known_value(row):
    path, best = instances.FOLDER / row["path"], float(row["best_known"])
    problem = ic.problems.read(path, "maxcut" if row["format"] == "rudy" else None)
    near = path.stem in ("G14", "G22")
    target, sense = best * (0.998 if near else 1), row["sense"]
    if "cnf" in row["format"]:
        target, sense = problem.weights.sum() - best, "max"
    result = ic.Optimizer(problem.n_bits, sense=sense, seed=1).run(
        problem, target=target, max_evals=2e9
    )
    value = recomputed(row, result.x)
    assert target <= value <= best if near else value == best


@pytest.mark.parametrize(
    "row", [r for r in ROWS if r["format"] == "knapsack"], ids=lambda r: r["path"]
)
def test_knapsacks_come_within_one_percent(row):
    profits, weights, capacity = instances.knapsack(row["path"])
    options = {"max_evals": 20_000, "target": 0.99 * float(row["best_known"]), "seed": 1}
    result = ic.maximize(
        profits.dot, len(profits), constraint=lambda x: weights @ x - capacity, **options
    )
    assert result.success
    assert weights @ result.x <= capacity


@pytest.mark.parametrize(
    ("name", "target", "budget"),
    [
        *((f"satlib/uf100-430/uf100-0{i}.cnf", 430, 20_000) for i in range(1, 6)),
        ("gset/G11.txt", 564, 60_000),
    ],
)
def test_files_as_black_boxes(name, target, budget):
    problem, options = instances.read(name), {"target": target, "max_evals": budget}
    runs = [ic.maximize(lambda x: problem(x), problem.n_bits, seed=s, **options) for s in range(3)]
    assert median(run.success for run in runs)
