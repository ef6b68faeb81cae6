"""What a string promises: its expected gain in value or, with several, in hypervolume."""

from collections.abc import Callable

import numpy as np

from iagacore._core.surrogate.gains import expected_gains
from iagacore._core.surrogate.process import Process
from iagacore.checks import Floats, Words
from iagacore.methods.auto.surrogate.process import P

Acquisition = Callable[[Words], Floats]
Scale = tuple[Floats, Floats]  # values as a process sees them, and as they are; both rising

BEYOND = P.get(
    "beyond", 0.1
)  # of the front's range: how far the reference point lies past its worst corner
MOST_POINTS = {2: 200, 3: 40, 4: 16}  # of the front; the boxes grow with a power of them
BOLD = np.array([[1], [P.get("sd", 1.4)]])
ENDLESS = 1e3  # in standardized values


def improvement(process: Process, level: float) -> Acquisition:
    return lambda packed: expected_gains(process.predict(packed) * BOLD, [level])[:, 0]


def hypervolume_gain(processes: list[Process], values: Floats, scales: list[Scale]) -> Acquisition:
    """The region that nothing dominates is cut into boxes, over each of which the gain factors.

    The processes see warped values, but volumes are measured in the objectives' own units.
    """
    front = np.unique(values[count_dominating(values) == 0], axis=0)
    kept = np.linspace(0, len(front) - 1, min(len(front), MOST_POINTS[len(processes)]))
    front = front[kept.round().astype(int)]
    lows, highs = open_boxes(front, front.min(0) - P.get("pad", 1.5))
    axes = []
    for k, (warped, own) in enumerate(scales):
        levels, places = np.unique([lows[:, k], highs[:, k]], return_inverse=True)
        # Past the front's ends, the scale goes on as it does over the nearest stretch.
        marks = np.r_[levels[1:-1], levels[-2] - P.get("top", 1.5)]
        marks = np.interp(marks, warped, own)
        span = marks[-2] - min(marks[0], marks[-1])
        slopes = np.r_[
            P.get("beyond", 1.5) * span / (levels[1] - levels[0]),
            np.diff(marks[:-1]) / np.diff(levels[1:-1]),
            (marks[-2] - marks[-1]) / P.get("top", 1.5),
        ]
        slopes = (slopes + 1e-12) ** P.get("raw", 0.7)
        axes.append((levels, slopes, *places.reshape(2, -1)))

    def gain(packed: Words) -> Floats:
        volumes: Floats = np.ones((len(packed), len(lows)))
        for process, (levels, slopes, low, high) in zip(processes, axes, strict=True):
            gains = expected_gains(process.predict(packed) * BOLD, levels)
            gains[:, :-1] = (gains[:, :-1] - gains[:, 1:]) * slopes
            above = gains[:, ::-1].cumsum(1)[:, ::-1]
            volumes *= above[:, low] - above[:, high]
        total: Floats = volumes.sum(1)
        return total

    return gain


def count_dominating(values: Floats) -> Floats:
    """For each row, how many others are nowhere worse and somewhere better."""
    covers = np.ones((len(values), len(values)), bool)
    for column in values.T:
        covers &= column[:, None] >= column
    return (covers & ~covers.T).sum(0)  # type: ignore[no-any-return]


def open_boxes(front: Floats, corner: Floats) -> tuple[Floats, Floats]:
    """The lower and upper corners of disjoint boxes that hold all that the front leaves open."""
    if front.shape[1] == 2:  # it is sorted, so they are the steps of a staircase
        edges = np.concatenate([corner[:1], front[:, 0], [ENDLESS]])
        floors = np.append(front[:, 1], corner[1])
        return np.c_[edges[:-1], floors], np.c_[edges[1:], np.full(len(floors), ENDLESS)]
    lows, highs = corner[None], np.full((1, len(corner)), ENDLESS)
    for point in front[::-1]:
        hit = (lows < point).all(1)
        pieces = [(lows[~hit], highs[~hit])]
        low, high = lows[hit], highs[hit]
        for k in range(len(point)):
            beyond = high[:, k] > point[k]
            pieces.append((np.where(np.arange(len(point)) == k, point, low[beyond]), high[beyond]))
            high = high.copy()
            high[:, k] = np.minimum(high[:, k], point[k])
        lows, highs = (np.concatenate(side) for side in zip(*pieces, strict=True))
    return lows, highs
