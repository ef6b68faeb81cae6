"""Your own loop, eight candidates at a time: for a lab, a job queue or a simulator."""

import numpy as np

import iagacore as ic

hidden = np.random.default_rng(0).random(40) < 0.5
optimizer = ic.Optimizer(40, sense="min", method=ic.Auto(batch_size=8), target=0, seed=1)

while not optimizer.done:
    candidates = optimizer.ask()
    optimizer.tell(candidates, [np.count_nonzero(x != hidden) for x in candidates])

print(f"{optimizer.result.fun:.0f} wrong bits after {optimizer.result.nfev} evaluations")
