"""The trade-off that a feature selector measured."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

if TYPE_CHECKING:
    from iagacore.sklearn import FeatureSelector


def scores_by_size(selector: "FeatureSelector", ax: Axes | None = None) -> Axes:
    """A fitted selector's score against the number of columns, with a line at the number kept."""
    from iagacore.plot import _axes, _with_legend  # which imports this module first

    if not hasattr(selector, "scores_by_size_"):
        raise ValueError(f"expected a fitted FeatureSelector, not {selector!r}")
    ax = _axes(ax, "columns", "cross-validated score")
    sizes, scores = zip(*selector.scores_by_size_.items(), strict=True)
    n_kept = selector.support_.sum()
    ax.plot(sizes, scores, ".-", label="best ranking")
    ax.axvline(n_kept, color="grey", ls="--", lw=0.9, label=f"{n_kept:,} kept")
    ax.set_xscale("log")
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if sizes[-1] < 200 else (1,)))
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    return _with_legend(ax)
