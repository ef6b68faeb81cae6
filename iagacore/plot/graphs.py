"""Structure, as graphs."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from iagacore.checks import Ints
from iagacore.model import Model
from iagacore.plot.axes import labelled_axes
from iagacore.plot.layout import layout
from iagacore.problems import Patterns
from iagacore.run.result import Result

RAISING, LOWERING = "tab:blue", "tab:red"
MOST_NAMED = 100


def essence_graph(problem: Patterns, ax: Axes | None = None) -> Axes:
    """Patterns as vertices, with an edge for each conflict."""
    return _graph(range(len(problem._lengths)), problem.essence_graph(), ax, "grey", 0.8)


def interaction_graph(source: Result | Model, ax: Axes | None = None) -> Axes:
    """Bits as vertices. An edge has the sign and size of the largest term with both ends."""
    model = source.model if isinstance(source, Result) else source
    if model is None:
        raise ValueError("this run learned no model")
    strongest: dict[tuple[int, ...], float] = {}
    for term, coefficient in sorted(model.terms.items(), key=lambda item: abs(item[1])):
        strongest |= dict.fromkeys(combinations(term, 2), coefficient)
    weights = np.array([strongest[i, j] for i, j in model.graph.tolist()])
    names = [f"{n[0]}[{n[1]}]" if isinstance(n, tuple) else n for n in model.names]
    widths = 0.3 + 2.2 * np.abs(weights) / np.abs(weights).max(initial=1e-300)
    ax = _graph(names, model.graph, ax, np.where(weights > 0, RAISING, LOWERING).tolist(), widths)
    for colour, label in ((RAISING, "both on: higher"), (LOWERING, "both on: lower")):
        ax.plot([], [], color=colour, label=label)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False, fontsize="small")
    return ax


def _graph(names: Sequence[Any], edges: Ints, ax: Axes | None, colours: Any, widths: Any) -> Axes:
    ax, places = labelled_axes(ax), layout(len(names), edges)
    ax.add_collection(LineCollection(list(places[edges]), colors=colours, lw=widths, zorder=1))
    ax.scatter(
        places[:, 0], places[:, 1], s=min(260, 12_000 / len(names)), color="gainsboro", zorder=2
    )
    for name, (x, y) in zip(names, places if len(names) <= MOST_NAMED else [], strict=False):
        size = 8 if len(names) <= MOST_NAMED / 2 else 6
        ax.text(x, y, str(name), ha="center", va="center_baseline", size=size, parse_math=False)
    ax.set_aspect("equal")
    ax.margins(0.1)
    ax.set_axis_off()
    return ax
