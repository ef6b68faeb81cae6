"""How runs and studies went."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from iagacore.checks import Floats
from iagacore.experiments.clga_paper import FIGURES, PAPER
from iagacore.experiments.tables import Study
from iagacore.plot.axes import labelled_axes, with_legend
from iagacore.run.result import Result

Results = Result | Study | Sequence[Result] | Mapping[str, Result | Sequence[Result]]


def convergence(source: Results, ax: Axes | None = None) -> Axes:
    """The best value against evaluations.

    A list or a dict of results gives a curve for each. A list within a dict, or a cell of a study,
    gives its median and middle half.
    """
    ax = labelled_axes(ax, "evaluations", "best value")
    groups = _groups(source)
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
    ax.set_xscale("symlog" if ax.dataLim.x0 < 1 else "log")  # earlier results stand at 0
    return with_legend(ax)


def operator_rates(result: Result, ax: Axes | None = None) -> Axes:
    """How the budget was shared: among IAGA's operator types, or among Auto's searches."""
    series = {
        name.rpartition("_")[0]: values
        for name, values in result.trace.items()
        if name.endswith(("_rate", "_share")) and values.max() > 0.005
    }
    if not series:
        raise ValueError("only IAGA, IAGA+ and Auto's searches trace rates")
    ax = labelled_axes(ax, "evaluations", "share of the evaluations")
    ax.stackplot(result.trace["nfev"], *series.values(), labels=list(series), step="post", lw=0)
    ax.margins(0)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, reverse=True)
    return ax


def flip_probabilities(result: Result, ax: Axes | None = None) -> Axes:
    """The chance that IAGA's busiest mutation flips each bit of the best string."""
    if "p01" not in result.sites or not len(result.x):
        raise ValueError("only IAGA and IAGA+ learn flip probabilities")
    ax, ones = labelled_axes(ax, "bit", "flip probability"), result.x.astype(bool)
    for name, label, held in (("p01", "0 to 1", ~ones), ("p10", "1 to 0", ones)):
        ax.plot(np.flatnonzero(held), result.sites[name][held], ".", label=label)
    ax.set_yscale("log")
    return with_legend(ax)


def certainty(source: Results, ax: Axes | None = None) -> Axes:
    """Average bit certainty, with the share of unanimous sites dashed."""
    groups = _groups(source, "certainty")
    groups = {label: runs for label, runs in groups.items() if "certainty" in runs[0].trace}
    if not groups:
        raise ValueError("only the CLGA with k=1 traces certainty")
    ax = labelled_axes(ax, "evaluations", "average bit certainty")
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
    return with_legend(ax)


def certainty_figures(study: Study) -> dict[str, Figure]:
    """The CLGA paper's four figures, from the study of `experiments.certainty`."""
    figures = {}
    for name, (title, levels) in FIGURES.items():
        figures[name] = Figure(figsize=(6.4, 4), layout="constrained")
        runs = [run for run in study.runs if run.method == PAPER and run.problem in levels]
        certainty(Study(runs), figures[name].subplots()).set_title(title)
    return figures


def _groups(source: Results, name: str = "") -> dict[str, Any]:
    """The runs behind each curve, by its label."""
    if isinstance(source, Study):
        cells = source.cells()
        varies = [len({key[i] for key in cells}) > 1 for i in (0, 1)]
        shown = [0, 1] if all(varies) else [0] if varies[0] else [1]
        return {", ".join(key[i] for i in shown): runs for key, runs in cells.items()}
    if isinstance(source, Sequence):
        source = {f"run {i}": one for i, one in enumerate(source, 1)}
    named = source if isinstance(source, Mapping) else {name: source}
    groups = {str(k): list(one) if isinstance(one, Sequence) else [one] for k, one in named.items()}
    for run in (run for runs in groups.values() for run in runs if not isinstance(run, Result)):
        raise TypeError(f"expected results or a Study, not {type(run).__name__}")
    return groups


def _band(ax: Axes, grid: Any, curves: Floats, label: str, drawstyle: str) -> Any:
    low, middle, high = np.percentile(curves, [25, 50, 75], axis=0, method="nearest")
    colour = ax.plot(grid, middle, label=label, drawstyle=drawstyle)[0].get_color()
    step: Any = "post" if drawstyle == "steps-post" else None
    ax.fill_between(grid, low, high, step=step, color=colour, alpha=0.2, lw=0)
    return colour
