"""Pictures of runs, studies and structure. Each draws on `ax`, or a new one, and returns it."""

from typing import Any

import numpy as np

try:
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure
except ModuleNotFoundError as error:
    raise ImportError("plots need matplotlib: install iagacore with its [plot] extra") from error

from iagacore.checks import Floats, Ints
from iagacore.experiments.clga_paper import FIGURES, PAPER
from iagacore.experiments.tables import Study
from iagacore.model import Model
from iagacore.plot.layout import layout
from iagacore.plot.selection import scores_by_size as scores_by_size
from iagacore.problems import Patterns
from iagacore.run.result import Result


def convergence(source: Result | Study, ax: Axes | None = None) -> Axes:
    """The best value against evaluations; for a study, each cell's median and middle half."""
    ax = _axes(ax, "evaluations", "best value")
    groups = {"": [source]} if isinstance(source, Result) else _labelled(source)
    for label, runs in groups.items():
        steps = [run.history for run in runs if run.history]
        if not steps:
            continue
        grid = np.unique([nfev for history in steps for nfev, _ in history])
        grid = np.append(grid[grid >= max(h[0][0] for h in steps)], max(run.nfev for run in runs))
        curves = [
            np.array(h)[np.searchsorted(np.array(h)[:, 0], grid, "right") - 1, 1] for h in steps
        ]
        _band(ax, grid, np.array(curves), label, "steps-post")
    ax.set_xscale("log")
    return _with_legend(ax)


def operator_rates(result: Result, ax: Axes | None = None) -> Axes:
    """How the budget was shared: among IAGA's operator types, or among Auto's searches."""
    series = {
        name.rpartition("_")[0]: values
        for name, values in result.trace.items()
        if name.endswith(("_rate", "_share")) and values.max() > 0.005
    }
    if not series:
        raise ValueError("only IAGA, IAGA+ and Auto's searches trace rates")
    ax = _axes(ax, "evaluations", "share of the evaluations")
    ax.stackplot(result.trace["nfev"], *series.values(), labels=list(series), step="post", lw=0)
    ax.margins(0)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, reverse=True)
    return ax


def flip_probabilities(result: Result, ax: Axes | None = None) -> Axes:
    """The chance that IAGA's busiest mutation flips each bit of the best string."""
    if "p01" not in result.sites or not len(result.x):
        raise ValueError("only IAGA and IAGA+ learn flip probabilities")
    ax, ones = _axes(ax, "bit", "flip probability"), result.x.astype(bool)
    for name, label, held in (("p01", "0 to 1", ~ones), ("p10", "1 to 0", ones)):
        ax.plot(np.flatnonzero(held), result.sites[name][held], ".", label=label)
    ax.set_yscale("log")
    return _with_legend(ax)


def certainty(source: Result | Study, ax: Axes | None = None) -> Axes:
    """Average bit certainty, with the share of unanimous sites dashed."""
    groups = {"certainty": [source]} if isinstance(source, Result) else _labelled(source)
    groups = {label: runs for label, runs in groups.items() if "certainty" in runs[0].trace}
    if not groups:
        raise ValueError("only the CLGA with k=1 traces certainty")
    ax = _axes(ax, "evaluations", "average bit certainty")
    for label, runs in groups.items():
        grid = max((run.trace["nfev"] for run in runs), key=lambda counts: counts[-1])
        certain, unanimous = (
            np.array([np.interp(grid, run.trace["nfev"], run.trace[name]) for run in runs])
            for name in ("certainty", "unanimous")
        )
        colour = _band(ax, grid, certain, label, "default")
        ax.plot(grid, np.median(unanimous, 0), "--", color=colour, lw=0.9)
    ax.plot([], [], "--", color="grey", lw=0.9, label="unanimous share")
    ax.set_ylim(0, 1.02)
    return _with_legend(ax)


def certainty_figures(study: Study) -> dict[str, Figure]:
    """The CLGA paper's four figures, from the study of `experiments.certainty`."""
    figures = {}
    for name, (title, levels) in FIGURES.items():
        figures[name] = Figure(figsize=(6.4, 4), layout="constrained")
        runs = [run for run in study.runs if run.method == PAPER and run.problem in levels]
        certainty(Study(runs), figures[name].subplots()).set_title(title)
    return figures


def essence_graph(problem: Patterns, ax: Axes | None = None) -> Axes:
    """Patterns as vertices, with an edge for each conflict."""
    return _graph(len(problem._lengths), problem.essence_graph(), ax)


def interaction_graph(source: Result | Model, ax: Axes | None = None) -> Axes:
    """Bits as vertices, with an edge where the learned model has them in one term."""
    model = source.model if isinstance(source, Result) else source
    if model is None:
        raise ValueError("this run learned no model")
    return _graph(model.n_bits, model.graph, ax)


def _axes(ax: Axes | None, x: str = "", y: str = "") -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=x, ylabel=y)
    return ax


def _with_legend(ax: Axes) -> Axes:
    if ax.get_legend_handles_labels()[0]:
        for text in ax.legend(fontsize="small").get_texts():
            text.set_parse_math(False)
    return ax


def _labelled(study: Study) -> dict[str, Any]:
    if not isinstance(study, Study):
        raise TypeError(f"expected a Result or a Study, not {type(study).__name__}")
    cells = study.cells()
    varies = [len({key[i] for key in cells}) > 1 for i in (0, 1)]
    shown = [0, 1] if all(varies) else [0] if varies[0] else [1]
    return {", ".join(key[i] for i in shown): runs for key, runs in cells.items()}


def _band(ax: Axes, grid: Any, curves: Floats, label: str, drawstyle: str) -> Any:
    low, middle, high = np.percentile(curves, [25, 50, 75], axis=0, method="nearest")
    colour = ax.plot(grid, middle, label=label, drawstyle=drawstyle)[0].get_color()
    step: Any = "post" if drawstyle == "steps-post" else None
    ax.fill_between(grid, low, high, step=step, color=colour, alpha=0.2, lw=0)
    return colour


def _graph(n_vertices: int, edges: Ints, ax: Axes | None) -> Axes:
    ax, places = _axes(ax), layout(n_vertices, edges)
    ax.add_collection(LineCollection(list(places[edges]), colors="grey", lw=0.8, zorder=1))
    ax.scatter(
        places[:, 0],
        places[:, 1],
        s=min(260, 12_000 / n_vertices),
        color="lightsteelblue",
        zorder=2,
    )
    for vertex, (x, y) in enumerate(places if n_vertices <= 100 else []):
        size = 8 if n_vertices <= 50 else 6
        ax.text(x, y, str(vertex), ha="center", va="center_baseline", fontsize=size)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax
