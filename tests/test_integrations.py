import ioh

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
