"""Five seconds on hard files, beside OR-Tools CP-SAT with one worker.

IAGACORE_HARD_INSTANCES names a folder whose MANIFEST.tsv has the columns `path` and `format`. Both
start from a model in memory. For clauses the figure is the weight falsified, so less is better;
elsewhere more is. NaN stands for no feasible string.
"""

import csv
import math
import os
from pathlib import Path

import numpy as np
import pytest

import iagacore as ic
from iagacore.problems import MaxCut, MaxSAT

MANIFEST = Path(os.environ.get("IAGACORE_HARD_INSTANCES", "hard-instances"), "MANIFEST.tsv")
ROWS = (
    [*csv.DictReader(MANIFEST.read_text().splitlines(), delimiter="\t")]
    if MANIFEST.exists()
    else []
)
TABLE = "Median of three seeds after five seconds, and the runs that ended with a proof"
SECONDS, SEEDS = 5, (1, 2, 3)


def cp_model_of(problem):
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    x = [model.new_bool_var("") for _ in range(problem.n_bits)]

    def literals(clause):
        return [x[k - 1] if k > 0 else ~x[-k - 1] for k in clause]

    if isinstance(problem, MaxSAT):
        for clause in problem.hard:
            model.add_bool_or(literals(clause))
        gains = [literals(c)[0] if len(c) == 1 else model.new_bool_var("") for c in problem.clauses]
        for clause, satisfied in zip(problem.clauses, gains, strict=True):
            if len(clause) != 1:
                model.add_bool_or([*literals(clause), ~satisfied])
    elif isinstance(problem, MaxCut):
        gains = [model.new_bool_var("") for _ in problem.edges]
        for (u, v), cut in zip(problem.edges.tolist(), gains, strict=True):
            model.add(x[u] != x[v]).only_enforce_if(cut)
            model.add(x[u] == x[v]).only_enforce_if(~cut)
    else:
        gains = x
        for u, v in problem.edges.tolist():
            model.add_bool_or([~x[u], ~x[v]])
    model.maximize(cp_model.LinearExpr.weighted_sum(gains, problem.weights.astype(int).tolist()))
    return model, x


def cp_sat(model, x, seed):
    from ortools.sat.python import cp_model

    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
    solver.parameters.max_time_in_seconds = SECONDS
    status = solver.solve(model)
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return [solver.boolean_value(bit) for bit in x] if found else None, status == cp_model.OPTIMAL


def ours(problem, seed):
    result = ic.maximize(problem, max_time=SECONDS, seed=seed)
    return result.x if result.success else None, result.proven


def summary(problem, runs):
    """The median figure, and the number of proofs."""
    strings = [x for x, _ in runs if x is not None]
    assert not any(map(problem.violation, strings))
    strings.sort(key=problem, reverse=True)
    figure = problem.cost if isinstance(problem, MaxSAT) else problem
    middle = figure(np.array(strings[1])) if len(strings) > 1 else math.nan
    return middle, sum(proven for _, proven in runs)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["path"])
def test_five_seconds(timed, note, row):
    problem = ic.problems.read(MANIFEST.parent / row["path"], row["format"])
    _, runs = timed(lambda: [ours(problem, seed) for seed in SEEDS], 1)
    model, x = cp_model_of(problem)
    for name, own in {"iagacore": runs, "CP-SAT": [cp_sat(model, x, s) for s in SEEDS]}.items():
        figure, n_proofs = summary(problem, own)
        note(TABLE, row["path"], **{name: figure, f"{name} proofs": n_proofs})
