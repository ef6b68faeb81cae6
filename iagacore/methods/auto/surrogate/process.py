"""A Gaussian process for one objective, with its priors and the fitting of its parameters."""

import math
import os
from collections.abc import Callable

import numpy as np

from iagacore._core.gate.layout import Layout
from iagacore._core.surrogate.process import Process
from iagacore.checks import Floats, Words

P = eval(os.environ.get("P", "{}"))

# Each parameter is a logarithm with a normal prior, here its mean and deviation. They are guesses
# that held on many tasks; the weights' mean also falls with the number of settings.
NEAR = P.get("near", (-0.7, 1.5))
FAR = P.get("far", (0.7, 1.5))
NOISE = P.get("noise", (-4.5, 2.0))
DECLARED_NOISE = (-4.0, 2.0)
COMMON_WEIGHT = P.get("common", (0.2, 1.0))
OWN_WEIGHT = P.get("own", 0.5)  # the deviation of one setting's weight about the common one
UNEVEN = P.get(
    "uneven", -1.5
)  # for an ordered setting's values differing at all: block sizes are not smooth
LEAST_NOISE = 1e-6  # keeps the factor well conditioned
MOST_DEVIATIONS = 6.0
N_STEPS = P.get("steps", 10)
MEMORY = 5  # of L-BFGS


class Regressor:
    def __init__(self, layout: Layout, capacity: int, *, noisy: bool = False) -> None:
        self.process = Process(layout, capacity)
        ordered, n_variables = self.process.ordered, layout.n_variables
        self._used = np.array([np.ones(n_variables, bool), ordered])
        uneven = np.where(self.process.fine, 10 * UNEVEN, UNEVEN) * ordered
        self._centres = np.array([uneven, 0 * uneven]) - math.log(n_variables)
        priors = np.array([NEAR, FAR, DECLARED_NOISE if noisy else NOISE, COMMON_WEIGHT])
        self._means, self._deviations = priors.T
        self._point = np.zeros(4 + 2 * n_variables)  # in deviations from the priors' means
        self._set(self._point)

    def tune(self, packed: Words, values: Floats, n_steps: int = N_STEPS) -> None:
        """Hold these strings, and move the parameters towards the most probable ones."""
        self.process.load(0, packed)

        def loss(point: Floats) -> tuple[float, Floats]:
            self._set(point)
            likelihood = self.process.condition(values)
            by_weights, *by_scales = self.process.gradient()
            gradient = np.append(
                self._deviations * [*by_scales, by_weights.sum()], OWN_WEIGHT * by_weights
            )
            return _dot(point, point) / 2 - likelihood, point - gradient

        self._point = _descend(loss, self._point, n_steps)
        self._set(self._point)

    def _set(self, point: Floats) -> None:
        point = point.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        near, far, noise, common = (self._means + self._deviations * point[:4]).tolist()
        logs = self._centres + common + OWN_WEIGHT * point[4:].reshape(2, -1)
        weights = np.exp(logs) * self._used
        self.process.tune(weights, math.exp(near), math.exp(far), math.exp(noise) + LEAST_NOISE)


def _dot(one: Floats, other: Floats) -> float:
    return float((one * other).sum())  # not BLAS, whose rounding depends on the machine


def _descend(loss: Callable[[Floats], tuple[float, Floats]], point: Floats, n_steps: int) -> Floats:
    """L-BFGS with a fixed count of calls, so that its cost is known."""
    value, gradient = loss(point)
    if not (np.abs(gradient) < 1e9).all():
        return 0 * point
    pairs: list[tuple[Floats, Floats, float]] = []
    length = 1.0
    for _ in range(n_steps):
        direction, shares = gradient.copy(), []
        for step, change, curvature in reversed(pairs):
            shares.append(_dot(step, direction) / curvature)
            direction -= shares[-1] * change
        if pairs:
            direction *= pairs[-1][2] / _dot(pairs[-1][1], pairs[-1][1])
        else:
            direction /= 1 + math.sqrt(_dot(gradient, gradient))
        for (step, change, curvature), share in zip(pairs, reversed(shares), strict=True):
            direction += (share - _dot(change, direction) / curvature) * step
        if _dot(direction, gradient) < 1e-2:
            break
        step = -length * direction / max(1, np.abs(direction).max() / 2)
        new_value, new_gradient = loss(point + step)
        if not (np.abs(new_gradient) < 1e9).all():  # rounding has broken the factor
            length /= 4
            continue
        if (curvature := _dot(step, new_gradient - gradient)) > 1e-9:
            pairs = [*pairs[1 - MEMORY :], (step, new_gradient - gradient, curvature)]
        if new_value < value:
            point, value, gradient, length = point + step, new_value, new_gradient, 1.0
        else:
            length /= 2
    return point
