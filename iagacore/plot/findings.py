"""What a search found: trade-offs, and what matters."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from iagacore.plot.axes import labelled_axes, with_legend
from iagacore.run.result import Front, Result

if TYPE_CHECKING:
    from iagacore.sklearn import FeatureSelector

MOST_BARS = 25
MOST_DOTS = 5000  # of the evaluations behind a front


def front(source: Front, ax: Axes | None = None) -> Axes:
    """The front among all evaluations. A third objective is a colour, and a fourth a size."""
    if not isinstance(source, Front):
        raise TypeError(f"expected a Front, not {type(source).__name__}")
    names = [f"objective {k} ({sense})" for k, sense in enumerate(source.sense)]
    ax, fun, others = labelled_axes(ax, *names[:2]), source.fun, source._evaluations.rows.values
    others = others[:: 1 + len(others) // MOST_DOTS]
    ax.plot(*others.T[:2], ".", color="lightgrey", ms=4, zorder=1, label="evaluated")
    if len(names) == 2:
        ax.plot(*fun.T, "o-", drawstyle="steps-post", ms=5, lw=0.9, label="front")
        return with_legend(ax)
    sizes, label = np.full(len(fun), 30.0), "front"
    if len(names) == 4:
        sizes = 12 + 90 * fun[:, 3].argsort().argsort() / max(1, len(fun) - 1)
        label = f"front; the size rises with {names[3]}"
    dots = ax.scatter(fun[:, 0], fun[:, 1], sizes, fun[:, 2], label=label, zorder=2)
    ax.figure.colorbar(dots, ax=ax, label=names[2])
    return with_legend(ax)


def importances(result: Result, ax: Axes | None = None) -> Axes:
    """The settings or bits that explain most of the variation."""
    if not isinstance(result, Result):
        raise TypeError(f"expected a Result, not {type(result).__name__}")
    shares = result.importances
    if not isinstance(shares, dict):
        shares = {f"bit {i}": shares[i] for i in np.argsort(-shares, kind="stable")[:MOST_BARS]}
    names, ax = list(shares)[:MOST_BARS], labelled_axes(ax, "share of the variation")
    ax.barh(range(len(names)), [shares[name] for name in names])
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.set_ylim(len(names) - 0.4, -0.6)
    return ax


def scores_by_size(selector: "FeatureSelector", ax: Axes | None = None) -> Axes:
    """A fitted selector's score against the number of columns, with a line at the number kept."""
    if not hasattr(selector, "scores_by_size_"):
        raise ValueError(f"expected a fitted FeatureSelector, not {selector!r}")
    ax = labelled_axes(ax, "columns", "cross-validated score")
    sizes, scores = zip(*selector.scores_by_size_.items(), strict=True)
    n_kept = selector.support_.sum()
    ax.plot(sizes, scores, ".-", label="best ranking")
    ax.axvline(n_kept, color="grey", ls="--", lw=0.9, label=f"{n_kept:,} kept")
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if sizes[-1] < 200 else (1,)))
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    return with_legend(ax)
