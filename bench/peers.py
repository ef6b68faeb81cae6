"""Each peer maximizing a function of a bit string, set up as its own documentation suggests."""

import random
from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], float]


def run_gomea(
    objective: Objective,
    n_bits: int,
    budget: int,
    population: int,
    seed: int,
    target: float = 1e308,
) -> None:
    """It sizes its own populations."""
    import gomea

    class Fitness(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, objective_index, variables):
            return objective(variables)

    # It keeps only pointers to these two, so they need names.
    fitness, linkage = Fitness(n_bits, value_to_reach=target), gomea.linkage.LinkageTree()
    gomea.DiscreteGOMEA(
        fitness=fitness,
        linkage_model=linkage,
        max_number_of_evaluations=budget,
        random_seed=seed,
    ).run()


def run_pymoors(objective: Objective, n_bits: int, budget: int, population: int, seed: int) -> None:
    """Its objective takes a matrix."""
    from pymoors import BitFlipMutation, RandomSamplingBinary, SinglePointBinaryCrossover, _pymoors

    _pymoors.GeneticAlgorithmSOO(
        sampler=RandomSamplingBinary(),
        crossover=SinglePointBinaryCrossover(),
        mutation=BitFlipMutation(gene_mutation_rate=1 / n_bits),
        fitness_fn=lambda genes: -objective(genes),
        num_vars=n_bits,
        population_size=population,
        num_offsprings=population,
        num_iterations=budget // population,
        verbose=False,
        seed=seed,
    ).run()


def run_pygmo(objective: Objective, n_bits: int, budget: int, population: int, seed: int) -> None:
    import pygmo

    class Problem:
        def fitness(self, x):
            return [-objective(x)]

        def get_bounds(self):
            return [0] * n_bits, [1] * n_bits

        def get_nix(self):
            return n_bits

    ga = pygmo.sga(
        budget // population, m=1 / n_bits, crossover="single", mutation="uniform", seed=seed
    )
    pygmo.algorithm(ga).evolve(pygmo.population(Problem(), population, seed=seed))


def run_deap(objective: Objective, n_bits: int, budget: int, population: int, seed: int) -> None:
    """With array individuals, which is its quick form."""
    import array

    from deap import algorithms, base, creator, tools

    if not hasattr(creator, "Individual"):
        creator.create("Fitness", base.Fitness, weights=(1.0,))
        creator.create("Individual", array.array, typecode="b", fitness=creator.Fitness)
    random.seed(seed)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda x: (objective(x),))
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / n_bits)
    toolbox.register("select", tools.selTournament, tournsize=3)
    members = [creator.Individual(random.choices((0, 1), k=n_bits)) for _ in range(population)]
    algorithms.eaSimple(members, toolbox, 0.5, 0.2, budget // population, verbose=False)


def run_pygad(objective: Objective, n_bits: int, budget: int, population: int, seed: int) -> None:
    import pygad

    def flip(offspring, ga):  # its own mutation draws from gene_space bit by bit, far more slowly
        return offspring ^ (rng.random(offspring.shape) < 1 / n_bits)

    rng = np.random.default_rng(seed)
    pygad.GA(
        num_generations=budget // population,
        num_parents_mating=population // 2,
        initial_population=rng.integers(0, 2, (population, n_bits)),
        gene_type=int,
        fitness_func=lambda ga, x, index: float(objective(x)),
        mutation_type=flip,
        random_seed=seed,
        suppress_warnings=True,
    ).run()


def run_pymoo(objective: Objective, n_bits: int, budget: int, population: int, seed: int) -> None:
    """Its objective takes a matrix."""
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize

    class Negated(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = -objective(X)

    operators = BinaryRandomSampling(), TwoPointCrossover(), BitflipMutation()
    ga = GA(
        population,
        **dict(zip(("sampling", "crossover", "mutation"), operators, strict=True)),
        eliminate_duplicates=population <= 100,
    )
    minimize(Negated(n_bits, 1, xl=0, xu=1, vtype=bool), ga, ("n_eval", budget), seed=seed)


def run_one_plus_one(
    objective: Objective, n_bits: int, budget: int, population: int, seed: int
) -> None:
    """The (1+1) EA at rate 1/n. It keeps ties and never evaluates an unchanged string."""
    rng = np.random.default_rng(seed)
    x = rng.random(n_bits) < 0.5
    best = objective(x)
    while budget > 1:
        if (flips := rng.random(n_bits) < 1 / n_bits).any():
            value, budget = objective(x ^ flips), budget - 1
            if value >= best:
                x, best = x ^ flips, value


PEERS = {
    "pymoors": run_pymoors,
    "pygmo": run_pygmo,
    "gomea": run_gomea,
    "DEAP": run_deap,
    "PyGAD": run_pygad,
    "pymoo": run_pymoo,
}
