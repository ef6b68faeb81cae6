"""Public instance files, from the folder that IAGACORE_INSTANCES names."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest

import iagacore as ic

FOLDER = Path(os.environ.get("IAGACORE_INSTANCES", "instances"))
needs_instances = pytest.mark.skipif(
    not (FOLDER / "MANIFEST.tsv").exists(), reason="IAGACORE_INSTANCES names no folder of instances"
)


def best_known(name: str) -> float:
    rows = csv.DictReader((FOLDER / "MANIFEST.tsv").read_text().splitlines(), delimiter="\t")
    return next(float(row["best_known"]) for row in rows if row["path"] == name)


def read(name: str) -> ic.problems.Problem:
    is_graph = not name.endswith((".sparse", ".cnf"))
    return ic.problems.read(FOLDER / name, "maxcut" if is_graph else None)


def knapsack(name: str) -> tuple[np.ndarray, np.ndarray, float]:
    n, capacity, *rest = (FOLDER / name).read_text().split()
    profits, weights = np.array(rest[: 2 * int(n)], float).reshape(-1, 2).T
    return profits, weights, float(capacity)
