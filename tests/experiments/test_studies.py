import csv
import math
from functools import partial

import numpy as np
import pytest
from helpers import Recorder

import iagacore as ic
from iagacore.experiments import ablations, certainty, conflicts, study, table1
from iagacore.problems import NK, QUBO, RoyalRoad

ROADS = {"road": partial(RoyalRoad, 4, 5)}


def test_the_numbers_depend_on_neither_workers_nor_other_cells():
    run = partial(study, problems=ROADS, runs=5, max_evals=900, seed=1)
    alone = run(["auto", "iaga+"])
    assert run(["auto", "iaga+"], workers=2) == alone
    assert run(["tga", "iaga+"]).runs[5:] == alone.runs[5:]
    assert len({row["seed"] for row in alone.rows}) == 10


def test_methods_meet_the_same_instances_and_pay_by_one_rule():
    seeds = []
    outcome = study(["auto", "tga"], [lambda seed: seeds.append(seed) or NK(8, 2, seed=seed)], 3)
    assert seeds[:3] == seeds[3:]
    assert len(set(seeds)) == 3
    assert all(200 < row["nfev"] <= 2**8 for row in outcome.rows)


def test_problems_keep_their_sense_and_functions_bring_their_length():
    objective = Recorder(np.sum)
    rows = study(["auto"], [QUBO(-np.eye(6)), (objective, 5)], 1).rows
    assert [row["fun"] for row in rows] == [-6, 5]
    with pytest.raises(TypeError, match=r"\(function, n_bits\)"):
        study(["auto"], [objective])


def test_summary_and_csv(tmp_path):
    outcome = study({"=1+1": "auto", "b": "clga"}, ROADS, 6, max_evals=190, seed=1)
    partly, never = outcome.summary()
    nfev, solved = (
        np.array([row[name] for row in outcome.rows[:6]]) for name in ("nfev", "success")
    )
    assert 0 < partly["success_rate"] == solved.mean() < 1
    assert partly["ert"] == pytest.approx(nfev.sum() / solved.sum())
    assert partly["median_nfev"] == np.median(np.where(solved, nfev, np.inf))
    assert never["ert"] == math.inf
    outcome.to_csv(tmp_path / "rows.csv")
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    assert (len(rows), rows[0]["method"], int(rows[0]["nfev"])) == (12, "'=1+1", nfev[0])
    assert pytest.importorskip("pandas").DataFrame(outcome.rows).shape == (12, 8)


def test_table1_has_every_cell_beside_the_papers_figure():
    report = table1(1, workers=2)
    assert (len(report.study.cells()), len(report.table), len(report.table[0])) == (36, 13, 7)
    assert report.table[-1][:3] == ["16x16", "never (0/1)", "never"]
    assert str(report).endswith("| 2537   |")


def test_ablations_and_conflicts():
    assert {row[0]: row[3] for row in ablations(1, workers=2).table}[
        "IAGA+, no plateau reinforcement"
    ] == "never (0/1)"
    solved = {run.problem for run in conflicts(1, workers=2).study.runs if run.success}
    assert {"32 positions, size 2", "12 positions, size 2"} <= solved


def test_certainty_orders_as_in_the_paper_and_is_drawn():
    report = certainty(8, workers=2)
    verdicts = {claim: verdict for claim, _, verdict in report.table}
    assert verdicts["falls over K=5, K=10"] == verdicts["falls over P=1, P=500"] == "holds"
    assert verdicts["does as well with k=1, 2, 3 on P=1"] == "DOES NOT HOLD"
    figures = ic.plot.certainty_figures(report.study)
    assert [len(figure.axes[0].collections) for figure in figures.values()] == [3, 3, 4, 2]


def test_an_interrupted_study_keeps_its_finished_runs():
    def objective(x):
        calls.append(x)
        if len(calls) > 120:
            raise KeyboardInterrupt
        return x.sum()

    calls = []
    with pytest.raises(ic.experiments.StudyInterrupted) as caught:
        study("tga", (objective, 30), 5, max_evals=50)
    assert [row["run"] for row in caught.value.study.rows] == [0, 1]
