import ioh
import pytest

import iagacore as ic


def test_an_ioh_problem_works_as_it_is_with_its_logger(method, tmp_path):
    problem = ioh.get_problem(19, 2, 25, ioh.ProblemClass.PBO)
    logger = ioh.logger.Analyzer(root=str(tmp_path))
    problem.attach_logger(logger)
    result = ic.maximize(problem, method=method, max_evals=700, seed=1)
    assert (result.nfev, result.fun) == (problem.state.evaluations, problem.state.current_best.y)
    problem.reset()
    logger.close()
    assert next(tmp_path.rglob("*.dat")).read_text().splitlines()[-1].startswith("700 ")


def test_an_ioh_problems_sense_and_domain_are_honoured():
    kinds = {"problem_class": ioh.ProblemClass.INTEGER, "lb": 0, "ub": 1, "dimension": 8}
    least = ioh.wrap_problem(sum, "least", optimization_type=ioh.OptimizationType.MIN, **kinds)
    assert ic.experiments.study(["auto"], [least], 1, max_evals=40).runs[0].fun == 0
    with pytest.raises(ValueError, match="not over bits"):
        ic.maximize(ioh.get_problem(1, 1, 5))
