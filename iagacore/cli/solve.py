"""Solve an instance file."""

import json
from argparse import ArgumentParser, Namespace
from time import monotonic
from typing import Any

from iagacore import problems
from iagacore.methods import METHODS
from iagacore.run.optimize import optimize
from iagacore.run.options import Options
from iagacore.run.result import Interrupted, Result

DEFAULT_SECONDS = 5
DEFAULT_EVALUATIONS = 100_000_000
INFEASIBLE = 3  # the exit status, after 1 for an error and 2 for bad usage


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", help="plain, or compressed as .gz, .bz2 or .xz")
    add("--format", choices=problems.FORMATS, help="by default, from the suffix")
    add("--method", choices=METHODS, default="auto")
    add("--seed", type=int)
    add("--max-time", type=float, metavar="SECONDS", help=f"{DEFAULT_SECONDS} if no limit is given")
    add("--max-evals", type=count, metavar="N", help="a move of a local search counts as one")
    add("--target", type=float, help="stop at this value; for MaxSAT, the satisfied weight")
    senses = parser.add_mutually_exclusive_group()
    for name in ("maximize", "minimize"):
        senses.add_argument(
            f"--{name}",
            dest="sense",
            action="store_const",
            const=name[:3],
            help="whatever the format",
        )
    add("--json", action="store_true", help="print the result as one JSON object")


def count(text: str) -> int:
    """So that 1e6 is understood."""
    if not float(text).is_integer():
        raise ValueError(text)
    return int(float(text))


def run(arguments: Namespace) -> int:
    problem = problems.read(arguments.file, arguments.format)
    unlimited = arguments.max_time is None and arguments.max_evals is None
    options = Options(
        method=arguments.method,
        seed=arguments.seed,
        max_time=DEFAULT_SECONDS if unlimited else arguments.max_time,
        max_evals=DEFAULT_EVALUATIONS if unlimited else arguments.max_evals,
        target=arguments.target,
        progress=True,
    )
    sense, began, status = arguments.sense or problem.sense, monotonic(), 0
    try:
        result = optimize(problem, None, sense, options)
    except Interrupted as interruption:
        result, status = interruption.result, 130
    report = _report(problem, result) | {"sense": sense, "seconds": round(monotonic() - began, 3)}
    status = status or (0 if report["feasible"] else INFEASIBLE)
    if arguments.json:
        print(json.dumps(report))
        return status
    if report["feasible"]:
        report["bits"] = "".join(map(str, result.x.astype(int).tolist()))
    for name, key in {
        "value": "fun",
        "cost": "cost",
        "stopped": "message",
        "evaluations": "nfev",
        "assignment": "bits",
    }.items():
        if key in report:
            print(f"{name}: {'none' if report[key] is None else report[key]}")
    return status


def _report(problem: problems.Problem, result: Result) -> dict[str, Any]:
    feasible = len(result.x) > 0 and not problem.violation(result.x)
    report = {"fun": problem(result.x) if feasible else None}
    if isinstance(problem, problems.MaxSAT):
        report["cost"] = problem.cost(result.x) if feasible else None
    return report | {
        "x": result.x.astype(int).tolist() if feasible else None,
        "feasible": feasible,
        "success": result.success,
        "proven": result.proven,
        "message": result.message,
        "nfev": result.nfev,
    }
