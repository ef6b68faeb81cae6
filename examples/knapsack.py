"""A constraint: the objective is never called on a knapsack that is too heavy."""

import numpy as np

import iagacore as ic

profits, weights = np.random.default_rng(0).integers(1, 100, (2, 60))
capacity = 500

result = ic.maximize(
    lambda x: profits @ x, 60, constraint=lambda x: weights @ x - capacity, max_evals=500, seed=1
)
print(f"profit {result.fun:.0f} at weight {weights @ result.x} of {capacity}")
